"""A risk model as it is saved and passed between offices: the rule, its levels and its card."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass

from pydantic import NonNegativeInt

from pipelines.i18n import _, join
from pipelines.imputation import Imputer
from pipelines.imputation.imputer import Fill
from pipelines.risk.drift import Profile
from pipelines.risk.levels import Levels
from pipelines.risk.metrics import Estimate
from pipelines.risk.outcome import OUTCOME_KINDS, OutcomeKind
from pipelines.risk.predictor import METHODS, Predictor, Rule
from pipelines.risk.screening import Reason, Screening, grouped_reasons
from pipelines.storage.model_file import Record, SavedModel, damaged, dump_model, load_model
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import label


class About(Record):
    """The model's card: what it predicts, from what, and how well. It holds no one's record."""

    target: str
    positive: tuple[str, ...]
    outcome_kind: OutcomeKind
    trained_on: dt.date
    rows: NonNegativeInt
    positives: NonNegativeInt
    blank_outcomes: NonNegativeInt
    synthetic: bool
    guided: bool
    screening: Screening
    held_out: NonNegativeInt
    held_out_positives: NonNegativeInt
    auc: tuple[float, float, float] | None

    @property
    def outcome(self) -> str:
        """The outcome in words."""
        return _("{column}: {values}", column=label(self.target), values=list(self.positive))

    def warnings(self) -> list[str]:
        """What anyone who relies on the scores must be told."""
        found = []
        if self.synthetic:
            found.append(_("This model was trained on synthetic data. Do not use it for real people."))
        if min(self.held_out_positives, self.held_out - self.held_out_positives) < 50:
            found.append(
                _(
                    "The data are too few to trust this model: it was checked on {people:,} people, {yes:,} of them "
                    "with the outcome. At least 50 with and 50 without are needed.",
                    people=self.held_out,
                    yes=self.held_out_positives,
                )
            )
        if self.auc is None or self.auc[1] <= 0.5:
            found.append(_("This model is not shown to be better than chance. Do not use it for decisions."))
        elif self.auc[0] > 0.95 and self.outcome_kind == "observed":
            found.append(_("No real risk model is this accurate. Check whether a column gives the outcome away."))
        if self.screening.included:
            found.append(_("Included on purpose: {columns}", columns=_with_reasons(self.screening.included)))
        return found + [str(proxy) for proxy in self.screening.proxies]


class _Document(Record):
    rule: Rule
    specs: tuple[ColumnSpec, ...]
    fills: tuple[Fill, ...]
    levels: Levels
    profiles: tuple[Profile, ...]
    about: About


@dataclass(frozen=True)
class RiskModel(SavedModel):
    """Everything that scoring needs."""

    job = "risk"

    predictor: Predictor
    levels: Levels
    profiles: tuple[Profile, ...]
    about: About

    @property
    def rule(self) -> Rule:
        """The tree or card."""
        return self.predictor.rule

    def _to_file(self) -> bytes:
        imputer = self.predictor.imputer
        document = _Document(
            rule=self.rule,
            specs=self.predictor.specs,
            fills=imputer.fills,
            levels=self.levels,
            profiles=self.profiles,
            about=self.about,
        )
        return dump_model("risk", document, imputer.arrays())

    @classmethod
    def _from_file(cls, data: bytes) -> RiskModel:
        document, arrays = load_model(data, "risk", _Document)
        specs = {spec.name: spec for spec in document.specs}
        questions = [*document.rule.questions, *(profile.question for profile in document.profiles)]
        if not all(question.fits(specs.get(question.column)) for question in questions):
            raise damaged()
        if any(len(profile.shares) != profile.question.size + 1 for profile in document.profiles):
            raise damaged()
        predictor = Predictor(document.rule, document.specs, Imputer.restore(document.fills, arrays, specs))
        return cls(predictor, document.levels, document.profiles, document.about)

    def warnings(self) -> list[str]:
        """What anyone who relies on the scores must be told."""
        return self.about.warnings()

    def card(self) -> list[tuple[str, str]]:
        """The model's card as headings and text."""
        about, rule = self.about, self.rule
        if rule.tree:
            style = _("guided by a stronger model") if about.guided else _("plain CART")
            size = _("{leaves} leaves, {style}", leaves=len(rule.tree.leaves), style=style)
        else:
            size = _("{items} items", items=len(rule.card.items) if rule.card else 0)
        checked = (
            _(
                "AUC {auc:.3f} on {people:,} people not used for fitting",
                auc=Estimate(*about.auc),
                people=about.held_out,
            )
            if about.auc
            else "–"
        )
        return [
            (_("Model"), f"{METHODS[rule.method]} ({size})"),
            (_("Version"), f"{self.version} ({about.trained_on})"),
            (_("Outcome"), f"{about.outcome} ({OUTCOME_KINDS[about.outcome_kind]})"),
            (
                _("Trained on"),
                _(
                    "{rows:,} rows, {positives:,} with the outcome; {blank:,} more were left out for a blank outcome",
                    rows=about.rows,
                    positives=about.positives,
                    blank=about.blank_outcomes,
                ),
            ),
            (_("Validation"), checked),
            (
                _("Levels"),
                _(
                    "medium from {medium:.1%}, high from {high:.1%}",
                    medium=self.levels.medium,
                    high=self.levels.high,
                ),
            ),
            (_("Columns used"), join(map(label, rule.columns)) or "–"),
            (_("Columns left out"), _with_reasons(about.screening.excluded) or "–"),
            (_("Included on purpose"), _with_reasons(about.screening.included) or "–"),
        ]


def _with_reasons(columns: dict[str, Reason]) -> str:
    return _("; ").join(grouped_reasons(columns))
