"""Every page and part, without a browser. No result may outlive a change to its inputs."""

import html
import re

import pytest
from streamlit.testing.v1 import AppTest

from dashboard import deployment
from dashboard.navigation import PAGES
from pipelines.imputation import Strategy
from pipelines.risk.sample import sample_roster
from pipelines.tables.write import to_bytes


def script():
    import streamlit as st

    from dashboard.navigation import PAGES
    from dashboard.widgets.text import problems
    from pipelines.i18n import set_language

    set_language(st.session_state["language"])
    with problems():
        PAGES[st.session_state["open"]].show()


class Pages:
    def __init__(self, language="en"):
        self.app = AppTest.from_function(script, default_timeout=120)
        self.app.session_state["language"] = language

    def run(self):
        self.app.run()
        assert not self.app.exception
        assert not self.app.error, self.app.error[0].value
        return self

    def open(self, name):
        self.app.session_state["open"] = name
        return self.run()

    def widget(self, kind, label):
        return next(widget for widget in self.app.get(kind) if widget.label.replace("\\", "") == label)

    def click(self, label):
        self.widget("button", label).click()
        return self.run()

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.run()

    def part(self, key, value):
        self.app.session_state[next(k for k in self.app.session_state if k.endswith(key))] = value
        return self.run()

    @property
    def text(self):
        parts = [
            e.proto.body for kind in ("html", "markdown", "caption", "info", "warning") for e in self.app.get(kind)
        ]
        return html.unescape(re.sub(r"<[^>]+>|\\", "", " ".join(parts)))


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(deployment, "_workspace", None)
    deployment.configure(workspace=tmp_path, demo=False)


@pytest.fixture
def trained():
    return Pages().open("train").click("Use the sample").click("Train")


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", PAGES)
def test_no_empty_page_is_a_dead_end(name, language):
    app = Pages(language).open(name).app
    assert app.title
    assert app.button or app.get("button_group")


def test_every_part_of_the_risk_pages(trained):
    assert "both blank in 210 rows" in trained.open("roster").part("roster_part", "missing").text
    assert len(trained.part("roster_part", "rows").app.dataframe[0].value) == 50
    assert "Exactly right" in trained.open("blanks").part("blanks_part", "column").click("Compare strategies").text
    trained.open("train")
    trained.part("fit.method", "tree").set("slider", "Most leaves", 4)
    assert len(re.findall(r"#\d+", trained.part("tree_part", "rules").text)) == 4
    for part in ("grown", "pruning", "splits"):
        trained.part("tree_part", part)
    assert "Gini index is 0.268" in trained.text
    before = trained.open("checks").text
    assert trained.set("slider", "We can closely supervise (%)", 2).text != before
    trained.part("fit.way", "cutoffs").set("slider", "Medium from, and high from (%)", (10, 50))
    assert "Everyone" in trained.part("checks_part", "groups").text
    assert "Did not" in trained.part("checks_part", "accuracy").text
    assert "medium from 10.0%, high from 50.0%" in trained.open("score").click("Use the sample").text
    assert "Level: High" in trained.open("person").text
    assert "No one matches" in trained.set("text_input", "Search by name or number", "无此人").text
    assert "Level:" in trained.part("person_source", "form").set("selectbox", "Prior conviction", "是").text


@pytest.mark.parametrize(
    "change",
    [
        lambda pages: pages.set("multiselect", "Also leave out", ["NL"]),
        lambda pages: pages.set("selectbox", "Column with the outcome", "SFYQK"),
        lambda pages: pages.open("blanks").set("selectbox", "Column with the outcome", "SFYQK"),
        lambda pages: (
            pages.open("blanks").part("blanks_part", "column").set("selectbox", "Treatment", Strategy.DROP_ROWS)
        ),
        lambda pages: pages.open("roster").part("roster_part", "correct").click("Apply"),
        lambda pages: (
            pages.app.get("file_uploader")[0]
            .set_value(("other.csv", to_bytes(sample_roster(500), "csv"), "text/csv"))
            .run()
        ),
    ],
)
def test_no_model_outlives_a_change_to_what_it_was_trained_from(trained, change):
    assert "rated high" in trained.open("score").click("Use the sample").text
    change(trained.open("train"))
    for name in ("score", "person", "checks", "train"):
        assert not re.search("rated high|Level:", trained.open(name).text)


def test_every_part_of_the_drill_pages():
    pages = Pages().open("drill-model").click("Use the sample").part("fit.method", "id3")
    for part, shown in {
        "rules": "Past drills",
        "bins": "the cuts",
        "gains": "Entropy before",
        "rounds": "Misgraded",
    }.items():
        assert shown in pages.part("id3_part", part).text
    assert "It follows the rule" in pages.open("drill-grade").text
    for part in ("similar", "trend", "report"):
        pages.part("drills.detail", part)
    pages.set("text_input", "Drill or plan", "城东").click("Save to records")
    assert "12 drills" in pages.part("drills.way", "many").click("Use the sample").part("drills.detail", "trend").text
    pages.open("drill-model").set("selectbox", "Train separately for each", "地区")
    assert "Set up grading first" in pages.open("drill-grade").text
    pages.open("drill-model").part("drills.source", "standards").part("drills.way", "one").open("drill-grade")
    assert "It earns 100 points" in pages.set("number_input", "Alarm time (min)", 3).text
    assert "0 of 1 saved results" in pages.open("records").part("records-part", "drills").text
