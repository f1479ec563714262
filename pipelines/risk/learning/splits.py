"""Divide rows into folds, or into training and held-out ones. A person's rows always stay together."""

import math

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold

from pipelines.errors import UserError
from pipelines.tables.cells import Integers, Mask
from pipelines.tables.fields import label
from pipelines.tables.frames import as_numbers


def _by_person(outcome: Integers, people: Integers | None) -> tuple[Integers, Mask]:
    """Each row's person, numbered from 0, and whether each person ever had the outcome."""
    if people is None:
        return np.arange(len(outcome)), outcome > 0
    person = pd.factorize(people)[0]
    return person, np.bincount(person, outcome) > 0


def folds_of(outcome: Integers, people: Integers | None, count: int, seed: int) -> Integers:
    """A fold number for each row, with each outcome spread evenly. A handful of people get fewer folds."""
    person, had = _by_person(outcome, people)
    if len(had) < 2:
        raise UserError("There are too few different people to hold some out for checking the model.")
    rarer = int(min(had.sum(), (~had).sum()))
    kind, most = (StratifiedKFold, rarer) if rarer > 1 else (KFold, len(had))
    splitter = kind(min(count, most), shuffle=True, random_state=seed)
    fold = np.empty(len(had), np.int16)
    for number, (_fitted, held) in enumerate(splitter.split(had, had)):
        fold[held] = number
    return fold[person]


def split_at_random(outcome: Integers, people: Integers | None, train_share: float, seed: int) -> tuple[Mask, Mask]:
    """Training and held-out rows with the outcome's share equal."""
    person, had = _by_person(outcome, people)
    size = round(train_share * len(had))
    if not 2 <= size <= len(had) - 2:
        raise UserError("There are too few different people to hold some out for checking the model.")
    # scikit-learn's stratified split sorts the labels, which on a large roster takes a fifth of the whole training.
    training, random = np.zeros(len(had), bool), np.random.default_rng(seed)
    for side in (np.flatnonzero(had), np.flatnonzero(~had)):
        training[random.choice(side, math.ceil(train_share * len(side) - 0.5), replace=False, shuffle=False)] = True
    return training[person], ~training[person]


def sample_of(outcome: Integers, people: Integers | None, most: int, seed: int) -> Integers:
    """All rows, or about ``most`` of them at most, with the outcome's share kept."""
    if len(outcome) <= most * 1.01:
        return np.arange(len(outcome))
    return np.flatnonzero(split_at_random(outcome, people, most / len(outcome), seed + 1)[0])


def split_by_date(dates: pd.Series, people: Integers | None, train_share: float) -> tuple[Mask, Mask]:
    """Train on the earliest rows, and hold out later ones of people who are not in training."""
    days = as_numbers(dates)
    last = np.nanquantile(days, train_share, method="lower")
    training, later = days <= last, days > last
    held_out = later if people is None else later & ~np.isin(people, people[training])
    if not held_out.any():
        raise UserError(
            "{column} leaves no later people to check the model on. Choose another column.",
            column=label(str(dates.name)),
        )
    return training, held_out
