from math import nan

import pandas as pd
import pytest

from pipelines.errors import UserError
from pipelines.tables import ColumnSpec, ReadOptions, describe, read_table
from pipelines.tables.frames import as_text, conform, learn_types
from pipelines.tables.units import header_unit
from pipelines.tables.write import to_bytes
from tests.helpers import texts
from tests.tables.forms import FILES, delimited

MINUTES = ColumnSpec("用时", "number", unit="分钟")
RATE = ColumnSpec("到位率", "number", unit="%")


def read(spec, header, *cells):
    return conform(pd.DataFrame({header: cells}), [spec]).frame[spec.name].tolist()


def table_of(header, *cells, above=(), below=()):
    rows = [["名称", header, "人数"], *([f"某{i}", cell, "3"] for i, cell in enumerate(cells))]
    return read_table(delimited([*([line] for line in above), *rows, *([line] for line in below)]))


@pytest.mark.parametrize(
    "header",
    [
        "用时(秒)", "用时（秒）", "用时【秒】", "用时[s]", "用时〔秒〕", "用时<秒>", "用时/秒", "用时_sec", "用时 秒",
        "用时\n(秒)", "用时秒", "用时（单位：秒）", "用时 单位：秒", "用时(秒)*", "用时(实际)(秒)", "用时(秒)(实际)",
        "用时(实际，秒)", "用时（以秒计）",
    ],
)  # fmt: skip
def test_a_unit_is_found_wherever_a_header_states_it(header):
    assert read(MINUTES, header, "210") == read(MINUTES, header, 210) == [3.5]


@pytest.mark.parametrize(
    "header", ["出生年/月", "入矫日期(年/月/日)", "报到(次/月)", "速度(km/h)", "得 分", "是否成年", "年龄"]
)
def test_what_only_looks_like_a_unit(header):
    assert header_unit(header) == ""


@pytest.mark.parametrize(
    ("spec", "header", "cells", "expected"),
    [
        (MINUTES, "用时(时:分)", ["3:30"], [210]),
        (MINUTES, "用时(刻)", ["2"], [30]),
        (ColumnSpec("用时【秒】", "number", seen=(1, 600)), "用时【秒】", ["2"], [2]),
        (MINUTES, "用时（天）", ["2"], [2880]),
        (MINUTES, "用时", ["2天", "3:30", "25:30:00"], [2880, 3.5, 25.5]),
        (MINUTES, "用时", ["01:05:00", "25:30:00"], [65, 1530]),
        (MINUTES, "用时(小时)", ["1:30", "25:30:00"], [90, 1530]),
        (ColumnSpec("年龄", "number", unit="岁"), "年龄(年)", ["30"], [30]),
        (ColumnSpec("年龄", "number", seen=(18, 70)), "年龄(年)", ["30", "19"], [30, 19]),
        (ColumnSpec("刑期", "number", seen=(6, 36)), "刑期(年)", ["10"], [120]),
        (ColumnSpec("刑期", "number", seen=(6, 36)), "刑期(天)", ["180"], [6]),
        (ColumnSpec("刑期", "number", seen=(0.5, 3)), "刑期(月)", ["18", "24"], [1.5, 2]),
        (ColumnSpec("刑期", "number", seen=(0.5, 3)), "刑期", ["18个月", "2"], [1.5, 2]),
        (ColumnSpec("损失", "number", seen=(60, 700)), "损失(万元)", ["120"], [120]),
        (ColumnSpec("损失", "number", seen=(6e4, 7e6)), "损失(万元)", ["120"], [1.2e6]),
        (ColumnSpec("用时", "number", seen=(2, 12)), "用时(秒)", ["210"], [3.5]),
        (ColumnSpec("得分", "number", seen=(60, 100)), "得分(分)", ["1.5"], [1.5]),
        (ColumnSpec("用时", "number", unit="分钟", seen=(52, 222)), "用时", ["1:50", "90"], [110, 90]),
        (ColumnSpec("损失", "number", seen=(900, 20_000)), "损失", ["1.800", "950"], [1800, 950]),
        (ColumnSpec("月收入", "number", seen=(0, 9000)), "月收入", ["5.400", "950"], [5400, 950]),
        (ColumnSpec("月收入", "number", seen=(0, 9)), "月收入", ["5.400"], [5.4]),
        (ColumnSpec("身高", "number", seen=(1.5, 2)), "身高", ["1.800"], [1.8]),
        (RATE, "到位率", ["0.98", "1", "0", "85", "0.5%"], [98, 100, 0, 85, 0.5]),
        (ColumnSpec("伤亡率", "number", unit="%"), "伤亡率", ["0.5"], [0.5]),
        (ColumnSpec("到位率", "number", seen=(60, 100)), "到位率", [0.98, 85], [98, 85]),
        (ColumnSpec("到位率", "number", seen=(0.6, 1)), "到位率", ["98", "85%", "0.7"], [0.98, 0.85, 0.7]),
        (ColumnSpec("到位率", "number", seen=(0.6, 1)), "到位率(%)", ["98"], [0.98]),
        (ColumnSpec("次数", "number", seen=(0, 5)), "次数", ["多次", "1"], [5, 1]),
        (ColumnSpec("刑期", "number", seen=(6, 36)), "刑期(年)", [-9999, 2], [nan, 24]),
    ],
)
def test_numbers_arrive_in_the_models_unit_and_scale(spec, header, cells, expected):
    assert read(spec, header, *cells) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("spec", "header", "cause"),
    [
        (MINUTES, "用时(米)", r"用时\(米\) is in 米, which cannot be converted to the 分钟"),
        (ColumnSpec("月收入", "number", seen=(1, 7900)), "月收入(美元)", "learned it with no unit"),
        (MINUTES, "用时(月)", "cannot be converted"),
        (ColumnSpec("损失", "number", unit="元"), "损失(美元)", "cannot be converted"),
        (ColumnSpec("用时", "number", seen=(1, 600)), "用时(小时)", "learned it with no unit, from 1 to 600"),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(spec, header, cause):
    with pytest.raises(UserError, match=cause):
        read(spec, header, "2")


@pytest.mark.parametrize(
    "where",
    [
        {"above": ["损失统计表", "单位：万元"]},
        {"above": ["损失统计表（万元）"]},
        {"above": ["填报单位：某所    金额单位：万元、人"]},
        {"below": ["", "注：损失以万元计。"]},
    ],
)
def test_a_titles_unit_goes_with_the_cells_through_any_copy_or_export(where):
    table = table_of("损失", "120", "5000元", "3万", **where)
    assert (table.frame["损失"].tolist(), table.frame["人数"].tolist()) == ([120, 0.5, 3], [3, 3, 3])
    assert table.raw["人数"].tolist() == ["3"] * 3
    exports = (read_table(to_bytes(table.raw, form)).raw for form in ("csv", "xlsx"))
    for frame in (pd.DataFrame(as_text(table.raw).to_dict("list")), *exports):
        assert conform(frame, [ColumnSpec("损失", "number", unit="元")]).frame["损失"].tolist() == [1.2e6, 5000, 3e4]


def test_a_titles_unit_that_fits_no_column_is_named():
    assert "not which column it is for" in texts(table_of("x", "120", above=["单位：万元"]).notices)


def test_the_chosen_order_of_dates_goes_with_the_cells():
    raw = read_table(b"id,day\n1,03/04/2024\n2,05/06/2024\n", ReadOptions(date_order="day-first")).raw
    copy = pd.DataFrame({"day": list(raw["day"])})
    assert conform(copy, [ColumnSpec("day", "date")]).frame["day"].dt.month.tolist() == [4, 6]


@pytest.mark.parametrize(
    ("header", "cells", "expected", "said"),
    [
        ("损失", ["120", "80", "90万", "3万"], [nan, nan, 9e5, 3e4], "could be in 元 or in 万 (row 2: 120, row 3: 80)"),
        ("收入", ["3500", "800", "1.2万"], [3500, 800, 12000], ""),
        ("罚金", ["3000", "2000", "100万"], [3000, 2000, 1e6], ""),
        ("刑期", ["2", "3年", "1年"], [nan, 36, 12], "ambiguous"),
        ("刑期", ["6", "8", "3年"], [6, 8, 36], "were read as 个月"),
        ("用时", ["200", "210秒", "190秒"], [nan, 3.5, 190 / 60], "ambiguous"),
        ("到位率(%)", ["0.62", "77%", "100", "1"], [62, 77, 100, 100], "shares of 1"),
        ("月收入", ["1.800", "950", "12.760"], [1800, 950, 12760], ""),
        ("到位率", ["0.62", "0.9"], [0.62, 0.9], ""),
        ("故障率(%)", ["0.5", "12"], [0.5, 12], ""),
        ("年龄", ["-9999", "30", "-8888.0"], [nan, 30, nan], "code for a blank, and count as missing (row 2: -9999"),
        ("盈亏", ["-999", "-2500", "300"], [-999, -2500, 300], ""),
        ("次数", ["0", "2", "99"], [0, 2, 99], "likely code for a blank (row 4: 99)"),
        ("成绩", ["60", "85", "99"], [60, 85, 99], ""),
        ("次数", ["多次", "多次", "1", "4"], [5, 5, 1, 4], "rank highest"),
    ],
)
def test_codes_scales_and_doubtful_units(header, cells, expected, said):
    table = table_of(header, *cells)
    assert table.frame[header].tolist() == pytest.approx(expected, nan_ok=True)
    assert said in texts(table.notices)
    assert len(table.notices) == bool(said)


@pytest.mark.parametrize(("header", "kind"), [("案件类别", "category"), ("XB", "category"), ("前科次数", "number")])
def test_numbers_that_name_a_class_are_categories(header, kind):
    assert table_of(header, "1", "2", "3").columns[header].spec.kind == kind
    assert learn_types(pd.DataFrame({header: [1, 2, 3]})).specs[0].kind == kind


def test_a_code_among_pandas_own_numbers_is_missing_too():
    assert learn_types(pd.DataFrame({"年龄": [30, -9999]})).frame["年龄"].isna().tolist() == [False, True]


@pytest.mark.parametrize("year", ["1975", "1975年", "1905/5/28"])
def test_a_year_alone_among_dates(year):
    table = table_of("出生日期", year, "1981-02-05")
    assert table.frame["出生日期"].dt.year.tolist() == [1975, 1981]
    assert "give only a year" in texts(table.notices)


@pytest.mark.parametrize(
    ("name", "column", "low", "high"),
    [
        ("drills_mixed_pct.csv", "人员到位率(%)", 62, 100),
        ("title_unit_wanyuan.csv", "损失", 0.5, 120),
        ("wan_mixed_bare.csv", "损失", 30_000, 900_000),
        ("sentinels.csv", "年龄", 21, 59),
        ("many_times.csv", "次数", 1, 5),
        ("year_only.xlsx", "出生日期", "1975-01-01", "1991-12-05"),
        ("padded_ids.xls", "合格率", 80, 91),
    ],
)
def test_files_that_were_misread(name, column, low, high):
    (info,) = (info for info in describe(read_table(FILES / name)) if info.name == column)
    assert (info.min, info.max) == (low, high)
