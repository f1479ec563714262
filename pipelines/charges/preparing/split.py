"""Divide cases 85/10/5, with copies of a case kept on one side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.charges.text import BREAK, Integers, Letters, batches

_OPENING = 100


def duplicate_groups(texts: Sequence[str]) -> Integers:
    """A number for each text, shared by those that open alike but for digits, punctuation, spaces and masks.

    >>> duplicate_groups(["张某窃取手机1部。", "李某持刀伤人", "張×× 竊取手機2部"]).tolist()
    [0, 1, 0]
    """
    numbers: dict[bytes, int] = {}
    groups = []
    for batch in batches(texts):
        letters = Letters.of([text[: 3 * _OPENING] for text in batch])
        for codes in np.split(letters.codes, letters.starts[1:-1]):
            groups.append(numbers.setdefault(codes[codes != BREAK][:_OPENING].tobytes(), len(numbers)))
    return np.array(groups, int)


@dataclass(frozen=True)
class Split:
    """Places in the list of cases."""

    training: Integers
    validation: Integers
    test: Integers


def split_cases(groups: Integers, seed: int = 0) -> Split:
    """A random split of at least three groups that never divides one, and leaves no side empty."""
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # A group too large for the test side goes last, and so into training.
    order = order[np.argsort(sizes[order] > max(1, 0.05 * len(groups)), kind="stable")]
    first, second = np.searchsorted(np.cumsum(sizes[order]), np.rint(np.array([0.05, 0.15]) * len(groups))) + 1
    first = min(first, len(sizes) - 2)
    second = np.clip(second, first + 1, len(sizes) - 1)
    test, validation, training = (np.flatnonzero(np.isin(groups, g)) for g in np.split(order, [first, second]))
    return Split(training, validation, test)
