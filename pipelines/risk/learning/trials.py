"""Trial fits: each learns from some rows, and is judged on others that it never saw."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.lazy import cached_property
from pipelines.risk.learning.cart import FOLDS
from pipelines.risk.learning.fitting import Fitting
from pipelines.risk.learning.splits import folds_of, split_at_random, split_by_date
from pipelines.risk.rules.predictor import Method, Rule
from pipelines.tables.cells import Floats, Integers, Mask

DEFAULT_TRAIN_SHARE = 0.6
_FEW_OUTCOMES = 250
_MOST_ROWS_IN_FOLDS = 30_000


def trial_rows(
    outcome: Integers, people: Integers | None, train_share: float | None, dates: pd.Series | None, seed: int
) -> list[tuple[Mask, Mask]]:
    """The fitted and the held-out rows of each trial.

    Two fifths of a few outcomes cannot tell a model from chance, so then everyone is held out in turn.
    """
    if train_share is not None and not 0.1 <= train_share <= 0.9:
        raise UserError("The training share must be between 0.1 and 0.9.")
    if dates is not None:
        return [split_by_date(dates, people, train_share or DEFAULT_TRAIN_SHARE)]
    is_few = min(outcome.sum(), len(outcome) - outcome.sum()) < _FEW_OUTCOMES and len(outcome) <= _MOST_ROWS_IN_FOLDS
    if train_share is None and is_few:
        folds = folds_of(outcome, people, FOLDS, seed + 2)
        return [(folds != fold, folds == fold) for fold in range(folds.max() + 1)]
    return [split_at_random(outcome, people, train_share or DEFAULT_TRAIN_SHARE, seed)]


class Trial:
    """One fit on the ``fitted`` rows of a typed frame, and where the held-out rows fall under it."""

    def __init__(self, frame: pd.DataFrame, fitted: Mask, held_out: Mask, fit: Callable[[], Fitting]) -> None:
        self._frame, self._fit = frame, fit
        self.fitted, self.held_out = fitted, np.flatnonzero(held_out)
        self._slots: dict[Method, Integers] = {}

    @cached_property
    def fitting(self) -> Fitting:
        """What it learned."""
        return self._fit()

    def probability(self, method: Method, leaves: int | None = None) -> Floats:
        """The held-out rows' probabilities under the card, or the tree of at most so many leaves."""
        fitting = self.fitting
        if method not in self._slots:
            rule = fitting.card if method == "scorecard" else Rule(tree=fitting.grown.tree)
            self._slots[method] = rule.slots(
                fitting.imputer.transform(fitting.aligned(self._frame).take(self.held_out))
            )
        by_slot = fitting.card.probabilities if method == "scorecard" else fitting.grown.probabilities(leaves)
        return by_slot.take(self._slots[method])
