"""How a model's charges compare with the true ones: overall, for each charge, and case by case."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from pipelines.charges.metrics import Labels, Metrics, measure, multi_hot
from pipelines.charges.model import ChargeModel, check_charge_count
from pipelines.charges.text import Floats
from pipelines.i18n import Message
from pipelines.lazy import cached_property
from pipelines.progress import Watcher, unwatched

METRIC_NAMES = {
    "exact_match": Message("Exact match"),
    "precision": Message("Precision"),
    "recall": Message("Recall"),
    "micro_f1": Message("Micro F1"),
    "macro_f1": Message("Macro F1"),
    "score": Message("Mean of the two F1"),
}


@dataclass(frozen=True)
class ChargeResult:
    """One charge's confusion matrix. A figure is None where the cases cannot measure it."""

    charge: str
    cases: int
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None
    aupr: float | None


@dataclass(frozen=True)
class Curves:
    """One charge's ROC and precision-recall curves."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    recall: Floats
    precision: Floats


@dataclass(frozen=True)
class Mistake:
    """A wrong answer. ``error`` is the largest gap between a probability and the truth."""

    place: int
    truth: tuple[str, ...]
    answer: tuple[str, ...]
    error: float


@dataclass(frozen=True)
class Evaluation:
    """``charges`` are the model's, then the true ones that it does not know, which it always misses."""

    charges: list[str]
    truth: np.ndarray
    answers: np.ndarray
    probabilities: Floats
    seconds: float

    @cached_property
    def _counts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return (self.truth & self.answers).sum(axis=0), self.answers.sum(axis=0), self.truth.sum(axis=0)

    @cached_property
    def metrics(self) -> Metrics | None:
        """The overall figures, over the cases that have a charge, if any do."""
        return measure(self.truth, self.answers)

    @property
    def without_charge(self) -> int:
        """How many cases have no true charge."""
        return int((~self.truth.any(axis=1)).sum())

    @property
    def wrongly_charged(self) -> int:
        """How many of those were given one."""
        return int((~self.truth.any(axis=1) & self.answers.any(axis=1)).sum())

    @property
    def no_charge_summary(self) -> Message | None:
        """Those two figures in a sentence, if there are such cases."""
        summary = Message(
            "Of {cases:,} cases with no charge, {named:,} were given one.",
            cases=self.without_charge,
            named=self.wrongly_charged,
        )
        return summary if self.without_charge else None

    @cached_property
    def per_charge(self) -> list[ChargeResult]:
        """Every charge, those with the most cases first."""
        from sklearn.metrics import average_precision_score, roc_auc_score

        results = []
        for place, (right, given, due) in enumerate(zip(*(c.tolist() for c in self._counts), strict=True)):
            column = self.truth[:, place], self.probabilities[:, place]
            ranks = 0 < due < len(self.truth)
            results.append(
                ChargeResult(
                    self.charges[place],
                    cases=due,
                    true_positives=right,
                    false_positives=given - right,
                    false_negatives=due - right,
                    true_negatives=len(self.truth) - given - due + right,
                    precision=right / given if given and due else None,
                    recall=right / due if due else None,
                    f1=2 * right / (given + due) if due else None,
                    auc=float(roc_auc_score(*column)) if ranks else None,
                    aupr=float(average_precision_score(*column)) if ranks else None,
                )
            )
        return sorted(results, key=lambda result: -result.cases)

    def curves(self, charge: str) -> Curves | None:
        """None unless some cases have the charge and some do not."""
        from sklearn.metrics import precision_recall_curve, roc_curve

        place = self.charges.index(charge)
        column = self.truth[:, place], self.probabilities[:, place]
        if column[0].all() or not column[0].any():
            return None
        precision, recall, _cuts = precision_recall_curve(*column, drop_intermediate=True)
        false_rate, true_rate, _cuts = roc_curve(*column)
        return Curves(false_rate, true_rate, recall, precision)

    def _names(self, row: np.ndarray) -> tuple[str, ...]:
        return tuple(self.charges[place] for place in np.flatnonzero(row))

    @cached_property
    def _wrong(self) -> np.ndarray:
        return np.flatnonzero((self.truth != self.answers).any(axis=1))

    def confused_pairs(self, most: int = 10) -> list[tuple[str, str, int]]:
        """A true charge that was missed, the one given in its place, and how often."""
        pairs: Counter[tuple[str, str]] = Counter()
        for truth, answer in zip(self.truth[self._wrong], self.answers[self._wrong], strict=True):
            pairs.update(product(self._names(truth & ~answer), self._names(answer & ~truth)))
        return [(missed, given, count) for (missed, given), count in pairs.most_common(most)]

    def worst_mistakes(self, most: int = 10) -> list[Mistake]:
        """The wrong answers whose probabilities were furthest from the truth, all charges taken together."""
        errors = np.abs(self.probabilities[self._wrong] - self.truth[self._wrong])
        order = np.argsort(-errors.sum(axis=1), kind="stable")[:most]
        return [
            Mistake(int(place), self._names(self.truth[place]), self._names(self.answers[place]), float(error))
            for place, error in zip(self._wrong[order], errors[order].max(axis=1), strict=True)
        ]


def evaluate(model: ChargeModel, texts: Sequence[str], labels: Labels, watch: Watcher = unwatched) -> Evaluation:
    """Run a model on labelled cases."""
    start = time.perf_counter()
    parts = list(model.estimate(texts, watch))
    probabilities = np.concatenate([np.empty((0, len(model.classes_)), np.float32), *(part for part, _ in parts)])
    answers = [opinion.names for _, opinions in parts for opinion in opinions]
    seconds = time.perf_counter() - start
    known = model.classes_.tolist()
    unknown = sorted({name for names in labels for name in names}.difference(known))
    check_charge_count(max(len(unknown), 2))
    charges = known + unknown
    truth, given = (multi_hot(rows, charges).astype(bool) for rows in (labels, answers))
    return Evaluation(charges, truth, given, np.pad(probabilities, ((0, 0), (0, len(unknown)))), seconds)
