import csv
import datetime as dt
import errno
import io
import json
import os
import pickle
import tempfile
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.errors import UserError
from pipelines.tables import ReadOptions, read_table
from pipelines.tables.finding import read_grids
from pipelines.tables.write import save, to_bytes, to_marked_xlsx, to_workbook, with_columns
from tests.helpers import MESSY
from tests.tables.forms import FILES, written


def csv_rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def sheet_of(data):
    return openpyxl.load_workbook(io.BytesIO(data)).active


def xlsx_rows(data):
    return [list(row) for row in sheet_of(data).values]


def test_csv_defuses_formulas_and_leaves_negative_numbers():
    frame = pd.DataFrame({"=h": ["=1+1", "@SUM(1)", "+cmd|x", "-2+3", " =1", "-5", "-1.5万", "-", "007"]})
    assert [row[0] for row in csv_rows(to_bytes(frame, "csv"))] == [
        "'=h", "'=1+1", "'@SUM(1)", "'+cmd|x", "'-2+3", "' =1", "-5", "-1.5万", "-", "007",
    ]  # fmt: skip


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers():
    frame = pd.DataFrame(
        {
            "编号": ["1", "2", "3"],
            "a": ["=1+1", "<r>x</r>", "http://x.invalid"],
            "b": ["-5", "2.5", "999999197003151008"],
        }
    )
    data = to_bytes(frame, "xlsx")
    assert xlsx_rows(data)[1:] == [
        ["1", "=1+1", -5],
        ["2", "<r>x</r>", 2.5],
        ["3", "http://x.invalid", "999999197003151008"],
    ]
    sheet = zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet
    assert b"hyperlink" not in sheet


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_an_export_reads_back_as_typed(form):
    raw = read_table(MESSY / "same" / "typed-numbers.csv").raw
    assert read_table(to_bytes(raw, form)).raw.astype("str").equals(raw.astype("str"))


@given(
    st.lists(
        st.tuples(st.text("a,\"\n 中'", max_size=5), st.floats(allow_nan=False, allow_infinity=False)),
        min_size=1,
        max_size=8,
    )
)
def test_any_text_and_number_survive(rows):
    frame = pd.DataFrame(rows, columns=["text", "number"])
    assert [(text, float(number)) for text, number in csv_rows(to_bytes(frame, "csv"))[1:]] == rows
    assert [tuple(json.loads(line).values()) for line in to_bytes(frame, "jsonl").splitlines()] == rows


def test_a_long_table_in_several_frames_is_written_in_order():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {name: random.choice(["甲", "b,c", ""], 25_000) for name in "abcdefghij"} | {"n": np.arange(25_000)}
    )
    assert csv_rows(to_bytes([frame[:24_000], frame[24_000:]], "csv")) == [
        list(frame),
        *frame.astype(str).to_numpy().tolist(),
    ]


def test_json_lines_keep_lists_and_nulls():
    frame = pd.DataFrame({"a": [[{"x": 1}, {"x": "y"}], []], "b": [np.nan, 0.5]})
    assert [json.loads(line) for line in to_bytes(frame, "jsonl").splitlines()] == [
        {"a": [{"x": 1}, {"x": "y"}], "b": None},
        {"a": [], "b": 0.5},
    ]


def test_our_columns_never_replace_the_users():
    assert list(with_columns(pd.DataFrame({"level": [1]}), pd.DataFrame({"level": [2]}))) == ["level", "level_2"]


def test_filled_cells_are_highlighted():
    frame = pd.DataFrame({"a": ["x", "y", "y"], "b": ["1", "2", "2"]})
    sheet = sheet_of(to_marked_xlsx(frame, pd.DataFrame({"a": [False, True, False], "b": [False, False, True]})))
    assert [cell.coordinate for row in sheet["A2:B4"] for cell in row if cell.fill.patternType] == ["A3", "B4"]
    assert sheet["B4"].value == 2


@pytest.mark.parametrize(
    ("typed", "value", "code"),
    [
        ("2024-03-15", dt.datetime(2024, 3, 15), "yyyy-mm-dd"),
        ("2024/3/5", dt.datetime(2024, 3, 5), "yyyy/m/d"),
        ("2024年3月5日", dt.datetime(2024, 3, 5), 'yyyy"年"m"月"d"日"'),
        ("2024-02-30", "2024-02-30", "@"),
        ("85.5%", 0.855, "0.0%"),
        ("3.50", 3.5, "0.00"),
        ("1,800", 1800, "#,##0"),
        ("007", "007", "@"),
        ("1e5", "1e5", "@"),
        ("26岁", "26岁", "@"),
    ],
)
def test_a_typed_date_or_number_is_stored_as_one_and_shown_as_typed(typed, value, code):
    cell = sheet_of(to_bytes(pd.DataFrame({"x": [typed]}), "xlsx"))["A2"]
    assert (cell.value, cell.number_format) == (value, code)


def test_a_workbooks_cells_go_out_as_they_came_in():
    def fill(book, sheet):
        sheet.write_row(0, 0, ["编号", "代码", "用时", "日期"])
        for row in (1, 2):
            sheet.write(row, 0, row, book.add_format({"num_format": "0000"}))
            sheet.write_string(row, 1, "12")
            sheet.write(row, 2, 200, book.add_format({"num_format": '0"秒"'}))
            sheet.write(row, 3, dt.date(2024, 3, row), book.add_format({"num_format": "yyyy.m.d"}))

    own = written(fill)
    export = sheet_of(to_bytes(read_table(own).raw.take([0, 1]), "xlsx"))
    assert list(export.values) == list(sheet_of(own).values)
    assert [cell.number_format for cell in export[2]] == ["0000", "@", '0"秒"', "yyyy.m.d"]
    assert (export.freeze_panes, export.auto_filter.ref) == ("A2", "A1:D3")
    assert export.column_dimensions["D"].width > len("2024-03-01")


@settings(max_examples=20)
@given(st.lists(st.text('a<&"\r\n\t\x01 中_x0A=😀', min_size=1, max_size=8), min_size=1, max_size=6))
def test_any_text_survives_xlsx(cells):
    frames = [pd.DataFrame({"n": "x", "text": part}) for part in (cells, cells * 2)]
    (grid,) = read_grids(to_bytes(frames, "xlsx"), ReadOptions())
    assert grid.columns[1].to_arrow().to_pylist()[1:] == cells * 3


@pytest.mark.parametrize(
    "change",
    [
        lambda raw: raw.copy().iloc[:3],
        lambda raw: raw.take([2, 1]).reset_index(drop=True),
        lambda raw: raw.drop(columns="性别").rename(columns=str).assign(x=1),
        lambda raw: raw[raw.index > 30][["编号", "身份证号"]],
        lambda raw: pickle.loads(pickle.dumps(raw)),
    ],
)
def test_a_hidden_column_stays_hidden_whatever_is_selected(change):
    header = csv_rows(to_bytes(change(read_table(FILES / "score_hidden_rows_and_column.xlsx").raw), "csv"))[0]
    assert ("编号" in header, "身份证号" in header) == (True, False)


def test_an_export_of_some_rows_holds_nothing_of_the_others():
    raw = read_table("姓名,罪名\n甲,盗窃\n甲,盗窃\n秘密,诈骗\n秘密,诈骗\n".encode()).raw
    with zipfile.ZipFile(io.BytesIO(to_bytes(raw[:2], "xlsx"))) as archive:
        content = b"".join(map(archive.read, archive.namelist())).decode()
    assert ("盗窃" in content, "秘密" in content) == (True, False)


def test_sheets_get_names_that_excel_allows():
    frame = pd.DataFrame({"a": [1]})
    sheets = {"甲/乙": frame, "甲:乙": frame[:0], "x" * 40: [], "'<&>": [frame, frame]}
    book = openpyxl.load_workbook(io.BytesIO(to_workbook(sheets)))
    assert [(sheet.title, len(list(sheet.values))) for sheet in book] == [
        ("甲 乙", 2), ("甲 乙 (2)", 1), ("x" * 31, 0), ("<&>", 3),
    ]  # fmt: skip


def test_a_download_needs_no_folder_to_write_in(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    assert len(xlsx_rows(to_bytes(pd.DataFrame({"a": range(3)}), "xlsx"))) == 4


@pytest.mark.parametrize("form", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("room", [0, 1500, 6000])
def test_a_full_disk_is_named_and_leaves_nothing(form, room, monkeypatch, tmp_path):
    class Small(io.FileIO):
        def write(self, data):
            if self.tell() + len(data) > room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    monkeypatch.setattr(os, "fdopen", Small)
    with pytest.raises(UserError, match="No space left"):
        save(pd.DataFrame({"a": range(5000)}), tmp_path / f"out.{form}")
    assert list(tmp_path.iterdir()) == []


def test_json_that_is_already_encoded_is_written_as_it_is():
    frame = pd.DataFrame({"a": pd.arrays.ArrowExtensionArray(pa.array(['[{"x": 1}]', None], pa.json_()))})
    assert to_bytes(frame, "jsonl") == b'{"a": [{"x": 1}]}\n{"a": null}\n'


def test_a_failed_export_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.xlsx"
    path.write_bytes(b"old")
    with pytest.raises(UserError, match="too long for an XLSX cell"):
        save(pd.DataFrame({"a": ["x" * 40_000]}), path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("out.xlsx", b"old")]
