"""A question about one column, with a few possible answers. Trees and scorecards are both made of these."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from pipelines.i18n import _, join
from pipelines.storage.model_file import Stored
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import answer_parts
from pipelines.tables.cells import Floats, Integers
from pipelines.tables.dates import iso_date
from pipelines.tables.fields import label
from pipelines.tables.frames import as_numbers
from pipelines.tables.units import header_unit


class Question(Stored):
    """Answers are numbered from 0, and ``size`` stands for a blank.

    For numbers and dates, answer ``i`` is a value above ``cuts[i - 1]`` and up to ``cuts[i]``;
    with ``at_least``, a value equal to a cut belongs to the range above it instead.
    For categories it is any of ``groups[i]``; an unlisted one is answer ``other``, or else a blank.
    With a ``part``, the answer is 1 if the cell lists that value and 0 if it does not.
    """

    column: str
    cuts: tuple[float, ...] = ()
    at_least: bool = False
    groups: tuple[tuple[str, ...], ...] = ()
    other: int | None = None
    part: str | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if list(self.cuts) != sorted(set(self.cuts)) or not 0 <= (self.other or 0) < self.size < 30_000:
            raise ValueError("cuts must rise, and other must be an answer")
        return self

    @property
    def size(self) -> int:
        """How many answers there are, besides a blank."""
        return 2 if self.part is not None else len(self.groups) or len(self.cuts) + 1

    def fits(self, spec: ColumnSpec | None) -> bool:
        """Whether a column of this spec can answer the question."""
        by_name = bool(self.groups) or self.part is not None
        return spec is not None and spec.kind in (("category",) if by_name else ("number", "date"))

    def answer(self, frame: pd.DataFrame, rows: Integers | slice = slice(None)) -> Integers:
        """The answers of some rows of a typed frame.

        >>> Question(column="age", cuts=(25,)).answer(pd.DataFrame({"age": [25, 26, None]})).tolist()
        [0, 1, 2]
        """
        series = frame[self.column]
        if not isinstance(series.dtype, pd.CategoricalDtype):
            values = as_numbers(series)[rows]
            ranges = np.searchsorted(self.cuts, values, side="right" if self.at_least else "left")
            return np.where(np.isnan(values), self.size, ranges).astype(np.int16)
        names = series.array.categories.tolist()
        if self.part is not None:
            answers = [int(self.part.casefold() in answer_parts(name.casefold())) for name in names]
        else:
            listed = {name: i for i, group in enumerate(self.groups) for name in group}
            answers = [listed.get(name, self.size if self.other is None else self.other) for name in names]
        return np.array([*answers, self.size], np.int16).take(series.array.codes[rows])

    def merged(self, into: Sequence[int]) -> Question:
        """A coarser question in which answer ``i`` has become ``into[i]``. Ranges merge with neighbours only."""
        if self.part is not None:
            return self
        if not self.groups:
            cuts = tuple(cut for i, cut in enumerate(self.cuts) if into[i] != into[i + 1])
            return Question(column=self.column, cuts=cuts, at_least=self.at_least)
        groups: list[list[str]] = [[] for _group in range(max(into) + 1)]
        for group, new in zip(self.groups, into, strict=True):
            groups[new] += group
        other = None if self.other is None else into[self.other]
        return Question(column=self.column, groups=tuple(map(tuple, groups)), other=other)

    def condition(self, answers: Collection[int]) -> Condition:
        """What is known of someone who gave one of these answers."""
        filled = sorted(answer for answer in answers if answer < self.size)
        base = Condition(self.column, self.part, filled=bool(filled), blank=self.size in answers)
        if self.groups:
            left_out = tuple(name for i, group in enumerate(self.groups) if i not in filled for name in group)
            base = replace(base, but=left_out if (self.size if self.other is None else self.other) in answers else None)
        if not filled:
            return base
        if self.part is not None:
            return replace(base, low=filled[0] - 1, high=filled[-1])
        if self.groups:
            names = tuple(name for answer in filled for name in self.groups[answer])
            return replace(base, names=names, other=self.other in filled)
        edges = (-math.inf, *self.cuts, math.inf)
        return replace(base, low=edges[filled[0]], high=edges[filled[-1] + 1], at_least=self.at_least)


@dataclass(frozen=True)
class Condition:
    """A set of values of one column, which can be narrowed with ``&`` and put into words.

    If answers that the question does not list meet it too, ``but`` are the only ones that do not.
    """

    column: str
    part: str | None = None
    low: float = -math.inf
    high: float = math.inf
    at_least: bool = False
    names: tuple[str, ...] | None = None
    other: bool = False
    filled: bool = True
    blank: bool = False
    but: tuple[str, ...] | None = None

    def __and__(self, narrower: Condition) -> Condition:
        names = narrower.names
        if self.names is not None and names is not None:
            earlier = set(self.names)
            names = tuple(name for name in names if name in earlier)
        return replace(
            narrower,
            low=max(self.low, narrower.low),
            high=min(self.high, narrower.high),
            names=names,
            other=self.other and narrower.other,
            filled=self.filled and narrower.filled,
            blank=self.blank and narrower.blank,
            but=None if self.but is None or narrower.but is None else tuple(dict.fromkeys(self.but + narrower.but)),
        )

    def values_text(self, spec: ColumnSpec, *, most: int | None = None) -> str:
        """The values alone, as on a branch of a tree or a line of a card."""
        if not self.filled:
            return _("blank")
        if self.part is not None:
            text = _("not blank")
            if self.high - self.low == 1:
                text = _("includes {value}", value=self.part) if self.high else _("without {value}", value=self.part)
        elif self.names is not None:
            text = self._names_text(spec, most)
        else:
            ends = zip("≥<" if self.at_least else ">≤", (self.low, self.high), strict=True)
            text = ", ".join(f"{sign} {value_text(end, spec)}" for sign, end in ends if math.isfinite(end))
            text = text or _("not blank")
        return _("{values} or blank", values=text) if self.blank else text

    def text(self, spec: ColumnSpec, *, most: int | None = None) -> str:
        """The column and its values."""
        return _("{column}: {values}", column=label(self.column), values=self.values_text(spec, most=most))

    def complete_text(self, spec: ColumnSpec) -> str:
        """The column and its values for use on paper: no list is cut short, and unlisted answers have their place."""
        if self.but is not None:
            values = _("any but {values}", values=listed(self.but, None)) if self.but else _("not blank")
        elif self.names:
            values = listed(self.names, None)
        else:
            return self.text(spec)
        values = _("{values} or blank", values=values) if self.blank and self.but is None else values
        if self.but is not None:
            values = (
                _("{values} (a blank too)", values=values) if self.blank else _("{values} (not a blank)", values=values)
            )
        return _("{column}: {values}", column=label(self.column), values=values)

    def _names_text(self, spec: ColumnSpec, most: int | None) -> str:
        names = self.names or ()
        if spec.ordered and len(names) > 3 and set(names) <= set(spec.categories):
            first = spec.categories.index(names[0])
            if spec.categories[first : first + len(names)] == names:
                return _("{first} to {last}", first=names[0], last=names[-1])
        if self.other and (not names or len(names) > 12):
            chosen = set(names)
            rest = [name for name in spec.categories if name not in chosen]
            if len(rest) < len(names):
                return _("any but {values}", values=listed(rest, most)) if rest else _("not blank")
            return _("{values} or a rare answer", values=listed(names, most)) if names else _("a rare answer")
        return listed(names, most)


def listed(names: Sequence[str], most: int | None = None) -> str:
    """Answers as a list. Names that hold a comma themselves are set apart by slashes."""
    if any(len(answer_parts(name)) > 1 for name in names):
        return " / ".join(names[:most]) + ("…" if most and len(names) > most else "")
    return join(names, most=most)


def value_text(value: float, spec: ColumnSpec) -> str:
    """A number, a date or a category's place as the user would write it."""
    if math.isnan(value):
        return _("blank")
    if spec.kind == "category":
        return spec.categories[int(value)]
    if spec.kind == "date":
        return iso_date(value)
    unit = "" if header_unit(spec.name) else spec.unit
    return f"{value:.10g}{' ' if unit.isalpha() and unit.isascii() else ''}{unit}"


def exact_text(value: float, spec: ColumnSpec) -> str:
    """A number or date as text that is read back as the very same value, or nothing for a blank."""
    if math.isnan(value) or spec.kind == "date":
        return "" if math.isnan(value) else iso_date(value)
    space = " " if spec.unit.isalpha() and spec.unit.isascii() else ""
    return f"{np.format_float_positional(value, trim='-')}{space}{spec.unit}"


def round_cut(low: float, high: float) -> float:
    """A short number that parts two neighbouring values: at least ``low`` and below ``high``.

    >>> round_cut(44, 45), round_cut(41, 48), round_cut(0.31, 0.92), round_cut(4800, 5300)
    (44.0, 44.0, 0.6, 5000.0)
    """
    middle, gap = (low + high) / 2, high - low
    if gap == 1 and low == int(low):
        return float(low)
    for digits in range(-math.ceil(math.log10(gap)) - 1, 16):
        cut = round(middle, digits)
        if low <= cut < high and abs(cut - middle) <= gap / 4:
            return float(cut)
        if math.isclose(gap, 10.0**-digits) and round(low, digits) == low:
            break
    return float(low)


def quantile_cuts(values: Floats, bins: int) -> tuple[float, ...]:
    """Short cut points that part the values into at most ``bins`` ranges of about equal size."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) <= bins:
        return tuple(map(round_cut, distinct[:-1].tolist(), distinct[1:].tolist()))
    # The square root keeps one very common value from using up the bins.
    weight = np.cumsum(np.sqrt(counts))
    places = np.unique(np.searchsorted(weight, np.linspace(0, weight[-1], bins + 1)[1:-1]))
    places = places[places < len(distinct) - 1]
    slack = len(distinct) // (bins * 5)
    lows, highs = (
        distinct[np.maximum(places - slack, 0)],
        distinct[np.minimum(places + 1 + slack, len(distinct) - 1)],
    )
    return tuple(sorted(set(map(round_cut, lows.tolist(), highs.tolist()))))
