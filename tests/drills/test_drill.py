import datetime as dt

import pytest

from pipelines.drills.drill import Drill, drills_in
from pipelines.drills.grading import grade
from pipelines.drills.reading.events import Event, read_log, read_log_file
from pipelines.drills.reading.sheets import Sheet, read_sheets
from pipelines.drills.standards import example, from_standards
from pipelines.errors import UserError
from pipelines.i18n import in_language
from pipelines.reports.drills.sheet import sheet_to_fill
from tests.drills.helpers import HEADER, best_answers, filled_sheet, fire, raw, standards
from tests.helpers import texts


@pytest.mark.parametrize("language", ["zh", "en"])
def test_a_blank_sheet_comes_back_filled_in_and_is_merged(language):
    with in_language(language):
        model = from_standards(example("fire"))
        blank = sheet_to_fill(model)
    best, time, drill = best_answers(model), model.indicators[8].name, Drill()
    for who, said in (("张三", "3:30"), ("李四", "9"), ("李四", "8分钟")):
        filled = filled_sheet(blank, who, best | {time: said}, {time: "楼梯拥堵"})
        drill.add_sheets(read_sheets(model, "file", filled))
    found = drill.review(model)
    assert (found.score, drill.notes_on(time)) == (96.5, ["楼梯拥堵"])
    assert found.disagreements().to_numpy().tolist() == [[time, "3 min 30 s", "8分钟" if language == "zh" else "8 min"]]
    with pytest.raises(UserError, match="does not fit the standards in use"):
        read_sheets(fire(), "file", sheet_to_fill(from_standards(example("flood"))))
    with pytest.raises(UserError, match="has no answers"):
        read_sheets(model, "file", blank)


def test_an_offices_own_sheet_comes_back_ticked():
    text = "评估人：王五\n环节,检查内容,分值,评估结果,,\n,,,符合,基本符合,不符合\n"
    text += "准备,记录完整,5,{},,\n实施,记录完整,5,,{},\n"
    (sheet,) = read_sheets(standards(text.format("", "")), "file", text.format("√", "√").encode())
    assert sheet == Sheet(
        evaluator="王五", source="file", answers={"准备·记录完整": "符合", "实施·记录完整": "基本符合"}
    )


@pytest.mark.parametrize(
    "text",
    ["评估人,用时(秒),引导\n评估员甲,240,是\n评估员乙,480,是\n", "项目,评估员甲,评估员乙\n用时,4,8\n引导,是,是\n"],
)
def test_one_file_may_hold_every_evaluator(text):
    model = standards("指标,方向,单位,标准值,零分值,顺序\n用时,low,分钟,4,12,\n引导,high,,,,否;是\n")
    drill = Drill(sheets=read_sheets(model, "file", text.encode()))
    assert (drill.evaluators(), drill.review(model).score) == (["评估员甲", "评估员乙"], 87.5)


def test_only_a_tick_takes_its_columns_answer_and_unsigned_sheets_never_replace_each_other():
    model, drill = standards("检查内容,标准,分值,符合,不符合\n用时,4分钟内,5,,\n引导,,5,,\n"), Drill()
    for ticks in ("×,", "√,×", "√,×", ",√"):
        drill.add_sheets(
            read_sheets(model, "评估表.csv", f"检查内容,符合,不符合\n用时,6分钟,\n引导,{ticks}\n".encode())
        )
    assert [tuple(sheet.answers.values()) for sheet in drill.sheets] == [
        ("6分钟", "×"),
        ("6分钟", "符合"),
        ("6分钟", "不符合"),
    ]
    assert drill.evaluators()[0] == "评估表 (1)"


def test_a_row_of_a_file_keeps_its_own_facts_and_units():
    header = HEADER.replace("疏散用时", "疏散用时(秒)").replace("\n", ",演练日期,地点\n")
    frame = raw(header + "甲校,1,3,300,8,0.9,0,2026/5/12,东城\n乙校,1,3,超过900,8,100,0,,西城\n")
    grades = grade(fire(), frame)
    drills = drills_in(grades, frame)
    assert [(d.name, d.date, d.place) for d in drills] == [
        ("甲校", dt.date(2026, 5, 12), "东城"),
        ("乙校", None, "西城"),
    ]
    assert [drill.review(fire()).score for drill in drills] == grades.scores.tolist() == [91.875, 75]


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("9:00:00 alarm, 9:03:20 all out", "3 min 20 s"),
        ("9：00：00 拉响警报\n全部撤离完毕 9时03分20秒\n9:10 警报解除", "3 min 20 s"),
        ("23:58:00 警报\n0:01:20 疏散完毕", "3 min 20 s"),
        ("下午2:00 警报\n14:05 疏散完毕", "5分钟"),
        ("9:00 警报\n9:05 一号楼疏散完毕\n9:07 二号楼疏散完毕", "not observed"),
        ("9:05 警报\n9:00 疏散完毕", "not observed"),
    ],
)
def test_the_log_times_an_indicator_only_when_it_is_clear(log, expected):
    assert Drill(events=read_log(log.splitlines())).review(fire()).findings[2].value == expected


def test_the_planner_chooses_events_and_is_told_of_a_bad_time():
    events = read_log_file("序号,时间,事件\n1,9:00:00,开始\n2,9:06:00,二号楼撤完\n3,9:09:00,疏散未完成\n".encode())
    drill = Drill(events=[*events, Event(time="9:75", what="讲评")], spans={"疏散用时": ("开始", "二号楼撤完")})
    assert drill.review(fire()).findings[2].value == "6分钟"
    assert "“9:75” (讲评) is no clock time" in texts(drill.log(fire())[2])
    drill.spans = {"疏散用时": ("开始", "疏散未完成")}
    assert drill.review(fire()).findings[2].value == "未完成"
