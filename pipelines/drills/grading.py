"""Grade many drills, each from one row or from several evaluators' rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pipelines.drills.marking import notes
from pipelines.drills.marking.changes import Change, changes
from pipelines.drills.marking.marks import Marks, mark
from pipelines.drills.marking.merging import merge
from pipelines.drills.marking.targets import Targets, set_targets
from pipelines.drills.model import DrillModel, Grader
from pipelines.drills.reading.observations import Observations, observe
from pipelines.i18n import Message, _
from pipelines.lazy import cached_property
from pipelines.tables.cells import Cells, Floats, Integers, Mask
from pipelines.tables.fields import find_column
from pipelines.tables.frames import conform

NO_GRADE = -1


@dataclass(frozen=True, eq=False)
class Grades:
    """``sheets`` are the rows as they were read, ``drill_of`` is each one's drill, and ``observed`` has one a drill.

    ``apart`` marks, by indicator and drill, where evaluators disagree; it is None if each drill is one row.
    ``group`` is each drill's place among the model's groups, or -1 for the model of all drills.
    """

    model: DrillModel
    sheets: Observations
    drill_of: Integers
    observed: Observations
    apart: Mask | None
    group: Integers
    notices: list[Message]

    def __len__(self) -> int:
        return len(self.observed)

    def take(self, drills: Integers) -> Grades:
        """Some of the drills, by position."""
        place = np.full(len(self), -1)
        place[drills] = np.arange(len(drills))
        rows = np.flatnonzero(place[self.drill_of] >= 0)
        return replace(
            self,
            sheets=self.sheets.take(rows),
            drill_of=place[self.drill_of[rows]],
            observed=self.observed.take(drills),
            apart=None if self.apart is None else self.apart[:, drills],
            group=self.group[drills],
        )

    @cached_property
    def parts(self) -> list[tuple[Grader, Integers, Observations, Marks]]:
        """Each grader in use, with the positions, observations and marks of its drills."""
        graders = [*self.model.document.groups.values(), self.model.document.general]
        parts: list[tuple[Grader, Integers, Observations, Marks]] = []
        for group in np.unique(self.group).tolist() or [-1]:
            drills = np.flatnonzero(self.group == group)
            observed = self.observed if len(drills) == len(self) else self.observed.take(drills)
            parts.append((graders[group], drills, observed, mark(graders[group], observed)))
        return parts

    @cached_property
    def marks(self) -> Marks:
        """The points behind the grades."""
        return Marks.gathered([(marks, drills) for _grader, drills, _observed, marks in self.parts])

    @property
    def ranks(self) -> Integers:
        """Each drill's grade from 0, the worst, or `NO_GRADE`."""
        return np.where(self.marks.graded, self.marks.ranks, NO_GRADE)

    @property
    def scores(self) -> Floats:
        """Each drill's score out of 100; NaN with no grade, or under a tree."""
        return np.where(self.marks.graded, self.marks.scores, np.nan)

    @property
    def names(self) -> list[str | None]:
        """Each drill's grade by name."""
        return np.array([*self.model.document.grades[::-1], None], object)[self.ranks].tolist()

    def targets(self, steps: int = 1) -> Targets:
        """For each drill, changes that raise its grade by at least ``steps``."""
        reached, changes = self.ranks, []
        for grader, drills, observed, marks in self.parts:
            found = set_targets(grader, observed, marks, marks.ranks + steps)
            reached[drills] = np.where(marks.graded, found.reached, NO_GRADE)
            changes.append((drills[found.drills], found.items, found.values))
        drills, items, values = map(np.concatenate, zip(*changes, strict=True))
        return Targets(drills, items, values, reached)

    def changes(self, targets: Targets) -> list[Change]:
        """Targets one by one, in words and values."""
        return changes(self.observed, targets, bounds=self.is_scored)

    @property
    def is_scored(self) -> bool:
        """Whether any drill's rule gives points."""
        return not all(grader.rule.tree for grader, *_rest in self.parts)

    def problems(self) -> Iterator[notes.Said]:
        """Why drills have no grade."""
        yield from notes.mistakes(self.sheets, self.drill_of)
        yield from notes.gaps(self.observed, self.marks)

    def remarks(self) -> Iterator[notes.Said]:
        """What was left out or assumed."""
        for grader, drills, observed, marks in self.parts:
            yield from ((drills[own], text) for own, text in notes.remarks(grader, observed, marks))
        for grader, drills, _observed, marks in self.parts:
            for place, ceiling in enumerate(grader.ceilings):
                yield drills[marks.graded & (marks.capped == place)], self.model.capped_text(ceiling)
        if by := self.model.document.group_by:
            text = _("This {column} has no model of its own, so the model of all drills was used.", column=by.name)
            yield np.flatnonzero(self.group < 0), text

    def why_no_targets(self) -> pa.Array:
        """What to say to each drill if it gets no targets."""
        reasons = [
            "",
            _("This is already the best grade."),
            _("No grade is better until every veto item meets its standard."),
            _("No grade is better until what failed is put right."),
            _("No advice: no indicator is both controllable and confirmed in its direction."),
            _("No change in the controllable indicators, within the range seen, reaches a better grade."),
        ]
        cases = [
            self.ranks == NO_GRADE,
            self.ranks == len(self.model.document.grades) - 1,
            self.marks.vetoed.any(axis=0),
            self.marks.capped >= 0,
            not any(indicator.can_advise for indicator in self.model.indicators),
        ]
        return pa.array(reasons).take(np.select(cases, range(5), 5))

    def ungraded_notices(self, most: int = 10) -> list[str]:
        """How many drills have no grade, and why the first few do not."""
        drills = np.flatnonzero(self.ranks == NO_GRADE)
        if not len(drills):
            return []
        first, said = self.take(drills[:most]), [_("Drills with no grade: {count:,}", count=len(drills))]
        for texts in notes.by_drill(len(first), notes.mistakes(first.sheets, first.drill_of)).to_pylist():
            said += texts[:3]
        for row, texts in zip(
            first.observed.rows,
            notes.by_drill(len(first), notes.gaps(first.observed, first.marks)).to_pylist(),
            strict=True,
        ):
            said += [_("Row {row}: {text}", row=row, text=text) for text in texts[:3]]
        return said


def grade(model: DrillModel, frame: pd.DataFrame, *, drill: str | Integers | None = None) -> Grades:
    """Grade a raw or typed frame whose columns may be in any order and spelling.

    Rows that share a value in the column ``drill``, or in an array with one for each row, are one drill's evaluators.
    """
    document = model.document
    sheets, notices = observe(frame, model.indicators, model.specs, learned=document.general.rule.method != "standards")
    group = np.full(len(frame), -1)
    if document.group_by:
        answers = conform(frame, [document.group_by], strict=False).frame[document.group_by.name]
        group = pd.Index(list(document.groups), dtype="str").get_indexer(answers.astype("str"))
    if drill is None or not len(frame):
        return Grades(model, sheets, np.arange(len(frame)), sheets, None, group, notices)
    drill_of = pd.factorize(_drill_keys(frame, drill) if isinstance(drill, str) else drill)[0]
    observed, apart = merge(document.general, sheets, drill_of)
    return Grades(
        model, sheets, drill_of, observed, apart, pd.Series(group).groupby(drill_of).max().to_numpy(), notices
    )


def _drill_keys(frame: pd.DataFrame, column: str) -> Integers:
    """Equal for rows of one drill. A row that names none stands alone."""
    cells = Cells.from_series(frame.rename(columns=str)[find_column(column, map(str, frame.columns))])
    keys = cells.tidied.dictionary_encode().indices.to_numpy().take(cells.codes)
    return np.where(cells.filled(), keys, -1 - np.arange(len(frame)))
