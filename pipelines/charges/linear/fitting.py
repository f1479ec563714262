"""Fit the first stage, and fit the second on its out-of-fold margins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from pipelines.charges.linear import criminality, vocabulary
from pipelines.charges.linear.features import Features, count_buckets, presence
from pipelines.charges.linear.key_clauses import key_clauses
from pipelines.charges.linear.network import Network
from pipelines.charges.linear.scorer import Keywords, Scorer, quantised
from pipelines.charges.linear.shortlist import shortlist
from pipelines.charges.linear.softmax import fit_softmax
from pipelines.charges.linear.svm import fit_svm
from pipelines.charges.linear.training_set import (
    Kind,
    TrainingSet,
    augmented,
    by_kind,
    excerpt,
    from_primer,
    with_framing,
)
from pipelines.charges.text import Floats, Integers, Letters, batches
from pipelines.progress import Step, Watcher, part_of

# Beyond this many held-out cases the ranker learns nothing more, so further folds are skipped.
_ENOUGH_HELD_OUT = 30_000
# The ranker leans this far from the file's own mix of charges towards an even one, since offices' mixes differ.
_RARITY = 0.2
# The folds only show the ranker what margins look like, so they need not be polished.
_PASSES, _FOLD_PASSES, _ADDING_PASSES = 4, 3, 6
# With the softmax weights added, this keeps a true charge's margin near 1.
_SVM_SHARE = 0.55
_MOST_SHARING = 60
_SVM_WEIGHTS = {
    Kind.CASE: 1,
    Kind.DEFINITION: 1.5,
    Kind.EXAMPLE: 5,
    Kind.KEY_CLAUSES: 0.3,
    Kind.FRAMED: 0.3,
    Kind.NO_CRIME_FRAMED: 0.3,
    Kind.UNLABELLED_OFFENCE: 0.5,
    Kind.NO_CRIME_CASE: 2,
    Kind.NO_CRIME_EXCERPT: 0.3,
    Kind.HARMLESS: 4,
    Kind.BACKGROUND: 0.8,
}
# The gate's weight, in total, for each kind of text, whatever their numbers.
_GATE_WEIGHTS = {
    Kind.CASE: 5000,
    Kind.CUT_SHORT: 1000,
    Kind.EXAMPLE: 1500,
    Kind.KEY_CLAUSES: 300,
    Kind.UNLABELLED_OFFENCE: 300,
    Kind.BURIED: 200,
    Kind.FRAMED: 1200,
    Kind.NO_CRIME_FRAMED: 500,
    Kind.NO_CRIME_CASE: 4000,
    Kind.HARMLESS: 800,
    Kind.BACKGROUND: 300,
    Kind.LONG_BACKGROUND: 100,
}


@dataclass(frozen=True)
class _HeldOut:
    """What the first stage made of texts that it had not seen."""

    candidate_features: dict[str, Floats]
    text_features: dict[str, Floats]
    correct: Floats
    weights: Floats
    kinds: Integers

    @classmethod
    def join(cls, parts: Sequence["_HeldOut"]) -> "_HeldOut":
        def joined(mappings: list[dict[str, Floats]]) -> dict[str, Floats]:
            return {name: np.concatenate([mapping[name] for mapping in mappings]) for name in mappings[0]}

        arrays = map(np.concatenate, zip(*((p.correct, p.weights, p.kinds) for p in parts), strict=True))
        return cls(joined([p.candidate_features for p in parts]), joined([p.text_features for p in parts]), *arrays)


class Trainer:
    """A training set whose character pairs are counted once, for all the fits that use it.

    A ``statute`` is given only for the shipped model, whose cases are public and so may add to the vocabulary.
    """

    def __init__(
        self, cases: TrainingSet, charges: Sequence[str], statute: Mapping[str, str], random: np.random.Generator
    ) -> None:
        self.charges, self.random = charges, random
        counts = count_buckets(cases.texts)
        law = [*charges, *statute.values()]
        self.permitted = vocabulary.permitted_from_public_cases(counts, law) if statute else vocabulary.permitted(law)
        clauses, charged = key_clauses(cases.texts, counts, cases.targets, random)
        uncharged = np.flatnonzero(cases.kinds == Kind.NO_CRIME_CASE)
        excerpts = [excerpt(cases.texts[i], random) for i in uncharged]
        texts = cases + from_primer(charges, statute, len(cases.texts), random)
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

    def fit_scorer(self, rows: Integers, watch: Watcher, passes: int = _PASSES) -> Scorer:
        """The first stage, from some of the texts."""
        counts, targets, kinds = self.counts[rows], self.texts.targets[rows], self.texts.kinds[rows]
        # A word from the primer is worth keeping even if it occurs only there. A part of a case is not counted again.
        votes = {Kind.CASE: 1, Kind.NO_CRIME_CASE: 1, Kind.BACKGROUND: 1, Kind.UNLABELLED_OFFENCE: 1}
        votes |= {Kind.DEFINITION: 2, Kind.EXAMPLE: 2, Kind.HARMLESS: 2}
        classes = np.column_stack([targets, np.isin(kinds, [Kind.NO_CRIME_CASE, Kind.HARMLESS])])
        required = np.unique(count_buckets(self.charges).indices)
        features = Features.choose(counts, classes, by_kind(votes, kinds), self.permitted, required)
        vectors = features.vectors(counts[:, features.buckets])
        del counts, classes
        cases = targets[kinds == Kind.CASE]
        rarity = (targets / np.sqrt(np.maximum(cases.sum(axis=0), 8) + 1)).max(axis=1)
        rarity = np.where((rarity > 0) & (kinds != Kind.EXAMPLE), rarity / rarity[kinds == Kind.CASE].mean(), 1)
        importance = rarity * by_kind(_SVM_WEIGHTS, kinds)
        outputs = np.column_stack([targets, self.texts.is_offence[rows]])
        weights = fit_svm(vectors, outputs, importance, passes, self.random, part_of(watch, 0, 0.7))
        weights[:, :-1] *= _SVM_SHARE
        weights[:, :-1] += fit_softmax(vectors, targets, importance, self.random, part_of(watch, 0.7, 1))
        means = normalize(sparse.csr_array(targets.T) @ vectors)
        similarity = (means @ means.T).toarray()
        np.fill_diagonal(similarity, 0)
        written = np.flatnonzero(np.isin(kinds, [Kind.DEFINITION, Kind.EXAMPLE]))
        criminal = criminality.fit(vectors, kinds, self.texts.is_offence[rows])
        keywords = _keywords(vectors[written], targets[written])
        return Scorer(
            self.charges,
            features,
            *quantised(weights),
            cases.T @ cases,
            similarity,
            keywords,
            criminal,
        )

    def fit_second_stage(self, folds: int, groups: Integers, watch: Watcher) -> tuple[Network, Network]:
        """The ranker and the gate. ``groups`` numbers the cases, and those with one number stay in one fold."""
        held = self.hold_out(folds, groups, part_of(watch, 0, 0.75, losses=False))
        seed = int(self.random.integers(2**30))
        updates = 2000 * min(folds, 5)  # Whoever asks for more folds can wait for a better ranker too.
        ranker = Network.fit(
            held.candidate_features, held.correct, held.weights, 48, updates, seed, part_of(watch, 0.75, 0.95)
        )
        # A few cases with no crime must not count as much as the shipped model's thousand.
        weights = np.minimum(by_kind(_GATE_WEIGHTS, held.kinds) / np.bincount(held.kinds)[held.kinds], 30)
        weights[(held.kinds == Kind.KEY_CLAUSES) & (held.correct[:, 0] == 0)] = 0  # It may hold only dates and places.
        is_offence = held.kinds <= Kind.UNLABELLED_OFFENCE
        return ranker, Network.fit(held.text_features, is_offence, weights, 8, 2000, seed, part_of(watch, 0.95, 1))

    def hold_out(self, folds: int, groups: Integers, watch: Watcher) -> _HeldOut:
        """Score each fold with a first stage that was fitted on the others."""
        fold_of = self.everything % folds
        fold_of[: len(groups)] = self.random.permutation(groups.max() + 1)[groups] % folds
        fold_of[len(fold_of) - len(self.sources) :] = fold_of[self.sources]
        fold_of[self.texts.kinds == Kind.DEFINITION] = -1
        used, parts = min(folds, -(-_ENOUGH_HELD_OUT * folds // len(groups))), []
        for fold in range(used):
            stretch = part_of(watch, fold / used, (fold + 1) / used)
            scorer = self.fit_scorer(np.flatnonzero(fold_of != fold), stretch, _FOLD_PASSES)
            parts += _score_held_out(scorer, augmented(self.texts, np.flatnonzero(fold_of == fold), self.random))
            stretch(Step(1))
        return _HeldOut.join(parts)

    def extend(self, base: Scorer, watch: Watcher) -> Scorer:
        """``base``, moved as little as will fit the cases. The primer holds the other charges in place."""
        rows = np.flatnonzero(~np.isin(self.texts.kinds, [Kind.BACKGROUND, Kind.FRAMED, Kind.NO_CRIME_FRAMED]))
        vectors = base.features.vectors(self.counts[rows][:, base.features.buckets])
        kinds, new = self.texts.kinds[rows], len(self.charges) - len(base.charges)
        start = np.insert(base.weights, [-1] * new, 0, axis=1)
        outputs = np.column_stack([self.texts.targets[rows], self.texts.is_offence[rows]])
        importance = by_kind(_SVM_WEIGHTS | {Kind.DEFINITION: 0.3, Kind.EXAMPLE: 0.3, Kind.HARMLESS: 0.3}, kinds)
        weights = fit_svm(vectors, outputs, importance, _ADDING_PASSES, self.random, watch, start)
        cases, (levels, scales) = self.texts.targets[self.texts.kinds == Kind.CASE], quantised(weights)
        return replace(
            base,
            charges=self.charges,
            levels=levels,
            scales=scales,
            criminality=criminality.adjusted(
                base.criminality, vectors, kinds, self.texts.is_offence[rows], self.random
            ),
            co_occurrence=np.pad(base.co_occurrence, (0, new)) + cases.T @ cases,
            similarity=np.pad(base.similarity, (0, new)),
        )


def _keywords(vectors: sparse.csr_array, targets: Floats) -> Keywords:
    """The centroid of each charge's definitions and examples, in which features that many charges use count least."""
    uses = sparse.csr_array(targets.T) @ presence(vectors)
    charges = presence(uses).sum(axis=0)
    rarity = np.log((uses.shape[0] + 2) / (charges + 1)) * (charges > 0) * (charges <= _MOST_SHARING)
    weights = sparse.coo_array(normalize(uses.sqrt().multiply(rarity).tocsr()).multiply(rarity))
    weights.eliminate_zeros()
    places = np.stack([weights.row, weights.col]).astype(np.uint16)
    return Keywords(places, weights.data.astype(np.float32), rarity.astype(np.float32))


def _score_held_out(scorer: Scorer, texts: TrainingSet) -> list[_HeldOut]:
    cases = np.diag(scorer.co_occurrence) + 3
    is_case = np.isin(texts.kinds, [Kind.CASE, Kind.CUT_SHORT])
    usual = np.median(cases[texts.targets[is_case].nonzero()[1]]) if is_case.any() else cases.mean()
    # In a few words there is little to go on, and the primer has every charge alike, so there rare ones count less.
    exponents = np.select([is_case, np.isin(texts.kinds, [Kind.EXAMPLE, Kind.JOINED])], [-_RARITY, _RARITY])
    weights = (texts.targets * (cases / usual) ** exponents[:, None]).max(axis=1)
    weights[texts.kinds == Kind.EXAMPLE] *= 3  # They are few, and they alone are like what users type.
    weights[texts.kinds == Kind.UNLABELLED_OFFENCE] = 0.8  # Or another crime gets the nearest charge.
    parts, start = [], 0
    for batch in batches(texts.texts):
        rows = slice(start, start := start + len(batch))
        found = shortlist(scorer, scorer.margins(Letters.of(batch)))
        correct = np.take_along_axis(texts.targets[rows], found.charges, axis=1)
        parts.append(_HeldOut(found.candidate_features, found.text_features, correct, weights[rows], texts.kinds[rows]))
    return parts
