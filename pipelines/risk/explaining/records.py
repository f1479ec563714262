"""What a model file says about its training and its latest check. It holds no one's record."""

import datetime as dt

from pydantic import NonNegativeInt

from pipelines.i18n import _
from pipelines.risk.checking.metrics import Estimate
from pipelines.risk.preparing.outcome import OUTCOME_KINDS, OutcomeKind
from pipelines.risk.preparing.screening import Reason, Screening, grouped_reasons
from pipelines.storage.model_file import Stored
from pipelines.tables.fields import label

ENOUGH_OF_EACH = 50
LEAST_FOR_A_VERDICT = 10
USEFUL_AUC = 0.6
_ROOM = 1.25  # half-widths of the 95% interval


class Measured(Stored):
    """The outcome, and the AUC with its interval on ``held_out`` people whom the model had not seen."""

    target: str
    positive: tuple[str, ...]
    outcome_kind: OutcomeKind
    held_out: NonNegativeInt
    held_out_positives: NonNegativeInt
    auc: tuple[float, float, float] | None

    @property
    def outcome(self) -> str:
        """The outcome in words that cannot be read as a fact about one person."""
        return _("whether “{column}” turns out to be “{values}”", column=label(self.target), values=list(self.positive))

    @property
    def rarer(self) -> int:
        """The people with the outcome or without it, whichever are fewer."""
        return min(self.held_out_positives, self.held_out - self.held_out_positives)

    @property
    def beats_chance(self) -> bool:
        """Whether the whole interval of the AUC is above a half, on more than a handful of outcomes."""
        return self.auc is not None and self.auc[1] > 0.5 and self.rarer >= LEAST_FOR_A_VERDICT

    @property
    def outcome_line(self) -> tuple[str, str]:
        """The outcome as a line of the model's card."""
        return _("Outcome"), f"{self.outcome} ({OUTCOME_KINDS[self.outcome_kind]})"

    @property
    def auc_text(self) -> str:
        """The AUC and whom it was measured on."""
        if self.auc is None:
            return "–"
        return _(
            "AUC {auc:.3f} on {people:,} people not used for fitting", auc=Estimate(*self.auc), people=self.held_out
        )

    def too_few(self) -> list[str]:
        """A warning, if the figures rest on few outcomes."""
        warning = _(
            "The data are too few to trust this model: it was checked on {people:,} people, {yes:,} of them "
            "with the outcome. At least 50 with and 50 without are needed.",
            people=self.held_out,
            yes=self.held_out_positives,
        )
        return [warning] if self.rarer < ENOUGH_OF_EACH else []


class TrainingRecord(Measured):
    """What a model was trained on."""

    trained_on: dt.date
    rows: NonNegativeInt
    positives: NonNegativeInt
    blank_outcomes: NonNegativeInt
    synthetic: bool
    guided: bool
    screening: Screening

    @property
    def beats_chance(self) -> bool:
        """A training tries two methods and many sizes, so it needs more room above a half than one check does."""
        return super().beats_chance and self.auc is not None and self.auc[0] - 0.5 > _ROOM * (self.auc[0] - self.auc[1])

    def warnings(self) -> list[str]:
        """What its training data oblige us to say."""
        found = []
        if self.synthetic:
            found.append(_("This model was trained on synthetic data. Do not use it for real people."))
        if self.beats_chance and self.auc and self.auc[0] > 0.95 and self.outcome_kind == "observed":
            found.append(_("No real risk model is this accurate. Check whether a column gives the outcome away."))
        if self.screening.included:
            found.append(_("Included on purpose: {columns}", columns=with_reasons(self.screening.included)))
        return found + [str(proxy) for proxy in self.screening.proxies]

    def card(self) -> list[tuple[str, str]]:
        """Its lines of the model's card."""
        trained = _(
            "{rows:,} rows, {positives:,} with the outcome; {blank:,} more were left out for a blank outcome",
            rows=self.rows,
            positives=self.positives,
            blank=self.blank_outcomes,
        )
        return [
            (_("Trained on"), trained),
            (_("Validation"), self.auc_text),
            (_("Columns left out"), with_reasons(self.screening.excluded) or "–"),
            (_("Included on purpose"), with_reasons(self.screening.included) or "–"),
        ]


class CheckRecord(Measured):
    """A check on later outcomes."""

    checked_on: dt.date
    synthetic: bool = False

    @property
    def refutes(self) -> bool:
        """Whether there were outcomes enough to show a useful model, and none was shown."""
        if self.beats_chance or self.auc is None or self.rarer < LEAST_FOR_A_VERDICT:
            return False
        return self.rarer >= ENOUGH_OF_EACH or self.auc[2] < USEFUL_AUC


def with_reasons(columns: dict[str, Reason]) -> str:
    """Columns with why each is left out by default."""
    return _("; ").join(grouped_reasons(columns))
