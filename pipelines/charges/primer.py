"""Synthetic, model-labelled texts that training adds to the user's cases.

Court files hold no everyday wording, few cases of rare charges, and no text that is not an offence.
"""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import numpy as np

from assets import ASSETS
from pipelines.charges.words import dictionary


@dataclass(frozen=True)
class Gloss:
    """A sentence about a charge, in legal or everyday wording. One with no charge describes no offence."""

    charge: str
    wording: str
    text: str


def glosses(charges: Collection[str]) -> list[Gloss]:
    """The sentences about these charges, and those about no offence."""
    with (ASSETS / "charges" / "primer.csv").open(encoding="utf-8") as file:
        return [Gloss(**row) for row in csv.DictReader(file) if not row["charge"] or row["charge"] in charges]


@cache
def _common_words() -> tuple[list[str], np.ndarray]:
    frequencies = {word: count for word, count in dictionary().items() if count >= 20}
    weights = np.fromiter(frequencies.values(), float) ** 0.9
    return list(frequencies), weights / weights.sum()


def background(count: int, random: np.random.Generator) -> list[str]:
    """Runs of words drawn at their rates in general Chinese: what text about nothing in particular holds."""
    words, shares = _common_words()
    lengths = np.exp(random.uniform(np.log(4), np.log(150), count)).astype(int)
    drawn = np.split(random.choice(len(words), lengths.sum(), p=shares), lengths.cumsum()[:-1])
    return ["".join(words[i] for i in run) for run in drawn]
