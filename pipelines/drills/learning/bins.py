"""K-Means bins for one indicator: exact, so the same on every run."""

import kmeans1d
import numpy as np

from pipelines.drills.indicators import Indicator
from pipelines.questions import Question, round_cut
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats

_MOST_VALUES = 4000
_SMALLEST_BIN = 0.05


def kmeans_cuts(values: Floats, k: int, *, at_least: bool = False) -> tuple[float, ...]:
    """The cuts between ``k`` clusters. If an extreme value takes a bin for itself, logarithms are clustered.

    >>> kmeans_cuts(np.array([1.0, 2, 3, 10, 11, 12]), 2)
    (6.0,)
    >>> kmeans_cuts(np.array([0.0, 1, 0, 2, 1, 0, 1, 0, 2, 1, 300, 400, 350, 500, 70000]), 2)
    (200.0,)
    """
    values = np.sort(values[~np.isnan(values)])
    values = values[np.unique(np.linspace(0, len(values) - 1, min(len(values), _MOST_VALUES)).astype(int))]
    k = min(k, len(np.unique(values)))
    if k < 2:
        return ()
    unit = np.abs(values[values != 0]).min()
    logarithms = np.sign(values) * np.log1p(np.abs(values) / unit)
    for scale in (values, logarithms, np.searchsorted(values, values).astype(float)):
        clusters = np.array(kmeans1d.cluster(scale.tolist(), k).clusters)
        if np.bincount(clusters).min() >= max(2 if len(values) >= 4 * k else 1, _SMALLEST_BIN * 2 / k * len(values)):
            break
    edges = [(values[i], values[i + 1]) for i in np.flatnonzero(np.diff(clusters)) if values[i] < values[i + 1]]
    return tuple(-round_cut(-high, -low) + 0.0 if at_least else round_cut(low, high) for low, high in edges)


def bins_for(indicator: Indicator, spec: ColumnSpec, values: Floats, k: int) -> Question:
    """An indicator's categories, its official bins, or its K-Means bins. A value on a cut gets the better bin."""
    if spec.kind == "category":
        return Question(column=spec.name, groups=tuple((name,) for name in spec.categories))
    at_least = indicator.better == "high"
    return Question(
        column=spec.name, cuts=indicator.cuts or kmeans_cuts(values, k, at_least=at_least), at_least=at_least
    )
