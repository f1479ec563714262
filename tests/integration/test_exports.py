"""Our workbooks as LibreOffice opens them, and LibreOffice's as we read them."""

import csv
import datetime as dt
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest

from pipelines.tables import read_table
from pipelines.tables.write import to_workbook, with_columns
from tests.tables.forms import written

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")

# header: the stored value, its format, and what the cell shows
CELLS = {
    "序号": (1, "General", "1"),
    "档案号": (7, "00000", "00007"),
    "身份证号": ("999999197003151008", "@", "999999197003151008"),
    "电话": ("13800000001", "@", "13800000001"),
    "入矫日期": (dt.datetime(2024, 3, 15), 'yyyy"年"m"月"d"日"', "2024年3月15日"),
    "报到时刻": (dt.datetime(2024, 3, 15, 8, 30), "yyyy-mm-dd hh:mm", "2024-03-15 08:30"),
    "用时": (dt.time(3, 30), "h:mm", "3:30"),
    "到位率": (0.98, "0%", "98%"),
    "损失": (1234.5, '#,##0.00"万元"', "1,234.50万元"),
    "备注": ("=1+1", "@", "=1+1"),
    "说明": (" <甲> & _x000A_\n乙", "General", " <甲> & _x000A_\n乙"),
}


def own_workbook(book, sheet):
    sheet.write_row(0, 0, CELLS)
    for place, (value, code, _shown) in enumerate(CELLS.values()):
        for row in (1, 2):
            write = sheet.write_string if isinstance(value, str) else sheet.write
            write(row, place, value, book.add_format({"num_format": code}))
    sheet.set_column(2, 2, options={"hidden": True})


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")

    def convert(data, form):
        (folder / "in.xlsx").write_bytes(data)
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        arguments = ["--headless", "--convert-to", form, "--outdir", folder / "out", folder / "in.xlsx"]
        subprocess.run(["soffice", profile, *arguments], check=True, capture_output=True, timeout=300)
        return folder / "out" / f"in.{form.partition(':')[0]}"

    return convert


def test_an_export_has_the_users_values_and_types(convert):
    raw = read_table(written(own_workbook)).raw
    added = pd.DataFrame({"概率": [0.25, None], "评估日期": pd.to_datetime(["2025-01-02"] * 2)})
    data = to_workbook({"名单": with_columns(raw, added), "汇总 1/2": pd.DataFrame({"人数": [2]})})
    book = openpyxl.load_workbook(convert(data, "xlsx"))
    sheet, values = book["名单"], [value for value, _code, _shown in CELLS.values()]
    header, first, second = (list(row) for row in sheet.values)
    assert header == [*CELLS, *added]
    assert first[:10] == second[:10] == values[:10]
    assert (first[11:], second[11]) == ([0.25, dt.datetime(2025, 1, 2)], None)
    assert "".join(cell.data_type for cell in sheet[2]) == "nnssdddnnssnd"
    assert sheet.auto_filter.ref == "A1:M3"
    assert [name for name, column in sheet.column_dimensions.items() if column.hidden] == ["C"]
    assert list(book["汇总 1 2"].values) == [("人数",), (2,)]
    with convert(data, "csv:Text - txt - csv (StarCalc):44,34,76").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file))[1][:11] == [shown for _value, _code, shown in CELLS.values()]


@pytest.mark.parametrize("form", ["xlsx", "xls"])
def test_a_workbook_reads_the_same_in_every_form_that_libreoffice_saves(form, convert):
    def with_formulas(book, sheet):
        own_workbook(book, sheet)
        sheet.write(0, len(CELLS), "合计")
        for row in (1, 2):
            sheet.write_formula(row, len(CELLS), "=1.5*3", None, 4.5)

    data = written(with_formulas)
    saved = read_table(convert(data, form))
    assert saved.raw.to_numpy().tolist() == read_table(data).raw.to_numpy().tolist()
    assert saved.columns["身份证号"].cells.look.hidden
