"""What is being typed on the risk pages: a scale, levels, an outcome, and the choices for a roster and a check."""

from __future__ import annotations

import datetime as dt
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from pipelines.errors import UserError
from pipelines.office.risk.outcomes import Kind
from pipelines.office.work import State
from pipelines.risk.model import RiskModel
from pipelines.risk.rules.scale import Scale
from pipelines.risk.scale import ScaleLine, lines_of, scale_of

Rows = list[dict[str, Any]]
_LINE_FIELDS = ("item", "answer", "points", "level")


def level_rows(model: RiskModel) -> Rows:
    """A model's levels to edit, lowest first. Each but the first starts at a total, or at a percentage."""
    starts = [cut if model.scale else round(cut * 100, 6) for cut in model.levels.cuts]
    names = model.levels.names
    return [{"name": name, "start": start} for name, start in zip(names, [None, *starts], strict=True)]


def _levels(rows: Rows) -> tuple[list[str], list[float]]:
    rows = [row for row in rows if row.get("name") or row.get("start") is not None]
    if any(row.get("start") is None for row in rows[1:]):
        raise UserError("Each level above the lowest needs the score from which it starts.")
    return [row.get("name") or "" for row in rows], [row["start"] for row in rows[1:]]


def relevelled(model: RiskModel, rows: Rows) -> RiskModel:
    """A model under edited `level_rows`."""
    names, starts = _levels(rows)
    return model.with_levels(names, starts if model.scale else [round(start / 100, 8) for start in starts])


class ScaleDraft(State):
    """A scale as it is being typed. ``base`` is the saved version that it started from, if any."""

    title: str = ""
    lines: Rows = Field(default_factory=lambda: [dict.fromkeys(_LINE_FIELDS) for _line in range(9)])
    levels: Rows = Field(default_factory=lambda: [{"name": name, "start": None} for name in ("宽管", "普管", "严管")])
    base: str | None = None

    @classmethod
    def of(cls, model: RiskModel) -> ScaleDraft:
        """A draft that starts from a scale."""
        assert model.scale
        draft = cls(title=model.scale.title, levels=level_rows(model), base=model.version)
        draft.take(lines_of(model))
        return draft

    def take(self, lines: list[ScaleLine]) -> None:
        """Put other lines in place of its own."""
        self.lines = [{name: getattr(line, name) or None for name in _LINE_FIELDS} for line in lines]

    @property
    def is_empty(self) -> bool:
        """Whether no line has anything in it."""
        return not any(any(row.values()) for row in self.lines)

    @property
    def typed(self) -> list[ScaleLine]:
        """Its lines as text."""
        return [
            ScaleLine(row.get("item") or "", row.get("answer") or "", row.get("points") or "", row.get("level") or "")
            for row in self.lines
        ]

    def model(self, base: RiskModel | None = None) -> RiskModel:
        """The scale, if it is whole. While its points are those of ``base``, it keeps what is known about that."""
        made = scale_of(self.typed, *_levels(self.levels), title=self.title)
        assert made.scale
        if not (base and base.scale and _points(base.scale) == _points(made.scale)):
            return made
        scale = base.scale.model_copy(update={"items": made.scale.items, "title": made.scale.title})
        return replace(base, scorer=scale, levels=made.levels)


def _points(scale: Scale) -> list[tuple[str, str, float]]:
    return [(item.column, answer.text, answer.points) for item in scale.items for answer in item.answers]


class RosterChoices(State):
    """How this month's roster enters the caseload. No ``day`` is today."""

    day: dt.date | None = None
    is_whole: bool = False
    with_outcomes: bool = True


class OutcomeDraft(State):
    """An outcome as it is being typed. No ``day`` is today."""

    kind: Kind | None = None
    day: dt.date | None = None
    note: str = ""


class CheckChoices(State):
    """What to check, and on what. No ``version`` is the model in use, and no ``months`` all the time so far."""

    version: str | None = None
    source: Literal["records", "file"] = "records"
    kinds: list[Kind] = Field(default_factory=lambda: list[Kind](["reoffended"]))
    months: int | None = None
    target: str | None = None
    positive: dict[str, list[str]] = Field(default_factory=dict)
    audit: str | None = None
