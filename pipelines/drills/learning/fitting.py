"""Fit either method on graded drills, choosing its setting, and between the two, by cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from pipelines.drills.indicators import Indicator
from pipelines.drills.learning.bins import bins_for
from pipelines.drills.learning.card import fit_card, propose_directions
from pipelines.drills.learning.id3 import Id3, fit_id3
from pipelines.drills.rule import Rule
from pipelines.lazy import cached_property
from pipelines.progress import Step, Watcher, part_of, unwatched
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
    """One history. ``ranks`` are its grades from 0, the worst; ``bins`` is K-Means' k, or chosen if None.

    ``originals`` has, for each row, the first row that is the same drill.
    """

    frame: pd.DataFrame
    given: Sequence[Indicator]
    specs: Mapping[str, ColumnSpec]
    ranks: Integers
    classes: int
    originals: Integers
    bins: int | None = None
    prune: bool = True
    _results: dict[tuple[str, float], Mask] = field(default_factory=dict, init=False)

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
        """For each fold: the rest of the history, and the fold's own drills and grades.

        A drill's copies go where it goes, and it is judged once. The drills are dealt out by grade here, because
        scikit-learn's StratifiedGroupKFold refuses the shortest histories, and importing it would slow the command.
        """
        _originals, firsts, drill_of = np.unique(self.originals, return_index=True, return_inverse=True)
        drills = np.random.default_rng(0).permutation(len(firsts))[: _CHECKED_ROWS * len(firsts) // len(drill_of) + 1]
        drills = drills[np.argsort(self.ranks[firsts[drills]], kind="stable")]
        fold_of = np.full(len(firsts), -1)
        fold_of[drills] = np.arange(len(drills)) % _FOLDS
        folds = []
        for fold in range(min(_FOLDS, len(drills))):
            rest, held = np.flatnonzero(~np.isin(fold_of[drill_of], (-1, fold))), firsts[fold_of == fold]
            fitting = replace(self, frame=self.frame.take(rest), ranks=self.ranks[rest], originals=self.originals[rest])
            folds.append((fitting, self.frame.take(held), self.ranks[held]))
        return folds

    def _options(self, method: str) -> Sequence[float]:
        """The card's penalties, or ID3's numbers of bins, to choose among."""
        if method == "scorecard":
            return _PENALTIES
        has_bins = any(self.specs[i.name].kind == "number" and not i.cuts for i in self.given)
        return (self.bins,) if self.bins else _BINS if has_bins else _BINS[:1]

    def _choice(self, method: str, watch: Watcher = unwatched) -> tuple[float, Mask]:
        """A method's best option, and which held-out drills it grades rightly with it."""
        options = self._options(method)
        for number, option in enumerate(options):
            if (method, option) in self._results:
                continue
            right = []
            for fold, (rest, frame, ranks) in enumerate(self._folds):
                watch(Step((number + fold / len(self._folds)) / len(options)))
                rule = rest._card(option) if method == "scorecard" else Rule(tree=rest._id3(int(option)).tree)
                right.append(rule.predict(frame) == ranks)
            self._results[method, option] = np.concatenate(right)
        return _best({option: self._results[method, option] for option in options})

    @cached_property
    def commonest_right(self) -> Mask:
        """The held-out results of always giving the commonest grade."""
        commonest = np.bincount(self.ranks).argmax()
        return np.concatenate([ranks == commonest for _rest, _frame, ranks in self._folds])

    @cached_property
    def id3(self) -> Id3:
        """The tree on the whole history."""
        return self._id3(int(self._choice("id3")[0]))

    @cached_property
    def card(self) -> Rule:
        """The card on the whole history."""
        return self._card(self._choice("scorecard")[0])

    def right(self, method: str) -> Mask:
        """Which held-out drills a method graded rightly."""
        return self._choice(method)[1]

    def rule(self, method: Choice, watch: Watcher = unwatched) -> Rule:
        """A method's rule. ``auto`` takes the card, which a better value never lowers, unless ID3 clearly wins."""
        tried = ("id3", "scorecard") if method == "auto" else (method,)
        for number, name in enumerate(tried):
            self._choice(name, part_of(watch, 0.9 * number / len(tried), 0.9 * (number + 1) / len(tried)))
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
