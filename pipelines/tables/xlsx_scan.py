"""What Calamine does not tell about an XLSX file: its size before it is loaded, and how numbers are displayed."""

import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache

import lxml.etree

from pipelines.tables.options import Limits

_FILLED_CELL_COLUMN = re.compile(rb'c r="([A-Z]+)\d+"[^>/]*>')
_LAST_FILLED_ROW = re.compile(rb'.*c r="[A-Z]+(\d+)"[^>/]*>', re.DOTALL)
_BUILT_IN_PERCENT = {"9": "%", "10": "%"}


def check_size(archive: zipfile.ZipFile, limits: Limits) -> None:
    """Calamine allocates a sheet's whole rectangle, so one far-off cell must be found before it loads."""
    members = archive.infolist()
    limits.check_unpacked(sum(m.file_size for m in members), sum(m.compress_size for m in members))
    for name in (member.filename for member in members if "worksheets/" in member.filename):
        rows = columns = 0
        for block in _blocks(archive, name):
            columns = max([columns, *(_column(letters) + 1 for letters in set(_FILLED_CELL_COLUMN.findall(block)))])
            if last := _LAST_FILLED_ROW.match(block):
                rows = max(rows, int(last[1]))
            limits.check_shape(rows, columns)


def displays(archive: zipfile.ZipFile, sheet: str) -> dict[int, dict[int, str]]:
    """By column and row, the cells shown as a percentage (``%``) or padded with zeros (such as ``000``)."""
    if not {"xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return {}
    styles, book, links = (
        lxml.etree.fromstring(archive.read(f"xl/{name}"), lxml.etree.XMLParser(resolve_entities=False))
        for name in ("styles.xml", "workbook.xml", "_rels/workbook.xml.rels")
    )
    codes = dict(_BUILT_IN_PERCENT)
    for number_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        if found := re.fullmatch(r"(0{2,30})(?:_.|;.*)?|[#0.,]+(%).*", number_format.get("formatCode", "")):
            codes[number_format.get("numFmtId")] = found[1] or found[2]
    formats = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    shown = {b"%d" % place: codes[number] for place, number in enumerate(formats) if number in codes}
    if not shown:
        return {}
    (link_id,) = book.xpath("//*[local-name()='sheet'][@name=$name]/@*[local-name()='id']", name=sheet)
    (target,) = links.xpath("*[@Id=$id]/@Target", id=link_id)
    styled = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*? s="(%s)"' % b"|".join(shown))
    cells: dict[int, dict[int, str]] = {}
    for block in _blocks(archive, target[1:] if target.startswith("/") else f"xl/{target}"):
        for letters, row, style in styled.findall(block):
            cells.setdefault(_column(letters), {})[int(row) - 1] = shown[style]
    return cells


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A member in overlapping pieces, so that no cell's tag is cut in two."""
    tail = b""
    with archive.open(name) as xml:
        while block := xml.read(2**22):
            yield tail + block
            tail = block[-200:]


@lru_cache(maxsize=4096)
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1][:4])) - 1
