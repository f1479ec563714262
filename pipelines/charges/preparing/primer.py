"""Synthetic, model-labelled texts that training adds to the user's cases.

Court files hold no everyday wording, few cases of rare charges, and no text that is not an offence.
"""

import csv
from dataclasses import dataclass
from functools import cache

import numpy as np

from assets import ASSETS
from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.preparing.words import dictionary


@dataclass(frozen=True)
class Sentence:
    """A ``definition`` or an ``example`` of a charge. An example with no charge describes no offence.

    ``framing`` is what a news report, a question or a judgment puts round any matter, criminal or not.
    ``procedure`` is what is written round any crime, whatever its charge.
    """

    charge: str
    kind: str
    text: str


@cache
def primer() -> list[Sentence]:
    """The primer's sentences, and each charge's elements as one more definition."""
    with (ASSETS / "charges" / "primer.csv").open(encoding="utf-8") as file:
        written = [Sentence(**row) for row in csv.DictReader(file)]
    return [Sentence(name, "definition", "；".join(c.elements)) for name, c in catalogue().items()] + written


@dataclass(frozen=True)
class MadeUpCase:
    """A whole case in the ``court``, ``news`` or ``everyday`` style. With no charges it is no crime."""

    charges: tuple[str, ...]
    style: str
    text: str


@cache
def made_up_cases() -> list[MadeUpCase]:
    """The primer's whole cases."""
    with (ASSETS / "charges" / "primer-cases.csv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file)
        return [MadeUpCase(tuple(filter(None, row["charges"].split(";"))), row["style"], row["text"]) for row in rows]


def framed(text: str, random: np.random.Generator, *, prosecuted: bool) -> str:
    """A text as a reporter, a court or someone who asks for advice might present it."""
    sentences = _sentences("procedure" if prosecuted else "framing")
    before, after = ("".join(random.choice(sentences, random.integers(least, 5))) for least in (0, 1))
    return f"{before}{text}。{after}"


@cache
def _sentences(kind: str) -> list[str]:
    return [sentence.text for sentence in primer() if sentence.kind == kind]


def background(count: int, random: np.random.Generator) -> list[str]:
    """Runs of words drawn at their rates in general Chinese: what text about nothing in particular holds."""
    words, weights = list(dictionary()), np.fromiter(dictionary().values(), float) ** 0.9
    lengths = np.exp(random.uniform(np.log(4), np.log(150), count)).astype(int)
    drawn = np.split(random.choice(len(words), lengths.sum(), p=weights / weights.sum()), lengths.cumsum()[:-1])
    return ["".join(words[i] for i in run) for run in drawn]
