"""Fit either method on graded drills, choosing its setting, and between the two, by cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from pipelines.drills.bins import bins_for
from pipelines.drills.card import fit_card, propose_directions
from pipelines.drills.id3 import Id3, fit_id3
from pipelines.drills.indicators import Indicator
from pipelines.drills.rule import Rule
from pipelines.lazy import cached_property
from pipelines.scorecards.fitting import one_blas_thread
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Integers, Mask
from pipelines.tables.frames import as_numbers

Choice = Literal["auto", "id3", "scorecard"]
T = TypeVar("T")
_FOLDS = 5
_CHECKED_ROWS = 1500
_BINS = (2, 3, 4, 5)
_PENALTIES = (0.03, 0.3, 0.003)


@dataclass(frozen=True)
class Fitting:
    """One history. ``ranks`` are its grades from 0, the worst; ``bins`` is K-Means' k, or chosen if None."""

    frame: pd.DataFrame
    given: Sequence[Indicator]
    specs: Mapping[str, ColumnSpec]
    ranks: Integers
    classes: int
    bins: int | None = None
    prune: bool = True

    @cached_property
    def indicators(self) -> list[Indicator]:
        """The given indicators, with a direction proposed for each that has none."""
        return propose_directions(self.frame, self.given, self.specs, self.ranks)

    def _id3(self, k: int) -> Id3:
        questions = [bins_for(i, self.specs[i.name], as_numbers(self.frame[i.name]), k) for i in self.indicators]
        return fit_id3(self.frame, questions, self.ranks, self.classes, prune=self.prune)

    def _card(self, penalty: float) -> Rule:
        with one_blas_thread():
            return fit_card(self.frame, self.indicators, self.specs, self.ranks, penalty)

    @cached_property
    def _folds(self) -> list[tuple["Fitting", pd.DataFrame, Integers]]:
        """For each fold: the rest of the history, and the fold's own drills and grades."""
        rows = np.random.default_rng(0).permutation(len(self.ranks))[:_CHECKED_ROWS]
        rows = rows[np.argsort(self.ranks[rows], kind="stable")]
        folds = []
        for fold in range(min(_FOLDS, len(rows))):
            held = np.arange(len(rows)) % _FOLDS == fold
            rest = np.sort(rows[~held])
            fitting = Fitting(
                self.frame.take(rest),
                self.given,
                self.specs,
                self.ranks[rest],
                self.classes,
                prune=self.prune,
            )
            folds.append((fitting, self.frame.take(rows[held]), self.ranks[rows[held]]))
        return folds

    def _right(self, fit: Callable[["Fitting"], Rule]) -> Mask:
        """Which held-out drills a way of fitting grades rightly."""
        return np.concatenate([fit(rest).rank(frame) == ranks for rest, frame, ranks in self._folds])

    @cached_property
    def id3_choice(self) -> tuple[int, Mask]:
        """The number of bins, and the held-out results with it."""
        has_bins = any(self.specs[i.name].kind == "number" and not i.cuts for i in self.given)
        options = (self.bins,) if self.bins else _BINS if has_bins else _BINS[:1]
        return _best({k: self._right(lambda rest, k=k: Rule(tree=rest._id3(k).tree)) for k in options})  # type: ignore[misc]

    @cached_property
    def card_choice(self) -> tuple[float, Mask]:
        """The card's penalty, and the held-out results with it."""
        return _best({p: self._right(lambda rest, p=p: rest._card(p)) for p in _PENALTIES})  # type: ignore[misc]

    @cached_property
    def commonest_right(self) -> Mask:
        """The held-out results of always giving the commonest grade."""
        commonest = np.bincount(self.ranks).argmax()
        return np.concatenate([ranks == commonest for _rest, _frame, ranks in self._folds])

    @cached_property
    def id3(self) -> Id3:
        """The tree on the whole history."""
        return self._id3(self.id3_choice[0])

    @cached_property
    def card(self) -> Rule:
        """The card on the whole history."""
        return self._card(self.card_choice[0])

    def right(self, method: str) -> Mask:
        """Which held-out drills a method graded rightly."""
        return self.id3_choice[1] if method == "id3" else self.card_choice[1]

    def rule(self, method: Choice) -> Rule:
        """A method's rule. ``auto`` takes the card, which a better value never lowers, unless ID3 clearly wins."""
        if method == "auto":
            method = "id3" if beats(self.right("id3"), self.right("scorecard"), 1.5) else "scorecard"
        return Rule(tree=self.id3.tree) if method == "id3" else self.card


def beats(first: Mask, second: Mask, errors: float) -> bool:
    """Whether one set of results is better than another by more than this many standard errors."""
    return bool(first.sum() - second.sum() > errors * np.sqrt((first != second).sum()))


def _best(results: dict[T, Mask]) -> tuple[T, Mask]:
    """The first option, unless a later one does better by more than luck."""
    best = next(iter(results))
    for option, right in results.items():
        best = option if beats(right, results[best], 1.0) else best
    return best, results[best]
