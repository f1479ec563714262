"""From a roster to a checked model: hold people out, fit, validate, then fit again on everyone."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import Message, _, join
from pipelines.imputation import Plan
from pipelines.lazy import cached_property
from pipelines.progress import Step, Watcher, unwatched
from pipelines.risk.checking.evidence import Evidence
from pipelines.risk.checking.groups import Audit, Comparison
from pipelines.risk.checking.metrics import percent
from pipelines.risk.explaining.records import TrainingRecord
from pipelines.risk.learning.cutoffs import levels_by_share, levels_for_capacity
from pipelines.risk.learning.fitting import Fitting, ModelOptions, choose_columns
from pipelines.risk.learning.trials import Trial, trial_rows
from pipelines.risk.model import RiskModel
from pipelines.risk.preparing.drift import Profile, profiles_of
from pipelines.risk.preparing.outcome import OutcomeKind, check_enough, likely_kind, read_outcome
from pipelines.risk.preparing.people import find_people
from pipelines.risk.rules.levels import DEFAULT_CAPACITY, Levels
from pipelines.risk.rules.predictor import METHODS, Method
from pipelines.risk.sample import is_sample
from pipelines.tables import Table
from pipelines.tables.cells import Floats, Integers, Mask
from pipelines.tables.fields import find_column, label, match_columns


@dataclass(frozen=True)
class Settings:
    """What to predict, and how. Without a ``plan`` each column's blanks get the recommended treatment.

    ``person`` is the column that tells people apart, by default an ID column. With ``by_date`` the earliest rows
    train and the later ones check. Without a ``train_share``, 60% train, or with few outcomes everyone is held out
    in turn.
    """

    target: str
    positive: Sequence[object]
    outcome_kind: OutcomeKind | None = None
    ignore: Sequence[str] = ()
    include: Sequence[str] = ()
    plan: Plan | None = None
    train_share: float | None = None
    person: str | None = None
    by_date: str | None = None
    options: ModelOptions = field(default_factory=ModelOptions)


class Study:
    """Both methods on one roster. Once a method is fitted, its other sizes and levels cost almost nothing."""

    def __init__(self, table: Table, settings: Settings) -> None:
        self.settings = settings
        self.target = find_column(settings.target, table.columns)
        self.specs = {spec.name: spec for spec in table.specs if spec.name != self.target}
        self.outcome = read_outcome(
            table.raw[self.target], settings.positive, table.columns[self.target].spec.missing_codes
        )
        self.synthetic = is_sample(table)
        self.listing = find_people(table, self.target, self.outcome, settings.person)
        rows, self.had, self.people = self.listing.rows, self.listing.had, self.listing.people
        check_enough(self.had)
        self.frame = table.frame if len(rows) == len(table) else table.frame.take(rows)
        self.screening, self.plan = choose_columns(
            self.frame,
            list(self.specs.values()),
            self.had,
            settings.plan,
            ignore=[name for name in settings.ignore if not match_columns([name], [self.target])],
            include=settings.include,
        )
        splits = trial_rows(self.had, self.people, settings.train_share, self._dates(), settings.options.seed)
        self.trials = [Trial(self.frame, fitted, held, partial(self.fit_on, fitted)) for fitted, held in splits]
        self._profiles: dict[str, tuple[Profile, ...]] = {}

    def _dates(self) -> pd.Series | None:
        if self.settings.by_date is None:
            return None
        column = find_column(self.settings.by_date, self.specs)
        if self.specs[column].kind not in ("date", "number"):
            raise UserError("{column} holds neither dates nor years. Choose another column.", column=label(column))
        return self.frame[column]

    def fit_on(self, rows: Mask | Integers | slice) -> Fitting:
        """Learn from some of the rows that have an outcome."""
        features = list(self.screening.features)
        people = None if self.people is None else self.people[rows]
        specs = [self.specs[name] for name in features]
        return Fitting(self.frame[features].iloc[rows], specs, self.had[rows], people, self.plan, self.settings.options)

    @cached_property
    def final(self) -> Fitting:
        """The fit on everyone, which is the model that scores."""
        return self.fit_on(slice(None))

    def fit(self, watch: Watcher = unwatched, method: Method | None = None) -> Study:
        """Do the slow work now, for one method or both. A ``watch`` that raises stops it."""
        methods = [method] if method else list(METHODS)
        steps: list[Callable[[], object]] = [lambda: self.final]
        steps += [partial(trial.probability, one) for one in methods for trial in self.trials]
        steps += [partial(self.result, one) for one in methods] + ([] if method else [self.result])
        for done, step in enumerate(steps):
            watch(Step(done / len(steps)))
            step()
        watch(Step(1.0))
        return self

    @property
    def notices(self) -> list[Message]:
        """What the user should know about the rows that were used."""
        notices = list(self.listing.notices)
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

    def result(
        self,
        method: Method | Literal["auto"] = "auto",
        *,
        leaves: int | None = None,
        levels: Levels | None = None,
        capacity: float = DEFAULT_CAPACITY,
    ) -> TrainingResult:
        """One method's model and its validation. Levels come from ``capacity`` unless they are given."""
        if method not in ("auto", *METHODS):
            raise UserError(
                "There is no method named {name}. Choose from: {names}", name=method, names=["auto", *METHODS]
            )
        chosen = self.final.recommended if method == "auto" else method
        predictor = self.final.predictor(chosen, leaves)
        counts = self.final.counts(predictor.rule)
        levels = levels or levels_for_capacity(counts, capacity)
        sizes, sums = (
            np.bincount(levels.place(counts.scores), weights, len(levels.names)).astype(float)
            for weights in (counts.sizes, counts.sizes * counts.scores)
        )
        evidence = self._evidence(chosen, leaves, levels, sizes)
        training = TrainingRecord(
            target=self.target,
            positive=self.outcome.positive,
            outcome_kind=self.settings.outcome_kind or likely_kind(self.target),
            trained_on=dt.date.today(),
            rows=len(self.final.outcome),
            positives=int(counts.yes.sum()),
            blank_outcomes=int((~self.outcome.known).sum()),
            synthetic=self.synthetic,
            guided=self.settings.options.guided,
            screening=self.screening,
            held_out=evidence.people,
            held_out_positives=round(evidence.everyone.had * evidence.people / len(evidence.rows)),
            auc=None if np.isnan(evidence.auc.value) else astuple(evidence.auc),
        )
        for name in predictor.columns:
            if name not in self._profiles:
                self._profiles[name] = profiles_of(self.frame, [self.final.specs[name]])
        profiles = tuple(profile for name in predictor.columns for profile in self._profiles[name])
        model = RiskModel(predictor, levels, training, profiles).with_levels(levels.names, levels.cuts)
        return TrainingResult(self, model, training, evidence, sizes, sums / np.where(sizes > 0, sizes, np.nan))

    def _evidence(self, method: Method, leaves: int | None, levels: Levels, sizes: Floats) -> Evidence:
        rows = np.concatenate([trial.held_out for trial in self.trials])
        chance = np.concatenate([trial.probability(method, leaves) for trial in self.trials])
        people = len(rows) if self.people is None else len(pd.unique(self.people[rows]))
        level = levels_by_share(chance, sizes)
        return Evidence(
            self.frame, self.specs, rows, self.had[rows], chance, chance, level, levels, people, len(self.trials) > 1
        )


@dataclass(frozen=True, eq=False)
class TrainingResult:
    """A model with the evidence on it.

    ``sizes`` and ``expected`` are the people and their mean probability in each level of the model in use.
    In the ``evidence``, each level holds the same share of the held-out people.
    """

    study: Study
    model: RiskModel
    training: TrainingRecord
    evidence: Evidence
    sizes: Floats
    expected: Floats

    @property
    def verdict(self) -> str:
        """How far the model can be trusted, in a sentence."""
        lowest, *_between, highest = self.evidence.by_level.values()
        if not self.model.gives_levels:
            return _(
                "On people it had not seen, this model was not shown to do better than chance. It gives no levels."
            )
        if not highest.people or not lowest.people:
            return _(
                "On people it had not seen, it put the one with the outcome first in {auc:.0%} of pairs.",
                auc=self.evidence.auc.value,
            )
        rates = {"high": highest.rate.value, "low": lowest.rate.value}
        if self.training.outcome_kind == "rating":
            return _(
                "Among people it had not seen, officers gave this rating to {high:.0%} of its high level and "
                "{low:.0%} of its low.",
                **rates,
            )
        return _(
            "Among people it had not seen, {high:.0%} of those rated high had the outcome, against "
            "{low:.0%} of those rated low.",
            **rates,
        )

    @property
    def method_text(self) -> str:
        """How the figures were measured."""
        trials = self.study.trials
        values = {"fitted": int(trials[0].fitted.sum()), "held": len(self.evidence.rows)}
        if len(trials) > 1:
            text = _(
                "Outcomes are few, so each of the {held:,} rows was held out in turn, in {folds} folds.",
                folds=len(trials),
                **values,
            )
        elif self.study.settings.by_date:
            text = _("It was fitted on the earliest {fitted:,} rows and checked on {held:,} later ones.", **values)
        else:
            text = _("It was fitted on {fitted:,} rows drawn at random and checked on the other {held:,}.", **values)
        return (
            f"{text} {_('No known person is on both sides. The saved model was then fitted the same way on all rows.')}"
        )

    def levels_table(self) -> pd.DataFrame:
        """Whom the model in use puts in each level, and how the same share of held-out people turned out."""
        table = self.evidence.levels_table()
        table[_("People")] = [f"{size:,.0f} ({size / self.sizes.sum():.0%})" for size in self.sizes[::-1]]
        table[_("Predicted")] = list(map(percent, self.expected[::-1]))
        return table

    def audit(self, column: str) -> Audit:
        """Errors by group, with the highest level as the flag."""
        return self.evidence.audit(column)

    def comparison(self, column: str | None = None) -> Comparison | None:
        """The model beside an existing score: the named column, or one whose name says that it is a score."""
        return self.evidence.comparison(column)
