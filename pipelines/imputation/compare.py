"""Judge strategies on one column: by hiding known cells, and by its distribution before and after."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.imputation.imputer import fit_imputer
from pipelines.imputation.strategies import FILLABLE, Choice, Strategy
from pipelines.questions import Question, quantile_cuts
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import label
from pipelines.tables.frames import as_numbers, from_numbers

_NO_GUESS = (Strategy.LEAVE, Strategy.OWN_VALUE, Strategy.CONSTANT, Strategy.DROP_ROWS, Strategy.DROP_COLUMN)


@dataclass(frozen=True)
class Restored:
    """How well a strategy restored the hidden cells. ``error`` is the mean distance, for numbers and dates."""

    strategy: Strategy
    exact: float
    error: float | None


def compare_strategies(
    frame: pd.DataFrame, specs: Sequence[ColumnSpec], column: str, *, by: str | None = None
) -> list[Restored]:
    """Hide a fifth of a column's known cells and rank the strategies, best first."""
    spec = next(spec for spec in specs if spec.name == column)
    frame = frame.take(np.flatnonzero(frame[column].notna())[:10_000])[[spec.name for spec in specs]]
    if len(frame) < 10:
        raise UserError("{column} has too few known values to compare strategies on.", column=label(column))
    truth = as_numbers(frame[column])
    hidden = np.random.default_rng(0).permutation(len(frame)) < len(frame) // 5
    frame[column] = from_numbers(np.where(hidden, np.nan, truth), frame[column])
    has_others = sum(spec.kind in FILLABLE for spec in specs) > 1
    results = []
    for strategy in Strategy:
        if strategy not in _NO_GUESS and strategy.suits(spec) and (has_others or not strategy.is_conditional):
            imputer = fit_imputer(frame, specs, {column: Choice(strategy=strategy, by=by)})
            miss = np.abs(as_numbers(imputer.transform(frame, in_order=True)[column]) - truth)[hidden]
            results.append(
                Restored(
                    strategy,
                    float((miss == 0).mean()),
                    None if spec.kind == "category" else float(miss.mean()),
                )
            )
    return sorted(results, key=lambda result: (result.error or 0, -result.exact))


def distributions(before: pd.Series, after: pd.Series, spec: ColumnSpec) -> pd.DataFrame:
    """Rows for each answer or range of values, in the columns ``before`` and ``after``."""
    if spec.kind == "category":
        counts = pd.DataFrame({"before": before.value_counts(sort=False), "after": after.value_counts(sort=False)})
        counts = counts.fillna(0).astype(int).set_axis(counts.index.astype(str))
        return counts if spec.ordered else counts.nlargest(20, "after")
    values = as_numbers(before)
    cuts = quantile_cuts(values, 14)
    if len(cuts) > 10:
        low, high = np.nanquantile(values, [0.01, 0.99])
        cuts = quantile_cuts(np.linspace(low, high, 500).round(0 if high - low > 14 else 6), 14)
    ranges = Question(column=spec.name, cuts=cuts)
    counted = {
        name: np.bincount(ranges.answer(series.to_frame(spec.name)), minlength=ranges.size + 1)[:-1]
        for name, series in (("before", before), ("after", after))
    }
    return pd.DataFrame(counted, index=[ranges.condition([i]).values_text(spec) for i in range(ranges.size)])
