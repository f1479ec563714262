import datetime as dt

import pytest

from pipelines.tables import read_table
from pipelines.tables.write import to_bytes
from tests.helpers import texts
from tests.tables.forms import delimited, workbook, written


@pytest.mark.parametrize("form", [delimited, workbook])
def test_a_ditto_mark_repeats_the_cell_above(form):
    rows = ["姓名 司法所 年龄", "甲 东河 30", "乙 同上 〃", "丙 同上 41", "丁 同上村 25"]
    table = read_table(form([row.split() for row in rows]))
    assert table.frame["司法所"].tolist() == ["东河", "东河", "东河", "同上村"]
    assert table.frame["年龄"].tolist() == [30, 30, 41, 25]
    assert "read as the cell above, in: 司法所, 年龄" in texts(table.notices)


@pytest.mark.parametrize(
    ("header", "units", "values"),
    [
        ("疏散时间 单位", "秒 分钟 秒", [3.5, 3, 2]),
        ("疏散时间 时间单位", "秒 分钟 秒", [3.5, 3, 2]),
        ("结果 结果单位", "秒 分钟 秒", [3.5, 3, 2]),
        ("损失 计量单位", "元 万元 元", [210, 30000, 120]),
        ("疏散时间 单位", "一中 二中 三中", [210, 3, 120]),
        ("标准值 单位", "秒 分钟 %", [210, 3, 120]),
    ],
)
def test_numbers_take_their_units_from_a_column_of_them(header, units, values):
    rows = [["名称", *header.split()], *zip("甲乙丙", ["210", "3", "120"], units.split(), strict=True)]
    table = read_table(delimited(rows))
    again = read_table(to_bytes(table.raw, "xlsx"))
    assert table.frame.iloc[:, 1].tolist() == again.frame.iloc[:, 1].tolist() == values


@pytest.mark.parametrize(
    ("code", "others", "read"),
    [
        (58, ["0", "4以上"], "1-3"),
        ("d-mmm", ["25-44", "无"], "1-3"),
        ("yyyy-mm-dd", ["25-44", "无"], "2026-01-03"),
        (58, ["待定", "无"], "2026-01-03"),
    ],
)
def test_a_range_that_excel_turned_into_a_date_is_a_range_again(code, others, read):
    def fill(book, sheet):
        sheet.write_column(0, 0, ["姓名", "甲", "乙", "丙"])
        sheet.write_column(0, 1, ["次数", None, *others])
        sheet.write_datetime(1, 1, dt.date(2026, 1, 3), book.add_format({"num_format": code}))

    table = read_table(written(fill))
    assert table.raw["次数"].tolist() == read_table(to_bytes(table.raw, "xlsx")).raw["次数"].tolist() == [read, *others]


def test_a_year_and_month_typed_into_a_dates_cell_are_that_month():
    def fill(book, sheet):
        sheet.write_column(0, 0, ["姓名", "甲", "乙"])
        sheet.write_column(0, 1, ["出生日期", 197505, 32874], book.add_format({"num_format": "yyyy/m/d"}))

    assert read_table(written(fill)).frame["出生日期"].dt.date.tolist() == [dt.date(1975, 5, 1), dt.date(1990, 1, 1)]


def test_a_percentage_in_words_is_a_number():
    assert read_table("名称,到位率\n甲,百分之九十八\n乙,95%".encode()).frame["到位率"].tolist() == [98, 95]
