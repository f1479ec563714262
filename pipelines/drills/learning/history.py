"""A table of past drills: its grades in order, and its columns as indicators."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pipelines.drills.indicators import Indicator
from pipelines.drills.model import GRADES, check_grades
from pipelines.drills.reading.failures import counts_harm
from pipelines.drills.reading.observations import as_column
from pipelines.drills.reading.presets import preset
from pipelines.drills.reading.wording import read_phrase
from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import find_answer
from pipelines.tables.cells import Cells, Integers
from pipelines.tables.fields import header_words, require_columns
from pipelines.tables.frames import as_categories

LEAST_DRILLS = 8
_KNOWN_GRADES = (
    GRADES,
    ("优秀", "良好", "合格", "不合格"),
    ("优秀", "良好", "中等", "较差"),
    ("Excellent", "Good", "Fair", "Poor"),
    ("A", "B", "C", "D"),
)
_MANY_CATEGORIES = 6
_MOST_WORDINGS = 20_000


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
    check_grades(order)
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
        raise too_few()
    return order, ranks


def too_few() -> UserError:
    """The error for a history that nothing can be learned from."""
    return UserError(
        "Learning needs at least {least} graded drills, with at least two different grades. "
        "With fewer, grade from standards and weights.",
        least=LEAST_DRILLS,
    )


def without_wording(raw: pd.DataFrame) -> pd.DataFrame:
    """The history for the reader to type: 约12分钟 is 12分钟; 不适用, or 未完成 among numbers, is blank."""
    plain = {}
    for name, series in raw.items():
        if series.dtype.kind in "iufM" or isinstance(series.dtype, pd.CategoricalDtype):
            continue
        cells = Cells.from_series(series)
        if len(cells.texts) > _MOST_WORDINGS:
            continue
        typed = cells.tidied.to_pylist()
        phrases = [read_phrase(text) for text in typed]
        if counts_harm(str(name)) and not re.search("是否|有无", str(name)) and "有" not in typed:
            phrases = [read_phrase("0") if one.meaning in ("none", "no harm") else one for one in phrases]
        amounts = [phrase.low or phrase.high for phrase in phrases]
        is_number = np.array([bool(re.match(r"-?\d", amount)) for amount in amounts])
        is_exact = is_number & [phrase.low == phrase.high and phrase.meaning == "amount" for phrase in phrases]
        is_other = ~is_number & [bool(amount) for amount in amounts]
        # Mostly bounds, or a few values topped by one, are bands: those are answers, and stay as they are.
        has_bands = (is_number & ~is_exact).any() and (is_exact.sum() < 6 or 2 * is_exact.sum() < is_number.sum())
        if cells.counts[is_exact].sum() > cells.counts[is_other].sum() and not has_bands:
            texts = [
                text if phrase.meaning == "none" or amount == text.casefold() else amount
                for text, phrase, amount in zip(typed, phrases, amounts, strict=True)
            ]
        else:
            gaps = ("blank", "not applicable")
            texts = ["" if phrase.meaning in gaps else text for text, phrase in zip(typed, phrases, strict=True)]
        if texts != typed:
            plain[str(name)] = as_column(Cells(cells.codes, pa.array(texts, pa.string())))
    return raw.assign(**plain)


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
                    "confirmed": indicator.better is not None and has_direction,
                    "standard": indicator.standard if indicator.order or not order else None,
                }
            )
        if indicator.veto and (not indicator.confirmed or np.isnan(indicator.required)):
            raise UserError("{name} is a veto item, so it needs a direction and a standard.", name=indicator.name)
        indicators.append(indicator)
        new_specs.append(
            replace(
                spec,
                unit=indicator.unit,
                categories=indicator.order or spec.categories,
                ordered=bool(indicator.order),
                parts=(),
                seen=_possible_range(spec, indicator),
            )
        )
    return indicators, new_specs


def _possible_range(spec: ColumnSpec, indicator: Indicator) -> tuple[float, float] | None:
    """The range seen, without what a slip such as -9 minutes or 850% would add to it."""
    if spec.seen is None or not (indicator.is_time or indicator.is_share or indicator.is_count):
        return spec.seen
    low, high = spec.seen
    return low if high <= 0 else max(low, 0), min(
        high, 100
    ) if indicator.is_share and low <= 100 and high > 150 else high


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
    """ID3 makes a branch for each category, so more than six leave too few drills in each."""
    return [
        Message(
            "{column} has {count} categories. More than six make rules too fine to trust, so consider merging some.",
            column=spec.name,
            count=len(spec.categories),
        )
        for spec in specs
        if len(spec.categories) > _MANY_CATEGORIES
    ]
