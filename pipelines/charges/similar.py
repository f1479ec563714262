"""The office's own decided cases that are most like a new one, with the passages that match."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from pipelines.charges.cases import Cases
from pipelines.charges.evidence import Evidence, strongest
from pipelines.charges.methods import shipped_model
from pipelines.charges.text import Letters, batches

_LEAST_SIMILARITY = 0.15


@dataclass(frozen=True)
class Match:
    """A decided case. ``place`` is its position among the cases, and ``evidence`` marks what it shares."""

    place: int
    text: str
    charges: tuple[str, ...]
    similarity: float
    evidence: Evidence


class CaseIndex:
    """Compares by the shipped model's features, so acts and objects count, and names and dates do not."""

    def __init__(self, cases: Cases) -> None:
        self.cases, self._features = cases, shipped_model().scorer_.features
        parts = [self._vectors(Letters.of(batch)) for batch in batches(cases.texts)]
        self._by_feature = sparse.vstack(parts, format="csc") if parts else None

    def _vectors(self, letters: Letters) -> sparse.csr_array:
        features = self._features
        return normalize(features.vectors(features.count(features.columns(letters), letters.lengths)))

    def like(self, text: str, most: int = 3) -> list[Match]:
        """The closest cases, best first, each wording once. None, if nothing is close."""
        if self._by_feature is None:
            return []
        query = self._vectors(Letters.of([text]))
        similarities = self._by_feature[:, query.indices] @ query.data
        wanted = query.toarray()[0] * self._features.weights
        matches: dict[str, Match] = {}
        for place in np.argsort(-similarities, kind="stable")[: 20 * most].tolist():
            if similarities[place] < _LEAST_SIMILARITY or len(matches) == most:
                break
            if (other := self.cases.texts[place]) not in matches:
                letters, weights = Letters.of([other]), np.zeros(len(other) + 1)
                pairs = wanted[self._features.columns(letters)[1]]
                weights[letters.places] = pairs + np.roll(pairs, 1)
                shared = strongest(other, weights[:-1])
                matches[other] = Match(place, other, self.cases.labels[place], float(similarities[place]), shared)
        return list(matches.values())
