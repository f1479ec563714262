"""Each text's leading charges, and the features that the second stage reads."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from pipelines.charges.linear.scorer import Margins, Scorer
from pipelines.charges.model import MOST_NAMED
from pipelines.charges.text import Floats, Integers, leading

_SHARPNESS = 6
# The reader is the slowest step, so it is spared the texts whose leader is this far ahead.
_CLEAR_LEAD = 0.7
_READER_LOGITS = 12  # for one unit of score


@dataclass(frozen=True)
class Shortlist:
    """Each text's leading charges, with what is known about each of them and about the text."""

    combined: Floats  # texts x all charges: what the leaders were picked by
    charges: Integers  # texts x leaders
    candidate_features: dict[str, Floats]  # each texts x leaders
    text_features: dict[str, Floats]  # each has one value for a text

    def spread(self, leaders: Floats) -> Floats:
        """Texts x all charges, from the leaders' probabilities. The others keep their order, below the last leader."""
        last = np.take_along_axis(self.combined, self.charges, axis=1).min(axis=1, keepdims=True)
        chances = np.exp(_SHARPNESS * np.minimum(self.combined - last, 0)) * (leaders.min(axis=1, keepdims=True) / 2)
        np.put_along_axis(chances, self.charges, leaders, axis=1)
        return chances


def _combined(whole: Floats, scores: dict[str, Floats]) -> Floats:
    return whole + 0.5 * scores["best_passage"] + 0.15 * scores["name_pairs"]


def _read(scorer: Scorer, margins: Margins, combined: Floats) -> tuple[Floats, np.ndarray]:
    """The reader's scores, texts x outputs, and which texts it read. The others have zeros."""
    first, second = np.take_along_axis(combined, leading(combined, 2), axis=1).T
    read = (first - second < _CLEAR_LEAD) & (scorer.reader is not None)
    scores = np.zeros((len(combined), len(scorer.charges) + 1), np.float32)
    if scorer.reader and read.any():
        columns = margins.columns.compress(np.repeat(read, margins.lengths), axis=1)
        scores[read] = scorer.reader.score(scorer.features, columns, margins.lengths[read]) / _READER_LOGITS
    return scores, read


def shortlist(scorer: Scorer, margins: Margins) -> Shortlist:
    """Pick the leaders, and describe each against its rivals."""
    scores = margins.of_charges
    combined = _combined(margins.rough, scores)
    reading, read = _read(scorer, margins, combined)
    scores = scores | {"reader": reading[:, :-1]}
    combined += scores["reader"]
    charges = leading(combined, MOST_NAMED)
    own = {name: np.take_along_axis(values, charges, axis=1) for name, values in scores.items()}
    own["passages_won"] = np.log1p(own["passages_won"])
    own |= scorer.support(margins.vectors, charges)
    order = leading(_combined(own["whole"], own) + own["reader"], MOST_NAMED)
    charges = np.take_along_axis(charges, order, axis=1)
    own = {name: np.take_along_axis(values, order, axis=1) for name, values in own.items()}
    own["scaled"] = own["whole"] / np.sqrt(scorer.norms[charges] + 0.5)
    features = dict(own)
    for name, values in own.items():
        second, first = np.hsplit(np.sort(values, axis=1)[:, -2:], 2)
        features[f"{name}_lead"] = values - np.where(values == first, second, first)
    share = softmax(_SHARPNESS * own["whole"], axis=1)
    among = charges[:, :, None] * len(scorer.charges) + charges[:, None, :]

    def with_rivals(matrix: Floats) -> Floats:
        return np.einsum("tr,trc->tc", share, matrix.take(among))

    cases, others = np.log1p(np.diag(scorer.co_occurrence))[charges], scorer.follows.sum(axis=1)[charges]
    features |= {
        "follows_rivals": np.sqrt(with_rivals(scorer.follows)),
        "precedes_rivals": np.sqrt(with_rivals(scorer.follows.T)),
        "similar_to_rivals": with_rivals(scorer.similarity),
        "softmax": share,
        "name_in_text": (own["name_pairs"] > 0.99).astype(np.float32),
        "log_cases": cases,
        "leader_log_cases": cases[:, :1],
        "co_charges": others,
        "leader_co_charges": others[:, :1],
        "log_rank": np.log1p(np.arange(charges.shape[1], dtype=np.float32)),
        "positive_margins": np.maximum(own["whole"], 0).sum(axis=1, keepdims=True),
        "log_length": margins.of_text["log_length"][:, None],
        "log_passages": margins.of_text["log_passages"][:, None],
        "offence": margins.of_text["offence"][:, None],
        "log_norm": np.log1p(scorer.norms)[charges],
        "log_made_up": np.log1p(scorer.made_up)[charges],
        "read": read[:, None],
        "few_cases": np.exp(-cases),
    }
    features = {name: np.broadcast_to(values, charges.shape) for name, values in features.items()}
    best = {"best_charge": own["whole"].max(axis=1), "best_charge_passage": own["best_passage"].max(axis=1)}
    best |= {"best_reader": own["reader"].max(axis=1), "read": read, "reader_offence": reading[:, -1]}
    return Shortlist(combined, charges, features, margins.of_text | best)
