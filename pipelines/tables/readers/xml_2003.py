"""Excel 2003 XML, which old case-management systems export under an ``.xls`` name, to grids of text."""

import datetime as dt
import io
import re
from typing import Any

import lxml.etree

from pipelines.errors import UserError
from pipelines.tables.cells import Grid
from pipelines.tables.formats import BUILT_IN, GENERAL, number_format
from pipelines.tables.options import ReadOptions
from pipelines.tables.readers.sheet import Worksheet, damaged, sheets_to_read

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_NAMED_FORMATS = {"Fixed": 2, "Standard": 4, "Percent": 10, "Short Time": 20, "Medium Time": 18, "Long Time": 21}
_PLAIN, _PLAIN_DATE = 0, 1


def read_xml_2003(data: bytes, options: ReadOptions) -> list[Grid]:
    """Rows are let go as they are read, since the whole tree takes ten times the file's memory."""
    styles: dict[str, int] = {}
    formats = [GENERAL, BUILT_IN[14]]
    sheets: dict[str, Worksheet] = {}
    hidden = set()
    reader = _XmlSheet()
    wanted = [f"{_SS}{tag}" for tag in ("Style", "Column", "Row", "Worksheet")]
    try:
        for _event, element in lxml.etree.iterparse(
            io.BytesIO(data), tag=wanted, encoding="utf-8", resolve_entities=False
        ):
            tag = element.tag.removeprefix(_SS)
            if tag == "Style":
                stated = [_get(one, "Format") for one in element.iterfind(f"{_SS}NumberFormat")]
                styles[_get(element, "ID")] = len(formats)
                formats.append(_format(stated[0]) if stated else formats[styles.get(_get(element, "Parent"), _PLAIN)])
            elif tag == "Column":
                reader.add_column(element)
            elif tag == "Row":
                reader.add_row(element, styles, formats)
                options.limits.check_cells(len(reader.texts) + len(reader.numbers))
            else:
                name = _get(element, "Name")
                sheets[name] = reader.finish(formats)
                hidden |= {name} if "Hidden" in (element.findtext("{*}WorksheetOptions/{*}Visible") or "") else set()
                reader = _XmlSheet()
            element.clear()
    except UserError:
        raise
    except (SyntaxError, ValueError, OverflowError) as error:
        raise damaged() from error
    names = list(sheets)
    return [sheets[name].grid("xml", name, names, options) for name in sheets_to_read(names, hidden, options)]


def _get(element: Any, name: str) -> str:
    return element.get(_SS + name) or element.get(name, "")


def _format(name: str) -> str:
    number = 14 if name.endswith(" Date") else _NAMED_FORMATS.get(name)
    return BUILT_IN[number] if number else GENERAL if re.fullmatch(r"|[A-Z][a-z]+([ /][A-Z][a-z]+)?", name) else name


class _XmlSheet:
    """A sheet of Excel 2003 XML, in which a row or cell follows the last unless it states its ``Index``."""

    def __init__(self) -> None:
        self.sheet = Worksheet()
        self.texts: list[tuple[int, int, str]] = []
        self.numbers: list[tuple[int, int, float, int]] = []
        self._row = self._column = -1
        self._column_styles: dict[int, str] = {}

    def add_column(self, element: Any) -> None:
        first = int(_get(element, "Index") or self._column + 2) - 1
        self._column = first + min(int(_get(element, "Span") or 0), 256)
        self._column_styles |= dict.fromkeys(range(first, self._column + 1), _get(element, "StyleID"))
        if _get(element, "Hidden") == "1":
            self.sheet.hidden_columns.append((first, self._column))

    def add_row(self, line: Any, styles: dict[str, int], formats: list[str]) -> None:
        row, column = int(_get(line, "Index") or self._row + 2) - 1, -1
        self._row = row + int(_get(line, "Span") or 0)
        if _get(line, "Hidden") == "1":
            self.sheet.hidden_rows.append(row)
        for cell in line.iterchildren(f"{_SS}Cell"):
            about = {name.removeprefix(_SS): value for name, value in cell.items()}
            column = int(about.get("Index", column + 2)) - 1
            data = next(cell.iterchildren(f"{_SS}Data"), None)
            text = "" if data is None else "".join(data.itertext()) if len(data) else data.text or ""
            kind = _get(data, "Type") if text else ""
            if kind == "DateTime" or (kind == "Number" and re.fullmatch(r"-?[\d.]+([eE][+-]?\d+)?", text)):
                style = about.get("StyleID") or _get(line, "StyleID") or self._column_styles.get(column, "")
                place = styles.get(style, _PLAIN)
                if kind == "DateTime" and number_format(formats[place]).kind == "number":
                    place = _PLAIN_DATE
                self.numbers.append((row, column, float(text) if kind == "Number" else _serial(text), place))
            elif text:
                self.texts.append(
                    (row, column, {"1": "TRUE", "0": "FALSE"}.get(text, text) if kind == "Boolean" else text)
                )
            elif "Formula" in about and (data is None or _get(data, "Type") != "String"):
                self.sheet.unsaved.append((row, column))
            if "MergeDown" in about:
                self.sheet.merged.append((row, column, row + int(about["MergeDown"])))
            column += int(about.get("MergeAcross", 0))

    def finish(self, formats: list[str]) -> Worksheet:
        self.sheet.add_texts(self.texts)
        self.sheet.add_numbers(self.numbers, formats)
        return self.sheet


def _serial(text: str) -> float:
    """Excel's number for a moment. It counts a 29 February 1900, and puts a mere time on the day before 1900."""
    days = (dt.datetime.fromisoformat(text).replace(tzinfo=None) - dt.datetime(1899, 12, 30)) / dt.timedelta(days=1)
    return days - 1 if days < 61 else days
