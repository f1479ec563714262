"""A model's levels: their names from lowest to highest, and the cut-offs between them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.storage.model_file import Stored
from pipelines.tables.cells import Floats, Integers, tidy
from pipelines.trees.drawing import TINTS

LEVELS = {"low": Message("Low"), "medium": Message("Medium"), "high": Message("High")}
NO_LEVEL = -1
DEFAULT_CAPACITY = 0.15
MOST_LEVELS = 9
_GREY = "#E6E9EE"


def level_title(name: str | None) -> str:
    """What to show for a level: the office's own name, or ours in the current language."""
    return _("No level") if name is None else str(LEVELS.get(name, name))


class Levels(Stored):
    """``cuts`` are probabilities for a trained model and totals for a scale. A score on a cut gets the higher level.

    >>> Levels.of(["普管", "严管"], [12]).name(12)
    '严管'
    """

    names: tuple[str, ...] = tuple(LEVELS)
    cuts: tuple[float, ...]

    @model_validator(mode="after")
    def _are_in_order(self) -> Self:
        distinct = len(set(self.names)) == len(self.names) == len(self.cuts) + 1
        if not distinct or not 2 <= len(self.names) <= MOST_LEVELS or list(self.cuts) != sorted(self.cuts):
            raise ValueError("levels need distinct names, and rising cut-offs between them")
        return self

    @classmethod
    def of(cls, names: Sequence[str], cuts: Sequence[float]) -> Levels:
        """Levels as a user gave them."""
        names = [tidy(name) for name in names]
        if not 2 <= len(set(names)) == len(names) <= MOST_LEVELS or not all(names):
            raise UserError("Give 2 to {most} different level names, from the lowest to the highest.", most=MOST_LEVELS)
        if len(cuts) != len(names) - 1:
            raise UserError(
                "Each level above the lowest needs one cut-off. Levels: {levels}; cut-offs: {given}.",
                levels=len(names),
                given=len(cuts),
            )
        if not all(map(math.isfinite, cuts)) or list(cuts) != sorted(cuts):
            raise UserError("Cut-offs are numbers that rise from the lowest level to the highest.")
        return cls(names=names, cuts=cuts)

    @property
    def top(self) -> str:
        """The highest level's name."""
        return self.names[-1]

    def place(self, score: Floats | float) -> Integers:
        """Each score's place in ``names``."""
        return np.searchsorted(self.cuts, score, side="right")

    def name(self, score: float) -> str:
        """One score's level."""
        return self.names[int(self.place(score))]

    def at(self, place: int) -> str | None:
        """The name at a place, or None for `NO_LEVEL`."""
        return None if place == NO_LEVEL else self.names[place]

    def title(self, name: str | None) -> str:
        """A level's name on screen."""
        return level_title(name)

    def colour(self, name: str | None) -> str:
        """A level's tint, from cool to warm. No level, or another model's, is grey."""
        if name is None or name not in self.names:
            return _GREY
        return TINTS[round(self.names.index(name) * (len(TINTS) - 1) / (len(self.names) - 1))]
