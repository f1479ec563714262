"""Hashed single characters and character pairs, weighted by how well they tell charges apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipelines.charges.text import BREAK, Floats, Integers, Letters, batches
from pipelines.lazy import cached_property

BITS = 22
BUCKETS = 2**BITS
MOST_FEATURES = 31_000
# Added to a text's squared length, so that a few words cannot be as decisive as a whole account.
_DAMPING = 40


def hashed(letters: Letters) -> Integers:
    """Two rows: the bucket of the character at each place, and of the pair that starts there. 0 is none."""
    codes = letters.codes
    grams = np.zeros((2, len(codes)), np.uint32)
    grams[0] = codes
    grams[1, :-1] = (codes[:-1] << 16 | codes[1:]) * ((codes[:-1] != BREAK) & (codes[1:] != BREAK))
    return hash_grams(grams)


def hash_grams(grams: Integers) -> Integers:
    """The buckets of characters' codes, or of two codes in one number."""
    grams = grams * np.uint32(2654435761)
    grams ^= grams >> 15
    grams *= np.uint32(2246822519)
    return grams >> (32 - BITS)


def count(columns: Integers, lengths: Integers, width: int) -> sparse.csr_array:
    """How often each column but 0 occurs in each of the consecutive stretches that have these ``lengths``."""
    bits = (width - 1).bit_length()
    edges = (np.arange(len(lengths) + 1) << bits).astype(np.min_scalar_type(len(lengths) << bits | 2**31))
    keys, counts = np.unique((np.repeat(edges[:-1], lengths) | columns)[columns > 0], return_counts=True)
    indices, starts = (keys & (2**bits - 1)).astype(np.int32), np.searchsorted(keys, edges).astype(np.int32)
    return sparse.csr_array((counts.astype(np.float32), indices, starts), shape=(len(lengths), width))


def count_buckets(texts: Sequence[str]) -> sparse.csr_array:
    """A row of bucket counts for each text."""
    folded = map(Letters.of, batches(texts))
    return sparse.vstack([count(hashed(part), part.lengths, BUCKETS) for part in folded], format="csr")


def presence(counts: sparse.csr_array) -> sparse.csr_array:
    """The counts, cut down to 1."""
    return sparse.csr_array((np.ones_like(counts.data), counts.indices, counts.indptr), shape=counts.shape)


def correlations(present: sparse.csr_array, targets: Floats, votes: Floats) -> sparse.coo_array:
    """Charges x buckets, where the two occur together. Most of one shared case is put down to chance."""
    labels, total = sparse.csr_array(targets.T * votes), votes.sum()
    joint = (labels @ present).tocoo()
    of_charge, of_bucket = (labels.sum(axis=1) / total)[joint.row], (votes @ present / total)[joint.col]
    spread = np.sqrt(np.abs(of_charge * (1 - of_charge) * of_bucket * (1 - of_bucket)) + 1e-12)
    joint.data = ((joint.data - 0.9) / total - of_charge * of_bucket) / spread
    return joint


@dataclass(frozen=True)
class Features:
    """The buckets that a model reads, and the weight of each. The first, bucket 0, stands for none."""

    buckets: Integers
    weights: Floats

    @classmethod
    def choose(
        cls, counts: sparse.csr_array, targets: Floats, votes: Floats, permitted: np.ndarray, required: Integers
    ) -> "Features":
        """Keep the permitted buckets that go most with some class. A row counts as ``votes`` cases; one is too few."""
        present = presence(counts)
        frequency = votes @ present
        buckets = np.union1d(np.flatnonzero((frequency >= 2) & permitted), [0, *required])
        frequency = np.maximum(frequency[buckets], 1)
        strongest = np.maximum(correlations(present[:, buckets], targets, votes).max(axis=0).toarray(), 0.01)
        weights = strongest**0.3 * (1 + np.log(votes.sum() / frequency)) ** 0.8
        worth = np.where(np.isin(buckets, [0, *required]), np.inf, weights * np.sqrt(frequency))
        kept = np.sort(np.argsort(-worth, kind="stable")[:MOST_FEATURES])
        return cls(buckets[kept].astype(np.uint32), (weights / weights[kept].mean())[kept].astype(np.float32))

    @cached_property
    def _column_of(self) -> Integers:
        table = np.zeros(BUCKETS, np.uint16)
        table[self.buckets] = np.arange(len(self.buckets))
        return table

    def columns(self, letters: Letters) -> Integers:
        """As `hashed`, but places in ``buckets``."""
        return self._column_of.take(hashed(letters))

    def count(self, columns: Integers, lengths: Integers) -> sparse.csr_array:
        """A row of feature counts for each stretch of letters."""
        return count(columns, lengths, len(self.buckets))

    def vectors(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Weighted rows of at most unit length, in which repetition adds little."""
        values = (1 + 0.4 * np.log(np.minimum(counts.data, 12))) * self.weights.take(counts.indices)
        squares = sparse.csr_array((values * values, counts.indices, counts.indptr), shape=counts.shape)
        values /= np.repeat(np.sqrt(squares.sum(axis=1) + _DAMPING), np.diff(counts.indptr))
        return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
