"""Check any saved model or scale on people whose outcome has since become known."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.imputation.outcomes import names_rating
from pipelines.lazy import cached_property
from pipelines.progress import Watcher, unwatched
from pipelines.risk.checking.contests import Contest, ItemWorth, Overrides, item_worths, overrides_of
from pipelines.risk.checking.evidence import Evidence
from pipelines.risk.explaining.records import ENOUGH_OF_EACH, USEFUL_AUC, CheckRecord
from pipelines.risk.model import RiskModel
from pipelines.risk.preparing.outcome import OutcomeKind, likely_kind, read_outcome
from pipelines.risk.preparing.people import find_people
from pipelines.risk.rules.levels import NO_LEVEL, Levels
from pipelines.risk.rules.scale import Scale
from pipelines.risk.sample import is_sample
from pipelines.risk.scoring import ScoredPeople, score
from pipelines.risk.training import Settings, Study
from pipelines.scorecards.fitting import fit_ordinal
from pipelines.tables import Table
from pipelines.tables.categories import find_answer
from pipelines.tables.cells import Floats, Integers
from pipelines.tables.fields import find_column, label, match_columns

_SLOPE_PENALTY = 1.0  # on the log-odds per standard deviation of the total


@dataclass(frozen=True, eq=False)
class Check:
    """``scored`` are the people of the ``evidence``. ``decided`` is the column of the levels that officers gave."""

    table: Table
    scored: ScoredPeople
    evidence: Evidence
    record: CheckRecord
    decided: str | None
    notices: list[Message]

    @cached_property
    def model(self) -> RiskModel:
        """A new version that carries this check. A scale gains probabilities by it; nothing else changes."""
        model = self.scored.model
        scorer = _calibrated(model.scale, self.evidence.score, self.evidence.had) if model.scale else model.scorer
        return replace(model, scorer=scorer, check=self.record)

    @property
    def outcomes_needed(self) -> int:
        """About how many more outcomes would settle whether it beats chance, or else that it is not useful."""
        auc, rarer = self.evidence.auc, self.record.rarer
        if auc.high < USEFUL_AUC and self.record.refutes:
            return 0
        if self.record.beats_chance or rarer < ENOUGH_OF_EACH - 5:  # So few say little about how many it will take.
            return max(ENOUGH_OF_EACH - rarer, 0)
        distance = min(max(auc.value - 0.5, USEFUL_AUC - auc.value), 0.15)
        # The AUC's variance is about 1/12 over each side's size; 2.8 deviations give 80% power at the 5% level.
        needed = (2.8 / distance) ** 2 / 12 / (1 - rarer / self.record.held_out)
        return max(math.ceil(max(needed, ENOUGH_OF_EACH) - rarer), 5)

    @property
    def verdict(self) -> str:
        """What the outcomes show, and how many more it would take."""
        values = {"people": self.record.held_out, "yes": self.record.held_out_positives, "auc": self.evidence.auc.value}
        if self.record.beats_chance:
            text = _(
                "It does better than chance. Among {people:,} people, {yes:,} with the outcome, it put the one with "
                "the outcome first in {auc:.0%} of pairs.",
                **values,
            )
        elif self.outcomes_needed:
            text = _("It is too early to say: only {yes:,} of {people:,} people had the outcome.", **values)
        else:
            text = _("It does no better than chance on these {people:,} people, {yes:,} with the outcome.", **values)
        more = _("A firm verdict needs about {count:,} more outcomes.", count=self.outcomes_needed)
        return f"{text} {more}" if self.outcomes_needed else text

    @cached_property
    def items(self) -> list[ItemWorth]:
        """Which items earn their points. For a tree, each column's part in the probability stands for its points."""
        return item_worths(_contributions(self.scored), self.evidence.had)

    @cached_property
    def overrides(self) -> Overrides | None:
        """Whether officers who changed a level did better, if their levels are known and any differs."""
        if self.decided is None:
            return None
        given = self.table.frame[self.decided].array
        places = [_place(text, self.evidence.levels) for text in given.categories]
        return overrides_of(self.evidence, np.array([*places, NO_LEVEL]).take(given.codes[self.evidence.rows]))

    def against_trained_card(self, watch: Watcher = unwatched) -> Contest | None:
        """The model beside a card trained on this file, on people whom neither had seen. None if too few to train."""
        record = self.record
        settings = Settings(record.target, record.positive, ignore=[self.decided] if self.decided else [])
        try:
            study = Study(self.table, settings).fit(watch, "scorecard")
        except UserError:
            return None
        card = study.result("scorecard").evidence
        _rows, ours, theirs = np.intersect1d(self.evidence.rows, study.listing.rows[card.rows], return_indices=True)
        return Contest.of(self.evidence.score[ours], card.score[theirs], card.had[theirs])

    def totals_table(self) -> pd.DataFrame:
        """How people turned out, by band of total or probability."""
        form = "g" if self.scored.model.scale else ".0%"
        return pd.DataFrame(
            {
                _("Total") if self.scored.model.scale else _("Probability"): "–".join(
                    dict.fromkeys(f"{end:{form}}" for end in band.scores[[0, -1]])
                ),
                _("People"): f"{band.people:,}",
                _("Had the outcome"): f"{band.rate:%}",
            }
            for band in reversed(self.evidence.ranking.calibration(8))
        )


def check(
    model: RiskModel,
    table: Table,
    target: str,
    positive: Sequence[object],
    *,
    outcome_kind: OutcomeKind | None = None,
    person: str | None = None,
    decided: str | None = None,
    strict: bool = True,
) -> Check:
    """Score a table that also holds each person's outcome, and measure the scores against it.

    ``decided`` is the column of officers' final levels, by default one that holds only the model's level names.
    Stored answers are checked without ``strict``: none is refused, and no notice names a row.
    """
    target = find_column(target, table.columns)
    if match_columns([target], model.specs, refuse_rivals=False):
        raise UserError(
            "{column} is one of the model's own questions, so it cannot be the outcome.", column=label(target)
        )
    outcome = read_outcome(table.raw[target], positive, table.columns[target].spec.missing_codes)
    listing = find_people(table, target, outcome, person)
    scored = score(model, table.raw, strict=strict)
    ranked = scored.total if model.scale else scored.probability
    usable = ~np.isnan(ranked[listing.rows])
    rows, had, notices = (
        listing.rows[usable],
        listing.had[usable],
        [*(scored.notices if strict else ()), *listing.notices],
    )
    if blank := int((~outcome.known).sum()):
        notices.append(Message("Rows left out because their outcome is blank: {count:,}", count=blank))
    if lacking := int((~usable).sum()):
        notices.append(Message("Rows left out because they lack an answer, and so a total: {count:,}", count=lacking))
    if not 0 < had.sum() < len(had):
        raise UserError("A check needs people with the outcome and people without it, whose answers are complete.")
    if model.training and (model.training.rows, model.training.positives) == (len(had), had.sum()):
        notices.append(Message("These seem to be the people it was trained on, so the figures flatter it."))
    people = len(rows) if listing.people is None else len(pd.unique(listing.people[usable]))
    specs = {spec.name: spec for spec in table.specs if spec.name != target}
    scored = scored.take(rows)
    probability = scored.probability if model.measured else None
    ranked = scored.total if model.scale else scored.probability
    evidence = Evidence(table.frame, specs, rows, had, ranked, probability, scored.level, model.levels, people)
    record = CheckRecord(
        target=target,
        positive=outcome.positive,
        outcome_kind=outcome_kind or likely_kind(target),
        held_out=people,
        held_out_positives=round(int(had.sum()) * people / len(rows)),
        auc=astuple(evidence.auc),
        checked_on=dt.date.today(),
        synthetic=is_sample(table),
    )
    return Check(table, scored, evidence, record, _decided_column(table, target, model, decided), notices)


def _place(text: str, levels: Levels) -> int:
    spellings = {spelling: place for place, name in enumerate(levels.names) for spelling in (name, levels.title(name))}
    return spellings.get(find_answer(text, list(spellings)) or "", NO_LEVEL)


def _decided_column(table: Table, target: str, model: RiskModel, named: str | None) -> str | None:
    asked = match_columns(model.specs, table.columns).values()
    fitting = [
        spec.name
        for spec in table.specs
        if spec.categories
        and spec.name not in (target, *asked)
        and all(_place(c, model.levels) >= 0 for c in spec.categories)
    ]
    if named is None:
        return next((name for name in fitting if names_rating(name)), None)
    if (column := find_column(named, table.columns)) not in fitting:
        raise UserError(
            "{column} must hold only the model's levels: {names}", column=label(column), names=list(model.levels.names)
        )
    return column


def _contributions(scored: ScoredPeople) -> dict[str, Floats]:
    """What each item adds to each person's score."""
    model = scored.model
    if model.scale:
        return {
            label(item.column): np.append(item.points, item.points[0]).take(scored.filled[item.column].array.codes)
            for item in model.scale.items
        }
    if model.scorecard:
        points = model.scorecard.points(scored.filled).astype(float)
        return {f"{i + 1}. {item.title}": points[i] for i, item in enumerate(model.scorecard.items)}
    assert model.tree
    nodes = model.tree.nodes
    parts = {column: np.zeros(len(nodes)) for column in model.scorer.columns}
    for child, parent in sorted(model.tree.parents.items()):
        for column, part in parts.items():
            asks = (question := nodes[parent].question) is not None and question.column == column
            part[child] = part[parent] + asks * (nodes[child].value - nodes[parent].value)
    return {label(column): part.take(scored.slots) for column, part in parts.items()}


def _calibrated(scale: Scale, total: Floats, had: Integers) -> Scale:
    """The scale with a logistic line from total to probability. More points never mean less risk."""
    spread = float(total.std()) or 1.0
    (weight,), (cutoff,) = fit_ordinal(total[:, None] / spread, had, _SLOPE_PENALTY, rising=np.ones(1, bool))
    scale = scale.model_copy(update={"slope": float(weight / spread), "intercept": -float(cutoff)})
    information = (chance := scale.probability(total)) * (1 - chance)
    centre = float(np.average(total, weights=information))
    of_slope = 1 / (information @ (total - centre) ** 2 + _SLOPE_PENALTY * spread**2)
    return scale.model_copy(update={"uncertainty": (centre, float(1 / information.sum()), float(of_slope))})
