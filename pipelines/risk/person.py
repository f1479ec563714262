"""One person's score, explained: how sure it is, why, and what the missing answers could change."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.questions import value_text
from pipelines.risk.metrics import Estimate, share
from pipelines.risk.model import RiskModel
from pipelines.risk.scoring import Scores
from pipelines.scorecards import Line
from pipelines.tables.frames import as_numbers, from_numbers


@dataclass(frozen=True)
class Gap:
    """A missing answer: what was ``used`` instead, and the lowest and highest probability it could give."""

    column: str
    used: str
    lowest: float
    highest: float
    changes_level: bool


@dataclass(frozen=True)
class Assessment:
    """``path`` is the person's nodes in a tree. ``lines`` and ``total`` are their points on a card."""

    probability: Estimate
    level: str
    reasons: list[str]
    answers: dict[str, str]
    gaps: list[Gap]
    path: list[int]
    lines: list[Line]
    total: int | None


def assess(scores: Scores, position: int = 0) -> Assessment:
    """Explain one of the scored rows."""
    person, model = scores.take(np.array([position])), scores.model
    rule, specs, slot = model.rule, model.predictor.by_name, int(person.slots[0])
    chance, lines = float(person.probability[0]), []
    if rule.card:
        places = [int(item.answer(person.filled)[0]) for item in rule.card.items]
        lines = [
            Line(i.title, i.answer_text(p, specs, most=5), i.points[p])
            for i, p in zip(rule.card.items, places, strict=True)
        ]
        similar = _equivalent_rows(model, places, chance)
    else:
        similar = sum(rule.tree.nodes[slot].counts) if rule.tree else 0
    interval = share(chance * max(similar, 1), max(similar, 1))
    return Assessment(
        probability=Estimate(chance, interval.low, interval.high),
        level=model.levels.name(chance),
        reasons=person.reasons()[1][0],
        answers={column: _answer(model, person.typed, column) for column in rule.columns},
        gaps=[_gap(person, column) for column in rule.columns if _is_missing(person, column)],
        path=rule.tree.path(slot) if rule.tree else [],
        lines=lines,
        total=slot if rule.card else None,
    )


def _equivalent_rows(model: RiskModel, places: list[int], chance: float) -> float:
    """How many like people would pin the probability down as well as the card's points do.

    The log-odds' variance is that of the base rate plus, for each item, that of this answer's points,
    which is larger the fewer people gave the answer.
    """
    assert model.rule.card
    rows = max(model.about.rows, 1)
    weight = max(model.about.positives * (rows - model.about.positives) / rows**2, 1 / rows)
    variance = 1 / (rows * weight)
    for item, place in zip(model.rule.card.items, places, strict=True):
        alike = sum(
            count
            for count, points in zip(item.counts, item.points, strict=True)
            if points == item.points[place]
        )
        variance += (1 - alike / max(sum(item.counts), 1)) / (alike * weight + 10)
    return 1 / (variance * chance * (1 - chance))


def _answer(model: RiskModel, frame: pd.DataFrame, column: str) -> str:
    value = frame[column].iloc[0]
    return (
        value
        if isinstance(value, str)
        else value_text(float(as_numbers(frame[column])[0]), model.predictor.by_name[column])
    )


def _is_missing(person: Scores, column: str) -> bool:
    patterns = [
        f.not_applicable
        for f in person.model.predictor.imputer.fills
        if f.column == column and f.not_applicable
    ]
    return bool(person.unanswered(column)[0]) and not any(
        pattern.rows(person.typed)[0] for pattern in patterns
    )


def _gap(person: Scores, column: str) -> Gap:
    model = person.model
    cuts = [cut for question in model.rule.questions if question.column == column for cut in question.cuts]
    values = np.array([*cuts, max(cuts, default=0) + 1.0])
    if categories := model.predictor.by_name[column].categories:
        values = np.arange(len(categories), dtype=float)
    trials = person.filled.take(np.zeros(len(values), int)).reset_index(drop=True)
    trials[column] = from_numbers(values, trials[column])
    chances = [
        *model.rule.probabilities.take(model.rule.slots(trials)).tolist(),
        float(person.probability[0]),
    ]
    lowest, highest = min(chances), max(chances)
    return Gap(
        column,
        _answer(model, person.filled, column),
        lowest,
        highest,
        model.levels.name(lowest) != model.levels.name(highest),
    )
