import re

from pipelines.drills.sample import sample_drills
from pipelines.tables.write import save
from tests.helpers import word_text


def test_from_upload_to_report(server, visit, tmp_path):
    save(sample_drills(60, seed=4), tmp_path / "drills.xlsx")
    planner = visit(f"{server}/drill-model")
    planner.upload(tmp_path / "drills.xlsx")
    planner.click(re.compile("Train$"))
    planner.sees("it gave the experts' grade")
    planner.open("2. Grade a drill")
    planner.type("接警时间(分钟)", "14")
    planner.type("人员到位率(%)", "50")
    planner.type("救援时间(分钟)", "250")
    planner.sees("Grade: 差")
    planner.sees("To reach 中:")
    planner.click(re.compile("^Report$"))
    planner.type("Drill or plan", "城东地震演练")
    planner.click(re.compile("^中$"))
    planner.type("Reason for the override", "当天暴雨")
    report = word_text(planner.download("Report in Chinese"))
    assert all(part in report for part in ("城东地震演练", "模型评定等级：差", "评估人评定等级：中", "当天暴雨"))
    planner.click("Save to records")
    planner.open("Records")
    planner.click("Drill grades")
    planner.sees("1 of 1 saved results were overridden: 1 to a better grade")
