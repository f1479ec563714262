"""Multiway ID3 by mutual information, with Quinlan's windowing and pessimistic pruning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv, entr

from pipelines.questions import Question
from pipelines.tables.cells import Floats, Integers, Mask
from pipelines.tables.fields import header_key
from pipelines.trees import Node, Tree

_FIRST_WINDOW = 30
_MOST_ROUNDS = 12
_CONFIDENCE = 0.75


@dataclass(frozen=True)
class Round:
    """One pass of the windowing loop: the rows in the window, and those outside it that were misgraded."""

    window: int
    leaves: int
    misgraded: int


@dataclass(frozen=True)
class Id3:
    """The tree, and the final window that its splits were chosen on."""

    tree: Tree
    questions: Sequence[Question]
    window: Integers
    rounds: list[Round]


def entropy(counts: np.ndarray) -> Floats:
    """Bits of uncertainty in class counts, along the last axis.

    >>> float(entropy(np.array([9, 5])).round(4))
    0.9403
    """
    return entr(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)).sum(axis=-1) / np.log(2)


def _answers(frame: pd.DataFrame, questions: Sequence[Question]) -> Integers:
    """Questions by rows. A blank is -1."""
    return np.array([np.where((given := q.answer(frame)) < q.size, given, -1) for q in questions], np.int16)


def _tables(answers: Integers, size: int, ranks: Integers, classes: int) -> Integers:
    """The number of rows by question, answer and grade, without the blanks."""
    cells = (answers + 1 + (size + 1) * np.arange(len(answers))[:, None]) * classes + ranks
    counts = np.bincount(cells.ravel(), minlength=len(answers) * (size + 1) * classes)
    return counts.reshape(len(answers), size + 1, classes)[:, 1:]


def _gains(tables: Integers, rows: int) -> Floats:
    """The mutual information of each answer and the grade, scaled down by the share of blanks."""
    sizes = tables.sum(axis=2)
    return (sizes.sum(axis=1) * entropy(tables.sum(axis=1)) - (sizes * entropy(tables)).sum(axis=1)) / rows


def gains(frame: pd.DataFrame, questions: Sequence[Question], ranks: Integers) -> dict[str, float]:
    """Each question's gain on some rows, highest first."""
    tables = _tables(_answers(frame, questions), max(q.size for q in questions), ranks, int(ranks.max()) + 1)
    found = zip((q.column for q in questions), _gains(tables, len(ranks)).tolist(), strict=True)
    return dict(sorted(found, key=lambda item: (-round(item[1], 10), header_key(item[0]))))


def fit_id3(
    frame: pd.DataFrame, questions: Sequence[Question], ranks: Integers, classes: int, *, prune: bool = True
) -> Id3:
    """Grow on a window, add the rows outside it that the tree misgrades, and repeat.

    The window only grows, so the loop ends even if rows contradict each other.
    """
    # Ties go to the first name in a fixed order, whatever the order of the file's columns.
    questions = sorted(questions, key=lambda question: header_key(question.column))
    answers = _answers(frame, questions)
    inside = np.random.default_rng(0).permutation(len(ranks)) < max(_FIRST_WINDOW, len(ranks) // 2)
    inside[np.unique(ranks, return_index=True)[1]] = True
    rounds: list[Round] = []
    while True:
        tree, leaves = _grow(questions, answers, ranks, classes, inside)
        wrong = ~inside & (np.array([node.value for node in tree.nodes])[leaves] != ranks)
        rounds.append(Round(int(inside.sum()), len(tree.leaves), int(wrong.sum())))
        if not wrong.any():
            break
        inside |= wrong | (len(rounds) + 1 >= _MOST_ROUNDS)
    tree = _recounted(tree, leaves, ranks, classes)
    return Id3(_pruned(tree) if prune else tree, questions, np.flatnonzero(inside), rounds)


def _grow(
    questions: Sequence[Question], answers: Integers, ranks: Integers, classes: int, inside: Mask
) -> tuple[Tree, Integers]:
    """The tree of the rows that are ``inside`` the window, and the leaf of every row."""
    least = max(2, inside.sum() // 100)  # keeps a tree of a very long history to a readable size
    size, leaves = max(question.size for question in questions), np.zeros(len(ranks), int)
    nodes, waiting = [], [np.arange(len(ranks))]
    for number, rows in enumerate(waiting):
        window, leaves[rows] = rows[inside[rows]], number
        counts = np.bincount(ranks[window], minlength=classes)
        node = {"counts": counts.tolist(), "value": _commonest(counts)}
        if counts.max() < len(window) >= least:
            tables = _tables(answers[:, window], size, ranks[window], classes)
            found = np.where(tables.any(axis=2).sum(axis=1) > 1, _gains(tables, len(window)), -1)
            if found[i := (found > found.max() - 1e-10).argmax()] > -1:
                sizes = tables[i, : questions[i].size].sum(axis=1)
                present = np.flatnonzero(sizes)
                branch = np.append(_branch_of(questions[i], sizes), np.searchsorted(present, sizes.argmax()))
                node |= {"question": questions[i], "children": (len(waiting) + branch).tolist()}
                node["assumed"] = [*np.flatnonzero(sizes == 0).tolist(), len(sizes)]
                taken = branch[answers[i, rows]]
                waiting += [rows[taken == b] for b in range(len(present))]
        nodes.append(Node.model_validate(node))
    return Tree(nodes=tuple(nodes)), leaves


def _branch_of(question: Question, sizes: Integers) -> Integers:
    """An answer that no row gave follows the nearest range, or the commonest category."""
    present = np.flatnonzero(sizes)
    nearest = np.abs(np.arange(len(sizes))[:, None] - present).argmin(axis=1)
    return np.where(sizes > 0, nearest, np.searchsorted(present, sizes.argmax())) if question.groups else nearest


def _commonest(counts: Integers) -> int:
    """Of equally common grades, the one nearest the mean, and then the worse."""
    sizes = counts.tolist()
    mean = sum(rank * size for rank, size in enumerate(sizes)) / sum(sizes)
    return min(range(len(sizes)), key=lambda rank: (-sizes[rank], abs(rank - mean)))


def _recounted(tree: Tree, leaves: Integers, ranks: Integers, classes: int) -> Tree:
    """The window is rich in hard cases, so counts and grades are taken again from all rows."""
    counts = np.bincount(leaves.astype(int) * classes + ranks, minlength=len(tree.nodes) * classes).reshape(-1, classes)
    for child, parent in sorted(tree.parents.items(), reverse=True):
        counts[parent] += counts[child]
    updates = ({"counts": tuple(own.tolist()), "value": float(_commonest(own))} for own in counts)
    return Tree(nodes=tuple(node.model_copy(update=u) for node, u in zip(tree.nodes, updates, strict=True)))


def _pruned(tree: Tree) -> Tree:
    """Keep a split only if it lowers an upper estimate of the errors on new drills."""
    counts = np.array([node.counts for node in tree.nodes])
    sizes, errors = counts.sum(axis=1), counts.sum(axis=1) - counts.max(axis=1)
    expected = sizes * betaincinv(errors + 1, sizes - errors, _CONFIDENCE)
    keeps = np.zeros(len(counts), bool)
    for number, node in reversed(list(enumerate(tree.nodes))):
        if node.question and (below := expected[node.branches].sum()) < expected[number]:
            keeps[number], expected[number] = True, below
    return tree.cut(keeps.__getitem__)
