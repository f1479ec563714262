import numpy as np
import pandas as pd
import pytest

from pipelines.risk.experiment import share_experiment
from pipelines.risk.learning.candidates import candidate_splits
from pipelines.risk.learning.features import features_of
from pipelines.risk.learning.fitting import ModelOptions
from pipelines.risk.training import Settings, Study
from pipelines.tables.frames import learn_types
from tests.helpers import table_of


def test_worked_gini_values():
    # 3 of 10 reoffend; none of 3 women, none of 4 drug cases.
    people = pd.DataFrame(
        {
            "性别": list("男男男男男男男女女女"),
            "案件类别": ["盗窃", "盗窃", "抢劫", "盗窃", "盗窃", "贩毒", "贩毒", "抢劫", "贩毒", "贩毒"],
        }
    )
    reoffended = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 0])
    typed = learn_types(people)
    found = {
        split.condition.names: round(split.gini, 3)
        for split in candidate_splits(features_of(typed.frame, typed.specs), reoffended)
    }
    assert found == {("女",): 0.343, ("抢劫",): 0.4, ("抢劫", "盗窃"): 0.3, ("盗窃",): 0.367}


def planted(column, risky, rows=900):
    random = np.random.default_rng(0)
    values = random.choice(column, rows)
    had = random.random(rows) < np.where(np.isin(values, risky), 0.8, 0.2)
    table = table_of(pd.DataFrame({"x": values, "noise": random.integers(50, size=rows), "y": had.astype(int)}))
    return Study(table, Settings("y", [1], options=ModelOptions(guided=False)))


def test_categories_split_into_sets_of_their_names():
    model = planted(["盗窃", "贩毒", "抢劫", "诈骗"], ["盗窃", "抢劫"]).result("tree").model
    assert {model.tree.rule_text(leaf, model.specs) for leaf in model.tree.leaves} == {
        "x: 抢劫, 盗窃",
        "x: 诈骗, 贩毒",
    }


def test_bands_are_cut_only_in_their_natural_order():
    bands = ["0", "1", "2", "10 or more"]
    for question in planted(bands, ["0", "10 or more"]).final.grown.tree.questions:
        assert [name for group in question.groups for name in group] in ([], bands)


def test_a_blank_can_be_what_matters():
    result = planted(["5", "6", "7", ""], [""]).result("tree", leaves=2)
    assert "x: blank" in {result.model.tree.rule_text(leaf, result.model.specs) for leaf in result.model.tree.leaves}


def test_each_size_is_a_subtree_that_holds_every_training_row(study):
    grown, filled, specs = study.final.grown, study.final.filled, study.final.specs
    rules = {grown.tree.rule_text(node, specs) for node in range(len(grown.tree.nodes))}
    for size in (1, 2, 5, 17, 32):
        tree = grown.pruned(size)
        assert size - 4 <= len(tree.leaves) <= size
        assert {tree.rule_text(leaf, specs) for leaf in tree.leaves} <= rules
        assert np.bincount(tree.route(filled))[tree.leaves].tolist() == [
            sum(tree.nodes[leaf].counts) for leaf in tree.leaves
        ]
        assert grown.probabilities(size)[grown.tree.route(filled)] == pytest.approx(tree.predict(filled), abs=1e-4)


def test_the_training_share_experiment():
    runs = share_experiment(planted(["a", "b"], ["a"], rows=200), repeats=2)
    assert runs.groupby("share").size().to_dict() == {tenths / 10: 2 for tenths in range(1, 10)}
    assert runs["accuracy"].mean() > runs["majority"].mean() + 0.1
