"""With no history: a model from the planner's own standards and weights."""

import datetime as dt
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from assets import ASSETS
from pipelines.drills.card import share_out
from pipelines.drills.history import GRADES
from pipelines.drills.indicators import Indicator, read_indicators
from pipelines.drills.model import Document, DrillModel, Grader
from pipelines.drills.rule import Rule
from pipelines.errors import UserError
from pipelines.i18n import Message, language
from pipelines.questions import Question
from pipelines.scorecards import Item, Scorecard
from pipelines.tables import ColumnSpec, read_table

Example = Literal["earthquake", "fire", "evacuation"]
EXAMPLES: dict[Example, Message] = {
    "earthquake": Message("Earthquake drill"),
    "fire": Message("Fire drill"),
    "evacuation": Message("Evacuation drill"),
}
MARKS = (90, 75, 60)


def example(name: Example) -> list[Indicator]:
    """Made-up standards to start from, named in the current language. They follow no official standard."""
    table = read_table(ASSETS / "drills" / "standards.csv").raw.astype("str")
    names = {"zh": {"指标": "indicator", "单位": "unit"}, "en": {"name": "indicator", "unit_en": "unit"}}[language()]
    return read_indicators(table[table["drill"] == name].rename(columns=names))


def from_standards(
    indicators: Sequence[Indicator], grades: Sequence[str] = GRADES, marks: Sequence[int] = MARKS
) -> DrillModel:
    """Points fall evenly from the full weight at the standard to none at the limit.

    ``marks`` are the totals out of 100 that earn each grade but the worst, best first.
    """
    if (
        len(marks) != len(grades) - 1
        or list(marks) != sorted(set(marks), reverse=True)
        or not all(0 < m <= 100 for m in marks)
    ):
        raise UserError("Give a pass mark from 1 to 100 for every grade but the worst, highest first.")
    if len(set(grades)) != len(grades) or not all(grades):
        raise UserError("Give from 2 to 12 different grades, best first.")
    if not indicators:
        raise UserError("Add at least one indicator.")
    ends = {indicator.name: _ends(indicator) for indicator in indicators}
    weights = share_out(np.array([1.0 if i.weight is None else i.weight for i in indicators]))
    items = [
        _item(indicator, *ends[indicator.name], int(weight))
        for indicator, weight in zip(indicators, weights, strict=True)
    ]
    rule = Rule(
        card=Scorecard(items=tuple(items)),
        ranks=tuple(range(len(grades))),
        cutoffs=tuple(marks)[::-1],
        rescales=True,
    )
    document = Document(
        grades=tuple(grades),
        specs=tuple(ColumnSpec(indicator.name, "number", unit=indicator.unit) for indicator in indicators),
        general=Grader(
            rule=rule, indicators=tuple(indicators), seen={name: (min(e), max(e)) for name, e in ends.items()}
        ),
        trained_on=dt.date.today(),
    )
    return DrillModel(document, np.empty((0, len(indicators) + 1)))


def _ends(indicator: Indicator) -> tuple[float, float]:
    """The limit and the standard. Without a limit, twice the standard earns nothing (or half, if high is better)."""
    standard = indicator.standard
    if standard is None or not indicator.confirmed or (indicator.weight is not None and indicator.weight <= 0):
        raise UserError("{name} needs a direction, a standard and a weight above 0.", name=indicator.name)
    usual = standard - indicator.sign * (abs(standard) / (1 if indicator.sign < 0 else 2) or 1)
    limit = usual if indicator.limit is None else indicator.limit
    if (standard - limit) * indicator.sign <= 0:
        raise UserError(
            "For {name}, the value that earns no points must be worse than the standard.", name=indicator.name
        )
    return limit, standard


def _item(indicator: Indicator, limit: float, standard: float, weight: int) -> Item:
    """Thresholds are short numbers, and each earns the points that the straight line gives it, rounded down."""
    digits = 1 - math.floor(math.log10(abs(standard - limit)))
    digits = min(digits, 0) if indicator.unit in ("人", "名", "people", "次", "处", "个") else digits
    exact = np.linspace(limit, standard, weight + 1)[1:-1] * indicator.sign
    thresholds = np.append(np.ceil((exact * 10.0**digits).round(6)) / 10.0**digits, standard * indicator.sign)
    thresholds = np.unique(thresholds.round(9).clip(max=standard * indicator.sign)) * indicator.sign
    earned = [0, *np.floor((thresholds - limit) / (standard - limit) * weight + 1e-6).astype(int).tolist()]
    question = Question(
        column=indicator.name,
        cuts=(thresholds[:: indicator.sign] + 0.0).tolist(),
        at_least=indicator.sign > 0,
    )
    return Item.of(question, [*earned[:: indicator.sign], 0], [0] * (len(earned) + 1), ordered=True)
