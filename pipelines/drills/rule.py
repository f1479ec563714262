"""How a grade is decided: by an ID3 tree, by a card's points, or by the indicators' own standards."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, NonNegativeInt, model_validator

from pipelines.i18n import Message
from pipelines.questions import Question
from pipelines.scorecards import Scorecard
from pipelines.storage.model_file import Stored
from pipelines.tables.cells import Floats, Integers
from pipelines.trees import Tree

Method = Literal["id3", "scorecard", "standards"]
METHODS: dict[Method, Message] = {
    "scorecard": Message("Points card"),
    "id3": Message("ID3 tree"),
    "standards": Message("Standards and weights"),
}


class Ceiling(Stored):
    """A drill gets at most ``rank`` if this indicator is a miss, or is worse than ``beyond``."""

    name: str
    beyond: float | None
    rank: NonNegativeInt


class Rule(Stored):
    """Grades are ranks from 0, the worst. Without a tree, a score of ``cutoffs[i]`` earns ``ranks[i + 1]``.

    With no card either, the score comes from the indicators' standards and weights.
    """

    tree: Tree | None = None
    card: Scorecard | None = None
    ranks: tuple[NonNegativeInt, ...] = ()
    cutoffs: tuple[NonNegativeFloat, ...] = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        rises = all(list(values) == sorted(values) for values in (self.ranks, self.cutoffs))
        has_cutoffs = rises and len(self.ranks) == len(self.cutoffs) + 1
        if has_cutoffs == (self.tree is not None) or (
            self.card and (self.tree or len(self.questions) > len(self.card.items))
        ):
            raise ValueError("a rule is a tree, or has rising cut-offs and at most a card of single items")
        return self

    @property
    def method(self) -> Method:
        """Which kind of rule it is."""
        return "id3" if self.tree else "scorecard" if self.card else "standards"

    @property
    def questions(self) -> list[Question]:
        """Every question that its tree or card asks."""
        return self.tree.questions if self.tree else self.card.questions if self.card else []

    def rank_of(self, scores: Floats | Integers) -> Integers:
        """The grade that each score earns."""
        return np.array(self.ranks)[np.searchsorted(self.cutoffs, scores, side="right")]

    def score_for(self, ranks: Integers) -> Floats:
        """The least score that earns each rank or a better one; infinite if none does."""
        return np.array([0, *self.cutoffs, np.inf])[np.searchsorted(self.ranks, ranks)]

    def predict(self, frame: pd.DataFrame) -> Integers:
        """A learned rule's grade for each row of a typed frame."""
        if self.card:
            return self.rank_of(self.card.total(frame))
        assert self.tree
        return self.tree.predict(frame).astype(int)
