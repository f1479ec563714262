import csv
import io

import docx
import pytest
from playwright.sync_api import expect

from pipelines.charges.samples import SAMPLE

CASE = "<b>2023年</b>4月，林某某趁被害人熟睡，翻窗入室，窃取现金2600元和一台电脑。"
TRAINING = 180
LOCAL = "{}某在{}私自架设电鳗桩，收取桩位费三千元。"


@pytest.mark.parametrize(
    ("locale", "label", "article", "law"),
    [("en-US", "Facts of the case", "Article 264", "The law"), ("zh-CN", "案情", "第264条", "法律规定")],
)
def test_a_pasted_case_shows_its_charge_its_passages_and_the_law(demo, visit, locale, label, article, law):
    visitor = visit(f"{demo}/charges", locale)
    visitor.type(label, CASE)
    visitor.sees(article)
    expect(visitor.main.locator(".mj-answer")).to_contain_text("盗窃罪")
    expect(visitor.main.locator(".mj-case")).to_have_text(CASE)
    expect(visitor.main.locator("mark").filter(has_text="窃取现金")).to_be_visible()
    visitor.click(law)
    for part in ("偷拿别人的财物", "有期徒刑3至10年", "看被害人有没有因受骗"):
        visitor.sees(part)


def test_the_offices_cases_and_a_correction_are_found_again_and_added_to_the_model(server, visit, tmp_path):
    rows = [
        f"{LOCAL.format(name, place)},非法捕捞水产品罪" for name in "甲乙丙丁" for place in ("东滩", "西湾", "北港")
    ]
    (path := tmp_path / "已决案件.csv").write_text("\n".join(["案情,罪名", *rows]), encoding="utf-8")
    visitor = visit(f"{server}/charge-training")
    visitor.upload(path)
    visitor.click("Keep these cases in the workspace")
    visitor.sees("Kept in the workspace: 12 cases")
    visitor.open("Find the charges")
    visitor.type("Facts of the case", LOCAL.format("辛", "河口"))
    expect(visitor.main.locator(".mj-answer")).not_to_contain_text("非法捕捞水产品罪")
    visitor.click("Similar cases")
    visitor.sees("已决案件.csv, row")
    expect(visitor.main.locator("mark").first).to_contain_text("私自架设")

    visitor.click("Conclude and save")
    visitor.choose("Your conclusion", "非法捕捞水产品罪")
    visitor.type("Case name or number", "辛某案")
    visitor.main.get_by_text("Keep it among our decided cases").click()
    visitor.field("Why you differ from the model").fill("电鳗桩是禁用渔具")
    assert "电鳗桩是禁用渔具" in docx.Document(io.BytesIO(visitor.download("Word note"))).element.xml
    visitor.click("Save to records")
    visitor.sees("Saved.")

    visitor.open("Your own cases")
    visitor.sees("13 decided cases can be added, 1 of them from Records")
    visitor.click("Add the cases")
    visitor.sees("got 0 wholly right before, and 2 after", seconds=TRAINING)
    visitor.click("Use this model")
    expect(visitor.main.locator(".mj-answer")).to_contain_text("非法捕捞水产品罪")


def test_training_outlives_a_page_switch_and_its_model_answers_for_a_file(server, visit):
    visitor = visit(f"{server}/charge-training")
    visitor.upload(SAMPLE)
    visitor.click("Train from nothing")
    for network in visitor.main.locator("button").filter(has_text="network").all():
        network.click()
        visitor.settle()
    visitor.main.get_by_role("button", name="Train", exact=True).click()
    visitor.open("Find the charges")
    visitor.sees("Model in use: Built in")
    visitor.open("Your own cases")
    visitor.sees("of 29 test cases", seconds=TRAINING)
    visitor.click("Use this model")
    visitor.sees("This model learned from synthetic cases")
    visitor.click("A file of cases")
    visitor.upload(SAMPLE)
    rows = list(csv.DictReader(io.StringIO(visitor.download("Download CSV").decode("utf-8-sig"))))
    assert len(rows) == 573
    assert rows[0]["Likely charges"] == rows[0]["罪名"]
