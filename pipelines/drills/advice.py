"""The smallest change in controllable indicators that reaches a better grade.

A change's size is its share of the indicator's range seen. Targets are values at which the rule's answer
changes, so they lie inside that range, and they only ever move the better way.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.drills.indicators import Indicator
from pipelines.drills.model import Grader
from pipelines.questions import Question
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats, Integers
from pipelines.tables.frames import as_numbers, from_numbers

_PER_CHANGE = 1e-6  # of two equal plans, prefer the one that changes less
_CHUNK = 20_000


@dataclass(frozen=True)
class _Options:
    """The values that one indicator could be moved to, their answers, and what each move costs each drill."""

    name: str
    values: Floats
    answers: Integers
    current: Floats
    sign: int
    span: float

    def costs(self, rows: Integers) -> Floats:
        distance = (self.values - self.current[rows, None]) * self.sign / self.span
        return np.where(distance > 0, distance + _PER_CHANGE, np.inf)


def targets(grader: Grader, specs: Mapping[str, ColumnSpec], frame: pd.DataFrame, goals: Integers) -> pd.DataFrame:
    """For each drill, target values that reach at least its goal rank; all NaN if nothing can."""
    questions = {question.column: question for question in grader.rule.questions}
    options = [
        _options(indicator, questions[indicator.name], specs[indicator.name], grader.seen[indicator.name], frame)
        for indicator in grader.indicators
        if indicator.can_advise and indicator.name in questions
    ]
    options = [option for option in options if len(option.values)]
    found = np.full((len(options), len(frame)), np.nan)
    if options:
        (_through_tree if grader.rule.tree else _through_card)(grader, options, frame, goals, found)
    return pd.DataFrame(found.T, index=frame.index, columns=[option.name for option in options])


def with_targets(frame: pd.DataFrame, wanted: pd.DataFrame) -> pd.DataFrame:
    """The drills as they would be if their targets were met."""
    frame = frame.copy(deep=False)
    for name, values in wanted.items():
        frame[name] = from_numbers(np.where(values.isna(), as_numbers(frame[name]), values), frame[name])
    return frame


def _options(
    indicator: Indicator, question: Question, spec: ColumnSpec, seen: tuple[float, float], frame: pd.DataFrame
) -> _Options:
    series = frame[spec.name]
    current = as_numbers(series)
    if spec.kind == "category":
        values = np.arange(len(spec.categories), dtype=float)
        current = np.where(current < len(values), current, np.nan)
    else:  # A drill that is worse than any seen may need only to come within the range.
        values = np.array([*question.cuts, seen[0] if indicator.sign > 0 else seen[1]])
    values = np.unique(values[(values >= seen[0]) & (values <= seen[1])])[:: indicator.sign]
    answers = question.answer(from_numbers(values, series.iloc[:1].repeat(len(values))).to_frame())
    return _Options(spec.name, values, answers, current, indicator.sign, seen[1] - seen[0] or 1.0)


def _through_card(grader: Grader, options: list[_Options], frame: pd.DataFrame, goals: Integers, found: Floats) -> None:
    """A knapsack over whole points, solved at once for all drills that lack the same number."""
    rule = grader.rule
    assert rule.card
    items = {item.columns[0]: item for item in rule.card.items}
    marks = np.array([0, *rule.cutoffs, 10_000])[np.searchsorted(rule.ranks, goals)]
    lacking = -(-marks * rule.available(frame) // 100) - rule.card.total(frame)
    points = [np.array(items[option.name].points) for option in options]
    earned = [p[items[option.name].answer(frame)] for option, p in zip(options, points, strict=True)]
    for need in np.unique(lacking[(lacking > 0) & (lacking <= rule.card.highest)]).tolist():
        rows = np.flatnonzero(lacking == need)
        gains = np.arange(need + 1)
        best = np.tile(np.where(gains == 0, 0, np.inf), (len(rows), 1))  # the least cost of at least each gain
        steps = []
        for option, own, now in zip(options, points, earned, strict=True):
            # Options run from worst to best, so the first that earns enough is the cheapest.
            first = np.searchsorted(own[option.answers], now[rows, None] + gains)
            cost = np.take_along_axis(
                np.pad(option.costs(rows), ((0, 0), (0, 1)), constant_values=np.inf), first, axis=1
            )
            taken, before, best = np.zeros(best.shape, int), best, best.copy()
            for gain in range(1, min(need, int(own.max())) + 1):
                trial = cost[:, gain, None] + before[:, : need + 1 - gain]
                np.copyto(taken[:, gain:], gain, where=trial < best[:, gain:])
                np.minimum(best[:, gain:], trial, out=best[:, gain:])
            steps.append((first, taken))
        reachable = np.flatnonzero(np.isfinite(best[:, need]))
        left = np.full(len(reachable), need)
        for i, (first, taken) in reversed(list(enumerate(steps))):
            gained = taken[reachable, left]
            moved = reachable[gained > 0]
            found[i, rows[moved]] = options[i].values[first[moved, gained[gained > 0]]]
            left -= gained


def _through_tree(grader: Grader, options: list[_Options], frame: pd.DataFrame, goals: Integers, found: Floats) -> None:
    """Walk every branch with the drills that can be moved into it, and keep each drill's cheapest good leaf."""
    tree = grader.rule.tree
    assert tree
    place = {option.name: i for i, option in enumerate(options)}
    answers = {question.column: question for question in tree.questions}
    given = {name: question.answer(frame) for name, question in answers.items()}
    best_below = np.array([-1 if node.question else node.value for node in tree.nodes])
    for child, parent in sorted(tree.parents.items(), reverse=True):
        best_below[parent] = max(best_below[parent], best_below[child])
    best = np.full(len(frame), np.inf)
    for start in range(0, len(frame), _CHUNK):
        rows = np.arange(start, min(start + _CHUNK, len(frame)))
        waiting = [(0, rows, np.zeros(len(rows)), found[:, rows])]
        while waiting:
            number, rows, cost, moves = waiting.pop()
            hopeful = (cost < best[rows]) & (goals[rows] <= best_below[number])
            node, rows, cost, moves = tree.nodes[number], rows[hopeful], cost[hopeful], moves[:, hopeful]
            if not node.question or not len(rows):
                best[rows], found[:, rows] = cost, moves
                continue
            # ID3 asks about an indicator once on a path, so a move made here is never undone below.
            children, i = np.array(node.children), place.get(node.question.column)
            own = children[given[node.question.column][rows]]
            for child in node.branches:
                extra, moved = np.where(own == child, 0, np.inf), moves
                if i is not None:
                    costs = np.where(children[options[i].answers] == child, options[i].costs(rows), np.inf)
                    moved = moves.copy()
                    moved[i] = np.where(own == child, np.nan, options[i].values[costs.argmin(axis=1)])
                    extra = np.minimum(extra, costs.min(axis=1))
                waiting.append((child, rows, cost + extra, moved))
