"""Fit the first stage: the features, the weights and, for the shipped model, the reader."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from pipelines.charges.linear import criminality, vocabulary
from pipelines.charges.linear.arrays import quantised
from pipelines.charges.linear.features import Features, count_buckets
from pipelines.charges.linear.key_clauses import key_clauses
from pipelines.charges.linear.reader_fitting import extended_reader, fit_reader
from pipelines.charges.linear.scorer import Scorer
from pipelines.charges.linear.softmax import fit_softmax
from pipelines.charges.linear.svm import fit_svm
from pipelines.charges.linear.training_set import (
    Kind,
    TrainingSet,
    by_kind,
    excerpt,
    from_primer,
    topping_up,
    with_framing,
)
from pipelines.charges.text import Integers
from pipelines.progress import Watcher, part_of

_PASSES, _ADDING_PASSES = 4, 6
# With the softmax weights added, this keeps a true charge's margin near 1.
_SVM_SHARE = 0.55
_RARITY = 0.35
_SVM_WEIGHTS = {
    Kind.CASE: 1,
    Kind.DEFINITION: 1.5,
    Kind.EXAMPLE: 3,
    Kind.MADE_UP: 1,
    Kind.KEY_CLAUSES: 0.3,
    Kind.FRAMED: 0.3,
    Kind.PROSECUTED: 0.5,
    Kind.UNLABELLED_OFFENCE: 0.5,
    Kind.NO_CRIME_CASE: 2,
    Kind.NO_CRIME_MADE_UP: 1,
    Kind.NO_CRIME_EXCERPT: 0.3,
    Kind.NO_CRIME_FRAMED: 0.3,
    Kind.HARMLESS: 3,
    Kind.BACKGROUND: 0.8,
}
_ADDING_WEIGHTS = _SVM_WEIGHTS | dict.fromkeys([Kind.DEFINITION, Kind.EXAMPLE, Kind.MADE_UP, Kind.HARMLESS], 0.3)
# A word from the primer's sentences is worth keeping even if it occurs only there. A copy is not counted again.
_VOTES = dict.fromkeys([Kind.DEFINITION, Kind.EXAMPLE, Kind.HARMLESS], 2) | dict.fromkeys(
    [Kind.CASE, Kind.MADE_UP, Kind.UNLABELLED_OFFENCE, Kind.NO_CRIME_CASE, Kind.NO_CRIME_MADE_UP, Kind.BACKGROUND], 1
)


class Trainer:
    """A training set whose character pairs are counted once, for all the fits that use it.

    The primer's whole cases fill in for each charge that has not ``enough``. A ``statute`` is given only for the
    shipped model, whose cases are public and so may add to the vocabulary, and which alone has time for a reader.
    """

    def __init__(
        self,
        cases: TrainingSet,
        charges: Sequence[str],
        statute: Mapping[str, str],
        enough: float,
        random: np.random.Generator,
    ) -> None:
        self.charges, self.random, self.is_shipped = charges, random, bool(statute)
        counts = count_buckets(cases.texts)
        clauses, charged = key_clauses(cases.texts, counts, cases.targets, random)
        uncharged = np.flatnonzero(cases.kinds == Kind.NO_CRIME_CASE)
        excerpts = [excerpt(cases.texts[i], random) for i in uncharged]
        texts = cases + from_primer(charges, statute, len(cases.texts), random)
        texts += topping_up(cases, charges, enough, random)
        copies, originals = with_framing(texts, random)
        # The texts that are made from others come last, and share their sources' folds.
        self.sources = np.concatenate([originals, charged, uncharged])
        self.texts = (
            texts
            + copies
            + TrainingSet.join(
                (Kind.KEY_CLAUSES, clauses, cases.targets[charged]),
                (Kind.NO_CRIME_EXCERPT, excerpts, cases.targets[uncharged]),
            )
        )
        self.counts = sparse.vstack([counts, count_buckets(self.texts.texts[len(cases.texts) :])], format="csr")
        self.everything = np.arange(len(self.texts.texts))
        law = [*charges, *statute.values()]
        if statute:
            self.permitted = vocabulary.permitted_from_public_cases(self.counts[self.texts.is_written], law)
        else:
            self.permitted = vocabulary.permitted(law)

    def fit_scorer(self, rows: Integers, watch: Watcher, passes: int = _PASSES) -> Scorer:
        """The first stage, from some of the texts."""
        texts, counts = self.texts.take(rows), self.counts[rows]
        targets, kinds = texts.targets, texts.kinds
        classes = np.column_stack([targets, texts.is_written & ~texts.is_offence])
        required = np.unique(count_buckets(self.charges).indices)
        if not self.is_shipped:
            required = np.union1d(required, criminality.borrowed_buckets())
        features = Features.choose(counts, classes, by_kind(_VOTES, kinds), self.permitted, required)
        vectors = features.vectors(counts[:, features.buckets])
        del counts, classes
        cases, made_up = targets[kinds == Kind.CASE], targets[kinds == Kind.MADE_UP].sum(axis=0)
        rarity = (targets / (np.maximum(cases.sum(axis=0) + made_up / 2, 8) + 1) ** _RARITY).max(axis=1)
        rarity = np.where((rarity > 0) & (kinds != Kind.EXAMPLE), rarity / rarity[kinds == Kind.CASE].mean(), 1)
        importance = rarity * by_kind(_SVM_WEIGHTS, kinds)
        weights = fit_svm(vectors, texts.outputs, importance, passes, self.random, part_of(watch, 0, 0.7))
        weights[:, :-1] *= _SVM_SHARE
        weights[:, :-1] += fit_softmax(vectors, targets, importance, self.random, part_of(watch, 0.7, 1))
        means = normalize(sparse.csr_array(targets.T) @ vectors)
        similarity = (means @ means.T).toarray()
        np.fill_diagonal(similarity, 0)
        if self.is_shipped:
            criminal = criminality.fit(vectors, kinds, texts.is_offence)
            reader = fit_reader(features, texts, self.random, part_of(watch, 1, 1))
        else:
            start, reader = criminality.borrowed(features), None
            criminal = criminality.adjusted(start, vectors, kinds, texts.is_offence, self.random)
        return Scorer(
            self.charges,
            features,
            *quantised(weights),
            co_occurrence=cases.T @ cases,
            made_up=made_up,
            similarity=similarity,
            criminality=criminal,
            telling=np.zeros(1, np.float32),
            reader=reader,
        )

    def extend(self, base: Scorer, watch: Watcher) -> Scorer:
        """``base``, moved as little as will fit the cases. The primer holds the other charges in place."""
        rows = np.flatnonzero(~np.isin(self.texts.kinds, [Kind.BACKGROUND, Kind.FRAMED, Kind.NO_CRIME_FRAMED]))
        texts, new = self.texts.take(rows), len(self.charges) - len(base.charges)
        vectors = base.features.vectors(self.counts[rows][:, base.features.buckets])
        start, importance = np.insert(base.weights, [-1] * new, 0, axis=1), by_kind(_ADDING_WEIGHTS, texts.kinds)
        weights = fit_svm(
            vectors, texts.outputs, importance, _ADDING_PASSES, self.random, part_of(watch, 0, 0.7), start
        )
        cases, (levels, scales) = texts.targets[texts.kinds == Kind.CASE], quantised(weights)
        return replace(
            base,
            charges=self.charges,
            levels=levels,
            scales=scales,
            co_occurrence=np.pad(base.co_occurrence, (0, new)) + cases.T @ cases,
            made_up=np.pad(base.made_up, (0, new)),
            similarity=np.pad(base.similarity, (0, new)),
            criminality=criminality.adjusted(base.criminality, vectors, texts.kinds, texts.is_offence, self.random),
            reader=base.reader
            and extended_reader(base.reader, base.features, texts, self.random, part_of(watch, 0.7, 1)),
        )
