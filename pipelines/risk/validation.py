"""Check a model on people it was not fitted on: overall, against an existing score, and group by group."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.questions import Question, quantile_cuts
from pipelines.risk.features import folds_of
from pipelines.risk.metrics import Estimate, Tally, share
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats, Integers, Mask
from pipelines.tables.fields import header_words, label
from pipelines.tables.frames import as_numbers

SMALL_GROUP = 50
_MOST_GROUPS = 24
_EXISTING_SCORE = re.compile(
    r"危险性评估|风险(评?分|等级)|评估(得?分|等级)|量表|\b(decile|risk|compas|lsi\w*) (score|level)\b"
)


def split_at_random(outcome: Integers, people: Integers | None, train_share: float, seed: int) -> tuple[Mask, Mask]:
    """Training and held-out rows with the outcome's share equal, and each person on one side."""
    fold = folds_of(outcome, people, 100, seed).astype(int)
    # Every run of folds holds the right share, so a rare outcome reaches both sides too.
    training = np.ceil((fold + 1) * train_share - 1e-9) > np.ceil(fold * train_share - 1e-9)
    return training, ~training


def split_by_date(dates: pd.Series, people: Integers | None, train_share: float) -> tuple[Mask, Mask]:
    """Train on the earliest rows, and hold out later ones of people who are not in training."""
    days = as_numbers(dates)
    last = np.nanquantile(days, train_share, method="lower")
    training, later = days <= last, days > last
    held_out = later if people is None else later & ~np.isin(people, people[training])
    if not held_out.any():
        raise UserError(
            "{column} leaves no later people to check the model on. Choose another column.",
            column=label(str(dates.name)),
        )
    return training, held_out


def can_rank(spec: ColumnSpec) -> bool:
    """Whether a column orders people, as a score must."""
    return spec.kind == "number" or spec.ordered


def likely_existing_score(specs: Sequence[ColumnSpec]) -> str | None:
    """The column that seems to hold the office's own score."""
    return next((s.name for s in specs if can_rank(s) and _EXISTING_SCORE.search(header_words(s.name))), None)


@dataclass(frozen=True)
class Comparison:
    """The AUC of an existing score and of the model, on the held-out people who have that score."""

    column: str
    people: int
    existing: Estimate
    model: Estimate

    def __str__(self) -> str:
        return _(
            "On the {people:,} held-out people who have it, {column} has an AUC of {existing:.3f}, and "
            "this model {model:.3f}.",
            people=self.people,
            column=label(self.column),
            existing=self.existing,
            model=self.model,
        )


@dataclass(frozen=True)
class Group:
    """One group's held-out people, of whom those at or above ``cutoff`` are flagged."""

    name: str
    tally: Tally
    cutoff: float

    @property
    def is_small(self) -> bool:
        """Whether there are too few people for the rates to mean much."""
        return self.tally.people < SMALL_GROUP

    @property
    def flagged(self) -> Estimate:
        """The share flagged."""
        return share(self.tally.between(self.cutoff).people, self.tally.people)

    @property
    def false_positive(self) -> Estimate:
        """Of those without the outcome, the share flagged."""
        return share(self.tally.confusion(self.cutoff)[1], self.tally.no.sum())

    @property
    def false_negative(self) -> Estimate:
        """Of those with the outcome, the share not flagged."""
        return share(self.tally.confusion(self.cutoff)[2], self.tally.yes.sum())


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
                _("People"): f"{group.tally.people:,}",
                _("Had the outcome"): f"{group.tally.rate:.0%}",
                _("Predicted"): f"{group.tally.expected:.0%}",
                _("Flagged"): f"{group.flagged:.0%}",
                _("Wrongly flagged"): f"{group.false_positive:.0%}",
                _("Missed"): f"{group.false_negative:.0%}",
            }
            for group in (self.overall, *self.groups)
        )


class HeldOut:
    """The slots and outcomes of the held-out rows. Figures for any probabilities of the slots follow at once."""

    def __init__(self, frame: pd.DataFrame, rows: Mask, slots: Integers, outcome: Integers) -> None:
        self._frame, self._rows, self._slots, self._outcome = frame, rows, slots.astype(int), outcome
        self._width = int(slots.max()) + 1
        self._everyone = self._count(np.zeros(len(slots), int))[0]
        self._counts: dict[tuple[str, str], Floats] = {}
        self._questions: dict[str, Question] = {}
        self._existing: dict[str, Estimate] = {}

    def _count(self, groups: Integers) -> Floats:
        """People by group, slot and outcome."""
        cells = (groups * self._width + self._slots) * 2 + self._outcome
        return (
            np.bincount(cells, minlength=(int(groups.max()) + 1) * self._width * 2)
            .reshape(-1, self._width, 2)
            .astype(float)
        )

    def _tally(self, counts: Floats, probabilities: Floats) -> Tally:
        return Tally.of(probabilities[: self._width], counts[:, 1], counts[:, 0])

    def tally(self, probabilities: Floats) -> Tally:
        """Everyone who was held out."""
        return self._tally(self._everyone, probabilities)

    def compare(self, spec: ColumnSpec, probabilities: Floats) -> Comparison:
        """Set an existing score, in which higher means riskier, beside the model."""
        if not can_rank(spec):
            raise UserError(
                "{column} is neither a number nor an ordered scale, so it is not a score.",
                column=label(spec.name),
            )
        key = ("score", spec.name)
        if key not in self._counts:
            scores = as_numbers(self._frame[spec.name])[self._rows]
            given = ~np.isnan(scores)
            self._existing[spec.name] = Tally.of(scores[given], self._outcome[given]).auc
            self._counts[key] = self._count((~given).astype(int))
        tally = self._tally(self._counts[key][0], probabilities)
        return Comparison(spec.name, tally.people, self._existing[spec.name], tally.auc)

    def audit(self, spec: ColumnSpec, probabilities: Floats, cutoff: float) -> Audit:
        """Figures for each answer or range of a column, whether or not the model uses it."""
        if spec.kind not in ("category", "number", "date"):
            raise UserError(
                "{column} does not divide people into groups. Choose another column.", column=label(spec.name)
            )
        key = ("groups", spec.name)
        if key not in self._counts:
            self._questions[spec.name] = question = _grouping(self._frame[spec.name], spec)
            self._counts[key] = self._count(question.answer(self._frame, np.flatnonzero(self._rows)).astype(int))
        groups = [
            Group(
                self._questions[spec.name].condition([answer]).values_text(spec),
                self._tally(counts, probabilities),
                cutoff,
            )
            for answer, counts in enumerate(self._counts[key])
            if counts.any()
        ]
        return Audit(spec.name, Group(_("Everyone"), self.tally(probabilities), cutoff), groups)


def _grouping(series: pd.Series, spec: ColumnSpec) -> Question:
    if spec.kind != "category":
        values = as_numbers(series)
        return Question(column=spec.name, cuts=quantile_cuts(values, 8 if len(pd.unique(values)) <= 8 else 4))
    common = set(series.value_counts().index[:_MOST_GROUPS])
    groups = tuple((name,) for name in spec.categories if name in common)
    return Question(column=spec.name, groups=(*groups, ()), other=len(groups))
