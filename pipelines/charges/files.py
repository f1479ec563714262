"""Files of cases, read a part at a time: any table, or CAIL's JSON Lines. Either may be gzipped."""

import gzip
import io
import json
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, BinaryIO, cast

import pandas as pd
import pyarrow as pa

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.lazy import cached_property
from pipelines.storage.source import Source, open_source
from pipelines.tables import ReadOptions, Table, read_table, read_tables
from pipelines.tables.finding import damaged_gzip
from pipelines.tables.readers.delimited import NO_SEPARATOR, encoding_of

Fields = dict[str, Any]

_PART_ROWS = 2000
_PART_CHARACTERS = 2_000_000
_MOST_COLUMNS = 2000
_HEAD_BYTES = 2**18
_HALF_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder(parse_constant=lambda _name: None)
_REMARKS = ("#", "//", "```")
_OPENS_WITH_OBJECT = re.compile(rb'(?:(?:#|//|```)[^\r\n]*[\r\n]|[\r\n])*\{\s*"')
_OPENS_WITH_LIST = re.compile(rb'\s*\[\s*\{\s*"')
_SENTENCE = re.compile(r"[\u4e00-\u9fff]{4}[，。]|[\u4e00-\u9fff×]{16}")
_ASKS = re.compile(r"^[^。]*(是否|有无|[（(][^。]*[)）]$)[^。]*$")
_NAMES_FACTS = re.compile(r"^[^,，;。\t ]{0,24}(案情|事实|情节|摘要|描述|经过)[^,，;。\t ]{0,8}$")
_CASE_HEADER = re.compile(r"(?i)\w{0,4}(案情|事实|罪名|案由|案号|编号|序号)\w{0,2}|facts?|id")
# What only a table has: a cell that ends before a separator, a leading number, quotation marks, tabs or tags.
_IN_CELLS = re.compile(r'。[,;]|^[A-Za-z]*\d+[,，;]|^"|,"|\t|^<|,[^,。]{0,12}罪$')


@dataclass(frozen=True)
class Part:
    """Consecutive records, their row numbers in the file, and the share of the file that has been read.

    ``raw`` is the same records as a table holds them, if they came from one. Only it has the hidden columns.
    """

    records: list[Fields]
    rows: list[int]
    done: float
    raw: pd.DataFrame | None = None

    def column(self, name: str) -> list[str]:
        """One column as text. A nested value is named like ``meta.accusation``."""
        if self.raw is not None:
            return pa.array(self.raw[name]).cast(pa.string()).to_pylist()
        return [_as_text(_value(record, name)) for record in self.records]

    def frame(self, columns: list[str]) -> pd.DataFrame:
        """The records as a table of text."""
        if self.raw is not None:
            return self.raw[columns].reset_index(drop=True)
        return pd.DataFrame({name: self.column(name) for name in columns}, dtype="str")


class CaseFile(ABC):
    """Records that can be gone through any number of times."""

    notices: list[Message]

    @abstractmethod
    def parts(self) -> Iterator[Part]:
        """The records, in the file's order."""

    @cached_property
    def head(self) -> Part:
        """The first records."""
        return next(self.parts())

    @cached_property
    def columns(self) -> list[str]:
        """The columns of the first records."""
        return _columns(self.head.records)[:_MOST_COLUMNS]

    def all_columns(self) -> list[str]:
        """The columns of every record."""
        return self.columns


class TableFile(CaseFile):
    """A table that the common reader has read."""

    def __init__(self, table: Table) -> None:
        self.table, self.notices = table, table.notices

    @cached_property
    def columns(self) -> list[str]:
        """The table's columns."""
        return list(self.table.columns)

    def parts(self) -> Iterator[Part]:
        """The rows, with every cell as it was typed."""
        shown = {name: column.cells for name, column in self.table.columns.items() if not column.cells.look.hidden}
        for start in range(0, len(self.table), _PART_ROWS):
            rows = slice(start, start + _PART_ROWS)
            numbers = self.table.rows[rows].tolist()
            columns = (cells.texts.take(cells.codes[rows]).to_pylist() for cells in shown.values())
            records = [dict(zip(shown, values, strict=True)) for _row, *values in zip(numbers, *columns, strict=True)]
            yield Part(records, numbers, min(1, rows.stop / len(self.table)), self.table.raw.iloc[rows])


class JsonLinesFile(CaseFile):
    """One JSON object a line. It is never held in memory whole."""

    def __init__(self, source: Source, options: ReadOptions, encoding: str) -> None:
        self.source, self.limits, self.encoding, self.notices = source, options.limits, encoding, []

    def parts(self) -> Iterator[Part]:
        """The objects. Blank lines and remarks are passed over."""
        longest = 8 * self.limits.characters
        with _unpacked(self.source, self.limits.megabytes) as (file, packed, size):
            text = io.TextIOWrapper(file, self.encoding)
            records, rows, held = [], [], 0
            for number, line in enumerate(iter(lambda: text.readline(longest), ""), start=1):
                if len(line) == longest:
                    raise UserError("Line {row} is too long to be one case. Put one on each line.", row=number)
                held += len(line)
                line = line.strip("\ufeff\x1a \t\r\n\u3000,")
                if line and not line.startswith(_REMARKS):
                    records.append(_parse(line, number))
                    rows.append(number)
                self.limits.check_shape(number, 1)
                if len(records) == _PART_ROWS or held > _PART_CHARACTERS:
                    self.limits.check_unpacked(file.tell(), size)
                    if records:
                        yield Part(records, rows, packed.tell() / size)
                    records, rows, held = [], [], 0
            if records:
                yield Part(records, rows, 1)

    def all_columns(self) -> list[str]:
        """The columns of every record, which takes one pass over the file."""
        names: dict[str, None] = {}
        for part in self.parts():
            names |= dict.fromkeys(_columns(part.records))
            self.limits.check_shape(1, len(names))
        return list(names)


def open_cases(source: Source, options: ReadOptions | None = None) -> CaseFile:
    """A file of cases, known by its content.

    >>> file = open_cases('{"fact": "甲窃取手机", "meta": {"accusation": ["盗窃"]}}'.encode())
    >>> file.columns, file.head.column("meta.accusation")
    (['fact', 'meta.accusation'], ['盗窃'])
    """
    options = options or ReadOptions()
    with _unpacked(source, options.limits.megabytes) as (file, _packed, _size):
        head = file.read(_HEAD_BYTES)
        opening = head[:4096].translate(None, b"\0 \t").lstrip(b"\xef\xbb\xbf\xff\xfe")
        if _OPENS_WITH_OBJECT.match(opening):
            return JsonLinesFile(source, options, _encoding(head, options))
        if _OPENS_WITH_LIST.match(opening):
            raise UserError("This is one JSON list. Save it as JSON Lines, with one case on each line.")
    return TableFile(_read_table(source, options))


def open_case_files(files: Sequence[tuple[str, Source]], options: ReadOptions | None = None) -> CaseFile:
    """Named files of cases as one. Several must all be tables, or all be bare lists of cases."""
    first = open_cases(files[0][1], options)
    if len(files) == 1:
        return first
    return TableFile(read_tables(files, first.table.options if isinstance(first, TableFile) else options))


def _encoding(head: bytes, options: ReadOptions) -> str:
    encoding = options.encoding or encoding_of(io.BytesIO(head))
    try:
        "".encode(encoding)
    except LookupError as error:
        raise UserError("There is no text encoding named {name}. Try utf-8 or gb18030.", name=encoding) from error
    return "utf_8" if encoding == "ascii" else encoding


def _read_table(source: Source, options: ReadOptions) -> Table:
    """In a bare list of cases, only its being a sentence shows that the first row is no header."""
    try:
        table = read_table(source, options)
    except UserError:  # In a very short list every row may have been taken for a title, or commas for separators.
        if lines := _as_lines(source, options):
            return lines
        if options.header_row is not None or not _has_sentence(_first_row(read_table(source, _bare(options)))):
            raise
        return read_table(source, _bare(options))
    if table.origin.separator in (",", "，", ";", " ") and (lines := _as_lines(source, options)):
        return lines
    is_case = [
        _has_sentence([name])
        and not (_ASKS.search(name) or _NAMES_FACTS.search(name))
        and _has_sentence(column.cells.tidied.take(column.cells.codes[:20]).to_pylist())
        for name, column in table.columns.items()
    ]
    return read_table(source, _bare(options)) if options.header_row is None and any(is_case) else table


def _bare(options: ReadOptions) -> ReadOptions:
    return replace(options, header_row=0)


def _first_row(table: Table) -> list[str]:
    return list(table.head(1).raw.iloc[0])


def _as_lines(source: Source, options: ReadOptions) -> Table | None:
    """A text with one case on each line, whose commas and spaces are punctuation; or nothing if it is a table."""
    with _unpacked(source, options.limits.megabytes) as (file, _packed, _size):
        head = file.read(_HEAD_BYTES)
    if options.separator or head.startswith((b"PK", b"\xd0\xcf", b"PAR1")):
        return None
    text = head[: _HEAD_BYTES // 4].decode(_encoding(head, options), "ignore").lstrip("\ufeff")
    lines = [line.strip() for line in text.splitlines()[:30] if line.strip()]
    has_header = len(lines) > 1 and bool(re.fullmatch(r"\w{1,8}", lines[0]) or _NAMES_FACTS.search(lines[0]))
    lines = lines[has_header:]
    is_prose = (
        bool(lines)
        and _has_sentence([re.sub("[,; ]", "，", lines[0])])
        and not any(map(_is_header, lines[:6]))
        and 2 * sum(bool(_IN_CELLS.search(line)) for line in lines) < len(lines)
        and not _has_columns(lines)
    )
    row = options.header_row if options.header_row is not None else None if has_header else 0
    return read_table(source, replace(options, separator=NO_SEPARATOR, header_row=row)) if is_prose else None


def _has_columns(lines: list[str]) -> bool:
    """Whether the lines split alike, into long facts and something that is always short."""
    rows = [re.split("[,;]", line) for line in lines]
    if len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return False
    longest = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    is_punctuated = all(line.endswith("。") and "，" not in line for line in lines)
    return not is_punctuated and max(longest) > 15 and min(longest) < 15


def _is_header(line: str) -> bool:
    return "。" not in line and any(_CASE_HEADER.fullmatch(cell) for cell in re.split("[,，; ]", line))


def _has_sentence(cells: Iterable[str]) -> bool:
    return any(len(cell) > 12 and _SENTENCE.search(cell) for cell in cells)


@contextmanager
def _unpacked(source: Source, megabytes: int) -> Iterator[tuple[BinaryIO, BinaryIO, int]]:
    """The content, the file as it is stored, and the size of that."""
    with open_source(source, most_megabytes=megabytes) as packed:
        is_gzip = packed.read(2) == b"\x1f\x8b"
        size = packed.seek(0, io.SEEK_END)
        packed.seek(0)
        try:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=packed)) if is_gzip else packed, packed, size
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise damaged_gzip() from error
        except UnicodeError as error:
            raise UserError("The file mixes text encodings. Save it as UTF-8, or name its encoding.") from error


def _parse(line: str, number: int) -> Fields:
    try:
        record = _DECODER.decode(line)
        if _HALF_CHARACTER.search(line):  # Half of a surrogate pair cannot be written out again.
            record = json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise UserError("Line {row} is not a whole JSON object. Put one case on each line.", row=number)
    return record


def _columns(records: list[Fields]) -> list[str]:
    shapes = dict.fromkeys(
        (key, *value) if isinstance(value, dict) else (key,) for record in records for key, value in record.items()
    )
    names = ([f"{key}.{name}" for name in inner] or [key] for key, *inner in shapes)
    return list(dict.fromkeys(chain.from_iterable(names)))


def _value(record: Fields, name: str) -> Any:
    if name in record:
        return record[name]
    outer, _dot, inner = name.partition(".")
    nested = record.get(outer)
    return nested.get(inner) if isinstance(nested, dict) else None


def _as_text(value: Any) -> str:
    if type(value) in (str, int):
        return str(value)
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return "; ".join(map(_as_text, value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)
