"""The risk models under scikit-learn's conventions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pipelines.errors import UserError
from pipelines.imputation import Plan
from pipelines.risk.learning.fitting import Fitting, ModelOptions, choose_columns
from pipelines.risk.preparing.outcome import check_enough
from pipelines.risk.rules.predictor import Method
from pipelines.tables.cells import Floats
from pipelines.tables.frames import learn_types


class RiskClassifier(ClassifierMixin, BaseEstimator):
    """A pruned tree or a points card that takes a DataFrame as it is, raw text included.

    Parsing, the screening of columns and imputation all happen in `fit`, so cross-validation cannot leak.
    """

    def __init__(
        self,
        *,
        method: Method | Literal["auto"] = "auto",
        max_leaves: int = 32,
        max_items: int = 16,
        guided: bool = True,
        plan: Plan | None = None,
        ignore: Sequence[str] = (),
        include: Sequence[str] = (),
        random_state: int = 0,
    ) -> None:
        self.method = method
        self.max_leaves = max_leaves
        self.max_items = max_items
        self.guided = guided
        self.plan = plan
        self.ignore = ignore
        self.include = include
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Any, groups: Any = None) -> RiskClassifier:
        """Learn from two classes. Rows with the same ``groups`` value stay together in inner folds."""
        self.classes_, outcome = np.unique(np.asarray(y), return_inverse=True)
        if len(self.classes_) != 2:
            raise UserError("The outcome must have exactly two values, and it has {count}.", count=len(self.classes_))
        check_enough(outcome)
        typed = learn_types(X)
        self.screening_, plan = choose_columns(
            typed.frame, typed.specs, outcome, self.plan, ignore=self.ignore, include=self.include
        )
        specs = [spec for spec in typed.specs if spec.name in self.screening_.features]
        options = ModelOptions(self.max_leaves, self.max_items, self.guided, self.random_state)
        fitting = Fitting(typed.frame, specs, outcome, None if groups is None else np.asarray(groups), plan, options)
        self.predictor_ = fitting.predictor(fitting.recommended if self.method == "auto" else self.method)
        return self

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """The probability of each of ``classes_``."""
        check_is_fitted(self)
        chance = self.predictor_.probability(self.predictor_.read(X).frame)
        return np.column_stack([1 - chance, chance])

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The likelier class."""
        is_second = self.predict_proba(X)[:, 1] >= 0.5
        return self.classes_[is_second.astype(int)]
