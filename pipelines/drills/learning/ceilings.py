"""The best grade that a learned rule may give a failed drill. A history seldom holds enough failures to learn from."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from pipelines.drills.indicators import Indicator
from pipelines.drills.reading.failures import counts_harm, is_evacuation, says_failure
from pipelines.drills.rule import Ceiling
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats, Integers

_FAR = 2  # times the worst that was seen


def ceilings(
    indicators: Sequence[Indicator], specs: Mapping[str, ColumnSpec], values: Floats, ranks: Integers, grades: int
) -> Iterator[Ceiling]:
    """No better than experts graded a past drill that failed as badly, and the worst grade if none did.

    ``values`` are indicators by past drills, and infinite for a miss. An unfinished evacuation is never in the better
    half of the ``grades``. A veto of the planner's own needs no ceiling.
    """
    for one, own in zip(indicators, values, strict=True):
        answers, is_out, is_harm = specs[one.name].categories, is_evacuation(one.name), counts_harm(one.name)
        if one.veto or not (is_out or is_harm or (one.is_time and not answers)):
            continue
        failing = [place for place, answer in enumerate(answers) if says_failure(one.name, answer)]
        rank = int(ranks[np.isinf(own) | np.isin(own, failing)].max(initial=0))
        rank, known = min(rank, (grades - 1) // 2) if is_out else rank, np.isfinite(own)
        if not answers and known.any():
            for beyond, lower in _steps(one, own[known], ranks[known], rank).items():
                yield Ceiling(name=one.name, beyond=beyond, rank=lower)
        elif rank < grades - 1:
            yield Ceiling(name=one.name, beyond=None, rank=rank)


def _steps(one: Indicator, values: Floats, ranks: Integers, rank_of_a_miss: int) -> dict[float | None, int]:
    """The best rank beyond each of some values."""
    is_harm = counts_harm(one.name) and one.sign < 0
    is_share_out = is_evacuation(one.name) and one.is_share and one.sign > 0
    perfect = values.max() if is_share_out else 0
    if (is_harm or is_share_out) and np.median(values) == perfect:
        shortfalls = np.abs(values - perfect)
        return {
            float(perfect - one.sign * shortfalls[ranks > rank].max(initial=0)): rank
            for rank in reversed(range(ranks.max()))
        }
    if is_harm:  # Most drills had casualties, so they belong to the scenario.
        return {_FAR * values.max(): 0}
    return {_FAR * values.max() if is_evacuation(one.name) and one.is_time and one.sign < 0 else None: rank_of_a_miss}
