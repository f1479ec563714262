"""The risk models under scikit-learn's conventions."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from numbers import Integral
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from pipelines.errors import UserError
from pipelines.imputation import Choice, Plan
from pipelines.risk.learning.fitting import Fitting, ModelOptions, choose_columns
from pipelines.risk.preparing.outcome import check_enough
from pipelines.risk.preparing.screening import NEVER_USABLE, reasons_to_exclude
from pipelines.risk.rules.predictor import METHODS, Method
from pipelines.tables.cells import Floats
from pipelines.tables.frames import learn_types


class RiskClassifier(ClassifierMixin, BaseEstimator):
    """A pruned tree or a points card that takes an array, or a DataFrame as it is, raw text included.

    Parsing, the screening of columns and imputation all happen in `fit`, so cross-validation cannot leak.
    Without ``screen``, protected columns and apparent leaks are used, and so is a handful of rows.
    The columns of an array are named "0", "1" and so on.
    """

    def __init__(
        self,
        *,
        method: Method | Literal["auto"] = "auto",
        max_leaves: int = 40,
        max_items: int = 16,
        guided: bool = True,
        screen: bool = True,
        plan: Plan | None = None,
        ignore: Sequence[str] = (),
        include: Sequence[str] = (),
        random_state: int = 0,
    ) -> None:
        self.method = method
        self.max_leaves = max_leaves
        self.max_items = max_items
        self.guided = guided
        self.screen = screen
        self.plan = plan
        self.ignore = ignore
        self.include = include
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _check_parameters(self) -> None:
        def is_count(value: object, least: int) -> bool:
            return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least

        def are_names(value: object) -> bool:
            return isinstance(value, Collection) and not isinstance(value, str)

        is_right = {
            "method": self.method in ("auto", *METHODS),
            "max_leaves": is_count(self.max_leaves, 2),
            "max_items": is_count(self.max_items, 1),
            "guided": isinstance(self.guided, bool | np.bool_),
            "screen": isinstance(self.screen, bool | np.bool_),
            "plan": self.plan is None
            or (isinstance(self.plan, dict) and all(isinstance(c, Choice) for c in self.plan.values())),
            "ignore": are_names(self.ignore),
            "include": are_names(self.include),
            "random_state": is_count(self.random_state, 0),
        }
        for name in (name for name, right in is_right.items() if not right):
            raise UserError("The parameter {name} cannot be {value}.", name=name, value=repr(getattr(self, name)))

    def fit(self, X: Any, y: Any, groups: Any = None) -> RiskClassifier:
        """Learn from two classes. Rows with the same ``groups`` value stay together in inner folds."""
        self._check_parameters()
        frame = self._frame(X, reset=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(frame, y, groups)
        if type_of_target(y, input_name="y", raise_unknown=True) != "binary":
            check_classification_targets(y)
            raise ValueError("Only binary classification is supported.")
        self.classes_, outcome = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError("y has only one class, and two are needed.")
        typed = learn_types(frame)
        include = list(self.include)
        if self.screen:
            check_enough(outcome)
        else:
            reasons = reasons_to_exclude(typed.frame, typed.specs, outcome)
            include += [name for name, why in reasons.items() if why not in NEVER_USABLE and name not in self.ignore]
        self.screening_, plan = choose_columns(
            typed.frame, typed.specs, outcome, self.plan, ignore=self.ignore, include=include
        )
        specs = [spec for spec in typed.specs if spec.name in self.screening_.features]
        options = ModelOptions(self.max_leaves, self.max_items, self.guided, self.random_state)
        fitting = Fitting(typed.frame, specs, outcome, None if groups is None else np.asarray(groups), plan, options)
        self.predictor_ = fitting.predictor(fitting.recommended if self.method == "auto" else self.method)
        return self

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """A DataFrame is matched by its headers, in any order and spelling; an array, by position."""
        has_headers = isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns)
        if has_headers and (reset or hasattr(self, "feature_names_in_")):
            return validate_data(self, X, skip_check_array=True) if reset else X
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = pd.DataFrame(validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)).infer_objects()
        return X.set_axis(list(getattr(self, "feature_names_in_", map(str, range(X.shape[1])))), axis=1)

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of ``classes_``."""
        check_is_fitted(self)
        chance = self.predictor_.probability(self.predictor_.read(self._frame(X, reset=False)).frame)
        return np.column_stack([1 - chance, chance])

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]
