"""How good probabilities are. Trees and cards give few distinct ones, so every figure comes from their counts."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.lazy import cached_property
from pipelines.tables.cells import Floats, Integers

_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval; all NaN if there was nothing to measure it on."""

    value: float
    low: float
    high: float

    def widened(self, times: float) -> Estimate:
        """The figure with an interval so many times as wide."""
        return Estimate(
            self.value,
            max(self.value - times * (self.value - self.low), 0.0),
            min(self.value + times * (self.high - self.value), 1.0),
        )

    def __format__(self, form: str) -> str:
        """The form ``%`` is that of `percent`."""
        if math.isnan(self.value):
            return "–"
        if form == "%":
            return f"{percent(self.value)} ({percent(self.low)}–{percent(self.high)})"
        return f"{self.value:{form}} ({self.low:{form}}–{self.high:{form}})"


UNMEASURED = Estimate(math.nan, math.nan, math.nan)


def share(count: float, total: float) -> Estimate:
    """A proportion with Wilson's interval.

    >>> f"{share(8, 10):.2f}"
    '0.80 (0.49–0.94)'
    """
    if total <= 0:
        return UNMEASURED
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return Estimate(float(count / total), max(float(centre - margin), 0.0), min(float(centre + margin), 1.0))


def percent(value: float | None) -> str:
    """A probability for reading, or a dash. A small one keeps a decimal, so that it does not read as none.

    >>> percent(0.263), percent(0.004), percent(None)
    ('26%', '0.4%', '–')
    """
    if value is None or math.isnan(value):
        return "–"
    return f"{value:.1%}" if 1e-9 < value < 0.0995 else f"{value:.0%}"


def _around(value: float, variance: float) -> Estimate:
    margin = _Z * math.sqrt(max(variance, 0))
    return Estimate(float(value), max(float(value) - margin, 0.0), min(float(value) + margin, 1.0))


@dataclass(frozen=True)
class OutcomeCounts:
    """For each distinct score, in rising order, how many people had the outcome and how many did not."""

    scores: Floats
    yes: Floats
    no: Floats

    @classmethod
    def of(cls, scores: Floats, yes: Integers | Floats, no: Integers | Floats | None = None) -> OutcomeCounts:
        """Count rows, or merge counts that share a score."""
        places, distinct = pd.factorize(scores, sort=True)
        had, had_not = (
            np.bincount(places, counts, len(distinct)).astype(float) for counts in (yes, 1 - yes if no is None else no)
        )
        used = had + had_not > 0
        return cls(distinct[used], had[used], had_not[used])

    @property
    def sizes(self) -> Floats:
        """The people at each score."""
        return self.yes + self.no

    @property
    def people(self) -> int:
        """Everyone."""
        return int(self.sizes.sum())

    @property
    def rate(self) -> Estimate:
        """The share who had the outcome."""
        return share(self.yes.sum(), self.people)

    @property
    def expected(self) -> float:
        """The mean probability."""
        return float(self.scores @ self.sizes / self.people) if self.people else math.nan

    def between(self, low: float, high: float = math.inf) -> OutcomeCounts:
        """The people with a score of at least ``low`` and below ``high``."""
        inside = (self.scores >= low) & (self.scores < high)
        return OutcomeCounts(self.scores[inside], self.yes[inside], self.no[inside])

    @cached_property
    def auc(self) -> Estimate:
        """How often someone with the outcome outscores someone without, with DeLong's interval."""
        yes, no = self.yes.sum(), self.no.sum()
        if not yes or not no:
            return UNMEASURED
        beats = (np.cumsum(self.no) - self.no / 2) / no
        beaten = 1 - (np.cumsum(self.yes) - self.yes / 2) / yes
        auc = self.yes @ beats / yes
        spread = self.yes @ (beats - auc) ** 2 / yes / max(yes - 1, 1) + self.no @ (beaten - auc) ** 2 / no / max(
            no - 1, 1
        )
        # A perfect ranking of a few people has no spread, yet proves little.
        return _around(auc, max(spread, 0.25 / min(yes, no) ** 2))

    @property
    def departure(self) -> float:
        """How many standard deviations the AUC is from what chance would give with these ties (Mann-Whitney)."""
        yes, no, people = self.yes.sum(), self.no.sum(), self.people
        untied = 1 - ((self.sizes / people) ** 3).sum()
        return float((self.auc.value - 0.5) * np.sqrt(12 * yes * no / people / untied)) if untied > 1e-12 else 0.0

    @property
    def brier(self) -> Estimate:
        """The mean squared error of the probabilities."""
        errors, counts = np.append((1 - self.scores) ** 2, self.scores**2), np.append(self.yes, self.no)
        mean = float(errors @ counts) / self.people
        return _around(mean, float((errors - mean) ** 2 @ counts) / self.people**2)

    def confusion(self, cutoff: float) -> tuple[int, int, int, int]:
        """Flagging at ``cutoff`` or more: rightly flagged, wrongly flagged, missed, rightly left."""
        flagged, left = self.between(cutoff), self.between(-math.inf, cutoff)
        return int(flagged.yes.sum()), int(flagged.no.sum()), int(left.yes.sum()), int(left.no.sum())

    @property
    def accuracy(self) -> Estimate:
        """How often the likelier outcome was the true one."""
        caught, _wrong, _missed, cleared = self.confusion(0.5)
        return share(caught + cleared, self.people)

    def roc(self) -> pd.DataFrame:
        """For each cut-off from the top: the shares of each outcome, and of everyone, that it flags."""
        counts = {"true": self.yes, "false": self.no, "flagged": self.sizes}
        curve = {name: np.append(0, np.cumsum(n[::-1])) / max(n.sum(), 1) for name, n in counts.items()}
        return pd.DataFrame(curve | {"cutoff": np.append(1, self.scores[::-1])})

    def calibration(self, most: int = 10) -> list[OutcomeCounts]:
        """Bands of similar score and about equal size, each to compare `expected` with `rate`."""
        bands = min(most, max(self.people // 40, 2))
        band = ((np.cumsum(self.sizes) - self.sizes / 2) / self.people * bands).astype(int)
        return [OutcomeCounts(self.scores[band == b], self.yes[band == b], self.no[band == b]) for b in np.unique(band)]


def auc_gain(before: Floats, after: Floats, had: Integers) -> Estimate:
    """How much higher one score's AUC is than another's on the same people, with DeLong's interval."""
    is_yes = had.astype(bool)
    if min(is_yes.sum(), (~is_yes).sum()) < 2:
        return UNMEASURED

    def placements(score: Floats, own: np.ndarray) -> Floats:
        others = np.sort(score[~own])
        return (np.searchsorted(others, score[own]) + np.searchsorted(others, score[own], "right")) / (2 * len(others))

    yes, no = (placements(after, own) - placements(before, own) for own in (is_yes, ~is_yes))
    margin = _Z * math.sqrt(yes.var(ddof=1) / len(yes) + no.var(ddof=1) / len(no))
    return Estimate(float(yes.mean()), float(yes.mean() - margin), float(yes.mean() + margin))
