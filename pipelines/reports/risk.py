"""The risk job's documents: assessment sheets, the printed model, and the validation report."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from pipelines.i18n import _
from pipelines.reports.plot import calibration_png
from pipelines.reports.word import Report
from pipelines.risk import paper
from pipelines.risk.levels import LEVELS
from pipelines.risk.model import RiskModel
from pipelines.risk.outcome import MEANINGS
from pipelines.risk.person import Assessment, Decision
from pipelines.tables.fields import label

if TYPE_CHECKING:
    from pipelines.risk.result import Result

MOST_SHEETS = 300


def _footer(model: RiskModel) -> str:
    return _("Confidential · Mingjian model {version}", version=model.version)


def assessment_sheets(model: RiskModel, people: Iterable[tuple[Assessment, Decision]]) -> bytes:
    """One page for each person."""
    report = Report(_footer(model), size=9.5)
    for assessment, decision in people:
        report.title(_("Risk assessment sheet"))
        report.facts(
            [
                (_("Person"), decision.subject[:80]),
                (_("Date"), dt.date.today()),
                (_("Model's level"), LEVELS[assessment.level]),
                (_("Probability (95% range)"), f"{assessment.probability:.0%}"),
                (_("Outcome"), model.about.outcome),
                (_("Total points"), "–" if assessment.total is None else assessment.total),
            ],
            across=2,
        )
        report.text(" ".join([str(MEANINGS[model.about.outcome_kind]), *model.about.warnings()[:3]]))
        report.heading(_("Main reasons"))
        report.bullets(assessment.reasons)
        report.heading(_("Answers used"))
        if assessment.lines:
            report.table(paper.lines_table(assessment.lines))
        elif assessment.answers:
            report.facts([(label(column), answer[:40]) for column, answer in assessment.answers.items()], across=2)
        if assessment.gaps:
            report.heading(_("Missing answers"))
            report.bullets(assessment.gaps[:3])
            if rest := [label(gap.column) for gap in assessment.gaps[3:]]:
                report.text(_("Also missing: {columns}", columns=rest))
        report.heading(_("Officer's decision"))
        report.facts(
            [
                (_("Final level"), LEVELS[decision.override or assessment.level]),
                (_("Reason for any override"), decision.reason if decision.override else "–"),
                (_("Officer and signature"), f"{decision.officer:40}"),
            ]
        )
        report.text(_("This score supports the officer's decision. It does not make it."), bold=True)
    return report.to_bytes()


def printed_model(model: RiskModel) -> bytes:
    """The card or the rules, to apply by hand."""
    report = Report(_footer(model))
    report.title(_("Risk model for use on paper"))
    report.facts(model.card()[:3])
    report.bullets(model.about.warnings())
    _rule(report, model)
    report.text(_("This score supports the officer's decision. It does not make it."), bold=True)
    return report.to_bytes()


def _rule(report: Report, model: RiskModel) -> None:
    report.heading(_("Before you start"))
    report.bullets(paper.blank_rules(model))
    if model.rule.tree:
        report.heading(_("Rules"))
        report.bullets(paper.blank_routes(model))
        report.table(paper.rules_table(model))
        return
    report.heading(_("Points card"))
    # One row an item, with room to write its points, keeps the card to a page.
    items, answers, points = (column for _name, column in paper.card_table(model).items())
    choices = (
        (answers + " → " + points.astype(str)).groupby(items.replace("", None).ffill(), sort=False).agg("  |  ".join)
    )
    report.table(pd.DataFrame({_("Item"): choices.index, _("Answer"): choices.to_numpy(), _("Points"): ""}))
    report.heading(_("From total to probability"))
    totals = paper.totals_table(model)
    rows = -(-len(totals) // 3)
    thirds = [totals[start : start + rows].reset_index(drop=True).astype(str) for start in range(0, len(totals), rows)]
    report.table(pd.concat(thirds, axis=1).fillna(""))


def validation_report(result: Result, *, audits: Sequence[str] = (), existing_score: str | None = None) -> bytes:
    """The model's card and every check on it. Sex and protected columns are always audited."""
    model, tally = result.model, result.tally
    report = Report(_footer(model))
    report.title(_("Risk model validation report"))
    report.text(result.verdict, bold=True)
    report.text(MEANINGS[model.about.outcome_kind])
    report.bullets([*model.about.warnings(), *result.study.notices])
    report.heading(_("Model card"))
    report.facts(model.card())
    report.heading(_("Accuracy on held-out people"))
    report.text(result.method_text)
    report.facts([(name, figure) for name, figure, _help in result.figures()])
    report.bullets(f"{name}: {explanation}" for name, _figure, explanation in result.figures())
    if comparison := result.comparison(existing_score):
        report.text(comparison)
    report.heading(_("Levels"))
    report.table(paper.levels_table(model.levels, tally))
    report.text(_("“Flagged” means rated high."))
    report.table(paper.confusion_table(tally, model.levels.high))
    report.heading(_("Calibration"))
    report.text(
        _("Across: predicted. Up: observed, with its 95% interval. Points on the diagonal mean honest probabilities.")
    )
    report.picture(calibration_png(tally.calibration()), centimetres=8)
    for column in dict.fromkeys([*result.sensitive_columns, *audits]):
        report.heading(_("Group audit: {column}", column=label(column)))
        report.table(result.audit(column).table())
    report.text(paper.AUDIT_HELP)
    _rule(report, model)
    return report.to_bytes()
