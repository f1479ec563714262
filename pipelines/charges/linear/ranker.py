"""The second stage: probabilities from the first stage's scores, learned on cases that it had not seen.

One small network serves every charge, so a rare charge borrows what the common ones teach.
"""

import warnings
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import expit, softmax

from pipelines.charges.linear.scorer import Reading, Scorer, check_arrays
from pipelines.charges.model import MOST_NAMED, leading
from pipelines.charges.text import Floats, Integers
from pipelines.progress import Step, Watcher
from pipelines.storage.model_file import Arrays

_CLUES, _SIGNS = 23, 6
_NETWORKS, _UNITS = 3, 32
_SHARPNESS = 6


@dataclass(frozen=True)
class Shortlist:
    """Each text's leading charges, with what is known about each and about the text."""

    merit: Floats  # texts x all charges
    charges: Integers  # texts x leaders
    clues: Floats  # texts x leaders x _CLUES
    signs: Floats  # texts x _SIGNS


def shortlist(scorer: Scorer, reading: Reading) -> Shortlist:
    """Pick the leaders, and describe each against its rivals."""
    merit = reading.whole + 0.5 * reading.best_passage + 0.15 * reading.name_pairs
    charges = leading(merit, MOST_NAMED)
    whole, passage, won, characters, pairs = (
        np.take_along_axis(values, charges, axis=1)
        for values in (
            reading.whole,
            reading.best_passage,
            reading.passages_won,
            reading.name_characters,
            reading.name_pairs,
        )
    )
    clues = []
    for values in (whole, passage, np.log1p(won), characters, pairs):
        second, first = np.hsplit(np.sort(values, axis=1)[:, -2:], 2)
        clues += [values, values - np.where(values == first, second, first)]
    cases = np.diag(scorer.together)
    follows = (scorer.together - np.diag(cases)) / (cases[:, None] + 3)
    share = softmax(_SHARPNESS * whole, axis=1)
    among = charges[:, :, None] * len(cases) + charges[:, None, :]
    after, before, alike = (
        np.einsum("tr,trc->tc", share, matrix.take(among)) for matrix in (follows, follows.T, scorer.alike)
    )
    common, sociable = np.log1p(cases)[charges], follows.sum(axis=1)[charges]
    clues += [np.sqrt(after), np.sqrt(before), alike, share, pairs > 0.99]
    clues += [common, common[:, :1], sociable, sociable[:, :1], np.log1p(np.arange(charges.shape[1]))]
    clues += [np.maximum(whole, 0).sum(axis=1, keepdims=True), *np.hsplit(reading.about_text[:, 2:], 2)]
    signs = np.column_stack([reading.about_text, whole.max(axis=1), passage.max(axis=1)])
    return Shortlist(merit, charges, np.stack(np.broadcast_arrays(*clues), axis=2, dtype=np.float32), signs)


@dataclass(frozen=True)
class Ranker:
    """A network with one hidden layer for the charges, and a logistic gate for there being any offence."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats
    gate: Floats
    gate_bias: Floats

    def probabilities(self, found: Shortlist) -> tuple[Floats, Floats]:
        """The probability of every charge, and that of there being an offence."""
        units = np.maximum(found.clues.reshape(-1, _CLUES) @ self.hidden + self.hidden_bias, 0)
        leaders = expit(units @ self.output + self.output_bias).reshape(found.charges.shape)
        # Charges off the shortlist keep their order, below its least likely member.
        last = np.take_along_axis(found.merit, found.charges[:, -1:], axis=1)
        chances = np.exp(_SHARPNESS * np.minimum(found.merit - last, 0)) * leaders.min(axis=1, keepdims=True)
        chances /= 2
        np.put_along_axis(chances, found.charges, leaders, axis=1)
        offence = expit(found.signs @ self.gate + self.gate_bias)
        return chances * offence[:, None], offence

    def to_arrays(self) -> Arrays:
        """What a model file keeps."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Ranker":
        """The ranker in a model file."""
        units = len(arrays["output"])
        check_arrays(
            arrays,
            hidden=(np.float32, _CLUES, units),
            hidden_bias=(np.float32, units),
            output=(np.float32, units),
            output_bias=(np.float32, 1),
            gate=(np.float32, _SIGNS),
            gate_bias=(np.float32, 1),
        )
        return cls(*(arrays[field.name] for field in fields(cls)))


def fit_network(
    clues: Floats, correct: Floats, importance: Floats, updates: int, seed: int, watch: Watcher
) -> list[Floats]:
    """The first four arrays of a `Ranker`: the mean of a few small networks, written as one."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    importance = np.repeat(importance / importance.mean(), correct.shape[1]).astype(np.float32)
    clues, correct = clues.reshape(-1, _CLUES), correct.ravel()
    centre, spread = clues.mean(axis=0), clues.std(axis=0) + 0.05
    batch = min(512, len(clues))
    networks = []
    for number in range(_NETWORKS):
        watch(Step(number / _NETWORKS))
        network = MLPClassifier(
            (_UNITS,),
            alpha=0.03 + 2000 / len(clues),
            batch_size=batch,
            learning_rate_init=0.003,
            max_iter=int(np.clip(updates * batch // len(clues), 8, 100)),
            random_state=seed + number,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            networks.append(network.fit((clues - centre) / spread, correct, sample_weight=importance))
    hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    return [
        hidden,
        np.hstack([network.intercepts_[0] for network in networks]) - centre @ hidden,
        np.vstack([network.coefs_[1] for network in networks])[:, 0] / _NETWORKS,
        np.mean([network.intercepts_[1] for network in networks], axis=0),
    ]


def fit_gate(signs: Floats, is_offence: np.ndarray, importance: Floats) -> list[Floats]:
    """The last two arrays of a `Ranker`."""
    from sklearn.linear_model import LogisticRegression

    gate = LogisticRegression(C=10, max_iter=1000).fit(signs, is_offence, sample_weight=importance)
    return [gate.coef_[0], gate.intercept_]
