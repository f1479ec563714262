"""Targets: changes in controllable indicators that together reach a better grade. They only move the better way.

Under standards, vetoes come first and then the weakest sections. Under a learned rule it is the smallest change, each
indicator's as a share of its range seen; targets are values at which the rule's answer changes, inside that range.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pipelines.drills.indicators import AWARDED, Indicator
from pipelines.drills.marking.marks import Marks, mark
from pipelines.drills.model import Grader
from pipelines.drills.reading.observations import Observations
from pipelines.questions import Question
from pipelines.tables.cells import Floats, Integers

_PER_CHANGE = 1e-6  # of two equal plans, prefer the one that changes less
_CHUNK = 20_000


@dataclass(frozen=True)
class Targets:
    """One entry of ``drills``, ``items`` and ``values`` a change, and the rank that each drill then ``reached``."""

    drills: Integers
    items: Integers
    values: Floats
    reached: Integers


@dataclass(frozen=True)
class _Options:
    """The values that one indicator could be moved to, from worst to best, with their answers."""

    name: str
    item: int
    values: Floats
    answers: Integers
    current: Floats
    scale: float

    def costs(self, rows: Integers) -> Floats:
        distance = (self.values - self.current[rows, None]) * self.scale
        return np.where(distance > 0, distance + _PER_CHANGE, np.inf)


def set_targets(grader: Grader, observed: Observations, marks: Marks, goals: Integers) -> Targets:
    """Targets that reach at least each drill's goal rank. A drill that cannot, or has no grade, gets none."""
    if grader.rule.method == "standards":
        drills, items, values = _through_standards(grader, observed, marks, goals)
    else:
        options = _options(grader, observed)
        found = np.full((len(options), len(observed)), np.nan)
        if options and grader.rule.tree:
            _through_tree(grader, options, observed.frame(observed.values), goals, found)
        elif options:
            _through_card(grader, options, marks, goals, found)
        drills, places = np.nonzero(~np.isnan(found.T))
        items, values = np.array([option.item for option in options], int)[places], found[places, drills]
    moved = observed.values.copy()
    moved[items, drills] = values
    reached = mark(grader, replace(observed, values=moved, best=moved)).ranks
    works = marks.graded & (reached >= goals)
    kept = works[drills]
    return Targets(drills[kept], items[kept], values[kept], np.where(works, reached, marks.ranks))


def urgency(indicators: tuple[Indicator, ...], marks: Marks, drills: Integers) -> Integers:
    """For each drill, its items in the order to work on them: missed vetoes, weakest sections, most points lost."""
    points, full = marks.points[:, drills], marks.full[:, drills]
    section_of, sections = pd.factorize(np.array([indicator.section for indicator in indicators], object))
    key = (points - full) / (2 * full.max(initial=0) + 1)
    if len(sections) > 1:
        members = (section_of == np.arange(len(sections))[:, None]).astype(float)
        share = (members @ points + 1e-9) / (members @ full + 1e-9)
        key += share.round(9).argsort(axis=0, kind="stable").argsort(axis=0)[section_of]
    return np.where(marks.vetoed[:, drills], -1, key).T.argsort(axis=1, kind="stable")


def _through_standards(
    grader: Grader, observed: Observations, marks: Marks, goals: Integers
) -> tuple[Integers, Integers, Floats]:
    """Take items to their standards in order of urgency, and the last only as far as is needed."""
    indicators = grader.indicators
    need = grader.rule.score_for(goals) / 100 * np.maximum(marks.full.sum(axis=0), 1e-9) - marks.points.sum(axis=0)
    movable = np.array([indicator.can_advise for indicator in indicators])
    hopeful = np.flatnonzero(marks.graded & np.isfinite(need))
    parts = []
    for drills in np.array_split(hopeful, len(hopeful) * len(indicators) // (50 * _CHUNK) + 1):
        order = urgency(indicators, marks, drills)
        lost = np.take_along_axis((marks.full[:, drills] - marks.points[:, drills]).T * movable, order, axis=1)
        must = np.take_along_axis(marks.vetoed[:, drills].T & movable, order, axis=1)
        gains = np.where(must, lost, (need[drills, None] - lost.cumsum(axis=1) + lost).clip(0, lost))
        rows, places = np.nonzero(must | (gains > 1e-9))
        parts.append((drills[rows], order[rows, places], (lost - gains)[rows, places]))
    drills, items, still_lost = map(np.concatenate, zip(*parts, strict=True))
    limit, standard, sign, weight, scale = np.array(
        [(*one.ends, one.sign, one.full_points or 1, 10.0 ** _decimals(one)) for one in indicators]
    )[items].T
    exact = (standard - still_lost / weight * (standard - limit)) * sign
    return drills, items, np.minimum((np.ceil((exact * scale).round(8)) / scale).round(9), standard * sign) * sign + 0.0


def _decimals(indicator: Indicator) -> int:
    """How finely a target is set: to about a hundredth of the range, and never to half a person."""
    if indicator.order or indicator.is_count:
        return 0
    decimals = 1 - math.floor(math.log10(abs(indicator.ends[1] - indicator.ends[0])))
    return min(decimals, 0) if indicator.unit in AWARDED and indicator.full_points >= 2 else decimals


def _options(grader: Grader, observed: Observations) -> list[_Options]:
    questions: dict[str, Question] = {question.column: question for question in grader.rule.questions}
    options = []
    for item, indicator in enumerate(grader.indicators):
        if not indicator.can_advise or not (question := questions.get(indicator.name)):
            continue
        answers, (low, high) = observed.specs[indicator.name].categories, grader.seen[indicator.name]
        # A drill that is worse than any seen may need only to come within the range.
        values = np.array(
            range(len(answers)) if answers else [*question.cuts, low if indicator.sign > 0 else high], float
        )
        values = np.unique(values[(values >= low) & (values <= high)])[:: indicator.sign]
        column = pd.Categorical.from_codes(values.astype(int), answers) if answers else values
        current = np.nan_to_num(observed.values[item], nan=np.nan, posinf=2 * high - low + 1, neginf=2 * low - high - 1)
        if len(values):
            given = question.answer(pd.DataFrame({indicator.name: column}))
            options.append(_Options(indicator.name, item, values, given, current, indicator.sign / (high - low or 1)))
    return options


def _through_card(grader: Grader, options: list[_Options], marks: Marks, goals: Integers, found: Floats) -> None:
    """A knapsack over whole points, solved at once for all drills that lack the same number."""
    card = grader.rule.card
    assert card
    points = {item.columns[0]: np.array(item.points) for item in card.items}
    # For each option, the nearest value that earns at least so many points.
    nearest = [
        np.append(option.values, np.nan)[
            np.searchsorted(points[option.name][option.answers], np.arange(2 * card.highest + 1))
        ]
        for option in options
    ]
    lacking = np.ceil(grader.rule.score_for(goals) - marks.scores)
    for need in np.unique(lacking[(lacking > 0) & (lacking <= card.highest)]).astype(int).tolist():
        rows, gains = np.flatnonzero(lacking == need), np.arange(need + 1)[:, None]
        earned = [marks.points[option.item, rows].astype(int) for option in options]
        costs = []  # for each option, gains by drills
        for option, values, now in zip(options, nearest, earned, strict=True):
            distance = (values[now + gains] - option.current[rows]) * option.scale
            costs.append(np.where(distance > 0, distance + _PER_CHANGE, np.inf))
            costs[-1][0] = 0
        least = costs[:1]  # the least cost of each gain, from the options up to this one
        for option, cost in zip(options[1:-1], costs[1:-1], strict=True):
            best = least[-1].copy()
            for gain in range(1, min(need, int(points[option.name].max())) + 1):
                np.minimum(best[gain:], cost[gain] + least[-1][:-gain], out=best[gain:])
            least.append(best)
        left = np.full(len(rows), need)
        for i in reversed(range(len(options))):
            gained = left
            if i:
                rest = np.take_along_axis(least[i - 1], (left - gains).clip(0), axis=0)
                gained = (costs[i] + rest).argmin(axis=0)
            moved = (gained > 0) & np.isfinite(costs[i][gained, np.arange(len(rows))])
            found[i, rows[moved]] = nearest[i][(earned[i] + gained)[moved]]
            left = (left - gained).clip(0)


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
