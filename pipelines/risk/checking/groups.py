"""Figures for groups of people: each level, each answer to a column, and those who have an existing score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.questions import Question, quantile_cuts
from pipelines.risk.checking.metrics import Estimate, percent, share
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import header_words, label
from pipelines.tables.frames import as_numbers

SMALL_GROUP = 50
_MOST_GROUPS = 24
_EXISTING_SCORE = re.compile(
    r"危险性评估|风险(评?分|等级)|评估(得?分|等级)|量表|\b(decile|risk|compas|lsi\w*) (score|level)\b"
)


def can_rank(spec: ColumnSpec) -> bool:
    """Whether a column orders people, as a score must."""
    return spec.kind == "number" or spec.ordered


def likely_existing_score(specs: Sequence[ColumnSpec]) -> str | None:
    """The column that seems to hold the office's own score."""
    return next((s.name for s in specs if can_rank(s) and _EXISTING_SCORE.search(header_words(s.name))), None)


@dataclass(frozen=True)
class Comparison:
    """The AUC of an existing score and of the model, on the people who have that score."""

    column: str
    people: int
    existing: Estimate
    model: Estimate

    def __str__(self) -> str:
        return _(
            "On the {people:,} people who have it, {column} has an AUC of {existing:.3f}, and this model {model:.3f}.",
            people=self.people,
            column=label(self.column),
            existing=self.existing,
            model=self.model,
        )


@dataclass(frozen=True)
class Group:
    """Some people by outcome, and by whether they were flagged: given the highest level.

    ``expected`` is their mean probability, NaN if they have none.
    """

    name: str
    caught: int
    wrong: int
    missed: int
    cleared: int
    expected: float

    @property
    def people(self) -> int:
        """Everyone in the group."""
        return self.caught + self.wrong + self.missed + self.cleared

    @property
    def had(self) -> int:
        """Those who had the outcome."""
        return self.caught + self.missed

    @property
    def is_small(self) -> bool:
        """Whether there are too few people for the rates to mean much."""
        return self.people < SMALL_GROUP

    @property
    def rate(self) -> Estimate:
        """The share who had the outcome."""
        return share(self.had, self.people)

    @property
    def flagged(self) -> Estimate:
        """The share flagged."""
        return share(self.caught + self.wrong, self.people)

    @property
    def false_positive(self) -> Estimate:
        """Of those without the outcome, the share flagged."""
        return share(self.wrong, self.wrong + self.cleared)

    @property
    def false_negative(self) -> Estimate:
        """Of those with the outcome, the share not flagged."""
        return share(self.missed, self.had)


@dataclass(frozen=True)
class Audit:
    """One column's groups beside everyone."""

    column: str
    overall: Group
    groups: list[Group]

    def table(self) -> pd.DataFrame:
        """The figures as text, each with its interval."""
        return pd.DataFrame(
            {
                _("Group"): _("{name} (small group)", name=group.name) if group.is_small else group.name,
                _("People"): f"{group.people:,}",
                _("Had the outcome"): f"{group.rate:%}",
                _("Predicted"): percent(group.expected),
                _("Flagged"): f"{group.flagged:.0%}",
                _("Wrongly flagged"): f"{group.false_positive:.0%}",
                _("Missed"): f"{group.false_negative:.0%}",
            }
            for group in (self.overall, *self.groups)
        )


def grouping(series: pd.Series, spec: ColumnSpec) -> Question:
    """A column's commonest answers, or a few ranges of its values."""
    if spec.kind not in ("category", "number", "date"):
        raise UserError("{column} does not divide people into groups. Choose another column.", column=label(spec.name))
    if spec.kind != "category":
        values = as_numbers(series)
        return Question(column=spec.name, cuts=quantile_cuts(values, 8 if len(pd.unique(values)) <= 8 else 4))
    common = set(series.value_counts().index[:_MOST_GROUPS])
    groups = tuple((name,) for name in spec.categories if name in common)
    return Question(column=spec.name, groups=(*groups, ()), other=len(groups))
