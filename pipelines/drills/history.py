"""A table of past drills: its grades in order, and which of its columns are indicators."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pipelines.drills.indicators import Indicator, preset
from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import find_answer
from pipelines.tables.cells import Integers
from pipelines.tables.fields import header_words, require_columns
from pipelines.tables.frames import as_categories

GRADES = ("优", "良", "中", "差")
LEAST_DRILLS = 8
_KNOWN_GRADES = (
    GRADES,
    ("优秀", "良好", "合格", "不合格"),
    ("优秀", "良好", "中等", "较差"),
    ("Excellent", "Good", "Fair", "Poor"),
    ("A", "B", "C", "D"),
)
_MANY_CATEGORIES = 6
_MOST_CATEGORIES = 40
_TOTAL = re.compile(r"^(总分|总得分|综合得分|评估得分|总评分|(total|overall) score)$")
_WHEN_OR_WHERE = re.compile(
    r"^(年份|年度|年|月份|次序|场次|届次|year|month|地区|区域|地点|组织单位|region|district|place)$"
)


def usual_order(answers: Sequence[str]) -> tuple[str, ...] | None:
    """A well-known list of grades, best first, that holds all these answers."""
    return next((grades for grades in _KNOWN_GRADES if all(find_answer(a, grades) for a in answers)), None)


def likely_grade_column(specs: Sequence[ColumnSpec]) -> str | None:
    """The last column that holds well-known grades, or whose name says that it holds grades."""
    named = [s.name for s in specs if s.kind == "category" and re.search(r"等级|评级|结果|grade", header_words(s.name))]
    known = [s.name for s in specs if 2 <= len(s.categories) <= 4 and usual_order(s.categories)]
    return next(reversed([name for name in named if name in known] or named or known), None)


def read_grades(series: pd.Series, grades: Sequence[str] | None) -> tuple[tuple[str, ...], Integers]:
    """The grades from best to worst, and each drill's rank from 0, the worst; -1 if it has no grade."""
    answers = as_categories(series)
    names = answers.cat.categories.tolist()
    order = tuple(grade.strip() for grade in grades) if grades else usual_order(names)
    if order is None:
        raise UserError(
            "List the grades of {column} from best to worst (--grades on the command line). Its values are: {values}",
            column=series.name,
            values=join(names, most=12),
        )
    if len(set(order)) != len(order) or not 2 <= len(order) <= 12 or not all(order):
        raise UserError("Give from 2 to 12 different grades, best first.")
    found = [find_answer(name, order) for name in names[:100]]
    if None in found:
        stray = names[found.index(None)]
        raise UserError(
            "Row {row} has the grade “{value}”, which is not one of {grades}. Correct it, or add it to the list.",
            row=(answers == stray).idxmax(),
            value=stray,
            grades=list(order),
        )
    ranks = np.array([*(order[::-1].index(str(name)) for name in found), -1]).take(answers.array.codes)
    if (ranks >= 0).sum() < LEAST_DRILLS or len(set(found)) < 2:
        raise UserError(
            "Learning needs at least {least} graded drills, with at least two different grades. "
            "With fewer, grade from standards and weights.",
            least=LEAST_DRILLS,
        )
    return order, ranks


def why_not_an_indicator(spec: ColumnSpec, rows: int, *, is_stated: bool) -> Message | None:
    """The reason to leave a column out. One that names each drill would have a perfect gain and teach nothing."""
    if spec.kind == "identifier" or len(spec.categories) > min(_MOST_CATEGORIES, max(0.6 * rows, 5)):
        return Message("a name or ID, or nearly as many answers as drills")
    if spec.kind in ("text", "empty"):
        return Message("free text or empty")
    if len(spec.categories) == 1 or (spec.seen and spec.seen[0] == spec.seen[1]):
        return Message("the same in every drill")
    words = "" if is_stated else header_words(spec.name)
    if spec.kind == "date" or _WHEN_OR_WHERE.search(words):
        return Message("it says when or where, not how well")
    return Message("a total score, which the grade is made from") if _TOTAL.search(words) else None


def describe_indicators(
    specs: Sequence[ColumnSpec], stated: Sequence[Indicator]
) -> tuple[list[Indicator], list[ColumnSpec]]:
    """Each column's indicator, as stated or preset, and its spec with that unit and order of categories."""
    headers = require_columns([indicator.name for indicator in stated], [spec.name for spec in specs])
    by_header = {headers[indicator.name]: indicator for indicator in stated}
    indicators, new_specs = [], []
    for spec in specs:
        indicator = known = preset(spec)
        if spec.name in by_header:
            indicator = by_header[spec.name]
            order = _stated_order(indicator, spec) if indicator.order else known.order
            has_direction = spec.kind == "number" or bool(order)
            indicator = indicator.model_copy(
                update={
                    "name": spec.name,
                    "unit": spec.unit or indicator.unit or known.unit,
                    "order": order,
                    "confirmed": indicator.confirmed and has_direction,
                }
            )
        indicators.append(indicator)
        new_specs.append(
            replace(
                spec,
                unit=indicator.unit,
                categories=indicator.order or spec.categories,
                ordered=bool(indicator.order),
                parts=(),
            )
        )
    return indicators, new_specs


def _stated_order(indicator: Indicator, spec: ColumnSpec) -> tuple[str, ...]:
    order = tuple(dict.fromkeys(find_answer(name, spec.categories) or name for name in indicator.order))
    if spec.kind != "category" or not set(spec.categories) <= set(order):
        raise UserError(
            "The order given for {column} must list all its answers: {values}",
            column=spec.name,
            values=list(spec.categories),
        )
    return order


def category_warnings(specs: Sequence[ColumnSpec]) -> list[Message]:
    """The article's advice: four to six categories suit a tree best."""
    return [
        Message(
            "{column} has {count} categories. More than six make rules too fine to trust, so consider merging some.",
            column=spec.name,
            count=len(spec.categories),
        )
        for spec in specs
        if len(spec.categories) > _MANY_CATEGORIES
    ]
