"""The proportional-odds logistic model behind both cards. Two outcomes are its simplest case."""

from contextlib import AbstractContextManager

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from threadpoolctl import ThreadpoolController

from pipelines.tables.cells import Floats, Integers

_libraries = ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """These matrices are small: BLAS threads only wait for each other, a hundredfold on a busy machine."""
    return _libraries.limit(limits=1, user_api="blas")


def fit_ordinal(
    design: np.ndarray,
    ranks: Integers,
    penalty: float | Floats,
    *,
    prior: Floats | None = None,
    rising: np.ndarray | None = None,
) -> tuple[Floats, Floats]:
    """Weights and cut-offs with ``P(rank > k) = expit(design @ weights - cutoffs[k])``.

    ``ranks`` run from 0 with none absent. ``penalty`` pulls the weights to ``prior`` (by default 0),
    and those marked ``rising`` cannot be negative.

    >>> weights, cutoffs = fit_ordinal(np.arange(6.0)[:, None], np.array([0, 0, 1, 1, 2, 2]), 0.1)
    >>> (cutoffs / weights).round(1).tolist()
    [1.5, 3.5]
    """
    rows, width = design.shape
    steps = int(ranks.max())
    prior = np.zeros(width) if prior is None else prior
    centre = design.mean(axis=0, dtype=float)
    centred = design - centre.astype(design.dtype)
    # In these units the loss curves about equally in every direction, so few iterations are needed.
    scale = 1 / np.sqrt(0.2 * np.einsum("ij,ij->j", centred, centred) + penalty)
    edge_scale = 1 / np.sqrt(0.2 * rows)

    def unpack(x: Floats) -> tuple[Floats, Floats]:
        return x[:width] * scale, np.cumsum(x[width:] * edge_scale)

    def loss(x: Floats) -> tuple[float, Floats]:
        weights, cutoffs = unpack(x)
        score = centred @ weights.astype(design.dtype)
        edges = np.concatenate([[-np.inf], cutoffs, [np.inf]])
        at_least, above = expit(score - edges[ranks]), expit(score - edges[ranks + 1])
        chance = np.maximum(at_least - above, 1e-12)
        lower, upper = at_least * (1 - at_least) / chance, above * (1 - above) / chance
        by_edge = np.bincount(ranks, lower, steps + 2) - np.bincount(ranks + 1, upper, steps + 2)
        by_weight = (upper - lower).astype(design.dtype) @ centred + penalty * (weights - prior)
        gradient = np.concatenate([by_weight * scale, np.cumsum(by_edge[steps:0:-1])[::-1] * edge_scale])
        return float(np.sum(penalty * (weights - prior) ** 2) / 2 - np.log(chance).sum()), gradient

    shares = np.cumsum(np.bincount(ranks))[:-1] / rows
    start = np.concatenate([prior / scale, np.diff(logit(shares), prepend=0) / edge_scale])
    floors = np.concatenate(
        [
            np.where(False if rising is None else rising, 0, np.full(width, -np.inf)),
            [-np.inf],
            np.full(steps - 1, 1e-3),
        ]
    )
    bounds = np.column_stack([floors, np.full(len(floors), np.inf)])
    best = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"gtol": 2e-3, "ftol": 1e-8, "maxiter": 300},
    )
    weights, cutoffs = unpack(best.x)
    return weights, cutoffs + centre @ weights


def whole_points(effect: Floats, per_point: float) -> Integers:
    """One item's effects as whole points, the lowest being 0."""
    return np.round((effect - effect.min()) / per_point).astype(int)
