"""Linear support vector machines for all charges at once.

scikit-learn fits one charge at a time, and so reads the data hundreds of times. Here each small block of
cases improves every charge's weights together (block coordinate ascent on the dual of the squared hinge).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipelines.charges.text import Floats, Integers
from pipelines.progress import Losses, Step, Watcher

_BLOCK = 128
_STEPS = 12
_PENALTY = 0.4


@dataclass
class _Block:
    used: Integers  # the features that these cases have
    vectors: sparse.csc_array  # cases x used features
    kernel: Floats  # cases x cases
    penalty: Floats  # cases x 1
    positive: np.ndarray  # cases x charges
    duals: Floats  # cases x charges

    def improve(self, weights: Floats, others: float) -> float:
        """Update the weights for this block's cases, and return the loss that they had before."""
        signs = np.where(self.positive, np.float32(1), np.float32(-1))
        own = weights.take(self.used, axis=0)
        shortfall = np.where(self.positive, np.float32(1), np.float32(others)) - self.vectors @ own
        goal = shortfall + self.kernel @ self.duals
        curvature = self.kernel + np.diag(self.penalty[:, 0])
        step = 1 / curvature.sum(axis=1, keepdims=True)
        duals = ahead = self.duals
        for turn in range(_STEPS):  # projected gradient with momentum
            moved = np.maximum((ahead + step * (goal - curvature @ ahead)) * signs, 0) * signs
            duals, ahead = moved, moved + np.float32(turn / (turn + 3)) * (moved - duals)
        own += self.vectors.T @ (duals - self.duals)
        weights[self.used] = own
        self.duals = duals
        return float(np.square(np.maximum(shortfall * signs, 0)).sum())


def fit_svm(
    vectors: sparse.csr_array,
    targets: Floats,
    importance: Floats,
    passes: int,
    random: np.random.Generator,
    watch: Watcher,
    start: Floats | None = None,
    others: float = -0.05,
) -> Floats:
    """Weights, features x charges, for non-negative ``vectors`` and ``targets`` of 0 and 1.

    A case should score at least 1 for its charges, and at most ``others`` for the rest.
    The penalty is on their distance from ``start``, which is overwritten, or else from zero.
    """
    blocks = []
    for rows in np.array_split(random.permutation(len(targets)), -(-len(targets) // _BLOCK)):
        part, penalty = vectors[rows].tocsc(), (_PENALTY / importance[rows, None]).astype(np.float32)
        used = np.flatnonzero(np.diff(part.indptr)).astype(np.int32)
        duals = np.zeros((len(rows), targets.shape[1]), np.float32)
        blocks.append(_Block(used, part[:, used], (part @ part.T).toarray(), penalty, targets[rows] > 0, duals))
        watch(Step(0))
    weights = np.zeros((vectors.shape[1], targets.shape[1]), np.float32) if start is None else start
    for number in range(passes):
        loss = 0.0
        for done, place in enumerate(random.permutation(len(blocks))):
            loss += blocks[place].improve(weights, others)
            watch(Step((number + done / len(blocks)) / passes))
        watch(Step((number + 1) / passes, Losses(loss / len(targets))))
    return weights
