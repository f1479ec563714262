"""A trained model with the evidence on it, in figures and in words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipelines.i18n import _
from pipelines.risk.metrics import Tally
from pipelines.risk.model import RiskModel
from pipelines.risk.screening import is_sensitive
from pipelines.risk.validation import (
    Audit,
    Comparison,
    likely_existing_score,
)
from pipelines.tables.cells import Floats
from pipelines.tables.fields import find_column

if TYPE_CHECKING:
    from pipelines.risk.training import Study


@dataclass(frozen=True)
class Result:
    """A model with the evidence on it. ``tally`` is the held-out people under the trial fit's ``probabilities``."""

    study: Study
    model: RiskModel
    probabilities: Floats
    tally: Tally

    @property
    def majority_accuracy(self) -> float:
        """The held-out accuracy of always saying the commoner outcome of training."""
        rate, about = self.tally.rate.value, self.model.about
        return rate if 2 * about.positives >= about.rows else 1 - rate

    @property
    def verdict(self) -> str:
        """How far the model can be trusted, in a sentence."""
        auc, levels = self.tally.auc, self.model.levels.split(self.tally)
        if not auc.low > 0.5:
            return _("On people it had not seen, this model did no better than chance.")
        if not levels["high"].people or not levels["low"].people:
            return _(
                "On people it had not seen, it put the one with the outcome first in {auc:.0%} of pairs.",
                auc=auc.value,
            )
        rates = {"high": levels["high"].rate.value, "low": levels["low"].rate.value}
        if self.model.about.outcome_kind == "rating":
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
        study = self.study
        values = {"fitted": int(study.training.sum()), "held": self.tally.people}
        if study.settings.by_date:
            text = _("It was fitted on the earliest {fitted:,} rows and checked on {held:,} later ones.", **values)
        else:
            text = _(
                "It was fitted on {fitted:,} rows drawn at random and checked on the other {held:,}.",
                **values,
            )
        return (
            f"{text} {_('No known person is on both sides. The saved model was then fitted the same way on all rows.')}"
        )

    def figures(self) -> list[tuple[str, str, str]]:
        """The held-out statistics: a name, the figure with its 95% interval, and a line of help."""
        tally = self.tally
        return [
            (
                _("AUC"),
                f"{tally.auc:.3f}",
                _("How often someone with the outcome scores above someone without. 0.5 is chance."),
            ),
            (
                _("Brier score"),
                f"{tally.brier:.3f}",
                _(
                    "The error of the probabilities; lower is better. Giving everyone the average scores {plain:.3f}.",
                    plain=tally.rate.value * (1 - tally.rate.value),
                ),
            ),
            (_("Accuracy"), f"{tally.accuracy:.1%}", _("How often the likelier outcome was the true one.")),
            (
                _("Always the majority"),
                f"{self.majority_accuracy:.1%}",
                _("The accuracy of saying the commoner outcome for everyone."),
            ),
        ]

    def audit(self, column: str) -> Audit:
        """Errors by group, with "high" as the flag."""
        spec = self.study.specs[find_column(column, self.study.specs)]
        return self.study.checked(self.model.rule.method).audit(spec, self.probabilities, self.model.levels.high)

    @property
    def sensitive_columns(self) -> list[str]:
        """The columns that every model should be audited by."""
        return [
            name
            for name, spec in self.study.specs.items()
            if spec.kind in ("category", "number") and is_sensitive(name)
        ]

    def comparison(self, column: str | None = None) -> Comparison | None:
        """The model beside an existing score: the named column, or one whose name says that it is a score."""
        specs = self.study.specs
        column = find_column(column, specs) if column else likely_existing_score(list(specs.values()))
        return self.study.checked(self.model.rule.method).compare(specs[column], self.probabilities) if column else None
