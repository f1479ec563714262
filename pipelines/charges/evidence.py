"""The passages of a text that speak for a charge."""

import re
from dataclasses import dataclass

import numpy as np

from pipelines.charges.model import ChargeModel
from pipelines.charges.text import Floats

Span = tuple[int, int]

_CLAUSE = re.compile(r"[^，。；！？：,;!?:\s][^，。；！？：,;!?:\n]{0,79}")
_MOST_PASSAGES = 5


@dataclass(frozen=True)
class Evidence:
    """Character ranges of the text: the strongest clauses, best first, and the key words inside them."""

    passages: list[Span]
    key_words: list[Span]


def evidence_for(model: ChargeModel, text: str, charge: str) -> Evidence:
    """What in a text speaks most for a charge."""
    return strongest(text, model.weigh(text, charge))


def strongest(text: str, weights: Floats) -> Evidence:
    """The clauses with the most weight, each wording once.

    >>> strongest("当晚，他窃取手机，后回家", np.array([0, 0, 0, 0, 5, 4, 1, 1, 0, 0, 0.5, 0]))
    Evidence(passages=[(3, 8)], key_words=[(4, 6)])
    """
    running = np.concatenate([[0], np.cumsum(weights)])
    clauses = sorted(_CLAUSE.finditer(text), key=lambda clause: running[clause.start()] - running[clause.end()])
    chosen: dict[str, Span] = {}
    best = 0.0
    for clause in clauses:
        weight = running[clause.end()] - running[clause.start()]
        best = max(best, weight)
        if weight <= 0.3 * best or len(chosen) == _MOST_PASSAGES:
            break
        chosen.setdefault(clause[0], clause.span())
    key_words = []
    for start, end in chosen.values():
        is_key = weights[start:end] > 0.3 * weights[start:end].max()
        edges = np.flatnonzero(np.diff(is_key, prepend=False, append=False)) + start
        peak = start + weights[start:end].argmax()
        key_words += [(a, b) for a, b in edges.reshape(-1, 2).tolist() if b - a > 1 or a == peak]
    return Evidence(list(chosen.values()), sorted(key_words))
