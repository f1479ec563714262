"""A smooth additive model of the outcome. The card is cut down from it, and the guided tree imitates it.

Each feature's effect is a straight line along its answers, plus bends and a blank's own effect, all
shrunk towards nothing. The fit is a Bayesian ridge regression that stands in for a logistic one, so
after one pass over the rows, folds and choices of features cost only small matrix operations.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from pipelines.risk.learning.features import Feature
from pipelines.scorecards.fitting import fit_ordinal
from pipelines.tables.cells import Floats, Integers

_MOST_FEATURES = 60
_BENDS = 8
_BEND_SIZE = 0.45
_ROUNDS = 4
_POOLING = 1.0
_STIFFNESS = 30.0


def strongest(features: Sequence[Feature], outcome: Integers, most: int = _MOST_FEATURES) -> list[Feature]:
    """The features that say most about the outcome on their own, in their given order."""
    if len(features) <= most:
        return list(features)
    centred = (outcome - outcome.mean()) / outcome.std()

    def strength(feature: Feature) -> float:
        counts, sums = feature.totals(), feature.totals(centred)
        if feature.ordered:  # the best single cut
            left, below = np.cumsum(counts), np.cumsum(sums)
            return float((below**2 / np.maximum(left * (1 - left / left[-1]), 1)).max())
        return float((sums**2 / np.maximum(counts, 1)).sum() - np.count_nonzero(counts) + 2)

    chosen = np.argsort([-strength(feature) for feature in features], kind="stable")[:most]
    return [features[i] for i in sorted(chosen)]


def calibrate(score: Floats, outcome: Integers) -> tuple[float, float]:
    """The slope and intercept that turn a score into log-odds. With few rows the slope stays near 1."""
    if outcome.min() == outcome.max():
        return 1.0, 3.0 if outcome[0] else -3.0
    rows = slice(None, None, -(-len(outcome) // 100_000) if outcome.sum() > 5000 else 1)
    (slope,), (cutoff,) = fit_ordinal(
        score[rows, None], outcome[rows], _STIFFNESS, prior=np.ones(1), rising=np.ones(1, bool)
    )
    return float(slope), -float(cutoff)


def _shapes(feature: Feature) -> Floats:
    """The shapes that an effect is a sum of: answers by shapes, centred over the rows."""
    size, counts = feature.question.size, feature.totals()
    if feature.ordered and size > 2:
        rank = (np.cumsum(counts[:-1]) - counts[:-1] / 2) / max(counts[:-1].sum(), 1)
        position = (rank + np.linspace(0, 1, size)) / 2
        knots = np.interp(np.linspace(0, size - 1, min(size, _BENDS + 1)), np.arange(size), position)
        bends = np.clip((position[:, None] - knots[:-1]) / np.diff(knots), 0, 1) * np.sqrt(np.diff(knots))
        shapes = np.column_stack([position * 3, bends * 3 * _BEND_SIZE])
    else:
        shapes = np.eye(size)[:, 1:] * 1.5 if size == 2 else np.eye(size)
    shapes = np.vstack([shapes, counts[:-1] @ shapes / max(counts[:-1].sum(), 1)])
    if counts[-1]:
        shapes = np.column_stack([shapes, np.arange(size + 1) == size])
    return shapes - counts @ shapes / counts.sum()


class Additive:
    """The model on some training rows, which may be divided into folds."""

    def __init__(self, features: Sequence[Feature], outcome: Integers, folds: Integers | None = None) -> None:
        self.features = list(features)
        self.rate = float(outcome.mean())
        self._shapes = [_shapes(feature) for feature in features]
        self._owner = np.repeat(np.arange(len(features)), [shapes.shape[1] for shapes in self._shapes])
        weight = self.rate * (1 - self.rate)
        folds = np.zeros(len(outcome), int) if folds is None else folds
        width = len(self._owner)
        self._gram = np.zeros((folds.max() + 1, width, width))
        self._moment = np.zeros((folds.max() + 1, width))
        narrow = [shapes.astype(np.float32) for shapes in self._shapes]
        for fold in range(folds.max() + 1):
            rows = np.flatnonzero(folds == fold)
            for start in range(0, len(rows), 10_000):
                part = rows[start : start + 10_000]
                design = np.hstack([s.take(f.answers[part], axis=0) for s, f in zip(narrow, features, strict=True)])
                self._gram[fold] += weight * (design.T @ design)
                self._moment[fold] += (outcome[part] - self.rate).astype(np.float32) @ design

    def fit(self, *, without_fold: int | None = None, using: Sequence[int] | None = None) -> dict[int, Floats]:
        """The log-odds effect of each answer of each feature in use."""
        kept = np.arange(len(self._gram)) != without_fold
        using = range(len(self.features)) if using is None else using
        columns = np.flatnonzero(np.isin(self._owner, using))
        gram, moment = (
            self._gram[kept].sum(axis=0)[np.ix_(columns, columns)],
            self._moment[kept].sum(axis=0)[columns],
        )
        owner = self._owner[columns]
        variance = np.full(len(self.features), 0.03)
        for _round in range(_ROUNDS):
            inverse = cho_solve(cho_factor(gram + np.diag(1 / variance[owner])), np.eye(len(owner)))
            weights = inverse @ moment
            # MacKay's update of each feature's prior variance, drawn towards that of all the features.
            squares = np.bincount(owner, weights**2, len(variance))
            settled = np.bincount(owner, 1 - np.diag(inverse) / variance[owner], len(variance))
            shared = (squares.sum() + 0.03) / (settled.sum() + 1)
            variance = (squares + _POOLING * shared) / (settled + _POOLING)
        return {i: self._shapes[i] @ weights[owner == i] for i in using}

    def score(self, effects: dict[int, Floats], features: Sequence[Feature] | None = None) -> Floats:
        """The summed effects for the training rows, or for other rows of the same features."""
        features = features or self.features
        return np.sum([effect.take(features[i].answers) for i, effect in effects.items()], axis=0)

    def chance(self, effects: dict[int, Floats], outcome: Integers) -> Floats:
        """The training rows' probabilities."""
        score = self.score(effects)
        slope, intercept = calibrate(score, outcome)
        return expit(slope * score + intercept)

    def importance(self, effects: dict[int, Floats]) -> dict[int, float]:
        """How much each feature moves the score: the variance of its effect."""
        return {i: float(np.average(e**2, weights=self.features[i].totals())) for i, e in effects.items()}
