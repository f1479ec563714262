import datetime as dt
import io
import re
import zipfile

import numpy as np
import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.errors import UserError
from pipelines.tables import Limits, ReadOptions, read_table
from pipelines.tables.finding import read_grids
from pipelines.tables.formats import number_format
from pipelines.tables.readers import tags
from tests.helpers import texts
from tests.tables.forms import FILES, workbook, written

SHOWN = [
    (7, "00000", "00007"),
    (7, '"J"0000', "J0007"),
    (0.855, "0%", "85.5%"),
    (0.07, "0.00%;[Red]-0.00%", "7.00%"),
    (98, '0"%"', "98%"),
    (200, '0"秒"', "200秒"),
    (200, "0\\秒", "200秒"),
    (1.5, 'General"小时"', "1.5小时"),
    (120, '#,##0.00"万元"', "120.00万元"),
    (123456, '0!.0,"万"', "123456"),
    (123456, '#,##0,"千元"', "123456"),
    (-1800.5, '"¥"#,##0.00;[Red]\\-"¥"#,##0.00', "-1800.50"),
    (1800, '_ * #,##0_ ;_ * \\-#,##0_ ;_ * "-"_ ;_ @_ ', "1800"),
    (1800, "[$-804]0_);[Red]\\(0\\)", "1800"),
    (3.14159, "0.0", "3.14159"),
    (12345, "0.00E+00", "12345"),
    (2, '[=1]"男";[=2]"女"', "女"),
    (13800000001, "General", "13800000001"),
    (1e-7, "General", "1E-07"),
    (45366, 'yyyy"年"m"月"d"日"', "2024-03-15"),
    (45366, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2024-03-15"),
    (45366.5, "yyyy/m/d h:mm", "2024-03-15 12:00:00"),
    (1975, "yyyy-mm-dd", "1975"),
    (19750312, "yyyy-mm-dd", "19750312"),
    (3.5 / 24, "h:mm", "3:30"),
    (3.5 / 24, "h:mm;@", "3:30"),
    (3.5 / 1440, "h:mm", "00:03:30"),
    (3.5 / 1440, "mm:ss", "00:03:30"),
    (3.5 / 24, 'h"时"mm"分"', "03:30:00"),
    (25.5 / 24, "[h]:mm:ss", "25:30:00"),
]


def cells_of(data, **options):
    (grid,) = read_grids(data, ReadOptions(**options))
    return grid.rows(np.arange(len(grid.row_numbers)))


def old_workbook(fill):
    book, file = xlwt.Workbook(), io.BytesIO()
    fill(book, book.add_sheet("名单"))
    book.save(file)
    return file.getvalue()


def rewritten(data, change, part="xl/worksheets/sheet1.xml"):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name).decode()) if re.fullmatch(part, name) else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize(("value", "code", "shown"), SHOWN)
def test_a_number_is_read_as_its_format_shows_it(value, code, shown):
    assert number_format(code).show(np.array([value], float)).to_pylist() == [shown]


def test_xlsx_and_xls_apply_each_cells_own_format():
    def new(book, sheet):
        for row, (value, code, _shown) in enumerate(SHOWN):
            sheet.write(row, 0, value, book.add_format({"num_format": code}))

    def old(_book, sheet):
        for row, (value, code, _shown) in enumerate(SHOWN):
            sheet.write(row, 0, value, xlwt.easyxf(num_format_str=code))

    assert cells_of(written(new)) == cells_of(old_workbook(old)) == [[shown] for *_rest, shown in SHOWN]


cell = st.one_of(
    st.text("ab 中<&>\"'_x0\n", max_size=6),
    st.integers(-(10**12), 10**12),
    st.integers(-(10**6), 10**6).map(lambda cents: cents / 100),
    st.booleans(),
)


@settings(max_examples=25)
@given(st.lists(st.lists(cell, min_size=3, max_size=3), min_size=1, max_size=5))
def test_any_cells_are_read_as_two_other_libraries_wrote_them(rows):
    rows = [["x", *row] for row in [["a", "b", "c"], *rows]]

    def old(_book, sheet):
        for number, row in enumerate(rows):
            for place, value in enumerate(row):
                sheet.write(number, place, value)

    expected = [[c if isinstance(c, str) else str(c).upper().removesuffix(".0") for c in row] for row in rows]
    for data in (workbook(rows), old_workbook(old)):
        (grid,) = read_grids(data, ReadOptions())
        assert [list(row) for row in zip(*(c.to_arrow().to_pylist() for c in grid.columns), strict=True)] == expected


ROWS = [["姓名", "年龄", "备注"], *([f"某{i}", 20 + i, "a<b" if i % 2 else "无"] for i in range(40))]
OTHER_WRITERS = {
    "prefixed tags": lambda xml: re.sub(r"<(/?)(?=[a-z])", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    "no addresses": lambda xml: re.sub(r' r="\w+"', "", xml),
    "address last": lambda xml: re.sub(r'<(c|row)( r="\w+")([^>/]*)', r"<\1\3\2", xml),
    "single quotes": lambda xml: xml.replace('"', "'"),
    "indented": lambda xml: re.sub(r"<(c|row|v|si)\b", r"\n  <\1", xml),
    "comments": lambda xml: xml.replace("</row>", "<!-- <c r='A1'><v>9</v></c> --></row>"),
    "cdata": lambda xml: xml.replace("a&lt;b", "<![CDATA[a<b]]>"),
    "runs and phonetics": lambda xml: xml.replace(
        "<t>姓名</t>", '<r><rPr><b/></rPr><t>姓</t></r><r><t xml:space="preserve">名</t></r><rPh><t>xing</t></rPh>'
    ),
}


@pytest.mark.parametrize("writer", OTHER_WRITERS)
@pytest.mark.parametrize("block", [300, 2**21])
def test_xml_as_other_programs_write_it(writer, block, monkeypatch):
    monkeypatch.setattr(tags, "_BLOCK_BYTES", block)
    data = rewritten(workbook(ROWS), OTHER_WRITERS[writer], r"xl/(worksheets/sheet1|sharedStrings)\.xml")
    assert cells_of(data) == [list(map(str, row)) for row in ROWS]


def test_text_in_a_cell_that_claims_to_be_a_number():
    data = rewritten(workbook([["a", "b"], [1, 2]]), lambda xml: xml.replace("<v>2</v>", "<v>不详</v>"))
    assert cells_of(data)[1] == ["1", "不详"]


def test_dates_counted_from_1904():
    def fill(book, sheet):
        sheet.write_row(0, 0, [dt.date(2024, 3, 15), 45366])

    assert cells_of(written(fill, date_1904=True)) == [["2024-03-15", "45366"]]


def test_hidden_rows_are_read_and_named_or_else_skipped():
    table = read_table(FILES / "score_hidden_rows_and_column.xlsx")
    assert len(table) == 60
    assert "45 rows are hidden" in texts(table.notices)
    assert "hidden columns were read: 身份证号" in texts(table.notices)
    assert len(read_table(FILES / "score_hidden_rows_and_column.xlsx", ReadOptions(skip_hidden_rows=True))) == 15


def test_xls_tells_what_is_hidden_and_merged():
    def fill(_book, sheet):
        for number, row in enumerate([["姓名", "年龄"], ["甲", 19], ["乙", 26], ["丙", 33]]):
            sheet.write(number, 1, row[0])
            sheet.write(number, 2, row[1])
        sheet.write(0, 0, "司法所")
        sheet.write_merge(1, 3, 0, 0, "城关")
        sheet.row(2).hidden = sheet.col(2).hidden = True

    table = read_table(old_workbook(fill), ReadOptions(skip_hidden_rows=True))
    assert table.raw.to_numpy().tolist() == [["城关", "甲", "19"], ["城关", "丙", "33"]]
    assert [name for name, column in table.columns.items() if column.cells.look.hidden] == ["年龄"]


def test_a_formulas_text_result_in_xls():
    book = xlwt.Workbook()
    book.add_sheet("a").write(0, 0, xlwt.Formula("1"))
    stream = book.get_biff_data()
    result = stream.index(b"\x03\0\0\0\0\0\xff\xff")
    end = result - 6 + int.from_bytes(stream[result - 8 : result - 6], "little")
    text = b"\x07\x02\x05\0\x03\0\x01" + "甲".encode("utf-16-le") + b"\x3c\0\x03\0\0ab"
    assert cells_of(stream[:result] + b"\0" + stream[result + 1 : end] + text + stream[end:]) == [["甲ab"]]


def test_a_person_merged_over_two_rows_is_one_person():
    rows = [["姓名", "年龄"], ["甲", 19], [], ["乙", 26], []]
    assert read_table(workbook(rows, merged=["A2:A3", "B2:B3", "A4:A5", "B4:B5"])).frame["姓名"].tolist() == [
        "甲",
        "乙",
    ]


@pytest.mark.parametrize(("results", "unsaved"), [((0, 0), True), ((20, 0), False)])
def test_formulas_with_no_result_are_named_and_never_read_as_zero(results, unsaved):
    def fill(_book, sheet):
        sheet.write_column(0, 0, ["姓名", "甲", "乙"])
        sheet.write(0, 1, "年龄")
        for row, result in enumerate(results, start=1):
            sheet.write_formula(row, 1, "=2024-2004", None, result)

    table = read_table(written(fill))
    assert table.raw["年龄"].tolist() == (["", ""] if unsaved else ["20", "0"])
    assert ("no saved result, so they count as blank (B2, B3)" in texts(table.notices)) == unsaved
    assert "8 cells hold a formula" in texts(read_table(FILES / "formulas_uncached.xlsx").notices)


def test_excel_2003_xml():
    assert read_table(FILES / "excel_2003_xml.xls").raw.iloc[1].tolist() == ["001", "21", "盗窃"]
    head = "".join(f'<Cell><Data ss:Type="String">{name}</Data></Cell>' for name in ("司法所", "日期", "到位率"))
    xml = f"""<?xml version="1.0" encoding="GBK"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
    xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Styles><Style ss:ID="p"><NumberFormat ss:Format="0%"/>
    </Style></Styles><Worksheet ss:Name="演练名单"><Table><Column ss:Index="2" ss:Hidden="1"/><Row>{head}</Row>
    <Row><Cell ss:MergeDown="1"><Data ss:Type="String">城关</Data></Cell>
    <Cell><Data ss:Type="DateTime">2024-03-15T00:00:00.000</Data></Cell><Cell ss:Formula="=1"/></Row>
    <Row><Cell ss:Index="3" ss:StyleID="p"><Data ss:Type="Number">0.98</Data></Cell></Row>
    </Table></Worksheet></Workbook>"""
    table = read_table(xml.encode("gb18030"))
    assert table.raw.to_numpy().tolist() == [["城关", "2024-03-15", ""], ["城关", "", "98%"]]
    assert "hidden columns were read: 日期" in texts(table.notices)
    assert "(C2)" in texts(table.notices)
    with pytest.raises(UserError, match="cut short"):
        read_table(xml[:-40].encode())


def test_every_page_of_a_web_export_is_read():
    assert len(read_table(FILES / "html_two_pages.xls")) == 60
    table = read_table(FILES / "html_br.xls")
    assert table.frame["刑期"].tolist() == pytest.approx([np.nan, 8, 6], nan_ok=True)
    assert "row 2: 6 / 12" in texts(table.notices)


def test_a_web_export_with_its_header_apart_and_its_unit_outside():
    page = (
        "<html><body><table><tr><td><p>单位：万元</p><table><tr><th>名称</th><th>损失</th></tr></table>"
        "<table><tr><td>甲</td><td>6<br>120</td></tr><tr><td>乙</td><td>8</td></tr><tr><td>丙</td><td>9</td></tr>"
        "</table></td></tr></table></body></html>"
    )
    table = read_table(page.encode())
    assert table.frame["损失"].tolist() == pytest.approx([np.nan, 8, 9], nan_ok=True)
    assert table.columns["损失"].spec.unit == "万元"


@pytest.mark.parametrize(("name", "row"), [("stray_cell_CW1048576.xlsx", 1048576), ("stray_cell_IV65536.xls", 65536)])
def test_a_stray_cell_in_a_far_corner_takes_no_room(name, row):
    table = read_table(FILES / name, ReadOptions(limits=Limits(rows=10, columns=3)))
    assert (list(table.columns), [aside.row for aside in table.set_aside]) == (["a", "b"], [row])


@pytest.mark.parametrize("shape", [(400, 1), (1, 400)], ids=["down", "across"])
def test_one_long_text_repeated_is_refused_before_it_is_copied(shape):
    data = workbook([["案" * 30_000] * shape[1]] * shape[0])
    with pytest.raises(UserError, match="unpacks to 34 MB"):
        read_table(data, ReadOptions(limits=Limits(unpacked_megabytes=16)))


@settings(max_examples=60)
@given(st.sampled_from(["xls", "xlsx"]), st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=3))
def test_a_damaged_workbook_is_read_or_refused_but_never_crashes(form, changes):
    def damage(data):
        data = bytearray(data)
        for place, byte in changes:
            data[int(place * len(data))] = byte
        return bytes(data)

    data = damage((FILES / "padded_ids.xls").read_bytes())
    if form == "xlsx":
        data = rewritten((FILES / "year_only.xlsx").read_bytes(), lambda xml: damage(xml.encode()))
    try:
        assert 0 < len(read_table(data)) <= 13
    except UserError:
        assert changes


def test_a_workbook_that_openpyxl_wrote():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.iso_dates = True
    book.active.append(["日期", "用时", "是否"])
    book.active.append([dt.datetime(2024, 3, 15), dt.time(0, 3, 30), False])
    book.save(file)
    assert read_table(file.getvalue()).raw.iloc[0].tolist() == ["2024-03-15", "00:03:30", "FALSE"]


def test_other_kinds_of_workbook_are_refused_by_name():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    with pytest.raises(UserError, match="ODS and XLSB"):
        read_table(file.getvalue())
