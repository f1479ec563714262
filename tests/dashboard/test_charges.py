import io

import docx
import pytest

from dashboard.views.charges import train
from pipelines.charges.samples import SAMPLE, examples
from pipelines.office import models, records
from pipelines.office.charges.work import ChargeWork
from tests.dashboard.driving import Pages

FEW = b"".join(SAMPLE.read_bytes().splitlines(keepends=True)[:41])
THEFT, FIGHT, DRUGS, _FRAUD, RECIPE = (text for _, text in examples())


def typed(text):
    return Pages().open("charges").set("text_area", "Facts of the case", text)


@pytest.fixture
def training(monkeypatch):
    monkeypatch.setattr(train, "has_networks", lambda: False)
    return Pages().open("charge-training").upload("cases.csv", FEW).part("charges.training", "train")


def test_the_answer_follows_the_text_and_markup_stays_text():
    pages = typed("<img src=x>" + THEFT)
    assert all(part in pages.text for part in ("盗窃罪", "Article 264", "<img src=x>"))
    assert not any("<img" in one.proto.body for one in pages.app.get("html"))
    pages.set("text_area", "Facts of the case", RECIPE)
    assert "does not seem to describe an offence" in pages.text
    assert "Article 264" not in pages.text


def test_a_long_text_is_not_sent_back_whole_and_a_longer_one_is_refused(restart):
    restart(demo=True)
    pages = typed("本案现已审理终结。" * 4000 + FIGHT)
    assert "故意伤害罪" in pages.text
    assert len(pages.text) < 8000
    pages.set("text_area", "Facts of the case", "字" * 50_001, error="limit of 50,000")


def test_a_saved_case_reprints_the_same_note_and_can_be_decided_again():
    def words(data):
        return "".join(docx.Document(io.BytesIO(data)).element.xpath("//w:t/text()"))

    pages = typed(DRUGS).part("charges.part", "note").set("text_input", "Case name or number", "覃某案")
    pages.set("multiselect", "Your conclusion", ["容留他人吸毒"]).click("Save to records", error="Give a reason")
    pages.set("text_area", "Why you differ from the model", "交易未能查实").click("Save to records")
    note = words(pages.download("Word note"))
    assert all(part in note for part in ("覃某案", "交易未能查实", "贩卖毒品罪（走私、贩卖、运输、制造毒品罪）"))
    pages = Pages().open("records").part("records", "charges")
    assert words(pages.download("Word note")) == note
    pages.set("multiselect", "Your conclusion", []).click("Save the decision")
    assert [record.final for record in records.select(pages.tab.desk.office)] == ["不构成犯罪"]


def test_a_file_is_answered_checked_and_replaced():
    pages = Pages().open("charges").part("charges.mode", "file").upload("cases.csv", FEW, nth=-1)
    assert "of 40 cases" in pages.text
    assert "Macro F1" in pages.part("charges.batch", "check").text
    assert "0 of 1 cases" in pages.upload("other.csv", f"案情\n{RECIPE}\n".encode(), nth=-1).text


@pytest.mark.usefixtures("one_network")
def test_results_stay_until_the_next_training_and_looking_changes_nothing(training, restart):
    assert "neural" in training.text
    assert "of 2 test cases" in training.train(ChargeWork).text
    version = training.work(ChargeWork).trained["linear"].model.version
    for view in ("one", "mistakes", "loss"):
        assert "AUPR" not in training.part("charges.details", view).text
    training.set("number_input", "Random seed", 1).upload("more.csv", FEW + FEW.splitlines()[-1])
    assert "of 2 test cases" in training.text
    assert "have changed since" in training.text
    assert "Split into words" in training.part("charges.training", "steps").text
    assert models.in_use(training.tab.desk.office, "charges") is None
    restart()
    pages = Pages().open("charge-training")
    assert version in pages.text
    assert "learned from synthetic cases" in pages.click("Use this model").text


def test_an_example_leaves_the_users_own_case_alone():
    pages = typed(FIGHT).open("home")
    pages.app.button(key="try-charges").click()
    assert "盗窃罪" in pages.run().text
    assert "故意伤害罪" in pages.click("Back to my own work").text


def test_the_demo_caps_training(monkeypatch, restart):
    restart(demo=True)
    monkeypatch.setattr(train, "DEMO_CASES", 30)
    pages = Pages().open("charge-training").upload("cases.csv", FEW, error="at most 30 cases")
    assert pages.work(ChargeWork).decided is None
