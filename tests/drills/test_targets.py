import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.drills.grading import grade
from pipelines.drills.indicators import Indicator
from pipelines.drills.marking.findings import Advice
from pipelines.drills.review import review
from pipelines.drills.training import Settings, Study

STATED = [
    Indicator(name="delay", better="low", confirmed=True, controllable=True),
    Indicator(name="staff", better="high", confirmed=True, controllable=True),
    Indicator(name="kit", better="high", confirmed=True, controllable=True),
    Indicator(name="wind", better="low", confirmed=True, controllable=False),
]
KIT = ["low", "medium", "high"]


def history(seed, staff_effect=1.0, rows=70):
    random = np.random.default_rng(seed)
    delay, staff, kit, wind, other = random.integers([2, 5, 0, 0, 0], [14, 17, 3, 9, 9], (rows, 5)).T
    quality = -delay + staff_effect * staff + 2 * kit - wind / 2 + other / 2 + random.normal(0, 1, rows)
    grades = np.array(list("差中良优"))[np.searchsorted(np.quantile(quality, [0.25, 0.5, 0.75]), quality)]
    return pd.DataFrame(
        {"delay": delay / 2, "staff": staff, "kit": np.array(KIT)[kit], "wind": wind, "other": other, "g": grades}
    )


def advice_for(grades, steps=1):
    targets = grades.targets(steps)
    advice = [Advice([], rank) for rank in targets.reached.tolist()]
    for drill, change in zip(targets.drills, grades.changes(targets), strict=True):
        advice[drill].changes.append(change)
    return advice


def amount(value):
    return KIT.index(value) if value in KIT else value


def applied(frame, advice):
    rows = frame.to_dict("records")
    for row, one in zip(rows, advice, strict=True):
        row |= {change.name: change.target for change in one.changes}
    return pd.DataFrame(rows)


@pytest.mark.parametrize("method", ["scorecard", "id3"])
@settings(max_examples=4)
@given(seed=st.integers(0, 1000), steps=st.integers(1, 3))
def test_advised_values_earn_the_promised_grade(method, seed, steps):
    past, new = history(seed), history(seed + 1)
    new.loc[::9, "delay"] = np.nan
    new.loc[1::9, "delay"] = 99
    model = Study(past, Settings("g", indicators=STATED, bins=3)).model(method)
    grades = grade(model, new)
    advice = advice_for(grades, steps)
    assert grade(model, applied(new, advice)).ranks.tolist() == [one.rank for one in advice]
    for one, rank in zip(advice, grades.ranks, strict=True):
        assert one.rank >= rank + steps if one.changes else one.rank == rank
        for change in one.changes:
            name, (low, high) = change.name, model.document.general.seen[change.name]
            assert (amount(change.target) - amount(change.current)) * {"delay": -1, "staff": 1, "kit": 1}[name] > 0
            assert low <= amount(change.target) <= high


@pytest.mark.parametrize("method", ["scorecard", "id3"])
def test_advice_is_the_smallest_change_and_is_found_whenever_one_exists(method):
    past = history(3)
    model = Study(past, Settings("g", indicators=STATED, bins=3)).model(method)
    grid = pd.DataFrame(
        itertools.product(np.arange(10, 66) / 10, range(5, 17), range(3)), columns=["delay", "staff", "kit"]
    )
    grades, spans = grade(model, past[:25]), {"delay": 5.5, "staff": 11, "kit": 2}
    assert sum(bool(one.changes) for one in advice_for(grades)) > 8
    for row, rank, one in zip(past[:25].to_dict("records"), grades.ranks, advice_for(grades), strict=True):
        moves = pd.DataFrame(
            {
                "delay": row["delay"] - grid["delay"],
                "staff": grid["staff"] - row["staff"],
                "kit": grid["kit"] - KIT.index(row["kit"]),
            }
        )
        tried = grid.assign(kit=np.array(KIT)[grid["kit"]], wind=row["wind"], other=row["other"])
        works = (moves >= 0).all(axis=1) & (grade(model, tried).ranks > rank)
        assert bool(one.changes) == works.any()
        if one.changes:
            size = sum(
                abs(amount(change.target) - amount(change.current)) / spans[change.name] for change in one.changes
            )
            assert size <= (moves[works] / pd.Series(spans)).sum(axis=1).min() + 1e-5


@pytest.mark.parametrize("method", ["scorecard", "id3"])
def test_advice_never_says_send_fewer_people(method):
    past = history(0, staff_effect=-2)
    advice = advice_for(grade(Study(past, Settings("g", indicators=STATED)).model(method), past))
    assert any(one.changes for one in advice)
    assert all(change.target > change.current for one in advice for change in one.changes if change.name == "staff")


def test_no_advice_on_a_direction_that_is_only_proposed():
    model = Study(history(0), Settings("g")).model("scorecard")
    assert [i.better for i in model.document.general.indicators[:2]] == ["low", "high"]
    found = review(grade(model, history(0).query("g == '差'")))
    assert found.out_of_reach == ["No advice: no indicator is both controllable and confirmed in its direction."]


@settings(max_examples=4)
@given(seed=st.integers(0, 1000), effect=st.sampled_from([-1, 0, 1]))
def test_on_a_card_a_better_value_never_lowers_the_grade(seed, effect):
    past = history(seed, effect, rows=30)
    model = Study(past, Settings("g", indicators=STATED)).model("scorecard")
    for better in ({"delay": past["delay"] * 0.8}, {"staff": past["staff"] + 3}, {"kit": "high"}):
        assert (grade(model, past.assign(**better)).ranks >= grade(model, past).ranks).all()
