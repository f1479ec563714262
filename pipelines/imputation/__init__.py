"""Missing-value strategies, fitted on training rows and replayed on new ones."""

from pipelines.imputation.filling import Filled, fill_table, plan_for
from pipelines.imputation.imputer import Imputer, fit_imputer
from pipelines.imputation.strategies import Choice, Plan, Strategy

__all__ = ["Choice", "Filled", "Imputer", "Plan", "Strategy", "fill_table", "fit_imputer", "plan_for"]
