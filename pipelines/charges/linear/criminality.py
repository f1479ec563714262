"""Two more SVMs, for the gate: a criminal matter against a civil or harmless one, in whole cases and in brief texts.

One SVM for both would learn from brief harmless texts to doubt the everyday words of a real case.
An office has few cases that are no crime, if any, so its model borrows the shipped model's two.
"""

from functools import cache

import numpy as np
from safetensors import safe_open
from scipy import sparse

from pipelines.charges.linear.features import Features
from pipelines.charges.linear.svm import fit_svm
from pipelines.charges.linear.training_set import Kind, by_kind
from pipelines.charges.samples import SHIPPED
from pipelines.charges.text import Floats, Integers
from pipelines.progress import unwatched

_IMPORTANCE: list[dict[Kind, float]] = [
    {
        Kind.CASE: 0.5,
        Kind.NO_CRIME_CASE: 2,
        Kind.MADE_UP: 0.3,
        Kind.NO_CRIME_MADE_UP: 1,
        Kind.FRAMED: 1,
        Kind.NO_CRIME_FRAMED: 1,
        Kind.BACKGROUND: 0.05,
    },
    {
        Kind.EXAMPLE: 2,
        Kind.MADE_UP: 0.5,
        Kind.NO_CRIME_MADE_UP: 2,
        Kind.UNLABELLED_OFFENCE: 2,
        Kind.KEY_CLAUSES: 0.2,
        Kind.HARMLESS: 5,
        Kind.FRAMED: 1,
        Kind.NO_CRIME_FRAMED: 1,
        Kind.NO_CRIME_EXCERPT: 0.2,
        Kind.BACKGROUND: 0.3,
    },
]
# An office's cases may be whole or brief, so they correct both. The primer's keep crimes alone from tipping them.
_ADDED = {Kind.CASE: 0.3, Kind.NO_CRIME_CASE: 4, Kind.NO_CRIME_MADE_UP: 1}
_BORROWED_FEATURES = 6000


def fit(vectors: sparse.csr_array, kinds: Integers, is_offence: np.ndarray) -> Floats:
    """Weights, (features + 1) x 2. The last row is the intercepts."""
    from sklearn.svm import LinearSVC

    columns = []
    for importance in (by_kind(weights, kinds) for weights in _IMPORTANCE):
        rows = np.flatnonzero(importance)
        svm = LinearSVC(tol=0.1, dual=True, random_state=0).fit(vectors[rows], is_offence[rows], importance[rows])
        columns.append(np.append(svm.coef_[0], svm.intercept_))
    return np.column_stack(columns).astype(np.float32)


@cache
def _shipped() -> tuple[Integers, Floats, Floats]:
    """Its buckets, their weights whatever a model's own emphasis, and the intercepts."""
    with safe_open(SHIPPED, "numpy") as file:
        buckets, emphasis, weights = map(file.get_tensor, ("buckets", "emphasis", "criminality"))
    return buckets, weights[:-1] * emphasis[:, None], weights[-1]


def borrowed_buckets() -> Integers:
    """Those that a model must keep if `borrowed` is to work in it."""
    buckets, slopes, _ = _shipped()
    return buckets[np.argsort(-np.abs(slopes).sum(axis=1), kind="stable")[:_BORROWED_FEATURES]]


def borrowed(features: Features) -> Floats:
    """The shipped model's weights, for another model's features."""
    buckets, slopes, intercepts = _shipped()
    _, own, theirs = np.intersect1d(features.buckets, buckets, return_indices=True)
    weights = np.zeros((len(features.buckets) + 1, 2), np.float32)
    weights[own], weights[-1] = slopes[theirs] / features.weights[own, None], intercepts
    return weights


def adjusted(
    start: Floats, vectors: sparse.csr_array, kinds: Integers, is_offence: np.ndarray, random: np.random.Generator
) -> Floats:
    """``start``, moved as little as will fit an office's cases."""
    rows = np.flatnonzero(by_kind(_ADDED, kinds))
    constant = np.ones((len(rows), 1), np.float32)
    # The constant is kept small, or every case would mostly move the intercepts.
    inputs, weights = sparse.hstack([vectors[rows], constant / 10], format="csr"), start.copy()
    weights[-1] *= 10
    targets = constant * is_offence[rows, None].repeat(2, axis=1)
    weights = fit_svm(inputs, targets, by_kind(_ADDED, kinds[rows]), 4, random, unwatched, weights, others=-1)
    weights[-1] /= 10
    return weights
