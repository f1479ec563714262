import csv
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.errors import UserError
from pipelines.tables import read_table
from pipelines.tables.write import save, to_bytes, to_marked_xlsx, with_columns
from tests.helpers import MESSY


def csv_rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def xlsx_rows(data):
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data)).active.values]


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
    frame = pd.DataFrame({"a": ["x", "y"]})
    sheet = zipfile.ZipFile(io.BytesIO(to_marked_xlsx(frame, frame == "y"))).read("xl/worksheets/sheet1.xml")
    assert b'<c r="A3" s=' in sheet
    assert b'<c r="A2" s=' not in sheet


def test_a_failed_export_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.xlsx"
    path.write_bytes(b"old")
    with pytest.raises(UserError, match="too long for an XLSX cell"):
        save(pd.DataFrame({"a": ["x" * 40_000]}), path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("out.xlsx", b"old")]
