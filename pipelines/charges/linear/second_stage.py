"""Fit the ranker and the gate, on what the first stage makes of texts that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.charges.linear.fitting import Trainer
from pipelines.charges.linear.network import Network
from pipelines.charges.linear.scorer import Scorer
from pipelines.charges.linear.shortlist import shortlist
from pipelines.charges.linear.training_set import Kind, TrainingSet, augmented, by_kind
from pipelines.charges.text import Floats, Integers, Letters, batches
from pipelines.progress import Step, Watcher, part_of

# Whoever asks for more folds can wait for a better ranker too: these are multiplied by the square of their number.
# Once so many cases have been held out, further folds are skipped.
_HELD_OUT, _UPDATES, _MOST_EFFORT = 1000, 400, 25
# The ranker leans this far from the file's own mix of charges towards an even one, since offices' mixes differ.
_RARITY = 0.2
# The folds only show the ranker what margins look like, so they need not be polished.
_FOLD_PASSES = 3
# The gate's weight, in total, for each kind of text, whatever their numbers.
_GATE_WEIGHTS = {
    Kind.CASE: 5000,
    Kind.CUT_SHORT: 1000,
    Kind.EXAMPLE: 1800,
    Kind.MADE_UP: 2000,
    Kind.KEY_CLAUSES: 300,
    Kind.UNLABELLED_OFFENCE: 300,
    Kind.BURIED: 400,
    Kind.FRAMED: 1200,
    Kind.PROSECUTED: 200,
    Kind.NO_CRIME_FRAMED: 700,
    Kind.NO_CRIME_CASE: 6000,
    Kind.NO_CRIME_MADE_UP: 1000,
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


def fit_second_stage(trainer: Trainer, folds: int, groups: Integers, watch: Watcher) -> tuple[Network, Network]:
    """The ranker and the gate. ``groups`` numbers the cases, and those with one number stay in one fold."""
    effort = min(folds**2, _MOST_EFFORT)
    held = _hold_out(trainer, folds, _HELD_OUT * effort, groups, part_of(watch, 0, 0.75, losses=False))
    seed = int(trainer.random.integers(2**30))
    ranker = Network.fit(
        held.candidate_features, held.correct, held.weights, 48, _UPDATES * effort, seed, part_of(watch, 0.75, 0.95)
    )
    # A few cases with no crime must not count as much as the shipped model's thousand.
    weights = np.minimum(by_kind(_GATE_WEIGHTS, held.kinds) / np.bincount(held.kinds)[held.kinds], 30)
    weights[(held.kinds == Kind.KEY_CLAUSES) & (held.correct[:, 0] == 0)] = 0  # It may hold only dates and places.
    is_offence = held.kinds <= Kind.UNLABELLED_OFFENCE
    return ranker, Network.fit(held.text_features, is_offence, weights, 8, 2000, seed, part_of(watch, 0.95, 1))


def _hold_out(trainer: Trainer, folds: int, most: int, groups: Integers, watch: Watcher) -> _HeldOut:
    """Score each fold with a first stage that was fitted on the others."""
    texts, random, fold_of = trainer.texts, trainer.random, trainer.everything % folds
    fold_of[: len(groups)] = random.permutation(groups.max() + 1)[groups] % folds
    fold_of[len(fold_of) - len(trainer.sources) :] = fold_of[trainer.sources]
    fold_of[texts.kinds == Kind.DEFINITION] = -1
    used, parts = min(folds, -(-most * folds // len(groups))), []
    for fold in range(used):
        stretch = part_of(watch, fold / used, (fold + 1) / used)
        scorer = trainer.fit_scorer(np.flatnonzero(fold_of != fold), stretch, _FOLD_PASSES)
        parts += _score_held_out(scorer, augmented(texts, np.flatnonzero(fold_of == fold), random))
        stretch(Step(1))
    return _HeldOut.join(parts)


def _score_held_out(scorer: Scorer, texts: TrainingSet) -> list[_HeldOut]:
    cases = np.diag(scorer.co_occurrence) + 3
    is_case = np.isin(texts.kinds, [Kind.CASE, Kind.CUT_SHORT])
    usual = np.median(cases[texts.targets[is_case].nonzero()[1]]) if is_case.any() else cases.mean()
    # In a few words there is little to go on, and the primer has every charge alike, so there rare ones count less.
    exponents = np.select([is_case, np.isin(texts.kinds, [Kind.EXAMPLE, Kind.JOINED])], [-_RARITY, _RARITY])
    weights = (texts.targets * (cases / usual) ** exponents[:, None]).max(axis=1)
    weights[texts.kinds == Kind.MADE_UP] *= 0.5  # They are easier than real ones.
    weights[texts.kinds == Kind.EXAMPLE] *= 2  # They are few, and they alone are like what users type.
    weights[texts.kinds == Kind.UNLABELLED_OFFENCE] = 0.8  # Or another crime gets the nearest charge.
    parts, start = [], 0
    for batch in batches(texts.texts):
        rows = slice(start, start := start + len(batch))
        found = shortlist(scorer, scorer.margins(Letters.of(batch)))
        correct = np.take_along_axis(texts.targets[rows], found.charges, axis=1)
        parts.append(_HeldOut(found.candidate_features, found.text_features, correct, weights[rows], texts.kinds[rows]))
    return parts
