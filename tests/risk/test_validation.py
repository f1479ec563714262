import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, count, false_negative_rate, false_positive_rate, selection_rate
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss, roc_auc_score

from pipelines.errors import UserError
from pipelines.risk.checking.metrics import OutcomeCounts
from pipelines.risk.learning.cutoffs import levels_for_capacity
from pipelines.risk.sample import sample_roster
from pipelines.risk.training import Settings, Study
from tests.helpers import table_of, texts


def held_out(result):
    study, (trial,) = result.study, result.study.trials
    chance = trial.fitting.predictor(result.model.method).probability(study.frame.take(trial.held_out))
    return study.had[trial.held_out], chance


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(0, 1)), max_size=40))
def test_a_tally_gives_scikit_learns_figures(rows):
    scores, had = np.array([*rows, (3, 0), (5, 1)]).T
    tally = OutcomeCounts.of(scores / 10, had)
    assert tally.auc.value == pytest.approx(roc_auc_score(had, scores))
    assert tally.brier.value == pytest.approx(brier_score_loss(had, scores / 10))
    assert tally.auc.low <= tally.auc.value <= tally.auc.high


def test_the_auc_interval_covers_the_truth_about_95_times_in_100():
    random, had = np.random.default_rng(0), np.arange(300) % 3 == 0
    estimates = [OutcomeCounts.of(random.normal(had * 1.0), had.astype(int)).auc for _ in range(300)]
    assert 0.92 <= np.mean([auc.low < 0.7602 < auc.high for auc in estimates]) <= 0.98


def test_reported_figures_are_those_of_the_held_out_people(result):
    had, chance = held_out(result)
    assert (result.evidence.ranking.people, result.study.trials[0].fitted.sum()) == (1320, 1980)
    assert result.evidence.ranking.auc.value == pytest.approx(roc_auc_score(had, chance))
    assert result.evidence.ranking.auc.value > 0.7


@pytest.mark.parametrize("column", ["XB", "SFWS"])
def test_group_figures_match_fairlearn(result, column):
    had, _chance = held_out(result)
    metrics = {"n": count, "flagged": selection_rate, "fp": false_positive_rate, "fn": false_negative_rate}
    groups = result.study.frame[column].take(result.evidence.rows).astype(str).to_numpy()
    expected = MetricFrame(
        metrics=metrics, y_true=had, y_pred=(result.evidence.level == 2).astype(int), sensitive_features=groups
    ).by_group
    audit = result.audit(column)
    assert {group.name for group in audit.groups} == set(expected.index)
    for group in audit.groups:
        ours = [group.people, group.flagged.value, group.false_positive.value, group.false_negative.value]
        assert ours == pytest.approx(expected.loc[group.name].tolist())
        assert group.is_small == (group.people < 50)


@pytest.mark.parametrize("by_date", [None, "入矫日期"])
def test_no_person_is_on_both_sides(by_date):
    once = sample_roster(400)
    days = np.datetime64("2020-01-01") + np.random.default_rng(0).integers(1000, size=600)
    study = Study(
        table_of(pd.concat([once, once[:200].assign(NL="40")]).assign(入矫日期=days)),
        Settings("SFZFZ", ["是"], by_date=by_date),
    )
    training, later = study.frame[study.trials[0].fitted], study.frame.take(study.trials[0].held_out)
    assert len(later) > 60
    assert not set(training["SQJZRYBH"]) & set(later["SQJZRYBH"])
    assert (training["入矫日期"].max() < later["入矫日期"].min()) == bool(by_date)


def test_an_existing_score_is_compared():
    roster = sample_roster(1500)
    roster["风险评分"] = 100 - roster["NL"].astype(float)
    result = Study(table_of(roster), Settings("SFZFZ", ["是"])).result("scorecard")
    rows = result.study.frame.take(result.evidence.rows).dropna(subset="风险评分")
    assert result.comparison().existing.value == pytest.approx(roc_auc_score(rows["SFZFZ"] == "是", rows["风险评分"]))


@pytest.mark.parametrize("method", ["tree", "scorecard", "auto"])
def test_noise_and_few_rows_are_called_what_they_are(method):
    noise = pd.DataFrame(np.random.default_rng(0).integers(2, size=(60, 4)), columns=list("abcy"))
    result = Study(table_of(noise), Settings("y", [1])).result(method)
    assert "not shown to do better than chance" in result.verdict
    assert "too few to trust" in texts(result.model.warnings())


def test_ratings_are_worded_as_agreement():
    result = Study(
        table_of(sample_roster(1500).rename(columns={"SFZFZ": "WXXPG"})), Settings("危险性评估", ["是"])
    ).result("scorecard")
    assert "officers gave this rating" in result.verdict


def test_levels_follow_capacity(study):
    for capacity in (0.05, 0.15, 0.25):
        sizes = study.result("scorecard", capacity=capacity).sizes
        assert sizes[-1] / sizes.sum() == pytest.approx(capacity, abs=0.02)
    assert levels_for_capacity(OutcomeCounts.of(np.full(4, 0.25), np.array([1, 0, 0, 0]))).name(0.25) == "medium"


def test_blank_outcomes_are_left_out_and_counted():
    roster = sample_roster(300)
    roster.loc[:19, "SFZFZ"] = "不详"
    study = Study(table_of(roster), Settings("SFZFZ", ["是"]))
    assert study.result("tree").model.training.rows == 280
    assert "outcome is blank: 20" in texts(study.notices)


@pytest.mark.parametrize(
    ("change", "positive", "cause"),
    [
        (lambda roster: roster.assign(SFZFZ="否"), "是", "only one outcome"),
        (lambda roster: roster[:15], "是", "Too few rows"),
        (lambda roster: roster.drop(columns="SFZFZ"), "是", "no column named SFZFZ"),
        (lambda roster: roster, "1", "has no value 1. Its values are: 否, 是"),
        (lambda roster: roster[["XM", "SFZFZ"]], "是", "No column is left"),
    ],
)
def test_an_unusable_roster_gets_one_clear_message(change, positive, cause):
    with pytest.raises(UserError, match=cause):
        Study(table_of(change(sample_roster(100))), Settings("SFZFZ", [positive]))
