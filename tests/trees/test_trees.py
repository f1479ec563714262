import tempfile
import xml.etree.ElementTree as ET
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn.tree import DecisionTreeRegressor

from pipelines.questions import Question, round_cut
from pipelines.tables import ColumnSpec
from pipelines.trees import Node, Tree
from pipelines.trees.drawing import NodeStyle, draw
from pipelines.trees.pruning import weakest_links

LEAF = Node(counts=(1, 1), value=0.5)


def asking(question, *children):
    return Node(counts=(2, 2), value=0.5, question=question, children=children)


def test_a_rule_narrows_a_column_that_is_asked_twice():
    tree = Tree(
        nodes=(
            asking(Question(column="age", cuts=(25,)), 1, 2, 2),
            LEAF,
            asking(Question(column="age", cuts=(40,)), 3, 4, 4),
            LEAF,
            LEAF,
        )
    )
    specs = {"age": ColumnSpec("age", "number", unit="岁")}
    assert tree.route(pd.DataFrame({"age": [25, 26, 41, None]})).tolist() == [1, 3, 4, 4]
    assert [tree.rule_text(leaf, specs) for leaf in tree.leaves] == [
        "age: ≤ 25岁",
        "age: > 25岁, ≤ 40岁",
        "age: > 40岁 or blank",
    ]


@pytest.mark.parametrize("children", [(0, 1, 1), (1, 5, 1), (1, 2)])
def test_nodes_that_are_not_a_tree_are_refused(children):
    with pytest.raises(ValidationError):
        Tree(nodes=(asking(Question(column="a", cuts=(1,)), *children), LEAF, LEAF))


@pytest.mark.parametrize("name", ['a"b', "x\\", r"\N\n", "<b>&amp;</b>", "a}; 9 [x=", "{|}"])
def test_users_text_stays_text_in_a_drawing(name):
    tree = Tree(nodes=(asking(Question(column=name, groups=((name,), ("z",))), 1, 2, 2), LEAF, LEAF))
    specs = {name: ColumnSpec(name, "category", categories=(name, "z"))}
    with mock.patch.object(tempfile, "tempdir", "absent"):  # A drawing is never written to disk.
        svg = ET.fromstring(draw(tree, specs, lambda _node: NodeStyle("v", ("f",), "#FFFFFF")).svg())
    assert {name, f"#0 {name}"} <= {element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")}


@given(st.integers(0, 1000))
def test_the_pruning_sequence_is_scikit_learns(seed):
    random = np.random.default_rng(seed)
    x, y = random.random((80, 3)), random.random(80)
    grower = DecisionTreeRegressor(max_leaf_nodes=14, random_state=0)
    tree = grower.fit(x, y).tree_
    branches = [
        () if left < 0 else (left, right) for left, right in zip(tree.children_left, tree.children_right, strict=True)
    ]
    needs = weakest_links(branches, tree.impurity * tree.n_node_samples)
    alphas = grower.cost_complexity_pruning_path(x, y).ccp_alphas
    sizes = {grower.set_params(ccp_alpha=alpha + 1e-12).fit(x, y).get_n_leaves() for alpha in alphas}
    assert {1, *needs[needs <= 14].tolist()} == sizes


@given(st.floats(-1e9, 1e9), st.floats(1e-6, 1e6))
def test_a_rounded_cut_still_parts_its_neighbours(low, gap):
    assert low <= round_cut(low, low + gap) < low + gap
