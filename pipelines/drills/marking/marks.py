"""Points, scores and grades, and whether the observations are enough to give them."""

from dataclasses import dataclass, fields

import numpy as np

from pipelines.drills.model import Grader
from pipelines.drills.reading.observations import Observations, Status
from pipelines.tables.cells import Floats, Integers, Mask

LEAST_OBSERVED = 0.8


@dataclass(frozen=True)
class Marks:
    """The first three are indicators by drills, and the rest have one entry a drill.

    ``full`` is what an item was marked out of. ``observed`` is the share seen of the weight that applies.
    ``ranks`` take each open bound at its worst, and a drill is ``settled`` if the best would give the same.
    ``capped`` is the place of the grader's ceiling that lowered its rank, or -1.
    Under a tree, ``scores`` are NaN; under any other rule, ``leaves`` are 0.
    """

    points: Floats
    full: Floats
    vetoed: Mask
    scores: Floats
    leaves: Integers
    ranks: Integers
    capped: Integers
    observed: Floats
    settled: Mask
    graded: Mask

    @staticmethod
    def gathered(parts: list[tuple["Marks", Integers]]) -> "Marks":
        """One for all drills, from those of the drills at these positions."""
        if len(parts) == 1:
            return parts[0][0]
        order = np.argsort(np.concatenate([drills for _marks, drills in parts]))
        arrays = ([getattr(marks, field.name) for marks, _drills in parts] for field in fields(Marks))
        return Marks(*(np.concatenate(own, axis=-1)[..., order] for own in arrays))

    def subtotal(self, items: list[int]) -> tuple[Floats, Floats]:
        """The points of some items, and what they were marked out of."""
        return self.points[items].sum(axis=0), self.full[items].sum(axis=0)


def weights(grader: Grader) -> Floats:
    """What each indicator is worth. A tree has no points, so its indicators count alike."""
    if card := grader.rule.card:
        most = {item.columns[0]: max(item.points) for item in card.items}
        return np.array([most.get(one.name, 0 if most else 1) for one in grader.indicators], float)
    return np.array([1 if grader.rule.tree else one.full_points for one in grader.indicators], float)


def mark(grader: Grader, observed: Observations) -> Marks:
    """Apply one rule to drills."""
    status, worth = observed.status, weights(grader)
    points, full, vetoed, scores, leaves, ranks = _apply(grader, observed, observed.values)
    ranks, capped = _cap(grader, observed, observed.values, ranks)
    settled = np.ones(len(observed), bool)
    if observed.best is not observed.values:
        settled = _cap(grader, observed, observed.best, _apply(grader, observed, observed.best)[-1])[0] == ranks
    applies = worth @ (status != Status.NOT_APPLICABLE)
    seen = worth @ ((status >= Status.VALUE) | (status == Status.UNSEEN)) / np.where(applies > 0, applies, np.inf)
    vetoes = np.array([indicator.veto for indicator in grader.indicators])
    graded = settled & (seen >= LEAST_OBSERVED - 1e-9) & (status.max(axis=0, initial=0) < Status.UNREADABLE)
    graded &= ~(status[vetoes] == Status.BLANK).any(axis=0)
    return Marks(points, full, vetoed, scores, leaves, ranks, capped, seen, settled, graded)


def _apply(
    grader: Grader, observed: Observations, values: Floats
) -> tuple[Floats, Floats, Mask, Floats, Integers, Integers]:
    rule, indicators = grader.rule, grader.indicators
    signs = np.array([[indicator.sign] for indicator in indicators])
    points, full = np.zeros(values.shape), np.zeros(values.shape)
    scores, leaves = np.full(len(observed), np.nan), np.zeros(len(observed), int)
    if rule.tree:
        leaves = _leaves(grader, observed, values)
        ranks = np.array([int(node.value) for node in rule.tree.nodes])[leaves]
    elif rule.card:
        # A group's card may run the other way than the one that the cells were read by.
        frame, places = observed.frame(np.where(np.isinf(values), -signs * np.inf, values)), list(observed.specs)
        for line, earned in zip(rule.card.items, rule.card.points(frame), strict=True):
            item = places.index(line.columns[0])
            points[item], full[item] = earned, max(line.points)
        scores = points.sum(axis=0)
        ranks = rule.rank_of(scores)
    else:
        for item, indicator in enumerate(indicators):
            limit, standard = indicator.ends
            share, counts = ((values[item] - limit) / (standard - limit)).clip(0, 1), ~np.isnan(values[item])
            full[item] = counts * indicator.full_points
            points[item] = np.where(counts, share, 0) * indicator.full_points
        scores = 100 * points.sum(axis=0) / np.maximum(full.sum(axis=0), 1e-300)
        # A sum that is 75 on paper must not become 74.99999999 here.
        scores = np.where(np.abs(scores - scores.round(2)) < 1e-7, scores.round(2), scores)
        ranks = rule.rank_of(scores)
    vetoed = np.zeros(values.shape, bool)
    for item, indicator in enumerate(indicators):
        if indicator.veto:
            vetoed[item] = (values[item] - indicator.required) * indicator.sign < -1e-8
    return points, full, vetoed, scores, leaves, np.where(vetoed.any(axis=0), 0, ranks)


def _cap(grader: Grader, observed: Observations, values: Floats, ranks: Integers) -> tuple[Integers, Integers]:
    capped = np.full(len(ranks), -1)
    for place, ceiling in enumerate(grader.ceilings):
        item = list(observed.specs).index(ceiling.name)
        failed = observed.status[item] == Status.MISS
        if ceiling.beyond is not None:
            failed = (values[item] - ceiling.beyond) * grader.indicators[item].sign < -1e-8
        elif not observed.specs[ceiling.name].categories:
            failed &= np.isinf(values[item])  # A target may have put a value in its place.
        lowered = failed & (ranks > ceiling.rank)
        ranks, capped = np.where(lowered, ceiling.rank, ranks), np.where(lowered, place, capped)
    return ranks, capped


def _leaves(grader: Grader, observed: Observations, values: Floats) -> Integers:
    """A tree's branches need not worsen in order, so a miss follows whichever leads to the worst grade."""
    tree, frame = grader.rule.tree, observed.frame(values)
    assert tree
    leaves, missed = tree.route(frame).astype(int), dict(zip(observed.specs, np.isinf(values), strict=True))
    grades = np.array([node.value for node in tree.nodes])
    waiting = [(0, np.flatnonzero(np.isinf(values).any(axis=0)))]
    while waiting:
        number, drills = waiting.pop()
        if not (question := tree.nodes[number].question):
            leaves[drills[grades[leaves[drills]] > grades[number]]] = number
        elif len(drills):
            own = np.array(tree.nodes[number].children)[question.answer(frame, drills)]
            free = missed[question.column][drills]
            waiting += [(child, drills[free | (own == child)]) for child in tree.nodes[number].branches]
    return leaves
