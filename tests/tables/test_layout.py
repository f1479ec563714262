import datetime as dt
import gzip
import io
import zipfile

import pytest
import xlsxwriter

from pipelines.errors import UserError
from pipelines.tables import Limits, ReadOptions, read_table
from tests.helpers import texts
from tests.tables.forms import FILES, delimited, workbook

HEADER = ["姓名", "性别", "年龄", "月收入"]
PEOPLE = [["甲", "男", "19", "1800"], ["乙", "女", "26", "3170"], ["丙", "男", "33", "4540"], ["丁", "男", "40", "900"]]


@pytest.mark.parametrize(
    ("rows", "set_aside"),
    [
        ([["导出时间", "2024-01-01"], [], HEADER, *PEOPLE], [1]),
        ([["基本情况", "", "其他", ""], HEADER, *PEOPLE], [1]),
        ([["姓名", "基本情况", "", "月收入"], ["", "性别", "年龄", ""], *PEOPLE], []),
        ([HEADER, ["", "", "岁", ""], *PEOPLE], [2]),
        ([HEADER, *PEOPLE[:2], ["小计", "", "", "4970"], *PEOPLE[2:], ["合计：4人", "", "", "10410"]], [4, 7]),
        ([["花名册"], HEADER, *PEOPLE[:2], ["第1页"], ["花名册"], HEADER, *PEOPLE[2:]], [1, 5, 6, 7]),
        ([["演练", "地震", "组织", "应急局"], HEADER, ["1", "2", "3", "4"], *PEOPLE], [1, 3]),
        (
            [HEADER, ["一、城关所"], *PEOPLE, ["合计", "男3人 女1人", "", ""], ["城关所（盖章）"], ["2024年1月1日"]],
            [2, 7, 8, 9],
        ),
        ([HEADER, *PEOPLE[:2], ["城关所小计", "", "22.5", ""], *PEOPLE[2:], ["", "", "29", "总计"]], [4, 7]),
        ([HEADER, *PEOPLE[:2], ["城关", "小计", "", "4970"], *PEOPLE[2:], ["共4人", "", "", ""]], [4, 7]),
        ([HEADER, *PEOPLE, ["", "", "", "10410"]], [6]),
        ([HEADER, *PEOPLE, *[[]] * 200, ["x"]], [206]),
        ([HEADER, *PEOPLE, ["填表说明："], ["1.年龄填周岁"]], [6, 7]),
        ([HEADER, *PEOPLE, ["审核人：某", "", "填表人：某", ""], ["注：数据截至年底。"]], [6, 7]),
    ],
)
@pytest.mark.parametrize("form", [delimited, workbook])
def test_rows_that_are_not_people_are_set_aside(rows, set_aside, form):
    table = read_table(form(rows))
    assert [list(table.columns), *table.raw.to_numpy().tolist()] == [HEADER, *PEOPLE]
    assert [row.row for row in table.set_aside] == set_aside


@pytest.mark.parametrize(
    "person",
    [
        ["戊", "", "", ""],
        ["Total", "男", "20", "100"],
        ["戊", "不详", "不详", "不详"],
        ["", "", "", "5"],
        ["戊", "男", "3o", "l00"],
        ["共3人", "男", "20", "100"],
        ["累计 2次警告", "", "20", "100"],
        ["戊", "汇总", "20", "100"],
    ],
)
@pytest.mark.parametrize("place", [0, 2, 4])
def test_an_odd_person_is_never_dropped(person, place):
    people = [*PEOPLE[:place], person, *PEOPLE[place:]]
    assert read_table(delimited([HEADER, *people])).raw.to_numpy().tolist() == people


@pytest.mark.parametrize(
    ("name", "rows"), [("subtotal_named.xlsx", 8), ("people_dropped.csv", 6), ("cases_total_start.csv", 4)]
)
def test_totals_are_told_from_records(name, rows):
    assert len(read_table(FILES / name)) == rows


def test_line_breaks_inside_cells_are_neither_stray_quotes_nor_rows():
    rows = [["编号", "案情", "罪名"], *([f"A{i}", "某日,某人\n窃取手机,价值千元,\n后被抓获", "盗窃"] for i in range(4))]
    assert read_table(delimited(rows), ReadOptions(limits=Limits(rows=5))).raw.to_numpy().tolist() == rows[1:]


@pytest.mark.parametrize(
    "text",
    [
        "项目,选项,分值,直接定级/年龄,25岁以下,3,/年龄,45岁以上,0,/是否有前科,是,4,/是否累犯,是,3,严管/是否累犯,否,0,",
        "姓名,项目/赵某,年龄/钱某,疏散时间/孙某,年龄",
        "日期,选项/2024-09-11,是/2024-08-11,初中/2024-01-11,26-44岁/2024-04-11,26-44岁",
        "方向,演练名称,项目/,甲,年龄/,乙,疏散时间/low,丙,性别/high,丁,疏散时间",
    ],
)
def test_a_plain_header_is_not_displaced_by_records_that_look_like_names(text):
    rows = [line.split(",") for line in text.split("/")]
    table = read_table(delimited(rows))
    assert [list(table.columns), *table.raw.to_numpy().tolist()] == rows


def test_a_file_with_no_header_keeps_its_first_row():
    table = read_table(b"0,1,2\n1,3,2\n0,1,1\n")
    assert (list(table.columns), len(table)) == (["#1", "#2", "#3"], 3)
    assert "no header" in texts(table.notices)
    assert list(read_table(b"0,1,2\n1,3,2\n", ReadOptions(header_row=1)).columns) == ["0", "1", "2"]


def test_merged_cells_and_groups_of_equal_headers():
    rows = [
        ["司法所", "本人", "", "配偶", ""],
        ["", "姓名", "年龄", "姓名", "年龄"],
        ["东所", "甲", 30, "乙", 29],
        ["", "丙", 41, "丁", 40],
    ]
    table = read_table(workbook(rows, merged=["A1:A2", "B1:C1", "D1:E1", "A3:A4"]))
    assert list(table.columns) == ["司法所", "本人 姓名", "本人 年龄", "配偶 姓名", "配偶 年龄"]
    assert table.frame["司法所"].tolist() == ["东所", "东所"]


def test_a_workbooks_own_types_become_text():
    rows = [["身份证号", "x", "日期", "是否"], [999999197003151008, 0.1 + 0.2, dt.date(2024, 3, 5), True]]
    table = read_table(workbook(rows))
    assert table.raw.iloc[0].tolist() == ["9.99999197003151E+17", "0.3", "2024-03-05", "TRUE"]
    assert "Excel has rounded" in texts(table.notices)


def test_the_sheet_with_the_table_is_read_and_another_can_be_chosen():
    data = workbook([["代码", "含义"], *([f"c{i}", "某"] for i in range(50))], [HEADER, *PEOPLE])
    assert read_table(data).origin.sheet == "Sheet2"
    assert len(read_table(data, ReadOptions(sheet="Sheet1"))) == 50
    with pytest.raises(UserError, match="Its sheets are: Sheet1, Sheet2"):
        read_table(data, ReadOptions(sheet="x"))


def test_the_encoding_is_found_after_a_long_ascii_start_and_can_be_named():
    data = b"id,x\n" + b"1,plain\n" * 20_000 + "2,社区矫正对象\n3,缓刑考验期限\n".encode("gb18030")
    assert read_table(data).raw["x"].iloc[-1] == "缓刑考验期限"
    assert list(read_table("姓名\n陳某\n".encode("big5"), ReadOptions(encoding="big5")).columns) == ["姓名"]


def test_a_stray_byte_far_into_a_file_is_refused():
    with pytest.raises(UserError, match="not valid utf_8 text throughout"):
        read_table("姓名,x\n".encode() + "甲,1\n".encode() * 50_000 + b"\xff\xfe,2\n")


def test_a_short_line_is_kept_and_named():
    table = read_table("姓名,性别,年龄\n甲,男,19\n乙,女\n丙,男,33\n".encode())
    assert table.frame["姓名"].tolist() == ["甲", "乙", "丙"]
    assert "fewer cells than the header, so their last columns count as blank: 3" in texts(table.notices)


def bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 3 * 2**20)
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "limits", "cause"),
    [
        (b"", Limits(), "empty"),
        (b"\n , \n", Limits(), "empty"),
        (bytes(range(256)) * 20, Limits(), "not a table"),
        (b"%PDF-1.7 x", Limits(), "not a table"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), Limits(), "password"),
        (b"PAR1 cut", Limits(), "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), Limits(), "damaged"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", Limits(), "Row 3 has more cells"),
        (b'a,b\n1,x\n2,"y\n3,z\n4,w\n', Limits(), "Row 3 has a quotation mark"),
        ((FILES / "quote_swallow.csv").read_bytes(), Limits(), "Row 2 has a quotation mark"),
        (gzip.compress(b"a\n" + b"1\n" * 2**21), Limits(unpacked_megabytes=2), "unpacks to 4 MB"),
        (gzip.compress(b"a\n" + b"1\n" * 2**21), Limits(rows=1000), "more than 1,000 rows"),
        (workbook([[*[None] * i, "x"] for i in range(1200)]), Limits(), "scattered"),
        (workbook(*[[["a"], [1]]] * 11), Limits(columns=1), "too many sheets"),
        (gzip.compress(b"<table>" + b"<td>" * 2**18), Limits(unpacked_megabytes=2), "unpacks to 5 MB"),
        (gzip.compress(b"a,b\n1,2\n")[:-6], Limits(), "cut short"),
        (b"a\n" + b"1\n" * 2**20, Limits(megabytes=1), "limit of 1 MB"),
        (b"a\n" + b"1\n" * 20, Limits(rows=10), "more than 10 rows"),
        (b"a,b,c\n1,2,3\n", Limits(columns=2), "more than 2 columns"),
        (b"a\n" + b"x" * 99, Limits(characters=50), "Row 2 has a cell of more than 50"),
        (bomb(), Limits(unpacked_megabytes=2), "unpacks to 3 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, limits, cause):
    with pytest.raises(UserError, match=cause):
        read_table(data, ReadOptions(limits=limits))


@pytest.mark.parametrize(
    "header", [["姓名", "性别", "备注", "备注"], ["", "性别", "年龄", "期限"], ["人", "类", "2023", "期"], []]
)
def test_a_first_person_without_digits_is_not_taken_for_the_header(header):
    assert len(read_table(delimited([header, ["张伟", "男", "不详", "一年"], *PEOPLE * 3]))) == 13


def test_a_unit_in_the_upper_header_row_is_kept():
    table = read_table(
        delimited([["名称", "用时（秒）", ""], ["名称", "接警", "救援"], ["甲", "120", "3分"], ["乙", "90", "200"]])
    )
    assert table.frame["救援(秒)"].tolist() == [180, 200]


def test_a_workbooks_padding_and_percentages_are_read_as_shown():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.add_worksheet("封面")
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["编号", "到位率"])
        sheet.write_column("B3", [7, 12], book.add_format({"num_format": "000000"}))
        sheet.write("C3", 0.855, book.add_format({"num_format": "0%"}))
        sheet.write("C4", 90)
    assert read_table(file.getvalue()).raw.to_numpy().tolist() == [["000007", "85.5%"], ["000012", "90"]]


@pytest.mark.parametrize("separator", ["，", " ", "   "])
def test_separators_typed_by_hand(separator):
    table = read_table("\n".join(map(separator.join, [HEADER, *PEOPLE])).encode("gb18030"))
    assert [list(table.columns), *table.raw.to_numpy().tolist()] == [HEADER, *PEOPLE]


@pytest.mark.parametrize("width", [5, 8, 18, 40])
@pytest.mark.parametrize("repeats", [0, 1])
def test_one_repeat_in_a_long_list_of_ids_is_found(width, repeats):
    ids = [f"{i:0{width}}" for i in range(12_000)]
    table = read_table("\n".join(["编号", *ids, *ids[5000:][:repeats]]).encode())
    assert table.columns["编号"].distinct == 12_000
    assert ("rows 5002/12002" in texts(table.notices)) == bool(repeats)


@pytest.mark.parametrize("form", [delimited, workbook])
def test_subtotals_with_no_label_are_known_by_their_sums(form):
    def total(figure):
        return ["", "", "", figure]

    others = [[f"{name}二", *rest] for name, *rest in PEOPLE[:3]]
    rows = [HEADER, *PEOPLE, total("10410"), *others, total("9510"), total("19920"), ["其中：女性", "", "", "6340"]]
    table = read_table(form(rows))
    assert (table.raw.to_numpy().tolist(), [row.row for row in table.set_aside]) == (PEOPLE + others, [6, 10, 11, 12])


def test_a_last_row_of_sums_is_a_total_even_if_it_is_as_full_as_the_others():
    figures = [["", "3", "10"], ["", "4", "20"], ["", "6", "40"], ["", "8", "70"]]
    table = read_table(delimited([["", "人数", "用时"], *figures, ["", "21", "140"]]))
    assert (len(table), [row.row for row in table.set_aside]) == (4, [6])
