"""Cut the additive model down to a card that fits a page: few items, few answers each, whole points."""

from collections.abc import Sequence

import numpy as np

from pipelines.risk.learning.additive import Additive, Fit, calibrate
from pipelines.risk.learning.features import Feature
from pipelines.risk.learning.pairs import find_pairs
from pipelines.scorecards import Item, Scorecard
from pipelines.scorecards.fitting import whole_points
from pipelines.tables.cells import Floats, Integers

_MOST_ANSWERS = 9
_LEAST_PEOPLE = 20
_POINT = 0.05  # in log-odds
_MOST_POINTS = 150
_FAINT = 0.0003  # the variance of an effect that is not worth an item
_MERGE_LOSS = 0.00005  # the variance that merging two answers may lose


def fit_card(features: Sequence[Feature], outcome: Integers, *, max_items: int) -> tuple[Scorecard, float, float]:
    """A card, and the slope and intercept that turn its total into log-odds."""
    model = Additive(features, outcome)
    whole = model.fit()
    effects = _select(model, whole, max_items)
    expected = model.score(whole.effects)
    if pairs := find_pairs(model.features, effects, outcome, model.chance(effects, outcome)):
        expected -= model.score(effects)
        model = Additive([*(features[i] for i in effects), *(pair.feature() for pair in pairs)], outcome)
        whole = model.fit()
        effects, expected = _select(model, whole, max_items), expected + model.score(whole.effects)
    singles = len(model.features) - len(pairs)
    scale = calibrate(model.score(effects), outcome, expected)[0] or 1.0
    merged = {i: _coarsen(model.features[i], effect * scale) for i, effect in effects.items()}
    # Steep effects would make for long sums, so their points are coarser.
    point = max(_POINT, sum(float(np.ptp(effect)) for _feature, effect in merged.values()) / _MOST_POINTS)
    items, total = [], np.zeros(len(outcome))
    for i, (feature, effect) in merged.items():
        points = whole_points(effect, point).tolist()
        total += np.take(points, feature.answers)
        if i < singles:
            items.append(Item.of(feature.question, points, feature.totals().tolist(), ordered=feature.ordered))
        else:
            items.append(pairs[i - singles].item(*points[:2]))
    items.sort(key=lambda item: (len(item.questions), -item.variance))
    slope, intercept = calibrate(total * point, outcome, expected)
    return Scorecard(items=tuple(item for item in items if any(item.points))), slope * point, intercept


def _select(model: Additive, fit: Fit, most: int) -> dict[int, Floats]:
    """Drop the least believable and the faintest features a few at a time, so that the others can take over."""
    while True:
        importance = model.importance(fit.effects)
        earns = {i: importance[i] > _FAINT and fit.support(i) > 0 for i in importance}
        ranked = [i for *_keys, i in sorted(((earns[i], importance[i], i) for i in importance), reverse=True)]
        wanted = max(1, min(most, sum(earns.values())))
        if len(ranked) <= wanted:
            return fit.effects
        fit = model.fit(using=sorted(ranked[: (len(ranked) + wanted) // 2]))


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
