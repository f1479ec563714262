"""Texts cut into equal passages, and the passages' rows gathered back into one for each text."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipelines.charges.text import Floats, Integers

_ONE_BREATH = 16  # Any longer text may tell of two offences, so it has at least two passages.


@dataclass(frozen=True)
class Passages:
    """Consecutive stretches of letters.

    >>> cut = Passages.of(np.array([12, 331]), 110)
    >>> cut.owners.tolist(), cut.lengths.tolist(), cut.best(np.array([[1], [2], [5], [3]])).tolist()
    ([0, 1, 1, 1], [12, 111, 110, 110], [[1], [5]])
    """

    owners: Integers  # each passage's text
    lengths: Integers  # each passage's letters
    firsts: Integers  # each text's first passage
    counts: Integers  # each text's passages

    @classmethod
    def of(cls, text_lengths: Integers, about: float) -> "Passages":
        """Cut each text into passages of ``about`` so many letters."""
        counts = np.maximum(np.rint(text_lengths / about).astype(int), 1 + (text_lengths > _ONE_BREATH))
        owners, firsts = np.repeat(np.arange(len(counts)), counts), np.cumsum(counts) - counts
        size, spare = np.divmod(text_lengths, counts)
        return cls(owners, size[owners] + (np.arange(len(owners)) - firsts[owners] < spare[owners]), firsts, counts)

    def best(self, rows: Floats) -> Floats:
        """As ``np.maximum.reduceat``, which is slow on wide rows: texts with as many passages are taken together."""
        best = np.empty((len(self.counts), *rows.shape[1:]), rows.dtype)
        for count in np.unique(self.counts):
            texts = np.flatnonzero(self.counts == count)
            best[texts] = rows.take(np.arange(count)[:, None] + self.firsts[texts], axis=0).max(axis=0)
        return best

    def total(self, rows: Floats, shares: Floats) -> Floats:
        """For each text, the sum of its passages' rows, each times its share."""
        places = np.arange(len(self.owners) + 1)
        return sparse.csr_array((shares.astype(np.float32), places[:-1], np.append(self.firsts, places[-1]))) @ rows
