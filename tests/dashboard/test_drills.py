import io

import openpyxl
import pytest

from pipelines.drills.sample import sample_drills
from pipelines.office import models, records
from pipelines.office.drills.evaluations import PlannedAction
from pipelines.office.drills.work import DrillWork
from pipelines.tables import read_table
from pipelines.tables.write import to_bytes
from tests.dashboard.driving import Pages
from tests.drills.helpers import FIRE, HEADER, fire
from tests.helpers import word_text

LABELS = ["报警时间 (分钟)", "到场时间 (分钟)", "疏散用时 (分钟)"]


@pytest.fixture
def pages():
    pages = Pages()
    models.adopt(pages.tab.desk.office, fire())
    return pages


def filled_in(pages):
    pages.work(DrillWork).form.drill.sheets[0].answers |= dict(
        zip(fire().specs, ["1", "3", "8", "8", "100", "0"], strict=True)
    )
    return pages.open("drill-grade")


def test_looking_at_standards_or_the_sample_changes_nothing(pages):
    own = pages.tab.desk.office
    pages.open("drill-model").click("Example: Flood").click("Example: Earthquake")
    assert "19 items in 6 sections, 2 of them vetoes" in pages.text
    pages.open("home").app.button(key="try-drills").click()
    assert "Grade: 良" in pages.run().text
    for part in ("log", "result", "report"):
        pages.part("drill part", part)
    pages.open("drill-register").part("register unit", "Simulated school 1")
    for part in ("units", "problems", "actions", "due"):
        pages.part("register part", part)
    assert ([one.version for one in models.versions(own)], records.select(own)) == ([fire().version], [])


def test_own_standards_are_imported_versioned_and_put_in_use(pages):
    pages.open("drill-model").upload("消防.csv", FIRE.format(veto="yes").encode()).click("Save this version")
    pages.set("number_input", "Pass mark for 优", 95.0).click("Use these standards")
    office = pages.tab.desk.office
    newest, first = models.versions(office)[:2]
    assert (newest.names, first.names, models.in_use(office, "drills")) == (("消防",), ("消防",), newest.version)
    assert "优 ≥ 95" in filled_in(pages).set("text_input", LABELS[2], "4").text


def test_the_form_reads_as_a_file_does_and_a_decision_outlives_corrections(pages):
    filled_in(pages).set("text_input", LABELS[2], "7分28秒").part("drill part", "result")
    assert "7 min 28 s" in pages.text
    draft = pages.work(DrillWork).form
    draft.actions = [PlannedAction(action="清理楼道")]
    pages.set("button_group", "Final grade", "中").set("text_area", "Reason for the override", "通道上锁")
    pages.set("text_input", "Name of the drill", "一中").part("drill part", "sheets").set(
        "text_input", LABELS[2], "3分20秒"
    )
    assert "was 良 when this was decided, and is now 优" in pages.text
    pages.click("Save to records", error="Confirm the override").click("Confirm the override")
    pages.click("Save to records").click("Save to records")
    assert [(one.result, one.final) for one in records.select(pages.tab.desk.office)] == [("优", "中")]
    assert all(
        part in word_text(pages.download("Report in English")) for part in ("通道上锁", "清理楼道", "3 min 20 s")
    )


def test_typing_another_drill_over_a_saved_one_does_not_replace_it(pages, restart):
    filled_in(pages).set("text_input", "Name of the drill", "一中").part("drill part", "report")
    pages.set("text_input", "Organiser", "应急办").click("Save to records")
    pages.set("text_input", "Name of the drill", "二中").click("Save as another drill")
    restart()
    pages = Pages().open("drill-register")
    first, second = records.select(pages.tab.desk.office)
    assert {first.name, second.name} == {"一中", "二中"}
    assert "应急办" in pages.part("register drill", first.id).text
    assert pages.click("Correct it, or decide again").work(DrillWork).form.id == first.id


def test_save_takes_the_drill_on_this_tabs_screen_when_another_tab_has_moved_on(pages):
    filled_in(pages).set("text_input", "Name of the drill", "一中")
    other = Pages().open("drill-grade").click("Start another drill").set("text_input", "Name of the drill", "二中")
    pages.click("Save to records")
    assert [one.name for one in records.select(pages.tab.desk.office)] == ["一中"]
    assert other.run().widget("text_input", "Name of the drill").value == "二中"
    pages.click("Discard what is on this page")
    assert other.run().widget("text_input", "Name of the drill").value == "二中"


def test_a_file_has_the_models_template_and_a_row_its_own_facts(pages):
    template = pages.open("drill-file").download("Blank template")
    assert next(openpyxl.load_workbook(io.BytesIO(template)).active.values)[5:] == tuple(fire().specs)
    text = HEADER.replace("\n", ",演练日期,地点\n") + "甲校,1,3,8,8,100,0,2026-05-12,东城\n乙校,1,3,-2,8,100,0,,\n"
    pages.upload("new.csv", text.encode(), nth=1)
    assert "2 drills: 良 1, no grade 1" in pages.text
    assert read_table(pages.download("Download CSV")).raw["疏散 points"].tolist() == ["22.5", ""]
    report = word_text(pages.click("Open it for a report").download("Report in Chinese"))
    assert all(part in report for part in ("甲校", "2026-05-12", "东城"))


def test_training_results_stay_when_a_setting_is_touched_and_displace_no_model(pages):
    pages.work(DrillWork).way = "history"
    pages.open("drill-model").upload("past.csv", to_bytes(sample_drills(40), "csv")).train(DrillWork)
    pages.set("button_group", "Method", "id3")
    for part in ("rules", "bins", "gains", "rounds"):
        pages.part("id3 part", part)
    pages.set("selectbox", "Train separately for each", "地区")
    assert "it gave the experts' grade" in pages.text
    assert "Train again to use them" in pages.text
    assert models.in_use(pages.tab.desk.office, "drills") == fire().version
    pages.click("Use this model").open("drill-file").click("Use the sample")
    assert "12 drills" in pages.text
