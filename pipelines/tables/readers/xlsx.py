"""XLSX workbooks to grids of text."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import lxml.etree
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import UserError
from pipelines.tables.cells import Grid, Integers, in_turn, matches
from pipelines.tables.formats import BUILT_IN, GENERAL
from pipelines.tables.numbers import PLAIN
from pipelines.tables.options import ReadOptions
from pipelines.tables.readers.sheet import CellBatch, Worksheet, damaged, number_batches, sheets_to_read
from pipelines.tables.readers.tags import Tags, blocks, row_and_column, unescaped

_WORKBOOK = "xl/workbook.xml"
_TRUE = ("1", "true")
_TYPES = ("n", "s", "b", "d", "str", "e", "inlineStr")
_LARGEST_INDEX_BYTES = 2**25


@dataclass(frozen=True)
class _Book:
    """What all sheets share. ``is_uncalculated``: its writer left the formulas for Excel to work out."""

    strings: pa.Array
    formats: list[str]
    counts_from_1904: bool
    is_uncalculated: bool


def read_xlsx(file: BinaryIO, options: ReadOptions) -> Iterator[Grid]:
    """The sheets that the user named, or else all that are visible."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            options.limits.check_unpacked(sum(m.file_size for m in members), file.seek(0, 2))
            yield from _read(_Package(archive), options)
    except UserError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        ValueError,
        RuntimeError,
        LookupError,
        SyntaxError,
    ) as error:
        raise damaged() from error


class _Package:
    """The parts of the archive, whose names some writers spell with other slashes or capitals."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {m.filename.replace("\\", "/").lower().lstrip("/"): m for m in archive.infolist()}

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._members

    def blocks(self, path: str, item: bytes) -> Iterator[bytes]:
        with self._archive.open(self._members[path.lower()]) as xml:
            yield from blocks(xml, item)

    def tree(self, path: str) -> Any:
        with self._archive.open(self._members[path.lower()]) as xml:
            return lxml.etree.fromstring(xml.read(_LARGEST_INDEX_BYTES), lxml.etree.XMLParser(resolve_entities=False))

    def links(self, path: str) -> dict[str, tuple[str, str]]:
        """By ID, the type and path of each part that one refers to."""
        folder, name = posixpath.split(path)
        return {
            link.get("Id"): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", "").replace("\\", "/"))).lstrip("/"),
            )
            for link in self.tree(posixpath.join(folder, "_rels", f"{name}.rels")).iterfind("{*}Relationship")
        }


def _read(package: _Package, options: ReadOptions) -> Iterator[Grid]:
    if "mimetype" in package or "xl/workbook.bin" in package:
        raise UserError("ODS and XLSB workbooks are not read. Save the file as XLSX.")
    path = _WORKBOOK if _WORKBOOK in package else dict(package.links("").values())["officeDocument"]
    index, links = package.tree(path), package.links(path)
    usual = [(kind, f"xl/{kind}.xml") for kind in ("sharedStrings", "styles")]
    parts = {kind: target for kind, target in (*usual, *links.values()) if target in package}
    paths, hidden = {}, set()
    for sheet in index.iterfind("{*}sheets/{*}sheet"):
        kind, target = links.get("".join(sheet.xpath("@*[local-name()='id']")), ("", ""))
        if kind == "worksheet":
            paths[sheet.get("name", "")] = target
            hidden |= {sheet.get("name", "")} if sheet.get("state", "visible") != "visible" else set()
    if not paths or len(set(paths.values())) < len(paths):
        raise damaged()
    chosen = sheets_to_read(list(paths), hidden, options)
    shared = in_turn(_strings, package.blocks(parts["sharedStrings"], b"si") if "sharedStrings" in parts else ())
    book = _Book(
        strings=pa.concat_arrays([pa.array([], pa.string()), *shared]),
        formats=_formats(package.tree(parts["styles"])) if "styles" in parts else [],
        counts_from_1904=any(one.get("date1904") in _TRUE for one in index.iterfind("{*}workbookPr")),
        is_uncalculated=any(one.get("fullCalcOnLoad") in _TRUE for one in index.iterfind("{*}calcPr")),
    )
    cells = 0
    for name in chosen:
        sheet = Worksheet()
        for piece in in_turn(lambda block: _piece(*block, book), _numbered(package.blocks(paths[name], b"row"))):
            sheet.add(piece)
            cells += sum(len(batch.rows) for batch in piece.batches)
            options.limits.check_cells(cells)
        yield sheet.grid("xlsx", name, list(paths), options)


def _formats(styles: Any) -> list[str]:
    own = {int(one.get("numFmtId", 0)): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = BUILT_IN | own
    return [codes.get(int(style.get("numFmtId", 0))) or GENERAL for style in styles.iterfind("{*}cellXfs/{*}xf")]


def _strings(xml: bytes) -> pa.Array:
    tags = Tags(xml)
    items = tags.named("si")
    owners, texts = tags.strings(items)
    places = np.zeros(len(items), np.int32)
    places[owners] = np.arange(1, len(owners) + 1)
    return pa.concat_arrays([pa.array([""]), unescaped(texts)]).take(places)


def _numbered(pieces: Iterable[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each piece with the number of the row before it, which matters where rows do not state their own."""
    before = 0
    for xml in pieces:
        yield xml, before
        stated = re.match(rb"""<row[^>]*\sr=["'](\d+)""", xml[max(xml.rfind(b"<row"), 0) :])
        before = int(stated[1]) if stated else before + xml.count(b"<row")


def _counted_on(stated: Integers, restarts: Integers, first: int = 1) -> Integers:
    """A row or cell that states no number follows the one before it."""
    if stated.all():
        return stated
    stated = stated.copy()
    stated[restarts] = np.where(stated[restarts] > 0, stated[restarts], first)
    places = np.arange(len(stated), dtype=np.int32)
    last = np.maximum.accumulate(np.where(stated > 0, places, 0))
    return stated[last] + places - last


def _piece(xml: bytes, before: int, book: _Book) -> Worksheet:
    tags, sheet = Tags(xml), Worksheet()
    for one in tags.attributes("col"):
        if one.get("hidden") in _TRUE or float(one.get("width", 1)) == 0:
            sheet.hidden_columns.append((int(one["min"]) - 1, int(one["max"]) - 1))
    for one in tags.attributes("mergeCell"):
        (top, left), (bottom, _right) = map(row_and_column, one["ref"].partition(":")[::2])
        sheet.merged.append((top - 1, left - 1, bottom - 1))
    lines, numbers, _none, places, attributes = tags.addressed("row")
    numbers = _counted_on(numbers, np.zeros(1, int), before + 1) - 1
    is_hidden = np.array([one.get("hidden") in _TRUE or float(one.get("ht", 1)) == 0 for one in attributes], bool)
    sheet.hidden_rows += numbers[is_hidden[places]].tolist()
    cells, rows, columns, places, attributes = tags.addressed("c")
    if not (rows.all() and columns.all()):
        line = tags.owners(cells, lines)
        rows, columns = numbers[line] + 1, _counted_on(columns, np.flatnonzero(np.diff(line, prepend=-1)))
    if len(cells):
        _add_cells(sheet, tags, cells, rows - 1, (columns - 1).astype(np.int16), places, attributes, book)
    return sheet


def _add_cells(
    sheet: Worksheet,
    tags: Tags,
    cells: Integers,
    rows: Integers,
    columns: Integers,
    places: Integers,
    attributes: list[dict[str, str]],
    book: _Book,
) -> None:
    types = np.array([_TYPES.index(one.get("t") or "n") for one in attributes], np.int8).take(places)
    value_tags = tags.named("v")
    owners, values = tags.owners(value_tags, cells), tags.content(value_tags)
    has_value = pc.binary_length(values).to_numpy() > 0
    if len(formulas := tags.owners(tags.named("f"), cells)):
        is_saved = np.zeros(len(cells), bool)
        is_saved[owners] = has_value | (types[owners] == _TYPES.index("str"))
        results = np.isin(owners, formulas)
        # Programs that cannot calculate leave the result out, or write 0 for every one.
        if book.is_uncalculated and pc.all(pc.equal(values.filter(results), "0")).as_py():
            is_saved[formulas], has_value = False, has_value & ~results
        unsaved = formulas[~is_saved[formulas] & (types[formulas] != _TYPES.index("inlineStr"))]
        sheet.unsaved += zip(rows[unsaved].tolist(), columns[unsaved].tolist(), strict=True)
    value_types = np.where(has_value, types.take(owners), -1)
    try:
        stored = values.filter(value_types == 0).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:  # Some systems write text without saying so.
        value_types[(value_types == 0) & ~matches(values, PLAIN)] = _TYPES.index("str")
        stored = values.filter(value_types == 0).cast(pa.float64()).to_numpy()
    for place, kind in enumerate(_TYPES):
        chosen = np.flatnonzero(value_types == place)
        if not len(chosen):
            continue
        own, texts = owners.take(chosen), values.take(chosen)
        at = rows.take(own), columns.take(own)
        if kind == "s":
            codes = pc.ascii_trim_whitespace(texts).cast(pa.int32()).to_numpy()
            if codes.min() < 0 or codes.max() >= len(book.strings):
                raise damaged()
            sheet.batches.append(CellBatch(*at, codes, book.strings))
        elif kind == "n":
            styles = (int(one.get("s") or 0) for one in attributes)
            formats = [book.formats[style] if 0 <= style < len(book.formats) else GENERAL for style in styles]
            sheet.batches += number_batches(*at, stored, places.take(own), formats, book.counts_from_1904)
        else:
            sheet.batches.append(_text_batch(*at, texts, kind))
    own, texts = tags.strings(cells)
    sheet.batches.append(_text_batch(rows.take(own), columns.take(own), texts, "str"))


def _text_batch(rows: Integers, columns: Integers, texts: pa.Array, kind: str) -> CellBatch:
    batch = CellBatch.of_texts(rows, columns, texts)
    texts = unescaped(batch.texts)
    if kind == "b":
        texts = pc.if_else(pc.is_in(texts, pa.array(_TRUE)), "TRUE", "FALSE")
    elif kind == "d":
        texts = pc.replace_substring(pc.replace_substring_regex(texts, r"(T00:00:00)?(\.\d+)?Z?$", ""), "T", " ")
    return CellBatch(rows, columns, batch.codes, texts, BUILT_IN[14] if kind == "d" else None)
