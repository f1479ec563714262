from pipelines.drills.standards import example, from_standards
from tests.drills.helpers import best_answers, filled_sheet
from tests.helpers import word_text


def test_from_three_evaluators_sheets_to_a_saved_drill_its_report_and_the_register(server, visit, tmp_path):
    planner = visit(f"{server}/drill-model", viewport={"width": 1366, "height": 1100})
    planner.click("Example: Fire evacuation")
    blank, best = planner.download("Blank sheet to fill in"), best_answers(from_standards(example("fire")))
    planner.click("Use these standards")
    sheets = {"张三": "7分30秒", "李四": "约8分钟", "王五": "未完成"}
    for name, time in sheets.items():
        (tmp_path / f"{name}.xlsx").write_bytes(
            filled_sheet(blank, name, best | {"Evacuation time": time, "Alarm time": "2"})
        )
    planner.sees("Bring the evaluators' sheets")
    planner.upload([tmp_path / f"{name}.xlsx" for name in sheets])
    planner.sees("It earns 89.2 points")
    planner.sees("Where the evaluators disagree")
    planner.type("Name of the drill", "春季演练")
    planner.choose("Unit", "一中")
    planner.click("Report and actions")
    planner.click("Add the weaknesses")
    table = planner.main.get_by_test_id("stDataFrame").first
    table.dblclick(position={"x": 600, "y": 52})
    planner.page.locator(".gdg-input").fill("加开西侧楼梯")
    report = word_text(planner.download("Report in Chinese"))
    assert all(part in report for part in ("春季演练", "加开西侧楼梯", "王五：未完成", "评定为“良”"))
    planner.field("Place").fill("教学楼")
    planner.main.get_by_role("button", name="Save to records").dblclick()
    planner.sees("Saved.")
    planner.open("Drill register")
    planner.sees("1 drill: 良 1")
    planner.choose("Look at one", "春季演练")
    planner.sees("教学楼")
    assert "加开西侧楼梯" in word_text(planner.download("Drill report"))
    assert "一中" in word_text(planner.download("Summary in Word"))
