"""A month's caseload and a person's history as tables, and the monthly summary in Word and Excel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from pipelines.i18n import Message, _, join
from pipelines.lazy import cached_property
from pipelines.office import records
from pipelines.office.desk import Desk
from pipelines.office.records import Record
from pipelines.office.risk import outcomes
from pipelines.office.risk.caseload import IN_LIST, LISTINGS, Caseload, Counts, Entry, Listing, entries
from pipelines.office.risk.causes import causes
from pipelines.office.risk.outcomes import Outcome
from pipelines.office.store.rows import as_list
from pipelines.progress import Step, Watcher, unwatched
from pipelines.reports.risk import MOST_SHEETS, AssessmentSheet, assessment_sheets
from pipelines.reports.word import Report
from pipelines.risk.checking.metrics import percent
from pipelines.risk.model import RiskModel
from pipelines.risk.rules.levels import level_title
from pipelines.risk.scoring import score_answers
from pipelines.tables.fields import label
from pipelines.tables.write import to_workbook

CHANGES = {
    "stayed": Message("On the first roster"),
    "arrived": Message("Arrived"),
    "moved in": Message("Came from another unit"),
    "left": Message("No longer on the roster"),
    "moved out": Message("Went to another unit"),
}
_LISTED_IN_WORD = 200


def sheet_of(record: Record, model: RiskModel) -> AssessmentSheet:
    """A record's sheet, with the decision that stands."""
    decision = record.decision
    author, reason = (decision.author, decision.reason) if decision and record.override else (record.author, "")
    answers = record.details["answers"]
    return AssessmentSheet(
        model,
        answers,
        record.title,
        record.day,
        author,
        record.override,
        reason,
        record.awaits_confirmation,
        record.unit,
    )


def final_text(record: Record) -> str:
    """The level that counts, and whether it is an officer's."""
    if not record.override:
        return level_title(record.result)
    text = _(
        "{level} (officer's decision; computed {computed})",
        level=level_title(record.override),
        computed=level_title(record.result),
    )
    return _("{result} (to be confirmed)", result=text) if record.awaits_confirmation else text


def outcomes_table(found: Sequence[Outcome]) -> pd.DataFrame:
    """Recorded outcomes."""
    rows = [
        (o.day, o.person.number, o.person.name, o.person.unit, outcomes.KINDS[o.kind], o.note, o.author) for o in found
    ]
    header = [_("Date"), _("ID"), _("Full name"), _("Unit"), _("What happened"), _("Note"), _("Officer")]
    return pd.DataFrame([list(map(str, row)) for row in rows], columns=header, dtype="str")


def history_table(
    desk: Desk, assessments: Sequence[Record], stays: Sequence[tuple[str, str, str]], events: Sequence[Outcome]
) -> pd.DataFrame:
    """Everything that is known of one person, latest first."""
    rows = [(day, str(CHANGES[change]), "", unit) for day, unit, change in stays]
    why = causes(list(zip([None, *assessments], assessments, strict=False)), partial(desk.model, RiskModel))
    for record, cause in zip(assessments, why, strict=True):
        kind = _("Carried over") if record.details.get("carried") else _("Assessed")
        if record.details and record.score is not None:
            is_chance = desk.model(RiskModel, record.model).measured
            score = percent(record.score) if is_chance else _("{total:g} points", total=record.score)
            kind = f"{kind} · {score}"
        if not cause and record.override and record.decision:
            cause = _("officer's decision: {reason}", reason=record.decision.reason)
        rows.append((str(record.day), f"{kind} {record.author}".strip(), final_text(record), cause))
    rows += [(str(event.day), str(outcomes.KINDS[event.kind]), "", event.note) for event in events]
    ordered = sorted(rows, key=lambda row: row[0])[::-1]
    return pd.DataFrame(ordered, columns=[_("Date"), _("What happened"), _("Level"), _("Details")])


@dataclass(frozen=True, eq=False)
class MonthlySummary:
    """A month's caseload in words and tables. The page and both documents are made from this."""

    desk: Desk
    month: Caseload

    @cached_property
    def total(self) -> Counts:
        """All the units together."""
        return self.month.total

    @cached_property
    def models(self) -> list[RiskModel]:
        """The models that gave the levels."""
        return [self.desk.model(RiskModel, version) for version in sorted(self.total.models)]

    @cached_property
    def levels(self) -> list[str | None]:
        """The levels from highest to lowest, and None if anyone has none."""
        named = [name for model in self.models if model.gives_levels for name in reversed(model.levels.names)]
        return list(dict.fromkeys([*named, *sorted(self.total.levels, key=lambda name: (name is None, name))]))

    @property
    def headline(self) -> str:
        """The month in two sentences."""
        lists = self.total.lists
        levels = join(f"{level_title(name)} {self.total.levels[name]:,}" for name in self.levels)
        return _(
            "{people:,} people in {month} ({levels}). {arrived:,} arrived, {left:,} left, {changed:,} changed level, "
            "and {due:,} are due for reassessment.",
            people=lists["everyone"],
            month=self.month.month,
            levels=levels or "–",
            **{name: lists[name] for name in ("arrived", "left", "changed", "due")},
        )

    @property
    def warnings(self) -> list[str]:
        """The units whose figures are old, and whatever the models must say."""
        behind = [f"{roster.unit or _('No unit')} ({roster.month})" for roster in self.month.behind]
        old = _(
            "These units have no roster for this month, so their last one counts: {units}", units=join(behind, most=8)
        )
        return list(
            dict.fromkeys([*([old] if behind else []), *(w for model in self.models for w in model.warnings())])
        )

    def units_table(self) -> pd.DataFrame:
        """Each unit's counts, under their sum."""
        named = [(roster.unit or _("No unit"), roster.day, counts) for roster, counts in self.month.rosters.items()]
        others: list[Listing] = [name for name in LISTINGS if name != "everyone"]
        rows = [
            [
                name,
                day,
                counts.lists["everyone"],
                *(counts.levels[n] for n in self.levels),
                *(counts.lists[n] for n in others),
            ]
            for name, day, counts in ([(_("All units"), "", self.total)] if len(named) > 1 else []) + named
        ]
        titles = [*map(level_title, self.levels), *(str(LISTINGS[name]) for name in others)]
        return pd.DataFrame(rows, columns=[_("Unit"), _("Roster of"), _("People"), *titles])

    def entries(self, listing: Listing, rows: slice = slice(None)) -> list[Entry]:
        """Some of a list's people."""
        return entries(self.desk.office, self.month, listing, rows)

    def _records(self, ids: Sequence[str | None]) -> dict[str | None, Record]:
        return {r.id: r for r in records.select(self.desk.office, f"r.id {IN_LIST}", (as_list(filter(None, ids)),))}

    def people_table(self, listing: Listing, some: Sequence[Entry]) -> pd.DataFrame:
        """Some of a list's people, with what that list is about."""
        found = self._records([*(e.record for e in some), *(e.was_record for e in some if listing == "changed")])
        own = [found.get(entry.record) for entry in some]
        columns = {
            _("ID"): [entry.person.number for entry in some],
            _("Full name"): [entry.person.name for entry in some],
            _("Unit"): [entry.person.unit for entry in some],
            **({_("Level before"): [level_title(entry.was) for entry in some]} if listing == "changed" else {}),
            _("Level"): [final_text(r) if r else level_title(e.level) for e, r in zip(some, own, strict=True)],
        }
        if listing == "changed":
            pairs = [(found.get(entry.was_record), record) for entry, record in zip(some, own, strict=True)]
            columns[_("Because")] = causes(pairs, partial(self.desk.model, RiskModel))
        elif listing in ("arrived", "left"):
            columns[_("Details")] = [str(CHANGES[entry.change]) for entry in some]
        elif listing == "lacking":
            columns[_("Missing answers")] = self._missing(own)
        else:
            columns[_("Last assessed")] = [entry.assessed_on or "–" for entry in some]
            columns[_("Main reasons")] = [_("; ").join(record.basis.splitlines()) if record else "" for record in own]
        return pd.DataFrame(columns, dtype="str")

    def _missing(self, own: Sequence[Record | None]) -> list[str]:
        texts = [""] * len(own)
        for version in {record.model for record in own if record}:
            places = {i: r.details["answers"] for i, r in enumerate(own) if r and r.model == version}
            missing = score_answers(self.desk.model(RiskModel, version), list(places.values())).missing
            for row, (place, answers) in enumerate(places.items()):
                lacks = [name for name, mask in missing.items() if mask[row]]
                texts[place] = join(
                    f"{label(name)} ({answers[name]})" if answers[name] else label(name) for name in lacks
                )
        return texts

    def outcomes_table(self) -> pd.DataFrame:
        """The outcomes of the month."""
        return outcomes_table(outcomes.recorded(self.desk.office, month=self.month.month, unit=self.month.unit))

    def sheets(self, listing: Listing, watch: Watcher = unwatched, most: int = MOST_SHEETS) -> bytes:
        """An assessment sheet for everyone on a list."""
        ids = [entry.record for entry in self.entries(listing, slice(most))]
        found = self._records(ids)
        own = [found[one] for one in ids if one in found and found[one].details]
        models = {version: self.desk.model(RiskModel, version) for version in {record.model for record in own}}
        return assessment_sheets([sheet_of(record, models[record.model]) for record in own], watch)

    def to_excel(self, watch: Watcher = unwatched) -> bytes:
        """Every list in full, a sheet each."""
        notes = [self.headline, *self.warnings, *(f"{model.title} · {model.version}" for model in self.models)]
        sheets = {_("By unit"): self.units_table(), _("Notes"): pd.DataFrame({_("Notes"): notes})}
        for done, (listing, title) in enumerate(LISTINGS.items()):
            watch(Step(done / len(LISTINGS)))
            sheets[str(title)] = self.people_table(listing, self.entries(listing))
            if self.warnings:
                sheets[str(title)][_("warnings")] = " ".join(self.warnings)
        return to_workbook(sheets | {_("Outcomes"): self.outcomes_table()})

    def to_word(self, watch: Watcher = unwatched) -> bytes:
        """The figures, and the people who need attention."""
        report = Report(_("Confidential · Mingjian model {version}", version=sorted(self.total.models)))
        report.title(f"{self.month.unit} {_('Monthly risk summary, {month}', month=self.month.month)}".strip())
        report.text(self.headline, bold=True)
        report.bullets(self.warnings)
        report.heading(_("By unit"))
        report.table(self.units_table())
        for done, (listing, title) in enumerate(LISTINGS.items()):
            watch(Step(done / len(LISTINGS)))
            if listing != "everyone" and (count := self.total.lists[listing]):
                report.heading(f"{title} ({count:,})")
                table = self.people_table(listing, self.entries(listing, slice(_LISTED_IN_WORD)))
                report.table(table.iloc[:, :-1] if listing == "due" else table)
                if count > _LISTED_IN_WORD:
                    report.text(
                        _("These are the first {count}. The Excel summary lists everyone.", count=_LISTED_IN_WORD)
                    )
        happened = self.outcomes_table()
        report.heading(f"{_('Outcomes')} ({len(happened):,})")
        report.table(happened.head(_LISTED_IN_WORD))
        report.text(_("This score supports the officer's decision. It does not make it."), bold=True)
        return report.to_bytes()
