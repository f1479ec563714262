"""Grow a CART tree, and choose its size by cross-validation.

scikit-learn grows the tree. Its squared error on a 0/1 outcome is half the Gini index, so one grower
serves plain CART and the guided tree, whose splits follow a stronger model's probabilities.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

from pipelines.lazy import cached_property
from pipelines.risk.learning.additive import Additive, calibrate
from pipelines.risk.learning.features import Feature
from pipelines.risk.learning.splits import folds_of, sample_of
from pipelines.risk.rules.predictor import Rule
from pipelines.tables.cells import Floats, Integers, in_parallel
from pipelines.trees import Node, Tree
from pipelines.trees.pruning import loss_by_size, weakest_links

FOLDS = 5
_SAMPLE_ROWS = 50_000
_GUIDANCE = 0.75
_SHRINKAGE = 150
_LEAST_IN_LEAF = 5
_SMOOTHING = 0.3  # in the logarithm of the size
_SMOOTHED_FROM = 5


@dataclass(frozen=True)
class Grown:
    """An unpruned tree with its pruning sequence, and the cross-validated Brier score of each size."""

    tree: Tree
    needs: Integers
    brier: Floats
    rows: Integers  # the rows that were cross-validated, and their folds
    folds: Integers

    @cached_property
    def best_size(self) -> int:
        """The number of leaves that cross-validation prefers, once each size's error is smoothed by its neighbours'.

        The lowest point of the raw curve is largely the luck of the folds.
        """
        sizes = np.log(np.arange(1, len(self.brier) + 1))
        lowest = int(np.argmin(self.brier))
        if lowest < _SMOOTHED_FROM:  # A curve that falls to a few leaves and then rises has a true corner there.
            return lowest + 1
        smooth = [
            np.polyfit(sizes - size, self.brier, 1, w=np.exp(-((sizes - size) ** 2) / (4 * _SMOOTHING**2)))[1]
            for size in sizes
        ]
        return int(np.argmin(smooth)) + 1

    def pruned(self, leaves: int | None = None) -> Tree:
        """The tree of at most this many leaves."""
        most = leaves or self.best_size
        return self.tree.cut(lambda node: self.needs[node] <= most)

    def probabilities(self, leaves: int | None = None) -> Floats:
        """For each node of the unpruned tree, the probability that its people get after pruning."""
        chance = Rule(tree=self.tree).probabilities
        for node, parent in sorted(self.tree.parents.items()):
            if self.needs[parent] > (leaves or self.best_size):
                chance[node] = chance[parent]
        return chance


def grow(
    features: Sequence[Feature],
    outcome: Integers,
    people: Integers | None,
    *,
    max_leaves: int,
    guided: bool,
    seed: int,
) -> Grown:
    """Grow one tree for each fold and one on all rows. A fold's tree scores its whole pruning sequence."""
    # A sample is enough to choose a size; the tree itself sees every row.
    sample = sample_of(outcome, people, _SAMPLE_ROWS, seed)
    few, few_outcome = [feature.take(sample) for feature in features], outcome[sample]
    folds = folds_of(few_outcome, None if people is None else people[sample], FOLDS, seed)
    teacher = Additive(few, few_outcome, folds) if guided else None

    def probabilities(fold: int | None) -> Floats | None:
        if teacher is None:
            return None
        effects = teacher.fit(without_fold=fold).effects
        score, fitted = teacher.score(effects), folds != fold
        slope, intercept = calibrate(score[fitted], few_outcome[fitted])
        if fold is None and len(sample) < len(outcome):
            score = teacher.score(effects, features)
        return expit(slope * score + intercept)

    unpruned = max_leaves * 3 // 2

    def fit(job: tuple[int | None, Floats | None]) -> Any:
        fold, guide = job
        if fold is None:
            return _Fitted(features, outcome, guide, np.ones(len(outcome), bool), unpruned)
        return _Fitted(few, few_outcome, guide, folds != fold, unpruned).held_out_loss(max_leaves)

    whole, *losses = in_parallel(fit, [(fold, probabilities(fold)) for fold in (None, *range(folds.max() + 1))])
    return Grown(whole.to_tree(), whole.needs, np.sum(losses, axis=0) / len(sample), sample, folds)


class _Fitted:
    """A scikit-learn tree on the ``training`` rows, with each node's probability and pruning order."""

    def __init__(
        self,
        features: Sequence[Feature],
        outcome: Integers,
        guide: Floats | None,
        training: np.ndarray,
        leaves: int,
    ) -> None:
        self.features, self.outcome, self.training = features, outcome, training
        target = outcome if guide is None else _GUIDANCE * guide + (1 - _GUIDANCE) * outcome
        self.places = [_places(feature, target, training) for feature in features]
        inputs = np.empty((len(outcome), len(features)), np.float32, order="F")
        for i, feature in enumerate(features):
            inputs[:, i] = self.places[i].take(feature.answers)
        least = max(_LEAST_IN_LEAF, int(training.sum() ** 0.5 / 3))
        grower = DecisionTreeRegressor(max_leaf_nodes=max(leaves, 2), min_samples_leaf=least, random_state=0)
        self.tree = tree = grower.fit(inputs, target, sample_weight=training.astype(float)).tree_
        self.leaf = tree.apply(inputs)
        pairs = zip(tree.children_left.tolist(), tree.children_right.tolist(), strict=True)
        self.branches = [() if left < 0 else (left, right) for left, right in pairs]
        self.size, self.positive = self._totals(training), self._totals(training * outcome)
        self.needs = weakest_links(self.branches, (tree.impurity * self.size).tolist())
        if guide is None:
            self.value = self._shrunk_rates()
        else:  # The guide's mean, moved towards the observed rate as far as the node's size warrants.
            expected = self._totals(training * guide)
            surprise = (self.positive - expected) / (self.size + _SHRINKAGE)
            self.value = expected / self.size + surprise

    def _shrunk_rates(self) -> Floats:
        """Hierarchical shrinkage (Agarwal et al., 2022): the fewer people a split divides, the less it counts."""
        rates = (self.positive + 0.5) / (self.size + 1)  # Half a person on each side: no leaf claims certainty.
        values, weight = rates.copy(), min(_SHRINKAGE, self.size[0] / 25)
        for node, children in enumerate(self.branches):
            for child in children:
                values[child] = values[node] + (rates[child] - rates[node]) / (1 + weight / self.size[node])
        return values

    def _totals(self, weights: np.ndarray) -> Floats:
        totals = np.bincount(self.leaf, weights, len(self.branches)).astype(float)
        for node in reversed(range(len(self.branches))):
            for child in self.branches[node]:
                totals[node] += totals[child]
        return totals

    def held_out_loss(self, most: int) -> Floats:
        size, positive = self._totals(~self.training), self._totals(~self.training * self.outcome)
        loss = positive * (1 - self.value) ** 2 + (size - positive) * self.value**2
        return loss_by_size(self.branches, self.needs, loss, most)

    def to_tree(self) -> Tree:
        nodes, rows_at = [], {0: np.arange(len(self.outcome))}
        for number, children in enumerate(self.branches):
            rows = rows_at.pop(number)
            counts = (int(self.size[number] - self.positive[number]), int(self.positive[number]))
            node = Node(counts=counts, value=float(self.value[number]))
            if children:
                feature, places = (
                    self.features[self.tree.feature[number]],
                    self.places[self.tree.feature[number]],
                )
                side = (places > self.tree.threshold[number]).astype(int)
                side[np.isnan(places)] = 1 - self.tree.missing_go_to_left[number]
                answers = feature.answers.take(rows)
                has_blanks = bool((answers == feature.question.size).any())
                if not has_blanks:
                    side[-1] = self.size[children[1]] > self.size[children[0]]
                goes_right = side.astype(bool).take(answers)
                rows_at |= {children[0]: rows.compress(~goes_right), children[1]: rows.compress(goes_right)}
                sides = sorted(set(side[:-1].tolist()))
                question = feature.question.merged([sides.index(s) for s in side[:-1]])
                to = [children[s] for s in (*(sides if question.size == len(sides) else sides * 2), side[-1])]
                assumed = () if has_blanks else (question.size,)
                node = node.model_copy(update={"question": question, "children": tuple(to), "assumed": assumed})
            nodes.append(node)
        return Tree(nodes=tuple(nodes))


def _places(feature: Feature, target: np.ndarray, training: np.ndarray) -> Floats:
    """Each answer's place on the line that the tree cuts: its own order, or by outcome rate.

    Where answers have no order, a blank is one more answer. Elsewhere it may go to either side.
    """
    if feature.ordered or feature.question.size <= 2:
        return np.array([*range(feature.question.size), np.nan])
    mean = target[training].mean()
    rate = feature.totals(training * (target - mean)) / (feature.totals(training) + _LEAST_IN_LEAF)
    return np.argsort(np.argsort(rate, kind="stable")).astype(float)
