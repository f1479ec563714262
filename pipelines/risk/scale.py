"""An office's own scale, from a table with one line for each answer, and what is wrong with it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from assets import ASSETS
from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.risk.model import RiskModel
from pipelines.risk.rules.levels import Levels
from pipelines.risk.rules.numbering import unnumbered
from pipelines.risk.rules.scale import MOST_ANSWERS, MOST_ITEMS, MOST_POINTS, Scale, ScaleAnswer, ScaleItem
from pipelines.risk.rules.spans import Span, shared_unit, spans_of
from pipelines.storage.source import Source
from pipelines.tables import ReadOptions, Table, read_tables
from pipelines.tables.categories import answer_keys, find_answer
from pipelines.tables.cells import tidy
from pipelines.tables.fields import header_key, label, match_columns
from pipelines.tables.numbers import parse_numbers
from pipelines.tables.units import header_unit

_HEADERS = {
    "item": (
        "item",
        "项目",
        "评估项目",
        "测评项目",
        "评估指标",
        "二级指标",
        "指标",
        "因素",
        "题目",
        "項目",
        "question",
        "factor",
    ),
    "answer": ("answer", "选项", "答案", "评分标准", "评估标准", "選項", "option", "response"),
    "points": ("points", "分值", "赋分", "分数", "计分", "评分", "得分", "score"),
    "level": ("level", "直接定级", "直接定級", "sets level"),
}
_EXAMPLE_LEVELS, _EXAMPLE_CUTS = ("宽管", "普管", "严管"), (4, 9)
_MOST_LINES = 5000
_LAST_HEADER_ROW = 8


@dataclass(frozen=True)
class ScaleLine:
    """One answer as it was typed. ``row`` says where, for messages. A blank ``item`` repeats the one above."""

    item: str
    answer: str
    points: str
    level: str = ""
    row: int = 0


def read_scale(table: Table, names: Sequence[str], cuts: Sequence[float], *, title: str = "") -> RiskModel:
    """A scale from a file, with its level names from lowest to highest and the totals from which each next starts."""
    return scale_of(read_lines(table), names, cuts, title=title)


def scale_table(files: Sequence[tuple[str, Source]], options: ReadOptions | None = None) -> Table:
    """A scale's file. Its lines are words as its header is, so the header is looked for by name."""
    options = options or ReadOptions()
    table = read_tables(files, options)
    for row in range(1, _LAST_HEADER_ROW + 1) if options.header_row is None and len(table) <= _MOST_LINES else ():
        if _headers(table):
            break
        with suppress(UserError):
            table = other if _headers(other := read_tables(files, replace(options, header_row=row))) else table
    return table


def _headers(table: Table) -> dict[str, str]:
    """The file's header for each of ours, or nothing unless all that are needed are there."""
    found = {}
    for name, spellings in _HEADERS.items():
        present = match_columns(spellings, table.columns)
        if present:
            found[name] = next(present[spelling] for spelling in spellings if spelling in present)
    return found if found.keys() >= {"item", "answer", "points"} else {}


def read_lines(table: Table) -> list[ScaleLine]:
    """A file's lines, unchecked."""
    if len(table) > _MOST_LINES:
        raise UserError("A scale has at most {most:,} lines. Is this file a roster?", most=_MOST_LINES)
    if not (headers := _headers(table)):
        raise UserError(
            "A scale needs the columns item (项目), answer (选项) and points (分值), with one line for each "
            "answer. This file has: {present}",
            present=list(table.columns)[:12],
        )
    columns = []
    for name in _HEADERS:
        cells = table.columns[headers[name]].cells if name in headers else None
        columns.append(cells.texts.take(cells.codes).to_pylist() if cells else [""] * len(table))
    return list(map(ScaleLine, *columns, table.rows.tolist()))


def lines_of(model: RiskModel) -> list[ScaleLine]:
    """A scale's lines, to edit or to save."""
    assert model.scale
    direct = ("", *model.levels.names[1:])
    return [
        ScaleLine(item.column, answer.text, f"{answer.points:.15g}", direct[answer.floor])
        for item in model.scale.items
        for answer in item.answers
    ]


def lines_frame(lines: Iterable[ScaleLine]) -> pd.DataFrame:
    """Lines as a table that `read_scale` reads again."""
    rows = [(line.item, line.answer, line.points, line.level) for line in lines]
    return pd.DataFrame(rows, columns=[_("item"), _("answer"), _("points"), _("sets level")], dtype="str")


def example_scale() -> RiskModel:
    """Our own made-up scale, which fits the sample roster. It is unvalidated, and says so wherever it is used."""
    table = scale_table([("", ASSETS / "risk" / "example-scale.csv")])
    model = read_scale(table, _EXAMPLE_LEVELS, _EXAMPLE_CUTS)
    assert model.scale
    return replace(model, scorer=model.scale.model_copy(update={"is_example": True}))


def scale_of(lines: Iterable[ScaleLine], names: Sequence[str], cuts: Sequence[float], *, title: str = "") -> RiskModel:
    """A scale from typed lines. One that could give a person two different totals is refused."""
    levels = Levels.of(names, cuts)
    by_item: dict[str, list[ScaleLine]] = {}
    above = ""
    for number, typed in enumerate(lines, start=1):
        line = ScaleLine(
            unnumbered(typed.item), unnumbered(typed.answer), tidy(typed.points), tidy(typed.level), typed.row or number
        )
        above = line.item or above
        if line.answer or line.points or line.level:
            if not above or not line.answer:
                raise UserError("Row {row} of the scale needs both an item and an answer.", row=line.row)
            by_item.setdefault(header_key(above), []).append(replace(line, item=above))
    if not 0 < len(by_item) <= MOST_ITEMS or max(map(len, by_item.values())) > MOST_ANSWERS:
        raise UserError(
            "A scale needs 1 to {items} items, each with at most {answers:,} answers.",
            items=MOST_ITEMS,
            answers=MOST_ANSWERS,
        )
    items = tuple(_item(own, levels) for own in by_item.values())
    return RiskModel(Scale(items=items, title=tidy(title)[:60]), levels)


def _item(lines: list[ScaleLine], levels: Levels) -> ScaleItem:
    column, texts = lines[0].item, [line.answer for line in lines]
    unit = shared_unit(texts, header_unit(column))
    spans = spans_of(texts, unit)
    answers = [
        ScaleAnswer(text=line.answer, points=_points(line), floor=_floor(line, levels), span=span)
        for line, span in zip(lines, spans, strict=True)
    ]
    for line, span in zip(lines, spans, strict=True):
        if re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?月\d\d?日", line.answer) or (span and span.ends[0] > span.ends[1]):
            raise UserError(
                "Row {row} of the scale: {answer} is not a range from low to high. "
                "If Excel turned it into a date, format the column as text and type it again.",
                row=line.row,
                answer=line.answer,
            )
    kept = dict.fromkeys(range(len(lines)))
    keys = answer_keys(texts)
    for i, j in combinations(range(len(lines)), 2):
        one, other = answers[i], answers[j]
        if keys[i] == keys[j] or (one.span and other.span and one.span.overlaps(other.span)):
            if (one.points, one.floor) != (other.points, other.floor):
                raise UserError(
                    "In {column}, the answers {first} (row {one}) and {second} (row {other}) overlap, so a person "
                    "could get either's points. Both ends of a range count, as does the number in 以上 and 以下.",
                    column=label(column),
                    first=one.text,
                    second=other.text,
                    one=lines[i].row,
                    other=lines[j].row,
                )
            if keys[i] == keys[j]:
                kept.pop(j, None)
    return ScaleItem(column=column, answers=tuple(answers[i] for i in kept), unit=unit if any(spans) else "")


def _points(line: ScaleLine) -> float:
    text = re.sub(r"^(加|得)|分$| ", "", line.points).replace("−", "-").replace("减", "-").replace("⁄", "/")
    if line.level and text in ("", "-", "—", "/"):
        return 0.0
    top, _slash, bottom = text.partition("/")
    over, under = (parse_numbers(pa.array([part]), np.ones(1, int)).values[0] for part in (top, bottom or "1"))
    if under and abs(over / under) <= MOST_POINTS:
        return float(over / under)
    raise UserError(
        "Row {row} of the scale: the points for {answer} must be a number, and are “{points}”.",
        row=line.row,
        answer=line.answer,
        points=line.points,
    )


def _floor(line: ScaleLine, levels: Levels) -> int:
    if line.level in ("", "-", "—", "/", "无", "否") and line.level not in levels.names:
        return 0
    if (name := find_answer(line.level, levels.names)) is None:
        raise UserError(
            "Row {row} of the scale sets the level {level}, which is not one of its levels: {names}",
            row=line.row,
            level=line.level,
            names=list(levels.names),
        )
    return levels.names.index(name)


def scale_notices(model: RiskModel) -> list[Message]:
    """What its author should look at: gaps between ranges, idle items, and levels that no one can get."""
    assert model.scale
    items, levels, notices = model.scale.items, model.levels, []
    for item in items:
        if gaps := list(_gaps([answer.span for answer in item.answers if answer.span])):
            notices.append(
                Message(
                    "{column} has a gap: no answer covers {ranges}. People there will have no total.",
                    column=label(item.column),
                    ranges=gaps,
                )
            )
        if len({(answer.points, answer.floor) for answer in item.answers}) == 1:
            notices.append(
                Message(
                    "Every answer to {column} has the same points. Is an answer missing, such as “no”?",
                    column=label(item.column),
                )
            )
    least, most = model.scale.extent
    direct = {answer.floor for item in items for answer in item.answers if answer.floor}
    for place, (start, end) in enumerate(pairwise([-math.inf, *levels.cuts, math.inf])):
        if (start > most or end <= least or start == end) and place not in direct:
            notices.append(
                Message(
                    "No one can get the level {level}: totals run from {least:g} to {most:g}. Check the cut-offs.",
                    level=levels.title(levels.names[place]),
                    least=least,
                    most=most,
                )
            )
    return notices


def _gaps(spans: list[Span]) -> Iterator[str]:
    """What lies between the ranges, and beyond the last. Ranges of whole numbers need cover only whole numbers."""
    if all(span.low == span.high for span in spans):
        return
    is_whole = all(end is None or end == int(end) for span in spans for end in (span.low, span.high))
    ordered = sorted(spans, key=lambda span: span.ends)
    if (first := ordered[0]).low is not None and first.low > 0:
        yield f"{'≤' if first.low_open else '<'} {first.low:g}"
    for span in ordered[1:]:
        following = math.floor(first.ends[1]) + 1 if is_whole and first.high is not None else first.ends[1]
        if math.nextafter(first.ends[1], math.inf) < span.ends[0] and following < span.ends[0]:
            low, high = (following, math.ceil(span.ends[0]) - 1) if is_whole else (first.high, span.low)
            yield f"{low:g}" if low == high else f"{low:g}–{high:g}"
        first = max(first, span, key=lambda one: one.ends[1])
    if first.high is not None:
        yield f"{'≥' if first.high_open else '>'} {first.high:g}"
