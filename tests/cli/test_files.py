"""What every command does with the files that it reads and writes."""

import errno
import gzip
import json
import os
import shutil

import openpyxl
import pytest
from typer.testing import CliRunner

from pipelines.charges.files import open_cases
from pipelines.cli import common
from pipelines.cli.app import build
from pipelines.errors import UserError
from pipelines.storage.atomic import atomic_write
from pipelines.tables import read_table
from tests.helpers import MESSY
from tests.tables.forms import FILES, delimited, workbook

RISK, STANDARDS = FILES / "risk.mingjian", FILES / "standards.mingjian"
THEFT, FRAUD = "被告人王某趁店内无人，撬开收银台，窃取现金三千元。", "被告人李某虚构投资项目，骗取被害人现金五万元。"


def run(*arguments):
    return CliRunner().invoke(build(), list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def results(tmp_path):
    def results(key, *arguments):
        run(*arguments, "-o", tmp_path / "out.jsonl")
        return [json.loads(line)[key] for line in (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()]

    return results


@pytest.mark.parametrize(
    ("name", "grade"),
    [
        ("drill_clock_typed_in_excel.xlsx", "优"),
        ("drill_percent.xls", "优"),
        ("drill_fraction.csv", "优"),
        ("drill_seconds_square.csv", "优"),
        ("drill_seconds_format.xlsx", "优"),
        ("drill_days.csv", "差"),
    ],
)
def test_a_drill_is_graded_in_the_standards_units(name, grade, results):
    assert results("grade", "drill", "grade", STANDARDS, FILES / name) == [grade]


def test_years_get_the_same_scores_as_months(results, tmp_path):
    raw = read_table(FILES / "score_term_years_8.csv").raw.astype("str")
    raw["原判刑期"] = raw.pop("原判刑期(年)").astype(float) * 12
    raw.to_csv(tmp_path / "months.csv", index=False)
    in_years = results("probability", "risk", "score", RISK, FILES / "score_term_years_8.csv")
    assert in_years == results("probability", "risk", "score", RISK, tmp_path / "months.csv")


def test_the_user_chooses_between_two_columns(results):
    drill = ("drill", "grade", STANDARDS, FILES / "drill_two_same.csv")
    with pytest.raises(UserError, match=r"疏散时间\(标准\), 疏散时间\(实际\)"):
        results("grade", *drill)
    assert results("grade", *drill, "--column", "疏散时间=疏散时间(实际)") == ["差"]
    assert results("grade", *drill, "--column", "疏散时间=疏散时间(标准)") == ["优"]
    with pytest.raises(UserError, match=r"是否有前科\(家属\), 是否有前科\(本人\)"):
        results("level", "risk", "score", RISK, FILES / "score_two_priors_8.csv")


@pytest.mark.parametrize(
    ("name", "charges"),
    [
        ("cases_txt_commas.txt", ["盗窃", "诈骗", "危险驾驶"]),
        ("long_heading.xlsx", ["盗窃", "诈骗", "危险驾驶"]),
        ("cases_total_start.csv", ["盗窃", "盗窃", "走私、贩卖、运输、制造毒品", "诈骗"]),
    ],
)
def test_every_case_is_read_whole(name, charges, results):
    assert [found[0]["charge"] for found in results("candidates", "charge", "predict", FILES / name)] == charges


@pytest.mark.parametrize("command", [("risk", "score", RISK), ("impute",), ("charge", "predict")], ids=lambda c: c[0])
def test_a_hidden_column_is_never_shown_by_an_export(command, tmp_path):
    book = openpyxl.load_workbook(FILES / "score_hidden_rows_and_column.xlsx")
    for row, (facts, office) in enumerate([("案情", "司法所"), (THEFT, None), *[(FRAUD, "秘密所")] * 59], start=1):
        book.active.cell(row, 10, facts)
        book.active.cell(row, 11, office)
    book.active.column_dimensions["K"].hidden = True
    book.save(tmp_path / "in.xlsx")
    for form in ("xlsx", "csv", "jsonl"):
        run(*command, tmp_path / "in.xlsx", "-o", tmp_path / f"out.{form}")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet[1] if sheet.column_dimensions[cell.column_letter].hidden] == [
        "身份证号",
        "司法所",
    ]
    for form in ("csv", "jsonl"):
        text = (tmp_path / f"out.{form}").read_text(encoding="utf-8")
        assert (text.count("\n") >= 60, "11010119" in text, "秘密所" in text) == (True, False, False)


@pytest.mark.parametrize(
    ("lines", "columns"),
    [
        (["被告人王某趁店内无人,撬开收银台,窃取现金三千元", "被告人李某虚构投资项目,骗取被害人,现金五万元"], 1),
        (["被告人王某趁店内无人;撬开收银台;窃取现金三千元。", "被告人李某虚构投资项目;骗取现金五万元。"], 1),
        (["经审理查明的被告人主要犯罪事实及情节", THEFT, FRAUD], 1),
        (["被告人王某趁店内无人撬开收银台窃取现金三千元,盗窃", "被告人李某虚构投资项目骗取现金五万元,诈骗"], 2),
        (["案件基本描述,法院判决结果,所在地区", f"{THEFT},盗窃,东河", f"{FRAUD},诈骗,城关"], 3),
    ],
)
def test_a_list_of_cases_is_told_from_a_table(lines, columns):
    file = open_cases("\n".join(lines).encode())
    assert (len(file.head.rows), len(file.columns)) == (2, columns)


def test_several_bare_lists_lose_no_case(results):
    lists = [FILES / "cases_txt_commas.txt", "--also", FILES / "cases_txt_commas.txt"]
    assert len(results("charges", "charge", "predict", *lists)) == 6


def test_several_files_or_a_folder_are_one_table(tmp_path):
    folder = tmp_path / "townships"
    folder.mkdir()
    (folder / "东.csv.gz").write_bytes(gzip.compress(delimited([["案情"], [THEFT]])))
    (folder / "西.xlsx").write_bytes(workbook([["案情"], [FRAUD]]))
    (folder / "~$西.xlsx").write_bytes(b"lock")
    for files in ([folder], [folder / "东.csv.gz", "--also", folder / "西.xlsx"]):
        run("charge", "predict", *files, "-o", tmp_path / "out.csv")
        assert read_table(tmp_path / "out.csv").raw["source_sheet"].tolist() == ["东.csv.gz", "西.xlsx"]
        with pytest.raises(UserError, match="also an input"):
            run("impute", *files, "-o", folder / "西.xlsx")


@pytest.mark.parametrize(
    "command",
    [
        ("risk", "train", MESSY / "clean.csv", "--target", "是否有前科", "--positive", "是"),
        ("drill", "train", FILES / "drills_mixed_pct.csv", "--target", "评估等级"),
        ("drill", "standards", MESSY / "clean.csv"),
        ("charge", "train", FILES / "cases_total_start.csv"),
    ],
    ids=lambda command: " ".join(command[:2]),
)
def test_a_model_never_replaces_a_table(command, tmp_path):
    roster = shutil.copy(MESSY / "clean.csv", tmp_path / "other_roster.csv")
    with pytest.raises(UserError, match="another kind of file"):
        run(*command, "-o", roster)
    assert roster.read_bytes() == (MESSY / "clean.csv").read_bytes()


def test_only_a_model_replaces_a_model(tmp_path):
    model = shutil.copy(RISK, tmp_path / "model.csv")
    with pytest.raises(UserError, match="another kind of file"):
        common.write_bytes(model, b"PK a report")
    with pytest.raises(UserError, match="another kind of file"):
        run("impute", MESSY / "clean.csv", "-o", model)
    common.write_bytes(model, STANDARDS.read_bytes())
    assert model.read_bytes() == STANDARDS.read_bytes()


def test_a_protected_folder_is_refused_at_the_first_try(tmp_path, monkeypatch):
    tries = []

    def refuse(path, *_rest):
        tries.append(path)
        assert len(tries) == 1
        raise PermissionError(errno.EACCES, "Access is denied")

    with monkeypatch.context() as windows, pytest.raises(UserError, match="Access is denied"):
        windows.setattr(os, "open", refuse)
        windows.setattr("tempfile._os.name", "nt")
        with atomic_write(tmp_path / "out.csv"):
            pass
