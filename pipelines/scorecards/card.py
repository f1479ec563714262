"""A card of whole points per answer. Adding up the printed card gives exactly the model's total."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, model_validator

from pipelines.i18n import _
from pipelines.questions import Question, listed
from pipelines.storage.model_file import Stored
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Integers
from pipelines.tables.fields import label


class Item(Stored):
    """Points for each answer to one question, blank last, or for each pair of answers to two.

    ``counts`` are the training rows behind each entry of ``points``.
    """

    questions: tuple[Question] | tuple[Question, Question]
    points: tuple[Annotated[int, Field(ge=0, le=1000)], ...]
    counts: tuple[NonNegativeInt, ...]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not len(self.points) == len(self.counts) == math.prod(q.size + 1 for q in self.questions):
            raise ValueError("an item needs points for every answer")
        return self

    @classmethod
    def of(cls, question: Question, points: Sequence[int], counts: Sequence[int], *, ordered: bool) -> Item:
        """An item in which answers with equal points share a line; if ``ordered``, only neighbours do."""
        *filled, blank = map(int, points)
        if question.part is not None:
            into = [0, 1]
        elif ordered:
            into = np.cumsum([0, *(np.diff(filled) != 0)]).tolist()
        else:
            into = np.unique(filled, return_inverse=True)[1].tolist()
        merged = dict(zip(into, filled, strict=True))
        return cls(
            questions=(question.merged(into),),
            points=(*(merged[i] for i in sorted(merged)), blank),
            counts=(*np.bincount(into, counts[:-1]).astype(int).tolist(), int(counts[-1])),
        )

    @property
    def columns(self) -> list[str]:
        """The one or two columns that the item asks about."""
        return [question.column for question in self.questions]

    @property
    def title(self) -> str:
        """The item's name on the card."""
        return " + ".join(map(label, self.columns))

    @property
    def average(self) -> float:
        """The mean points of the training rows."""
        return float(np.dot(self.points, self.counts) / max(sum(self.counts), 1))

    @property
    def variance(self) -> float:
        """How much the item's points varied among the training rows."""
        return float(np.dot((np.array(self.points) - self.average) ** 2, self.counts) / max(sum(self.counts), 1))

    def answer(self, frame: pd.DataFrame) -> Integers:
        """Each row's place in ``points``."""
        place = self.questions[0].answer(frame)
        for second in self.questions[1:]:
            place = place * (second.size + 1) + second.answer(frame)
        return place

    def combination(self) -> tuple[int, int] | None:
        """For two columns: a place in the one combination of answers that has points of its own, and one outside it."""
        if len(self.questions) == 1:
            return None
        places = sorted(map(self.points.index, set(self.points)), key=lambda place: not self._is_block(place))
        return places[0], places[-1]

    def _earning(self, place: int) -> np.ndarray:
        return np.array(self.points).reshape(self.questions[0].size + 1, -1) == self.points[place]

    def _is_block(self, place: int) -> bool:
        earning = self._earning(place)
        return np.array_equal(earning, np.outer(earning.any(axis=1), earning.any(axis=0)))

    def printed(self, specs: Mapping[str, ColumnSpec], *, blank: bool = True) -> list[tuple[str, int]]:
        """Answers and their points, such that everyone has exactly one line. A blank's line comes last.

        Without ``blank``, blanks have been filled in before the card is read.
        """
        if places := self.combination():
            earning = self._earning(places[0])
            first, second = (
                q.condition(np.flatnonzero(earning.any(axis=1 - i)).tolist()).complete_text(specs[q.column])
                for i, q in enumerate(self.questions)
            )
            together = _("{first}, and also {second}", first=first, second=second)
            return [(together, self.points[places[0]]), (_("otherwise"), self.points[places[1]])]
        (question,), lines = self.questions[:1], []
        for place in range(question.size):
            condition = question.condition([place])
            text = listed(condition.names) if condition.names else condition.values_text(specs[question.column])
            if place == question.other:
                is_short = 0 < len(question.groups[place]) <= 12
                text = _("{values}, or any answer not listed", values=text) if is_short else _("any other answer")
            lines.append((text, self.points[place]))
        if question.groups and question.other is None:
            return [*lines, (_("blank, or any other answer") if blank else _("any other answer"), self.points[-1])]
        return [*lines, (_("blank"), self.points[-1])] if blank else lines


@dataclass(frozen=True)
class Line:
    """One printed line of a card's item."""

    number: int
    item: str
    answer: str
    points: float | None


class Scorecard(Stored):
    """Items whose points add up to a total."""

    items: Annotated[tuple[Item, ...], Field(max_length=2000)]

    @property
    def questions(self) -> list[Question]:
        """Every question that the card asks."""
        return [question for item in self.items for question in item.questions]

    @property
    def highest(self) -> int:
        """The largest possible total."""
        return sum(max(item.points) for item in self.items)

    def points(self, frame: pd.DataFrame) -> Integers:
        """Each item's points for each row of a typed frame: items by rows."""
        earned = [np.array(item.points, np.int16).take(item.answer(frame)) for item in self.items]
        return np.array(earned, np.int16).reshape(len(self.items), len(frame))

    def total(self, frame: pd.DataFrame) -> Integers:
        """Each row's total."""
        return self.points(frame).sum(axis=0, dtype=np.int32)

    def lines(self, specs: Mapping[str, ColumnSpec], *, never_blank: Collection[str] = ()) -> list[Line]:
        """The card as it is printed. Columns that are ``never_blank`` get no line for a blank."""
        return [
            Line(number, item.title, answer, points)
            for number, item in enumerate(self.items, start=1)
            for answer, points in item.printed(specs, blank=item.columns[0] not in never_blank)
        ]
