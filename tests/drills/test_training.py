import numpy as np
import pandas as pd
import pytest

from pipelines.drills.grading import grade
from pipelines.drills.indicators import Indicator
from pipelines.drills.model import DrillModel
from pipelines.drills.reading.checklist import read_indicators
from pipelines.drills.reading.presets import preset
from pipelines.drills.review import review
from pipelines.drills.sample import TARGET, sample_drills
from pipelines.drills.training import Settings, Study
from pipelines.errors import UserError
from pipelines.tables import ColumnSpec
from tests.helpers import texts


def test_the_six_usual_indicators_are_preset_and_the_rest_left_out(drills):
    study = Study(drills.raw, Settings(TARGET))
    assert [(i.better, i.controllable, i.confirmed) for i in study.given] == [
        ("low", True, True), ("high", True, True), ("high", True, True),
        ("low", False, True), ("low", False, True), ("low", True, True),
    ]  # fmt: skip
    assert list(study.excluded) == ["演练名称", "演练日期", "地区"]
    grader = study.model().document.general
    assert (grader.rule.method, grader.rule.card.highest) == ("scorecard", 100)
    assert grader.accuracy > grader.commonest + 0.25


def test_auto_takes_id3_where_no_sum_can_work():
    x = np.random.default_rng(0).integers(2, size=(120, 2))
    frame = pd.DataFrame(x, columns=["a", "b"]).assign(g=np.where(x[:, 0] == x[:, 1], "优", "差"))
    assert Study(frame, Settings("g")).model().document.general.rule.method == "id3"


def test_a_thin_history_and_a_lacking_grade_are_said_plainly():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {"a": random.random(40), "many": random.choice(list("abcdefgh"), 40), "g": random.choice(list("良良中"), 40)}
    )
    study = Study(frame, Settings("g"))
    assert "The history is too thin" in texts(study.model().warnings())
    assert "No past drill was graded 差, 优" in texts(study.model().warnings())
    assert "many has 8 categories" in texts(study.notices)


def test_each_region_gets_its_own_rule():
    x = np.tile(np.linspace(1, 9, 40), 2).round(1)
    frame = pd.DataFrame(
        {"地区": np.repeat(["山区", "平原"], 40), "x": x, "g": np.where(x < np.repeat([7, 3], 40), "优", "差")}
    )
    model = DrillModel.load(Study(frame, Settings("g", group_by="地区")).model().to_bytes())
    grades = grade(model, pd.DataFrame({"地区": ["山区", "平原", "海岛"], "x": 5}))
    assert grades.ranks[:2].tolist() == [3, 0]
    assert "model of all drills was used" in texts(review(grades, 2).remarks)


@pytest.mark.parametrize(
    ("change", "grades", "cause"),
    [
        (lambda d: d[:5], None, "at least 8 graded drills"),
        (lambda d: d.replace({TARGET: {"优": "特优"}}), None, "List the grades"),
        (lambda d: d, ["优", "良", "中"], "has the grade “差”"),
        (lambda d: d[["演练名称", TARGET]], None, "from 1 to 400 indicators"),
    ],
)
def test_an_unusable_history_gets_one_clear_message(change, grades, cause):
    with pytest.raises(UserError, match=cause):
        Study(change(sample_drills()), Settings(TARGET, grades))


def test_a_model_file_keeps_indicator_values_but_no_names(drills):
    model = Study(drills.raw, Settings(TARGET)).model()
    assert not any(text.encode() in model.to_bytes() for text in ("模拟演练", "2021-", "山区"))
    assert "indicator values and grades of 80 past drills" in dict(model.card())["The file keeps"]
    nearest = review(grade(DrillModel.load(model.to_bytes()), drills.raw), 7).similar.iloc[0]
    assert nearest["救援时间(分钟)"] == drills.raw["救援时间(分钟)"].iloc[7] + "分钟"


def test_a_yes_or_no_indicator_gets_advice_and_a_total_score_is_left_out():
    ready = np.arange(30) % 2 == 0
    frame = pd.DataFrame(
        {"预案": np.where(ready, "是", "否"), "总分": ready * 50, "x": 1, "g": np.where(ready, "优", "差")}
    )
    stated = read_indicators(pd.DataFrame({"indicator": ["预案"], "better": ["high"], "controllable": ["可控"]}))
    study = Study(frame, Settings("g", indicators=stated))
    assert list(study.excluded) == ["总分", "x"]
    assert review(grade(study.model(), frame), 1).next_step.changes[0].to_json() == {
        "indicator": "预案",
        "current": "否",
        "target": "是",
    }


@pytest.mark.parametrize(
    ("name", "better"),
    [
        *[(name, "low") for name in ("不合格率", "未到位率", "人员未按时到位率", "缺勤率", "器材故障率", "伤亡率")],
        *[(name, "high") for name in ("合格率", "无故障率", "无人机到位率", "未成年人参与率", "未受伤人数")],
        *[(name, None) for name in ("不在岗人员到位率", "未响应时间", "风力")],
    ],
)
def test_a_negated_name_turns_the_preset_round_or_leaves_it_to_the_planner(name, better):
    assert preset(ColumnSpec(name, "number")).better == better


def test_a_corrected_direction_is_used_without_a_tick():
    model = Study(sample_drills(), Settings(TARGET, indicators=[Indicator(name="人员到位率", better="low")])).model()
    assert (model.indicators[1].better, model.indicators[1].confirmed) == ("low", True)


def test_totals_verdicts_and_people_are_left_out_whatever_they_are_called():
    frame = sample_drills().drop(columns=TARGET)
    total = (frame["人员到位率(%)"] + frame["资源到位率(%)"] - 3 * frame["接警时间(分钟)"]).round(1)
    grades = pd.qcut(total, 4, labels=list("差中良优")).astype(str)
    people = np.resize(["欧阳明", "司马亮"], len(frame))
    extra = {"得分": total.round(-1), "K": total, "总指挥": people, "在场": np.resize(["张主任", "李校长"], len(frame))}
    extra["评估结论"] = np.where(grades == "差", "不通过", "通过")
    study = Study(frame.assign(**extra, g=grades), Settings("g"))
    assert list(study.specs) == list(frame.columns[3:])
    assert "得分 is left out: a total score" in texts(study.notices)
    assert not any(name.encode() in study.model("scorecard").to_bytes() for name in ("欧阳明", "张主任"))


@pytest.mark.parametrize("kind", ["exact", "renamed", "retimed"])
def test_copies_of_a_drill_cannot_flatter_validation(kind):
    random = np.random.default_rng(0)
    frame = sample_drills(20).assign(**{TARGET: random.choice(list("优良中差"), 20)})
    frame = pd.concat([frame] * 4, ignore_index=True)
    if kind == "renamed":
        frame["演练名称"] = [f"第{i}次" for i in range(80)]
    elif kind == "retimed":
        frame["救援时间(分钟)"] += random.integers(0, 3, 80)
    study = Study(frame, Settings(TARGET, prune=False))
    grader = study.model("id3").document.general
    assert grader.accuracy < 0.5
    assert "60 rows are copies of another drill (rows 20 = 0," in texts(study.notices)


def test_a_history_is_read_as_evaluators_wrote_it():
    times = ["未响应", "约2分钟", "3分6秒", "不适用", "-4", "超过9分钟", "1分11秒", "4分钟左右", "5", "6", "7", "2.5"]
    frame = pd.DataFrame({"响应": times * 2, "是否达标": ["部分", "否", "是"] * 8, "g": list("差优良中") * 6})
    study = Study(frame, Settings("g"))
    assert study.frame["响应"][:6].fillna(0).round(1).tolist() == [9, 2, 3.1, 0, 0, 9]
    assert study.specs["是否达标"].categories == ("否", "部分", "是")
    assert "row 4, 响应: -4" in texts(study.notices)


def test_an_unseen_step_of_a_known_scale_is_its_worse_neighbour_and_other_words_are_unreadable():
    past = pd.DataFrame({"指挥": ["差", "良"] * 10, "g": ["差", "优"] * 10})
    model = Study(past, Settings("g")).model("scorecard")
    assert grade(model, pd.DataFrame({"指挥": ["中", "优", "很差", "还行"]})).names == ["差", "优", "差", None]


def test_only_the_sample_is_called_simulated():
    frame = sample_drills(12)
    assert Study(frame, Settings(TARGET)).simulated
    assert not Study(frame.assign(演练名称="模拟演练"), Settings(TARGET)).simulated


@pytest.mark.parametrize("method", ["scorecard", "id3"])
def test_a_trained_model_takes_the_same_care(method):
    past = sample_drills()
    veto = Indicator(name="伤亡人数", better="low", standard=30, veto=True)
    model = Study(past, Settings(TARGET, indicators=[veto], prune=False)).model(method)
    for name in ("救援时间(分钟)", "人员到位率(%)"):
        assert (grade(model, past.assign(**{name: "未完成"})).ranks <= grade(model, past).ranks).all()
    best = past.iloc[[grade(model, past).ranks.argmax()]].astype(str)
    changes = [
        {},
        {"伤亡人数": "31人轻伤"},
        {"接警时间(分钟)": "-2"},
        {"人员到位率(%)": "850%"},
        {"救援时间(分钟)": "很快"},
    ]
    changes.append({"接警时间(分钟)": "", "人员到位率(%)": "", "救援时间(分钟)": ""})
    assert grade(model, pd.concat([best.assign(**one) for one in changes])).names == [
        "优",
        "差",
        None,
        None,
        None,
        None,
    ]


def test_training_shows_its_progress_and_stops_when_told():
    steps = []
    Study(sample_drills(30), Settings(TARGET)).model(watch=lambda step: steps.append(step.done))
    assert steps == sorted(steps)
    assert (len(steps) > 20, steps[-1]) == (True, 1)

    def cancel(step):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Study(sample_drills(30), Settings(TARGET)).model(watch=cancel)
