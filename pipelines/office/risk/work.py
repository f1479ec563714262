"""The risk job's work in progress. Choices are kept by column name, so those that still apply outlive a new file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pydantic import Field, PrivateAttr

from pipelines.imputation import Choice, Plan, Strategy
from pipelines.imputation.filling import without
from pipelines.imputation.strategies import FILLABLE, Recommendation, dropped_columns, recommend
from pipelines.office import models
from pipelines.office.decisions import Decision, DraftDecision
from pipelines.office.desk import Desk
from pipelines.office.people import Mention
from pipelines.office.risk.drafts import CheckChoices, OutcomeDraft, RosterChoices, Rows, ScaleDraft
from pipelines.office.store.rows import folded, new_id
from pipelines.office.work import State, Upload, Work
from pipelines.progress import Watcher
from pipelines.risk.preparing.outcome import OutcomeKind, likely_kind, likely_positive, likely_target, read_outcome
from pipelines.risk.preparing.screening import NEVER_USABLE, Reason, reasons_to_exclude
from pipelines.risk.rules.levels import DEFAULT_CAPACITY, LEVELS, Levels
from pipelines.risk.rules.predictor import Method
from pipelines.tables import Table
from pipelines.tables.frames import as_categories

if TYPE_CHECKING:
    from pipelines.risk.training import Settings, Study, TrainingResult


class BlankChoices(State):
    """How the user wants one column's blanks treated. ``treat_all`` takes in those that mean "not applicable"."""

    strategy: Strategy | None = None
    by: str | None = None
    value: str = ""
    treat_all: bool = False


class TrainingChoices(State):
    """What to predict, and from what. None is left to the program. ``positive`` and ``kind`` are by outcome."""

    target: str | None = None
    positive: dict[str, list[str]] = Field(default_factory=dict)
    kind: dict[str, OutcomeKind] = Field(default_factory=dict)
    ignore: list[str] = Field(default_factory=list)
    include: list[str] = Field(default_factory=list)
    train_percent: int | None = None
    by_date: str | None = None
    person: str | None = None
    max_leaves: int = 40
    max_items: int = 16
    plain: bool = False


class ResultChoices(State):
    """Which of a training's models to take, and its levels. Shares are in percent."""

    method: Method | None = None
    leaves: int | None = None
    levels_by: Literal["capacity", "cutoffs"] = "capacity"
    capacity: int = round(DEFAULT_CAPACITY * 100)
    cutoffs: tuple[int, int] | None = None
    audit: str | None = None
    existing_score: str | None = None


class AssessmentDraft(State):
    """What an officer has typed for one person. For someone in a roster, ``answers`` are only a what-if.

    ``inherited`` is the decision that was standing for ``subject`` when this was last shown.
    """

    number: str = ""
    name: str = ""
    unit: str = ""
    answers: dict[str, str] = Field(default_factory=dict)
    decision: DraftDecision = Field(default_factory=DraftDecision)
    inherited: DraftDecision = Field(default_factory=DraftDecision)
    subject: str = ""
    source: str = Field(default_factory=new_id)

    @property
    def mention(self) -> Mention:
        """Who was typed in. With no ID, another name over the same form is another person."""
        return Mention(self.number.strip(), self.name, self.unit, f"{self.source} {folded(self.name)}")

    def follow(self, standing: Decision | None, subject: str = "") -> None:
        """Show the decision that stands for a person, until the officer has made one here.

        An override that was never saved outlives a corrected ID. One that stands for someone is for them alone.
        """
        latest, shown = DraftDecision.of(standing), _meaning(self.decision)
        is_anothers = subject != self.subject and self.inherited.override is not None
        if is_anothers or shown == _meaning(self.inherited) != _meaning(latest):
            vars(self.decision).update(vars(latest))  # In place: other tabs' fields are bound to it.
        self.inherited, self.subject = latest, subject


def _meaning(draft: DraftDecision) -> tuple[str, str, str | None] | None:
    """What saving a draft would decide. Choosing an override and taking it back is no edit."""
    return None if draft.override is None else (draft.override, draft.reason.strip(), draft.computed)


@dataclass(frozen=True, eq=False)
class Trained:
    """A study, and the roster that it was made from."""

    roster: Upload
    study: Study


class RiskWork(Work):
    """``roster`` has past outcomes and ``new_roster`` the people to score. ``drafts`` are by person.

    ``monthly`` is on its way into the caseload, and ``later`` checks a model. ``levels`` are edits by model version.
    """

    job = "risk"

    roster: Upload | None = None
    blanks: dict[str, BlankChoices] = Field(default_factory=dict)
    choices: TrainingChoices = Field(default_factory=TrainingChoices)
    shown: ResultChoices = Field(default_factory=ResultChoices)
    trained_version: str | None = None
    new_roster: Upload | None = None
    form: AssessmentDraft = Field(default_factory=AssessmentDraft)
    drafts: dict[str, AssessmentDraft] = Field(default_factory=dict)
    starts_from_scale: bool = False
    scale: ScaleDraft = Field(default_factory=ScaleDraft)
    levels: dict[str, Rows] = Field(default_factory=dict)
    monthly: Upload | None = None
    monthly_choices: RosterChoices = Field(default_factory=RosterChoices)
    outcomes_typed: dict[str, OutcomeDraft] = Field(default_factory=dict)
    later: Upload | None = None
    checking: CheckChoices = Field(default_factory=CheckChoices)
    _trained: Trained | None = PrivateAttr(default=None)

    @property
    def _past(self) -> Upload:
        assert self.roster
        return self.roster

    @property
    def _table(self) -> Table:
        return self._past.table

    def columns(self, *kinds: str) -> list[str]:
        """The roster's columns of some kinds."""
        return [spec.name for spec in self._table.specs if spec.kind in kinds]

    @property
    def target(self) -> str | None:
        """The outcome's column: the chosen one, or the one whose name suggests it."""
        possible = self.columns("category", "number")
        return self.choices.target if self.choices.target in possible else likely_target(possible)

    def outcomes(self, target: str) -> list[str]:
        """The values of the outcome's column."""

        def read() -> list[str]:
            codes = self._table.columns[target].spec.missing_codes
            return as_categories(self._table.raw[target], codes).cat.categories[:200].tolist()

        return self._past.cached("outcomes", read, target)

    def positive(self, target: str) -> list[str]:
        """The values that mean that the outcome happened."""
        values = self.outcomes(target)
        return [
            value for value in self.choices.positive.get(target, [likely_positive(values) or ""]) if value in values
        ]

    def recommendations(self) -> dict[str, Recommendation]:
        """The advice for each column with blanks. The outcome is not looked at."""
        table, target = self._table, self.target
        return self._past.cached("recommendations", lambda: recommend(table.frame, without(table, target)), target)

    def groupings(self, column: str) -> list[str]:
        """The columns that a conditional treatment of a column may group by."""
        return [s.name for s in without(self._table, self.target) if s.kind in FILLABLE and s.name != column]

    def plan(self, *, for_export: bool = False) -> Plan:
        """How each column's blanks are treated: as the user chose, where that still suits it."""
        advice = self.recommendations()
        return {
            name: self._treatment(name, found.for_export if for_export else found.choice)
            for name, found in advice.items()
        }

    def _treatment(self, column: str, recommended: Choice) -> Choice:
        own = self.blanks.get(column, BlankChoices())
        suits = own.strategy and own.strategy.suits(self._table.columns[column].spec)
        strategy = own.strategy if own.strategy and suits else recommended.strategy
        return Choice(
            strategy=strategy,
            by=own.by if strategy.is_conditional and own.by in self.groupings(column) else None,
            value=own.value if strategy == Strategy.CONSTANT else None,
            not_applicable=None if own.treat_all else recommended.not_applicable,
        )

    def left_out(self, target: str) -> dict[str, Reason]:
        """The columns that training leaves out by default, and why."""
        table, positive, dropped = self._table, self.positive(target), dropped_columns(self.plan())

        def screen() -> dict[str, Reason]:
            outcome = read_outcome(table.raw[target], positive, table.columns[target].spec.missing_codes)
            return reasons_to_exclude(table.frame[outcome.known], without(table, target), outcome.had, dropped)

        return self._past.cached("left out", screen, (target, positive, dropped))

    def can_ignore(self, target: str) -> list[str]:
        """The columns that training would use."""
        left_out = self.left_out(target)
        return [name for name in self._table.columns if name != target and name not in left_out]

    def can_include(self, target: str) -> list[str]:
        """The columns that are left out, but may be included on purpose."""
        return [name for name, reason in self.left_out(target).items() if reason not in NEVER_USABLE]

    def settings(self) -> Settings | None:
        """The choices that apply to the roster, once they say what to predict."""
        from pipelines.risk.learning.fitting import ModelOptions
        from pipelines.risk.training import Settings

        if self.roster is None or (target := self.target) is None or not self.positive(target):
            return None
        own = self.choices
        return Settings(
            target,
            self.positive(target),
            outcome_kind=own.kind.get(target) or likely_kind(target),
            ignore=[name for name in self.can_ignore(target) if name in own.ignore],
            include=[name for name in self.can_include(target) if name in own.include],
            plan=self.plan(),
            train_share=own.train_percent and own.train_percent / 100,
            person=own.person if own.person in self.columns("identifier") else None,
            by_date=own.by_date if own.by_date in self.columns("date", "number") and own.by_date != target else None,
            options=ModelOptions(own.max_leaves, own.max_items, guided=not own.plain),
        )

    def train(self, desk: Desk) -> None:
        """Train in the background. The model is saved, but not put in use; the last results stay until then."""
        from pipelines.risk.training import Study

        roster, settings = self._past, self.settings()
        assert settings

        def learn(watch: Watcher) -> None:
            self._trained = Trained(roster, Study(roster.table, settings).fit(watch))
            self.shown.leaves = None
            self.keep_result(desk)

        desk.train(self, learn)

    @property
    def trained(self) -> Trained | None:
        """The last training that ended with a model."""
        return self._trained

    def is_outdated(self) -> bool:
        """Whether the roster or a choice has changed since that training."""
        trained = self._trained
        return trained is not None and (trained.roster is not self.roster or trained.study.settings != self.settings())

    def result(self) -> TrainingResult | None:
        """The last training's model, at the chosen method, size and levels."""
        if (trained := self._trained) is None:
            return None
        own, levels = self.shown, None
        if own.levels_by == "cutoffs" and own.cutoffs:
            levels = Levels.of(list(LEVELS), [percent / 100 for percent in own.cutoffs])

        def make() -> TrainingResult:
            capacity = own.capacity / 100
            return trained.study.result(own.method or "auto", leaves=own.leaves, capacity=capacity, levels=levels)

        return self.cached("result", make, (trained, own.method, own.leaves, own.capacity, levels))

    def keep_result(self, desk: Desk) -> None:
        """Save the model that is on show as a version."""
        if result := self.result():
            models.keep(desk.office, result.model)
            self.trained_version = result.model.version

    def draft_for(self, mention: Mention) -> AssessmentDraft:
        """What has been typed for someone in a roster. With an ID, it outlives a corrected file."""
        return self.drafts.setdefault(mention.own_id, AssessmentDraft(source=""))

    def clear_form(self) -> None:
        """Start on another person."""
        self.form = AssessmentDraft(unit=self.form.unit)
