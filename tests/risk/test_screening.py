import numpy as np
import pandas as pd
import pytest

from pipelines.errors import UserError
from pipelines.risk.training import Settings, Study
from tests.helpers import SHARED_DATA, needs_shared_data, table_of, texts


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    age, sex = random.integers(18, 70, 1000), random.choice(["男", "女"], 1000)
    had = random.random(1000) < np.where(age < 30, 0.7, 0.15)
    columns = {
        "姓名": [f"某{i}" for i in range(1000)],
        "MZ": random.choice(["汉", "回"], 1000),
        "Race": random.choice(["a", "b"], 1000),
        "Political Party": random.choice(["a", "b"], 1000),
        "宗教信仰": random.choice(["无", "有"], 1000),
        "是否剥夺政治权利": random.choice(["是", "否"], 1000),
        "年龄": age,
        "性别": sex,
        "帮派": np.where(sex == "女", "", random.choice(["是", "否"], 1000)),
        "a": np.where(had ^ (random.random(1000) < 0.01), "x", "y"),
        "b": np.where(had & (random.random(1000) < 0.3), "45", ""),
        "c": had * 10 + random.random(1000) * 10,
        "奖惩情况": random.choice(["无", "警告"], 1000),
        "身份": random.choice(["群众", "中共党员"], 1000),
        "情况": random.choice(["在矫", "收监"], 1000),
        "d": np.where(had & (random.random(1000) < 0.35), "x", "y"),
        "登记日期": np.datetime64("2020-01-01") + random.integers(900, size=1000),
        "same": "x",
        "y": had,
    }
    return table_of(pd.DataFrame(columns))


def test_what_is_left_out_by_default(table):
    screening = Study(table, Settings("y", ["yes"])).screening
    assert screening.features == ("是否剥夺政治权利", "年龄", "性别", "帮派")
    assert screening.excluded == {
        "姓名": "identifier",
        **dict.fromkeys(["MZ", "Race", "Political Party", "宗教信仰"], "protected"),
        "a": "values",
        "b": "blanks",
        "c": "values",
        "奖惩情况": "afterwards",
        "身份": "protected",
        "情况": "afterwards",
        "d": "values",
        "登记日期": "date",
        "same": "constant",
    }
    assert texts(screening.proxies) == "Where 帮派 is blank largely reveals 性别, so it can stand in for it."


def test_a_column_included_on_purpose_is_on_the_card(table):
    model = Study(table, Settings("y", ["yes"], include=["民族", "a"], ignore=["年龄"])).result("tree").model
    assert model.training.screening.included == {"MZ": "protected", "a": "values"}
    assert model.training.screening.excluded["年龄"] == "ignored"
    assert "give the outcome away" in dict(model.card())["Included on purpose"]
    assert "No real risk model is this accurate" in texts(model.warnings())


def test_names_can_never_be_included(table):
    with pytest.raises(UserError, match="姓名 cannot be included"):
        Study(table, Settings("y", ["yes"], include=["姓名"]))


@needs_shared_data
def test_iowas_leaks_are_found_from_their_values_alone():
    frame = pd.read_csv(SHARED_DATA / "risk" / "iowa_train.csv", dtype=str)
    frame.columns = ["y" if name == "Return to Prison" else f"c{i}" for i, name in enumerate(frame)]
    study = Study(table_of(frame), Settings("y", ["Yes"]))
    assert set(study.screening.excluded) == {"c4", "c11", "c12", "c13", "c14", "c15"}
    assert study.result("scorecard").evidence.auc.value < 0.7
