import json
from dataclasses import asdict, replace

import pytest

from pipelines.errors import UserError
from pipelines.tables import ColumnSpec, Limits, ReadOptions, read_table, read_tables
from pipelines.tables.fields import AmbiguousColumn, match_columns
from pipelines.tables.frames import conform, learn_types
from tests.helpers import texts
from tests.tables.forms import FILES, delimited, workbook

HEADER = ["编号", "姓名", "年龄", "刑期"]
EAST = [[f"E{i}", f"东{i}", 20 + i, 6] for i in range(6)]
WEST = [[f"W{i}", f"西{i}", 40 + i, 12] for i in range(5)]


def test_each_offices_sheet_is_read_and_named_beside_its_rows():
    table = read_table(FILES / "sheets_per_office.xlsx")
    assert table.frame[table.source].tolist() == ["城关"] * 40 + ["东河"] * 20
    assert table.rows[39:42].tolist() == [41, 1002, 1003]
    assert learn_types(table.raw).specs[-1].kind == "identifier"
    one = read_table(FILES / "sheets_per_office.xlsx", ReadOptions(sheets=["东河"]))
    assert (len(one), one.source) == (20, None)


def test_sheets_that_hold_something_else_are_named_and_left():
    sheets = [
        [HEADER, *EAST],
        [["代码", "含义"], ["1", "男"]],
        [HEADER, ["X1", "张三", 30, 6]],
        [HEADER],
        [HEADER, *WEST],
    ]
    table = read_table(workbook(*sheets, names=["东", "说明", "填写示例", "空", "西"]))
    assert set(table.frame[table.source]) == {"东", "西"}
    assert "hold something else: 说明, 填写示例" in texts(table.notices)


def test_a_sheet_with_no_header_continues_the_one_before():
    table = read_table(workbook([HEADER, *EAST], WEST))
    assert table.frame["年龄"].tolist() == [row[2] for row in EAST + WEST]


def test_no_one_is_counted_twice_for_a_summary_sheet_or_a_file_sent_twice():
    table = read_table(workbook([HEADER, *EAST], [HEADER, *WEST], [HEADER, *EAST, *WEST]))
    assert len(table) == 11
    assert "every one of their rows: Sheet1, Sheet2" in texts(table.notices)
    assert len(read_tables([("a.csv", delimited([HEADER, *EAST]))] * 2)) == 6
    assert len(read_tables([("a.csv", delimited([HEADER, EAST[0]]))] * 2)) == 2


def test_a_sheet_that_repeats_people_but_adds_a_column_is_kept():
    outcomes = [[*HEADER, "是否再犯罪"], *([*row, "否"] for row in WEST)]
    assert read_table(workbook([HEADER, *EAST, *WEST], outcomes)).frame["是否再犯罪"].count() == 5


def test_columns_are_matched_by_name_and_differences_are_shown():
    east = delimited([["编号", "xb", "刑期(月)", "年龄"], ["E1", "男", "18", "30"]])
    west = workbook([["花名册"], ["刑期（年）", "性别", "编号", "备注"], [2, "女", "W1", "新"]])
    table = read_tables([("东.csv", east), ("西.xlsx", west)])
    assert list(table.columns) == ["编号", "xb", "刑期", "年龄", "备注", "source_sheet"]
    assert table.frame[["xb", "刑期"]].to_numpy().tolist() == [["男", 18], ["女", 24]]
    assert "年龄 is not in 西.xlsx" in texts(table.notices)
    assert "In 西.xlsx, 刑期（年） was read as 刑期" in texts(table.notices)
    assert [aside.row for aside in table.set_aside] == [1001]


@pytest.mark.parametrize(
    ("other", "limits", "cause"),
    [
        (b"a,b,c\n1,2,3\n", Limits(), r"b.csv has other columns \(a, b, c\) than a.csv"),
        (b'{"fact": "x"}', Limits(), "b.csv: This is JSON"),
        (b"", Limits(), "b.csv: The file is empty"),
        (delimited([HEADER, *WEST]), Limits(rows=10), "more than 10 rows"),
    ],
)
def test_a_file_that_does_not_belong_is_named(other, limits, cause):
    with pytest.raises(UserError, match=cause):
        read_tables([("a.csv", delimited([HEADER, *EAST])), ("b.csv", other)], ReadOptions(limits=limits))


TIME = ColumnSpec("用时", "number", unit="分钟")


@pytest.mark.parametrize(
    ("headers", "candidates", "expected"),
    [
        (["用时(标准)", "用时【实际】"], ["用时(标准)", "用时【实际】"], 120),
        (["用时(分钟)", "用时(秒)"], ["用时(分钟)", "用时(秒)"], 2),
        (["用时", "用 时"], ["用时", "用 时"], 120),
        (["用时", "用时"], ["用时", "用时_2"], 120),
    ],
)
def test_of_two_columns_that_could_be_the_one_the_user_chooses(headers, candidates, expected):
    data = delimited([["名称", *headers], ["甲", "4", "120"]])
    with pytest.raises(AmbiguousColumn) as caught:
        conform(read_table(data).raw, [TIME])
    assert (caught.value.wanted, caught.value.candidates) == ("用时", candidates)
    for choice, value in zip(candidates, (4, expected), strict=True):
        stored = json.loads(json.dumps(asdict(ReadOptions(columns={"用时": choice}))))
        options = replace(ReadOptions(**stored), limits=Limits())
        assert conform(read_table(data, options).raw, [TIME]).frame["用时"].tolist() == [value]


def test_a_column_pasted_twice_needs_no_choice():
    assert conform(read_table("名称,用时,用时\n甲,4,4\n".encode()).raw, [TIME]).frame["用时"].tolist() == [4]


def test_a_remark_in_brackets_is_part_of_what_a_column_means():
    assert match_columns(["前科(本人)"], ["前科(家属)"]) == {}
    assert match_columns(["用时(实际)"], ["用时(标准,秒)", "用时(实际,秒)"]) == {"用时(实际)": "用时(实际,秒)"}
    typed = conform(read_table("名称,用时(标准)\n甲,4\n".encode()).raw, [TIME])
    assert "用时(标准) was read as the model's 用时" in texts(typed.notices)
    typed = conform(read_table("名称,用时,用时(实际)\n甲,4,5\n".encode()).raw, [TIME])
    assert "用时 was read, and not: 用时(实际)" in texts(typed.notices)
