from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from pipelines.errors import UserError
from pipelines.risk.check import check
from pipelines.risk.checking.metrics import auc_gain
from pipelines.risk.model import RiskModel
from pipelines.risk.person import assess
from pipelines.risk.sample import sample_roster
from pipelines.risk.scale import ScaleLine, scale_of
from pipelines.risk.scoring import score
from tests.helpers import table_of, texts

POINTS = {"前科": 3, "左撇子": 1, "已婚": 1}
SCALE = scale_of(
    [ScaleLine(item, answer, str(worth)) for item in POINTS for answer, worth in (("是", POINTS[item]), ("否", 0))],
    ["普管", "严管"],
    [3],
)


def county(rows=2000, base=-2.0):
    random = np.random.default_rng(0)
    yes = {name: random.random(rows) < 0.35 for name in (*POINTS, "吸毒")}
    log_odds = base + 1.5 * yes["前科"] - yes["已婚"] + 1.5 * yes["吸毒"]
    yes["是否再犯罪"] = random.random(rows) < 1 / (1 + np.exp(-log_odds))
    return pd.DataFrame({name: np.where(flag, "是", "否") for name, flag in yes.items()})


def checked(people, model=SCALE):
    return check(model, table_of(people), "是否再犯罪", ["是"])


def test_a_scale_is_measured_item_by_item_and_beside_a_trained_card():
    people = county()
    found = checked(people)
    total = sum((people[item] == "是") * points for item, points in POINTS.items())
    assert found.evidence.auc.value == pytest.approx(roc_auc_score(people["是否再犯罪"] == "是", total))
    assert found.evidence.by_level["严管"].had == ((total >= 3) & (people["是否再犯罪"] == "是")).sum()
    assert {item.item: item.worth for item in found.items} == {
        "前科": "earns",
        "左撇子": "unproven",
        "已婚": "backwards",
    }
    assert (found.outcomes_needed, found.against_trained_card().winner) == (0, "rival")


def test_a_check_gives_a_scale_probabilities_and_leaves_its_levels():
    people = county()
    before, after = score(SCALE, people), score(RiskModel.load(checked(people).model.to_bytes()), people)
    assert after.level_names() == before.level_names()
    assert after.probability.mean() == pytest.approx((people["是否再犯罪"] == "是").mean(), abs=0.005)
    assert (np.diff(after.probability[np.argsort(after.total)]) >= 0).all()
    chance = assess(after).probability
    assert 0 < chance.value - chance.low < 0.05
    assert "not been checked" in texts(SCALE.warnings())
    assert after.model.warnings() == []


def test_a_handful_of_outcomes_gives_no_verdict_and_says_how_many_it_needs():
    found = checked(county(600, base=-6))
    assert found.record.held_out_positives < 10
    assert found.outcomes_needed >= 50 - found.record.held_out_positives
    assert f"needs about {found.outcomes_needed} more outcomes" in found.verdict
    assert {item.worth for item in found.items} == {"unproven"}


@pytest.mark.parametrize(("by", "winner"), [("吸毒", "rival"), ("已婚", "own")])
def test_overrides_are_judged_by_the_outcomes(by, winner):
    people = county()
    people["管理等级"] = np.where((people["前科"] == "是") | (people[by] == "是"), "严管", "普管")
    overrides = checked(people).overrides
    assert overrides.count == ((people["前科"] == "否") & (people[by] == "是")).sum()
    assert overrides.contest.winner == winner


def test_people_without_a_total_or_an_outcome_are_counted():
    people = county(300)
    people.loc[:9, "前科"], people.loc[5:24, "是否再犯罪"] = None, None
    found = checked(people)
    assert len(found.evidence.rows) == 275
    assert "outcome is blank: 20" in texts(found.notices)
    assert "and so a total: 5" in texts(found.notices)
    with pytest.raises(UserError, match="own questions"):
        check(SCALE, table_of(people), "前科", ["是"])


def test_a_trained_model_loses_its_levels_when_later_outcomes_refute_it(result):
    later = sample_roster(1200, seed=9)
    kept = check(result.model, table_of(later), "SFZFZ", ["是"])
    assert kept.model.gives_levels
    assert kept.evidence.auc.value == pytest.approx(
        roc_auc_score(later["SFZFZ"] == "是", score(result.model, later).probability)
    )
    assert "earns" in {item.worth for item in kept.items}
    later["SFZFZ"] = np.random.default_rng(0).permutation(later["SFZFZ"])
    refuted = RiskModel.load(check(result.model, table_of(later), "SFZFZ", ["是"]).model.to_bytes())
    assert set(score(refuted, later).level_names()) == {None}
    assert replace(refuted, check=None).gives_levels


def test_the_interval_of_a_gain_covers_no_gain_about_95_times_in_100():
    random, had = np.random.default_rng(0), (np.arange(300) % 3 == 0).astype(int)
    shared = [random.normal(had) for _ in range(300)]
    gains = [auc_gain(random.normal(score), random.normal(score), had) for score in shared]
    assert 0.92 <= np.mean([gain.low < 0 < gain.high for gain in gains]) <= 0.98
