"""Any DataFrame, raw or typed, to the typed one that models work on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.tables.cells import Cells, Floats, in_parallel, matches
from pipelines.tables.checks import ambiguous_dates, column_notices
from pipelines.tables.column import Column, read_column
from pipelines.tables.fields import AmbiguousColumn, ColumnMention, bare_name, header_key, remark, require_columns
from pipelines.tables.kinds import counts_rows, names_class, names_date, names_identity
from pipelines.tables.quantities import MISSING_CODES
from pipelines.tables.raw import look_of
from pipelines.tables.spec import ColumnSpec, seen_range
from pipelines.tables.units import header_unit

_FEW_ROWS = 5


@dataclass(frozen=True)
class Typed:
    """A typed frame, how each of its columns was read, and what the user should be told."""

    frame: pd.DataFrame
    specs: list[ColumnSpec]
    notices: list[Message]


def learn_types(frame: pd.DataFrame, known: Iterable[ColumnSpec] = ()) -> Typed:
    """Type every column: by its spec if one is ``known``, or else by what it holds."""
    specs = {spec.name: spec for spec in known}
    frame = frame.rename(columns=str)
    return _typed(frame, [(name, specs.get(name)) for name in frame.columns], strict=False)


def conform(frame: pd.DataFrame, specs: Sequence[ColumnSpec], *, strict: bool = True) -> Typed:
    """Read the columns that a model needs as it learned them, under its names for them.

    If ``strict``, a column whose values mostly do not match its spec is refused.

    >>> spec = ColumnSpec("性别", "category", categories=("女", "男"))
    >>> conform(pd.DataFrame({"xb": ["男 ", None]}), [spec]).frame["性别"].tolist()
    ['男', nan]
    """
    frame = frame.rename(columns=str)
    headers = require_columns([spec.name for spec in specs], frame.columns)
    notices = _check_rivals(frame, headers)
    typed = _typed(frame, [(headers[spec.name], spec) for spec in specs], strict=strict)
    return replace(typed, notices=notices + typed.notices)


def _check_rivals(frame: pd.DataFrame, headers: dict[str, str]) -> list[Message]:
    """The same header over other values is refused. A remark that was overlooked, here or beside, is named."""
    taken, alike = set(headers.values()), defaultdict(list)
    for other in (other for other in frame.columns if other not in taken):
        typed_as = look_of(frame[other]).repeats or other
        alike[header_key(bare_name(typed_as))].append((other, typed_as))
    notices = []
    for name, header in headers.items():
        others = alike[header_key(bare_name(header))]
        rivals = [other for other, typed_as in others if typed_as == header]
        if any(not as_text(frame[[other]])[other].equals(as_text(frame[[header]])[header]) for other in rivals):
            raise AmbiguousColumn(name, [header, *rivals])
        if remark(header) and not remark(name):
            notices.append(Message("{header} was read as the model's {column}.", header=header, column=name))
        elif beside := [other for other, _typed_as in others if other not in rivals]:
            notices.append(Message("{header} was read, and not: {names}", header=header, names=beside))
    return notices


def as_categories(series: pd.Series, missing_codes: tuple[str, ...] = ()) -> pd.Series:
    """A column as categories, whatever it holds."""
    spec = ColumnSpec("answers", "category", missing_codes=missing_codes)
    return learn_types(series.to_frame(spec.name), [spec]).frame[spec.name]


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A few rows as plain text. pandas alone would decode every distinct text of the table that they came from."""
    coded = {
        name: pd.ArrowDtype(pa.string()) for name, kind in frame.dtypes.items() if str(kind).startswith("dictionary")
    }
    return (frame.astype(coded) if coded else frame).astype("str")


def spread_rows(frame: pd.DataFrame, most: int) -> pd.DataFrame:
    """At most ``most`` rows in their own order, the same ones each time."""
    if len(frame) <= most:
        return frame
    return frame.take(np.sort(np.random.default_rng(0).choice(len(frame), most, replace=False)))


def as_numbers(series: pd.Series) -> Floats:
    """A typed column as floats: the number, the days since 1970 or the category's place. NaN is missing."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.array.codes
        return np.where(codes < 0, np.nan, codes)
    if series.dtype.kind == "M":
        moments = series.to_numpy("datetime64[s]")
        return np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / 86400)
    return series.to_numpy(float, na_value=np.nan)


def from_numbers(values: Floats, like: pd.Series) -> pd.Series:
    """The reverse of `as_numbers`, with the type and index of ``like``."""
    if isinstance(like.dtype, pd.CategoricalDtype):
        codes = np.nan_to_num(values, nan=-1).astype(np.int32)
        return pd.Series(pd.Categorical.from_codes(codes, dtype=like.dtype), like.index, name=like.name)
    if like.dtype.kind == "M":
        return pd.Series(np.round(values * 86400).astype("datetime64[s]"), like.index, name=like.name)
    return pd.Series(values, like.index, name=like.name)


def _typed(frame: pd.DataFrame, wanted: list[tuple[str, ColumnSpec | None]], *, strict: bool) -> Typed:
    def read(item: tuple[pd.Series, ColumnSpec | None]) -> tuple[ColumnSpec, object, list[Message]]:
        series, spec = item
        header = str(series.name)
        if numbers := _already_numbers(header, series, spec):
            return *numbers, []
        if spec is None and isinstance(series.dtype, pd.CategoricalDtype) and not names_identity(header):
            order = tuple(map(str, series.cat.categories)) if series.cat.ordered else ()
            spec = ColumnSpec(header, "category", categories=order, ordered=bool(order))
        column = read_column(header, Cells.from_series(series), spec)
        if column.ambiguous_date:
            message = ambiguous_dates(column)
            raise UserError(message.text, **message.values)
        if strict and spec:
            _check_match(column, spec)
        return column.spec, column.to_pandas(), column_notices(column, frame.index)

    items = [(frame[header], spec) for header, spec in wanted]
    results = in_parallel(read, items) if len(frame) > 20_000 else list(map(read, items))
    values = {spec.name: array for spec, array, _notices in results}
    notices = [notice for *_rest, found in results for notice in found]
    return Typed(pd.DataFrame(values, index=frame.index, copy=False), [r[0] for r in results], notices)


def _already_numbers(header: str, series: pd.Series, spec: ColumnSpec | None) -> tuple[ColumnSpec, Floats] | None:
    """A column that pandas holds as numbers needs no parsing, unless it is an ID or needs converting."""
    if series.dtype.kind not in "iuf":
        return None
    values = series.to_numpy(float, na_value=np.nan)
    values = np.where(np.isinf(values), np.nan, values)
    if np.isin(values[values < 0], MISSING_CODES).any():
        return None
    if spec is None:
        if (
            names_identity(header)
            or counts_rows(values[:1000])
            or np.isnan(values).all()
            or np.nanmin(values) > 1e7
            or names_date(header)
            or names_class(header)
            or header_unit(header) == "%"
        ):
            return None
        return ColumnSpec(header, "number", header_unit(header), seen=seen_range(values)), values
    needs_a_look = spec.missing_codes or (header != spec.name and header_unit(header)) or spec.is_far(values).any()
    return None if spec.kind != "number" or spec.unit == "%" or needs_a_look else (spec, values)


def _check_match(column: Column, spec: ColumnSpec) -> None:
    """Stop if most values are not what training had. In a handful of rows only codes for words count."""
    cells = column.cells
    filled = cells.counts[column.strange | ~np.isnan(column.values)].sum()
    strange = cells.tidied.filter(column.strange)
    if filled - cells.counts[column.strange].sum() >= filled * spec.coverage / 2 or spec.coverage < 0.5:
        return
    codes_for_words = matches(strange, r"^\d+$").all() and not any(c.isdigit() for c in spec.categories)
    if filled < _FEW_ROWS and not (spec.kind == "category" and codes_for_words):
        return
    expected = join(spec.categories, most=6) if spec.kind == "category" else None
    raise UserError(
        "Most values of {column} do not match what the model was trained on: the file has {found}, "
        "and the model expects {expected}. Write them the same way, or train a new model.",
        column=ColumnMention(spec.name),
        found=join(strange[:7].to_pylist(), most=6),
        expected=expected or (Message("dates") if spec.kind == "date" else Message("numbers")),
    )
