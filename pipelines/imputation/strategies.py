"""The strategies, which columns each suits, and what to recommend."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from pipelines.i18n import Message
from pipelines.imputation.outcomes import is_record
from pipelines.imputation.patterns import NotApplicable, find_not_applicable
from pipelines.storage.model_file import Stored
from pipelines.tables import ColumnSpec

FILLABLE = ("number", "date", "category")
FEW_MISSING = 0.15
MOSTLY_MISSING = 0.6


class Strategy(StrEnum):
    """A way to treat a column's blanks. The value is its name on the command line."""

    LEAVE = "leave"
    OWN_VALUE = "own-value"
    MEDIAN = "median"
    MEAN = "mean"
    MOST_FREQUENT = "most-frequent"
    CONDITIONAL_MEDIAN = "conditional-median"
    CONDITIONAL_MEAN = "conditional-mean"
    RANDOM_FOREST = "random-forest"
    FORWARD_FILL = "forward-fill"
    BACKWARD_FILL = "backward-fill"
    INTERPOLATE = "interpolate"
    CONSTANT = "constant"
    DROP_ROWS = "drop-rows"
    DROP_COLUMN = "drop-column"

    @property
    def text(self) -> Message:
        """The name that users see."""
        return _TITLES[self]

    @property
    def is_conditional(self) -> bool:
        """Whether it needs a column to group by."""
        return self in (Strategy.CONDITIONAL_MEAN, Strategy.CONDITIONAL_MEDIAN)

    def suits(self, spec: ColumnSpec) -> bool:
        """Whether it can treat such a column. A category has no mean, and a median only if it is ordered."""
        if spec.kind not in FILLABLE:
            return self in (Strategy.LEAVE, Strategy.DROP_COLUMN)
        if spec.kind != "category":
            return True
        if self in (Strategy.MEDIAN, Strategy.INTERPOLATE):
            return spec.ordered
        return self not in (Strategy.MEAN, Strategy.CONDITIONAL_MEAN)


_TITLES = {
    Strategy.LEAVE: Message("Leave it to the model"),
    Strategy.OWN_VALUE: Message("Missing as its own value"),
    Strategy.MEDIAN: Message("Median"),
    Strategy.MEAN: Message("Mean"),
    Strategy.MOST_FREQUENT: Message("Most frequent value"),
    Strategy.CONDITIONAL_MEDIAN: Message("Median or usual answer by group"),
    Strategy.CONDITIONAL_MEAN: Message("Mean by group"),
    Strategy.RANDOM_FOREST: Message("Random forest"),
    Strategy.FORWARD_FILL: Message("Copy the row above"),
    Strategy.BACKWARD_FILL: Message("Copy the row below"),
    Strategy.INTERPOLATE: Message("Interpolate between rows"),
    Strategy.CONSTANT: Message("A value that I choose"),
    Strategy.DROP_ROWS: Message("Drop those rows"),
    Strategy.DROP_COLUMN: Message("Drop the column"),
}


class Choice(Stored):
    """How to treat one column. Blanks that are ``not_applicable`` are left alone."""

    strategy: Strategy
    by: str | None = None
    value: str | None = None
    not_applicable: NotApplicable | None = None


Plan = dict[str, Choice]


def dropped_columns(plan: Plan) -> list[str]:
    """The columns that a plan drops."""
    return [name for name, choice in plan.items() if choice.strategy == Strategy.DROP_COLUMN]


@dataclass(frozen=True)
class Recommendation:
    """A choice, its reason, and how many blanks are really missing values.

    A model can learn from a blank, so it is given many as they are. A file ``for_export`` has them filled.
    """

    choice: Choice
    reason: Message
    missing: int
    for_export: Choice


def recommend(frame: pd.DataFrame, specs: Iterable[ColumnSpec]) -> dict[str, Recommendation]:
    """A recommendation for each of these columns that has blanks. None is dropped, and no outcome is filled."""
    specs = list(specs)
    patterns = find_not_applicable(frame[[spec.name for spec in specs if spec.kind in FILLABLE]])
    found = {}
    for spec in specs:
        blank = frame[spec.name].isna().to_numpy()
        if spec.kind in (*FILLABLE, "empty") and blank.any():
            pattern = patterns.get(spec.name)
            blank = blank[~pattern.rows(frame)] if pattern else blank
            strategy, reason = _recommend(spec, float(blank.mean()), frame[spec.name].head(5000).nunique())
            choice = for_export = Choice(strategy=strategy, not_applicable=pattern)
            if FEW_MISSING < blank.mean() <= MOSTLY_MISSING and not is_record(spec.name):
                for_export = Choice(strategy=Strategy.RANDOM_FOREST, not_applicable=pattern)
            found[spec.name] = Recommendation(choice, reason, int(blank.sum()), for_export)
    return found


def _recommend(spec: ColumnSpec, share: float, distinct: int) -> tuple[Strategy, Message]:
    if share == 0:
        return Strategy.LEAVE, Message("Its blanks mean “not applicable”, so there is nothing to fill.")
    if is_record(spec.name):
        return Strategy.LEAVE, Message("It records an outcome or a decision, which must never be guessed.")
    if share > MOSTLY_MISSING:
        return Strategy.LEAVE, Message(
            "{share:.0%} is missing: too little is known to fill it. A model can still use the answers that there are.",
            share=share,
        )
    if share > FEW_MISSING:
        return Strategy.LEAVE, Message(
            "{share:.0%} is missing: a model learns from the blanks. The filled roster gets a random forest's guesses.",
            share=share,
        )
    if spec.kind == "category" and not spec.ordered:
        return Strategy.OWN_VALUE, Message(
            "Only {share:.1%} is missing. Marking it keeps every row and invents no answer.", share=share
        )
    if spec.kind == "number" and distinct <= 4:
        return Strategy.MOST_FREQUENT, Message(
            "Only {share:.1%} is missing, and its few values may be codes.", share=share
        )
    return Strategy.MEDIAN, Message(
        "Only {share:.1%} is missing, and extreme values do not sway the median.", share=share
    )
