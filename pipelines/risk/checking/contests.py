"""Two rankings of the same people, side by side: with an item and without it, before overrides and after."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from pipelines.i18n import Message, _
from pipelines.risk.checking.evidence import Evidence
from pipelines.risk.checking.groups import Group
from pipelines.risk.checking.metrics import Estimate, OutcomeCounts, auc_gain, percent
from pipelines.tables.cells import Floats, Integers

Worth = Literal["earns", "unproven", "backwards", "idle"]
WORTHS: dict[Worth, Message] = {
    "earns": Message("Earns its points"),
    "unproven": Message("Not shown yet"),
    "backwards": Message("Points the wrong way"),
    "idle": Message("The same for everyone"),
}
_LEAST_OUTCOMES = 10


@dataclass(frozen=True)
class Contest:
    """The AUCs of a model and of its rival, and what the rival gains."""

    people: int
    own: Estimate
    rival: Estimate
    gain: Estimate
    outcomes: int

    @classmethod
    def of(cls, own: Floats, rival: Floats, had: Integers) -> Contest:
        """Compare two scores of the same people."""
        first, second = (OutcomeCounts.of(score, had).auc for score in (own, rival))
        return cls(len(had), first, second, auc_gain(own, rival, had), int(min(had.sum(), len(had) - had.sum())))

    @property
    def winner(self) -> Literal["own", "rival"] | None:
        """Which is shown to rank better, if either is."""
        if self.outcomes < _LEAST_OUTCOMES:
            return None
        return "rival" if self.gain.low > 0 else "own" if self.gain.high < 0 else None

    def __str__(self) -> str:
        """The contest with a newly trained card."""
        figures = _(
            "On the same {people:,} people, its AUC is {own:.3f}, and that of a card trained on this file {rival:.3f}.",
            people=self.people,
            own=self.own,
            rival=self.rival,
        )
        verdicts = {"rival": _("The trained card does better."), "own": _("The trained card does worse.")}
        return f"{figures} {verdicts.get(self.winner or '', _('Neither is shown to be better.'))}"


@dataclass(frozen=True)
class ItemWorth:
    """An item's AUC on its own, and what the whole model's AUC loses without it."""

    item: str
    alone: Estimate
    loss: float
    worth: Worth


def item_worths(points: Mapping[str, Floats], had: Integers) -> list[ItemWorth]:
    """Judge each item by whether those who get more of its points more often had the outcome."""
    total = sum(points.values(), np.zeros(len(had)))
    whole, enough = (
        OutcomeCounts.of(total.round(9), had).auc.value,
        min(had.sum(), len(had) - had.sum()) >= _LEAST_OUTCOMES,
    )
    found = []
    for item, own in points.items():
        counts = OutcomeCounts.of(own, had)
        worth: Worth = "idle" if len(counts.scores) == 1 else "unproven"
        if enough and worth != "idle" and abs(counts.departure) > 1.96:
            worth = "earns" if counts.departure > 0 else "backwards"
        found.append(
            ItemWorth(item, counts.auc, whole - OutcomeCounts.of((total - own).round(9), had).auc.value, worth)
        )
    return found


def items_table(items: Sequence[ItemWorth]) -> pd.DataFrame:
    """The items, most useful first."""
    return pd.DataFrame(
        {
            _("Item"): item.item,
            _("Finding"): str(WORTHS[item.worth]),
            _("AUC on its own"): f"{item.alone:.2f}",
            _("AUC lost without it"): f"{round(item.loss, 3) + 0:+.3f}",
        }
        for item in sorted(items, key=lambda item: -item.loss)
    )


@dataclass(frozen=True)
class Overrides:
    """Those whose level was lowered, kept or raised. ``expected`` is the rate of those kept at the same levels."""

    groups: list[Group]
    expected: list[float]
    contest: Contest

    @property
    def count(self) -> int:
        """How many levels were changed."""
        return self.groups[0].people + self.groups[2].people

    def __str__(self) -> str:
        figures = _(
            "Levels that officers changed: {count:,}. The computed levels have an AUC of {own:.3f}, and the final ones "
            "{rival:.3f}.",
            count=self.count,
            own=self.contest.own.value,
            rival=self.contest.rival.value,
        )
        verdicts = {"rival": _("The overrides did better."), "own": _("The overrides did worse.")}
        return f"{figures} {verdicts.get(self.contest.winner or '', _('Neither is shown to be better.'))}"

    def table(self) -> pd.DataFrame:
        """How each group turned out."""
        return pd.DataFrame(
            {
                _("Officer's decision"): name,
                _("People"): f"{group.people:,}",
                _("Had the outcome"): f"{group.rate:%}",
                _("Others with the same computed level"): percent(expected),
            }
            for name, group, expected in zip(
                (_("Lowered"), _("Kept"), _("Raised")), self.groups, self.expected, strict=True
            )
        )


def overrides_of(evidence: Evidence, final: Integers) -> Overrides | None:
    """Officers' ``final`` levels beside the computed ones. Where none is given, the computed one stands."""
    computed, had = evidence.level.astype(int), evidence.had
    final = np.where((final < 0) | (computed < 0), computed, final)
    direction = np.sign(final - computed) + 1
    if (kept := direction == 1).all():
        return None
    sizes = np.bincount(computed[kept] + 1, minlength=len(evidence.levels.names) + 1)
    rates = np.bincount(computed[kept] + 1, had[kept], len(sizes)) / np.where(sizes, sizes, np.nan)
    expected = [
        float(rates[computed[direction == way] + 1].mean()) if (direction == way).any() and way != 1 else np.nan
        for way in range(3)
    ]
    contest = Contest.of(computed.astype(float), final.astype(float), had)
    return Overrides(evidence.grouped(direction, ["lowered", "kept", "raised"]), expected, contest)
