"""How a grade is decided: by an ID3 tree, or by points and cut-offs."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, model_validator

from pipelines.i18n import Message
from pipelines.questions import Question
from pipelines.scorecards import Scorecard
from pipelines.storage.model_file import Record
from pipelines.tables.cells import Integers
from pipelines.trees import Tree

Method = Literal["id3", "scorecard", "standards"]
METHODS: dict[Method, Message] = {
    "scorecard": Message("Points card"),
    "id3": Message("ID3 tree"),
    "standards": Message("Standards and weights"),
}


class Rule(Record):
    """Grades are ranks from 0, the worst. On a card, reaching ``cutoffs[i]`` earns ``ranks[i + 1]``.

    A card that ``rescales`` treats a blank as not applicable, and marks the other items out of 100.
    """

    tree: Tree | None = None
    card: Scorecard | None = None
    ranks: tuple[NonNegativeInt, ...] = ()
    cutoffs: tuple[NonNegativeInt, ...] = ()
    rescales: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        rises = all(list(values) == sorted(values) for values in (self.ranks, self.cutoffs))
        is_card = self.card is not None and rises and len(self.ranks) == len(self.cutoffs) + 1
        if is_card == (self.tree is not None) or (self.card and any(len(i.questions) > 1 for i in self.card.items)):
            raise ValueError("a rule is a tree, or a card of single items with rising cut-offs")
        return self

    @property
    def method(self) -> Method:
        """Which kind of rule it is."""
        return "id3" if self.tree else "standards" if self.rescales else "scorecard"

    @property
    def questions(self) -> list[Question]:
        """Every question that it asks."""
        return self.tree.questions if self.tree else self.card.questions if self.card else []

    def available(self, frame: pd.DataFrame) -> Integers:
        """The points that each drill is marked out of."""
        if not (self.card and self.rescales):
            return np.full(len(frame), 100)
        return sum(
            (max(i.points) * (i.answer(frame) < i.questions[0].size) for i in self.card.items),
            np.zeros(len(frame), int),
        )

    def marks(self, frame: pd.DataFrame) -> Integers:
        """Each drill's total on the card, out of 100 and rounded down."""
        assert self.card
        return self.card.total(frame) * 100 // np.maximum(self.available(frame), 1)

    def rank(self, frame: pd.DataFrame) -> Integers:
        """The grade of each row of a typed frame."""
        if self.tree:
            return self.tree.predict(frame).astype(int)
        return np.array(self.ranks)[np.searchsorted(self.cutoffs, self.marks(frame), side="right")]
