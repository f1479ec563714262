import numpy as np
import pandas as pd
import pytest

from pipelines.drills.grading import grade
from pipelines.drills.model import DrillModel
from pipelines.drills.review import review
from pipelines.drills.training import Settings, Study

METHODS = pytest.mark.parametrize("method", ["scorecard", "id3"])
GOOD = {
    "到位率": "100",
    "疏散用时": "3",
    "受伤学生人数": "0",
    "疏散率": "100",
    "疏散情况": "顺利",
    "是否完成疏散": "是",
    "是否有人受伤": "否",
}


def history():
    """Only 到位率 tells the grades apart, and no drill failed."""
    times = np.random.default_rng(0).uniform(2, 6, 40).round(1)
    columns = {"到位率": np.arange(61, 101), "疏散用时": times, "受伤学生人数": "无", "疏散情况": ["顺利", "较慢"] * 20}
    return pd.DataFrame(GOOD | columns | {"g": np.repeat(list("差中良优"), 10)}).astype(str)


def trained(past, method):
    return DrillModel.load(Study(past, Settings("g")).model(method).to_bytes())


def names(model, *changes, **options):
    return grade(model, pd.DataFrame([GOOD | change for change in changes]), **options).names


@METHODS
def test_a_failure_that_the_history_never_showed_gets_the_worst_grade(method):
    failures = [
        *({"疏散用时": text} for text in ("未完成", "失败", "40分钟", "超过30分钟")),
        *({"受伤学生人数": text} for text in ("5", "2人轻伤", "多人受伤")),
        *({"是否有人受伤": text} for text in ("是", "有", "1人轻伤")),
        {"疏散率": "80%"},
        {"疏散情况": "未完成"},
        *({"是否完成疏散": text} for text in ("否", "部分")),
    ]
    model = trained(history(), method)
    assert names(model, {}, {"受伤学生人数": "无伤亡"}, {"是否有人受伤": "无"}, {"疏散用时": "7"}) == ["优"] * 4
    assert names(model, *failures) == ["差"] * len(failures)
    assert names(model, {"是否有人受伤": "待观察"}, {"是否完成疏散": "差不多"}) == [None, None]
    for failure in ({"疏散用时": "未完成"}, {"受伤学生人数": "1"}, {"是否有人受伤": "是"}, {"是否完成疏散": "否"}):
        assert names(model, {}, failure, {}, drill=np.zeros(3, int)) == ["差"]


@METHODS
def test_experts_grades_of_failed_drills_are_followed_but_an_unfinished_evacuation_is_never_good(method):
    past = history()
    past.loc[[15, 25], "受伤学生人数"], past.loc[39, "疏散用时"] = ["3", "1"], "未完成"
    model = trained(past, method)
    assert names(model, *({"受伤学生人数": str(count)} for count in range(5))) == list("优良中中差")
    assert names(model, {"疏散用时": "未完成"}) == ["中"]
    printed = dict(model.card())["Failed drills"]
    assert all(f"at most {best} if 受伤学生人数 is over {count}" in printed for best, count in ("良0", "中1", "差3"))


@METHODS
def test_the_result_names_the_ceiling_and_offers_no_targets_that_cannot_work(method):
    found = review(grade(trained(history(), method), pd.DataFrame([GOOD | {"受伤学生人数": "2"}])))
    assert "at most 差 if 受伤学生人数 is over 0" in found.basis
    assert found.out_of_reach == ["No grade is better until what failed is put right."]
