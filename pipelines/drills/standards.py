"""With no history: a model from the planner's own standards and weights, or from one of our examples."""

import datetime as dt
from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from assets import ASSETS
from pipelines.drills.indicators import Indicator
from pipelines.drills.model import GRADES, Document, DrillModel, Grader, check_grades
from pipelines.drills.reading.checklist import read_indicators
from pipelines.drills.rule import Rule
from pipelines.errors import UserError
from pipelines.i18n import Language, Message, language
from pipelines.tables.categories import answer_keys

Example = Literal["fire", "earthquake", "flood", "chemicals", "tabletop"]
EXAMPLES: dict[Example, Message] = {
    "fire": Message("Fire evacuation"),
    "earthquake": Message("Earthquake"),
    "flood": Message("Flood"),
    "chemicals": Message("Hazardous chemicals"),
    "tabletop": Message("Tabletop exercise"),
}
MARKS = (90, 75, 60)
_ENGLISH = {
    "分钟": "min",
    "人": "people",
    "不符合;基本符合;符合": "not met;partly met;met",
    "否;是": "no;yes",
}


def example(name: Example) -> list[Indicator]:
    """A made-up checklist to start from, in the current language. It follows no official standard."""
    return list(_example(name, language()))


@cache
def _example(name: Example, code: Language) -> tuple[Indicator, ...]:
    table = pd.read_csv(ASSETS / "drills" / f"{name}.csv", dtype="str", keep_default_na=False)
    for column in ("section", "indicator", "from_event", "to_event"):  # Each holds 中文|English.
        table[column] = table[column].str.split("|").str[0 if code == "zh" else -1]
    return tuple(read_indicators(table if code == "zh" else table.replace(_ENGLISH)))


def from_standards(
    indicators: Sequence[Indicator], grades: Sequence[str] = GRADES, marks: Sequence[float] = MARKS
) -> DrillModel:
    """Points fall evenly from the full weight at the standard, or the best answer, to none at the limit, or the worst.

    ``marks`` are the scores out of 100 that earn each grade but the worst, best first.

    >>> model = from_standards([Indicator(name="疏散用时", better="low", standard=4, limit=12, veto=True)])
    >>> model.specs["疏散用时"].unit, model.document.general.rule.cutoffs
    ('分钟', (60.0, 75.0, 90.0))
    """
    check_grades(grades)
    is_falling = list(marks) == sorted(set(marks), reverse=True)
    if len(marks) != len(grades) - 1 or not is_falling or not all(0 < mark <= 100 for mark in marks):
        raise UserError("Give a pass mark from 1 to 100 for every grade but the worst, highest first.")
    indicators = [_completed(indicator) for indicator in indicators]
    if not any(indicator.full_points for indicator in indicators):
        raise UserError("Add at least one indicator.")
    names = pd.Index([indicator.name for indicator in indicators])
    if names.has_duplicates:
        raise UserError("These indicators are listed twice: {names}", names=names[names.duplicated()].tolist())
    document = Document(
        grades=tuple(grades),
        specs=tuple(indicator.spec() for indicator in indicators),
        general=Grader(
            rule=Rule(ranks=tuple(range(len(grades))), cutoffs=tuple(marks)[::-1]),
            indicators=tuple(indicators),
            seen={indicator.name: (min(indicator.ends), max(indicator.ends)) for indicator in indicators},
        ),
        trained_on=dt.date.today(),
    )
    return DrillModel(document, np.empty((0, len(indicators) + 1)))


def _completed(indicator: Indicator) -> Indicator:
    """The indicator checked, with what goes without saying filled in."""
    name, standard, order = indicator.name, indicator.standard, indicator.order
    indicator = indicator.model_copy(
        update={"confirmed": True, "better": indicator.better or ("high" if order else None)}
    )
    is_weighed = indicator.full_points > 0 or (indicator.veto and indicator.full_points == 0)
    if not indicator.better or not is_weighed or (standard is None and not order):
        raise UserError("{name} needs a direction, a standard and a weight above 0.", name=name)
    if order and (len(set(answer_keys(order))) < max(len(order), 2) or (standard or 0) not in range(len(order))):
        raise UserError("{name} needs two or more different answers, and its standard must be one of them.", name=name)
    if (indicator.ends[1] - indicator.ends[0]) * indicator.sign <= 0:
        raise UserError("For {name}, the value that earns no points must be worse than the standard.", name=name)
    if standard is None or indicator.unit:
        return indicator
    if indicator.is_time and standard <= 60:
        return indicator.model_copy(update={"unit": "min" if name.isascii() else "分钟"})
    return indicator.model_copy(update={"unit": "%"}) if indicator.is_share and max(indicator.ends) > 2 else indicator
