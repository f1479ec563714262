import numpy as np
import pandas as pd
import pytest

from pipelines.errors import UserError
from pipelines.imputation import Choice, Strategy, fill_table, fit_imputer, plan_for
from pipelines.imputation.compare import compare_strategies, distributions
from pipelines.imputation.filling import without
from pipelines.imputation.patterns import find_not_applicable, missing_matrix, missing_together
from pipelines.imputation.strategies import recommend
from pipelines.tables import read_table
from tests.helpers import table_of

SMALL = read_table("编号,组,x\n01,甲,1\n02,甲,\n03,甲,3\n04,甲,3\n05,乙,10\n06,乙,\n07,乙,23\n".encode())


@pytest.mark.parametrize(
    ("strategy", "filled"),
    [
        ("leave", ["", ""]),
        ("own-value", ["(not given)", "(not given)"]),
        ("mean", ["8", "8"]),
        ("median", ["3", "3"]),
        ("most-frequent", ["3", "3"]),
        ("constant", ["-1", "-1"]),
        ("conditional-mean", ["2", "16"]),
        ("conditional-median", ["3", "16"]),
        ("forward-fill", ["1", "10"]),
        ("backward-fill", ["3", "23"]),
        ("interpolate", ["2", "16"]),
    ],
)
def test_each_strategy_fills_only_the_blanks(strategy, filled):
    result = fill_table(SMALL, plan_for(SMALL, strategy, by="组", value="-1"))
    assert result.frame["x"].tolist() == ["1", filled[0], "3", "3", "10", filled[1], "23"]
    assert result.frame["编号"].iloc[0] == "01"
    assert result.marks.to_numpy().sum() == sum(map(bool, filled))


def test_dropping_rows_and_columns():
    assert len(fill_table(SMALL, plan_for(SMALL, "drop-rows")).frame) == 5
    assert list(fill_table(SMALL, plan_for(SMALL, "drop-column")).frame) == ["编号", "组"]


def test_an_unusable_choice_is_refused():
    with pytest.raises(UserError, match="no strategy named"):
        plan_for(SMALL, "magic")
    with pytest.raises(UserError, match="Give a value"):
        fill_table(SMALL, plan_for(SMALL, "constant", value="many"))


def test_blanks_that_another_column_explains_are_found_and_not_filled(roster):
    found = find_not_applicable(roster.frame)
    assert {name: (pattern.by, pattern.others) for name, pattern in found.items()} == {
        "GZQX": ("JZLB", ("管制",)),
        "HXKYQX": ("JZLB", ("缓刑",)),
    }
    filled = fill_table(roster, plan_for(roster, "median")).values
    assert filled["HXKYQX"].isna().equals(filled["JZLB"] != "缓刑")


def test_recommendations_follow_the_share_missing():
    blanks = np.random.default_rng(0).random((400, 3)) < [0.05, 0.3, 0.9]
    table = table_of(pd.DataFrame(np.arange(1200.0).reshape(400, 3), columns=list("abc")).mask(blanks).assign(d="x"))
    advice = {name: found.choice.strategy for name, found in recommend(table.frame, table.specs).items()}
    assert advice == {"a": "median", "b": "leave", "c": "leave"}


def test_where_the_blanks_are(roster):
    assert {missing_together(roster.frame)[0].first, missing_together(roster.frame)[0].second} <= {
        "HYZK",
        "PQZY",
        "SFSWRY",
    }
    assert missing_matrix(SMALL.frame)["x"].tolist() == [0, 1, 0, 0, 0, 1, 0]


@pytest.mark.parametrize("strategy", [s for s in Strategy if s != Strategy.CONSTANT])
def test_a_replayed_fill_never_depends_on_other_rows(roster, strategy):
    frame, specs = roster.frame[:600], without(roster, "SFZFZ")
    imputer = fit_imputer(frame[:400], specs, {"NL": Choice(strategy=strategy)})
    new = frame[400:].assign(NL=frame["NL"][400:].mask(np.arange(200) % 3 == 0))
    together = imputer.transform(new)["NL"]
    assert len(together) == 200
    assert imputer.transform(new[::-1])["NL"][::-1].equals(together)
    assert imputer.transform(new[3:4])["NL"].equals(together[3:4])


def test_a_fill_never_sees_the_outcome(roster):
    fill = fit_imputer(roster.frame[:300], without(roster, "SFZFZ"), {"NL": Choice(strategy="random-forest")}).fills[0]
    assert fill.inputs
    assert "SFZFZ" not in fill.needs


def test_compare_finds_that_other_columns_help():
    random = np.random.default_rng(0)
    a, b = random.integers(3, size=(2, 600))
    table = table_of(pd.DataFrame({"a": a, "b": b, "c": np.array(list("甲乙丙丁戊"))[a + b]}))
    ranked = compare_strategies(table.frame, table.specs, "c")
    assert (ranked[0].strategy, ranked[0].exact) == (Strategy.RANDOM_FOREST, 1)
    assert ranked[-1].exact < 0.5


def test_distributions_count_the_filled_cells():
    filled = fill_table(SMALL, plan_for(SMALL, "median")).values
    counts = distributions(SMALL.frame["x"], filled["x"], SMALL.columns["x"].spec)
    assert counts.to_dict("list") == {"before": [1, 2, 1, 1], "after": [1, 4, 1, 1]}


def test_by_default_nothing_that_was_typed_is_lost_and_no_code_is_invented():
    columns = {
        "刑期": ["1年", "2年", "3年", "4年", "5年", "6年", "无期", "2年"] * 2,
        "x": [0, 1] * 7 + [None] * 2,
        "备注": ["外出"] + [None] * 15,
    }
    table = table_of(pd.DataFrame(columns))
    filled = fill_table(table, plan_for(table)).frame
    assert (filled["刑期"].iloc[6], filled["x"].iloc[-1], filled["备注"].iloc[0]) == ("无期", "0", "外出")


def test_the_defaults_fill_a_third_blank_column_to_its_own_precision_and_keep_every_column():
    random = np.random.default_rng(0)
    age = random.integers(18, 70, 300)
    people = pd.DataFrame({"年龄": age, "体重": (age / 3 + random.normal(55, size=300)).round(1), "备注": None})
    people["住所"], people["少见"] = np.where(age < 40, "租住", "自有"), np.where(age == 20, "是", None)
    holed = people.mask(
        pd.DataFrame({name: random.random(300) < 0.33 for name in ("体重", "住所")}).reindex(
            columns=people.columns, fill_value=False
        )
    )
    filled = fill_table(table := table_of(holed), plan_for(table)).frame.astype(str)
    assert list(filled) == list(people)
    assert filled["体重"].str.fullmatch(r"\d+(\.\d)?").all()
    assert np.abs(filled["体重"].astype(float).to_numpy() - people["体重"]).mean() < 0.9  # the median gives 1.4
    assert (filled["住所"].to_numpy() == people["住所"]).mean() > 0.95


@pytest.mark.parametrize("strategy", ["auto", "mean", "random-forest", "forward-fill", "own-value"])
@pytest.mark.parametrize("header", ["是否再犯罪", "Reoffended", "危险性评估"])
def test_an_outcome_is_never_invented(header, strategy):
    table = table_of(pd.DataFrame({"年龄": ["30", "", "41", "52"] * 10, header: ["0", "1", "0", "0", ""] * 8}))
    marks = fill_table(table, plan_for(table, strategy)).marks
    assert marks.sum().tolist() == [table.frame["年龄"].isna().sum(), 0]
