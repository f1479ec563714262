"""People whose outcome is known, with the scores and levels that a model gave them without having seen them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.lazy import cached_property
from pipelines.risk.checking.groups import Audit, Comparison, Group, can_rank, grouping, likely_existing_score
from pipelines.risk.checking.metrics import Estimate, OutcomeCounts, percent
from pipelines.risk.checking.traits import is_sensitive
from pipelines.risk.rules.levels import Levels
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats, Integers
from pipelines.tables.fields import find_column, label
from pipelines.tables.frames import as_numbers

# Folds share training rows, so their errors go together. Unwidened, noise beats chance twice as often as it should.
_FOLDS_WIDER = 1.15


@dataclass(frozen=True, eq=False)
class Evidence:
    """One entry for each of ``rows``, which are positions in ``frame``.

    ``score`` ranks people: a probability, or a scale's total. ``probability`` is None for a scale that has none yet.
    ``people`` is how many different people the rows are.
    """

    frame: pd.DataFrame
    specs: Mapping[str, ColumnSpec]
    rows: Integers
    had: Integers
    score: Floats
    probability: Floats | None
    level: Integers
    levels: Levels
    people: int
    from_folds: bool = False

    @cached_property
    def ranking(self) -> OutcomeCounts:
        """The people by score."""
        return OutcomeCounts.of(self.score, self.had)

    @cached_property
    def calibration(self) -> OutcomeCounts | None:
        """The people by probability."""
        if self.probability is None:
            return None
        return self.ranking if self.probability is self.score else OutcomeCounts.of(self.probability, self.had)

    @property
    def auc(self) -> Estimate:
        """The AUC. Several rows of one person are no more evidence than one."""
        return self.ranking.auc.widened(
            math.sqrt(len(self.rows) / self.people) * (_FOLDS_WIDER if self.from_folds else 1)
        )

    @cached_property
    def everyone(self) -> Group:
        """All the people as one group."""
        return self.grouped(np.zeros(len(self.rows), int), [""])[0]

    @cached_property
    def by_level(self) -> dict[str, Group]:
        """The people in each level, from the lowest."""
        groups = self.grouped(self.level + 1, ["", *self.levels.names])
        return {group.name: group for group in groups[1:]}

    def grouped(self, groups: Integers, names: Sequence[str]) -> list[Group]:
        """The people divided by their places in ``names``."""
        groups, flagged = groups.astype(np.intp), self.level == len(self.levels.names) - 1
        cells = np.bincount(groups * 4 + 2 * ~flagged + (1 - self.had), minlength=4 * len(names)).reshape(-1, 4)
        expected = np.full(len(names), np.nan)
        if self.probability is not None:
            sizes = cells.sum(axis=1)
            np.divide(np.bincount(groups, self.probability, len(names)), sizes, out=expected, where=sizes > 0)
        return [
            Group(name, caught, wrong, missed, cleared, mean)
            for name, (caught, wrong, missed, cleared), mean in zip(
                names, cells.tolist(), expected.tolist(), strict=True
            )
        ]

    def figures(self) -> list[tuple[str, str, str]]:
        """The statistics: a name, the figure with its 95% interval, and a line of help."""
        rate, counts = self.ranking.rate.value, self.calibration
        auc = (
            _("AUC"),
            f"{self.auc:.3f}",
            _("How often someone with the outcome scores above someone without. 0.5 is chance."),
        )
        if counts is None:
            return [auc]
        return [
            auc,
            (
                _("Brier score"),
                f"{counts.brier:.3f}",
                _(
                    "The error of the probabilities; lower is better. Giving everyone the average scores {plain:.3f}.",
                    plain=rate * (1 - rate),
                ),
            ),
            (_("Accuracy"), f"{counts.accuracy:.1%}", _("How often the likelier outcome was the true one.")),
            (
                _("Always the majority"),
                f"{self.majority_accuracy:.1%}",
                _("The accuracy of saying the commoner outcome for everyone."),
            ),
        ]

    @property
    def majority_accuracy(self) -> float:
        """The accuracy of always saying the commoner outcome."""
        return max(self.ranking.rate.value, 1 - self.ranking.rate.value)

    def levels_table(self) -> pd.DataFrame:
        """How many people each level holds, and how they turned out."""
        return pd.DataFrame(
            {
                _("Level"): self.levels.title(name),
                _("People"): f"{group.people:,} ({group.people / len(self.rows):.0%})",
                **({} if self.probability is None else {_("Predicted"): percent(group.expected)}),
                _("Had the outcome"): f"{group.rate:%}",
                _("Share of all outcomes"): f"{group.had / max(self.everyone.had, 1):.0%}",
            }
            for name, group in reversed(self.by_level.items())
        )

    def confusion_table(self, *, at_half: bool = False) -> pd.DataFrame:
        """The confusion matrix, flagging the highest level or else a probability of a half and more."""
        group = self.everyone
        caught, wrong, missed, cleared = group.caught, group.wrong, group.missed, group.cleared
        if at_half and self.calibration:
            caught, wrong, missed, cleared = self.calibration.confusion(0.5)
        rows = [(_("Had the outcome"), caught, missed), (_("Did not"), wrong, cleared)]
        return pd.DataFrame(rows, columns=[_("In fact"), _("Flagged"), _("Not flagged")])

    @property
    def sensitive_columns(self) -> list[str]:
        """The columns that every model should be audited by."""
        return [name for name, spec in self.specs.items() if spec.kind in ("category", "number") and is_sensitive(spec)]

    def audit(self, column: str) -> Audit:
        """Figures for each answer or range of a column, whether or not the model uses it."""
        spec = self.specs[find_column(column, self.specs)]
        question = grouping(self.frame[spec.name], spec)
        names = [question.condition([answer]).values_text(spec) for answer in range(question.size + 1)]
        groups = self.grouped(question.answer(self.frame, self.rows), names)
        (overall,) = self.grouped(np.zeros(len(self.rows), int), [_("Everyone")])
        return Audit(spec.name, overall, [group for group in groups if group.people])

    def comparison(self, column: str | None = None) -> Comparison | None:
        """The model beside an existing score: the named column, or one whose name says that it is a score."""
        column = find_column(column, self.specs) if column else likely_existing_score(list(self.specs.values()))
        if column is None:
            return None
        if not can_rank(self.specs[column]):
            raise UserError(
                "{column} is neither a number nor an ordered scale, so it is not a score.", column=label(column)
            )
        existing = as_numbers(self.frame[column])[self.rows]
        given = ~np.isnan(existing)
        theirs, ours = (OutcomeCounts.of(score[given], self.had[given]) for score in (existing, self.score))
        return Comparison(column, ours.people, theirs.auc, ours.auc)
