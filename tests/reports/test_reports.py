import io
import zipfile

from pipelines.reports.risk import AssessmentSheet, assessment_sheets, printed_model, validation_report
from pipelines.risk.scoring import score
from tests.helpers import word_text


def test_sheets_show_the_score_the_override_and_text_as_typed(result, roster):
    scores = score(result.model, roster.raw[:2])
    first, second = scores.answers()
    sheets = [
        AssessmentSheet(result.model, first, "<w:b/>甲\x00", "2027-01-01", final_level="high", reason="=1+1 & more"),
        AssessmentSheet(result.model, second, "乙", "2027-01-01"),
    ]
    data = assessment_sheets(sheets)
    text = word_text(data)
    assert text.count("This score supports the officer's decision. It does not make it.") == 2
    assert all(part in text for part in ("<w:b/>甲", "=1+1 & more", f"{scores.probability[0]:.0%}", "synthetic"))
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert archive.read("word/document.xml").count(b"<w:pageBreakBefore/>") == 1
    assert 'w:eastAsia="宋体"'.encode() in archive.read("word/styles.xml")


def test_the_validation_report_holds_the_card_and_the_checks(result):
    text = word_text(validation_report(result, audits=["WHCD"]))
    expected = (
        result.model.version,
        f"{result.evidence.auc:.3f}",
        "Calibration",
        "Group audit: Sex",
        "Group audit: Education",
        "(small group)",
    )
    assert all(part in text for part in expected)
    assert "If Age is blank, use" in word_text(printed_model(result.model))
