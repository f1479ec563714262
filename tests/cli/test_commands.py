import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from pipelines.cli.app import build
from pipelines.risk.sample import sample_roster
from pipelines.tables import read_table
from pipelines.tables.write import save
from tests.helpers import MESSY, word_text


def run(*arguments):
    return CliRunner().invoke(build(), list(map(str, arguments)), catch_exceptions=False)


def program(*arguments, options=()):
    return subprocess.run(
        [sys.executable, *options, "-m", "dashboard", *map(str, arguments)], capture_output=True, encoding="utf-8"
    )


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_inspect_prints_the_result_and_its_notices_apart():
    done = program("inspect", MESSY / "notice" / "typo-in-number.csv", "--json")
    assert json.loads(done.stdout)["columns"][4] == {
        "name": "年龄",
        "kind": "number",
        "missing": 2,
        "distinct": 22,
        "min": 19,
        "max": 61,
    }
    assert "row 12: 3o" in done.stderr
    assert "gb18030" in run("inspect", MESSY / "same" / "gbk.csv").stdout


def test_impute(tmp_path):
    run("impute", MESSY / "clean.csv", "-o", tmp_path / "out.xlsx")
    filled = read_table(tmp_path / "out.xlsx")
    assert not filled.frame.isna().any(axis=None)
    assert filled.raw.iloc[4, [0, 2, 4]].tolist() == ["005", "99999919740315104X", "39"]


@pytest.mark.parametrize("method", ["tree", "scorecard"])
def test_risk_train_and_score(tmp_path, method):
    roster, model = tmp_path / "roster.csv", tmp_path / "model"
    save(sample_roster(800), roster)
    options = ["--method", method, "--ignore", "性别", "--json", "--report", tmp_path / "r.docx"]
    trained = json.loads(
        run("risk", "train", roster, "--target", "SFZFZ", "--positive", "是", "-o", model, *options).stdout
    )
    assert (trained["method"], "leaves" in trained, "NL" in trained["features"]) == (method, method == "tree", True)
    assert trained["excluded"]["XB"] == "left out at your request"
    assert "Group audit: Sex" in word_text((tmp_path / "r.docx").read_bytes())
    for name in ("out.jsonl", "out.csv"):
        run("risk", "score", model, roster, "-o", tmp_path / name)
    scored, table = lines(tmp_path / "out.jsonl"), read_table(tmp_path / "out.csv")
    assert {row["level"] for row in scored} == {"low", "medium", "high"}
    assert [row["probability"] for row in scored] == table.frame["probability"].tolist()
    assert ["; ".join(row["reasons"]) for row in scored] == table.raw["reasons"].tolist()
    assert table.raw.iloc[:, :24].astype("str").equals(read_table(roster).raw.astype("str"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["inspect", "absent.csv"], "Cannot open"),
        (["impute", MESSY / "clean.csv", "-o", "{tmp}/out.pdf"], "must end in"),
        (["impute", MESSY / "clean.csv", "-o", MESSY / "clean.csv"], "also an input"),
        (["impute", MESSY / "clean.csv", "-o", "{tmp}/absent/out.csv"], "Cannot write"),
        (["risk", "score", MESSY / "clean.csv", MESSY / "clean.csv", "-o", "{tmp}/out.csv"], "not a Mingjian model"),
        (["serve", "--host", "0.0.0.0"], "add --demo"),
    ],
)
def test_a_mistake_gives_one_message_and_no_output(tmp_path, arguments, cause):
    done = program(*(str(argument).replace("{tmp}", str(tmp_path)) for argument in arguments))
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_help_loads_no_heavy_library():
    done = program("--help", options=["-X", "importtime"])
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert all(command in done.stdout for command in ("serve", "inspect", "impute", "risk", "drill", "charge"))
    assert not loaded & {"numpy", "pandas", "pyarrow", "streamlit", "sklearn", "torch"}


def test_a_kind_and_a_missing_code_can_be_given():
    done = run("inspect", MESSY / "clean.csv", "--kind", "矫正期限=category", "--missing", "年龄=19", "--json")
    columns = {column["name"]: column for column in json.loads(done.stdout)["columns"]}
    assert (columns["矫正期限"]["kind"], columns["年龄"]["missing"]) == ("category", 2)
