"""The ranges of numbers on a scale, read as they are printed: <25, 25-44岁, 3年以上不满10年."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

import numpy as np
import pyarrow as pa

from pipelines.storage.model_file import Record
from pipelines.tables.categories import band_of
from pipelines.tables.cells import Floats, Mask, tidy
from pipelines.tables.numbers import NONE, NUMERALS, parse_numbers
from pipelines.tables.units import UNITS, usual_unit

_UNIT = "|".join(sorted(map(re.escape, UNITS), key=len, reverse=True))
_PART = rf"(?:\d[\d.]*(?:,\d{{3}})*|[{NUMERALS}]+|半)(?:个?半)?(?: ?({_UNIT})(?![a-z]))?"
_AMOUNT = re.compile(rf"(?:(?<![\w%)])(?<![\w%)] )-)?(?:{_PART})+")
_INCLUSIVE = re.compile(r" ?\((含|包含|包括)[^)]*\) ?")
_EXCLUSIVE = re.compile(r" ?\((?:不含|不包含|不包括)([^)]*)\) ?")
_AROUND_X = re.compile(r"([12]) ?(<=?|≤) ?[^\d<≤]+?(?=[<≤])")
_AND = re.compile(r"^( |,|且|并且|但|至|到|and)+|( |,|且|并且|但|and)+$")


class Span(Record):
    """The numbers from ``low`` to ``high``. None is no limit, and an open end does not count."""

    low: float | None = None
    high: float | None = None
    low_open: bool = False
    high_open: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest number that count."""
        low, high = -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high
        return (
            math.nextafter(low, math.inf) if self.low_open else low,
            math.nextafter(high, -math.inf) if self.high_open else high,
        )

    def holds(self, values: Floats) -> Mask:
        """Which values are inside."""
        return (values >= self.ends[0]) & (values <= self.ends[1])

    def overlaps(self, other: Span) -> bool:
        """Whether some number is inside both."""
        return max(self.ends[0], other.ends[0]) <= min(self.ends[1], other.ends[1])

    def covers(self, other: Span) -> bool:
        """Whether every number of another span is inside."""
        return self.ends[0] <= other.ends[0] and other.ends[1] <= self.ends[1]


def shared_unit(texts: Sequence[str], stated: str = "") -> str:
    """The unit of an item's answers: its header's, the one that they all use, or else their family's usual one."""
    units = [unit for text in texts for unit in re.findall(_PART, tidy(text).casefold()) if unit]
    if stated or not units:
        return stated
    if len({UNITS[unit] for unit in units}) == 1:
        return units[0]
    return usual_unit(Counter(UNITS[unit][0] for unit in units).most_common(1)[0][0])


def span_of(text: str, unit: str = "") -> Span | None:
    """The numbers that an answer stands for, in ``unit``, or None if it is only words.

    >>> span_of("25-44岁").ends, span_of("6个月以下", "年").ends, span_of("三无人员")
    ((25.0, 44.0), (-inf, 0.5), None)
    """
    text = _INCLUSIVE.sub("", tidy(text).casefold()).replace("≦", "≤").replace("≧", "≥")
    if re.match(NONE, text):
        return Span(low=0, high=0)
    excluded = _EXCLUSIVE.search(text)
    before = len(_AMOUNT.findall(text[: excluded.start()])) if excluded else 0
    text = _EXCLUSIVE.sub("", text)
    values = _values([found[0] for found in _AMOUNT.finditer(text)], unit)
    if not 1 <= len(values) <= 2 or np.isnan(values).any():
        return None
    # With each amount replaced by its number, the wording reads as any band's does, whatever the signs and units.
    numbers = count(1)
    band = _band(_AMOUNT.sub(lambda _found: str(next(numbers)), text), len(values))
    if band is None:
        return None
    low, high = (values[round(end) - 1] if math.isfinite(end) else None for end in band)
    left_out = (
        (_values([excluded[1]], unit)[0] if _AMOUNT.match(excluded[1]) else values[before - 1]) if excluded else None
    )
    low_open, high_open = (
        value is not None and (end != round(end) or value == left_out)
        for value, end in zip((low, high), band, strict=True)
    )
    return Span(low=low, high=high, low_open=low_open, high_open=high_open)


def _values(amounts: list[str], unit: str) -> list[float]:
    if len(amounts) == 2 and not re.search(f"({_UNIT})$", amounts[0]):  # In 1-3年 the unit belongs to both ends.
        amounts = [amounts[0] + next(iter(re.findall(_PART, amounts[1])), ""), amounts[1]]
    return parse_numbers(pa.array(amounts, pa.string()), np.ones(len(amounts), int), wanted=unit).values.tolist()


def _band(text: str, amounts: int) -> tuple[float, float] | None:
    """One band, or two open-ended ones that together make a span."""
    text = _AROUND_X.sub(lambda found: f"{'>' if found[2] == '<' else '≥'}{found[1]} ", text)
    text = re.sub(r"^(x|n|年满|已满|满)(?= ?[\d<>≤≥])", lambda found: "" if found[0].isascii() else "≥", text).strip()
    if amounts == 1:
        return band_of(text)
    if re.fullmatch(r"1 ?(-|~|至|到|–|—|to) ?2", text):
        return 1, 2
    for cut in range(1, len(text)):
        first, second = (
            band_of(_AND.sub("", half)) if re.search("[12]", half) else None for half in (text[:cut], text[cut:])
        )
        if first and second and math.isinf(second[0]) and math.isfinite(first[0]):
            return first[0], second[1]
    return None
