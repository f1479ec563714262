"""HTML tables, which old case-management systems export under an ``.xls`` name, to grids of text."""

import re
from dataclasses import replace
from typing import Any

import lxml.html

from pipelines.tables.cells import Grid
from pipelines.tables.options import ReadOptions
from pipelines.tables.readers.delimited import not_a_table
from pipelines.tables.readers.sheet import Worksheet, sheets_to_read

_NOT_SHOWN = re.compile(r"display\s*:\s*none")


def read_web_page(data: bytes, options: ReadOptions) -> list[Grid]:
    """A table as wide as an earlier one is its next page, unless it starts with a header of its own."""
    try:
        page = lxml.html.document_fromstring(data, lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    except lxml.etree.LxmlError as error:
        raise not_a_table() from error
    for element in page.iter("br", "p", "div", "li"):
        element.tail = f"\n{element.tail or ''}"
    tables: list[list[Any]] = []
    latest: dict[int, list[Any]] = {}
    for table in page.iter("table"):
        if not (lines := table.xpath("./tr|./*/tr")) or 2 * len(table.xpath("./tr[.//table]|./*/tr[.//table]")) > len(
            lines
        ):
            continue  # It only lays out the page.
        width = max(sum(_span(cell.get("colspan")) for cell in line.iterchildren("td", "th")) for line in lines[:50])
        if width in latest and _continues(lines[0], latest[width][:10]):
            latest[width] += lines
        else:
            latest[width] = lines
            tables.append(lines)
    if not tables:
        raise not_a_table()
    caption = " ".join(tables[0][0].xpath("preceding::text()[normalize-space()][position() < 20]"))
    caption += " ".join(line.text_content() for lines in tables if len(lines) < 3 for line in lines)
    names = [f"#{place}" for place in range(1, len(tables) + 1)]
    grids = [
        _html_sheet(tables[names.index(name)], options).grid("html", name, names, options)
        for name in sheets_to_read(names, set(), options if len(names) > 1 else ReadOptions())
    ]
    alone: dict[str, Any] = {} if len(names) > 1 else {"sheet": None, "sheets": []}
    return [replace(grid, caption=caption[:2000], **alone) for grid in grids]


def _continues(first: Any, earlier: list[Any]) -> bool:
    texts, *heads = ([cell.text_content().strip() for cell in line] for line in (first, *earlier))
    return texts in heads or not (first.find("td") is None or sorted(texts) in map(sorted, heads))


def _html_sheet(lines: list[Any], options: ReadOptions) -> Worksheet:
    sheet, cells = Worksheet(), []
    covered: dict[int, int] = {}  # column -> the last row of the cell that is merged down it
    options.limits.check_shape(len(lines), 1)
    for row, line in enumerate(lines):
        column = 0
        if _NOT_SHOWN.search(line.get("style", "")):
            sheet.hidden_rows.append(row)
        for cell in line.iterchildren("td", "th"):
            while covered.get(column, -1) >= row:
                column += 1
            down, across = _span(cell.get("rowspan")), _span(cell.get("colspan"))
            cells.append((row, column, ((cell.text_content() if len(cell) else cell.text) or "").strip()))
            if down > 1:
                options.limits.check_shape(len(lines), column + across)
                sheet.merged.append((row, column, row + down - 1))
                covered |= dict.fromkeys(range(column, column + across), row + down - 1)
            if row < 10 and _NOT_SHOWN.search(cell.get("style", "")):
                sheet.hidden_columns.append((column, column))
            column += across
    sheet.add_texts(cells)
    return sheet


def _span(text: str | None) -> int:
    return max(int(text), 1) if text and text.isdecimal() and len(text) < 8 else 1
