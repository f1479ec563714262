"""Low, medium and high: cut-offs on the probability, set directly or from an office's capacity."""

from __future__ import annotations

import math
from typing import Self

import numpy as np
from pydantic import model_validator

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.risk.metrics import Tally
from pipelines.storage.model_file import Record
from pipelines.tables.cells import Floats, Integers

LEVELS = {"low": Message("Low"), "medium": Message("Medium"), "high": Message("High")}
DEFAULT_CAPACITY = 0.15


class Levels(Record):
    """The probabilities from which someone is medium, and high."""

    medium: float
    high: float

    @model_validator(mode="after")
    def _are_in_order(self) -> Self:
        if not 0 <= self.medium <= self.high <= 1:
            raise ValueError("cut-offs must rise from 0 to 1")
        return self

    @classmethod
    def from_cutoffs(cls, medium: float, high: float) -> Levels:
        """Levels from the user's own probabilities."""
        if not 0 <= medium <= high <= 1:
            raise UserError("Cut-offs are probabilities from 0 to 1, the one for medium first, such as 0.2 and 0.4.")
        return cls(medium=medium, high=high)

    @classmethod
    def from_capacity(cls, tally: Tally, capacity: float = DEFAULT_CAPACITY) -> Levels:
        """High takes the share of people nearest to ``capacity``; medium, the rest who are above average.

        People with equal scores are never parted, and no one at or below the average is high unless
        the capacity is most of the roster.
        """
        curve = tally.roc()
        curve = curve[(curve["cutoff"] > tally.expected + 1e-4) | (capacity > 0.4)]
        nearest = (curve["flagged"] - capacity).abs().iloc[1 if len(curve) > 1 else 0 :]
        high = float(curve["cutoff"][nearest.idxmin()])
        below = tally.scores[tally.scores < high]
        # The shortest number that still parts the same people is easier to print and to remember.
        shorter = (math.floor(high * 10**digits + 1e-9) / 10**digits for digits in (2, 3, 4))
        high = next((cut for cut in shorter if cut > below.max(initial=0)), high)
        return cls(medium=min(round(tally.expected, 2) or round(tally.expected, 4), high), high=high)

    def place(self, probability: Floats | float) -> Integers:
        """Each probability's place in `LEVELS`."""
        return np.searchsorted([self.medium, self.high], probability, side="right")

    def name(self, probability: float) -> str:
        """One probability's key in `LEVELS`."""
        return list(LEVELS)[int(self.place(probability))]

    def split(self, tally: Tally) -> dict[str, Tally]:
        """The people in each level."""
        edges = (-math.inf, self.medium, self.high, math.inf)
        return {name: tally.between(edges[i], edges[i + 1]) for i, name in enumerate(LEVELS)}
