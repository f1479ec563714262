import io

import openpyxl
import pytest

from pipelines.drills.drill import Drill
from pipelines.drills.model import DrillModel
from pipelines.drills.reading.sheets import Sheet
from pipelines.i18n import in_language
from pipelines.office.decisions import Decision
from pipelines.office.drills.evaluations import Evaluation
from pipelines.reports.drills.evaluation import drill_report
from tests.drills.helpers import documents
from tests.helpers import FIXTURES, word_text

TYPED = ["检验疏散", "三楼起火", "全校师生", "广播清晰", "<b>清理楼道</b>", "张某", "2027-03-01", "暴雨"]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        (
            "en",
            [
                "The evaluator's grade: 差",
                "This drill is graded 差.",
                "Timeline",
                "Actions from earlier drills",
                "Commander's signature",
            ],
        ),
        ("zh", ["评估人评定等级：差", "本次演练评定为“差”。", "演练时间线", "以往演练的整改情况", "总指挥签字"]),
    ],
)
def test_the_documents_have_every_part_in_their_own_language(language, expected):
    with in_language(language):
        made = documents()
    text = word_text(made["report.docx"])
    assert [part for part in [*expected, *TYPED, "9:00:00"] if part not in text] == []
    assert (" from " in text) == (language == "en")
    assert ("9 drills" if language == "en" else "9 次演练") in word_text(made["summary.docx"])
    book = openpyxl.load_workbook(io.BytesIO(made["summary.xlsx"]))
    assert [sheet.max_row - 1 for sheet in book.worksheets[:3]] == [3, 1, 9]
    assert [type(cell.value).__name__ for cell in book.worksheets[2][2]][::5] == ["datetime", "float"]


@pytest.mark.parametrize("method", ["id3", "scorecard"])
def test_a_trained_models_report_gives_its_validation_and_a_drill_with_no_grade_says_why(method):
    model = DrillModel.load(FIXTURES / "v1" / f"drills-{method}.mingjian")
    answers = dict(zip(model.specs, ("8", "70", "70", "300", "9", "150"), strict=True))
    assert "right on held-out drills" in word_text(
        drill_report(Evaluation(model, Drill(sheets=[Sheet(answers=answers)])))
    )
    wrong = Drill(sheets=[Sheet(evaluator="张某", answers=answers | {"伤亡人数": "-1"})])
    text = word_text(drill_report(Evaluation(model, wrong, Decision("差", "中", "暴雨"))))
    assert "张某, 伤亡人数: “-1” is impossible" in text
    assert "The evaluator's grade: 中 (to be confirmed)" in text
