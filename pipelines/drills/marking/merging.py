"""Several evaluators' observations of a drill as one, and where they disagree."""

from dataclasses import replace

import numpy as np

from pipelines.drills.model import Grader
from pipelines.drills.reading.observations import Observations, Status
from pipelines.tables.cells import Floats, Integers, Mask

_APART = 0.1  # of an indicator's range: two stopwatches never agree to the second


def merge(grader: Grader, sheets: Observations, drill_of: Integers) -> tuple[Observations, Mask]:
    """One observation a drill, and which indicators its evaluators disagree on. ``drill_of`` counts from 0.

    Under standards, the merged value is the one that earns the evaluators' mean points.
    """
    order = np.argsort(drill_of, kind="stable")
    starts = np.flatnonzero(np.diff(drill_of[order], prepend=-1))
    shape = (len(grader.indicators), len(starts))
    values, best, status, apart = np.empty(shape), np.empty(shape), np.empty(shape, np.int8), np.empty(shape, bool)
    cells = []
    for item, indicator in enumerate(grader.indicators):
        own, said = sheets.values[item, order] * indicator.sign, sheets.status[item, order]
        low, high = sorted(end * indicator.sign for end in grader.seen[indicator.name])
        has_answers, is_linear = bool(sheets.specs[indicator.name].categories), grader.rule.method == "standards"
        for merged, signed in ((values, own), (best, sheets.best[item, order] * indicator.sign)):
            mean = _mean(signed, starts)
            if is_linear:
                earning = _mean(signed.clip(low, high), starts)
                mean = np.where((earning > low + 1e-9) & (earning < high - 1e-9), earning, mean)
            elif has_answers:
                mean = np.floor(mean + 0.49) if indicator.order else _commonest(signed, starts)
            merged[item] = mean.round(9) * indicator.sign + 0.0
        worst, kindest = np.fmin.reduceat(own, starts), np.fmax.reduceat(own, starts)
        apart[item] = kindest.clip(low, high) - worst.clip(low, high) > (0 if has_answers else _APART * (high - low))
        apart[item] |= np.isinf(worst) & np.isfinite(kindest) & (kindest > low)
        if indicator.veto:  # One evaluator who saw it missed is enough.
            required = indicator.required * indicator.sign
            apart[item] |= (worst < required) & (kindest >= required)
            values[item] = np.where(
                (worst < required) & (values[item] * indicator.sign >= required), worst * indicator.sign, values[item]
            )
            best[item] = np.where(np.isfinite(worst) & (worst < required), values[item], best[item])
        gravest = np.maximum.reduceat(said, starts)
        apart[item] |= (gravest > Status.NOT_APPLICABLE) & np.logical_or.reduceat(said == Status.NOT_APPLICABLE, starts)
        is_mixed = np.isfinite(values[item]) & (worst != kindest) & (gravest != Status.AT_BEST)
        is_mixed &= gravest < Status.MISS if has_answers else gravest <= Status.MISS
        status[item] = np.where(is_mixed, Status.VALUE, gravest)
        speaker = np.maximum.reduceat(np.where(said == gravest[drill_of[order]], order, -1), starts)
        cells.append(sheets.cells[item].take(speaker))
    best = values if sheets.best is sheets.values else best
    return replace(sheets, values=values, best=best, status=status, cells=cells, rows=sheets.rows[order[starts]]), apart


def _mean(values: Floats, starts: Integers) -> Floats:
    known = ~np.isnan(values)
    counts = np.add.reduceat(known, starts, dtype=int)
    return np.add.reduceat(np.where(known, values, 0), starts) / np.where(counts, counts, np.nan)


def _commonest(values: Floats, starts: Integers) -> Floats:
    answers = np.unique(values[~np.isnan(values)])
    counts = np.array([np.full(len(starts), 0.5), *(np.add.reduceat(values == a, starts, dtype=int) for a in answers)])
    return np.append(np.nan, answers)[counts.argmax(axis=0)]
