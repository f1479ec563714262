from math import nan

import pandas as pd
import pyarrow as pa
import pytest

from pipelines.errors import UserError
from pipelines.tables import ColumnSpec, ReadOptions, describe, read_table
from pipelines.tables.cells import Cells
from pipelines.tables.frames import conform
from tests.helpers import texts
from tests.tables.forms import delimited


def column(cells, header="x", **options):
    rows = [["姓名", header], *([f"某{i}", cell] for i, cell in enumerate(cells))]
    return read_table(delimited(rows), ReadOptions(**options))


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("x", ["１２", " 3 ", "-4", "1e3", "+5"], [12, 3, -4, 1000, 5]),
        ("x", ["1,800", "12,000.5", "7"], [1800, 12000.5, 7]),
        ("x", ["1,5", "2,25", "1.000"], [1.5, 2.25, 1000]),
        ("x", ["1\xa0800", "2 500"], [1800, 2500]),
        ("x", ["85%", "90％", "7.5"], [85, 90, 7.5]),
        ("x", ["¥1,200", "3万元", "1.5万", "800元", "三千元", "(50)"], [1200, 30000, 15000, 800, 3000, -50]),
        ("损失(万元)", ["120", "3万元", "5000元"], [120, 3, 0.5]),
        ("x", ["19岁", "二十六岁", "33"], [19, 26, 33]),
        (
            "x",
            ["1年6个月", "一年六个月", "两年", "半年", "一年半", "2年零3个月", "18个月"],
            [18, 18, 24, 6, 18, 27, 18],
        ),
        ("x", ["3分30秒", "00:03:30", "1小时5分钟", "90秒", "4分钟"], [3.5, 3.5, 65, 1.5, 4]),
        ("x", ["8,500", "3,50", "1,200", "900", "700"], [8500, nan, 1200, 900, 700]),
        ("救援时间", ["3", "无", "4"], [3, nan, 4]),
        ("救援时间(小时)", ["1:30", "2"], [1.5, 2]),
        ("x", ["3分20", "1天2小时", "5分钟"], [3 + 1 / 3, 1560, 5]),
        ("x", ["3000元/月", "1万5千元", "2万"], [3000, 15000, 20000]),
        ("x", ["有期徒刑3年6个月", "拘役三个月"], [42, 3]),
        ("x", ["3", "无", "0", "不详", "—", "N/A", "#DIV/0!", "NA"], [3, 0, 0, nan, nan, nan, nan, nan]),
        ("x", ["5元", "6元", "7元", "8岁", "inf", "9元", "10元", "11元"], [5, 6, 7, nan, nan, 9, 10, 11]),
    ],
)
def test_numbers(header, cells, expected):
    assert column(cells, header).frame[header].tolist() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    "cell",
    ["2024-03-15", "2024/3/15", "2024.03.15", "2024年3月15日", "20240315", "15/03/2024", "3/15/2024", "15 Mar 2024",
     "March 15, 2024", "二〇二四年三月十五日", "2024-03-15 00:00:00", "45366", "24年3月15日", "240315"],
)  # fmt: skip
def test_dates(cell):
    assert column([cell] * 3, "入矫日期").frame["入矫日期"].iloc[0] == pd.Timestamp("2024-03-15")


def test_dates_that_read_two_ways_are_not_guessed():
    table = column(["03/04/2024", "05/06/2024"])
    assert table.columns["x"].spec.kind == "text"
    assert "03/04/2024 could be day-first or month-first" in texts(table.notices)
    assert describe(column(["03/04/2024", "05/06/2024"], date_order="day-first"))[1].min == "2024-04-03"
    with pytest.raises(UserError, match="day-first"):
        conform(table.raw, [ColumnSpec("x", "date")])


@pytest.mark.parametrize(
    ("cells", "kind", "distinct"),
    [
        (["是", "否", "TRUE", "false", "Yes"], "category", 2),
        (["罚金、没收财产", "没收财产，罚金", "无", "罚金"], "category", 3),
        (["NA", "None", "无", "未知"], "category", 3),
        (["0", "1", "2", "3 or more", "1", "0", "2", "1"], "category", 4),
        (["007", "012", "007", "012"], "category", 2),
        (["13800000001", "13800000002"], "identifier", 2),
        (["99999919740315104X", "999999197003151008"], "identifier", 2),
        ([str(i) for i in range(1, 20)], "identifier", 19),
        (["张伟", "王芳", "李秀英", "刘洋"] * 9, "identifier", 4),
        (["张店", "王家村", "李庄", "刘集镇"] * 9, "category", 4),
        (["", "-", ""], "empty", 0),
        (["很长的一段犯罪事实" * 9, "另一段" * 30], "text", 2),
    ],
)
def test_kinds(cells, kind, distinct):
    info = describe(column(cells))[1]
    assert (info.kind, info.distinct) == (kind, distinct)


def test_a_point_that_may_separate_thousands_is_mentioned():
    assert "read as a decimal point" in texts(column(["1.800", "0", "12.760"]).notices)


def test_a_person_listed_twice_is_noticed_and_kept():
    table = column(["999999197003151008", "999999197103151013", "999999197003151008"], "身份证号")
    assert len(table) == 3
    assert "listed more than once (rows 2/4)" in texts(table.notices)


def test_a_user_corrects_a_kind_and_names_a_missing_code():
    table = column(["1", "2", "-9", "-9.0"])
    assert table.corrected("x", "number", ("-9",)).frame["x"].isna().sum() == 2
    assert table.corrected("x", "category").columns["x"].spec.categories == ("-9", "1", "2")
    with pytest.raises(UserError, match="stays as it was"):
        table.corrected("姓名", "number")


SEX = ColumnSpec("性别", "category", categories=("女", "男"))


@pytest.mark.parametrize(
    ("spec", "header", "cells", "expected"),
    [
        (SEX, " xb ", ["男", "女 "], ["男", "女"]),
        (ColumnSpec("a", "category", categories=("否", "是")), "A", ["true", "无"], ["是", "否"]),
        (ColumnSpec("a", "category", categories=("0", "3 or more"), ordered=True), "a", ["7", "0"], ["3 or more", "0"]),
        (ColumnSpec("救援时间(分钟)", "number", unit="分钟"), "救援时间（小时）", ["2", "30秒"], [120, 0.5]),
        (ColumnSpec("a", "number", unit="%", seen=(40, 99)), "a", ["0.85", "1", "50%", "70"], [85, 100, 50, 70]),
        (ColumnSpec("a", "number", seen=(0.4, 1.05)), "a", ["85%", "0.9"], [0.85, 0.9]),
        (ColumnSpec("a", "number", seen=(1, 9)), "a", ["30秒", "2分", "3"], [0.5, 2, 3]),
    ],
)
def test_a_new_file_is_read_as_training_was(spec, header, cells, expected):
    assert conform(pd.DataFrame({header: cells}), [spec]).frame[spec.name].tolist() == expected


@pytest.mark.parametrize("cells", [["1", "2"], ["M", "F", "M", "M", "F", "男"]])
def test_values_that_mostly_do_not_match_training_are_refused(cells):
    with pytest.raises(UserError, match=r"Most values of 性别 do not match.*expects 女, 男"):
        conform(pd.DataFrame({"性别": cells}), [SEX])


def test_months_of_birth_and_short_years():
    found = column(["1990.03", "1990.1", "1985.12", "49.10.1"], "出生年月", date_order="year-first").frame["出生年月"]
    assert found.dt.strftime("%Y-%m").tolist() == ["1990-03", "1990-10", "1985-12", "1949-10"]


@pytest.mark.parametrize("header", ["有无固定住址", "电话汇报次数", "Has_Stable_Address", "电话通知用时"])
def test_a_question_about_a_phone_or_an_address_is_not_an_identity(header):
    assert column(["1", "0", "1"], header).columns[header].spec.kind == "number"


@pytest.mark.parametrize("cells", [[30, 1999, -9], ["30", "1999", "-9"]])
def test_values_far_from_training_are_named(cells):
    typed = conform(pd.DataFrame({"年龄": cells}), [ColumnSpec("年龄", "number", seen=(18, 78))])
    assert "far outside those that the model was trained on (row 1: 1999, row 2: -9)" in texts(typed.notices)


def test_a_row_of_units_holds_when_a_model_reads_the_file():
    table = read_table("名称,用时\n,秒\n甲,90\n乙,120\n".encode())
    assert conform(table.raw, [ColumnSpec("用时", "number", unit="分钟")]).frame["用时"].tolist() == [1.5, 2]


def test_a_long_column_of_serial_numbers_hides_no_other_text():
    odd = ["合计 12345", "１２３４５", "-9999", "同上", "11010119900101123X", "123", " 12345", "1,2345"]
    cells = Cells.from_arrow(pa.array([*odd, *(f"合成{number:05}" for number in range(10_000))]))
    assert cells.texts.filter(cells.matching(".", tidied=False)).to_pylist() == odd[:4] + odd[5:]
