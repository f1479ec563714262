"""Every part of the risk pages."""

import re

from pipelines.office.risk.work import RiskWork
from tests.dashboard.driving import Pages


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
