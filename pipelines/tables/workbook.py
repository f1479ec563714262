"""XLSX and XLS workbooks to a grid of text."""

import datetime as dt
import re
import zipfile
import zlib
from itertools import islice
from typing import BinaryIO

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pipelines.errors import UserError
from pipelines.tables.cells import Cells, Grid
from pipelines.tables.fields import known_field
from pipelines.tables.options import Limits, ReadOptions

_FILLED_CELL_COLUMN = re.compile(rb'c r="([A-Z]+)\d+"[^>/]*>')
_FILLED_CELL_ROW = re.compile(rb'.*c r="[A-Z]+(\d+)"[^>/]*>', re.DOTALL)


def read_workbook(file: BinaryIO, options: ReadOptions) -> Grid:
    """Read the named sheet, or else the one that most looks like the table."""
    try:
        zipped = file.read(2) == b"PK"
        if zipped:
            _check_size(file, options.limits)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in sheets]
        if options.sheet is not None and options.sheet not in names:
            raise UserError(
                "The workbook has no sheet named {name}. Its sheets are: {names}",
                name=options.sheet,
                names=names,
            )
        visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        candidates = [options.sheet] if options.sheet is not None else visible or names
        sheet = max((book.get_sheet_by_name(n, load_merged_cells=True) for n in candidates), key=_promise)
    except PasswordError as error:
        raise UserError("The workbook is protected by a password. Save a copy without one.") from error
    except UserError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise UserError(
            "The file is damaged, cut short or not a workbook. Open it in Excel or WPS and save it again."
        ) from error
    options.limits.check_shape(sheet.total_height, sheet.total_width)
    return Grid(_columns(sheet), "xlsx" if zipped else "xls", sheet=sheet.name, sheets=names)


def _check_size(file: BinaryIO, limits: Limits) -> None:
    """Calamine allocates a sheet's whole rectangle, so one far-off cell must be found before it loads."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        limits.check_unpacked(sum(m.file_size for m in members), sum(m.compress_size for m in members))
        for member in members:
            if "worksheets/" not in member.filename:
                continue
            rows, columns, tail = 0, 0, b""
            with archive.open(member) as xml:
                while block := xml.read(2**22):
                    block = tail + block
                    for letters in set(_FILLED_CELL_COLUMN.findall(block)):
                        columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(letters[::-1][:4])))
                    if last := _FILLED_CELL_ROW.match(block):
                        rows = max(rows, int(last[1]))
                    limits.check_shape(rows, columns)
                    tail = block[-200:]


def _promise(sheet: CalamineSheet) -> tuple[bool, int]:
    """A sheet with known fields across a row beats a cover or a code list; then the larger wins."""
    if not sheet.height:
        return False, 0
    top = islice(sheet.iter_rows(), 12)
    has_fields = any(sum(known_field(str(cell)[:40]) is not None for cell in row) > 2 for row in top)
    return has_fields and sheet.height > 1, sheet.height * sheet.width


def _columns(sheet: CalamineSheet) -> list[Cells]:
    if sheet.start is None:
        return []
    chunks: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
    rows = sheet.iter_rows()
    while batch := list(islice(rows, 20_000)):
        for chunk, values in zip(chunks, zip(*batch, strict=True), strict=True):
            texts = [value if type(value) is str else _text(value) for value in values]
            chunk.append(pa.array(texts, pa.string()))
    encoded = (Cells.from_arrow(pa.chunked_array(chunk)) for chunk in chunks)
    columns = [Cells(column.codes.copy(), column.texts) for column in encoded]
    # A cell merged downwards, such as an office's name, belongs to each of its rows.
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges:
        if 0 <= left - sheet.start[1] < len(columns) and top < len(columns[0].codes):
            codes = columns[left - sheet.start[1]].codes
            codes[top : bottom + 1] = codes[top]
    return columns


def _text(value: object) -> str:
    """A cell as Excel shows it: at most 15 significant digits, and no fraction on a whole number."""
    match value:
        case float():
            return f"{value:.15G}"
        case bool():
            return str(value).upper()
        case dt.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case dt.timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value)
