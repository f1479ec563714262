"""XLS workbooks to grids of text. xlrd reads the formats and shared texts; the cells are decoded all at once."""

import io
import struct
from array import array
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import xlrd

from pipelines.errors import UserError
from pipelines.tables.cells import Floats, Grid, Integers
from pipelines.tables.formats import BUILT_IN, GENERAL
from pipelines.tables.options import ReadOptions
from pipelines.tables.readers.sheet import CellBatch, Worksheet, damaged, number_batches, sheets_to_read

# The records' names and layouts are those of Microsoft's [MS-XLS].
_BOF, _EOF, _CONTINUE, _ROW, _COL_INFO, _MERGE_CELLS = 0x809, 0x0A, 0x3C, 0x208, 0x7D, 0xE5
_LABEL_SST, _NUMBER, _RK, _MUL_RK, _FORMULA, _STRING = 0xFD, 0x203, 0x27E, 0xBD, 0x06, 0x207
_LABEL, _RICH_LABEL, _BOOL_ERR = 0x204, 0xD6, 0x205
_FIRST_OWN_FORMAT = 59


def read_xls(file: BinaryIO, options: ReadOptions) -> Iterator[Grid]:
    """The sheets that the user named, or else all that are visible."""
    data = file.read()
    protected = UserError("The workbook is protected by a password. Save a copy without one.")
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise protected
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ignore_workbook_corruption=True,
        )
        names, starts = book.sheet_names(), book._sh_abs_posn
        hidden = {name for name, state in zip(names, book._sheet_visibility, strict=True) if state}
        strings = pa.array([text.encode(errors="replace") for text in book._sharedstrings], pa.string())
        own = {key: one.format_str for key, one in book.format_map.items() if key >= _FIRST_OWN_FORMAT}
        formats = [own.get(one.format_key) or BUILT_IN.get(one.format_key, GENERAL) for one in book.xf_list]
        ends = dict(zip(sorted(starts), [*sorted(starts)[1:], book.base + book.stream_len], strict=True))
        for name in sheets_to_read(names, hidden, options):
            start = starts[names.index(name)]
            records = _Records(book.mem[start : ends.pop(start)])
            yield _sheet(records, book, strings, formats).grid("xls", name, names, options)
    except (UserError, MemoryError):
        raise
    except Exception as error:  # xlrd meets a damaged file with errors of any class.
        raise (protected if "encrypted" in str(error) else damaged()) from error


class _Records:
    """A sheet's own records, without those of the charts inside it."""

    def __init__(self, data: bytes) -> None:
        self.data = data = bytes(data) + bytes(16)
        starts, at, end = array("q"), 0, len(data) - 20
        while at <= end:
            starts.append(at)
            at += 4 + data[at + 2] + 256 * data[at + 3]
        self._starts = np.frombuffer(starts, np.int64)
        self._kinds = self.read("<u2", self._starts)
        depth = np.cumsum((self._kinds == _BOF).astype(np.int32) - (self._kinds == _EOF))
        if self._kinds[0] != _BOF or depth.min() > 0:
            raise damaged()
        self._kinds[(depth != 1) | (np.arange(len(depth)) > np.argmax(depth < 1))] = 0

    def of(self, *kinds: int) -> Integers:
        """Where the content of each record of these kinds starts."""
        return self._starts[np.isin(self._kinds, kinds)] + 4

    def read(self, form: str, places: Integers) -> Any:
        """The number of one binary form at each place."""
        return np.ndarray(len(self.data) - 8, form, self.data, strides=(1,))[places]

    def words(self, places: Integers, *offsets: int) -> list[Integers]:
        """The two-byte numbers at these offsets from each place."""
        return [self.read("<u2", places + offset).astype(np.int32) for offset in offsets]

    def text(self, record: int, at: int, book: Any) -> str:
        """The text at a place in a record, which may go on in the records that follow."""
        (length,) = struct.unpack_from("<H", self.data, at)
        if book.biff_version < 80:
            return self.data[at + 2 : at + 2 + length].decode(book.encoding, "replace")
        pieces, at = b"", at + 2
        while True:
            end = record + struct.unpack_from("<H", self.data, record - 2)[0]
            piece = self.data[at + 1 : end]
            pieces += piece if self.data[at] & 1 else piece.decode("latin-1").encode("utf-16-le")
            if len(pieces) >= 2 * length or struct.unpack_from("<H", self.data, end)[0] != _CONTINUE:
                return pieces[: 2 * length].decode("utf-16-le", "replace")
            record = at = end + 4


def _sheet(records: _Records, book: Any, strings: pa.Array, formats: list[str]) -> Worksheet:
    rows, flags = records.words(records.of(_ROW), 0, 12)
    sheet = Worksheet(hidden_rows=rows[flags & 0x20 > 0].tolist())
    for first, last, width, hidden in np.transpose(records.words(records.of(_COL_INFO), 0, 2, 4, 8)).tolist():
        sheet.hidden_columns += [(first, last)] if hidden & 1 or not width else []
    for at in records.of(_MERGE_CELLS):
        areas = at + 2 + 8 * np.arange(records.read("<u2", at))
        sheet.merged += map(tuple, np.transpose(records.words(areas, 0, 4, 2)).tolist())
    shared = records.of(_LABEL_SST)
    rows, columns = records.words(shared, 0, 2)
    codes = records.read("<u4", shared + 6).astype(np.int64)
    if codes.max(initial=-1) >= len(strings):
        raise damaged()
    sheet.batches.append(CellBatch(rows, columns, codes, strings))
    formulas = records.of(_FORMULA)
    is_number = records.read("<u2", formulas + 12) != 0xFFFF
    plain = np.concatenate([records.of(_NUMBER), formulas[is_number]])
    rows, columns, styles = records.words(plain, 0, 2, 4)
    sheet.batches += number_batches(rows, columns, records.read("<f8", plain + 6), styles, formats, book.datemode)
    sheet.batches += number_batches(*_packed_numbers(records), formats, book.datemode)
    sheet.add_texts(_other_cells(records, formulas[~is_number], book))
    return sheet


def _packed_numbers(records: _Records) -> tuple[Integers, Integers, Floats, Integers]:
    """Rows, columns, values and styles of the numbers that are packed in four bytes, one or several to a record."""
    starts = records.of(_RK, _MUL_RK)
    rows, columns, sizes = records.words(starts, 0, 2, -2)
    counts = (sizes - 4) // 6
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    places = np.repeat(starts, counts) + 4 + 6 * within
    packed = records.read("<i4", places + 2)
    values = np.where(packed & 2, packed >> 2, ((packed & ~3).astype(np.int64) << 32).view(np.float64))
    values = np.where(packed & 1, values / 100, values)
    return np.repeat(rows, counts), np.repeat(columns, counts) + within, values, records.words(places, 0)[0]


def _other_cells(records: _Records, formulas: Integers, book: Any) -> list[tuple[int, int, str]]:
    """Texts that are not shared, truth values, errors, and the formulas that give one of these."""

    def flag(value: int, is_error: bool) -> str:
        return xlrd.error_text_from_code.get(value, "#N/A") if is_error else "TRUE" if value else "FALSE"

    data, results = records.data, records.of(_STRING)
    texts = {at: records.text(at, at + 6, book) for at in records.of(_LABEL, _RICH_LABEL).tolist()}
    texts |= {at: flag(data[at + 6], data[at + 7] > 0) for at in records.of(_BOOL_ERR).tolist()}
    for at in formulas.tolist():
        if data[at + 6] == 0:
            result = int(results[np.searchsorted(results, at)])
            texts[at] = records.text(result, result, book)
        elif data[at + 6] < 3:
            texts[at] = flag(data[at + 8], data[at + 6] == 2)
    rows, columns = records.words(np.fromiter(texts, np.int64), 0, 2)
    return list(zip(rows.tolist(), columns.tolist(), texts.values(), strict=True))
