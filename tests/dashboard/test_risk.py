"""Every part of the risk pages."""

import datetime as dt
import re

from pipelines.office import models, records
from pipelines.office.decisions import Decision
from pipelines.office.risk.work import AssessmentDraft, RiskWork
from pipelines.risk.sample import sample_roster
from pipelines.risk.scale import example_scale
from pipelines.tables import read_table
from pipelines.tables.write import to_bytes
from tests.dashboard.driving import Pages
from tests.helpers import word_text


def test_every_part_of_the_risk_pages():
    pages = Pages().open("train").click("Use the sample").train(RiskWork)
    assert "both blank in 210 rows" in pages.open("roster").part("roster", "missing").text
    assert len(pages.part("roster", "rows").app.dataframe[0].value) == 50
    assert "Exactly right" in pages.open("blanks").part("blanks", "column").click("Compare strategies").text
    pages.open("train").set("button_group", "Model", "tree").set("slider", "Most leaves", 4)
    assert len(re.findall(r"#\d+", pages.part("tree", "rules").text)) == 4
    for part in ("grown", "pruning", "splits"):
        pages.part("tree", part)
    assert "Gini index is 0.268" in pages.text
    before = pages.open("checks").text
    assert pages.set("slider", "We can closely supervise (%)", 2).text != before
    pages.set("button_group", "Set levels", "cutoffs").set("slider", "Medium from, and high from (%)", (10, 50))
    assert "Everyone" in pages.part("checks", "groups").text
    assert "Did not" in pages.part("checks", "accuracy").text
    assert "Medium from 10%, High from 50%" in pages.click("Use this model").click("Use the sample").text
    assert "Level: High" in pages.open("person").text
    assert "No one matches" in pages.set("text_input", "Search by name or number", "无此人").text
    assert "Level:" in pages.part("person source", "form").set("selectbox", "Prior conviction", "是").text


def test_every_part_of_the_sample_caseload_and_its_check():
    pages = Pages()
    pages.app.button(key="try-risk").click()
    assert "unvalidated" in pages.run().text
    assert "320 people in" in pages.open("caseload").text
    assert "无业 (+2 points)" in pages.part("caseload", "changed").text
    for part in ("arrived", "left", "lacking", "everyone", "due"):
        assert "合成0" in pages.part("caseload", part).text
    assert "and 0 are due" in pages.click("Save them as assessed today").text
    pages.click("Bring a roster").click("Use the sample").click("Add to the caseload")
    assert f"people in {dt.date.today():%Y-%m}" in pages.text
    pages.open("outcomes")
    for part, expected in {
        "items": "Earns its points",
        "rival": "a card trained on",
        "accuracy": "Did not",
        "groups": "东河司法所",
    }.items():
        assert expected in pages.part("later checks", part).text
    assert "Probability" in pages.click("Save it and use it").open("start").text
    pages.set("text_input", "Level 3", "重点").click("Use these levels, as a new version")
    assert "重点 from 9" in pages.text
    assert "AUC" in word_text(
        pages.open("outcomes")
        .set("button_group", "Check it on", "file")
        .click("Use the sample")
        .download("Check report")
    )


def test_a_county_with_a_handful_of_outcomes_is_led_to_its_own_scale():
    roster = sample_roster(300)
    roster["SFZFZ"] = ["是" if row % 75 == 0 else "否" for row in range(300)]
    pages = Pages().open("train").upload("county.csv", to_bytes(roster, "csv")).train(RiskWork)
    assert "It gives no levels" in pages.text
    assert "There are no levels to set" in pages.open("checks").text
    pages.click("Use the office's own scale").upload("我县.csv", "项目,选项,分值\n年龄,25以下,2\n年龄,25-44,1".encode())
    assert "needs the score from which it starts" in pages.text
    assert "overlap" in pages.set("number_input", "Level 2 from", 1).set("number_input", "Level 3 from", 2).text
    pages.click("Use this scale", error="Put right what the notice")


def test_the_filled_roster_fills_a_third_blank_column_and_keeps_an_empty_one():
    roster = sample_roster(150).assign(备注=None)
    roster.loc[::3, "NL"] = None
    pages = Pages().open("blanks").upload("r.csv", to_bytes(roster, "csv")).part("blanks", "result")
    filled = read_table(pages.download("Download CSV")).raw.astype(str)
    assert list(filled) == list(roster)
    assert filled["NL"].str.fullmatch(r"\d\d").all()


def form_with_override():
    pages = Pages().open("start")
    models.adopt(pages.tab.desk.office, example_scale())
    pages.open("person").set("text_input", "ID", "A1").set("text_input", "Full name", "甲")
    pages.set("selectbox", "是否累犯", "否").set("button_group", "Final level", "严管")
    return pages.set("text_area", "Reason for the override", "失联 ")


def test_an_override_follows_a_corrected_id_until_it_is_saved_and_then_stays_with_its_person():
    pages = form_with_override().set("text_input", "ID", "A2").click("Save to records")
    draft = pages.work(RiskWork).form.decision
    assert (draft.override, "The ID A2 is 甲" in pages.set("text_input", "Full name", "乙").text) == ("严管", True)
    pages.set("text_input", "ID", "A3")
    assert (draft.override, draft.reason) == (None, "")
    pages.set("button_group", "Final level", "严管").set("text_input", "Full name", "丙")
    assert draft.override == "严管"


def test_an_override_that_was_taken_back_is_no_edit():
    draft = AssessmentDraft()
    draft.decision.choose("严管", "普管")
    draft.decision.choose("普管", "普管")
    draft.follow(Decision("普管", "宽管", "同事的决定"))
    assert draft.decision.override == "宽管"


def test_save_never_saves_someone_whom_another_tab_has_put_in_the_form():
    pages = form_with_override()
    Pages().open("person").set("text_input", "ID", "B1").set("text_input", "Full name", "乙")
    office = pages.click("Save to records").tab.desk.office
    assert (records.select(office), "nothing was done" in pages.app.toast[0].value) == ([], True)
    pages.widget("text_input", "Full name").set_value("丙")
    pages.click("Save to records")
    assert [record.title for record in records.select(office)] == ["B1 丙"]
