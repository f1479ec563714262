"""An office's own paper scale: points for each answer, and answers that set a level directly."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.questions import exact_text
from pipelines.risk.rules.levels import NO_LEVEL, Levels
from pipelines.risk.rules.numbering import MARKED, unnumbered
from pipelines.risk.rules.spans import Span, span_of
from pipelines.storage.model_file import Stored
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import answer_key, answer_keys, natural_order
from pipelines.tables.cells import Cells, Floats, Integers
from pipelines.tables.fields import label, require_columns
from pipelines.tables.frames import as_numbers, conform
from pipelines.tables.kinds import UNKNOWN

MOST_ITEMS = 200
MOST_ANSWERS = 1000
MOST_POINTS = 1e6
_DECIMALS = 9  # so that 0.1 + 0.2 reaches a cut-off of 0.3, as it does on paper
_LONGEST_ANSWER = 40
_FROM_A_STEP = re.compile(r"(.+?)[及或]?以([上下])")
_EITHER = re.compile(r" ?/ ?|或| or ")
_ANY_NUMBER = (-1e300, 1e300)


class ScaleAnswer(Stored):
    """One line of the scale. Whoever gives this answer has at least the level at place ``floor``."""

    text: str
    points: Annotated[float, Field(ge=-MOST_POINTS, le=MOST_POINTS)]
    floor: Annotated[int, Field(ge=0)] = 0
    span: Span | None = None


class ScaleItem(Stored):
    """A column of the roster and its answers. Spans are in ``unit``."""

    column: str
    answers: Annotated[tuple[ScaleAnswer, ...], Field(min_length=1, max_length=MOST_ANSWERS)]
    unit: str = ""

    @property
    def texts(self) -> tuple[str, ...]:
        """The answers as printed."""
        return tuple(answer.text for answer in self.answers)

    @property
    def points(self) -> Floats:
        """Each answer's points."""
        return np.array([answer.points for answer in self.answers])

    @property
    def floors(self) -> Integers:
        """Each answer's least level."""
        return np.array([answer.floor for answer in self.answers], np.int8)

    def tick(self, cells: Cells, numbers: Floats | None) -> tuple[pd.Categorical, pd.Categorical]:
        """What each cell says, and the answer that it is: by its words, by its number, or as part of a wider one."""
        said, values = cells.tidied.to_pylist(), np.full(len(cells.texts), np.nan)
        for i in np.flatnonzero(cells.matching(MARKED, tidied=False)).tolist():
            said[i] = unnumbered(cells.texts[i].as_py())
        places = _places(said, self.texts)
        if (words := [_words(text) for text in self.texts]) != list(self.texts) and len(set(words)) == len(words):
            places = np.where(places < 0, _places(said, words), places)
        is_blank = cells.matching(UNKNOWN) & (places < 0)  # A scale may give 不详 points of its own.
        if numbers is not None:
            values[cells.codes] = numbers
            spec = ColumnSpec(self.column, "number", self.unit)
            for i in np.flatnonzero((places < 0) & ~np.isnan(values)).tolist():
                said[i] = exact_text(values[i], spec)
            for place, answer in enumerate(self.answers):
                if answer.span:
                    places[answer.span.holds(values) & (places < 0)] = place
        for i in np.flatnonzero((places < 0) & np.isnan(values) & ~is_blank & (cells.counts > 0)).tolist():
            places[i] = self._wider(said[i]) if len(said[i]) <= _LONGEST_ANSWER else -1
        merged, distinct = pd.factorize(pd.Index(said, dtype="str").where(~is_blank))
        return (
            pd.Categorical.from_codes(merged.take(cells.codes), distinct),
            pd.Categorical.from_codes(places.take(cells.codes), pd.Index(self.texts, dtype="str")),
        )

    def _wider(self, text: str) -> int:
        """The one answer that takes in this text: 25-44 takes in 30-35, 初中/高中 either, and 初中及以下 小学."""
        span = span_of(text, self.unit) if any(answer.span for answer in self.answers) else None
        fitting = [
            place
            for place, answer in enumerate(self.answers)
            if (span and answer.span.covers(span) if answer.span else _takes_in(_words(answer.text), text))
        ]
        return fitting[0] if len(fitting) == 1 else -1


def _places(said: Sequence[str], texts: Sequence[str]) -> Integers:
    listed = {key: place for place, key in enumerate(answer_keys(texts))}
    return np.array([listed.get(key, -1) for key in answer_keys(said, texts)], int)


def _words(answer: str) -> str:
    """An answer as a roster would have it: 务农(2分) is 务农, and 青年(18-35岁) is 青年."""
    return re.sub(r"(?<=.) ?\(([+-]?[\d.]+分|[^()]*\d[^()]*岁[^()]*)\)$", "", answer)


def _takes_in(answer: str, text: str) -> bool:
    if bound := _FROM_A_STEP.fullmatch(answer):
        order = natural_order([bound[1], text])
        return text == bound[1] or (order is not None and (order[0] == text) == (bound[2] == "下"))
    choices = _EITHER.split(answer)
    return len(choices) > 1 and answer_key(text) in map(answer_key, choices)


@dataclass(frozen=True)
class Totals:
    """The least and the most that each person's total and level can be, whatever the answers that are lacking."""

    least: Floats
    most: Floats
    least_level: Integers
    most_level: Integers

    @property
    def total(self) -> Floats:
        """The total, or NaN where it is not settled."""
        return np.where(self.least == self.most, self.least, np.nan)

    @property
    def level(self) -> Integers:
        """The level, or `NO_LEVEL` where it is not settled."""
        return np.where(self.least_level == self.most_level, self.least_level, NO_LEVEL).astype(np.int8)


class Scale(Stored):
    """Once checked on outcomes, a total gives the log-odds ``slope * total + intercept``.

    ``uncertainty`` is the total at which that line is surest, its variance there, and the slope's variance.
    """

    items: Annotated[tuple[ScaleItem, ...], Field(min_length=1, max_length=MOST_ITEMS)]
    title: str = ""
    is_example: bool = False
    slope: float | None = None
    intercept: float = 0.0
    uncertainty: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @property
    def columns(self) -> list[str]:
        """The columns that it asks about."""
        return [item.column for item in self.items]

    @property
    def by_name(self) -> dict[str, ColumnSpec]:
        """Each item as a choice among its answers."""
        return {item.column: ColumnSpec(item.column, "category", categories=item.texts) for item in self.items}

    @property
    def extent(self) -> tuple[float, float]:
        """The lowest and the highest total."""
        least, most = (round(sum(float(end(item.points)) for item in self.items), _DECIMALS) for end in (min, max))
        return least, most

    def fits(self, levels: Levels) -> bool:
        """Whether it is whole, as a loaded scale must show."""
        return len(set(self.columns)) == len(self.items) and all(
            len(set(item.texts)) == len(item.answers) and max(a.floor for a in item.answers) < len(levels.names)
            for item in self.items
        )

    def relevelled(self, before: Levels, after: Levels) -> Scale:
        """The scale under other levels. An answer that sets a level keeps it by name, or by place if renamed."""
        document = self.model_dump()
        for answer in (answer for item in document["items"] for answer in item["answers"] if answer["floor"]):
            if (name := before.names[answer["floor"]]) in after.names:
                answer["floor"] = after.names.index(name)
            elif len(before.names) != len(after.names):
                raise UserError(
                    "Some answers set the level {level} directly. Keep that level, or edit the scale.", level=name
                )
        return Scale.model_validate(document)

    def read(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, list[Message]]:
        """What a raw frame says for each item, the listed answer that this is, and notices on the reading."""
        frame = frame.rename(columns=str)
        plain = {name: unnumbered(name) for name in frame if name not in self.columns}
        plain = {name: own for name, own in plain.items() if own in self.columns and own not in frame}
        frame = frame.rename(columns=plain) if len(set(plain.values())) == len(plain) else frame
        headers = require_columns(self.columns, frame.columns)
        ranged = [
            ColumnSpec(item.column, "number", item.unit, seen=_ANY_NUMBER)
            for item in self.items
            if any(answer.span for answer in item.answers)
        ]
        numbers = conform(frame, ranged, strict=False).frame
        given, ticked = {}, {}
        for item in self.items:
            values = as_numbers(numbers[item.column]) if item.column in numbers else None
            given[item.column], ticked[item.column] = item.tick(Cells.from_series(frame[headers[item.column]]), values)
        said, answers = (pd.DataFrame(part, index=frame.index) for part in (given, ticked))
        return said, answers, [notice for column in self.columns for notice in _unlisted(said[column], answers[column])]

    def add_up(self, ticked: pd.DataFrame, levels: Levels) -> Totals:
        """Each person's total and level. An answer that is lacking may be any of its item's."""
        count, rows = len(levels.names), len(ticked)
        # Row L is the least total among answers that set no level above L.
        least, most, floor = np.zeros((count, rows)), np.zeros(rows), np.zeros(rows, np.int8)
        least_total = np.zeros(rows)
        for item in self.items:
            codes, points, floors = ticked[item.column].array.codes, item.points, item.floors
            allowed = np.where(floors <= np.arange(count)[:, None], points, np.inf)
            least += np.column_stack([allowed, allowed.min(axis=1)]).take(codes, axis=1)
            least_total += np.append(points, points.min()).take(codes)
            most += np.append(points, points.max()).take(codes)
            floor = np.maximum(floor, np.append(floors, floors.max()).take(codes))
        reachable = np.isfinite(least) & (levels.place(least.round(_DECIMALS)) <= np.arange(count)[:, None])
        most = most.round(_DECIMALS) + 0.0
        return Totals(
            least_total.round(_DECIMALS) + 0.0, most, reachable.argmax(axis=0), np.maximum(levels.place(most), floor)
        )

    def probability(self, total: Floats) -> Floats:
        """Each total's probability, NaN until the scale has been checked."""
        if self.slope is None:
            return np.full(len(total), np.nan)
        return ((1 + np.tanh((self.slope * total + self.intercept) / 2)) / 2).clip(0.0001, 0.9999).round(4)


def _unlisted(said: pd.Series, ticked: pd.Series) -> list[Message]:
    odd = said[said.notna() & ticked.isna()]
    shown = [Message("row {row}: {value}", row=row, value=text[:30]) for row, text in odd.head(5).items()]
    notice = Message(
        "In {column}, the scale does not list the answer of {count:,} of the rows ({examples}).",
        column=label(str(said.name)),
        count=len(odd),
        examples=shown,
    )
    return [notice] if len(odd) else []
