"""The outcome to predict: who had it, and whether it was observed or is an officer's opinion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.imputation.outcomes import names_outcome, names_rating
from pipelines.tables.categories import find_answer
from pipelines.tables.cells import Integers, Mask
from pipelines.tables.fields import header_words, label
from pipelines.tables.frames import as_categories

OutcomeKind = Literal["observed", "rating"]
OUTCOME_KINDS: dict[OutcomeKind, Message] = {
    "observed": Message("What really happened, such as reoffending"),
    "rating": Message("Officers' own ratings"),
}
MEANINGS: dict[OutcomeKind, Message] = {
    "observed": Message("The probability is the share of similar people in the past who had this outcome."),
    "rating": Message(
        "The probability is how often officers gave similar people this rating. "
        "It measures agreement with officers, not the risk of reoffending."
    ),
}
LEAST_ROWS = 20
LEAST_OF_EACH = 3

_RATING = re.compile(r"评估|评级|评定|等级|级别|\b(rating|assessment|assessed|level)\b")
_DETAIL = re.compile(r"日期|时间|罪名|类型|间隔|\b(date|type|days|reporting|charge)\b")
_ENDING = re.compile(r"危险性|结果|\b(outcome|label|target)$")


@dataclass(frozen=True)
class KnownOutcomes:
    """``had`` is 0 or 1 for each row whose outcome is ``known``."""

    known: Mask
    had: Integers
    positive: tuple[str, ...]
    negative: tuple[str, ...]


def likely_kind(target: str) -> OutcomeKind:
    """What a column of this name probably records."""
    return "rating" if _RATING.search(header_words(target)) else "observed"


def likely_target(names: Sequence[str]) -> str | None:
    """The column whose name most suggests an outcome. What happened goes before what officers thought."""
    tests = (
        lambda name: names_outcome(name) and not _DETAIL.search(header_words(name)),
        names_rating,
        lambda name: _ENDING.search(header_words(name)),
    )
    return next((name for test in tests for name in names if test(name)), None)


def likely_positive(answers: Sequence[str]) -> str | None:
    """The answer that most suggests the outcome happened."""
    return next(filter(None, (find_answer(word, answers) for word in ("yes", "1", "高", "high"))), None)


def read_outcome(series: pd.Series, positive: Sequence[object], missing_codes: tuple[str, ...] = ()) -> KnownOutcomes:
    """Tell the ``positive`` values from the rest, and refuse a column that has only one kind."""
    column = label(str(series.name))
    answers = as_categories(series, missing_codes)
    names, codes = answers.cat.categories.tolist(), answers.array.codes
    if len(names) < 2:
        raise UserError(
            "{column} has only one outcome or none. There must be people with the outcome and people without it. "
            "A blank counts as unknown, not as no.",
            column=column,
        )
    chosen = [find_answer(str(value), names) for value in positive]
    if None in chosen or not chosen:
        raise UserError(
            "{column} has no value {value}. Its values are: {values}",
            column=column,
            value=list(positive),
            values=join(names, most=12),
        )
    had = np.isin(codes[codes >= 0], [names.index(name) for name in chosen]).astype(np.int8)
    return KnownOutcomes(
        codes >= 0, had, tuple(filter(None, chosen)), tuple(name for name in names if name not in chosen)
    )


def check_enough(had: Integers) -> None:
    """Refuse too few rows, or too few with either outcome."""
    positives = int(had.sum())
    if len(had) < LEAST_ROWS or min(positives, len(had) - positives) < LEAST_OF_EACH:
        raise UserError(
            "Too few rows to train on: {yes:,} with the outcome and {no:,} without. "
            "At least {rows} are needed, with {each} of each.",
            yes=positives,
            no=len(had) - positives,
            rows=LEAST_ROWS,
            each=LEAST_OF_EACH,
        )
