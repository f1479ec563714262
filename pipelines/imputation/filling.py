"""Fill a whole table for export: the user's cells stay as typed, and the filled ones are marked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.imputation.imputer import fit_imputer
from pipelines.imputation.outcomes import is_record
from pipelines.imputation.strategies import FILLABLE, Plan, Strategy, dropped_columns, recommend
from pipelines.questions import value_text
from pipelines.tables import ColumnSpec, Table
from pipelines.tables.cells import Cells, Mask
from pipelines.tables.fields import find_column
from pipelines.tables.frames import as_numbers
from pipelines.tables.raw import RawArray

_NO_GUESS = (Strategy.DROP_ROWS, Strategy.DROP_COLUMN)


@dataclass(frozen=True)
class Filled:
    """``frame`` is text for export, ``values`` is typed, and ``marks`` is true where a cell was filled."""

    frame: pd.DataFrame
    values: pd.DataFrame
    marks: pd.DataFrame


def without(table: Table, target: str | None) -> list[ColumnSpec]:
    """The table's columns apart from the outcome."""
    outcome = find_column(target, table.columns) if target else None
    return [spec for spec in table.specs if spec.name != outcome]


def plan_for(
    table: Table,
    name: str = "auto",
    *,
    by: str | None = None,
    value: str | None = None,
    target: str | None = None,
) -> Plan:
    """One strategy for every column with blanks, or with ``auto`` each column's recommendation.

    A category that the strategy does not suit gets its usual answer instead. Outcomes and ratings are never filled.
    """
    specs = {spec.name: spec for spec in without(table, target)}
    plan = {column: found.for_export for column, found in recommend(table.frame, specs.values()).items()}
    if name == "auto":
        return plan
    try:
        strategy = Strategy(name.lower().replace("_", "-"))
    except ValueError as error:
        raise UserError(
            "There is no strategy named {name}. Choose from: {names}", name=name, names=["auto", *Strategy]
        ) from error
    by = by and find_column(by, specs)
    for column, choice in plan.items():
        spec, own = specs[column], strategy
        if (spec.kind not in FILLABLE and not own.suits(spec)) or (is_record(column) and own not in _NO_GUESS):
            own = Strategy.LEAVE
        elif own.is_conditional and column == by:
            own = Strategy.MOST_FREQUENT
        elif not own.suits(spec):
            own = Strategy.CONDITIONAL_MEDIAN if own.is_conditional else Strategy.MOST_FREQUENT
        plan[column] = choice.model_copy(update={"strategy": own, "by": by, "value": value})
    return plan


def fill_table(table: Table, plan: Plan, *, target: str | None = None) -> Filled:
    """Carry out a plan on the table that it is fitted on."""
    # To a model a blank is an answer of its own already; a file needs a word for it.
    word = _("(not given)")
    named = {"strategy": Strategy.CONSTANT, "value": word}
    own = [
        n
        for n, choice in plan.items()
        if choice.strategy == Strategy.OWN_VALUE and table.columns[n].spec.kind == "category"
    ]
    plan = plan | {name: plan[name].model_copy(update=named) for name in own}
    # A value guessed from an outcome would carry it into whatever is later trained on the file.
    grouping = {choice.by for choice in plan.values()}
    treated = {name for name, choice in plan.items() if choice.strategy != Strategy.LEAVE} | grouping
    specs = [spec for spec in without(table, target) if spec.name in treated or not is_record(spec.name)]
    imputer = fit_imputer(table.frame, specs, plan)
    dropped = dropped_columns(plan)
    values = imputer.transform(table.frame, in_order=True).drop(columns=dropped)
    text = table.raw.drop(columns=dropped)
    marks = pd.DataFrame(False, text.index, text.columns)
    for fill in imputer.fills:
        column, gaps = table.columns[fill.column], fill.gaps(table.frame)
        gaps = gaps & ~column.strange.take(column.cells.codes)  # What someone typed is never overwritten.
        if fill.strategy == Strategy.OWN_VALUE or fill.new_answer:
            places, texts = np.zeros(gaps.sum(), int), [fill.new_answer or word]
        elif fill.value is not None:
            distinct, places = np.unique(as_numbers(values[fill.column])[gaps], return_inverse=True)
            texts = [value_text(value, column.spec) for value in distinct.tolist()]
        else:
            continue
        text[fill.column], marks[fill.column] = _overwritten(column.cells, gaps, places, texts), gaps
    kept = imputer.kept_rows(table.frame)
    if not kept.any() or text.columns.empty:
        raise UserError("These choices would drop the whole table. Fill some columns instead.")
    return Filled(text, values, marks) if kept.all() else Filled(text[kept], values[kept], marks[kept])


def _overwritten(cells: Cells, where: Mask, places: np.ndarray, texts: list[str]) -> RawArray:
    merged = pa.concat_arrays([cells.texts, pa.array(texts, pa.string())]).dictionary_encode()
    codes = cells.codes.astype(np.int32)
    codes[where] = merged.indices.to_numpy()[len(cells.texts) + places]
    return RawArray.of(Cells(codes, merged.dictionary, cells.look))
