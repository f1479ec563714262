"""Find the few combinations of two columns that a sum of single columns gets wrong."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.questions import Question
from pipelines.risk.learning.features import Feature
from pipelines.scorecards import Item
from pipelines.tables.cells import Floats, Integers, Mask

_MOST_PAIRS = 6
_EVIDENCE = 1.0  # the chi-square needed beyond what the size of the search explains
_PENALTY = 15.0
_CUTS = 6
_ROWS = 30_000


@dataclass(frozen=True)
class _Half:
    """Some of one feature's answers."""

    feature: Feature
    answers: Mask

    def rows(self) -> Mask:
        return self.answers.take(self.feature.answers)

    def question(self) -> tuple[Question, Integers]:
        """The coarsest question that tells these answers from the rest, and where each old answer goes."""
        filled = self.answers[:-1]
        into = (filled != filled[0]).astype(int) if self.feature.question.part is None else np.arange(2)
        return self.feature.question.merged(into.tolist()), np.append(into, into.max() + 1)


@dataclass(frozen=True)
class Pair:
    """People who have one of some answers in one column, and one of some answers in another."""

    first: _Half
    second: _Half

    def feature(self) -> Feature:
        """The pair as a yes-or-no feature."""
        holds = (self.first.rows() & self.second.rows()).astype(np.int16)
        return Feature(Question(column="", cuts=(0,)), holds, ordered=True)

    def item(self, otherwise: int, together: int) -> Item:
        """The pair as an item with these points."""
        (one, into_one), (two, into_two) = self.first.question(), self.second.question()
        points = np.full((one.size + 1, two.size + 1), otherwise)
        points[np.ix_(into_one[self.first.answers], into_two[self.second.answers])] = together
        places = into_one.take(self.first.feature.answers) * (two.size + 1) + into_two.take(self.second.feature.answers)
        counts = np.bincount(places, minlength=points.size)
        return Item(questions=(one, two), points=points.ravel().tolist(), counts=counts.tolist())


def find_pairs(
    features: Sequence[Feature], effects: Mapping[int, Floats], outcome: Integers, chance: Floats
) -> list[Pair]:
    """Pairs whose rows miss their predicted ``chance`` by more than a search over many would by luck."""
    halves = [_Half(features[i], answers) for i in effects for answers in _halves(features[i], effects[i])]
    columns = np.array([half.feature.question.column for half in halves])
    free = columns[:, None] < columns
    if not free.any():
        return []
    rows = slice(None, None, -(-len(outcome) // _ROWS))
    member = np.array([half.answers.take(half.feature.answers[rows]) for half in halves], np.float32)
    weight = (chance * (1 - chance))[rows].astype(np.float32)
    member -= (member @ weight / weight.sum())[:, None]
    spread = (member**2 * weight) @ (member**2).T + _PENALTY
    residual, found = (outcome - chance)[rows].astype(np.float32), []
    for _pair in range(_MOST_PAIRS):
        pull = (member * residual) @ member.T
        evidence = np.where(free, pull**2 / spread, 0)
        a, b = np.unravel_index(evidence.argmax(), evidence.shape)
        if evidence[a, b] < _EVIDENCE + np.log(free.sum()):
            break
        found.append(Pair(halves[a], halves[b]))
        residual -= weight * member[a] * member[b] * pull[a, b] / spread[a, b]
        free[a, b] = False
    return found


def _halves(feature: Feature, effect: Floats) -> Iterator[Mask]:
    """Ways to part a feature's answers in two: at a cut, or one answer against the rest."""
    counts = feature.totals()
    answers = np.arange(len(counts))
    order = answers[:-1] if feature.ordered else np.argsort(effect[:-1], kind="stable")
    below = np.cumsum(counts[order])
    cuts = np.unique(np.searchsorted(below, np.linspace(0, below[-1], _CUTS + 2)[1:-1]))
    sets = [np.isin(answers, order[: cut + 1]) for cut in (cuts if len(order) > _CUTS else answers[:-2])]
    # The smaller side is the one that a reader would name.
    sets = [s if 2 * counts[s].sum() < below[-1] else ~s & (answers < len(order)) for s in sets]
    singles = [] if feature.ordered or len(order) < 3 else np.argsort(-counts[:-1], kind="stable")[:8].tolist()
    sets += [answers == answer for answer in (*singles, len(order))]
    return (s for s in sets if max(30, 0.01 * counts.sum()) <= counts[s].sum() < counts.sum())
