"""One column read as a kind: its values, what could not be read, and the rule for reading it again."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.i18n import Message
from pipelines.lazy import cached_property
from pipelines.tables import categories
from pipelines.tables.cells import Cells, Floats, Integers, Mask, matches, tidy
from pipelines.tables.dates import parse_dates
from pipelines.tables.fields import header_words
from pipelines.tables.kinds import NOT_A_VALUE, UNKNOWN, Kind, counts_rows, guess_kind
from pipelines.tables.numbers import NONE, parse_numbers
from pipelines.tables.options import DateOrder
from pipelines.tables.units import UNITS, header_unit

if TYPE_CHECKING:
    import pandas as pd

# No one is aged "none", and a step that never happened did not take no time.
_NEVER_NONE = re.compile(r"年龄|时间|用时|时长|\b(age|time|min)\b")


@dataclass(frozen=True)
class ColumnSpec:
    """How to read a column. A model keeps these, so a new file is read as its training file was.

    ``parts`` are the single values of a column with several in a cell. ``seen`` is the lowest and
    highest number. ``coverage`` is the share of training values among ``categories``.
    """

    name: str
    kind: Kind
    unit: str = ""
    categories: tuple[str, ...] = ()
    ordered: bool = False
    parts: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()
    seen: tuple[float, float] | None = None
    coverage: float = 1.0

    @property
    def is_fraction(self) -> bool:
        """Whether its numbers look like shares of 1."""
        return self.seen is not None and self.seen[0] >= 0 and self.seen[1] <= 2

    def is_far(self, values: Floats) -> Mask:
        """Which numbers are far outside those seen: by the whole range, or negative where none was."""
        low, high = self.seen or (-np.inf, np.inf)
        margin = max(high - low, 1)
        lowest = max(low - margin, low / 5) if low >= 0 else low - margin
        return (values < lowest) | (values > high + margin) | ((values > 150) & (self.unit == "%") & (high <= 100))


@dataclass(eq=False)
class Column:
    """``values`` has one entry for each distinct text of ``cells``, NaN if it is missing.

    It is the number, the days since 1970, or the place in ``labels``. ``strange`` marks texts that
    are unreadable, or are categories that the spec does not list.
    """

    spec: ColumnSpec
    cells: Cells
    values: Floats
    strange: Mask
    labels: pa.Array | None = None
    notices: list[Message] = field(default_factory=list)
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
        import pandas as pd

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
    texts, counts = _only(cells, filled)
    guessed = spec is None
    spec = spec or ColumnSpec(name, guess_kind(name, texts, counts), missing_codes=missing_codes)
    column = Column(spec, cells, np.full(len(filled), np.nan), np.zeros(len(filled), bool))
    if spec.kind in ("number", "date"):
        filled &= ~cells.matching(NOT_A_VALUE)
        if spec.kind == "number":
            _read_numbers(column, f"{name} ({unit})" if unit else name, filled)
        else:
            dates = parse_dates(_only(cells, filled)[0], expected=True, order=date_order)
            column.ambiguous_date = dates.ambiguous
            column.values[filled] = dates.days
        column.strange = filled & np.isnan(column.values)
        if guessed and counts_rows(column.values.take(cells.codes[:1000])) and spec.kind == "number":
            return read_column(name, cells, replace(spec, kind="identifier"))
    elif spec.kind == "category":
        _read_categories(column, filled)
    elif spec.kind != "empty":
        _read_texts(column, filled)
    return column


def seen_range(values: Floats) -> tuple[float, float] | None:
    """The lowest and highest number, if there is any."""
    known = values[~np.isnan(values)]
    return (float(known.min()), float(known.max())) if len(known) else None


def _only(cells: Cells, filled: Mask) -> tuple[pa.Array, Integers]:
    return cells.tidied.filter(filled), cells.counts[filled]


def _read_numbers(column: Column, header: str, filled: Mask) -> None:
    spec = column.spec
    texts, counts = _only(column.cells, filled)
    numbers = parse_numbers(texts, counts, stated=header_unit(header), wanted=spec.unit or ("" if spec.seen else None))
    values = numbers.values
    # Excel stores 85% as 0.85, so each share is put on the scale that the model learned.
    if spec.unit == "%" and spec.seen and spec.seen[0] > 2:
        values = np.where((values <= 2) & ~matches(texts, "%"), np.round(values * 100, 9), values)
    elif spec.unit != "%" and spec.is_fraction:
        values = np.where(matches(texts, "%"), values / 100, values)
    if _NEVER_NONE.search(header_words(header)) or UNITS.get(numbers.unit, ("",))[0] in ("time", "age"):
        values[matches(texts, NONE)] = np.nan
    column.values[filled] = values
    column.spec = spec if spec.seen else replace(spec, unit=numbers.unit, seen=seen_range(values))
    if numbers.maybe_hours:
        column.notices.append(
            Message(
                "In {column}, a time such as 1:50 was read as minutes and seconds. For hours, write 1:50:00.",
                column=header,
            )
        )
    if numbers.assumed_unit:
        column.notices.append(
            Message(
                "{column} mixes units with bare numbers. The bare numbers were read as {unit}.",
                column=header,
                unit=numbers.unit,
            )
        )
    if numbers.maybe_thousands:
        column.notices.append(
            Message(
                "In {column}, the point in values such as {value} was read as a decimal point. "
                "If it separates thousands, remove it from the file.",
                column=header,
                value=texts.filter(matches(texts, r"\."))[0].as_py(),
            )
        )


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
