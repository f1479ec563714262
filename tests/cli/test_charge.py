import json
import subprocess
import sys
from pathlib import Path

import docx
import pytest
from typer.testing import CliRunner

from pipelines.charges.samples import SAMPLE
from pipelines.cli.charge import app
from pipelines.errors import UserError

THEFT = "林某某翻窗进入室内，窃取现金二千元。"


def charge(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def cases(tmp_path):
    path = tmp_path / "cases.csv"
    path.write_bytes(b"".join(SAMPLE.read_bytes().splitlines(keepends=True)[:81]))
    return path


@pytest.mark.usefixtures("one_network")
def test_train_then_predict_and_evaluate(cases, tmp_path):
    model, out = tmp_path / "model", tmp_path / "out.jsonl"
    trained = charge("train", cases, "-o", model, "--json", "--folds", 2)
    report = json.loads(trained.stdout)
    assert report["split"] == {"training": 68, "validation": 8, "test": 4}
    assert "synthetic" in trained.stderr
    assert any(one["f1"] is None for one in report["test"]["per_charge"])
    charge("predict", cases, "-o", out, "--model", model)
    rows = [json.loads(line) for line in out.read_text(encoding="utf-8").splitlines()]
    assert [row["案号"] for row in rows] == [f"示例{n:04}" for n in range(1, 81)]
    assert set(rows[0]["candidates"][0]) == {"charge", "probability"}
    assert rows[0]["charges"][0] == rows[0]["罪名"].removesuffix("罪")
    assert json.loads(charge("evaluate", cases, "--model", model, "--json").stdout)["micro_f1"] > 0.9


def test_a_text_gets_its_charge_article_and_evidence():
    printed = charge("predict", "--text", THEFT).stdout
    assert printed.startswith("盗窃罪")
    assert "Article 264" in printed
    assert "“窃取现金二千元”" in printed
    assert json.loads(charge("predict", "--text", THEFT, "--json").stdout)["charges"] == ["盗窃"]


def test_an_abstention_is_an_answer_and_not_an_error():
    result = charge("predict", "--text", "Preheat the oven and mix the flour.")
    assert result.exit_code == 0
    assert "not in Chinese" in result.stdout


def test_evaluate_names_the_charges_that_the_model_cannot_know(tmp_path):
    path = tmp_path / "new.csv"
    path.write_text(f"案情,罪名\n{THEFT},盗窃罪\n张某暴力袭击正在执勤的民警,甲类\n", encoding="utf-8")
    result = charge("evaluate", path)
    assert "misses them: 甲类" in result.stderr
    assert "0.500" in result.stdout


def test_evaluate_counts_the_cases_with_no_charge_that_were_given_one(tmp_path):
    path = tmp_path / "none.csv"
    path.write_text(f"案情,罪名\n{THEFT},\n房东不退押金，我想起诉他。,\n", encoding="utf-8")
    assert "Of 2 cases with no charge, 1 were given one." in charge("evaluate", path).stdout
    report = json.loads(charge("evaluate", path, "--json").stdout)
    assert (report["no_charge"], report["score"]) == ({"cases": 2, "given_a_charge": 1}, None)


def test_cases_are_added_to_the_shipped_model(cases, tmp_path):
    report = json.loads(charge("train", cases, "-o", tmp_path / "model", "--add", "--json").stdout)
    assert (len(report["charges"]), report["test"]["cases"]) == (483, 12)
    assert report["test"]["score"] >= report["before"]["score"]


def test_a_text_gets_similar_cases_and_a_word_note(cases, tmp_path):
    text, note = "他以三百元的价格向他人贩卖冰毒一包。", tmp_path / "note.docx"
    printed = charge("predict", "--text", text, "--similar", cases, "--report", note).stdout
    assert printed.startswith("贩卖毒品罪（走私、贩卖、运输、制造毒品罪）")
    assert "Similar: row" in printed
    written = docx.Document(note).element.xml
    assert all(part in written for part in (text, "贩卖毒品罪", "Article 347", "no substitute"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict", "either a FILE"),
        ("predict {cases}", "either a FILE"),
        ("predict {cases} -o {folder}/out.csv --text 案情", "either a FILE"),
        ("predict {cases} -o {folder}/out.csv --similar {cases}", "for one case"),
        ("train {cases} -o {folder}/model --add --method mlp", "only to the shipped"),
        ("predict {cases} -o {cases}", "also an input"),
        ("predict {cases} -o {folder}/out.pdf", "must end in"),
        ("predict {cases} -o {folder}/out.csv --text-column 经过", "no column named 经过"),
        ("predict --text 案情 --model {cases}", "not a Mingjian model"),
        ("train {cases} -o {folder}/model --charge-column 来源 --text-column 案号", "No row has both"),
        ("train {cases} -o {folder}/absent/model", "Cannot write"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cases, arguments, message):
    with pytest.raises(UserError, match=message):
        charge(*(word.format(cases=cases, folder=cases.parent) for word in arguments.split()))
    assert list(cases.parent.iterdir()) == [cases]


def test_a_bad_line_far_down_leaves_the_earlier_output_alone(tmp_path):
    source, out = tmp_path / "cases.jsonl", tmp_path / "out.csv"
    source.write_text('{"fact": "x"}\n' * 2500 + "{oops\n")
    out.write_text("earlier")
    with pytest.raises(UserError, match="Line 2501"):
        charge("predict", source, "-o", out)
    assert out.read_text() == "earlier"


def test_help_loads_no_heavy_library():
    code = "import sys, pipelines.cli.charge; assert not {'numpy', 'pandas', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
