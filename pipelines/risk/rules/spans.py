"""The ranges of numbers on a scale, read as they are printed: <25, 25-44岁, 3年以上不满10年."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

import numpy as np
import pyarrow as pa

from pipelines.storage.model_file import Stored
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
_REMARK = re.compile(r"(.+?) ?\(([^()]*)\)")
# Other wordings of a band, once its amounts are 1 and 2.
_REWORDINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"(小于|少于|低于)或?等于|不(超过|大于|多于|高于)|未超过|至多|最多|=<|(no|not) more than|at most", "≤"),
        (r"(大于|多于|高于)或?等于|不(小于|少于|低于)|至少|=>|(no|not) (less|fewer) than", "≥"),
        (r"多于|older than", ">"),
        (r"younger than", "<"),
        (r"[或及](?=以[上下])", ""),
        (r"(?<=\d)之?内", "以内"),
        (r"^(?:介于|between) ?1 ?(?:和|与|and) ?2(?:之间)?$|^1 ?[-~至到] ?2之间$", "1-2"),
        (r"^\[1, ?", "≥1 "),
        (r"^\(1, ?", ">1 "),
        (r"2\]$", "≤2"),
        (r"2\)$", "<2"),
        (r" ?\+?∞\)$", ""),
    )
]


class Span(Stored):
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


def spans_of(texts: Sequence[str], unit: str) -> list[Span | None]:
    """The spans of an item's answers. Codes such as 01 have none, and nor has 无 among words.

    Where several answers are a word with a range in brackets, as in 青年(18-35岁), those are their spans.
    """
    spans = [None if re.match(r"0\d", text) else span_of(text, unit) for text in texts]
    parts = [found.groups() if (found := _REMARK.fullmatch(text)) else ("", "") for text in texts]
    before, inside = ([span_of(part, unit) if part else None for part in side] for side in zip(*parts, strict=True))
    inside = [span if span and span.low != span.high else None for span in inside]
    if sum(map(bool, inside)) < 2:
        inside = [None] * len(texts)
    spans = [next(filter(None, found), None) for found in zip(spans, inside, before, strict=True)]
    is_ranged = any(
        span and not re.match(NONE, own[0] or text) for span, own, text in zip(spans, parts, texts, strict=True)
    )
    return spans if is_ranged else [None] * len(texts)


def span_of(text: str, unit: str = "") -> Span | None:
    """The numbers that an answer stands for, in ``unit``, or None if it is only words.

    >>> span_of("25-44岁").ends, span_of("6个月以下", "年").ends, span_of("三无人员")
    ((25.0, 44.0), (-inf, 0.5), None)
    """
    text = _INCLUSIVE.sub("", tidy(text).casefold()).replace("≦", "≤").replace("≧", "≥")
    text = re.sub(r"^([\[(][\d.]+),(?=[\d.]+[\])]$)", r"\1, ", text)  # [100,500) has no thousands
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
    wording = _AMOUNT.sub(lambda _found: str(next(numbers)), text)
    is_pair = re.fullmatch(r"1 ?(或|、|or) ?2", wording) and values[1] - values[0] == 1
    band = _band("1-2" if is_pair else wording, len(values))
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
    for pattern, plain in _REWORDINGS:
        text = pattern.sub(plain, text)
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
