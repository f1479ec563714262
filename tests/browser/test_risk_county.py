"""A county with no history, from its paper scale to a check on outcomes."""

import datetime as dt
import re

import pandas as pd
from dateutil.relativedelta import relativedelta

from pipelines.tables import ReadOptions, read_table
from pipelines.tables.write import save
from tests.browser.driving import running_server
from tests.helpers import word_text

SCALE = [("年龄", "<25", 2, ""), ("", "25以上", 0, ""), ("就业", "无业", 2.5, ""), ("", "在业", 0, "")]
SCALE += [("是否累犯", "是", 1, "严管"), ("", "否", 0, "")]


def roster(month):
    """Forty synthetic people. Each month one leaves, one arrives, and one loses their job."""
    return pd.DataFrame(
        {
            "社区矫正人员编号": f"J{n:04}",
            "姓名": f"测 {chr(0x4E00 + n)}",
            "司法所": "东西"[n % 2] + "司法所",
            "年龄": "" if n == 7 else 20 + n,
            "就业": "无业" if 10 <= n < 10 + month or n == 7 else "在业",
            "是否累犯": "是" if n == 30 else "否",
            "是否再犯罪": "是" if month == 2 and n in (3, 30) else "否",
        }
        for n in range(month, 40 + month)
    )


def bring(officer, folder, month):
    save(roster(month), folder / f"{month}.xlsx")
    officer.upload(folder / f"{month}.xlsx")
    day = dt.date.today() + relativedelta(months=month - 2, day=1)
    officer.main.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
    officer.page.keyboard.type(f"{day:%Y%m%d}")
    officer.main.locator("h1").click()
    officer.settle()
    officer.click("Add to the caseload")
    officer.sees(f"40 people in {day:%Y-%m}")


def test_from_a_scale_through_three_months_and_a_restart_to_a_check(visit, tmp_path):
    save(pd.DataFrame(SCALE, columns=["项目", "选项", "分值", "直接定级"]), tmp_path / "我县量表.xlsx")
    workspace = ("--workspace", str(tmp_path / "workspace"))
    with running_server(*workspace) as server:
        officer = visit(server.url)
        officer.click("Start with my own")
        officer.click("Enter our scale")
        officer.click("Import from Excel")
        officer.upload(tmp_path / "我县量表.xlsx")
        officer.type("Level 2 from", "2")
        officer.type("Level 3 from", "4.5")
        officer.sees("3 items, with totals from 0 to 5.5. 普管 from 2, 严管 from 4.5.")
        officer.click("Use this scale")
        bring(officer, tmp_path, 0)
        officer.sees("严管 1, 普管 5, 宽管 33, No level 1")
        officer.type("Search by name or number", "测" + chr(0x4E00 + 20))
        officer.click("Reassess or override")
        officer.click("严管")
        officer.type("Reason for the override", "多次失联")
        officer.click("Save to records")
        officer.sees("严管 (officer's decision; computed 宽管)")
        officer.click("Back")
        officer.click("Bring a roster")
        bring(officer, tmp_path, 1)

    with running_server(*workspace) as server:
        officer = visit(server.url)
        officer.open("Caseload")
        officer.click("Bring a roster")
        bring(officer, tmp_path, 2)
        officer.sees("严管 2, 普管 5, 宽管 32, No level 1")
        officer.sees("1 arrived, 1 left")
        officer.click("Level changed")
        officer.sees("就业: 在业 → 无业 (+2.5 points)")
        officer.click("Lacking answers")
        officer.sees("J0007")
        officer.click("Everyone")
        sheets = word_text(officer.download("Sheets for these 40"))
        assert (len(re.findall(r"J00\d\d", sheets)), sheets.count("多次失联")) == (40, 1)
        officer.click("Monthly summary")
        assert "J0011" in word_text(officer.download("Download DOCX"))
        assert read_table(officer.download("Download XLSX"), ReadOptions(sheets=("Arrived",))).frame["ID"].tolist() == [
            "J0041"
        ]

        officer.open("Outcomes and checks")
        officer.click("Record outcomes")
        officer.sees("2 outcomes are recorded")
        officer.type("Search by name or number", "J0020")
        officer.choose("What happened", "Reoffended")
        officer.click("Save the outcome")
        officer.click("Back")
        officer.click("Check a scale or model")
        officer.sees("It is too early to say: only 3 of 41 people had the outcome. A firm verdict needs about")
        officer.click("Overrides")
        officer.sees("Levels that officers changed: 1.")
        assert "Which items earn their points" in word_text(officer.download("Check report"))
