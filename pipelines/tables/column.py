"""One column read as a kind: its values, what could not be read, and the rule for reading it again."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.i18n import Message
from pipelines.lazy import cached_property
from pipelines.tables import categories
from pipelines.tables.cells import Cells, Floats, Integers, Mask, matches, tidy
from pipelines.tables.dates import YEAR, YEAR_AS_DAY, parse_dates
from pipelines.tables.kinds import NOT_A_VALUE, UNKNOWN, counts_rows, guess_kind
from pipelines.tables.options import DateOrder
from pipelines.tables.quantities import read_quantities
from pipelines.tables.spec import ColumnSpec
from pipelines.tables.units import header_unit

_SEVERAL_NUMBERS = r"\d\s*[\r\n]\s*\d"


@dataclass(eq=False)
class Column:
    """``values`` has one entry for each distinct text of ``cells``, NaN if it is missing.

    It is the number, the days since 1970, or the place in ``labels``. ``strange`` marks texts that
    are unreadable, or are categories that the spec does not list. ``remarks`` are notices, each with
    the texts that it is about.
    """

    spec: ColumnSpec
    cells: Cells
    values: Floats
    strange: Mask
    labels: pa.Array | None = None
    remarks: list[tuple[Message, Mask]] = field(default_factory=list)
    ambiguous_date: str | None = None

    @cached_property
    def missing(self) -> Mask:
        """Which rows have no value."""
        return np.isnan(self.values).take(self.cells.codes)

    @cached_property
    def distinct(self) -> int:
        """How many different values there are."""
        return int(np.count_nonzero(np.diff(np.sort(self.present))) + bool(len(self.present)))

    @property
    def present(self) -> Floats:
        """The value of each distinct text that some row holds."""
        return self.values[(self.cells.counts > 0) & ~np.isnan(self.values)]

    def to_pandas(self) -> np.ndarray | pd.api.extensions.ExtensionArray:
        """Floats, datetimes, a Categorical or strings, by kind."""
        codes = self.cells.codes
        if self.spec.kind == "date":
            return np.round(self.values * 86400).astype("datetime64[s]").take(codes)
        if self.labels is None:
            return self.values.take(codes)
        places = np.nan_to_num(self.values, nan=-1).astype(np.min_scalar_type(-len(self.labels) - 1)).take(codes)
        if self.spec.kind == "category":
            labels = pd.Index(self.labels.to_pylist(), dtype="str")
            return pd.Categorical.from_codes(places, labels, ordered=self.spec.ordered, validate=False)
        return pd.array(self.labels.take(pa.array(places, mask=places < 0)), dtype="str")


def read_column(
    name: str,
    cells: Cells,
    spec: ColumnSpec | None = None,
    *,
    missing_codes: tuple[str, ...] = (),
    unit: str = "",
    date_order: DateOrder | None = None,
) -> Column:
    """Read cells under the header ``name`` by ``spec``, or as the kind they seem to be. ``unit`` is a unit row's."""
    missing_codes = spec.missing_codes if spec else missing_codes
    filled = (cells.counts > 0) & ~cells.matching(UNKNOWN)
    for code in filter(None, map(tidy, missing_codes)):
        filled &= ~matches(cells.tidied, f"(?i)^{re.escape(code)}(\\.0+)?$")
    several = filled & cells.matching(_SEVERAL_NUMBERS, tidied=False)
    guessed = spec is None
    if spec is None:
        telling = filled & ~several if (filled & ~several).any() else filled
        spec = ColumnSpec(name, guess_kind(name, *_only(cells, telling)), missing_codes=missing_codes)
    column = Column(spec, cells, np.full(len(filled), np.nan), np.zeros(len(filled), bool))
    if spec.kind in ("number", "date"):
        filled &= ~cells.matching(NOT_A_VALUE)
        if spec.kind == "number":
            _read_numbers(column, name, unit or header_unit(name), filled, several)
        else:
            _read_dates(column, filled, date_order)
        if guessed and counts_rows(column.values.take(cells.codes[:1000])) and spec.kind == "number":
            return read_column(name, cells, replace(spec, kind="identifier"))
    elif spec.kind == "category":
        _read_categories(column, filled)
    elif spec.kind != "empty":
        _read_texts(column, filled)
    return column


def _only(cells: Cells, filled: Mask) -> tuple[pa.Array, Integers]:
    return cells.tidied.filter(filled), cells.counts[filled]


def _read_numbers(column: Column, header: str, stated: str, filled: Mask, several: Mask) -> None:
    read = filled & ~several
    found = read_quantities(header, stated, *_only(column.cells, read), column.spec)
    column.spec, column.values[read] = found.spec, found.values
    column.strange = filled & np.isnan(column.values)
    column.strange[read] &= ~found.codes
    for message, about in found.remarks:
        column.remarks.append((message, np.zeros(len(read), bool)))
        column.remarks[-1][1][read] = about


def _read_dates(column: Column, filled: Mask, order: DateOrder | None) -> None:
    dates = parse_dates(_only(column.cells, filled)[0], expected=True, order=order)
    column.ambiguous_date, column.values[filled] = dates.ambiguous, dates.days
    column.strange = filled & np.isnan(column.values)
    years = Message("In {column}, {count:,} of the cells give only a year, and count as its first day ({examples}).")
    column.remarks.append((years, filled & ~column.strange & matches(column.cells.tidied, f"{YEAR}|{YEAR_AS_DAY}")))


def _read_categories(column: Column, filled: Mask) -> None:
    spec = column.spec
    texts, counts = _only(column.cells, filled)
    spellings = texts.to_pylist()
    keys = categories.answer_keys(spellings, spec.categories)
    commonest: dict[str, str] = {}
    for _count, text, key in sorted(zip((-counts).tolist(), spellings, keys, strict=True)):
        commonest.setdefault(key, text)
    if not spec.categories:
        answers = [commonest[key] for key in sorted(commonest)]
        order = categories.natural_order(answers)
        parts = () if order else categories.shared_parts(answers)
        spec = column.spec = replace(spec, categories=tuple(order or answers), ordered=bool(order), parts=parts)
    labels = list(spec.categories)
    places = {key: place for place, key in enumerate(categories.answer_keys(labels))}
    unseen = [key for key in sorted(commonest) if key not in places]
    bands = [categories.band_of(label) for label in labels] if spec.ordered and unseen else []
    for number, key in enumerate(unseen):
        # An exact 12 belongs to the band "10 or more".
        own = categories.band_of(key) if any(bands) and number < 2000 else None
        inside = [i for i, band in enumerate(bands) if own and band and band[0] <= own[0] == own[1] <= band[1]]
        places[key] = inside[0] if inside else len(labels)
        labels += [] if inside else [commonest[key]]
    known_parts = {part.casefold() for part in spec.parts}
    is_new = np.array(
        [
            place >= len(spec.categories) and not known_parts.issuperset(categories.answer_parts(label.casefold()))
            for place, label in enumerate(labels)
        ],
        bool,
    )
    found = np.array([places[key] for key in keys], int)
    column.values[filled], column.strange[filled] = found, is_new[found]
    column.labels = pa.array(labels, pa.string())


def _read_texts(column: Column, filled: Mask) -> None:
    """Free text is kept as typed; an identifier only loses its stray spaces."""
    cells = column.cells
    tidied = cells.tidied
    if column.spec.kind == "identifier" and pc.any(pc.ends_with(tidied, "x")).as_py():
        tidied = pc.replace_substring_regex(tidied, r"^(\d{17})x$", r"\1X")
    if column.spec.kind == "text" or tidied is cells.texts:
        column.values[filled], column.labels = np.flatnonzero(filled), cells.texts
    else:
        merged = pc.dictionary_encode(tidied)
        column.values[filled], column.labels = merged.indices.to_numpy()[filled], merged.dictionary
