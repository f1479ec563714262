import pytest

from pipelines.drills.drill import Drill
from pipelines.drills.reading.checklist import indicators_table, read_indicators
from pipelines.drills.reading.events import read_log, spans, timeline
from pipelines.drills.reading.sheets import Sheet, read_sheets
from pipelines.drills.standards import EXAMPLES, example
from pipelines.errors import UserError
from tests.drills.helpers import raw, standards
from tests.helpers import table_of

SCALE = ("不符合", "基本符合", "符合")


def brief(text):
    return [
        (i.section, i.name, i.better, i.order or (i.standard, i.unit), i.weight, i.veto)
        for i in standards(text).indicators
    ]


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_checklist_reads_back_from_its_table(name):
    assert read_indicators(table_of(indicators_table(example(name))).raw) == example(name)


def test_an_offices_sheet_with_merged_sections_and_standards_in_words():
    assert brief(
        "某中学消防演练评估表\n序号,评估项目,评估内容,评分标准,分值,评估结果,备注\n"
        "1,报警（20分）,报警用时,1分钟内得满分,10,,\n2,,警报清晰,各楼层均能听清,10分,,\n"
        "3,疏散（80分）,疏散用时,≤3分30秒,50,,\n4,,清点率,不低于95%,30,,\n5,,发生踩踏,一票否决,,,\n,合计,,,100,,\n"
    ) == [
        ("报警", "报警用时", "low", (1, "分钟"), 10, False),
        ("报警", "警报清晰", "high", SCALE, 10, False),
        ("疏散", "疏散用时", "low", (3.5, "分钟"), 50, False),
        ("疏散", "清点率", "high", (95, "%"), 30, False),
        ("疏散", "发生踩踏", "low", ("否", "是"), 0, True),
    ]


def test_an_offices_sheet_with_heading_rows_and_columns_to_tick():
    assert brief(
        "检查内容,分值,是,否\n一、准备（5分）,,,\n方案齐全,3,,\n记录完整,2,,\n二、实施,,,\n记录完整,5,,\n"
    ) == [
        ("一、准备", "方案齐全", "high", ("否", "是"), 3, False),
        ("一、准备", "一、准备·记录完整", "high", ("否", "是"), 2, False),
        ("二、实施", "二、实施·记录完整", "high", ("否", "是"), 5, False),
    ]


def test_an_offices_sheet_on_which_points_are_awarded_or_answers_listed_best_first():
    assert brief("评估内容,选项,分值,得分\n指挥有序,,5,\n通道畅通,符合/基本符合/不符合,5,\n") == [
        ("", "指挥有序", "high", (5, "得分"), 5, False),
        ("", "通道畅通", "high", SCALE, 5, False),
    ]


@pytest.mark.parametrize(
    ("name", "requirement", "ends", "unit"),
    [
        ("疏散用时", "不超过3分钟，每超30秒扣2分", (8, 3), "分钟"),
        ("疏散用时", "≤3分钟得20分，3-5分钟得10分，>5分钟不得分", (5, 3), "分钟"),
        ("到位率", "不得低于95%，每降低1个百分点扣2分", (85, 95), "%"),
        ("集结时间", "应在90秒内", (180, 90), "秒"),
        ("报警用时", "1分钟（含）以内", (2, 1), "分钟"),
        ("灭火时间", "灭火时间不大于五分钟", (10, 5), "分钟"),
        ("灭火器配备", "不少于10具", (5, 10), "具"),
        ("财产损失", "不超过1,000元", (2000, 1000), "元"),
        ("受伤人数", "不得有人员受伤", (1, 0), ""),
        ("伤亡人数", "0人（一票否决）", (1, 0), "人"),
    ],
)
def test_a_requirement_in_words_gives_the_standard_and_the_limit(name, requirement, ends, unit):
    (one,) = standards(f'考核项目,考核要求,分值,得分\n{name},"{requirement}",20,\n').indicators
    assert (one.ends, one.unit, one.veto) == (ends, unit, "否决" in requirement)


def test_a_footnote_marks_the_vetoes_and_points_may_stand_in_a_name():
    found = brief("评估内容,分值,备注\n*无人员伤亡,5,\n★指挥有序（15分）,,现场查看\n注：带*号的为否决项,,\n")
    assert [one[-2:] for one in found] == [(5, True), (15, False)]


def test_points_written_for_a_measured_item_are_points_and_no_measurement():
    sheet = "评估内容,评分标准,分值,实测值,得分\n疏散用时,≤3分钟,40,,{}\n报警用时,≤1分钟,40,{},\n指挥有序,,20,,{}\n"
    model = standards(sheet.format("", "", ""))
    scores = [
        Drill(sheets=read_sheets(model, "甲.csv", sheet.format(*cells).encode())).review(model).score
        for cells in (("40", "1", "20"), ("2", "90秒", "扣5分"), ("41", "1", "20"))
    ]
    assert scores == [100, 37, None]


def test_evaluators_means_are_shown_short_and_never_better_than_they_are():
    model = standards("评估内容,评分标准\n疏散用时,≤3分钟\n到位率,≥95%\n")
    sheets = [
        Sheet(answers={"疏散用时": time, "到位率": rate}) for time, rate in [("3", "95")] * 2 + [("181秒", "94.99")]
    ]
    assert Drill(sheets=sheets).review(model).values == {"疏散用时": "3 min 1 s", "到位率": "94.99%"}


def test_a_log_that_ends_with_an_unfinished_evacuation_is_a_miss():
    moments = timeline(read_log(["9:00:00 拉响警报", "9:20:00 仍有学生未撤出，演练中止"]))[0]
    (span,), _problems = spans(standards("评估内容,评分标准\n疏散用时,≤3分钟\n").indicators, moments, {})
    assert span.answer == "未完成"


@pytest.mark.parametrize(
    "text",
    [
        "评估项目,评估内容,分值\n准备,方案,30\n,物资,\n实施,疏散,70\n",
        "评估项目,评估内容,备注\n准备（30分）,方案,\n,物资,\n实施（70分）,疏散,\n",
        "评估内容,分值,备注\n一、准备,30,\n方案,,查看\n物资,,查看\n二、实施,70,\n疏散,,查看\n",
    ],
)
def test_points_that_a_section_has_once_are_shared_among_its_items(text):
    assert [one.weight for one in standards(text).indicators] == [15, 15, 70]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("准备,方案,\n,物资,30\n", "Row 2 gives no points for 方案"),
        ("准备,方案,30\n加分项,有创新,5\n", "Row 3, 有创新: points that are added"),
        ("准备,方案,30\n其他,迟到,-5\n", "Row 3, 迟到: points that are added"),
    ],
)
def test_points_that_would_be_guessed_at_are_refused(rows, cause):
    with pytest.raises(UserError, match=cause):
        standards("评估项目,评估内容,分值\n" + rows)


def test_our_own_table_keeps_every_row_and_a_blank_section():
    rows = "".join(f"{name},high,{section},否;是\n" for name, section in (("签字", "甲"), ("日期", ""), ("合计", "乙")))
    assert [found[:2] for found in brief("indicator,better,section,order\n" + rows)] == [
        ("甲", "签字"),
        ("", "日期"),
        ("乙", "合计"),
    ]


def test_a_share_that_excel_stored_as_a_fraction_is_a_percentage():
    (rate,) = standards("指标,方向,可控,单位,标准值,零分值\n到位率,high,yes,%,0.95,0.6").indicators
    assert rate.ends == (60, 95)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,up,yes,1,,", "Row 2 of the indicators table has “up” under better"),
        ("a,low,yes,快,,", "“快” under standard"),
        ("a,low,yes,1,maybe,", "“maybe” under veto"),
        ("a,high,yes,,,符合;基本符合;不符合", "Write it like this: 不符合; 基本符合; 符合"),
        ("a,low,yes,1,,\na,low,yes,2,,", "listed twice: a"),
    ],
)
def test_a_mistake_is_named(row, cause):
    with pytest.raises(UserError, match=cause):
        read_indicators(raw("indicator,better,controllable,standard,veto,order\n" + row))
