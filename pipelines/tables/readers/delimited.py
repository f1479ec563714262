"""CSV, TSV and TXT files to a grid of text."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pipelines.errors import UserError
from pipelines.tables.cells import CODED_TEXT, Cells, Grid, in_parallel
from pipelines.tables.options import Limits, ReadOptions

SEPARATORS = (",", "\t", ";", "|")
_TYPED_BY_HAND = {"，": "，", " ": r"(?<=\S)[ \u3000]+(?=\S)"}
NO_SEPARATOR = "\x1f"
_SAMPLE_BYTES = 2**16
_BLOCK_BYTES = 2**22
_MOST_ODD_LINES = 1_000_000

csv.field_size_limit(_BLOCK_BYTES)


def encoding_of(file: BinaryIO) -> str:
    """The encoding of a text file, judged on whole lines from the first block that is not plain ASCII."""
    import charset_normalizer

    file.seek(0)
    while (block := file.read(_SAMPLE_BYTES)) and block.isascii():
        pass
    block += file.read(_SAMPLE_BYTES)
    if file.read(1):  # Cut at a line end on an even byte, which is a character boundary in UTF-16 too.
        block = block[: next((i for i in range(len(block) - 2, 0, -2) if block[i] in b"\r\n"), len(block))]
    file.seek(0)
    # The default threshold takes a short GBK file that is rich in punctuation for noise.
    best = charset_normalizer.from_bytes(
        block, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"], threshold=0.5
    ).best()
    if best is None:
        raise not_a_table()
    return best.encoding


def not_a_table() -> UserError:
    """The error for a file that is neither text nor a workbook."""
    return UserError(
        "This file is not a table, or its text encoding is unusual. Save it as XLSX or CSV, or name its encoding."
    )


def read_delimited(file: BinaryIO, options: ReadOptions) -> Grid:
    """Read every cell as text, keeping each line's place so that messages can name rows."""
    encoding = options.encoding or encoding_of(file)
    try:
        "".encode(encoding)  # Refuses a codec that is not for text.
        head = codecs.getincrementaldecoder(encoding)().decode(file.read(_SAMPLE_BYTES)).lstrip("\ufeff")
        if len(re.findall(r"[\x00-\x08\x0e-\x1a]", head)) > len(head) / 4:
            raise not_a_table()
        separator = options.separator or _separator_of(head)
        if separator in _TYPED_BY_HAND:  # Arrow splits at one byte only, and does not merge runs of spaces.
            file.seek(0)
            text = re.sub(_TYPED_BY_HAND[separator], "\x1e", file.read().decode(encoding).lstrip("\ufeff"))
            grid = read_delimited(io.BytesIO(text.encode()), replace(options, encoding="utf-8", separator="\x1e"))
            return replace(grid, encoding=encoding, separator=separator)
        if len(separator.encode()) != 1 or separator in '"\r\n':
            raise UserError("The separator must be one plain character, such as a comma or a tab.")
        first_rows = _rows(head, separator)
        widths = Counter(len(row) for row in first_rows if row)
        width = max(widths, key=lambda n: (n * widths[n], n), default=1)
        options.limits.check_shape(1, width)
        # Arrow encodes repeated texts as it reads. For a column of IDs that would be work done twice.
        samples = zip(*(row for row in first_rows if len(row) == width), strict=True)
        types = [pa.string() if len(set(sample)) == len(sample) else CODED_TEXT for sample in samples]
        has_quotes = _check_size(file, encoding, separator, options.limits)
        grid = _parse(file, encoding, separator, types or [CODED_TEXT], has_quotes, options)
        if has_quotes:
            _check_quotes(file, encoding, separator, grid, width)
    except LookupError as error:
        raise UserError("There is no text encoding named {name}. Try utf-8 or gb18030.", name=encoding) from error
    except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise UserError(
                "The file is not valid {name} text throughout. Name its encoding, or save it as XLSX.",
                name=encoding,
            ) from error
        raise UserError(
            "The file has a line that is too long or a quotation mark that is never closed. Save it as XLSX."
        ) from error
    return grid


def _check_size(file: BinaryIO, encoding: str, separator: str, limits: Limits) -> bool:
    """Refuse too many lines or cells before they take memory. Gives whether the file has quotation marks."""
    size, lines, separators, has_quotes = file.seek(0, io.SEEK_END), 0, 0, False
    file.seek(0)
    while block := file.read(2**18):
        data = np.frombuffer(block, np.uint8)
        lines += int(np.count_nonzero(data == 10) or np.count_nonzero(data == 13))
        separators += int(np.count_nonzero(data == ord(separator))) if size > limits.cells else 0
        has_quotes = has_quotes or b'"' in block
    if lines > limits.rows or lines + separators > limits.cells:  # Some may be inside cells, so count with care.
        with _records(file, encoding, separator) as records:
            widest = 0
            for rows, record in enumerate(records, start=1):
                if len(record) > widest or not rows % 1024:
                    widest = max(widest, len(record))
                    limits.check_shape(rows, widest)
    return has_quotes


@contextmanager
def _records(file: BinaryIO, encoding: str, separator: str, *, strict: bool = False) -> Iterator[Iterator[list[str]]]:
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield csv.reader(text, delimiter=separator, strict=strict)
    finally:
        text.detach()


def _separator_of(head: str) -> str:
    if stated := re.match(r'"?sep=(.)"?[\r\n]', head, re.IGNORECASE):
        return stated[1]
    lines = head[:8000].splitlines()
    sample = "\n".join(lines[: min(len(lines) - (len(head) > 8000), 30) or 1])
    candidates = [separator for separator in SEPARATORS if separator in sample]
    for separator, pattern in _TYPED_BY_HAND.items() if not candidates else ():
        counts = Counter(len(re.findall(pattern, line)) for line in sample.splitlines() if line.strip())
        if min(counts, default=0) and len(counts) == 1 and counts.total() > 1:
            return separator
    if len(candidates) < 2:  # There is nothing to choose, and the sniffer is slow to load.
        return candidates[0] if candidates else NO_SEPARATOR
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
    return str(dialect.delimiter if dialect else ",") or NO_SEPARATOR


def _rows(text: str, separator: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))


def _parse(
    file: BinaryIO, encoding: str, separator: str, types: list[pa.DataType], has_quotes: bool, options: ReadOptions
) -> Grid:
    """Arrow reads the lines that have a cell for each type; the others are parsed apart and put back in place."""
    width = len(types)
    odd: dict[int, int] = {}  # a line's place in the file -> its place among the distinct odd lines
    lines: dict[str, int] = {}

    def keep(line: pyarrow.csv.InvalidRow) -> str:
        odd[line.number - 1] = lines.setdefault(line.text, len(lines))
        return "skip" if len(odd) <= _MOST_ODD_LINES else "error"

    def read(*, ragged: bool) -> pa.Table:
        names = [str(i) for i in range(width)]
        return pyarrow.csv.read_csv(
            pa.BufferReader(file.getvalue()) if isinstance(file, io.BytesIO) else pa.OSFile(file.name),
            # Arrow numbers the odd lines only when it reads on one thread.
            pyarrow.csv.ReadOptions(
                column_names=names,
                encoding=encoding,
                block_size=_BLOCK_BYTES if has_quotes or ragged else _BLOCK_BYTES // 4,
                use_threads=not ragged,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=keep if ragged else None,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict(zip(names, types, strict=True)), check_utf8=False),
        )

    try:
        table = read(ragged=False)
    except pa.ArrowInvalid:
        try:
            table = read(ragged=True)
        except pa.ArrowInvalid as error:
            if len(odd) <= _MOST_ODD_LINES:
                raise
            raise UserError(
                "More than {limit:,} lines differ from the others in their number of cells. Export the file again.",
                limit=_MOST_ODD_LINES,
            ) from error
    regular, columns = table.num_rows, table.columns
    lengths = np.full(regular + len(odd), width)
    rows, places = [(_rows(line, separator) or [[]])[0] for line in lines], np.array(list(odd.values()), int)
    lengths[list(odd)] = np.array(list(map(len, rows)), int)[places]
    options.limits.check_shape(len(lengths), int(lengths.max(initial=1)))
    if odd:
        # Blank cells past the usual width would only make empty columns.
        rows = [row if any(row[width:]) else row[:width] for row in rows]
        options.limits.check_spread(len(lengths) * max(map(len, rows)), int(lengths.sum()))
        blank = pa.DictionaryArray.from_arrays(np.zeros(regular, np.int32), [""])
        padded = list(zip_longest([""] * width, *rows, fillvalue=""))
        extras = (pa.array(cells[1:], pa.string()).dictionary_encode().take(places) for cells in padded)
        columns = [
            pa.chunked_array([*columns[i].chunks, extra.cast(types[i])] if i < width else [blank, extra])
            for i, extra in enumerate(extras)
        ]
    cells = in_parallel(Cells.from_arrow, columns)
    # Checking the distinct texts is a third cheaper than having Arrow check every cell as it reads.
    in_parallel(lambda column: column.texts.validate(full=True), cells)
    if odd:
        order = np.insert(np.arange(regular), np.array(list(odd)) - np.arange(len(odd)), -1)
        order[order < 0] = np.arange(regular, len(lengths))
        cells = [Cells(column.codes[order], column.texts) for column in cells]
    shown = None if separator == NO_SEPARATOR else separator
    return Grid(cells, "csv", encoding=encoding, separator=shown, lengths=lengths)


def _check_quotes(file: BinaryIO, encoding: str, separator: str, grid: Grid, width: int) -> None:
    """A quotation mark that never closes swallows the rows below it, so cells with line breaks are checked."""
    broken = [column.texts.filter(column.matching(r"[\r\n]", tidied=False)) for column in grid.columns]
    if not any(map(len, broken)):
        return
    may_hold_rows = any(pc.any(pc.match_substring(texts, separator)).as_py() for texts in broken)
    row = 1
    try:
        with _records(file, encoding, separator, strict=True) as records:
            for record in records:
                if may_hold_rows and _is_several(record, separator, width):
                    raise csv.Error
                row += 1
    except csv.Error as error:
        raise UserError(
            "Row {row} has a quotation mark that is not closed, so rows run together. Remove the mark.", row=row
        ) from error


def _is_several(record: list[str], separator: str, width: int) -> bool:
    """Two stray marks pair up. Then each line between them has a whole row's separators, as no real text does."""
    lines = separator.join(record).splitlines()
    if len(lines) < 2:
        return False
    counts = [line.count(separator) for line in lines if line]
    return counts.count(width - 1) * (width - 1) > 2 and counts.count(width - 1) > max(1, 0.8 * len(counts))
