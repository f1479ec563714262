"""The first stage: a score for each charge, from the whole text and from each of its passages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipelines.charges.linear.features import BUCKETS, Features, presence
from pipelines.charges.text import Floats, Integers, Letters
from pipelines.lazy import cached_property
from pipelines.storage.model_file import Arrays

PASSAGE_LENGTH = 110
_ONE_BREATH = 16  # Any longer text may tell of two offences, so it has at least two passages.
_MOST_PASSAGES = 12
# A passage counts if it looks this much like an offence, compared with the text's best one.
_TELLING = 0.5


@dataclass(frozen=True)
class Reading:
    """What the first stage saw. Each array is texts x charges, except the last, which is texts x 4."""

    whole: Floats
    best_passage: Floats
    passages_won: Floats
    name_characters: Floats
    name_pairs: Floats
    about_text: Floats  # signs of any offence in the whole and in the best passage, log length, log passages


@dataclass(frozen=True)
class Scorer:
    """``levels`` x ``scales`` are the weights, features x (charges + 1). The last column is "any offence"."""

    charges: Sequence[str]
    features: Features
    levels: Integers
    scales: Floats
    together: Floats  # cases that have both charges; on the diagonal, cases that have the charge
    alike: Floats  # cosine between two charges' mean texts

    @cached_property
    def weights(self) -> Floats:
        """The weights, unpacked from their eight bits."""
        return self.levels * self.scales[:, None]

    @cached_property
    def _names(self) -> sparse.csr_array:
        """Features x (2 x charges): each character's, then each pair's, share of a charge's own name."""
        letters = Letters.of(self.charges)
        parts = []
        for columns in self.features.columns(letters):
            part = presence(self.features.count(columns[None], letters.lengths))
            part = part.multiply(np.log((len(self.charges) + 1) / np.maximum(part.sum(axis=0), 1)))
            parts.append(part.multiply(1 / (part.sum(axis=1)[:, None] + 1e-9)))
        return sparse.csr_array(sparse.vstack(parts).T, dtype=np.float32)

    def _score(self, counts: sparse.csr_array) -> Floats:
        # By columns, each feature's weights are fetched from memory once for the whole batch.
        return self.features.vectors(counts).tocsc() @ self.weights

    def read(self, letters: Letters) -> Reading:
        """Score a batch of texts."""
        features, columns = self.features, self.features.columns(letters)
        owners, lengths = _passages(letters.lengths)
        parts = self._score(features.count(columns, lengths))
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        best = np.maximum.reduceat(parts, firsts)
        winners = parts[:, :-1].argmax(axis=1)
        strength = np.maximum(parts[np.arange(len(parts)), winners], 0)
        # A long document is judged on its most telling passages, so that the rest cannot drown them.
        telling = parts[:, -1] >= np.minimum(best[:, -1], _TELLING * best[:, -1])[owners]
        order = np.lexsort((-strength * telling, owners))
        telling[order[np.arange(len(order)) - firsts[owners] >= _MOST_PASSAGES]] = False
        counts = features.count(columns * np.repeat(telling, lengths), letters.lengths)
        whole = self._score(counts)
        won = np.zeros((len(letters), len(self.charges)), np.float32)
        np.add.at(won, (owners, winners), strength * telling)
        characters, pairs = np.hsplit((presence(counts) @ self._names).toarray(), 2)
        passages = np.log(np.clip(np.bincount(owners), 2, 2 * _MOST_PASSAGES))
        about = [whole[:, -1], best[:, -1], np.log1p(np.diff(counts.indptr)), passages]
        about_text = np.stack(about, axis=1, dtype=np.float32)
        return Reading(whole[:, :-1], best[:, :-1], won, characters, pairs, about_text)

    def weigh(self, text: str, charge: int) -> Floats:
        """Each character's part in the score of the passage that it stands in."""
        letters = Letters.of([text])
        columns = self.features.columns(letters)
        _, lengths = _passages(letters.lengths)
        counts = self.features.count(columns, lengths)
        each = self.features.vectors(counts)
        each.data /= counts.data
        passages = np.repeat(np.arange(len(lengths)), lengths)
        single, pair = (each[passages, row] * self.weights[row, charge] for row in columns)
        weights = np.zeros(len(text) + 1)
        weights[letters.places] = single + (pair + np.roll(pair, 1)) / 2
        return weights[:-1]

    def to_arrays(self) -> Arrays:
        """What a model file keeps."""
        own = {name: getattr(self, name) for name in ("levels", "scales", "together", "alike")}
        return own | {"buckets": self.features.buckets, "emphasis": self.features.weights}

    @classmethod
    def from_arrays(cls, charges: Sequence[str], arrays: Arrays) -> "Scorer":
        """The scorer in a model file."""
        rows, width = len(arrays["buckets"]), len(charges)
        check_arrays(
            arrays,
            buckets=(np.uint32, rows),
            emphasis=(np.float32, rows),
            levels=(np.int8, rows, width + 1),
            scales=(np.float32, rows),
            together=(np.float32, width, width),
            alike=(np.float32, width, width),
        )
        if rows > 2**16 or arrays["buckets"].max() >= BUCKETS or arrays["together"].min() < 0:
            raise ValueError("out of range")
        features = Features(arrays["buckets"], arrays["emphasis"])
        return cls(charges, features, arrays["levels"], arrays["scales"], arrays["together"], arrays["alike"])


def check_arrays(arrays: Arrays, **expected: tuple[object, ...]) -> None:
    """Raise unless each named array has the given type and shape."""
    for name, description in expected.items():
        if (arrays[name].dtype, *arrays[name].shape) != description:
            raise ValueError(name)


def _passages(lengths: Integers) -> tuple[Integers, Integers]:
    """Cut each text into equal passages: the text that each belongs to, and its length.

    >>> [part.tolist() for part in _passages(np.array([12, 331]))]
    [[0, 1, 1, 1], [12, 111, 110, 110]]
    """
    counts = np.maximum(np.rint(lengths / PASSAGE_LENGTH).astype(int), 1 + (lengths > _ONE_BREATH))
    owners = np.repeat(np.arange(len(lengths)), counts)
    place = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    size, spare = np.divmod(lengths, counts)
    return owners, size[owners] + (place < spare[owners])
