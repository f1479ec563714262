"""A table of text, saved in the forms that offices use."""

import csv
import html
import io
from itertools import zip_longest

import pyarrow as pa
import pyarrow.parquet
import xlsxwriter

from tests.helpers import FIXTURES

FILES = FIXTURES / "files"


def delimited(rows, separator=",", encoding="utf-8", end="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting).writerows(rows)
    return text.getvalue().encode(encoding)


def written(fill, **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd", **options}) as book:
        fill(book, book.add_worksheet())
    return file.getvalue()


def workbook(*sheets, merged=(), names=()):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for rows, name in zip_longest(sheets, names):
            sheet = book.add_worksheet(name)
            for area in merged:
                sheet.merge_range(area, "")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def parquet(rows):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table({name: list(values) for name, *values in zip(*rows, strict=True)}), file)
    return file.getvalue()


def web_page(rows):
    lines = ("<tr>" + "".join(f"<td>{html.escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return ("<html><body><table>" + "\n".join(lines) + "</table></body></html>").encode()


FORMS = {
    "csv": delimited,
    "excel csv": lambda rows: delimited(rows, encoding="utf-8-sig", end="\r\n"),
    "old mac": lambda rows: delimited(rows, end="\r"),
    "gbk": lambda rows: delimited(rows, encoding="gb18030"),
    "unicode text": lambda rows: delimited(rows, "\t", "utf-16", "\r\n"),
    "semicolons": lambda rows: delimited(rows, ";"),
    "bars": lambda rows: delimited(rows, "|"),
    "all quoted": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL),
    "sep line": lambda rows: b"sep=;\n" + delimited(rows, ";"),
    "trailing comma": lambda rows: delimited([rows[0], *([*row, ""] for row in rows[1:])]),
    "titled": lambda rows: delimited([["某区花名册"], ["填报单位：某所"], [], *rows, [], ["制表人：某某"]]),
    "paged": lambda rows: delimited([*rows[:4], [], rows[0], *rows[4:]]),
    "total": lambda rows: delimited([*rows, ["合计", *[""] * (len(rows[0]) - 1)]]),
    "xlsx": workbook,
    "xlsx with margins": lambda rows: workbook([["说明"]], [[], ["", "花名册"], *(["", *row] for row in rows)]),
    "parquet": parquet,
    "html": web_page,
}
