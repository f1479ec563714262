"""One case in full: its charges, the runners-up, and the passages that speak for each."""

import re
from dataclasses import dataclass

import numpy as np

from pipelines.charges.model import CANDIDATES, REASONS, WORTH_LISTING, ChargeModel, Outcome
from pipelines.charges.text import Floats
from pipelines.i18n import Message

Span = tuple[int, int]

_CLAUSE = re.compile(r"[^，。；！？：,;!?:\s][^，。；！？：,;!?:\n]{0,79}")
_MOST_PASSAGES = 5


@dataclass(frozen=True)
class Candidate:
    """A charge that the model named or considered."""

    charge: str
    probability: float


@dataclass(frozen=True)
class Opinion:
    """``charges`` is empty when the model abstains, and ``reason`` then says why."""

    charges: list[Candidate]
    runners_up: list[Candidate]
    outcome: Outcome

    @property
    def reason(self) -> Message | None:
        """Why no charge was named."""
        return REASONS.get(self.outcome)


@dataclass(frozen=True)
class Evidence:
    """Character ranges of the text: the strongest clauses, best first, and the key words inside them."""

    passages: list[Span]
    key_words: list[Span]


def consider(model: ChargeModel, text: str) -> Opinion:
    """The model's opinion of one text. Text that it cannot read has no runners-up."""
    found = model.decide(*model.estimate([text]))
    named, outcome = int(found.named[0]), Outcome(found.outcomes[0])
    candidates = [
        Candidate(model.classes_[place], float(probability))
        for place, probability in zip(found.leaders[0], found.probabilities[0], strict=True)
    ]
    readable = outcome in (Outcome.NAMED, Outcome.UNSURE)
    others = candidates[named:CANDIDATES] if readable else []
    likely = [other for other in others if other.probability >= WORTH_LISTING]
    return Opinion(candidates[:named], likely or others[:1], outcome)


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
