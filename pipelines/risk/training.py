"""From a roster to a checked model: hold people out, fit, validate, then fit again on everyone."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.imputation import Plan
from pipelines.lazy import cached_property
from pipelines.risk.drift import Profile, profiles_of
from pipelines.risk.fitting import Fitting, Shape, choose_columns
from pipelines.risk.levels import DEFAULT_CAPACITY, Levels
from pipelines.risk.model import About, RiskModel
from pipelines.risk.outcome import OutcomeKind, likely_kind, read_outcome
from pipelines.risk.predictor import Method, Rule
from pipelines.risk.result import Result
from pipelines.risk.sample import is_sample
from pipelines.risk.validation import (
    HeldOut,
    split_at_random,
    split_by_date,
)
from pipelines.tables import Table
from pipelines.tables.cells import Integers, Mask
from pipelines.tables.checks import identifies_people
from pipelines.tables.fields import NAME_HEADERS, find_column, header_words, label, match_columns


@dataclass(frozen=True)
class Settings:
    """What to predict, and how. Without a ``plan`` each column's blanks get the recommended treatment.

    ``person`` is the column that tells people apart, by default an ID column. With ``by_date`` the
    earliest rows train and the later ones check.
    """

    target: str
    positive: Sequence[object]
    outcome_kind: OutcomeKind | None = None
    ignore: Sequence[str] = ()
    include: Sequence[str] = ()
    plan: Plan | None = None
    train_share: float = 0.6
    person: str | None = None
    by_date: str | None = None
    shape: Shape = field(default_factory=Shape)


class Study:
    """Both methods on one roster. Once a method is fitted, its other sizes and levels cost almost nothing."""

    def __init__(self, table: Table, settings: Settings) -> None:
        self.settings = settings
        self.target = find_column(settings.target, table.columns)
        self.specs = {spec.name: spec for spec in table.specs if spec.name != self.target}
        self.outcome = read_outcome(
            table.raw[self.target], settings.positive, table.columns[self.target].spec.missing_codes
        )
        known = self.outcome.known
        self.frame = table.frame if known.all() else table.frame[known]
        self.synthetic = is_sample(table)
        self.people = _people(table, settings.person, known)
        self.screening, self.plan = choose_columns(
            self.frame,
            list(self.specs.values()),
            self.outcome.had,
            settings.plan,
            ignore=[name for name in settings.ignore if not match_columns([name], [self.target])],
            include=settings.include,
        )
        self.training, self.held_out = self._split()
        self._checked: dict[Method, HeldOut] = {}
        self._profiles: dict[str, tuple[Profile, ...]] = {}

    def _split(self) -> tuple[Mask, Mask]:
        settings = self.settings
        if not 0.1 <= settings.train_share <= 0.9:
            raise UserError("The training share must be between 0.1 and 0.9.")
        if settings.by_date is None:
            training, held_out = split_at_random(
                self.outcome.had, self.people, settings.train_share, settings.shape.seed
            )
            if not held_out.any():
                raise UserError("There are too few different people to hold some out for checking the model.")
            return training, held_out
        column = find_column(settings.by_date, self.specs)
        if self.specs[column].kind not in ("date", "number"):
            raise UserError("{column} holds neither dates nor years. Choose another column.", column=label(column))
        return split_by_date(self.frame[column], self.people, settings.train_share)

    def fit_on(self, rows: Mask | Integers | slice, shape: Shape | None = None) -> Fitting:
        """Learn from some of the rows that have an outcome."""
        features = list(self.screening.features)
        people = None if self.people is None else self.people[rows]
        specs = [self.specs[name] for name in features]
        return Fitting(
            self.frame[features].iloc[rows],
            specs,
            self.outcome.had[rows],
            people,
            self.plan,
            shape or self.settings.shape,
        )

    @cached_property
    def trial(self) -> Fitting:
        """The fit on the training share, which the held-out people judge."""
        return self.fit_on(self.training)

    @cached_property
    def final(self) -> Fitting:
        """The fit on everyone, which is the model that scores."""
        return self.fit_on(slice(None))

    def fit_both(self, progress: Callable[[float], object]) -> None:
        """Do all the slow work now, reporting the share that is done."""
        steps: list[Callable[[], object]] = [
            lambda: self.checked("scorecard"),
            lambda: self.checked("tree"),
            lambda: self.result("scorecard"),
            lambda: self.result("tree"),
            lambda: self.final.recommended,
        ]
        for done, step in enumerate(steps, start=1):
            step()
            progress(done / len(steps))

    @property
    def notices(self) -> list[Message]:
        """What the user should know about the rows that were used."""
        notices = []
        if blank := int((~self.outcome.known).sum()):
            notices.append(Message("Rows left out of training because their outcome is blank: {count:,}", count=blank))
        if dropped := len(self.frame) - len(self.final.outcome):
            notices.append(Message("Rows dropped from training for their missing values: {count:,}", count=dropped))
        if len(self.outcome.negative) > 1:
            notices.append(
                Message(
                    "These values all count as not having the outcome: {values}",
                    values=join(self.outcome.negative, most=10),
                )
            )
        return notices

    def checked(self, method: Method) -> HeldOut:
        """Where the held-out rows fall on the trial card, or in the trial tree before pruning."""
        if method not in self._checked:
            trial = self.trial
            rule = trial.card if method == "scorecard" else Rule(tree=trial.grown.tree)
            filled = trial.imputer.transform(trial.aligned(self.frame)[self.held_out])
            self._checked[method] = HeldOut(
                self.frame, self.held_out, rule.slots(filled), self.outcome.had[self.held_out]
            )
        return self._checked[method]

    def result(
        self,
        method: Method | Literal["auto"] = "auto",
        *,
        leaves: int | None = None,
        levels: Levels | None = None,
        capacity: float = DEFAULT_CAPACITY,
    ) -> Result:
        """One method's model and its validation. Levels come from ``capacity`` unless they are given."""
        chosen = self.final.recommended if method == "auto" else method
        predictor = self.final.predictor(chosen, leaves)
        probabilities = (
            self.trial.card.probabilities if chosen == "scorecard" else self.trial.grown.probabilities(leaves)
        )
        tally = self.checked(chosen).tally(probabilities)
        about = About(
            target=self.target,
            positive=self.outcome.positive,
            outcome_kind=self.settings.outcome_kind or likely_kind(self.target),
            trained_on=dt.date.today(),
            rows=len(self.final.outcome),
            positives=int(self.final.tally(predictor.rule).yes.sum()),
            blank_outcomes=len(self.outcome.known) - len(self.frame),
            synthetic=self.synthetic,
            guided=self.settings.shape.guided,
            screening=self.screening,
            held_out=tally.people,
            held_out_positives=int(tally.yes.sum()),
            auc=None if np.isnan(tally.auc.value) else astuple(tally.auc),
        )
        for name in predictor.rule.columns:
            if name not in self._profiles:
                self._profiles[name] = profiles_of(self.frame, [self.final.specs[name]])
        profiles = tuple(profile for name in predictor.rule.columns for profile in self._profiles[name])
        levels = levels or Levels.from_capacity(self.final.tally(predictor.rule), capacity)
        return Result(self, RiskModel(predictor, levels, profiles, about), probabilities, tally)


def _people(table: Table, person: str | None, rows: Mask) -> Integers | None:
    """A number for each person, by ID or else by name, or nothing if no one is listed twice."""
    columns = (
        [table.columns[find_column(person, table.columns)]]
        if person
        else filter(identifies_people, table.columns.values())
    )
    columns = list(columns) or [c for name, c in table.columns.items() if header_words(name) in NAME_HEADERS]
    # A record number never repeats, so the ID with the fewest values is the person's.
    repeats = {column: int((~column.missing).sum()) - column.distinct for column in columns}
    column = max(repeats, key=repeats.__getitem__, default=None)
    if column is None or not repeats[column]:
        return None
    values = pd.factorize(column.values.take(column.cells.codes)[rows])[0]
    people = np.where(values < 0, len(values) + np.arange(len(values)), values)
    return people if person or len(np.unique(people)) >= 10 else None
