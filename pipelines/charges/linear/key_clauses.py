"""The few clauses of a case that state its offence.

A whole case is told from other text by its court wording alone, so a model that saw only whole cases would
not learn that one short sentence about a theft describes an offence.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from pipelines.charges.linear.features import correlations, count_buckets, presence
from pipelines.charges.text import Floats, Integers

_MOST = 4000
_CLAUSE = re.compile(r"[^，。；：,;\n]{2,40}")
# The closing words of an indictment recite the law, which is not how a user describes a case.
_RECITAL = re.compile(r"认为|应当以|触犯|构成|证据")


def key_clauses(
    texts: Sequence[str], counts: sparse.csr_array, targets: Floats, random: np.random.Generator
) -> tuple[list[str], Integers]:
    """For some cases with one charge, the two clauses that go most with it; and which cases they are from."""
    strength = correlations(presence(counts), targets, np.ones(len(texts), np.float32)).tocsr()
    strength.sort_indices()
    strength.data = np.maximum(strength.data, 0) ** 2
    pairs: list[str] = []
    owners: list[int] = []
    for case in random.permutation(np.flatnonzero(targets.sum(axis=1) == 1))[:_MOST]:
        clauses = _CLAUSE.findall(_RECITAL.split(texts[case][:600])[0])
        pairs += map("，".join, pairwise(clauses))
        owners += [case] * (len(clauses) - 1)
    if not pairs:
        return [], np.empty(0, int)
    held, case_of = count_buckets(pairs).tocoo(), np.array(owners)
    weights = strength[targets.argmax(axis=1)[case_of][held.row], held.col]
    order = np.argsort(-np.bincount(held.row, weights, len(pairs)), kind="stable")
    sources, best = np.unique(case_of[order], return_index=True)
    return [pairs[i] for i in order[best]], sources
