"""The splits that a node could have made, each with its Gini index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pipelines.questions import Condition
from pipelines.risk.learning.features import Feature
from pipelines.tables.cells import Floats, Integers, Mask

_LISTED_IN_FULL = 4


@dataclass(frozen=True)
class CandidateSplit:
    """A split of a node's rows into those that meet ``condition`` and the rest."""

    condition: Condition
    rows: tuple[int, int]
    gini: float


def gini(positive: Floats | float, total: Floats | float) -> Floats:
    """The chance that two rows drawn from a group have different outcomes."""
    rate = positive / np.maximum(total, 1)
    return 2 * rate * (1 - rate)


def candidate_splits(features: Sequence[Feature], outcome: Integers) -> list[CandidateSplit]:
    """Every split of a column with few answers and the best of any other, lowest Gini first."""
    found = []
    for feature in features:
        counts, positives = feature.totals(), feature.totals(outcome)
        sides = np.array(list(_sides(feature, counts, positives)))
        if not len(sides):
            continue
        left, left_positive = sides @ counts, sides @ positives
        right, right_positive = counts.sum() - left, positives.sum() - left_positive
        weighted = (left * gini(left_positive, left) + right * gini(right_positive, right)) / counts.sum()
        shown = len(sides) if np.count_nonzero(counts) <= _LISTED_IN_FULL else 1
        for i in np.argsort(weighted, kind="stable")[:shown]:
            condition = feature.question.condition(np.flatnonzero(sides[i]).tolist())
            found.append(CandidateSplit(condition, (int(left[i]), int(right[i])), float(weighted[i])))
    return sorted(found, key=lambda candidate: candidate.gini)


def _sides(feature: Feature, counts: Floats, positives: Floats) -> Iterator[Mask]:
    answers, present = np.arange(len(counts)), np.flatnonzero(counts)
    if feature.ordered:
        filled = present[present < feature.question.size]
        for last in filled[:-1]:
            yield answers <= last
        if len(filled) and counts[-1]:
            yield from ((answers <= last) | (answers == answers[-1]) for last in filled[:-1])
            yield answers == answers[-1]
    elif len(present) <= _LISTED_IN_FULL:
        for size in range(1, len(present)):
            yield from (np.isin(answers, side) for side in combinations(present[:-1], size))
    else:  # The best split of two classes is always a cut of the answers in order of their rate.
        order = present[np.argsort(positives[present] / counts[present], kind="stable")]
        yield from (np.isin(answers, order[:size]) for size in range(1, len(order)))
