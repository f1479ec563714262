import json

import pytest
from typer.testing import CliRunner

from pipelines.cli.app import build
from pipelines.drills.sample import sample_drills
from pipelines.errors import UserError
from pipelines.tables import read_table
from pipelines.tables.write import save
from tests.drills.helpers import FIRE, HEADER
from tests.helpers import word_text


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(build(), ["drill", *line.split()], catch_exceptions=False)


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_train_and_grade(tmp_path):
    save(sample_drills(40), tmp_path / "drills.xlsx")
    (tmp_path / "own.csv").write_text("indicator,better,controllable\n救援时间,low,no\n", encoding="utf-8")
    trained = run("train drills.xlsx --target 评估等级 --grades 优，良,中,差 --indicators own.csv -o model --json")
    assert json.loads(trained.stdout)["method"] == "scorecard"
    run("grade model drills.xlsx -o out.jsonl")
    graded = lines(tmp_path / "out.jsonl")
    assert list(graded[39]) == ["row", "grade", "score", "advice", "advised_grade", "notes"]
    advised = {change["indicator"] for row in graded for change in row["advice"]}
    assert advised == {"接警时间(分钟)", "人员到位率(%)", "资源到位率(%)"}


def test_standards_grade_evaluators_and_name_a_bad_cell(tmp_path):
    (tmp_path / "standards.csv").write_text(FIRE.format(veto="yes"), encoding="utf-8")
    rows = "甲,1,3,4,8,100,0\n乙,1,3,4,8,100,0\n甲,5,3,4,8,100,0\n乙,1,3,4,8,850%,0\n"
    (tmp_path / "new.csv").write_text(HEADER + rows, encoding="utf-8")
    assert "Veto items: 疏散用时, 伤亡人数" in run("standards standards.csv -o model --marks 92.5,75,60").stdout
    done = run("grade model new.csv -o out.csv --drill 演练名称")
    out = read_table(tmp_path / "out.csv").raw[["演练名称", "grade", "score", "disagreements"]]
    assert out.astype(str).to_numpy().tolist() == [["甲", "优", "92.5", "报警时间"], ["乙", "", "", ""]]
    assert "Row 5, 器材完好率: “850%” is impossible" in done.stderr


def test_a_report_from_sheets_and_a_log(tmp_path):
    files = {
        "standards.csv": "指标,方向,单位,标准值,零分值\n疏散用时,low,分钟,4,12\n",
        "张三.csv": "指标,评估结果\n疏散用时,4分钟\n",
        "log.csv": "时间,事件\n9:00:00,警报\n9:08:00,全部撤出\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    run("standards standards.csv -o model")
    assert "It earns 75 points" in run("report model 张三.csv --log log.csv -o report.docx").stdout
    assert "张三: 4分钟; Event log: 8分钟" in word_text((tmp_path / "report.docx").read_bytes())


def test_an_example_becomes_standards_and_a_blank_sheet(tmp_path):
    for line in ("example flood -o flood.xlsx", "standards flood.xlsx -o model", "sheet model -o sheet.docx"):
        run(line)
    assert "Everyone at risk was evacuated" in word_text((tmp_path / "sheet.docx").read_bytes())
    with pytest.raises(UserError, match=r"must end in \.xlsx or \.docx"):
        run("sheet model -o sheet.pdf")
