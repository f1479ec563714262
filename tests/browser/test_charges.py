import csv
import io

import pytest
from playwright.sync_api import expect

from pipelines.charges.samples import SAMPLE

CASE = "<b>2023年</b>4月，林某某趁被害人熟睡，翻窗入室，窃取现金2600元和一台电脑。"


@pytest.mark.parametrize(
    ("locale", "label", "article"), [("en-US", "Facts of the case", "Article 264"), ("zh-CN", "案情", "第264条")]
)
def test_a_pasted_case_shows_its_charge_and_highlights(server, visit, locale, label, article):
    visitor = visit(f"{server}/charges", locale)
    visitor.type(label, CASE)
    visitor.sees(article)
    expect(visitor.main.locator(".mj-answer")).to_contain_text("盗窃罪")
    expect(visitor.main.locator(".mj-case")).to_have_text(CASE)
    expect(visitor.main.locator("mark").filter(has_text="窃取现金")).to_be_visible()


def test_training_outlives_a_page_switch_and_its_model_answers_for_a_file(server, visit):
    visitor = visit(f"{server}/charge-training")
    visitor.upload(SAMPLE)
    for network in visitor.main.get_by_test_id("stCheckbox").filter(has_text="network").all():
        network.click()
        visitor.settle()
    visitor.main.get_by_role("button", name="Train", exact=True).click()
    visitor.sees("Training goes on")
    visitor.open("Find the charges")
    visitor.open("Train your own")
    visitor.sees("of 29 test cases")
    visitor.click("Use this model")
    visitor.sees("This model learned from synthetic cases")
    visitor.click("A file of cases")
    visitor.click("Use the sample")
    rows = list(csv.DictReader(io.StringIO(visitor.download("Download CSV").decode("utf-8-sig"))))
    assert len(rows) == 573
    assert rows[0]["Likely charges"] == rows[0]["罪名"]
