"""The tables that a file holds: its format by its content, and which of its sheets belong together."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import BinaryIO

import pyarrow.compute as pc

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.storage.source import Source, open_source
from pipelines.tables.cells import Grid
from pipelines.tables.combine import is_same_table
from pipelines.tables.fields import known_field
from pipelines.tables.layout import Layout, distinct_names, find_layout
from pipelines.tables.options import Limits, ReadOptions
from pipelines.tables.readers.delimited import encoding_of, not_a_table, read_delimited

_ASIDE = re.compile(r"(?i)说明|代码|字典|目录|封面|[示样范]例|模板|readme|notes|codes|cover|example|template")
_MARKUP = (b"<!doctype", b"<html", b"<table", b"<meta", b"<?xml", b"<head", b"<workbook", b"<style", b"<div", b"<body")


@dataclass(frozen=True)
class Found:
    """The named parts of one table, how the chief of them was read, and what was passed over."""

    parts: dict[str, Layout]
    origin: Grid
    notices: list[Message]


@contextmanager
def within_memory() -> Iterator[None]:
    """Turn running out of memory into a message."""
    try:
        yield
    except MemoryError as error:
        raise UserError("The table is too large for this computer's memory. Split it into smaller files.") from error


def read_grids(source: Source, options: ReadOptions) -> list[Grid]:
    """Every cell of a file, or of each sheet that is visible or that the user named."""
    grids: list[Grid] = []
    with within_memory(), open_source(source, most_megabytes=options.limits.megabytes) as file:
        size, columns = file.seek(0, io.SEEK_END), 0
        for grid in _read_by_content(file, size, options):
            grids.append(grid)
            columns += len(grid.columns)
            if columns > 10 * options.limits.columns:
                raise UserError("The workbook has too many sheets. Choose the ones to read, or split it.")
    _check_texts(grids, size, options.limits)
    return grids


def find_tables(source: Source, options: ReadOptions) -> Found:
    """The sheets that the user named, or else the one that most looks like the table and all that are like it."""
    grids = {grid.sheet or "": grid for grid in read_grids(source, options)}
    layouts, errors = {}, []
    for name, grid in grids.items():
        try:
            layouts[name] = find_layout(grid, options)
        except UserError as error:
            errors.append((len(grid.columns), error))
    if not layouts:
        raise max(errors, key=lambda found: found[0])[1] if errors else not_a_table()
    chief = max(layouts, key=lambda name: _promise(name, layouts[name]))
    parts = {
        name: layout
        for name, layout in layouts.items()
        if name == chief or options.sheets or (is_same_table(layouts[chief], layout) and not _ASIDE.search(name))
    }
    origin = replace(grids[chief], columns=[], lengths=None, numbers=None)
    unread = [name for name in origin.sheets if name not in parts and (name in layouts or name not in grids)]
    notice = Message(
        "These sheets were not read, because they are hidden or hold something else: {names}", names=unread
    )
    return Found(parts, origin, [notice] if unread and not (options.sheet or options.sheets) else [])


def find_in_files(files: Sequence[tuple[str, Source]], options: ReadOptions) -> Found:
    """The parts of one table in several files. A file that holds another table is refused."""
    found: dict[str, Found] = {}
    rows = 0
    for name, (_name, source) in zip(distinct_names([name for name, _source in files], []), files, strict=True):
        try:
            found[name] = find_tables(source, options)
        except UserError as error:
            raise UserError("{source}: {notice}", source=name, notice=error.message) from error
        first, own = (next(iter(one.parts.values())) for one in (next(iter(found.values())), found[name]))
        if not is_same_table(first, own):
            raise UserError(
                "{name} has other columns ({columns}) than {first}, so they cannot be read as one table.",
                name=name,
                columns=list(own.columns)[:12],
                first=next(iter(found)),
            )
        rows += sum(len(part.rows) for part in found[name].parts.values())
        options.limits.check_shape(rows, len(own.columns))
    parts = {
        f"{name} / {sheet}" if len(one.parts) > 1 else name: part
        for name, one in found.items()
        for sheet, part in one.parts.items()
    }
    notices = [Message("{source}: {notice}", source=name, notice=n) for name, one in found.items() for n in one.notices]
    return Found(parts, replace(next(iter(found.values())).origin, sheet=None, sheets=[]), notices)


def _promise(name: str, layout: Layout) -> tuple[int, ...]:
    """A cover, an example or a two-column code list counts least, known fields most; then the larger wins."""
    has_fields = sum(known_field(header[:40]) is not None for header in layout.columns) > 2
    width, is_plain = len(layout.columns), not _ASIDE.search(name)
    return width > 2 and is_plain, has_fields, layout.has_header, is_plain, len(layout.rows) * width


def _read_by_content(file: BinaryIO, size: int, options: ReadOptions) -> Iterable[Grid]:
    file.seek(0)
    if file.read(2) == b"\x1f\x8b":
        file = _unzipped(file, size, options.limits)
        # A workbook inside must not unpack by the same ratio once more.
        most = min(options.limits.unpacked_megabytes, 64 + 100 * size // 2**20)
        options = replace(options, limits=replace(options.limits, unpacked_megabytes=most))
    file.seek(0)
    start = file.read(2048)
    file.seek(0)
    if start.startswith(b"PK\x03\x04"):
        from pipelines.tables.readers.xlsx import read_xlsx

        return read_xlsx(file, options)
    if start.startswith((b"\xd0\xcf\x11\xe0", b"\x09\x08\x10\x00", b"\x09\x08\x08\x00")):
        from pipelines.tables.readers.xls import read_xls

        return read_xls(file, options)
    if start.startswith(b"PAR1"):
        from pipelines.tables.readers.parquet import read_parquet

        return [read_parquet(file, options)]
    if start.startswith((b"%PDF", b"{\\rtf", b"\x89PNG", b"\x1f\x8b", b"\xff\xd8\xff")):
        raise not_a_table()
    opening = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if re.match(rb'\[?\s*\{\s*"[^"]*"\s*:', opening):
        raise UserError("This is JSON, not a table. Only cases are read from JSON Lines, one file at a time.")
    return _read_markup(file, size, options) if opening.startswith(_MARKUP) else [read_delimited(file, options)]


def _read_markup(file: BinaryIO, size: int, options: ReadOptions) -> list[Grid]:
    from pipelines.tables.readers.web_page import read_web_page
    from pipelines.tables.readers.xml_2003 import read_xml_2003

    encoding = options.encoding or encoding_of(file)
    try:
        data = file.read().decode(encoding).lstrip("\ufeff \t\r\n").encode()
    except (ValueError, LookupError) as error:
        raise not_a_table() from error
    options.limits.check_unpacked(20 * data.count(b"<"), size)
    read = read_xml_2003 if re.search(rb"<(\w+:)?Workbook\s[^>]*office:spreadsheet", data[:8192]) else read_web_page
    return [replace(grid, encoding=encoding) for grid in read(data, options)]


def _unzipped(file: BinaryIO, size: int, limits: Limits) -> BinaryIO:
    file.seek(0)
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=file) as packed:
            while block := packed.read(2**22):
                content.write(block)
                limits.check_unpacked(content.tell(), size)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged_gzip() from error
    return content


def damaged_gzip() -> UserError:
    """The error for a .gz file that cannot be unpacked."""
    return UserError("The .gz file is damaged or cut short. Get a new copy of it.")


def _check_texts(grids: list[Grid], size: int, limits: Limits) -> None:
    """A workbook stores a repeated text once, so a small one can hold gigabytes. Short texts cost little."""
    written_out = 0
    for grid in grids:
        for cells in grid.columns:
            lengths = pc.binary_length(cells.texts).to_numpy()
            if lengths.max(initial=0) > 100:
                written_out += int(lengths @ cells.counts)
            if lengths.max(initial=0) <= limits.characters:
                continue
            too_long = (pc.utf8_length(cells.texts).to_numpy() > limits.characters).take(cells.codes)
            if too_long.any():
                raise UserError(
                    "Row {row} has a cell of more than {limit:,} characters. Shorten it.",
                    row=grid.row_numbers[too_long.argmax()],
                    limit=limits.characters,
                )
    limits.check_unpacked(written_out, size)
