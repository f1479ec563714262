"""A smooth additive model of the outcome. The card is cut down from it, and the guided tree imitates it.

Each feature's effect is a straight line along its answers, plus bends and a blank's own effect, all
shrunk towards nothing. The fit is a Bayesian ridge regression that stands in for a logistic one, so
after one pass over the rows, folds and choices of features cost only small matrix operations.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import brentq
from scipy.special import expit, logit

from pipelines.lazy import cached_property
from pipelines.risk.learning.factors import directions_of
from pipelines.risk.learning.features import Feature
from pipelines.tables.cells import Floats, Integers

_MOST_FEATURES = 60
_BENDS = 8
_BEND_SIZE = 0.55
_ROUNDS = 4
_POOLING = 1.5
_VARIANCE = 0.02  # of one shape's weight, before the data are seen
_VARIANCE_WEIGHT = 10.0  # as many shapes as that belief is worth
_SHARED_MEAN, _SHARED_VARIANCE = 0.5, 0.06  # the known factors' common effect
_KNOWN_ODDS = 2.5  # the log of the odds that a known factor has an effect, before the data are seen
_OTHER_EFFECTS = 3.0  # how many other columns are expected to have one, however many there are
_ALONE = 0.07  # the prior variance of a shape's weight in a model of one column
_STIFFNESS = 100.0
_SLOPE_PENALTY = 0.1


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


def calibrate(score: Floats, outcome: Integers, expected: Floats | None = None) -> tuple[float, float]:
    """The slope and intercept that turn a score into log-odds for new people.

    A score fits its own rows better than it will fit others, most of all once its columns were chosen on them. The
    whole additive model's score, ``expected``, is shrunk to what will hold, so the slope is cut to agree with that.
    """
    if outcome.min() == outcome.max():
        return 1.0, 3.0 if outcome[0] else -3.0
    centred, rate = score - score.mean(), float(outcome.mean())
    linear = (centred @ (score if expected is None else expected)) / max(centred @ centred, 1e-9)
    rows = slice(None, None, -(-len(outcome) // 30_000) if outcome.sum() > 5000 else 1)
    slope = max(linear * _curvature(score[rows], outcome[rows]), 0.0)
    spread = slope * centred[rows]
    ends = logit(rate) - spread.max() - 0.01, logit(rate) - spread.min() + 0.01
    intercept = brentq(lambda shift: expit(spread + shift).mean() - rate, *ends, xtol=1e-5)
    return float(slope), float(intercept - slope * score.mean())


def _curvature(score: Floats, outcome: Integers) -> float:
    """How much steeper a logistic line is than the linear one that stands in for it. With few rows, hardly at all."""
    centred, rate = score - score.mean(), outcome.mean()
    if (seen := centred @ outcome) <= 1e-9 or not 0 < rate < 1:
        return 1.0
    linear = seen / (rate * (1 - rate)) / (centred @ centred)
    return float(1 + (_logistic_slope(centred, outcome) / linear - 1) / (1 + _STIFFNESS / seen))


def _logistic_slope(centred: Floats, outcome: Integers) -> float:
    """By Newton's method, lightly shrunk. A tree needs six of these, and a general solver takes most of its time."""
    design, penalty = np.vstack([centred, np.ones(len(centred))]), np.array([_SLOPE_PENALTY, 1e-9])
    weights = np.array([0.0, logit(outcome.mean())])
    for _step in range(30):
        chance = expit(weights @ design)
        curvature = design * (chance * (1 - chance)) @ design.T + np.diag(penalty)
        step = np.linalg.solve(curvature, design @ (outcome - chance) - penalty * weights)
        weights += step / max(1, np.abs(step @ design).max() / 4)  # A full step can overshoot with rare outcomes.
        if np.abs(step).max() < 1e-3:
            break
    return max(float(weights[0]), 0.0)


def _position(feature: Feature) -> Floats:
    """Each ordered answer's place from 0 to 1: half by its rank among the rows, half by its number."""
    size, counts = feature.question.size, feature.totals()[:-1]
    if size == 2:
        return np.array([0.25, 0.75])
    return ((np.cumsum(counts) - counts / 2) / max(counts.sum(), 1) + np.linspace(0, 1, size)) / 2


def _shapes(feature: Feature, position: Floats, direction: Floats) -> tuple[Floats, Floats]:
    """The shapes that an effect is a sum of, centred over the rows, and their weights that give ``direction``."""
    size, counts = feature.question.size, feature.totals()
    if feature.ordered and size > 2:
        knots = np.interp(np.linspace(0, size - 1, min(size, _BENDS + 1)), np.arange(size), position)
        bends = np.clip((position[:, None] - knots[:-1]) / np.diff(knots), 0, 1) * np.sqrt(np.diff(knots))
        shapes = np.column_stack([position * 3, bends * 3 * _BEND_SIZE])
        expected = np.diff(direction[[0, -1]]) / np.ptp(position * 3)
    elif size == 2:
        shapes, expected = np.array([[0], [1.5]]), np.diff(direction) / 1.5
    else:
        shapes, expected = np.eye(size), direction
    shapes = np.vstack([shapes, counts[:-1] @ shapes / max(counts[:-1].sum(), 1)])
    if counts[-1]:
        shapes = np.column_stack([shapes, np.arange(size + 1) == size])
    return shapes - counts @ shapes / counts.sum(), np.pad(expected, (0, shapes.shape[1] - len(expected)))


@dataclass(frozen=True)
class Fit:
    """By feature: each answer's log-odds effect, and the log of the odds that there is any effect at all."""

    effects: dict[int, Floats]
    support: Callable[[int], float]


def _log_density(mean: Floats, covariance: Floats) -> float:
    """A normal distribution's at 0, up to a constant. Its fall from prior to posterior is the Bayes factor."""
    return -float(mean @ np.linalg.solve(covariance, mean) + np.linalg.slogdet(covariance)[1]) / 2


class Additive:
    """The model on some training rows, which may be divided into folds."""

    def __init__(self, features: Sequence[Feature], outcome: Integers, folds: Integers | None = None) -> None:
        self.features = list(features)
        self.rate = float(outcome.mean())
        positions = [_position(feature) for feature in features]
        self._shapes, expected = zip(
            *map(_shapes, features, positions, directions_of(features, positions)), strict=True
        )
        self._expected = np.concatenate(expected)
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

    def fit(self, *, without_fold: int | None = None, using: Sequence[int] | None = None) -> Fit:
        """The effects of the features in use."""
        kept = np.arange(len(self._gram)) != without_fold
        using = range(len(self.features)) if using is None else using
        columns = np.flatnonzero(np.isin(self._owner, using))
        gram, moment = self._gram[kept].sum(axis=0)[np.ix_(columns, columns)], self._moment[kept].sum(axis=0)[columns]
        owner, expected = self._owner[columns], self._expected[columns]
        # The last unknown is the known factors' common effect, and the others are departures from it.
        pull = gram @ expected
        gram = np.block([[gram, pull[:, None]], [pull, expected @ pull]])
        moment = np.append(moment, expected @ moment + _SHARED_MEAN / _SHARED_VARIANCE)
        variance = np.full(len(self.features), _VARIANCE)
        for _round in range(_ROUNDS):
            prior = np.append(variance[owner], _SHARED_VARIANCE)
            inverse = cho_solve(cho_factor(gram + np.diag(1 / prior)), np.eye(len(prior)))
            solved = inverse @ moment
            # MacKay's update of each feature's prior variance, drawn towards that of all the features.
            squares = np.bincount(owner, solved[:-1] ** 2, len(variance))
            settled = np.bincount(owner, (1 - np.diag(inverse) / prior)[:-1], len(variance))
            shared = (squares.sum() + _VARIANCE * _VARIANCE_WEIGHT) / (settled.sum() + _VARIANCE_WEIGHT)
            variance = (squares + _POOLING * shared) / (settled + _POOLING)
        weights = solved[:-1] + solved[-1] * expected

        def support(i: int) -> float:
            own = np.flatnonzero(owner == i)
            both, mix = np.append(own, -1), np.column_stack([np.eye(len(own)), expected[own]])
            before = _log_density(_SHARED_MEAN * expected[own], mix * prior[both] @ mix.T)
            after = _log_density(weights[own], mix @ inverse[np.ix_(both, both)] @ mix.T)
            return max(before - after, self._alone[i]) + (_KNOWN_ODDS if expected[own].any() else self._other_odds)

        return Fit({i: self._shapes[i] @ weights[owner == i] for i in using}, support)

    @cached_property
    def _alone(self) -> Floats:
        """Each feature's log Bayes factor on its own. Columns that say the same thing hide one another's otherwise."""
        gram, moment, factors = self._gram.sum(axis=0), self._moment.sum(axis=0), []
        for i in range(len(self.features)):
            own = np.flatnonzero(self._owner == i)
            prior = np.eye(len(own)) * _ALONE
            covariance = np.linalg.inv(gram[np.ix_(own, own)] + np.linalg.inv(prior))
            factors.append(_log_density(np.zeros(len(own)), prior) - _log_density(covariance @ moment[own], covariance))
        return np.array(factors)

    @cached_property
    def _other_odds(self) -> float:
        """The log-odds that a column which is no known factor has an effect, judged by how many seem to."""
        factors, odds = self._alone[np.bincount(self._owner, self._expected != 0) == 0], 0.0
        for _round in range(30):
            real = expit(factors + odds).sum()
            odds = float(np.log((real + _OTHER_EFFECTS) / (len(factors) - real + 0.5 + len(factors) / 2.5)))
        return odds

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
