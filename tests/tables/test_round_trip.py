import datetime as dt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.drills import grading
from pipelines.drills.sample import TARGET as GRADE
from pipelines.drills.training import Settings, Study
from pipelines.risk.sample import sample_roster
from pipelines.risk.scoring import score
from pipelines.tables import read_table
from pipelines.tables.quantities import MISSING_CODES
from tests.helpers import table_of
from tests.tables.forms import FORMS

DATES = (
    "{0.year}-{0.month:02}-{0.day:02}",
    "{0.year}/{0.month}/{0.day}",
    "{0.year}年{0.month}月{0.day}日",
    "{0:%Y%m%d}",
)
person = st.tuples(
    st.sampled_from(["盗窃", "抢劫", "贩卖毒品, 容留", '绰号"小王"']),
    st.integers(-5000, 99_999).filter(lambda amount: amount not in MISSING_CODES),
    st.dates(dt.date(1950, 1, 1), dt.date(2040, 1, 1)),
    st.integers(1, 120),
    st.sampled_from(DATES),
    st.sampled_from(["{}", "{:,}", "{}元", " {} "]),
)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=5)
@given(st.lists(person, min_size=5, max_size=9))
def test_a_random_table_reads_back_equal(form, people):
    rows = [
        [f"{i:04}", offence, money.format(amount), spelling.format(day), f"{months // 12}年{months % 12}个月"]
        for i, (offence, amount, day, months, spelling, money) in enumerate(people)
    ]
    frame = read_table(FORMS[form]([["编号", "案件类别", "月收入", "入矫日期", "矫正期限"], *rows])).frame
    offences, amounts, days, months, *_ = map(list, zip(*people, strict=True))
    assert frame["编号"].tolist() == [row[0] for row in rows]
    assert frame["案件类别"].tolist() == offences
    assert frame["月收入"].tolist() == amounts
    assert frame["入矫日期"].dt.date.tolist() == days
    assert frame["矫正期限"].tolist() == months


def rows_of(table):
    return [[name.lower() for name in table.columns], *table.raw.astype("str").to_numpy().tolist()]


@pytest.mark.parametrize("form", FORMS)
def test_a_resaved_sample_roster_gets_the_same_scores(form, study):
    clean, model = table_of(sample_roster(80, seed=3)), study.result("scorecard").model
    resaved = read_table(FORMS[form](rows_of(clean)))
    assert np.array_equal(score(model, resaved.raw).probability, score(model, clean.raw).probability)


@pytest.fixture(scope="module")
def drill_model(drills):
    return Study(drills.raw, Settings(GRADE)).model("scorecard")


@pytest.mark.parametrize("form", FORMS)
def test_resaved_sample_drills_train_the_same_model(form, drills, drill_model):
    resaved = read_table(FORMS[form](rows_of(drills)))
    assert Study(resaved.raw, Settings(GRADE)).model("scorecard").version == drill_model.version
    assert np.array_equal(grading.grade(drill_model, resaved.raw).ranks, grading.grade(drill_model, drills.raw).ranks)
