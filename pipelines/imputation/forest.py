"""A random forest that predicts one column from the others, kept as plain arrays so that it can be saved."""

from dataclasses import dataclass

import numpy as np

from pipelines.tables.cells import Floats

_TREES = 24
_MOST_ROWS = 8000
_MOST_ANSWERS = 24
_BLANK = -1e30  # below every value, so that one split sets the blanks apart


@dataclass(frozen=True)
class Forest:
    """All trees' nodes in one list. A leaf is its own child.

    ``links`` holds each node's input, left child and right child. ``votes`` holds its share of each
    of ``answers``, or its mean if there are none.
    """

    roots: np.ndarray
    links: np.ndarray
    thresholds: np.ndarray
    votes: np.ndarray
    answers: np.ndarray

    def is_whole(self, inputs: int, answers: int) -> bool:
        """Whether every index is in range and every walk ends, as a loaded forest must show."""
        nodes = np.arange(self.thresholds.size)
        shapes = (
            self.links.shape,
            self.thresholds.shape,
            self.votes.shape,
            self.roots.ndim,
            self.answers.ndim,
        )
        if shapes != ((len(nodes), 3), (len(nodes),), (len(nodes), self.answers.size or 1), 1, 1):
            return False
        feature, children = self.links[:, 0], self.links[:, 1:]
        return bool(
            self.links.dtype == self.roots.dtype == np.int32
            and 0 < len(self.roots) <= 200
            and self.answers.size <= _MOST_ANSWERS
            and np.isin(self.roots, nodes).all()
            and np.isin(self.answers, np.arange(answers)).all()
            and ((feature >= 0) & (feature < inputs)).all()
            and ((children >= nodes[:, None]) & (children < len(nodes))).all()
        )

    def predict(self, inputs: Floats) -> Floats:
        """The likeliest answer, or the mean value, for each row."""
        inputs = _without_blanks(inputs)
        total = np.zeros((len(inputs), self.votes.shape[1]))
        rows = np.arange(len(inputs))
        for root in self.roots:
            node, before = np.full(len(inputs), root), None
            while not np.array_equal(node, before):  # type: ignore[arg-type]
                right = inputs[rows, self.links[node, 0]] > self.thresholds[node]
                node, before = self.links[node, 1 + right], node
            total += self.votes[node]
        return self.answers[total.argmax(axis=1)] if len(self.answers) else total[:, 0] / len(self.roots)


def fit_forest(inputs: Floats, target: Floats, *, is_category: bool) -> Forest:
    """Fit on the rows whose ``target`` is known."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    known = ~np.isnan(target)
    if is_category:
        answers, counts = np.unique(target[known], return_counts=True)
        known = np.isin(target, answers[np.argsort(-counts, kind="stable")[:_MOST_ANSWERS]])
    rows = np.random.default_rng(0).permutation(np.flatnonzero(known))[:_MOST_ROWS]
    forest = (RandomForestClassifier if is_category else RandomForestRegressor)(
        _TREES,
        min_samples_leaf=5,
        max_depth=10,
        max_features=0.3,
        max_samples=min(len(rows), 2500),
        random_state=0,
    ).fit(_without_blanks(inputs[rows]), target[rows])
    trees = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    links = []
    for root, tree in zip(roots, trees, strict=True):
        children = np.column_stack([tree.children_left, tree.children_right])
        children = np.where(children < 0, np.arange(tree.node_count)[:, None], children)
        links.append(np.column_stack([np.maximum(tree.feature, 0), root + children]))
    return Forest(
        roots=roots.astype(np.int32),
        links=np.concatenate(links).astype(np.int32),
        thresholds=np.concatenate([tree.threshold for tree in trees]),
        votes=np.concatenate([tree.value[:, 0] for tree in trees]).astype(np.float16 if is_category else float),
        answers=forest.classes_ if is_category else np.empty(0),
    )


def _without_blanks(inputs: Floats) -> np.ndarray:
    return np.clip(np.nan_to_num(inputs, nan=_BLANK), _BLANK, -_BLANK).astype(np.float32)
