"""Cells as typed. A column keeps each distinct text once, so all parsing costs one pass per distinct text."""

from __future__ import annotations

import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipelines.i18n import Message
from pipelines.lazy import cached_property

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
T = TypeVar("T")
R = TypeVar("R")

CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_LETTERS = r"[A-Za-z\x{4e00}-\x{9fff}]*"
_SERIAL = rf"^{_LETTERS}\d{{4,}}[Xx]?$"
_UNTIDY = r"""^[ '=]| $|  |[^ -~\x{4e00}-\x{9fff}、]"""
_INVISIBLE = dict.fromkeys([*range(9), *range(14, 32), 127, *range(0x200B, 0x200D), 0x200E, 0x202C, 0xFEFF])


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """``map`` on threads, which pays because Arrow and NumPy release the interpreter's lock."""
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        return list(pool.map(work, items))


def in_turn(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `in_parallel` for a stream: only a few items are taken ahead of the result that is being used."""
    threads = min(pa.cpu_count(), 4)
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[R]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (one.result() for one in waiting)


def letters(column: int) -> str:
    """A spreadsheet's name for a column that is counted from 0.

    >>> letters(0), letters(26), letters(702)
    ('A', 'AA', 'AAA')
    """
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def matches(texts: pa.Array, pattern: str) -> Mask:
    """Which texts contain a match of an RE2 pattern."""
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def rewrite(texts: pa.Array, where: Mask, change: Callable[[str], str]) -> pa.Array:
    """``texts`` with a Python function applied to the few that need it."""
    if not where.any():
        return texts
    changed = [change(text) for text in texts.filter(where).to_pylist()]
    return pc.replace_with_mask(texts, where, pa.array(changed, pa.string()))


def run_together(texts: pa.Array) -> pa.Buffer:
    """The bytes of freshly made texts, one after another, without a copy."""
    size = np.frombuffer(texts.buffers()[1], np.int32)[len(texts)] if len(texts) else 0
    return texts.buffers()[2][:size] if size else pa.py_buffer(b"")


def tidy(text: str) -> str:
    """A cell without stray spaces, full-width forms or the marks that make Excel keep it as text.

    >>> [tidy(text) for text in ("男　", "２６", '="007"', "'007", ' "a, b"')]
    ['男', '26', '007', '007', 'a, b']
    """
    if text.startswith(('="', ' "')) and text.endswith('"'):
        text = text[2:-1]
    elif text.startswith("'") and (text[1:2].isdigit() or text[1:2] in tuple("=+-@")):
        text = text[1:]
    return " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).split())


def _surely_distinct(texts: pa.Array) -> bool:
    """Whether a mix of each text's first, middle and last eight bytes never repeats.

    For a million IDs, sorting these numbers takes a fraction of the time and memory of a hash table of the texts.
    """
    edges = np.frombuffer(texts.buffers()[1], np.int32)[texts.offset : texts.offset + len(texts) + 1]
    starts, lengths = edges[:-1], np.diff(edges)
    data = np.concatenate([np.frombuffer(texts.buffers()[2] or b"", np.uint8)[: edges[-1]], np.zeros(8, np.uint8)])
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    spare = np.maximum(lengths - 8, 0)
    mixed = np.zeros(len(texts), np.uint64)
    for place in (starts, starts + spare // 2, starts + spare):
        mixed = (mixed ^ (mixed >> 29)) * 0x9E3779B97F4A7C15 + words[place]
    mixed.sort()
    # A short text's eight bytes would run into the next text, and so could hide a repeat.
    return bool(np.count_nonzero(lengths < 8) <= 1 and not (mixed[1:] == mixed[:-1]).any())


@dataclass(frozen=True)
class Look:
    """How a column stood in its file, beyond its cells.

    ``formats`` are the number formats of a workbook's column, commonest first: none if it held only
    text, and ``None`` if the file does not tell. ``repeats`` is the earlier header that its own repeated.
    """

    hidden: bool = False
    formats: tuple[str, ...] | None = None
    repeats: str = ""


@dataclass(frozen=True, eq=False)
class Cells:
    """One column: row ``i`` holds ``texts[codes[i]]``. The texts are distinct, and a blank is ``""``."""

    codes: Integers
    texts: pa.Array
    look: Look = Look()

    @classmethod
    def blank(cls, rows: int) -> Cells:
        """A column with nothing in it."""
        return cls(np.zeros(rows, np.int8), pa.array([""]))

    @classmethod
    def from_arrow(cls, column: pa.Array | pa.ChunkedArray) -> Cells:
        """Encode an Arrow column of any plain type as text."""
        is_coded = pa.types.is_dictionary(column.type) and not column.null_count
        if not is_coded:
            column = column.cast(pa.string())
            column = pc.fill_null(column, "") if column.null_count else column
        if isinstance(column, pa.ChunkedArray):
            column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if not is_coded:
            if len(column) > 10_000 and _surely_distinct(column[:1000]) and _surely_distinct(column):
                return cls(np.arange(len(column), dtype=np.int32), column)
            column = column.dictionary_encode()
        narrow = np.min_scalar_type(-len(column.dictionary) - 1)
        return cls(column.indices.to_numpy().astype(narrow, copy=False), column.dictionary.cast(pa.string()))

    @classmethod
    def from_series(cls, series: pd.Series) -> Cells:
        """Encode a pandas column as text."""
        if series.dtype == object:
            series = series.astype("str")
        return cls.from_arrow(pa.array(series, from_pandas=True))

    def to_arrow(self) -> pa.DictionaryArray:
        """The column as Arrow holds it, without a copy."""
        return pa.DictionaryArray.from_arrays(self.codes, self.texts, safe=False)

    @cached_property
    def tidied(self) -> pa.Array:
        """`tidy` of each distinct text."""
        return rewrite(self.texts, self.matching(_UNTIDY, tidied=False), tidy)

    @cached_property
    def _wordy(self) -> Mask:
        """Which texts are no serial number. A million of those share a few openings, so only these are matched."""
        if len(self.texts) < 10_000:
            return ~matches(self.texts, _SERIAL)
        openings = pc.ascii_rtrim(self.texts, "0123456789")
        digits = pc.binary_length(self.texts).to_numpy() - pc.binary_length(openings).to_numpy()
        numbered = openings.filter(digits >= 4).dictionary_encode()
        wordy = np.empty(len(digits), bool)
        wordy[digits >= 4] = ~matches(numbered.dictionary, f"^{_LETTERS}$").take(numbered.indices.to_numpy())
        wordy[digits < 4] = ~matches(self.texts.filter(digits < 4), _SERIAL)
        return wordy

    def matching(self, pattern: str, *, tidied: bool = True) -> Mask:
        """`matches` for a pattern that no serial number matches. One pass sets a million IDs aside for good."""
        found = self._wordy.copy()
        found[self._wordy] = matches((self.tidied if tidied else self.texts).filter(self._wordy), pattern)
        return found

    @cached_property
    def counts(self) -> Integers:
        """How many rows hold each distinct text."""
        if len(self.texts) <= 8:  # Several times as quick, since bincount first widens every code.
            return np.array([np.count_nonzero(self.codes == code) for code in range(len(self.texts))], np.int64)
        return np.bincount(self.codes, minlength=len(self.texts))

    def filled(self) -> Mask:
        """Which rows are not blank."""
        blanks = np.flatnonzero(pc.binary_length(self.tidied).to_numpy() == 0).tolist()
        return np.isin(self.codes, blanks, invert=True, kind="sort")

    def take(self, rows: Mask | Integers | slice) -> Cells:
        """Some of the rows. Texts that no row holds any more stay listed, with a count of zero."""
        part = Cells(self.codes[rows], self.texts, self.look)
        part.__dict__.update(tidied=self.tidied, _wordy=self._wordy)
        return part

    def compact(self) -> Cells:
        """The column without the texts that no row holds."""
        coded = pa.array(self.codes).dictionary_encode()
        return Cells(coded.indices.to_numpy().astype(self.codes.dtype), self.texts.take(coded.dictionary), self.look)

    def retyped(self, texts: pa.Array) -> Cells:
        """The column with each distinct text replaced. Those that become equal are merged."""
        merged = Cells.from_arrow(texts)
        return Cells(merged.codes.take(self.codes), merged.texts, self.look)

    def bare_numbers(self) -> Mask:
        """Which texts are a number with no unit."""
        return matches(self.tidied, r"^[-+]?\d[\d,.]*$")

    def with_unit(self, unit: str) -> Cells:
        """Bare numbers followed by a unit that the file states elsewhere, so that it goes wherever they go."""
        bare = self.bare_numbers()
        if not unit or not bare.any():
            return self
        cells = self.retyped(pc.if_else(bare, pc.binary_join_element_wise(self.tidied, unit, ""), self.texts))
        return replace(cells, look=replace(self.look, formats=(f'General"{unit}"', *(self.look.formats or ()))))


@dataclass
class Grid:
    """Every cell of a file or sheet, before its header is known, and how the file was read.

    ``lengths`` is how many cells each line of a text file has. ``has_names`` marks a format that
    states its column names, which are then the first row. ``numbers`` are a sheet's own row numbers,
    since a run of empty rows is kept as one. ``caption`` is text that stands outside the table.
    """

    columns: list[Cells]
    format: str
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    lengths: Integers | None = None
    has_names: bool = False
    numbers: Integers | None = None
    hidden_rows: Integers = field(default_factory=lambda: np.zeros(0, int))
    caption: str = ""
    notices: list[Message] = field(default_factory=list)

    @cached_property
    def row_numbers(self) -> Integers:
        """The number that the user knows each row by."""
        return np.arange(len(self.columns[0].codes)) + (not self.has_names) if self.numbers is None else self.numbers

    def rows(self, positions: Integers) -> list[list[str]]:
        """The tidied cells of a few rows."""
        columns = [column.tidied.take(column.codes[positions]).to_pylist() for column in self.columns]
        return [list(row) for row in zip(*columns, strict=True)]
