"""HTML tables, which old case-management systems export under an ``.xls`` name, to a grid of text."""

from typing import BinaryIO

import lxml.html

from pipelines.tables.cells import Cells, Grid, columns_of
from pipelines.tables.delimited import encoding_of, not_a_table
from pipelines.tables.options import ReadOptions


def read_web_page(file: BinaryIO, options: ReadOptions) -> Grid:
    """Read the table with the most rows. Merged cells are laid out as a workbook's are."""
    encoding = options.encoding or encoding_of(file)
    try:
        page = lxml.html.document_fromstring(
            file.read().decode(encoding).encode(), lxml.html.HTMLParser(encoding="utf-8")
        )
        lines = max((table.xpath("./tr|./*/tr") for table in page.iter("table")), key=len)
    except (ValueError, LookupError, lxml.etree.LxmlError) as error:
        raise not_a_table() from error
    if not lines:
        raise not_a_table()
    rows: list[list[str]] = []
    merged: dict[int, tuple[int, str]] = {}  # column -> the last row of a merged cell, and its text
    for number, line in enumerate(lines):
        row: list[str] = []
        for cell in [*line.xpath("./td|./th"), None]:
            while merged.get(len(row), (-1, ""))[0] >= number:
                row.append(merged[len(row)][1])
            if cell is not None:
                down, across = (_span(cell.get(name, "")) for name in ("rowspan", "colspan"))
                options.limits.check_shape(len(lines), len(row) + across)
                for text in [str(cell.text_content()).strip(), *[""] * (across - 1)]:
                    merged[len(row)] = (number + down - 1, text)
                    row.append(text)
        rows.append(row)
    columns = columns_of(rows, max(map(len, rows), default=0))
    return Grid([Cells.from_arrow(column) for column in columns], "html", encoding=encoding)


def _span(text: str) -> int:
    return max(int(text), 1) if text.isdecimal() and len(text) < 8 else 1
