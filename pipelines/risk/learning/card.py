"""Cut the additive model down to a card that fits a page: few items, few answers each, whole points."""

from collections.abc import Sequence

import numpy as np

from pipelines.risk.learning.additive import Additive, calibrate
from pipelines.risk.learning.features import Feature
from pipelines.risk.learning.pairs import find_pairs
from pipelines.scorecards import Item, Scorecard
from pipelines.scorecards.fitting import whole_points
from pipelines.tables.cells import Floats, Integers

_MOST_ANSWERS = 9
_LEAST_PEOPLE = 20
_POINT = 0.05  # in log-odds
_MOST_POINTS = 150
_FAINT = 0.0005  # the variance of an effect that is not worth an item
_NOISE = 0.6  # the same, as a share of what a useless yes-or-no column would show by luck
_MERGE_LOSS = 0.0001  # the variance that merging two answers may lose


def fit_card(features: Sequence[Feature], outcome: Integers, *, max_items: int) -> tuple[Scorecard, float, float]:
    """A card, and the slope and intercept that turn its total into log-odds."""
    model = Additive(features, outcome)
    effects = _select(model, max_items, faint=0)
    pairs = find_pairs(model.features, effects, outcome, model.chance(effects, outcome))
    singles = [model.features[i] for i in effects]
    model = Additive([*singles, *(pair.feature() for pair in pairs)], outcome)
    effects = _select(model, max_items, faint=max(_FAINT, _NOISE / outcome.var() / len(outcome)))
    scale, _intercept = calibrate(model.score(effects), outcome)
    merged = {i: _coarsen(model.features[i], effect * scale) for i, effect in effects.items()}
    # Steep effects would make for long sums, so their points are coarser.
    point = max(_POINT, sum(float(np.ptp(effect)) for _feature, effect in merged.values()) / _MOST_POINTS)
    items, total = [], np.zeros(len(outcome))
    for i, (feature, effect) in merged.items():
        points = whole_points(effect, point).tolist()
        total += np.take(points, feature.answers)
        if i < len(singles):
            items.append(Item.of(feature.question, points, feature.totals().tolist(), ordered=feature.ordered))
        else:
            items.append(pairs[i - len(singles)].item(*points[:2]))
    items.sort(key=lambda item: (len(item.questions), -item.variance))
    slope, intercept = calibrate(total * point, outcome)
    return Scorecard(items=tuple(item for item in items if any(item.points))), slope * point, intercept


def _select(model: Additive, most: int, *, faint: float) -> dict[int, Floats]:
    """Drop the faintest features a few at a time, so that the others can take over what they said."""
    effects = model.fit()
    while True:
        importance = model.importance(effects)
        ranked = sorted(importance, key=importance.__getitem__, reverse=True)
        wanted = max(1, min(most, sum(value > faint for value in importance.values())))
        if len(ranked) <= wanted:
            return effects
        effects = model.fit(using=sorted(ranked[: (len(ranked) + wanted) // 2]))


def _coarsen(feature: Feature, effect: Floats) -> tuple[Feature, Floats]:
    """Merge the two neighbouring answers whose effects differ least, while little is lost."""
    counts = feature.totals()
    shares = (counts[:-1] + 1e-6) / counts.sum()
    order = np.arange(len(shares)) if feature.ordered else np.argsort(effect[:-1], kind="stable")
    runs, means, sizes = [[i] for i in order.tolist()], effect[order].tolist(), shares[order].tolist()
    while len(runs) > 2:
        size = np.array(sizes)
        losses = np.diff(means) ** 2 * size[1:] * size[:-1] / (size[1:] + size[:-1])
        # Points that rest on a handful of people could not be defended, so those answers merge first.
        too_few = np.minimum(size[1:], size[:-1]) < min(_LEAST_PEOPLE / counts.sum(), 0.03)
        i = int(np.where(too_few | ~too_few.any(), losses, np.inf).argmin())
        if len(runs) <= _MOST_ANSWERS and losses[i] > _MERGE_LOSS and not too_few.any():
            break
        means[i : i + 2] = [np.average(means[i : i + 2], weights=sizes[i : i + 2])]
        runs[i : i + 2], sizes[i : i + 2] = [runs[i] + runs[i + 1]], [sizes[i] + sizes[i + 1]]
    into = np.full(len(counts), len(runs), np.int16)
    for number, run in enumerate(runs):
        into[run] = number
    merged = Feature(feature.question.merged(into[:-1].tolist()), into.take(feature.answers), feature.ordered)
    return merged, np.array([*means, effect[-1]])
