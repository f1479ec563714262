"""The drill models under scikit-learn's conventions."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar, get_args

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from pipelines.drills.grading import grade
from pipelines.drills.indicators import Indicator
from pipelines.drills.learning.fitting import Choice
from pipelines.drills.training import Settings, Study
from pipelines.tables.categories import find_answer
from pipelines.tables.cells import Floats

_TARGET = "(grade)"


class DrillGrader(ClassifierMixin, BaseEstimator):
    """ID3 or an ordinal scorecard that takes a DataFrame as it is, or an array.

    ``grades`` run from best to worst. Well-known grades need no list, nor do numbers, of which the highest is the best.
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        "method": [StrOptions(set(get_args(Choice)))],
        "grades": ["array-like", None],
        "indicators": [list, tuple],
        "bins": [Interval(Integral, 2, 10, closed="both"), None],
        "prune": ["boolean"],
    }

    def __init__(
        self,
        *,
        method: Choice = "auto",
        grades: Sequence[str] | Sequence[int] | None = None,
        indicators: Sequence[Indicator] = (),
        bins: int | None = None,
        prune: bool = True,
    ) -> None:
        self.method = method
        self.grades = grades
        self.indicators = indicators
        self.bins = bins
        self.prune = prune

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any) -> DrillGrader:
        """Learn from graded drills."""
        self._validate_params()
        frame, y = self._frame(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(frame, y)
        labelled = ~pd.isna(y)
        check_classification_targets(y[labelled])
        self.classes_, codes = np.unique(y[labelled], return_inverse=True)
        order = self.classes_[::-1] if self.grades is None and y.dtype.kind in "biuf" else self.grades
        grades, names = None if order is None else list(map(str, order)), self.classes_.astype(str)
        settings = Settings(_TARGET, grades, self.indicators, bins=self.bins, prune=self.prune)
        self.model_ = Study(frame[labelled].assign(**{_TARGET: names[codes]}), settings).model(self.method)
        ranked = self.model_.document.grades[::-1]
        self._ranks = np.array([ranked.index(str(find_answer(name, ranked))) for name in names])
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The rule's grade for every row. `grading.grade` also withholds it from rows that cannot support one."""
        check_is_fitted(self)
        ranks = grade(self.model_, self._frame(X, reset=False)).marks.ranks
        return self.classes_[np.abs(ranks[:, None] - self._ranks).argmin(axis=1)]

    def predict_proba(self, X: Any) -> Floats:
        """1 for the grade given and 0 for the others: a grade is a verdict, not a forecast."""
        return (self.predict(X)[:, None] == self.classes_).astype(float)

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """Named columns are found by name, in any order. An array's are known by their places."""
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            if reset or hasattr(self, "feature_names_in_"):
                return validate_data(self, X, skip_check_array=True) if reset else X
            X = X.to_numpy()
        array = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(array.shape[1])])
        return pd.DataFrame(array, columns=names).infer_objects()
