"""A file of many drills, graded: its rows as drills that can be opened, saved, and exported with their decisions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.drills.drill import Drill, drills_in, facts_in
from pipelines.drills.export import export
from pipelines.drills.grading import NO_GRADE, Grades
from pipelines.drills.marking.findings import points_text
from pipelines.drills.marking.notes import by_drill
from pipelines.drills.review import review
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.lazy import cached_property
from pipelines.office import records, units
from pipelines.office.access import Office
from pipelines.office.drills.evaluations import record_of
from pipelines.office.store.rows import folded, id_of
from pipelines.office.work import Upload
from pipelines.progress import Step, Watcher, unwatched
from pipelines.tables.cells import Integers
from pipelines.tables.write import Format, with_columns

MOST_SAVED = 20_000


@dataclass(frozen=True, eq=False)
class GradedFile:
    """A file and its grades."""

    upload: Upload
    grades: Grades

    @cached_property
    def facts(self) -> pd.DataFrame:
        """Each drill's name, date and the like."""
        return facts_in(self.grades, self.upload.table.raw)

    @cached_property
    def ids(self) -> list[str]:
        """A drill with a name and a date is the same one in a corrected file. Any other is known only in this file."""
        facts = self.facts[["name", "date", "unit", "plan", "place"]]
        copies = facts.groupby(list(facts.columns)).cumcount()
        return [
            id_of("drill", *map(folded, own), copy, "" if own[0] and own[1] else self.upload.digest)
            for own, copy in zip(facts.to_numpy().tolist(), copies, strict=True)
        ]

    def drills(self, positions: Integers) -> list[Drill]:
        """Some of the drills. One with no name is called by its row."""
        some = self.grades.take(positions)
        drills = drills_in(some, self.upload.table.raw.loc[some.sheets.rows])
        for drill, row in zip(drills, some.observed.rows, strict=True):
            drill.name = drill.name or _("row {row}", row=row)
        return drills

    def overrides(self, office: Office) -> dict[int, records.Record]:
        """The saved drills, by position, whose grade someone has changed."""
        decided = {one.id: one for one in records.select(office, "r.job = 'drills' AND d.override IS NOT NULL")}
        return {place: decided[key] for place, key in enumerate(self.ids if decided else ()) if key in decided}

    def listing(self, positions: Integers, overrides: dict[int, records.Record]) -> pd.DataFrame:
        """Some of the drills in brief, with the grade that counts."""
        some, facts = self.grades.take(positions), self.facts.iloc[positions]
        decisions = (overrides[place].decision if place in overrides else None for place in positions.tolist())
        table = {
            "#": some.observed.rows,
            _("Drill"): facts["name"].to_numpy(),
            _("Date"): facts["date"].to_numpy(),
            _("Grade"): [
                f"{name or '–'} → {one.override}" if one else name or _("no grade")
                for name, one in zip(some.names, decisions, strict=True)
            ],
            _("Score"): ["" if np.isnan(score) else points_text(score) for score in some.scores],
            _("Note"): [
                " ".join(said) for said in by_drill(len(some), [*some.problems(), *some.remarks()]).to_pylist()
            ],
        }
        return pd.DataFrame(table)

    def export(self, office: Office, form: Format) -> pd.DataFrame:
        """The grades, with the decisions that stand."""
        grades, overrides = self.grades, self.overrides(office)
        exported = export(grades, self.upload.table.raw, form)
        if not overrides:
            return exported
        decisions = [overrides[place].decision if place in overrides else None for place in range(len(grades))]
        added = {
            _("final grade"): [
                one.override if one else name for one, name in zip(decisions, grades.names, strict=True)
            ],
            _("reason"): [one.reason if one else "" for one in decisions],
        }
        return with_columns(exported, pd.DataFrame(added, dtype="str"))

    def save(self, office: Office, watch: Watcher = unwatched) -> int:
        """Save the drills that have a grade, and count them. One that was saved from its own page stays as it is."""
        if len(self.grades) > MOST_SAVED:
            raise UserError("Up to {most:,} drills can be saved at once. Split the file.", most=MOST_SAVED)
        typed_in = {one.id for one in records.select(office, "r.job = 'drills' AND r.details ->> 'typed_in'")}
        positions = np.flatnonzero((self.grades.ranks != NO_GRADE) & [key not in typed_in for key in self.ids])
        drills = self.drills(positions) if len(positions) else []
        made: list[records.Record] = []
        unit_of = units.resolve(office, (drill.unit for drill in drills))
        for position, drill in zip(positions.tolist(), drills, strict=True):
            watch(Step(len(made) / len(drills)))
            made.append(record_of(self.ids[position], drill, review(self.grades, position), unit_of[drill.unit]))
        return records.save(office, self.grades.model, made)
