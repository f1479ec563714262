"""The drill models under scikit-learn's conventions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pipelines.drills.fitting import Choice
from pipelines.drills.grading import grade
from pipelines.drills.indicators import Indicator
from pipelines.drills.training import Settings, Study
from pipelines.tables.cells import Floats

_TARGET = "(grade)"


class DrillGrader(ClassifierMixin, BaseEstimator):
    """ID3 or an ordinal scorecard that takes a DataFrame as it is. ``grades`` run from best to worst."""

    def __init__(
        self,
        *,
        method: Choice = "auto",
        grades: Sequence[str] | None = None,
        indicators: Sequence[Indicator] = (),
        bins: int | None = None,
        prune: bool = True,
    ) -> None:
        self.method = method
        self.grades = grades
        self.indicators = indicators
        self.bins = bins
        self.prune = prune

    def fit(self, X: pd.DataFrame, y: Any) -> DrillGrader:
        """Learn from graded drills."""
        settings = Settings(_TARGET, self.grades, self.indicators, bins=self.bins, prune=self.prune)
        self.model_ = Study(X.assign(**{_TARGET: np.asarray(y)}), settings).model(self.method)
        self.classes_ = np.sort(self.model_.document.grades)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Each drill's grade."""
        check_is_fitted(self)
        return np.array(self.model_.document.grades[::-1])[grade(self.model_, X).ranks]

    def predict_proba(self, X: pd.DataFrame) -> Floats:
        """1 for the grade given and 0 for the others: a grade is a verdict, not a forecast."""
        return (self.predict(X)[:, None] == self.classes_).astype(float)
