"""XLSX exports, streamed into the archive. Each distinct cell is spelled once, and Arrow joins the rows.

The fast libraries either keep rows in a temporary file or take one type for a whole column.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import UserError
from pipelines.tables.cells import Cells, Mask, in_parallel, in_turn, letters, matches, rewrite, run_together
from pipelines.tables.formats import GENERAL
from pipelines.tables.raw import export_cells, look_of
from pipelines.tables.stored import TEXT, stored_cells

XLSX_ROWS = 1_048_575
XLSX_CHARACTERS = 32_767
_BATCH_BYTES = 2**22
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_HEADER_STYLE = 1


def write_xlsx(sheets: Mapping[str, Iterable[pd.DataFrame]], file: IO[bytes], marked: Mask | None = None) -> None:
    """Write each stream of frames as a sheet. ``marked`` highlights cells, by row and column."""
    book = _Book()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def put(path: str, pieces: Iterable[str | pa.Buffer]) -> None:
            with archive.open(path, "w") as part:
                size = 0
                for piece in pieces:
                    data = piece.encode(errors="replace") if isinstance(piece, str) else piece
                    if (size := size + len(data)) > zipfile.ZIP64_LIMIT - 2**20:
                        raise UserError("The table is too large for one XLSX file. Export as CSV instead.")
                    part.write(data)

        parts = {f"worksheets/sheet{number}.xml": "worksheet" for number in range(1, len(sheets) + 1)}
        parts |= {"styles.xml": "styles", "sharedStrings.xml": "sharedStrings"}
        put("[Content_Types].xml", [_content_types(parts | {"workbook.xml": "sheet.main"})])
        put("_rels/.rels", [_links({"xl/workbook.xml": "officeDocument"})])
        put("xl/_rels/workbook.xml.rels", [_links(parts)])
        for path, frames in zip(parts, sheets.values(), strict=False):
            put(f"xl/{path}", book.sheet(frames, marked))
        put("xl/workbook.xml", [book.index(_sheet_names(sheets))])
        put("xl/styles.xml", [book.styles()])
        put("xl/sharedStrings.xml", [f"{_XML}<sst {_MAIN}>", *map(run_together, book.strings), "</sst>"])


class _Book:
    """The styles, the shared texts and the sheets' sizes, which are known once the sheets have been written."""

    def __init__(self) -> None:
        self.strings: list[pa.Array] = []
        self._string_count = 0
        self._styles: dict[tuple[str, bool], int] = {(GENERAL, False): 0}
        self._corners: list[tuple[str, int]] = []

    def sheet(self, frames: Iterable[pd.DataFrame], marked: Mask | None) -> Iterator[str | pa.Buffer]:
        """A sheet's XML, with a frozen header, filters, and columns as wide as the first frame needs."""
        yield (
            f'{_XML}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" '
            'activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        )
        done, width = 0, 1
        for frame in (frame for frame in frames if frame.shape[1]):
            if max(done, 1) + len(frame) > XLSX_ROWS + 1:
                raise UserError("An XLSX sheet holds at most {limit:,} rows. Export as CSV instead.", limit=XLSX_ROWS)
            columns = [series for _name, series in frame.items()]
            cells = in_parallel(lambda series: export_cells(series).compact(), columns)
            if not done:
                yield _head(columns, cells)
                done, width = 1, len(columns)
            pieces = [
                self._spelled(series, own, None if marked is None else marked[done - 1 :, place])
                for place, (series, own) in enumerate(zip(columns, cells, strict=True))
            ]
            yield from _rows(pieces, done + 1)
            done += len(frame)
        self._corners.append((letters(width - 1), max(done, 1)))
        yield f'</sheetData><autoFilter ref="A1:{letters(width - 1)}{done}"/>' if done else "<sheetData/>"
        yield "</worksheet>"

    def _spelled(self, series: pd.Series, cells: Cells, marked: Mask | None) -> Cells:
        """Each distinct cell's XML from after its address."""
        if (pc.max(pc.utf8_length(cells.texts)).as_py() or 0) > XLSX_CHARACTERS:
            raise UserError(
                "{column} has text that is too long for an XLSX cell. Export as CSV instead.", column=series.name
            )
        values, places, formats = stored_cells(str(series.name), cells, are_numbers=series.dtype.kind in "iuf")
        is_number = ~np.isnan(values)
        is_text = ~is_number & (pc.binary_length(cells.texts).to_numpy() > 0)
        is_shared = is_text & (cells.counts > 1)
        self.strings.append(_joined("<si>", _text_nodes(cells.texts.filter(is_shared)), "</si>"))
        shared = np.arange(self._string_count, self._string_count + is_shared.sum())
        self._string_count += len(shared)
        bodies = pa.repeat("/>", len(values))
        for where, spelled in (
            (is_number, _joined("><v>", pa.array(values[is_number]).cast(pa.string()), "</v></c>")),
            (is_shared, _joined(' t="s"><v>', pa.array(shared).cast(pa.string()), "</v></c>")),
            (
                is_text & ~is_shared,
                _joined(' t="inlineStr"><is>', _text_nodes(cells.texts.filter(is_text & ~is_shared)), "</is></c>"),
            ),
        ):
            bodies = pc.replace_with_mask(bodies, where, spelled) if where.any() else bodies

        def styled(*, is_marked: bool) -> pa.Array:
            styles = [self._styles.setdefault((code, is_marked), len(self._styles) + 1) for code in formats]
            return _joined(pa.array([f'" s="{style}"' if style else '"' for style in styles]).take(places), bodies)

        if marked is None or not marked.any():
            return Cells(cells.codes, styled(is_marked=False))
        codes = cells.codes + len(bodies) * marked[: len(series)].astype(np.int32)
        return Cells(codes, pa.concat_arrays([styled(is_marked=False), styled(is_marked=True)]))

    def index(self, names: list[str]) -> str:
        """The list of sheets, with each one's filter, and its header repeated on every printed page."""
        sheets, ranges = "", ""
        for place, (name, (column, row)) in enumerate(zip(names, self._corners, strict=True)):
            quoted = escape("'" + name.replace("'", "''") + "'")
            sheets += f'<sheet name="{escape(name)}" sheetId="{place + 1}" r:id="rId{place + 1}"/>'
            ranges += (
                f'<definedName name="_xlnm._FilterDatabase" localSheetId="{place}" hidden="1">'
                f"{quoted}!$A$1:${column}${row}</definedName>"
                f'<definedName name="_xlnm.Print_Titles" localSheetId="{place}">{quoted}!$1:$1</definedName>'
            )
        return (
            f'{_XML}<workbook {_MAIN} xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
            f"<sheets>{sheets}</sheets><definedNames>{ranges}</definedNames></workbook>"
        )

    def styles(self) -> str:
        """The plain style, the header's, and one for each number format with and without the highlight."""
        own = [code for code in dict.fromkeys(code for code, _marked in self._styles) if code not in (GENERAL, TEXT)]
        numbers = {GENERAL: 0, TEXT: 49} | {code: 164 + place for place, code in enumerate(own)}
        formats = "".join(f'<numFmt numFmtId="{numbers[code]}" formatCode="{escape(code)}"/>' for code in own)
        style = '<xf numFmtId="{}" fontId="{}" fillId="{}" borderId="{}" xfId="0" {}/>'.format
        applied = 'applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1"'
        styles = [style(numbers[code], 0, 2 * is_marked, 0, applied) for code, is_marked in self._styles]
        styles.insert(_HEADER_STYLE, style(49, 1, 3, 1, applied))
        font = '<font>{}<sz val="11"/><name val="宋体"/><charset val="134"/></font>'.format
        solid = '<fill><patternFill patternType="solid"><fgColor rgb="{}"/></patternFill></fill>'.format
        return (
            f"{_XML}<styleSheet {_MAIN}>"
            + (f'<numFmts count="{len(own)}">{formats}</numFmts>' if own else "")
            + f'<fonts count="2">{font("")}{font("<b/>")}</fonts>'
            '<fills count="4"><fill><patternFill patternType="none"/></fill>'
            f'<fill><patternFill patternType="gray125"/></fill>{solid("FFFFE9A8")}{solid("FFEEF1F5")}</fills>'
            '<borders count="2"><border><left/><right/><top/><bottom/><diagonal/></border>'
            '<border><left/><right/><top/><bottom style="thin"/><diagonal/></border></borders>'
            '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
            f'<cellXfs count="{len(styles)}">{"".join(styles)}</cellXfs>'
            '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
        )


def _head(columns: list[pd.Series], cells: list[Cells]) -> str:
    """The columns' widths and the header. A Chinese character is two wide, and a filter's button three."""
    names = pa.array([str(series.name)[:XLSX_CHARACTERS] for series in columns], pa.string())
    widths, header = "", ""
    for place, (series, own, node) in enumerate(zip(columns, cells, _text_nodes(names).to_pylist(), strict=True)):
        widest = min(_widest(own.texts[:5000]), 12 if series.dtype.kind == "f" else 60)
        is_date = bool(own.look.formats) and matches(own.texts[:50], r"^\d{4}-\d\d-\d\d").any()  # 年月日 may be shown
        width = max(widest + 2 + 4 * is_date, min(_widest(names[place : place + 1]) + 4, 40), 8)
        hidden = ' hidden="1"' if look_of(series).hidden else ""
        widths += f'<col min="{place + 1}" max="{place + 1}" width="{width}" customWidth="1"{hidden}/>'
        header += f'<c r="{letters(place)}1" s="{_HEADER_STYLE}" t="inlineStr"><is>{node}</is></c>'
    return f'<cols>{widths}</cols><sheetData><row r="1">{header}</row>'


def _widest(texts: pa.Array) -> int:
    return (pc.max(pc.add(pc.binary_length(texts), pc.utf8_length(texts))).as_py() or 0) // 2


def _rows(pieces: list[Cells], first: int) -> Iterator[pa.Buffer]:
    """Each piece ends with the start of the next cell's address, so a row is its pieces joined by its number."""
    ends = [*(f'<c r="{letters(place)}' for place in range(1, len(pieces))), "</row>"]
    texts = [_joined(piece.texts, end) for piece, end in zip(pieces, ends, strict=True)]
    rows = len(pieces[0].codes)
    step = _BATCH_BYTES // sum(own.nbytes // max(len(own), 1) + 8 for own in texts) + 1

    def batch(start: int) -> pa.Buffer:
        numbers = pa.array(np.arange(start, min(start + step, rows)) + first).cast(pa.string())
        parts = [own.take(piece.codes[start : start + step]) for own, piece in zip(texts, pieces, strict=True)]
        return run_together(pc.binary_join_element_wise('<row r="', '"><c r="A', *parts, numbers))

    return in_turn(batch, range(0, rows, step))


def _joined(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _text_nodes(texts: pa.Array) -> pa.Array:
    def escaped(text: str) -> str:
        return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))

    texts = rewrite(texts, matches(texts, r"[&<>\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x"), escaped)
    return _joined(pc.if_else(matches(texts, r"^\s|\s$|\n"), '<t xml:space="preserve">', "<t>"), texts, "</t>")


def _sheet_names(wanted: Iterable[str]) -> list[str]:
    """Excel takes up to 31 characters, none of a few marks, and no name twice in any case."""
    names: dict[str, str] = {}
    for name in wanted:
        plain = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", name)[:31].strip("' ") or "Sheet"
        spellings = (plain if copy == 1 else f"{plain[:25]} ({copy})" for copy in range(1, len(names) + 2))
        free = next(spelling for spelling in spellings if spelling.casefold() not in names)
        names[free.casefold()] = free
    return list(names.values())


def _content_types(parts: dict[str, str]) -> str:
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml".format
    return (
        f'{_XML}<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        + "".join(f'<Override PartName="/xl/{path}" ContentType="{kind(name)}"/>' for path, name in parts.items())
        + "</Types>"
    )


def _links(parts: dict[str, str]) -> str:
    links = (
        f'<Relationship Id="rId{number}" Type="{_LINKS}/{kind}" Target="{path}"/>'
        for number, (path, kind) in enumerate(parts.items(), start=1)
    )
    return f'{_XML}<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'
