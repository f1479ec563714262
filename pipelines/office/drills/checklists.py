"""Indicators as rows that the planner edits: a checklist of standards, or the columns of a history."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, Self

import pandas as pd
from pydantic import Field

from pipelines.drills.indicators import Indicator
from pipelines.drills.model import GRADES, DrillModel
from pipelines.drills.reading.checklist import indicators_table, read_indicators
from pipelines.drills.standards import MARKS, from_standards
from pipelines.office.work import State

Row = dict[str, Any]
STANDARD_COLUMNS = (
    "section", "indicator", "weight", "veto", "order", "standard", "limit", "unit", "better", "controllable", "guide",
    "from_event", "to_event",
)  # fmt: skip
HISTORY_COLUMNS = ("unit", "better", "controllable", "standard", "veto", "cuts", "order", "section")


def rows_of(indicators: Sequence[Indicator], columns: Iterable[str]) -> list[Row]:
    """Cells as an editor holds them: text or None, and ticks."""
    table = indicators_table(indicators).to_dict("records")
    own = [{"better": one.better, "controllable": one.controllable, "veto": one.veto} for one in indicators]
    return [
        {name: ticks.get(name, row[name] or None) for name in columns} for row, ticks in zip(table, own, strict=True)
    ]


def read_rows(rows: Sequence[Row]) -> list[Indicator]:
    """Edited rows, read exactly as a file's are."""
    cells = [{name: "yes" if cell is True else cell or "" for name, cell in row.items()} for row in rows]
    return read_indicators(pd.DataFrame(cells, range(1, len(rows) + 1), dtype="str")) if rows else []


class Checklist(State):
    """Standards while they are being edited. ``marks`` are by the grade's place, best first."""

    name: str = ""
    rows: list[Row] = Field(default_factory=list)
    grades: str = " ".join(GRADES)
    marks: dict[str, float] = Field(default_factory=dict)
    is_example: bool = False

    @classmethod
    def of(cls, name: str, indicators: Sequence[Indicator], *, is_example: bool = False) -> Self:
        """A checklist under the usual grades."""
        return cls(name=name, rows=rows_of(indicators, STANDARD_COLUMNS), is_example=is_example)

    @classmethod
    def of_model(cls, name: str, model: DrillModel) -> Self:
        """Saved standards, to make a new version or a copy of."""
        marks = {str(place): mark for place, mark in enumerate(model.document.general.rule.cutoffs[::-1])}
        rows = rows_of(model.indicators, STANDARD_COLUMNS)
        return cls(name=name, rows=rows, grades=", ".join(model.document.grades), marks=marks)

    @property
    def grade_names(self) -> list[str]:
        """The grades, best first."""
        between = r"\s*[,，、]\s*" if re.search("[,，、]", self.grades) else r"\s+"
        return re.split(between, self.grades.strip())[:13]

    def mark(self, place: int) -> float:
        """A grade's pass mark."""
        return self.marks.get(str(place), float(MARKS[place] if place < len(MARKS) else MARKS[-1] - 5 * (place - 2)))

    def model(self) -> DrillModel:
        """The standards as they now are."""
        grades = self.grade_names
        marks = [self.mark(place) for place in range(len(grades) - 1)]
        inputs = ([dict(row) for row in self.rows], grades, marks)
        return self.cached("model", lambda: from_standards(read_rows(self.rows), grades, marks), inputs)
