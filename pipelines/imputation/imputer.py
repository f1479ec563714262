"""Learn each column's fill from training rows, and replay it one row at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from pipelines.errors import UserError
from pipelines.imputation.forest import Forest, fit_forest
from pipelines.imputation.patterns import NotApplicable
from pipelines.imputation.strategies import FILLABLE, Choice, Plan, Strategy
from pipelines.questions import Question, quantile_cuts
from pipelines.storage.model_file import Arrays, Stored, damaged
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats, Mask, in_parallel
from pipelines.tables.fields import label
from pipelines.tables.frames import as_numbers, conform, from_numbers, spread_rows

_MOST_INPUTS = 40
_MOST_GROUPS = 200


class Fill(Stored):
    """What was learned for one column. Values are numbers, days, or places among the categories.

    A blank gets the forest's prediction from ``inputs``, or its group's entry in ``by_values``, or
    the ``new_answer``, or else ``value``; with none of them it stays blank. A guessed number is
    rounded to ``decimals``, the column's own precision.
    """

    column: str
    strategy: Strategy
    not_applicable: NotApplicable | None = None
    value: float | None = None
    new_answer: str | None = None
    by: Question | None = None
    by_values: tuple[float, ...] = ()
    inputs: tuple[str, ...] = ()
    decimals: Annotated[int, Field(ge=0, le=15)] | None = None

    @property
    def needs(self) -> list[str]:
        """The other columns that it reads."""
        return [
            *self.inputs,
            *([self.by.column] if self.by else []),
            *([self.not_applicable.by] if self.not_applicable else []),
        ]

    def gaps(self, frame: pd.DataFrame) -> Mask:
        """The blanks that are really missing values."""
        blank = frame[self.column].isna().to_numpy()
        return blank & ~self.not_applicable.rows(frame) if self.not_applicable else blank


@dataclass(frozen=True)
class Imputer:
    """Fitted fills, and the forests of those that use one."""

    fills: tuple[Fill, ...] = ()
    forests: Mapping[str, Forest] = field(default_factory=dict)

    def transform(self, frame: pd.DataFrame, *, in_order: bool = False) -> pd.DataFrame:
        """Fill a typed frame. No row is dropped, and none affects another unless ``in_order`` is set.

        Forward fill, backward fill and interpolation use neighbouring rows only ``in_order``, which
        is for the training rows; elsewhere they use the value learned there.
        """
        filled = frame.copy(deep=False)
        for fill in self.fills:
            gaps = fill.gaps(frame)
            if not gaps.any() or (fill.value is None and fill.new_answer is None):
                continue
            series = frame[fill.column]
            if fill.new_answer is not None:
                series = series.cat.set_categories(list(dict.fromkeys([*series.cat.categories, fill.new_answer])))
                filled[fill.column] = series.mask(gaps, fill.new_answer)
            else:
                values = as_numbers(series).copy()
                values[gaps] = self._guesses(fill, frame, values, gaps, in_order)
                if fill.decimals is not None:
                    values[gaps] = values[gaps].round(fill.decimals)
                filled[fill.column] = from_numbers(values, series)
        return filled

    def _guesses(
        self, fill: Fill, frame: pd.DataFrame, values: Floats, gaps: Mask, in_order: bool
    ) -> Floats | float | None:
        if fill.inputs:
            return self.forests[fill.column].predict(_matrix(frame.loc[gaps, list(fill.inputs)]))
        if fill.by:
            return np.array(fill.by_values).take(fill.by.answer(frame, np.flatnonzero(gaps)))
        by_neighbours = {
            Strategy.FORWARD_FILL: pd.Series.ffill,
            Strategy.BACKWARD_FILL: pd.Series.bfill,
            Strategy.INTERPOLATE: lambda series: series.interpolate(limit_direction="both"),
        }
        if not in_order or fill.strategy not in by_neighbours:
            return fill.value
        guesses = by_neighbours[fill.strategy](pd.Series(values)).fillna(fill.value).to_numpy()[gaps]
        return guesses if frame[fill.column].dtype.kind == "f" else guesses.round()

    def kept_rows(self, frame: pd.DataFrame) -> Mask:
        """The rows that "drop those rows" leaves for training."""
        dropped = [fill.gaps(frame) for fill in self.fills if fill.strategy == Strategy.DROP_ROWS]
        return ~np.any(dropped, axis=0) if dropped else np.ones(len(frame), bool)

    def only(self, columns: Collection[str]) -> Imputer:
        """The part that fills these columns."""
        forests = {name: forest for name, forest in self.forests.items() if name in columns}
        return Imputer(tuple(fill for fill in self.fills if fill.column in columns), forests)

    def arrays(self) -> Arrays:
        """The forests, for a model file."""
        return {
            f"{part.name}/{name}": getattr(forest, part.name)
            for name, forest in self.forests.items()
            for part in fields(Forest)
        }

    @classmethod
    def restore(cls, fills: tuple[Fill, ...], arrays: Arrays, specs: Mapping[str, ColumnSpec]) -> Imputer:
        """The imputer in a model file, checked against the file's columns."""
        try:
            forests = {
                fill.column: Forest(*(arrays[f"{part.name}/{fill.column}"] for part in fields(Forest)))
                for fill in fills
                if fill.inputs
            }
            whole = all(_is_whole(fill, forests.get(fill.column), specs) for fill in fills)
        except KeyError as error:
            raise damaged() from error
        if not whole:
            raise damaged()
        return cls(fills, forests)


def fit_imputer(frame: pd.DataFrame, specs: Iterable[ColumnSpec], plan: Plan) -> Imputer:
    """Learn the plan's fills from a typed frame. Only the columns in ``specs`` are seen: omit the outcome."""
    known = {spec.name: spec for spec in specs if spec.kind in FILLABLE}
    plan = {name: choice for name, choice in plan.items() if name in known and choice.strategy != Strategy.DROP_COLUMN}
    fills = [_learn(frame, known, known[name], choice) for name, choice in plan.items()]
    wooded = [fill for fill in fills if fill.inputs]

    def grow(fill: Fill) -> Forest:
        rows = spread_rows(frame.loc[frame[fill.column].notna(), [fill.column, *fill.inputs]], 20_000)
        is_category = known[fill.column].kind == "category"
        target = as_numbers(rows[fill.column])
        if is_category:  # Rare answers are not in the spec, and are never given to anyone.
            target[target >= len(known[fill.column].categories)] = np.nan
        return fit_forest(_matrix(rows[list(fill.inputs)]), target, is_category=is_category)

    return Imputer(tuple(fills), dict(zip((fill.column for fill in wooded), in_parallel(grow, wooded), strict=True)))


def _learn(frame: pd.DataFrame, specs: Mapping[str, ColumnSpec], spec: ColumnSpec, choice: Choice) -> Fill:
    strategy = choice.strategy
    if not strategy.suits(spec):
        raise UserError(
            "“{strategy}” does not suit {column}. Choose another.",
            strategy=strategy.text,
            column=label(spec.name),
        )
    pattern = choice.not_applicable if choice.not_applicable and choice.not_applicable.by in specs else None
    fill = Fill(column=spec.name, strategy=strategy, not_applicable=pattern)
    if strategy == Strategy.CONSTANT:
        return fill.model_copy(update=_constant(spec, choice.value))
    values = as_numbers(frame[spec.name])
    usable = values < len(spec.categories) if spec.kind == "category" else ~np.isnan(values)
    # To a model a blank is already an answer of its own; only an export needs a word for it.
    if strategy in (Strategy.LEAVE, Strategy.OWN_VALUE, Strategy.DROP_ROWS) or not usable.any():
        return fill
    decimals = 0 if spec.kind == "category" else _decimals(values[usable])
    overall = round(_typical(values[usable], spec, strategy), decimals)
    learned: dict[str, object] = {"value": overall, "decimals": decimals}
    if strategy.is_conditional:
        by = _grouping(frame, specs, spec.name, choice.by)
        groups = pd.Series(values[usable]).groupby(by.answer(frame)[usable])
        typical = {answer: _typical(group.to_numpy(), spec, strategy) for answer, group in groups if answer < by.size}
        learned |= {
            "by": by,
            "by_values": tuple(round(typical.get(answer, overall), decimals) for answer in range(by.size + 1)),
        }
    elif strategy == Strategy.RANDOM_FOREST:
        learned["inputs"] = _closest_columns(frame, spec.name, [name for name in specs if name != spec.name])
    return fill.model_copy(update=learned)


def _decimals(values: Floats) -> int:
    """The decimals that nearly all of a column's values are written with."""
    values = values[:: -(-len(values) // 5000)]
    return next((d for d in range(12) if np.isclose(values.round(d), values, rtol=1e-12, atol=0).mean() >= 0.95), 12)


def _typical(values: Floats, spec: ColumnSpec, strategy: Strategy) -> float:
    if strategy in (Strategy.MEAN, Strategy.CONDITIONAL_MEAN):
        return float(values.mean().round() if spec.kind == "date" else values.mean())
    if strategy == Strategy.MOST_FREQUENT or (spec.kind == "category" and not spec.ordered):
        distinct, counts = np.unique(values, return_counts=True)
        return float(distinct[counts.argmax()])
    return float(np.quantile(values, 0.5, method="linear" if spec.kind == "number" else "lower"))


def _constant(spec: ColumnSpec, text: str | None) -> dict[str, object]:
    typed = conform(pd.DataFrame({spec.name: [text or ""]}), [spec], strict=False).frame[spec.name]
    value = float(as_numbers(typed)[0])
    if spec.kind == "category" and text and text.strip() and not value < len(spec.categories):
        return {"new_answer": text.strip()}
    if np.isnan(value):
        raise UserError(
            "Give a value for the blanks in {column}, of the same kind as its other values.",
            column=label(spec.name),
        )
    return {"value": value}


def _grouping(frame: pd.DataFrame, specs: Mapping[str, ColumnSpec], column: str, by: str | None) -> Question:
    if by is None:
        by = next(iter(_closest_columns(frame, column, [name for name in specs if name != column], 1)), None)
    if by is None or by not in specs or by == column:
        raise UserError(
            "{column} cannot be filled by groups of {by}. Group by another column that the model may use.",
            column=label(column),
            by=label(by or column),
        )
    if specs[by].kind == "category":
        return Question(column=by, groups=tuple((name,) for name in specs[by].categories[:_MOST_GROUPS]))
    values = as_numbers(frame[by])
    return Question(column=by, cuts=quantile_cuts(values, 12 if len(pd.unique(values)) <= 12 else 5))


def _closest_columns(frame: pd.DataFrame, column: str, others: list[str], most: int = _MOST_INPUTS) -> tuple[str, ...]:
    """The columns whose groups differ most in ``column``, beyond what their number of groups would give."""
    if len(others) <= most:
        return tuple(others)
    rows = spread_rows(frame.loc[frame[column].notna(), [column, *others]], 3000)
    target = pd.Series(as_numbers(rows[column])).rank().to_numpy()
    target = (target - target.mean()) / (target.std() or 1)

    def closeness(name: str) -> float:
        values = as_numbers(rows[name])
        groups = pd.factorize(
            values if rows[name].dtype == "category" else np.searchsorted(quantile_cuts(values, 5), values),
            use_na_sentinel=False,
        )[0]
        return float((np.bincount(groups, target) ** 2 / np.bincount(groups)).sum() - 2 * groups.max())

    return tuple(sorted(others, key=closeness, reverse=True)[:most])


def _matrix(frame: pd.DataFrame) -> Floats:
    return np.column_stack([as_numbers(series) for _name, series in frame.items()])


def _is_whole(fill: Fill, forest: Forest | None, specs: Mapping[str, ColumnSpec]) -> bool:
    spec = specs[fill.column]
    values = [*fill.by_values, *([] if fill.value is None else [fill.value])]
    return (
        all(specs[name].kind in FILLABLE for name in [fill.column, *fill.needs])
        and (fill.by is None or (fill.by.fits(specs[fill.by.column]) and len(fill.by_values) == fill.by.size + 1))
        and (fill.not_applicable is None or specs[fill.not_applicable.by].kind == "category")
        and (forest is None or forest.is_whole(len(fill.inputs), len(spec.categories)))
        and (all(0 <= v < len(spec.categories) for v in values) if spec.kind == "category" else not fill.new_answer)
    )
