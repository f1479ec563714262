"""XLS workbooks to grids of text."""

import io
from typing import Any, BinaryIO

import xlrd

from pipelines.errors import UserError
from pipelines.tables.cells import Grid
from pipelines.tables.formats import BUILT_IN, GENERAL
from pipelines.tables.options import ReadOptions
from pipelines.tables.readers.sheet import Sheet, damaged, sheets_to_read


def read_xls(file: BinaryIO, options: ReadOptions) -> list[Grid]:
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
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
    except MemoryError:
        raise
    except Exception as error:  # xlrd meets a damaged file with errors of any class.
        raise (protected if "encrypted" in str(error) else damaged()) from error
    codes = BUILT_IN | {key: found.format_str for key, found in book.format_map.items() if key >= 59}
    formats = [codes.get(style.format_key) or GENERAL for style in book.xf_list]
    names = book.sheet_names()
    hidden = {sheet.name for sheet in book.sheets() if sheet.visibility}
    return [
        _sheet(book.sheet_by_name(name), formats).grid("xls", name, names, options)
        for name in sheets_to_read(names, hidden, options)
    ]


def _sheet(cells: Any, formats: list[str]) -> Sheet:
    sheet = Sheet(
        hidden_rows=[row for row, about in cells.rowinfo_map.items() if about.hidden],
        hidden_columns=[(column, column) for column, about in cells.colinfo_map.items() if about.hidden],
        merged=[(top, left, below - 1) for top, below, left, _right in cells.merged_cells],
    )
    texts, numbers = [], []
    for row in range(cells.nrows):
        for column, (kind, value) in enumerate(zip(cells.row_types(row), cells.row_values(row), strict=True)):
            if kind == xlrd.XL_CELL_TEXT:
                texts.append((row, column, value))
            elif kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                numbers.append((row, column, value, cells.cell_xf_index(row, column)))
            elif kind == xlrd.XL_CELL_BOOLEAN:
                texts.append((row, column, "TRUE" if value else "FALSE"))
            elif kind == xlrd.XL_CELL_ERROR:
                texts.append((row, column, xlrd.error_text_from_code.get(value, "#N/A")))
    sheet.add_texts(texts)
    sheet.add_numbers(numbers, formats, from_1904=bool(cells.book.datemode))
    return sheet
