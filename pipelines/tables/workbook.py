"""XLSX and XLS workbooks to a grid of text."""

import datetime as dt
import re
import zipfile
import zlib
from dataclasses import replace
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
from pipelines.tables.options import ReadOptions
from pipelines.tables.xlsx_scan import check_size, displays

_ASIDE = re.compile(r"(?i)说明|代码|字典|目录|封面|readme|notes|codes|cover")


def read_workbook(file: BinaryIO, options: ReadOptions) -> Grid:
    """Read the named sheet, or else the one that most looks like the table."""
    try:
        archive = zipfile.ZipFile(file) if file.read(2) == b"PK" else None
        if archive:
            check_size(archive, options.limits)
        elif "EncryptedPackage".encode("utf-16-le") in file.read():
            raise PasswordError
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in sheets]
        options = replace(options, sheet=options.sheet or next(iter(options.sheets), None))
        if options.sheet is not None and options.sheet not in names:
            raise UserError(
                "The workbook has no sheet named {name}. Its sheets are: {names}",
                name=options.sheet,
                names=names,
            )
        visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        candidates = [options.sheet] if options.sheet is not None else visible or names
        sheet = max((book.get_sheet_by_name(n, load_merged_cells=True) for n in candidates), key=_promise)
        shown = displays(archive, sheet.name) if archive else {}
    except PasswordError as error:
        raise UserError("The workbook is protected by a password. Save a copy without one.") from error
    except UserError:
        raise
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        RuntimeError,
        KeyError,
        SyntaxError,
    ) as error:
        raise UserError(
            "The file is damaged, cut short or not a workbook. Open it in Excel or WPS and save it again."
        ) from error
    options.limits.check_shape(sheet.total_height, sheet.total_width)
    return Grid(_columns(sheet, shown), "xlsx" if archive else "xls", sheet=sheet.name, sheets=names)


def _promise(sheet: CalamineSheet) -> tuple[int, ...]:
    """Known fields across a row count most; a cover or a two-column code list least; then the larger wins."""
    if not sheet.height:
        return ()
    top = islice(sheet.iter_rows(), 12)
    has_fields = any(sum(known_field(str(cell)[:40]) is not None for cell in row) > 2 for row in top)
    return has_fields and sheet.height > 1, not _ASIDE.search(sheet.name), sheet.width > 2, sheet.height * sheet.width


def _columns(sheet: CalamineSheet, shown: dict[int, dict[int, str]]) -> list[Cells]:
    if sheet.start is None:
        return []
    chunks: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
    rows, done = sheet.iter_rows(), 0
    while batch := list(islice(rows, 20_000)):
        for place, values in enumerate(zip(*batch, strict=True)):
            display = shown.get(place + sheet.start[1], {})
            texts = [v if type(v) is str else _text(v, display.get(row)) for row, v in enumerate(values, start=done)]
            chunks[place].append(pa.array(texts, pa.string()))
        done += len(batch)
    encoded = (Cells.from_arrow(pa.chunked_array(chunk)) for chunk in chunks)
    columns = [Cells(column.codes.copy(), column.texts) for column in encoded]
    # A cell merged downwards, such as an office's name, belongs to each of its rows.
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges:
        if 0 <= left - sheet.start[1] < len(columns) and top < len(columns[0].codes):
            codes = columns[left - sheet.start[1]].codes
            codes[top : bottom + 1] = codes[top]
    return columns


def _text(value: object, display: str | None) -> str:
    """A cell as Excel shows it: at most 15 significant digits, and no fraction on a whole number."""
    match value:
        case float() if display == "%":
            return f"{value * 100:.13G}%"
        case float():
            return f"{value:.15G}".zfill(len(display or ""))
        case bool():
            return str(value).upper()
        case dt.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case dt.timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value)
