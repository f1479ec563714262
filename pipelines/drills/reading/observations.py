"""Cells as evaluators wrote them, read against each indicator: a value, a miss, a gap or a mistake."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa

from pipelines.drills.indicators import AWARDED, Indicator
from pipelines.drills.reading.failures import counts_harm, is_evacuation, is_unclear, says_failure
from pipelines.drills.reading.presets import denies_harm, usual_answers
from pipelines.drills.reading.wording import (
    HARM,
    Quality,
    answer_of,
    is_partial_denial,
    is_time_of_day,
    quality,
    read_phrase,
)
from pipelines.i18n import Message, _
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import find_answer, natural_order
from pipelines.tables.cells import Cells, Floats, Integers, Mask, matches
from pipelines.tables.fields import require_columns
from pipelines.tables.frames import as_numbers, conform
from pipelines.tables.numbers import NUMERALS
from pipelines.tables.raw import RawArray
from pipelines.tables.units import UNITS

_BARE_NUMBER = r"^-?\d+(\.\d+)?%?$"
_JUST_PAST = 1e-6
_SAME_GRADE = {"优秀": "优", "良好": "良", "中等": "中", "一般": "中", "较差": "差", "很差": "差"}
_BITS: dict[str, Quality] = {"1": 2, "0": 0}
_PRAISE: dict[str, Quality] = {"很好": 2, "好": 2, "一般": 1, "差": 0, "很差": 0}


class Status(IntEnum):
    """What became of a cell. Of several evaluators' cells, the one latest in this list speaks for all."""

    BLANK = 0
    UNSEEN = 1  # an answer that has no order, and that no past drill gave
    NOT_APPLICABLE = 2
    VALUE = 3
    POINTS = 4  # 得8分 for a measured item: taken as the value that earns them
    AT_WORST = 5  # 不到6分钟: taken at its worse end
    AT_BEST = 6  # 超过6分钟: how much worse is not known
    MISS = 7
    UNREADABLE = 8
    IMPOSSIBLE = 9


@dataclass(frozen=True, eq=False)
class Observations:
    """Arrays of indicators by drills. A value is a number or an answer's place, and NaN if there is none.

    A missed number is infinitely bad. So is the value of a cell that is `Status.AT_BEST`, whose bound is in ``best``.
    """

    indicators: Sequence[Indicator]
    specs: Mapping[str, ColumnSpec]
    values: Floats
    best: Floats
    status: Integers
    cells: list[Cells]
    rows: pd.Index

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, drills: Integers) -> Observations:
        """Some of the drills, by position."""
        values = self.values[:, drills]
        return replace(
            self,
            values=values,
            best=values if self.best is self.values else self.best[:, drills],
            status=self.status[:, drills],
            cells=[cells.take(drills) for cells in self.cells],
            rows=self.rows[drills],
        )

    def frame(self, values: Floats) -> pd.DataFrame:
        """Values of these indicators as the typed frame that trees and cards answer from."""
        columns: dict[str, object] = {}
        for spec, own in zip(self.specs.values(), values, strict=True):
            places = np.nan_to_num(own, nan=-1).astype(int) if spec.categories else None
            columns[spec.name] = own if places is None else pd.Categorical.from_codes(places, spec.categories)
        return pd.DataFrame(columns, copy=False)

    def typed(self, item: int, drill: int) -> str:
        """A cell as it was written."""
        return self.cells[item].tidied[self.cells[item].codes[drill]].as_py()

    def value_text(self, item: int, value: float) -> str:
        """A number or an answer's place in words. Between two answers, the worse is named."""
        indicator = self.indicators[item]
        if answers := self.specs[indicator.name].categories:
            return answers[math.floor(value) if indicator.sign > 0 else math.ceil(value)]
        return indicator.text(value)

    def seen_text(self, item: int, value: float) -> str:
        """`value_text` for what was observed, which may be the mean of several evaluators' values."""
        return self.value_text(item, self.indicators[item].shortened(value))

    def text(self, item: int, drill: int) -> str:
        """A cell as reports show it."""
        status = self.status[item, drill]
        if status == Status.VALUE:
            return self.seen_text(item, self.values[item, drill])
        if status in (Status.BLANK, Status.NOT_APPLICABLE):
            return _("not observed") if status == Status.BLANK else _("not applicable")
        return self.typed(item, drill)


def observe(
    frame: pd.DataFrame, indicators: Sequence[Indicator], specs: Mapping[str, ColumnSpec], *, learned: bool = False
) -> tuple[Observations, list[Message]]:
    """Read a raw or typed frame, with what the reader noticed about its units.

    ``learned`` answers are only those that a history happened to have, so a known scale may hold others. Among
    them, one that tells of a failed drill is a miss.
    """
    frame = frame.rename(columns=str)
    headers = list(require_columns(specs, frame.columns).values())
    cells = [Cells.from_series(frame[header]) for header in headers]
    values = np.empty((len(headers), len(frame)))
    status, strict = np.empty(values.shape, np.int8), {}
    plain: dict[str, object] = {}
    for item, (indicator, own) in enumerate(zip(indicators, cells, strict=True)):
        found, texts, is_strict = _without_wording(own, indicator, specs[indicator.name])
        status[item] = found.take(own.codes)
        if is_strict.any():
            strict[item] = is_strict.take(own.codes)
        if texts is not None:
            plain[headers[item]] = as_column(Cells(own.codes, texts))
    frame = frame.assign(**plain)
    typed = conform(frame, list(specs.values()), strict=False)
    for item, indicator in enumerate(indicators):
        spec = specs[indicator.name]
        values[item] = as_numbers(typed.frame[spec.name])
        if spec.categories:
            _settle_answers(values[item], status[item], cells[item], indicator, spec, learned)
        else:
            _settle_numbers(values[item], status[item], indicator, spec)
    notices, wrong = typed.notices, (status >= Status.UNREADABLE) | (status == Status.UNSEEN)
    if notices and wrong.any():  # The reader would call these cells missing, and here they are not.
        for item in np.flatnonzero(wrong.any(axis=1)).tolist():
            own = Cells.from_series(frame[headers[item]])
            codes = np.where(wrong[item], len(own.texts), own.codes.astype(np.int32))
            frame[headers[item]] = as_column(Cells(codes, pa.concat_arrays([own.texts, pa.array([""])])))
        notices = conform(frame, list(specs.values()), strict=False).notices
    best = values
    if (is_open := status == Status.AT_BEST).any():
        best = values.copy()
        for item, is_strict in strict.items():
            best[item] -= indicators[item].sign * _JUST_PAST * (is_strict & is_open[item])
        values = np.where(is_open, np.array([[-indicator.sign * np.inf] for indicator in indicators]), values)
    return Observations(indicators, specs, values, best, status, cells, frame.index), notices


def as_column(cells: Cells) -> RawArray:
    """Rewritten cells, whose texts may now repeat, as a column of a raw frame."""
    distinct = Cells.from_arrow(cells.texts)
    return RawArray.of(Cells(distinct.codes.take(cells.codes), distinct.texts))


def _without_wording(cells: Cells, indicator: Indicator, spec: ColumnSpec) -> tuple[Integers, pa.Array | None, Mask]:
    """For each distinct text: its status so far, what is left to read (if any differs), and if it says "over"."""
    status, strict = np.full(len(cells.texts), Status.VALUE, np.int8), np.zeros(len(cells.texts), bool)
    wordy = ~matches(cells.tidied, _BARE_NUMBER) & (cells.counts > 0)
    typed, left = cells.tidied.filter(wordy).to_pylist(), []
    for place, text in zip(np.flatnonzero(wordy), typed, strict=True):
        status[place], rest = _answer(text, indicator, spec) if spec.categories else _number(text, indicator)
        strict[place] = status[place] == Status.AT_BEST and read_phrase(text).strict
        left.append(rest)
    if left == typed:
        return status, None, strict
    texts = np.array(cells.tidied.to_pylist(), object)
    texts[wordy] = left
    return status, pa.array(texts, pa.string()), strict


def _number(text: str, indicator: Indicator) -> tuple[Status, str]:
    if (points := _points(text, indicator)) is not None:
        if indicator.unit in AWARDED:
            return Status.VALUE, f"{points:g}"
        value = _earning(points, indicator)
        return (
            (Status.IMPOSSIBLE, "")
            if math.isnan(value)
            else (Status.POINTS, f"{value:.9f}{'%' * (indicator.unit == '%')}")
        )
    if indicator.unit and indicator.unit.casefold() not in UNITS and not indicator.unit.isascii():
        text = re.sub(rf"(?<=[\d{NUMERALS}]) ?{re.escape(indicator.unit)}", "", text)
    if is_partial_denial(indicator.name, text) or (indicator.unit in ("分钟", "秒") and is_time_of_day(text)):
        return Status.UNREADABLE, ""
    phrase = read_phrase(text)
    is_harm = indicator.sign < 0 and not indicator.is_time  # where "none" is good news, and for a count 否 could be too
    match phrase.meaning:
        case "blank":
            return Status.BLANK, ""
        case "not applicable":
            return Status.NOT_APPLICABLE, ""
        case "failed":
            return Status.MISS, phrase.low
        case "no fault" if is_harm and not counts_harm(indicator.name):
            return Status.VALUE, "0"
        case "no" | "not done" if not (
            is_harm and (indicator.is_count or indicator.is_share or "元" in indicator.unit)
        ):
            return Status.MISS, ""
        case "none" | "no harm" if is_harm:
            return Status.VALUE, "0"
        case "all" if indicator.is_share and indicator.sign > 0:
            return Status.VALUE, "100%"
        case "ratio" if indicator.is_share:
            return Status.VALUE, phrase.low
        case "amount" if not ((indicator.is_time or indicator.is_share) and re.match(f"[^(,;]*({HARM}|[死伤])", text)):
            worse, better = (phrase.low, phrase.high)[:: indicator.sign]
            if worse == better:
                return Status.VALUE, text if worse == text.casefold() else worse
            return (Status.AT_WORST, worse) if worse else (Status.AT_BEST, better)
    return Status.UNREADABLE, ""


def _points(text: str, indicator: Indicator) -> float | None:
    """Points that are said to be points: as a number, as full marks, as none or as a deduction."""
    if "分" not in text and "扣" not in text and "/" not in text:
        return None
    text, full = answer_of(text), indicator.required if indicator.unit in AWARDED else indicator.full_points
    if found := re.fullmatch(r"(得|扣)(\d+(?:\.\d+)?)分?", text):
        return float(found[2]) if found[1] == "得" else full - float(found[2])
    if indicator.unit in AWARDED and (found := re.fullmatch(rf"(\d+(?:\.\d+)?)分? ?/ ?{full:g}分?", text)):
        return float(found[1])
    return {"满分": full, "不扣分": full, "未扣分": full, "不得分": 0}.get(text)


def _earning(points: float, indicator: Indicator) -> float:
    """The value, or the place among its answers, that earns these points; NaN if none does."""
    if math.isnan(indicator.required) or not 0 <= points <= indicator.full_points or not indicator.weight:
        return math.nan
    worst, best = indicator.ends
    return worst + (best - worst) * points / indicator.full_points


def _answer(text: str, indicator: Indicator, spec: ColumnSpec) -> tuple[Status, str]:
    meaning = read_phrase(text).meaning
    if text in spec.categories:
        return Status.VALUE, text
    if meaning in ("blank", "not applicable"):
        return Status.BLANK if meaning == "blank" else Status.NOT_APPLICABLE, ""
    if (points := _points(text, indicator)) is not None and (place := _earning(points, indicator)).is_integer():
        return Status.VALUE, indicator.order[int(place)]
    if indicator.order and denies_harm(indicator.name):  # Under 无拥挤踩踏, 无 is a yes and 有 is a no.
        worst, best = (indicator.order[int(end)] for end in indicator.ends)
        if meaning in ("none", "no harm", "no fault"):
            return Status.VALUE, best
        if re.fullmatch("(有|发生|出现|存在)了?", answer_of(text)):
            return Status.VALUE, worst
    return Status.VALUE, text


def _settle_numbers(values: Floats, status: Integers, indicator: Indicator, spec: ColumnSpec) -> None:
    # 6分钟(超时) is its value, unless that would meet the standard that the evaluator says was missed.
    status[(status == Status.MISS) & (values > 0) & ~((values - indicator.required) * indicator.sign >= 0)] = (
        Status.VALUE
    )
    status[np.isnan(values) & (status >= Status.VALUE) & (status <= Status.AT_BEST)] = Status.UNREADABLE
    known = [end for end in (indicator.standard, indicator.limit, *(spec.seen or ())) if end is not None]
    is_amount = (
        indicator.is_time or indicator.is_share or indicator.is_count or indicator.unit not in ("", "°c", "°C", "度")
    )
    if (is_amount or (indicator.confirmed and indicator.sign < 0 and not indicator.unit)) and min(
        known, default=0
    ) >= 0:
        status[values < 0] = Status.IMPOSSIBLE
    if indicator.is_time and is_evacuation(indicator.name):  # A formula gives 0 where no one noted the times.
        status[(values == 0) & (status == Status.VALUE)] = Status.IMPOSSIBLE
    if indicator.is_share or indicator.unit in AWARDED:
        whole = 1 if spec.is_fraction and spec.unit != "%" else 100 if indicator.is_share else 0
        most = max([whole, *known])
        # Where the standard or the history already passes 100%, it is no part of a whole, but 850% is still a slip.
        status[values > most * (2 if 0 < whole < most else 1) + 1e-9] = Status.IMPOSSIBLE
    values[status >= Status.UNREADABLE] = np.nan
    values[status == Status.MISS] = -indicator.sign * np.inf


def _settle_answers(
    values: Floats, status: Integers, cells: Cells, indicator: Indicator, spec: ColumnSpec, learned: bool
) -> None:
    """Answers that are not on the item's list: other words for one that is, or else mistakes."""
    unlisted = ~(values < len(spec.categories)) & (status == Status.VALUE)
    places = np.full(len(cells.texts), np.nan)
    for code in np.unique(cells.codes[unlisted]) if indicator.order else ():
        places[code] = _place_of(text := cells.tidied[code].as_py(), indicator)
        if learned and np.isnan(places[code]):
            places[code] = _worse_neighbour(text, indicator)
    values[unlisted] = places.take(cells.codes[unlisted])
    status[unlisted & np.isnan(values)] = Status.UNREADABLE if indicator.order else Status.UNSEEN
    if learned:
        failed, unclear = (
            np.array([tells(indicator.name, text) for text in cells.tidied.to_pylist()], bool).take(cells.codes)
            for tells in (says_failure, is_unclear)
        )
        status[unclear & (status == Status.UNSEEN)] = Status.UNREADABLE
        status[failed] = Status.MISS
        if indicator.order:
            values[failed & np.isnan(values)] = indicator.ends[0]


def _place_of(text: str, indicator: Indicator) -> float:
    order, (worst, best) = indicator.order, indicator.ends
    answer, meaning, levels = answer_of(text), read_phrase(text).meaning, [quality(answer) for answer in order]
    is_denial = meaning == "no fault" or (meaning == "no harm" and not re.fullmatch("未(发现|见)", answer))
    if (indicator.sign < 0 and usual_answers(order) == order) or levels[int(best)] == 0:
        # The question asks about something bad, so 未完成 or 符合 could mean either answer.
        if says_failure(indicator.name, text):
            return worst
        return best if is_denial and not is_partial_denial(indicator.name, text) else math.nan
    if listed := find_answer(answer, order) or find_answer(_SAME_GRADE.get(answer, answer), order):
        return order.index(listed)
    level = (_PRAISE | _BITS if order == ("否", "是") else _PRAISE).get(answer)
    level = quality(text) if level is None else level
    if level is not None and levels.count(level) == 1:
        return levels.index(level)
    if len(answer.split()) > 1 and not answer.isascii():
        return math.nan  # Two boxes were ticked.
    if meaning == "no fault" and levels[int(best)] == 2 and re.search("问题|异常|毛病|不符合", answer):
        return best
    return worst if meaning in ("failed", "not done") or (level == 0 and indicator.sign > 0) else math.nan


def _worse_neighbour(text: str, indicator: Indicator) -> float:
    order = list(indicator.order)
    scale = list(usual_answers([*order, text]) or natural_order([*order, text]) or ())
    if [answer for answer in scale if answer != text] != order:
        return math.nan
    return min(max(scale.index(text) - (indicator.sign > 0), 0), len(order) - 1)
