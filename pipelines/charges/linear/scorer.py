"""The first stage: a score for each charge, from the whole text and from each of its passages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipelines.charges.linear.arrays import check_arrays
from pipelines.charges.linear.features import BUCKETS, Features, presence
from pipelines.charges.linear.passages import Passages
from pipelines.charges.linear.reader import Reader
from pipelines.charges.text import Floats, Integers, Letters
from pipelines.lazy import cached_property
from pipelines.storage.model_file import Arrays

PASSAGE_LENGTH = 110
_FEW_PASSAGES, _MOST_PASSAGES = 6, 12
# In a long text, a passage counts if it looks this much like an offence, compared with the best one.
_TELLING = 0.5
_STORED = ("levels", "scales", "co_occurrence", "made_up", "similarity", "criminality", "telling")


@dataclass(frozen=True)
class Margins:
    """What the first stage saw, by name."""

    rough: Floats  # texts x charges: the whole text's score, estimated from its passages
    of_charges: dict[str, Floats]  # each texts x charges
    of_text: dict[str, Floats]  # each has one value for a text
    vectors: sparse.csr_array  # texts x features
    columns: Integers  # the `Features.columns` of the telling passages
    lengths: Integers  # how many of those each text has


@dataclass(frozen=True)
class Scorer:
    """``levels`` x ``scales`` are the weights, features x (charges + 1). The last column is "any offence"."""

    charges: Sequence[str]
    features: Features
    levels: Integers
    scales: Floats
    co_occurrence: Floats  # cases that have both charges; on the diagonal, cases that have the charge
    made_up: Floats  # how many of the primer's whole cases of each charge it learned from
    similarity: Floats  # cosine between two charges' mean texts
    criminality: Floats  # see the module of that name
    telling: Floats  # one value: as `_TELLING`, for a text of few passages. It is 0 but in format 1.
    reader: Reader | None

    @cached_property
    def weights(self) -> Floats:
        """The weights, unpacked from their eight bits."""
        return self.levels * self.scales[:, None]

    @cached_property
    def norms(self) -> Floats:
        """The length of each output's weights."""
        return np.sqrt(np.einsum("fc,fc->c", self.weights, self.weights))

    @cached_property
    def follows(self) -> Floats:
        """Charges x charges: the share of the first one's cases that also have the second."""
        cases = np.diag(self.co_occurrence)
        return (self.co_occurrence - np.diag(cases)) / (cases[:, None] + 3)

    @cached_property
    def _wording(self) -> sparse.csr_array:
        """Features x (2 x charges): each character's, then each pair's, share of a charge's name."""
        letters = Letters.of(self.charges)
        parts = []
        for columns in self.features.columns(letters):
            part = presence(self.features.count(columns[None], letters.lengths))
            part = part.multiply(np.log((len(self.charges) + 1) / np.maximum(part.sum(axis=0), 1)))
            parts.append(part.multiply(1 / (part.sum(axis=1)[:, None] + 1e-9)))
        return sparse.csr_array(sparse.vstack(parts).T, dtype=np.float32)

    @cached_property
    def _by_charge(self) -> Integers:
        return np.ascontiguousarray(self.levels.T)

    @cached_property
    def _offence(self) -> Floats:
        return self.levels[:, -1] * self.scales

    def _shared_wording(self, counts: sparse.csr_array) -> Floats:
        """As ``presence(counts) @ _wording``, in half the time: `toarray` adds up the rows that a text picks."""
        rows = self._wording[counts.indices]
        shape = counts.shape[0], rows.shape[1]
        return sparse.csr_array((rows.data, rows.indices, rows.indptr[counts.indptr]), shape=shape).toarray()

    def _telling(self, passages: Passages, offence: Floats, best: Floats, strength: Floats) -> np.ndarray:
        """The passages that a text is judged on, so that in a long document the rest cannot drown them."""
        share = np.interp(passages.counts, (_FEW_PASSAGES, _MOST_PASSAGES), (self.telling[0], _TELLING))
        telling = offence >= np.minimum(best, share * best)[passages.owners]
        order = np.lexsort((-strength * telling, passages.owners))
        telling[order[np.arange(len(order)) - passages.firsts[passages.owners] >= _MOST_PASSAGES]] = False
        return telling

    def margins(self, letters: Letters) -> Margins:
        """Score a batch of texts."""
        features, columns = self.features, self.features.columns(letters)
        passages = Passages.of(letters.lengths, PASSAGE_LENGTH)
        owners, firsts = passages.owners, passages.firsts
        passage_vectors = features.vectors(features.count(columns, passages.lengths))
        # By columns, each feature's weights are fetched from memory once for the whole batch.
        parts = passage_vectors.tocsc() @ self.weights
        best = passages.best(parts)
        winners = parts[:, :-1].argmax(axis=1)
        strength = np.maximum(parts[np.arange(len(parts)), winners], 0)
        telling = self._telling(passages, parts[:, -1], best[:, -1], strength)
        kept, lengths = np.repeat(telling, passages.lengths), np.add.reduceat(passages.lengths * telling, firsts)
        columns, rest = columns.compress(kept, axis=1), columns.compress(~kept, axis=1)
        counts = features.count(columns, lengths)
        vectors = features.vectors(counts)
        # Scoring a whole text for every charge is slow, and its passages show well enough which are worth it.
        rough = passages.total(parts, telling / np.sqrt(np.bincount(owners, telling))[owners])
        everything = counts + features.count(rest, letters.lengths - lengths)
        won = np.zeros((len(letters), len(self.charges)), np.float32)
        np.add.at(won, (owners, winners), strength * telling)
        characters, pairs = np.hsplit(self._shared_wording(counts), 2)
        of_charges = {
            "best_passage": best[:, :-1],
            "passages_won": won,
            "name_characters": characters,
            "name_pairs": pairs,
        }
        of_text = {
            "offence": vectors @ self._offence,
            "offence_best_passage": best[:, -1],
            "log_length": np.log1p(np.diff(counts.indptr)),
            "log_passages": np.log(np.clip(passages.counts, 2, 2 * _MOST_PASSAGES)),
        }
        slopes, intercepts = self.criminality[:-1], self.criminality[-1]
        for name, values in {
            "": features.vectors(everything) @ slopes,
            "_telling": vectors @ slopes,
            "_best_passage": np.maximum.reduceat(passage_vectors @ slopes, firsts),
        }.items():
            of_text[f"criminal_case{name}"], of_text[f"criminal_in_brief{name}"] = (values + intercepts).T
        return Margins(rough[:, :-1], of_charges, of_text, vectors, columns, lengths)

    def support(self, vectors: sparse.csr_array, charges: Integers) -> dict[str, Floats]:
        """Texts x candidates: the whole text's score, and what speaks for each, without what speaks against."""
        sizes, starts, scales = np.diff(vectors.indptr), vectors.indptr[:-1], self.scales.take(vectors.indices)
        found = np.zeros((4, *charges.T.shape), np.float32)
        weights, terms = np.zeros((2, vectors.nnz + 1), np.float32)  # The last place is for a last text that is empty.
        for place, column in enumerate(charges.T):
            levels = self._by_charge.take(np.repeat(column * len(self.scales), sizes) + vectors.indices)
            np.multiply(levels, scales, out=weights[:-1])
            np.multiply(weights[:-1], vectors.data, out=terms[:-1])
            found[0, place] = np.add.reduceat(terms, starts)
            found[1, place] = np.add.reduceat(np.maximum(terms, 0), starts)
            found[2, place] = np.maximum.reduceat(np.maximum(weights, 0, out=weights), starts)
            found[3, place] = np.sqrt(np.add.reduceat(weights * weights, starts))
        names = ("whole", "support", "strongest_feature", "strong_features")
        return {name: (values * (sizes > 0)).T for name, values in zip(names, found, strict=True)}

    def weigh(self, text: str, charge: int) -> Floats:
        """Each character's part in the score of the passage that it stands in."""
        letters = Letters.of([text])
        columns = self.features.columns(letters)
        lengths = Passages.of(letters.lengths, PASSAGE_LENGTH).lengths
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
        own = {name: getattr(self, name) for name in _STORED}
        own |= self.reader.to_arrays() if self.reader else {}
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
            criminality=(np.float32, rows + 1, 2),
            scales=(np.float32, rows),
            telling=(np.float32, 1),
            co_occurrence=(np.float32, width, width),
            similarity=(np.float32, width, width),
            made_up=(np.float32, width),
        )
        if (
            rows > 2**16
            or arrays["buckets"].max() >= BUCKETS
            or min(arrays["co_occurrence"].min(), arrays["made_up"].min()) < 0
        ):
            raise ValueError("out of range")
        features = Features(arrays["buckets"], arrays["emphasis"])
        reader = Reader.from_arrays(arrays, rows, width + 1)
        return cls(charges, features, reader=reader, **{name: arrays[name] for name in _STORED})
