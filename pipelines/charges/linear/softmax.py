"""Softmax regression, in which the charges compete. The SVMs judge each alone, and the two err differently.

It sees half of each text's features at a time, so that a rare charge cannot rest on the accidents of its few cases.
"""

import numpy as np
from scipy import sparse

from pipelines.charges.text import Floats
from pipelines.progress import Step, Watcher

_BLOCK, _PASSES = 256, 3
_RATE, _KEPT = 0.3, 0.5
_LOGITS = 25  # for one unit of score
# This share of how common a charge is goes into its intercept, which is dropped: the ranker knows it anyway.
_PRIOR = 0.6


def fit_softmax(
    vectors: sparse.csr_array, targets: Floats, importance: Floats, random: np.random.Generator, watch: Watcher
) -> Floats:
    """Weights, features x charges, from the texts that have a charge. Fitted by Adagrad, with one rate a feature."""
    weights = np.zeros((vectors.shape[1], targets.shape[1]), np.float32)
    squares = np.full(len(weights), 0.1, np.float32)
    intercepts = (_PRIOR * np.log(np.minimum(importance, 1) @ targets + 5)).astype(np.float32)
    charged, emphasis = np.flatnonzero(targets.any(axis=1)), (importance**0.75).astype(np.float32)
    for number in range(_PASSES):
        for rows in np.array_split(random.permutation(charged), len(charged) // _BLOCK + 1):
            part = vectors[rows]
            part.data *= (random.random(part.nnz, np.float32) < _KEPT) / np.float32(_KEPT)
            part.eliminate_zeros()
            used = np.flatnonzero(np.bincount(part.indices, minlength=len(weights)))
            part, own = part.tocsc()[:, used], weights.take(used, axis=0)
            slopes = rivalry_slopes(_LOGITS * (part @ own) + intercepts, targets[rows]) * emphasis[rows, None]
            gradient = part.T @ slopes
            squares[used] += np.einsum("fc,fc->f", gradient, gradient)
            gradient *= (_RATE * (1 - number / _PASSES) / np.sqrt(squares[used]))[:, None]
            weights[used] = np.subtract(own, gradient, out=own)
            watch(Step(number / _PASSES))
    return weights


def rivalry_slopes(logits: Floats, targets: Floats) -> Floats:
    """The gradient of a loss in which each true charge competes with the false ones, but not with another true one."""
    odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -25))
    false = odds * (1 - targets)
    against = false.sum(axis=1, keepdims=True) + np.float32(1e-12)
    missed = targets * against / (against + odds)
    slopes = false / against * missed.sum(axis=1, keepdims=True) - missed
    return slopes * (np.abs(slopes) > 1e-8)  # Smaller ones would end as subnormal numbers, which are slow.
