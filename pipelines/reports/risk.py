"""The risk job's documents: assessment sheets, the printed model, and the reports on a training and on a check."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import _, join
from pipelines.progress import Step, Watcher, unwatched
from pipelines.reports.plot import calibration_png
from pipelines.reports.word import Report
from pipelines.risk import paper
from pipelines.risk.checking.contests import items_table
from pipelines.risk.checking.evidence import Evidence
from pipelines.risk.model import RiskModel
from pipelines.risk.person import Explanation, assess_each
from pipelines.risk.scoring import score_answers
from pipelines.tables.fields import label

if TYPE_CHECKING:
    from pipelines.risk.check import Check
    from pipelines.risk.checking.contests import Contest
    from pipelines.risk.training import TrainingResult

MOST_SHEETS = 20_000
_BATCH = 500


@dataclass(frozen=True)
class AssessmentSheet:
    """One person's sheet. ``final_level`` is the officer's standing decision, if there is one."""

    model: RiskModel
    answers: Mapping[str, str]
    name: str
    day: dt.date | str
    officer: str = ""
    final_level: str | None = None
    reason: str = ""
    awaits_confirmation: bool = False
    unit: str = ""


def _footer(*models: RiskModel) -> str:
    versions = dict.fromkeys(model.version for model in models)
    return _("Confidential · Mingjian model {version}", version=join(versions, most=5))


def assessment_sheets(sheets: Sequence[AssessmentSheet], watch: Watcher = unwatched) -> bytes:
    """One page for each person, worked out again from their answers."""
    if len(sheets) > MOST_SHEETS:
        raise UserError("One document holds {most:,} sheets at most. Choose one unit or level.", most=MOST_SHEETS)
    report = Report(_footer(*(sheet.model for sheet in sheets)), size=9.5)
    notes: dict[str, str] = {}
    for start in range(0, len(sheets), _BATCH):
        watch(Step(start / len(sheets)))
        for sheet, explained in _explained(sheets[start : start + _BATCH]):
            if (model := sheet.model).version not in notes:
                notes[model.version] = " ".join([model.meaning, *model.warnings()])
            _sheet(report, sheet, explained, notes[model.version])
    watch(Step(1.0))
    return report.to_bytes()


def _explained(sheets: Sequence[AssessmentSheet]) -> Iterator[tuple[AssessmentSheet, Explanation]]:
    """The sheets in their order, each model's people being scored together."""
    each = {}
    for version, group in groupby(sorted(sheets, key=lambda s: s.model.version), lambda s: s.model.version):
        own = list(group)
        each[version] = assess_each(score_answers(own[0].model, [sheet.answers for sheet in own]))
    return ((sheet, next(each[sheet.model.version])) for sheet in sheets)


def _sheet(report: Report, sheet: AssessmentSheet, explained: Explanation, note: str) -> None:
    levels = sheet.model.levels
    final = levels.title(sheet.final_level or explained.level)
    report.title(_("Risk assessment sheet"))
    report.facts(
        [
            (_("Person"), sheet.name[:80]),
            (_("Date"), sheet.day),
            (_("Unit"), sheet.unit or "–"),
            (_("Levels"), sheet.model.levels_text if sheet.model.gives_levels else "–"),
            (_("Final level"), final),
            (_("Computed level"), levels.title(explained.level)),
            (_("Total points"), "–" if explained.total is None else f"{explained.total:g}"),
            (_("Probability (95% range)"), f"{explained.probability:%}" if explained.probability else "–"),
        ],
        across=2,
    )
    report.text(note)
    report.heading(_("Main reasons"))
    report.bullets(explained.reasons)
    report.heading(_("Answers used"))
    if explained.lines:
        rows = [
            (f"{line.number}. {line.item}", line.answer, "–" if line.points is None else f"{line.points:g}")
            for line in explained.lines
        ]
        report.rows([_("Item"), _("Answer"), _("Points")], rows, (5, 7, 1.2))
    elif explained.answers:
        report.facts([(label(column), text[:40] or _("blank")) for column, text in explained.answers.items()], across=2)
    if explained.gaps and not sheet.model.scale:  # A scale's reasons already say what is needed.
        report.heading(_("Missing answers"))
        report.bullets(explained.gaps[:3])
        if rest := [label(gap.column) for gap in explained.gaps[3:]]:
            report.text(_("Also missing: {columns}", columns=rest))
    report.heading(_("Officer's decision"))
    if sheet.awaits_confirmation:
        report.text(_("The computed result has changed since this decision, which awaits confirmation."), bold=True)
    report.facts(
        [
            (_("Final level"), final),
            (_("Reason for any override"), sheet.reason or "–"),
            (_("Officer and signature"), f"{sheet.officer:40}"),
        ]
    )
    report.text(_("This score supports the officer's decision. It does not make it."), bold=True)


def printed_model(model: RiskModel) -> bytes:
    """The card, the scale or the rules, to apply by hand."""
    report = Report(_footer(model))
    report.title(_("Risk model for use on paper"))
    report.facts(model.card()[: 4 if model.measured else 3])
    report.bullets(model.warnings())
    _rule(report, model)
    report.text(_("This score supports the officer's decision. It does not make it."), bold=True)
    return report.to_bytes()


def _rule(report: Report, model: RiskModel) -> None:
    report.heading(_("Before you start"))
    report.bullets(paper.blank_rules(model))
    if model.tree:
        report.heading(_("Rules"))
        report.table(paper.rules_table(model))
        report.text(paper.LEAF_HELP)
        return
    report.heading(_("Points card"))
    # One row an item, with room to write its points, keeps the card to a page.
    rows = [
        (f"{number}. {item}", "  |  ".join(f"{line.answer} → {line.points:g}" for line in lines), "")
        for (number, item), lines in groupby(paper.card_lines(model), lambda line: (line.number, line.item))
    ]
    report.rows([_("Item"), _("Answer"), _("Points")], rows, (4, 11, 1.4))
    report.heading(_("From total to level"))
    totals = paper.totals_table(model)
    size = -(-len(totals) // 3) if len(totals) > 12 else len(totals)
    thirds = [totals[start : start + size].reset_index(drop=True) for start in range(0, len(totals), size)]
    report.table(pd.concat(thirds, axis=1).fillna(""))


def validation_report(
    result: TrainingResult, *, audits: Sequence[str] = (), existing_score: str | None = None
) -> bytes:
    """The model's card and every check on it. Sex and protected columns are always audited."""
    model, evidence = result.model, result.evidence
    report = _opening(_("Risk model validation report"), model, result.verdict, result.study.notices, model.warnings())
    report.heading(_("Accuracy on held-out people"))
    report.text(result.method_text)
    _figures(report, evidence)
    if comparison := evidence.comparison(existing_score):
        report.text(comparison)
    if model.gives_levels:
        report.heading(_("Levels"))
        report.table(result.levels_table())
        report.text(paper.LEVELS_HELP)
    _errors(report, evidence, audits)
    _rule(report, model)
    return report.to_bytes()


def check_report(checked: Check, rival: Contest | None = None, *, audits: Sequence[str] = ()) -> bytes:
    """How a saved model or scale did on later outcomes. ``rival`` is its contest with a newly trained card."""
    model, evidence = checked.scored.model, checked.evidence
    report = _opening(_("Check on later outcomes"), model, checked.verdict, checked.notices, checked.model.warnings())
    report.heading(_("Accuracy"))
    report.text(_("{column}: {values}", column=checked.record.checked_on, values=checked.record.outcome))
    _figures(report, evidence)
    report.text(rival or _("There are too few outcomes to train a card for comparison."))
    if model.gives_levels:
        report.heading(_("Levels"))
        report.table(evidence.levels_table())
    report.heading(_("Outcomes by score"))
    report.table(checked.totals_table())
    report.heading(_("Which items earn their points"))
    report.table(items_table(checked.items))
    if checked.overrides:
        report.heading(_("Overrides"))
        report.text(checked.overrides)
        report.table(checked.overrides.table())
    _errors(report, evidence, audits)
    return report.to_bytes()


def _opening(title: str, model: RiskModel, verdict: str, notices: Sequence[object], warnings: Sequence[str]) -> Report:
    report = Report(_footer(model))
    report.title(title)
    report.text(verdict, bold=True)
    report.text(model.meaning)
    report.bullets([*warnings, *notices])
    report.heading(_("Model card"))
    report.facts(model.card())
    return report


def _figures(report: Report, evidence: Evidence) -> None:
    figures = evidence.figures()
    report.facts([(name, figure) for name, figure, _help in figures])
    report.bullets(f"{name}: {explanation}" for name, _figure, explanation in figures)


def _errors(report: Report, evidence: Evidence, audits: Sequence[str]) -> None:
    report.heading(_("Flagged and missed"))
    report.text(_("“Flagged” means given the highest level."))
    report.table(evidence.confusion_table())
    if evidence.calibration:
        report.heading(_("Calibration"))
        report.text(
            _(
                "Across: predicted. Up: observed, with its 95% interval. "
                "Points on the diagonal mean honest probabilities."
            )
        )
        report.picture(calibration_png(evidence.calibration.calibration()), centimetres=8)
    if columns := dict.fromkeys([*evidence.sensitive_columns, *audits]):
        for column in columns:
            report.heading(_("Group audit: {column}", column=label(column)))
            report.table(evidence.audit(column).table())
        report.text(paper.AUDIT_HELP)
