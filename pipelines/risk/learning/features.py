"""Training rows as answers to fine-grained questions, which trees and cards then merge."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.questions import Question, quantile_cuts
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Integers, Mask
from pipelines.tables.frames import as_numbers, spread_rows
from pipelines.tables.numbers import NONE

_RANGES = 64
_MOST_ANSWERS = 60


@dataclass(frozen=True)
class Feature:
    """A question and each row's answer. The answers of an ``ordered`` one are split only in their order."""

    question: Question
    answers: Integers
    ordered: bool

    def take(self, rows: Integers | Mask) -> "Feature":
        """The feature for some of the rows."""
        return Feature(self.question, self.answers[rows], self.ordered)

    def totals(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The rows, or the sum of their weights, for each answer and last for a blank."""
        return np.bincount(self.answers, weights, self.question.size + 1)


def features_of(frame: pd.DataFrame, specs: Iterable[ColumnSpec]) -> list[Feature]:
    """One feature a column, or one for each value of a column that lists several. The outcome is not used."""
    features = []
    for spec in specs:
        series, ordered = frame[spec.name], True
        if spec.kind != "category":
            cuts = quantile_cuts(as_numbers(spread_rows(series, 50_000)), _RANGES)
            questions = [Question(column=spec.name, cuts=cuts)]
        elif spec.parts:
            questions = [Question(column=spec.name, part=part) for part in spec.parts if not re.match(NONE, part)]
        else:
            ordered = spec.ordered and len(series.cat.categories) == len(spec.categories)
            questions = [_by_name(series, spec, ordered)]
        features += [Feature(question, question.answer(frame), ordered) for question in questions]
    return [feature for feature in features if feature.answers.min() < feature.answers.max()]


def _by_name(series: pd.Series, spec: ColumnSpec, ordered: bool) -> Question:
    """Each common answer stands alone. Rare ones share a group, where unseen ones will join them."""
    names = series.array.categories.tolist()
    if ordered:
        return Question(column=spec.name, groups=tuple((name,) for name in names))
    counts = np.bincount(series.array.codes.astype(int) + 1, minlength=len(names) + 1)[1:]
    least = 1 if len(names) <= 12 else 10
    common = np.sort([i for i in np.argsort(-counts, kind="stable")[:_MOST_ANSWERS] if counts[i] >= least])
    groups = tuple((names[i],) for i in common)
    if counts.sum() == counts[common.astype(int)].sum() and groups:
        return Question(column=spec.name, groups=groups)
    alone = set(common.tolist())
    rare = tuple(name for i, name in enumerate(spec.categories) if i not in alone)
    return Question(column=spec.name, groups=(*groups, rare), other=len(groups))
