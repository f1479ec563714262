import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

from pipelines.drills.estimator import DrillGrader
from pipelines.drills.grading import grade
from pipelines.drills.indicators import Indicator, indicators_table, read_indicators
from pipelines.drills.model import DrillModel
from pipelines.drills.review import review
from pipelines.drills.sample import TARGET, sample_drills
from pipelines.drills.standards import example, from_standards
from pipelines.drills.training import Settings, Study
from pipelines.drills.trend import trend
from pipelines.errors import UserError
from tests.helpers import texts


def test_the_articles_six_indicators_are_preset_and_the_rest_left_out(drills):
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
    assert "model of all drills was used" in texts(grades.assumptions()[2])


@pytest.mark.parametrize(
    ("change", "grades", "cause"),
    [
        (lambda d: d[:5], None, "at least 8 graded drills"),
        (lambda d: d.replace({TARGET: {"优": "特优"}}), None, "List the grades"),
        (lambda d: d, ["优", "良", "中"], "has the grade “差”"),
        (lambda d: d[["演练名称", TARGET]], None, "from 1 to 100 indicators"),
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
    assert nearest["救援时间(分钟)"] == drills.raw["救援时间(分钟)"].iloc[7]
    by_quarter = trend(model, drills.frame, drills.frame[TARGET])
    assert by_quarter.iloc[-6:].mean() > by_quarter.iloc[:6].mean()


def test_standards_give_points_on_a_line_and_rescale_without_what_does_not_apply():
    common = {"confirmed": True, "controllable": True}
    model = from_standards(
        [
            Indicator(name="delay", better="low", standard=5, limit=15, weight=1, **common),
            Indicator(name="staff", better="high", standard=90, limit=40, weight=1, **common),
        ]
    )
    drills = pd.DataFrame({"delay": [5, 10, 99, 7], "staff": [90, 90, 40, None]})
    reviews = [review(grade(model, drills), row) for row in range(4)]
    assert [(one.marks, one.grade) for one in reviews] == [(100, "优"), (75, "良"), (0, "差"), (80, "良")]
    assert reviews[3].advice_texts() == ["To reach 优: delay from 7 to at most 6"]
    with pytest.raises(UserError, match="no indicator that applies"):
        grade(model, drills.assign(delay=None))


def test_an_indicators_table_reads_back_and_names_its_mistakes():
    assert read_indicators(indicators_table(example("fire"))) == example("fire")
    chinese = pd.DataFrame(
        {"指标": ["到场时间"], "方向": ["越低越好"], "可控": ["是"], "单位": ["分钟"], "标准值": ["3分30秒"]}
    )
    assert read_indicators(chinese)[0].model_dump(include={"better", "controllable", "standard"}) == {
        "better": "low",
        "controllable": True,
        "standard": 3.5,
    }
    with pytest.raises(UserError, match="“up” under better"):
        read_indicators(chinese.assign(方向="up"))


def test_the_estimator_follows_scikit_learns_conventions():
    frame = sample_drills()
    y = frame.pop(TARGET)
    assert cross_val_score(DrillGrader(method="scorecard"), frame, y, cv=3).mean() > 0.6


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
