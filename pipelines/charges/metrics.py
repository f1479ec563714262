"""Agreement between named and true charges."""

from collections.abc import Sequence

import numpy as np

from pipelines.charges.text import Floats
from pipelines.storage.model_file import Stored

Labels = Sequence[tuple[str, ...]]


class Metrics(Stored):
    """Over the cases that have a charge. Macro figures average over the charges that those cases have."""

    cases: int
    exact_match: float
    precision: float
    recall: float
    micro_f1: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    score: float
    abstained: float


def measure(truth: np.ndarray, answers: np.ndarray) -> Metrics | None:
    """The figures for two boolean arrays of cases x charges, if any case has a charge. An abstention is a miss."""
    charged = truth.any(axis=1)
    if not charged.any():
        return None
    truth, answers = truth[charged], answers[charged]
    right, given, due = (truth & answers).sum(axis=0), answers.sum(axis=0), truth.sum(axis=0)
    present = due > 0
    micro = 2 * right.sum() / (given.sum() + due.sum())
    macro = np.mean(2 * right[present] / (given + due)[present])
    return Metrics(
        cases=len(truth),
        exact_match=(truth == answers).all(axis=1).mean(),
        precision=right.sum() / max(given.sum(), 1),
        recall=right.sum() / due.sum(),
        micro_f1=micro,
        macro_precision=np.mean(right[present] / np.maximum(given[present], 1)),
        macro_recall=np.mean(right[present] / due[present]),
        macro_f1=macro,
        score=(micro + macro) / 2,
        abstained=1 - answers.any(axis=1).mean(),
    )


def multi_hot(labels: Sequence[Sequence[str]], classes: Sequence[str]) -> Floats:
    """Labels as rows of 0 and 1.

    >>> multi_hot([("盗窃", "诈骗"), ("抢劫",)], ["盗窃", "抢劫", "诈骗"]).tolist()
    [[1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
    """
    place = {name: i for i, name in enumerate(classes)}
    rows = np.zeros((len(labels), len(classes)), np.float32)
    for row, names in enumerate(labels):
        for name in names:
            if name in place:
                rows[row, place[name]] = 1
    return rows
