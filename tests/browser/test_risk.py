import re

from pipelines.risk.sample import sample_roster
from pipelines.tables import read_table
from pipelines.tables.write import save
from tests.helpers import MESSY, word_text

TRAIN = re.compile("Train$")


def test_from_upload_to_scores_and_an_assessment_sheet(server, visit, tmp_path):
    save(sample_roster(1500), tmp_path / "past.xlsx")
    save(sample_roster(120, seed=9).iloc[:, -2::-1], tmp_path / "new.csv")
    officer = visit(server)
    officer.click("Start with my own")
    officer.click("Inspect a roster")
    officer.upload(tmp_path / "past.xlsx")
    officer.sees("1,500 people; 8 of 24 columns have blanks.")
    officer.sees("Control term is blank unless Correction type is 管制.")

    officer.open("2. Treat the blanks")
    officer.click("Change and compare")
    officer.choose("Column", "Age")
    officer.choose("Treatment", "Random forest")
    officer.click("Filled roster")
    assert read_table(officer.download("Download CSV")).frame["NL"].notna().all()

    officer.open("3. Train a model")
    officer.sees("Person number, Name (a name or ID")
    officer.click(TRAIN)
    officer.sees("Among people it had not seen")
    officer.click("Decision tree")
    frame = officer.main.locator(".mj-tree")
    assert frame.evaluate("e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 1")
    assert frame.locator("img").evaluate("e => e.width / e.naturalWidth") > 0.6
    assert b"Prior conviction" in officer.download("SVG")
    officer.click("Use this model")

    officer.open("Score a roster")
    officer.upload(tmp_path / "new.csv")
    officer.sees("of 120 people are at the level High")
    scored = read_table(officer.download("Download XLSX")).frame
    assert len(scored) == 120
    officer.sees(f"{(scored['level'] == 'high').sum()} of 120 people are at the level High")

    officer.open("Assess one person")
    officer.sees(f"Probability {scored['probability'].max():.0%}")
    officer.click("Low")
    officer.click("Assessment sheet")
    officer.page.get_by_text("Give a reason for the override.").wait_for()
    officer.type("Reason for the override", "Has found steady work")
    sheet = word_text(officer.download("Assessment sheet"))
    assert "Has found steady work" in sheet
    assert "It does not make it." in sheet


def test_markup_stays_text_and_a_bad_file_loses_nothing(demo, visit):
    officer = visit(f"{demo}/roster", "zh-CN")
    officer.upload(MESSY / "notice" / "markup.csv")
    officer.sees("![x](http://127.0.0.1:9/x.png)")
    officer.sees('<b>"甲"&乙</b>')
    officer.click("缺失分布")
    officer.click("更换文件")
    officer.upload(MESSY / "refuse" / "cut-short.xlsx")
    officer.page.get_by_text("文件已损坏").wait_for()
    officer.sees("共 24 人")
    officer.page.keyboard.press("Escape")
    officer.open("3. 训练模型")
    officer.click("开始训练")
    officer.sees("数据太少")
    officer.click("决策树")
    officer.main.locator(".mj-tree").wait_for()
    officer.click("使用这个模型")
    officer.open("个人评估")
    officer.click("如果某一项不同")
    assert officer.main.locator("img[src*='x.png'], a[href*='x.png']").count() == 0


def test_choices_and_results_follow_a_change_of_language(demo, visit):
    officer = visit(demo)
    officer.click("Try the sample")
    officer.open("3. Train a model")
    officer.choose("Also leave out", "Age")
    officer.choose("The column records", "Officers' own ratings")
    officer.click(TRAIN)
    officer.click("Decision tree")
    officer.click("中文")
    officer.sees("被工作人员给出该评定")
    officer.click("规则")
    officer.sees("是否有前科：是")
    officer.click("预测什么")
    officer.sees("年龄")
    officer.does_not_see("Age")
    officer.click("English")
    officer.sees("Prior conviction: 是")
