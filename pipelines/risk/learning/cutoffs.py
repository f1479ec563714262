"""Cut-offs from an office's capacity, and the same shares of people under a trial model."""

import math

import numpy as np

from pipelines.risk.checking.metrics import OutcomeCounts
from pipelines.risk.rules.levels import DEFAULT_CAPACITY, Levels
from pipelines.tables.cells import Floats, Integers


def levels_for_capacity(counts: OutcomeCounts, capacity: float = DEFAULT_CAPACITY) -> Levels:
    """High takes the share of people nearest to ``capacity``; medium, the rest who are above average.

    People with equal scores are never parted, and no one at or below the average is high unless
    the capacity is most of the roster.
    """
    curve = counts.roc()
    curve = curve[(curve["cutoff"] > counts.expected + 1e-4) | (capacity > 0.4)]
    nearest = (curve["flagged"] - capacity).abs().iloc[1 if len(curve) > 1 else 0 :]
    high = float(curve["cutoff"][nearest.idxmin()])
    below = counts.scores[counts.scores < high]
    # The shortest number that still parts the same people is easier to print and to remember.
    shorter = (math.floor(high * 10**digits + 1e-9) / 10**digits for digits in (2, 3, 4))
    high = next((cut for cut in shorter if cut > below.max(initial=0)), high)
    return Levels(cuts=(min(round(counts.expected, 2) or round(counts.expected, 4), high), high))


def levels_by_share(probability: Floats, people: Floats) -> Integers:
    """Levels that hold the same shares as ``people``, from the lowest probability up. Ties go by row, at random.

    A trial model has other leaves and totals than the model in use, so that model's cut-offs would mean nothing to it.
    """
    shuffled = np.random.default_rng(0).permutation(len(probability))
    order = shuffled[np.argsort(np.round(probability[shuffled] * 1e4).astype(np.int16), kind="stable")]
    ends = np.round(np.cumsum(people) / people.sum() * len(order)).astype(int)
    level = np.empty(len(order), np.int8)
    level[order] = np.repeat(np.arange(len(people)), np.diff(ends, prepend=0))
    return level
