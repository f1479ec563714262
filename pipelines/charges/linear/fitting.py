"""Fit the first stage, and fit the ranker on its out-of-fold scores."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pipelines.charges.linear.features import Features, count_buckets
from pipelines.charges.linear.gists import gists
from pipelines.charges.linear.lessons import Kind, Lessons, practice
from pipelines.charges.linear.ranker import Ranker, fit_gate, fit_network, shortlist
from pipelines.charges.linear.scorer import Scorer
from pipelines.charges.linear.svm import fit_svm
from pipelines.charges.text import Floats, Integers, Letters, batches
from pipelines.progress import Step, Watcher, part_of

# Beyond this many held-out cases the ranker learns nothing more, so further folds are skipped.
_ENOUGH_PRACTICE = 30_000
# The ranker leans this far from the file's own mix of charges towards an even one, since offices' mixes differ.
_RARITY = 0.2
# The folds only show the ranker what scores look like, so they need not be polished.
_PASSES, _FOLD_PASSES = 6, 4
_IMPORTANCE = {Kind.CASE: 1, Kind.LEGAL: 1.5, Kind.EVERYDAY: 3, Kind.HARMLESS: 3, Kind.BACKGROUND: 0.8, Kind.GIST: 0.3}
# The gate's say, in total, for each kind of text, whatever their numbers.
_GATE_SHARES = {
    Kind.CASE: 5000,
    Kind.EVERYDAY: 600,
    Kind.GIST: 600,
    Kind.BURIED: 200,
    Kind.HARMLESS: 400,
    Kind.BACKGROUND: 300,
    Kind.LONG_BACKGROUND: 200,
}


class Course:
    """Lessons whose character pairs are counted once, for all the fits that use them."""

    def __init__(self, lessons: Lessons, charges: Sequence[str], random: np.random.Generator) -> None:
        self.charges, self.random = charges, random
        counts, cases = count_buckets(lessons.texts), int((lessons.kinds == Kind.CASE).sum())
        short, self.gist_sources = gists(lessons.texts[:cases], counts[:cases], lessons.targets[:cases], random)
        self.lessons = lessons.extended(Kind.GIST, short, lessons.targets[self.gist_sources])
        self.counts = sparse.vstack([counts, count_buckets(short)], format="csr") if short else counts

    def fit_scorer(self, rows: Integers, watch: Watcher, passes: int = _PASSES) -> Scorer:
        """The first stage, from some of the lessons."""
        counts, targets, kinds = self.counts[rows], self.lessons.targets[rows], self.lessons.kinds[rows]
        # A word from the primer is worth keeping even if it occurs only there.
        votes = np.where(np.isin(kinds, [Kind.CASE, Kind.BACKGROUND]), np.float32(1), np.float32(2))
        votes[kinds == Kind.GIST] = 0  # Its case has been counted.
        features = Features.choose(counts, targets, votes, np.unique(count_buckets(self.charges).indices))
        vectors = features.vectors(counts[:, features.buckets])
        del counts
        cases, is_offence = targets[kinds == Kind.CASE], targets.any(axis=1)
        rarity = (targets / np.sqrt(cases.sum(axis=0) + 1)).max(axis=1)
        importance = np.where(is_offence, rarity / rarity[kinds == Kind.CASE].mean(), 1)
        importance *= np.array(list(_IMPORTANCE.values()))[kinds]
        weights = fit_svm(vectors, np.column_stack([targets, is_offence]), importance, passes, self.random, watch)
        scales = np.abs(weights).max(axis=1) / np.float32(127) + np.float32(1e-12)
        means = (sparse.csr_array(targets.T) @ vectors).toarray()
        means /= np.linalg.norm(means, axis=1, keepdims=True) + 1e-9
        alike = means @ means.T
        np.fill_diagonal(alike, 0)
        levels = np.rint(weights / scales[:, None]).astype(np.int8)
        return Scorer(self.charges, features, levels, scales, cases.T @ cases, alike)

    def fit_ranker(self, folds: int, groups: Integers, watch: Watcher) -> Ranker:
        """The second stage. ``groups`` numbers the cases, and those with one number stay in one fold."""
        kinds = self.lessons.kinds
        fold_of = np.arange(len(kinds)) % folds
        fold_of[: len(groups)] = self.random.permutation(groups.max() + 1)[groups] % folds
        fold_of[kinds == Kind.GIST] = fold_of[self.gist_sources]
        fold_of[kinds == Kind.LEGAL] = -1
        used = min(folds, -(-_ENOUGH_PRACTICE * folds // len(groups)))
        parts: list[tuple[Floats, Floats, Floats, Floats, Integers]] = []
        for fold in range(used):
            stretch = part_of(watch, 0.75 * fold / used, 0.75 * (fold + 1) / used, losses=False)
            scorer = self.fit_scorer(np.flatnonzero(fold_of != fold), stretch, _FOLD_PASSES)
            tasks = practice(self.lessons, np.flatnonzero(fold_of == fold), self.random)
            found = [shortlist(scorer, scorer.read(Letters.of(texts))) for texts in batches(tasks.texts)]
            correct = np.take_along_axis(tasks.targets, np.concatenate([f.charges for f in found]), axis=1)
            clues, signs = np.concatenate([f.clues for f in found]), np.concatenate([f.signs for f in found])
            cases = np.diag(scorer.together) + 3
            rarity = (tasks.targets * (cases / np.median(cases[tasks.targets.nonzero()[1]])) ** -_RARITY).max(axis=1)
            # In a few words there is little to go on, so there a rare charge should stay unlikely.
            rarity = np.where(np.isin(tasks.kinds, [Kind.CASE, Kind.CUT_SHORT]), rarity, rarity > 0)
            parts.append((clues, correct, signs, rarity, tasks.kinds))
            stretch(Step(1))
        clues, correct, signs, rarity, kinds = map(np.concatenate, zip(*parts, strict=True))
        is_offence = rarity > 0
        seed = int(self.random.integers(2**30))
        updates = 2000 * min(folds, 5)  # Whoever asks for more folds can wait for a better ranker too.
        network = fit_network(
            clues[is_offence], correct[is_offence], rarity[is_offence], updates, seed, part_of(watch, 0.75, 1)
        )
        shares = np.array([_GATE_SHARES.get(kind, 0) for kind in Kind])[kinds] / np.bincount(kinds)[kinds]
        shares[(kinds == Kind.GIST) & (correct[:, 0] == 0)] = 0  # It may hold only dates and places.
        return Ranker(*(array.astype(np.float32) for array in network + fit_gate(signs, is_offence, shares)))
