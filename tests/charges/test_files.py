import csv
import gzip
import io
import json

import pandas as pd
import pytest

from pipelines.charges.batch import export, predict_file
from pipelines.charges.cases import facts_column, read_cases
from pipelines.charges.files import open_cases
from pipelines.errors import UserError
from pipelines.tables import Limits, ReadOptions, read_table
from pipelines.tables.write import to_bytes

TEXTS = [
    "公诉机关指控：林某某趁店员不备，窃取柜台里的现金二千元。",
    "经审理查明：顾某明知韩某是逃犯，仍为其提供住处，又骗取他人钱财。",
    "邵某醉酒后驾驶轿车，血液中酒精含量超过标准。",
]
LABELS = [("盗窃",), ("窝藏、包庇", "诈骗"), ("危险驾驶",)]
CELLS = ["盗窃罪", "窝藏、包庇罪；诈骗罪", "危险驾驶"]
RECORDS = [{"fact": t, "meta": {"accusation": list(c)}} for t, c in zip(TEXTS, LABELS, strict=True)]


def lines(records, end="\n", **options):
    return end.join(json.dumps(record, **options) for record in records) + end


def table(header, *columns, separator=","):
    return "\n".join(separator.join(row) for row in [*header, *zip(*columns, strict=True)])


FORMS = {
    "escaped": lines(RECORDS).encode(),
    "gzip": gzip.compress(lines(RECORDS, ensure_ascii=False).encode()),
    "bom and blank lines": lines(RECORDS, "\r\n\r\n", ensure_ascii=False).encode("utf-8-sig"),
    "fenced, with commas": ("```json\n# 案件\n" + lines(RECORDS, ",\n") + "```").encode(),
    "gbk lines": lines(RECORDS, ensure_ascii=False).encode("gbk"),
    "utf-16 lines": lines(RECORDS, ensure_ascii=False).encode("utf-16"),
    "gbk csv": table([("犯罪事实", "罪名")], TEXTS, CELLS).encode("gbk"),
    "gzip csv": gzip.compress(table([("Label", " FACT ")], CELLS, TEXTS).encode()),
    "no header": table([], TEXTS, CELLS, separator="\t").encode(),
    "odd names": table([("号", "结论", "经过")], "123", CELLS, TEXTS).encode(),
    "a column each": table(
        [("案情", "罪名1", "罪名2")], TEXTS, ["盗窃", "窝藏、包庇", "危险驾驶"], ["", "诈骗", ""]
    ).encode(),
    "xlsx": to_bytes(pd.DataFrame({"案情": TEXTS, "判决罪名": CELLS}), "xlsx"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_cases(form):
    cases = read_cases(open_cases(FORMS[form]))
    assert (cases.texts, cases.labels) == (TEXTS, LABELS)


def test_a_bare_list_of_cases_loses_none():
    file = open_cases("\n".join(TEXTS).encode())
    assert file.head.column(facts_column(file)) == TEXTS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lines(RECORDS).encode()[:-9], "Line 3 is not"),
        (gzip.compress(lines(RECORDS * 50).encode())[:-20], "cut short"),
        (json.dumps(RECORDS).encode(), "one JSON list"),
        (lines(RECORDS).encode() + b"[" * 100_000, "Line 4 is not"),
        (lines([RECORDS[0] | {"fact": "字" * 200_001}]).encode(), "Row 1 has a cell of more"),
        (table([("案情", "指控罪名", "判决罪名")], TEXTS, CELLS, CELLS).encode(), "not clear which column"),
        (table([("案情", "罪名")], TEXTS, ["不详"] * 3).encode(), "No row has both"),
        (b"name,age\nAnn,3\nBob,4\n", "No column holds case facts"),
    ],
    ids=range(8),
)
def test_bad_files_get_a_message_that_names_the_cause(data, message):
    with pytest.raises(UserError, match=message):
        read_cases(open_cases(data))


@pytest.mark.parametrize("content", [b"a,b\n" * 2**21, b'{"fact": "x"}' + (b" " * 2**16 + b"\n") * 99], ids="tj")
def test_a_small_file_cannot_unpack_past_the_limit(content):
    with pytest.raises(UserError, match="unpacks"):
        list(open_cases(gzip.compress(content, 1), ReadOptions(limits=Limits(unpacked_megabytes=1))).parts())


def test_rows_without_facts_or_charges_are_reported():
    data = table([("案情", "罪名")], [*TEXTS, ""], ["盗窃、诈骗", "", "盗窃", "盗窃"]).encode()
    cases = read_cases(open_cases(data))
    left_out, run_together = map(str, cases.notices)
    assert cases.rows == [2, 4]
    assert left_out.endswith("3, 5")
    assert "semicolon" in run_together


def test_no_crime_must_be_stated_and_a_grouping_is_left_out():
    file = open_cases(table([("案情", "罪名")], TEXTS * 2, ["盗窃", "无罪", "", "不详", "走私", "偷税罪"]).encode())
    assert read_cases(file).labels == [("盗窃",), (), ("逃税",)]
    assert read_cases(file, blank_is_no_crime=True).rows == [2, 3, 4, 7]
    records = [{"fact": TEXTS[0], "meta": {"accusation": value}} for value in (["盗窃"], [], None)]
    assert read_cases(open_cases(lines(records).encode())).labels == [("盗窃",), ()]


def run(model, data, form):
    file, output, steps = open_cases(data), io.BytesIO(), []
    facts = facts_column(file)
    counts = export(file, facts, predict_file(model, file, facts, steps.append), output, form)
    return output.getvalue(), counts, [step.done for step in steps]


def test_json_lines_come_out_in_order_with_their_own_fields(shipped):
    records = [{"id": i, "fact": [TEXTS[0], None, TEXTS[2]][i % 3], "charges": "mine"} for i in range(4500)]
    data, counts, progress = run(shipped, lines(records).encode(), "jsonl")
    rows = [json.loads(line) for line in data.splitlines()]
    assert [(row["id"], row["input_charges"]) for row in rows] == [(i, "mine") for i in range(4500)]
    assert [row["charges"] for row in rows] == [["盗窃"], [], ["危险驾驶"]] * 1500
    chances = [candidate["probability"] for candidate in rows[0]["candidates"]]
    assert chances == sorted(chances, reverse=True)
    assert "too short" in rows[1]["abstained"]
    assert ["80 mg" in caution for caution in rows[2]["cautions"]] == [True]
    assert (counts.rows, counts.abstained, counts.charges["盗窃"]) == (4500, 1500, 1500)
    assert len(progress) == 3
    assert progress == sorted(progress)


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_tables_keep_their_cells_as_typed(shipped, form):
    data, _, _ = run(shipped, table([("案号", "案情")], ["007", "008", "009"], TEXTS).encode(), form)
    written = read_table(data).raw
    assert written["案号"].tolist() == ["007", "008", "009"]
    assert written["案情"].tolist() == TEXTS
    assert written.iloc[2][["Likely charges", "Criminal Law"]].tolist() == ["危险驾驶罪", "Article 133-1"]


def test_a_field_that_first_appears_late_is_kept_and_stays_text(shipped):
    records = [{"fact": "无"}] * 2100 + [{"fact": TEXTS[0] + "\ud800", "note": "=1+1"}]
    data, _, _ = run(shipped, lines(records).encode(), "csv")
    assert list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))[-1]["note"] == "'=1+1"
