"""The tree itself: who lands where, and by which rule."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, model_validator

from pipelines.i18n import _
from pipelines.questions import Condition, Question
from pipelines.storage.model_file import Stored
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Integers


class Node(Stored):
    """``counts`` are the training rows of each class, and ``value`` is what the node predicts.

    ``children`` has the next node for each answer to ``question``, and last for a blank.
    ``assumed`` lists answers that no training row gave here; they follow another answer's branch.
    """

    counts: tuple[NonNegativeInt, ...]
    value: float
    question: Question | None = None
    children: tuple[int, ...] = ()
    assumed: tuple[int, ...] = ()

    @property
    def branches(self) -> list[int]:
        """The distinct children, in order."""
        return list(dict.fromkeys(self.children))


class Tree(Stored):
    """Nodes with the root first, and every child after its parent."""

    nodes: tuple[Node, ...]

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        children = [child for node in self.nodes for child in node.branches]
        whole = 0 < len(self.nodes) <= 20_000 and sorted(children) == list(range(1, len(self.nodes)))
        for number, node in enumerate(self.nodes):
            answers = node.question.size + 1 if node.question else 0
            whole = whole and len(node.children) == answers and all(child > number for child in node.children)
        if not whole:
            raise ValueError("the nodes do not form a tree")
        return self

    @property
    def leaves(self) -> list[int]:
        """The nodes that ask nothing."""
        return [number for number, node in enumerate(self.nodes) if not node.question]

    @property
    def questions(self) -> list[Question]:
        """Every question that the tree asks."""
        return [node.question for node in self.nodes if node.question]

    @cached_property
    def parents(self) -> dict[int, int]:
        """The parent of every node but the root."""
        return {child: number for number, node in enumerate(self.nodes) for child in node.branches}

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to ``node``."""
        path = [node]
        while path[-1]:
            path.append(self.parents[path[-1]])
        return path[::-1]

    def route(self, frame: pd.DataFrame) -> Integers:
        """The leaf of each row of a typed frame."""
        leaves = np.zeros(len(frame), np.int16)
        waiting = [(0, np.arange(len(frame), dtype=np.int32))]
        while waiting:
            number, rows = waiting.pop()
            node = self.nodes[number]
            if not node.question:
                leaves[rows] = number
            elif len(rows):
                next_node = np.array(node.children, np.int16).take(node.question.answer(frame, rows))
                waiting += [(child, rows.compress(next_node == child)) for child in node.branches]
        return leaves

    def reaches(self, node: int, leaves: Integers) -> np.ndarray:
        """Which of the routed rows passed through ``node``."""
        return np.isin(leaves, [leaf for leaf in self.leaves if node in self.path(leaf)])

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """The value of each row's leaf."""
        return np.array([node.value for node in self.nodes]).take(self.route(frame))

    def rule(self, node: int, *, with_assumed: bool = False) -> list[Condition]:
        """What everyone at a node has in common: one condition a column, the latest asked last.

        ``with_assumed`` adds the answers that no training row gave, so that the rules leave no one out.
        """
        known: dict[tuple[str, str | None], Condition] = {}
        for child in self.path(node)[1:]:
            parent = self.nodes[self.parents[child]]
            assert parent.question
            answers = [i for i, to in enumerate(parent.children) if to == child]
            answers = answers if with_assumed else [i for i in answers if i not in parent.assumed]
            step = parent.question.condition(answers)
            key = (step.column, step.part)
            known[key] = known.pop(key) & step if key in known else step
        return list(known.values())

    def rule_text(self, node: int, specs: Mapping[str, ColumnSpec]) -> str:
        """A node's rule in plain words."""
        conditions = [condition.text(specs[condition.column]) for condition in self.rule(node)]
        return _("; ").join(conditions) or _("everyone")

    def cut(self, keeps_question: Callable[[int], bool]) -> Tree:
        """The subtree in which a node that does not keep its question has become a leaf."""
        kept = [0]
        for number in kept:
            kept += self.nodes[number].branches if keeps_question(number) else []
        renumbered = {old: new for new, old in enumerate(kept)}
        nodes = [
            node.model_copy(update={"children": tuple(renumbered[child] for child in node.children)})
            if node.question and keeps_question(number)
            else Node(counts=node.counts, value=node.value)
            for number, node in ((number, self.nodes[number]) for number in kept)
        ]
        return Tree(nodes=tuple(nodes))
