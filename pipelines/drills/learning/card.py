"""An ordinal scorecard out of 100, in which a better value never earns fewer points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.drills.indicators import Indicator
from pipelines.drills.rule import Rule
from pipelines.questions import Question
from pipelines.scorecards import Item, Scorecard
from pipelines.scorecards.fitting import fit_ordinal, whole_points
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats, Integers
from pipelines.tables.frames import as_numbers

FULL_MARKS = 100
_STEPS = 80
_BENDS = 4
_RAW_SHARE = 0.5
_BEND_STIFFNESS = 40.0
_STEP_STIFFNESS = 1.0


@dataclass(frozen=True)
class _Steps:
    """An indicator's fine steps, each row's step, and the shapes that its points are a sum of."""

    question: Question
    answers: Integers
    shapes: Floats  # steps by shapes, the blank last
    ordered: bool

    @property
    def stiffness(self) -> Floats:
        """A straight line is the cheapest shape. Categories depart from it more readily than numbers do."""
        stiffness = np.full(self.shapes.shape[1], _STEP_STIFFNESS if self.question.groups else _BEND_STIFFNESS)
        stiffness[0] = 1 if self.ordered else stiffness[0]
        return stiffness

    @property
    def design(self) -> Floats:
        return self.shapes[self.answers]


def propose_directions(
    frame: pd.DataFrame, indicators: Sequence[Indicator], specs: Mapping[str, ColumnSpec], ranks: Integers
) -> list[Indicator]:
    """Give each indicator without a confirmed direction the one that the past grades suggest."""
    positions = {}
    for indicator in indicators:
        if specs[indicator.name].kind == "number" or indicator.order:
            position = pd.Series(as_numbers(frame[indicator.name])).rank(pct=True)
            positions[indicator.name] = (position - position.mean()).fillna(0).to_numpy()
    design = np.array(list(positions.values())).reshape(len(positions), len(ranks))
    slopes = np.linalg.solve(design @ design.T + 0.3 * np.eye(len(design)), design @ (ranks - ranks.mean()))
    proposed = {name: "high" if slope >= 0 else "low" for name, slope in zip(positions, slopes, strict=True)}
    return [i if i.confirmed else i.model_copy(update={"better": proposed.get(i.name)}) for i in indicators]


def fit_card(
    frame: pd.DataFrame,
    indicators: Sequence[Indicator],
    specs: Mapping[str, ColumnSpec],
    ranks: Integers,
    penalty: float,
) -> Rule:
    """Points and cut-offs from graded drills. A larger ``penalty`` trusts the history less."""
    present, dense = np.unique(ranks, return_inverse=True)
    steps = [
        _steps(frame, indicator, specs[indicator.name])
        for indicator in indicators
        if frame[indicator.name].notna().any()
    ]
    if len(present) < 2 or not steps:
        return Rule(card=Scorecard(items=()), ranks=(int(np.bincount(ranks).argmax()),))
    rising = np.concatenate([np.full(s.shapes.shape[1], s.ordered) for s in steps])
    stiffness = np.concatenate([s.stiffness for s in steps])
    design = np.hstack([s.design for s in steps])
    weights, cutoffs = fit_ordinal(design, dense, penalty * stiffness, rising=rising)
    parts = np.split(weights, np.cumsum([s.shapes.shape[1] for s in steps])[:-1])
    effects = [s.shapes @ part for s, part in zip(steps, parts, strict=True)]
    spans = np.array([np.ptp(effect) for effect in effects])
    if spans.sum() < 1e-6:
        return Rule(card=Scorecard(items=()), ranks=(int(np.bincount(ranks).argmax()),))
    items, total = [], np.zeros(len(ranks))
    for s, effect, span, marks in zip(steps, effects, spans, _share_out(spans), strict=True):
        points = whole_points(effect, span / marks) if marks else np.zeros(len(effect), int)
        total += points[s.answers]
        counts = np.bincount(s.answers, minlength=len(points)).tolist()
        items.append(Item.of(s.question, points.tolist(), counts, ordered=s.ordered))
    point = spans.sum() / FULL_MARKS
    offset = (design @ weights - total * point).mean()
    needed = np.clip(np.ceil((cutoffs - offset) / point), 0, FULL_MARKS + 1).astype(int)
    return Rule(card=Scorecard(items=tuple(items)), ranks=present.tolist(), cutoffs=needed.tolist())


def _share_out(weights: Floats) -> Integers:
    """Whole marks in proportion to the weights that add up to exactly 100.

    >>> _share_out(np.ones(3)).tolist()
    [34, 33, 33]
    """
    exact = weights / weights.sum() * FULL_MARKS
    marks = np.floor(exact + 1e-9).astype(int)
    marks[np.argsort(marks - exact, kind="stable")[: FULL_MARKS - marks.sum()]] += 1
    return marks


def _steps(frame: pd.DataFrame, indicator: Indicator, spec: ColumnSpec) -> _Steps:
    values = as_numbers(frame[spec.name])
    known = np.sort(values[~np.isnan(values)])
    if spec.kind == "category":
        question = Question(column=spec.name, groups=tuple((name,) for name in spec.categories))
        if not indicator.order:
            counts = np.bincount(known.astype(int), minlength=question.size)
            return _Steps(
                question,
                question.answer(frame),
                np.vstack([np.eye(question.size), counts / counts.sum()]),
                False,
            )
        middles = np.arange(question.size, dtype=float)
    else:
        question, middles = _ranges(known, indicator)
    # Halfway between the percentile and the value itself: extremes do not dominate, yet distance counts.
    percentile = (np.searchsorted(known, middles) + np.searchsorted(known, middles, side="right")) / 2 / len(known)
    low, high = np.quantile(known, [0.03, 0.97]) if spec.kind == "number" else (0, question.size - 1)
    position = (1 - _RAW_SHARE) * percentile + _RAW_SHARE * np.clip((middles - low) / (high - low or 1), -0.2, 1.2)
    position = position if indicator.sign > 0 else 1 - position
    knots = (
        np.unique(position) if question.size <= 2 * _BENDS else np.linspace(position.min(), position.max(), _BENDS + 1)
    )
    shapes = np.column_stack([position, np.clip((position[:, None] - knots[:-1]) / np.diff(knots), 0, 1)])
    typical = (
        question.answer(pd.DataFrame({spec.name: [np.median(known)]}))[0]
        if spec.kind == "number"
        else int(np.median(known))
    )
    return _Steps(question, question.answer(frame), np.vstack([shapes, shapes[typical]]), True)


def _ranges(known: Floats, indicator: Indicator) -> tuple[Question, Floats]:
    """Short thresholds inside the range seen, each the worst value of its step, and each step's middle."""
    sign = indicator.sign
    good = np.sort(known * sign)
    decimals = next(
        (
            d
            for d in range(7)
            if np.allclose(good[:: len(good) // 500 + 1].round(d), good[:: len(good) // 500 + 1], rtol=0, atol=1e-9)
        ),
        6,
    )
    spread = np.subtract(*np.quantile(good, [0.9, 0.1])) or np.ptp(good) or 1
    finest = 2 - math.floor(math.log10(spread * 2))
    marks = np.concatenate(
        [
            np.quantile(good, np.linspace(0, 1, _STEPS)),
            np.linspace(np.quantile(good, 0.03), np.quantile(good, 0.97), _STEPS // 2),
        ]
    )
    # Small values of a skewed indicator keep two digits of their own.
    digits = [min(decimals, max(finest, 1 - math.floor(math.log10(abs(mark) or 1)))) for mark in marks]
    thresholds = np.unique([round(mark, d) for mark, d in zip(marks.tolist(), digits, strict=True)])
    thresholds = thresholds[(thresholds > good[0]) & (thresholds <= good[-1])]
    middles = (np.append(good[0], thresholds) + np.append(thresholds - 10.0**-decimals, good[-1])).round(9) / 2
    question = Question(column=indicator.name, cuts=(thresholds[::sign] * sign + 0.0).tolist(), at_least=sign > 0)
    return question, middles[::sign] * sign
