"""A sheet's filled cells, in any order, to a grid. Empty rows and columns take no memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.tables.cells import Cells, Floats, Grid, Integers, Look, in_parallel, letters
from pipelines.tables.formats import number_format
from pipelines.tables.options import ReadOptions

_LAST_ROW, _LAST_COLUMN = 2**24, 2**15 - 1
_DAYS_TO_1904 = 1462


@dataclass(frozen=True)
class CellBatch:
    """Cells that hold ``texts[codes]``. ``format`` is the number format of cells that are stored as numbers."""

    rows: Integers
    columns: Integers
    codes: Integers
    texts: pa.Array
    format: str | None = None

    @classmethod
    def of_texts(cls, rows: Integers, columns: Integers, texts: pa.Array) -> "CellBatch":
        """Cells of text."""
        coded = texts.dictionary_encode()
        return cls(rows, columns, coded.indices.to_numpy(), coded.dictionary)


def number_batches(
    rows: Integers, columns: Integers, values: Floats, styles: Integers, formats: Sequence[str], from_1904: bool
) -> Iterator[CellBatch]:
    """Cells of numbers as they are shown. ``formats[style]`` is a cell's format. Old Macs count ``from_1904``."""
    coded_formats = pa.array(formats, pa.string()).dictionary_encode()
    codes, places = coded_formats.dictionary.to_pylist(), coded_formats.indices.to_numpy().take(styles, mode="clip")
    for place in np.flatnonzero(np.bincount(places)).tolist():
        own = np.flatnonzero(places == place)
        coded = pa.array(values[own]).dictionary_encode()
        form, distinct = number_format(codes[place]), coded.dictionary.to_numpy()
        texts = form.show(distinct + _DAYS_TO_1904 * (distinct >= 1) if from_1904 and form.kind == "date" else distinct)
        yield CellBatch(rows[own], columns[own], coded.indices.to_numpy(), texts, codes[place])


@dataclass
class Worksheet:
    """What a reader found. Rows and columns count from 0, and a range includes both its ends.

    ``merged`` are top, left and bottom. ``unsaved`` are the formulas that have no saved result.
    """

    batches: list[CellBatch] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[tuple[int, int]] = field(default_factory=list)
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    unsaved: list[tuple[int, int]] = field(default_factory=list)

    def add(self, other: "Worksheet") -> None:
        """Take in another piece of the same sheet."""
        for name, found in vars(other).items():
            getattr(self, name).extend(found)

    def add_texts(self, cells: Sequence[tuple[int, int, str]]) -> None:
        """Take in each row, column and text. A text that is repeated is copied only once."""
        distinct: dict[str, int] = {}
        coded = [(row, column, distinct.setdefault(text, len(distinct))) for row, column, text in cells if text]
        texts = pa.array([text.encode(errors="replace") for text in distinct], pa.string())
        rows, columns, codes = np.array(coded, np.int64).reshape(-1, 3).T
        self.batches.append(CellBatch(rows, columns, codes, texts))

    def add_numbers(self, cells: Sequence[tuple[int, int, float, int]], formats: Sequence[str]) -> None:
        """Take in each row, column, number and place in ``formats``."""
        rows, columns, values, styles = np.array(cells, float).reshape(-1, 4).T
        self.batches += number_batches(
            rows.astype(int), columns.astype(int), values, styles.astype(int), formats, False
        )

    def grid(self, form: str, name: str | None, names: list[str], options: ReadOptions) -> Grid:
        """The sheet as columns of text."""
        batches = [batch for batch in self.batches if len(batch.rows)]
        if not batches:
            return Grid([], form, sheet=name, sheets=names)
        filled_rows = _filled([batch.rows for batch in batches], _LAST_ROW)
        columns = _filled([batch.columns for batch in batches], _LAST_COLUMN)
        options.limits.check_shape(len(filled_rows), len(columns))
        rows = np.union1d(filled_rows, filled_rows[:-1] + 1)
        options.limits.check_spread(len(rows) * len(columns), sum(len(batch.rows) for batch in batches))
        texts, codes = _laid_out(batches, rows, columns)
        self._fill_merged(codes, rows, columns, filled_rows)
        formats = _formats(batches)
        lengths = pc.binary_length(texts).to_numpy()
        coded = in_parallel(lambda column: pa.array(column).dictionary_encode(), codes)
        # Each column gets its own copy of a text, so a long one may be multiplied.
        copied = sum(int(lengths.take(one.dictionary.to_numpy()).sum()) for one in coded)
        options.limits.check_unpacked(copied, texts.nbytes // 50)

        def column(place: int) -> Cells:
            number, own = int(columns[place]), Cells.from_arrow(texts.take(coded[place].dictionary))
            look = Look(any(low <= number <= high for low, high in self.hidden_columns), formats.get(number, ()))
            return Cells(own.codes.take(coded[place].indices.to_numpy()), own.texts, look)

        return Grid(
            in_parallel(column, range(len(columns))),
            form,
            sheet=name,
            sheets=names,
            numbers=rows + 1,
            hidden_rows=np.flatnonzero(np.isin(rows, self.hidden_rows)),
            notices=self._notices(),
        )

    def _fill_merged(self, codes: Integers, rows: Integers, columns: Integers, filled_rows: Integers) -> None:
        """A cell merged downwards, such as an office's name, belongs to each row that holds anything else."""
        is_filled, places = np.isin(rows, filled_rows), {number: i for i, number in enumerate(columns.tolist())}
        done: dict[int, int] = {}
        for top, left, bottom in sorted(self.merged):
            if bottom > top > done.get(left, -1) and left in places:
                start, end = np.searchsorted(rows, [top, bottom + 1])
                if start < len(rows) and rows[start] == top:
                    codes[places[left], start:end][is_filled[start:end]] = codes[places[left], start]
                done[left] = bottom

    def _notices(self) -> list[Message]:
        notice = Message(
            "{count:,} cells hold a formula with no saved result, so they count as blank ({cells}). "
            "Open the file in Excel or WPS, let it calculate, and save it again.",
            count=len(self.unsaved),
            cells=join((f"{letters(column)}{row + 1}" for row, column in self.unsaved[:6]), most=5),
        )
        return [notice] if self.unsaved else []


def sheets_to_read(names: list[str], hidden: set[str], options: ReadOptions) -> list[str]:
    """The sheets that the user named, or else those that they can see."""
    chosen = list(dict.fromkeys(options.sheets or ([] if options.sheet is None else [options.sheet])))
    if absent := [name for name in chosen if name not in names]:
        raise UserError("The workbook has no sheet named {name}. Its sheets are: {names}", name=absent[0], names=names)
    return chosen or [name for name in names if name not in hidden] or names


def damaged() -> UserError:
    """The error for a workbook that cannot be read."""
    return UserError("The file is damaged, cut short or not a workbook. Open it in Excel or WPS and save it again.")


def _filled(places: list[Integers], last: int) -> Integers:
    size = max(int(part.max()) for part in places) + 1
    if size > last or min(part.min() for part in places) < 0:
        raise damaged()
    found = np.zeros(size, bool)
    for part in places:
        found[part] = True
    return np.flatnonzero(found)


def _laid_out(batches: list[CellBatch], rows: Integers, columns: Integers) -> tuple[pa.Array, Integers]:
    """All the batches' texts after a blank one, and each cell's place among them, by column and row."""
    pools = {id(batch.texts): batch.texts for batch in batches}
    starts = dict(zip(pools, np.cumsum([1, *map(len, pools.values())]).tolist(), strict=False))
    row_places, column_places = np.zeros(rows[-1] + 1, np.int64), np.zeros(columns[-1] + 1, np.int64)
    row_places[rows], column_places[columns] = np.arange(len(rows)), np.arange(len(columns)) * len(rows)
    codes = np.zeros(len(columns) * len(rows), np.int32)
    for batch in batches:
        codes[column_places.take(batch.columns) + row_places.take(batch.rows)] = batch.codes + starts[id(batch.texts)]
    return pa.concat_arrays([pa.array([""]), *pools.values()]), codes.reshape(len(columns), -1)


def _formats(batches: list[CellBatch]) -> dict[int, tuple[str, ...]]:
    used: dict[int, Counter[str]] = defaultdict(Counter)
    for batch in batches:
        if batch.format is not None:
            counts = np.bincount(batch.columns)
            for column in np.flatnonzero(counts).tolist():
                used[column][batch.format] += int(counts[column])
    return {column: tuple(code for code, _count in found.most_common(8)) for column, found in used.items()}
