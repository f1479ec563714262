import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from assets import ASSETS
from pipelines.cli.risk import app
from pipelines.errors import UserError
from pipelines.risk.sample import sample_roster
from pipelines.tables.write import save
from tests.helpers import word_text

SCALE = ASSETS / "risk" / "example-scale.csv"


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def scored(folder, model):
    run("score", folder / model, folder / "roster.xlsx", "-o", folder / "out.jsonl")
    return pd.read_json(folder / "out.jsonl", lines=True)


def test_from_a_scale_to_scores_a_check_and_new_levels(tmp_path):
    roster = sample_roster(500)
    save(roster, tmp_path / "roster.xlsx")
    made = run("scale", SCALE, "-o", tmp_path / "scale", "--levels", "宽管，普管，严管", "--cuts", "4,9")
    assert "普管 from 4, 严管 from 9" in made.stdout
    before = scored(tmp_path, "scale")
    assert before["probability"].isna().all()
    assert set(before["level"].dropna()) == {"宽管", "普管", "严管"}

    outputs = ["-o", tmp_path / "checked", "--report", tmp_path / "check.docx", "--json"]
    done = run(
        "check", tmp_path / "scale", tmp_path / "roster.xlsx", "--target", "是否再犯罪", "--positive", "是", *outputs
    )
    figures = json.loads(done.stdout, parse_constant=pytest.fail)
    assert figures["rows"] == before["points"].notna().sum()
    assert figures["auc_interval"][0] > 0.5
    assert figures["trained_card"]["own_auc"] == figures["auc"]
    assert [group["name"] for group in figures["groups"]["XB"]] == ["女", "男"]
    assert f"{figures['auc']:.3f}" in word_text((tmp_path / "check.docx").read_bytes())
    after = scored(tmp_path, "checked")
    assert after["probability"].notna().equals(before["points"].notna())
    assert after["level"].equals(before["level"])

    run("levels", tmp_path / "checked", "-o", tmp_path / "renamed", "--levels", "丙,乙,甲")
    assert scored(tmp_path, "renamed")["level"].equals(before["level"].map({"宽管": "丙", "普管": "乙", "严管": "甲"}))


@pytest.mark.parametrize(
    ("levels", "cuts", "cause"),
    [
        ("普管,严管", "4,9", "Levels: 2; cut-offs: 2"),
        ("普管,严管", "十二", "Cut-offs are numbers"),
        ("严管", "4", "2 to 9"),
    ],
)
def test_wrong_levels_write_nothing(tmp_path, levels, cuts, cause):
    with pytest.raises(UserError, match=cause):
        run("scale", SCALE, "-o", tmp_path / "scale", "--levels", levels, "--cuts", cuts)
    assert list(tmp_path.iterdir()) == []
