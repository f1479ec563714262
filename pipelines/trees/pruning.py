"""Cost-complexity pruning: the nested sequence of best subtrees of one grown tree."""

from collections.abc import Sequence

import numpy as np

from pipelines.tables.cells import Floats, Integers


def weakest_links(branches: Sequence[Sequence[int]], cost: Sequence[float]) -> Integers:
    """For each node, the fewest leaves that a tree in the sequence has while the node still splits.

    ``cost`` is each node's training loss as a leaf, and children come after their parents. Splits that
    save least per leaf go first. The tree of at most ``k`` leaves splits the nodes whose number is at
    most ``k``; a leaf's number is larger than any.

    >>> weakest_links([(1, 2), (), (3, 4), (), ()], [10, 1, 4, 1, 2])[[0, 2]].tolist()
    [2, 3]
    """
    count = len(branches)
    parent = {child: node for node in range(count) for child in branches[node]}
    saved, extra = [0.0] * count, [0] * count  # by a node's whole subtree: loss saved, and leaves added
    for node in reversed(range(count)):
        if children := branches[node]:
            saved[node] = cost[node] + sum(saved[child] - cost[child] for child in children)
            extra[node] = sum(extra[child] + 1 for child in children) - 1
    needs = np.full(count, np.iinfo(np.int32).max)
    per_leaf = np.array([saved[n] / extra[n] if extra[n] else np.inf for n in range(count)])
    while extra[0]:
        weakest = count - 1 - int(per_leaf[::-1].argmin())
        below = [weakest]
        for node in below:
            if per_leaf[node] < np.inf:
                needs[node], per_leaf[node] = extra[0] + 1, np.inf
                below += branches[node]
        lost, removed, node = saved[weakest], extra[weakest], weakest
        saved[node], extra[node] = 0.0, 0
        while node:
            node = parent[node]
            saved[node] -= lost
            extra[node] -= removed
            per_leaf[node] = saved[node] / extra[node]
    return needs


def loss_by_size(branches: Sequence[Sequence[int]], needs: Integers, loss: Floats, most: int) -> Floats:
    """The total of the leaves' ``loss`` in the tree of at most 1, 2, … ``most`` leaves."""
    change = np.zeros(most + 1)
    change[1] = loss[0]
    for node in np.flatnonzero(needs <= most).tolist():
        change[needs[node]] += sum(loss[child] for child in branches[node]) - loss[node]
    return np.cumsum(change)[1:]
