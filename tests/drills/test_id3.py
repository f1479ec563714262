import numpy as np
import pandas as pd
import pytest

from pipelines.drills.grading import grade
from pipelines.drills.indicators import Indicator
from pipelines.drills.learning.bins import kmeans_cuts
from pipelines.drills.review import review
from pipelines.drills.training import Settings, Study, gain_table
from pipelines.tables import read_table
from tests.helpers import SHARED_DATA, needs_shared_data, texts

OWN = pd.DataFrame(
    {
        "编号": [f"d{i}" for i in range(8)],
        "a": list("xxxxyyyy"),
        "b": list("ppqqpqrr"),
        "c": list("uvuvuvuv"),
        "g": list("优优优优优差差差"),
    }
)


def root_gains(study):
    return gain_table(study.fittings[None], 0).set_index("Indicator")["Gain"].to_dict()


def test_gains_on_a_small_table():
    # H(5, 3) = 0.9544. a leaves half of H(1, 3) = 0.8113;
    # b leaves 3/8 of H(1, 2) = 0.9183; c leaves half of 1 + 0.8113.
    assert root_gains(Study(OWN, Settings("g"))) == {"b": 0.6101, "a": 0.5488, "c": 0.0488}


@needs_shared_data
def test_the_textbook_gains():
    tennis = Study(read_table(SHARED_DATA / "drills" / "play_tennis.csv").raw, Settings("Play", ["Yes", "No"]))
    assert root_gains(tennis) == {"Outlook": 0.2467, "Humidity": 0.1518, "Wind": 0.0481, "Temperature": 0.0292}
    assert len(tennis.model("id3").document.general.rule.tree.leaves) == 5
    melons = Study(read_table(SHARED_DATA / "drills" / "watermelon2.csv").raw, Settings("好瓜", ["是", "否"]))
    assert next(iter(root_gains(melons).items())) == ("纹理", 0.3806)


def test_ties_do_not_depend_on_the_order_of_columns():
    twins = OWN.assign(twin=OWN["b"])
    trees = [Study(frame, Settings("g", prune=False)).fittings[None].id3.tree for frame in (twins, twins.iloc[:, ::-1])]
    assert trees[0] == trees[1]


def test_windowing_grows_and_ends_on_contradictory_rows():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {name: random.choice(list("xy"), 300) for name in "abc"} | {"g": random.choice(list("优良中差"), 300)}
    )
    rounds = Study(frame, Settings("g")).fittings[None].id3.rounds
    assert len(rounds) > 1
    assert [r.window for r in rounds[1:]] == [r.window + r.misgraded for r in rounds[:-1]]
    assert rounds[-1].misgraded == 0


def test_pruning_makes_the_tree_smaller(drills):
    full, pruned = (
        Study(drills.raw, Settings("评估等级", bins=2, prune=prune)).fittings[None].id3.tree for prune in (False, True)
    )
    assert len(pruned.leaves) < len(full.leaves)


def test_a_blank_or_unseen_value_gets_a_grade_and_says_what_was_assumed():
    past = OWN.assign(**{name: list("uv" * 4) for name in "def"})
    grades = grade(Study(past, Settings("g", prune=False)).model("id3"), past[:3].assign(b=[None, "new", "p"]))
    assert grades.ranks.tolist() == [3, 3, 3]
    assert [texts(review(grades, row).remarks) for row in range(3)] == [
        *["b is blank or unseen here, so it was taken as: p"] * 2,
        "",
    ]


def test_k_means_is_exact():
    values = np.sort(np.random.default_rng(0).normal(size=40).round(2))
    best = min(range(1, 40), key=lambda i: values[:i].var() * i + values[i:].var() * (40 - i))
    (cut,) = kmeans_cuts(values, 2)
    assert values[best - 1] <= cut < values[best]


@pytest.mark.parametrize("k", [2, 3, 4])
def test_one_catastrophe_does_not_swallow_the_bins(k):
    deaths = np.append(np.random.default_rng(0).lognormal(1, 1.5, 200).round(), 69_000)
    sizes = np.bincount(np.searchsorted(kmeans_cuts(deaths, k), deaths))
    assert len(sizes) == k
    assert sizes.min() >= 5


def test_official_cut_points_replace_k_means(drills):
    study = Study(drills.raw, Settings("评估等级", indicators=[Indicator(name="伤亡人数", cuts=(3, 10))]))
    assert [q.cuts for q in study.fittings[None].id3.questions if q.column == "伤亡人数"] == [(3, 10)]
