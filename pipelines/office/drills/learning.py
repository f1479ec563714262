"""Learning from past drills: what the planner chooses, and the saved drills that experts graded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd
from pydantic import Field

from pipelines.drills.indicators import Indicator
from pipelines.office import records
from pipelines.office.access import Office
from pipelines.office.drills.checklists import HISTORY_COLUMNS, Row, read_rows, rows_of
from pipelines.office.records import Record
from pipelines.office.work import State

# The headers of a history that is made from saved drills. They are data, so they do not follow the language.
NAME, DATE, GRADE = "演练名称", "演练日期", "评估等级"


class TrainingChoices(State):
    """``grades`` are by the grade's column, and ``edits`` by the indicator's, so they outlive any other change."""

    target: str | None = None
    grades: dict[str, list[str]] = Field(default_factory=dict)
    group_by: str | None = None
    bins: int = 0
    prune: bool = True
    method: Literal["auto", "scorecard", "id3"] = "auto"
    edits: dict[str, Row] = Field(default_factory=dict)

    def rows(self, proposed: Sequence[Indicator]) -> list[Row]:
        """The indicators as the program proposes them, under the planner's edits."""
        return [
            {"use": True, "indicator": one.name, "confirmed": one.confirmed} | row | self.edits.get(one.name, {})
            for one, row in zip(proposed, rows_of(proposed, HISTORY_COLUMNS), strict=True)
        ]

    def edit(self, shown: Sequence[Row], edited: Sequence[Row]) -> None:
        """Take the cells that the planner changed. To correct a direction or an order is to confirm it."""
        for before, after in zip(shown, edited, strict=True):
            changed = {name: cell for name, cell in after.items() if (cell or None) != (before[name] or None)}
            if changed.get("better") or changed.get("order"):
                changed["confirmed"] = True
            if changed:
                self.edits.setdefault(before["indicator"], {}).update(changed)

    def stated(self, proposed: Sequence[Indicator]) -> tuple[list[Indicator], list[str]]:
        """The indicators to train on, and the columns to leave out."""
        rows = self.rows(proposed)
        used = [row if row["confirmed"] else row | {"better": None, "order": None} for row in rows if row["use"]]
        return read_rows(used), [row["indicator"] for row in rows if not row["use"]]

    def start_from(self, indicators: Sequence[Indicator]) -> None:
        """Take what a model knows of the indicators, where the planner has said nothing."""
        for one, row in zip(indicators, rows_of(indicators, HISTORY_COLUMNS), strict=True):
            if one.confirmed:
                self.edits.setdefault(one.name, row | {"confirmed": True})


@dataclass(frozen=True)
class ExpertGraded:
    """Saved drills that have the same indicators, each with an expert's grade."""

    drills: list[tuple[Record, str]]

    @property
    def title(self) -> str:
        """Their commonest plan, or if none has one, their commonest name."""
        plans = Counter(record.plan for record, _grade in self.drills if record.plan)
        return (plans or Counter(record.name for record, _grade in self.drills)).most_common(1)[0][0]

    @property
    def model(self) -> str:
        """The version that graded the latest."""
        return self.drills[-1][0].model

    def table(self) -> pd.DataFrame:
        """The drills as a history."""
        return pd.DataFrame(
            {
                NAME: f"{record.unit} {record.name}".strip(),
                DATE: str(record.day),
                **record.details["values"],
                GRADE: grade,
            }
            for record, grade in self.drills
        )


def expert_graded(office: Office) -> list[ExpertGraded]:
    """The largest set first. A computed grade that was merely accepted would teach a model only its own rule."""
    judged = "d.override IS NOT NULL OR r.details ->> 'is_expert' OR r.details ->> '$.drill.expert_grade' != ''"
    found: dict[frozenset[str], list[tuple[Record, str]]] = {}
    for record in records.select(office, f"r.job = 'drills' AND r.details -> 'values' IS NOT NULL AND ({judged})"):
        is_decided = record.details.get("is_expert") or (record.decision and record.decision.override)
        if grade := record.final if is_decided else record.details["drill"].get("expert_grade"):
            found.setdefault(frozenset(record.details["values"]), []).append((record, grade))
    return [ExpertGraded(drills) for drills in sorted(found.values(), key=len, reverse=True)]
