"""A card of whole points per answer. Adding up the printed card gives exactly the model's total."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, model_validator

from pipelines.i18n import _
from pipelines.questions import Question
from pipelines.storage.model_file import Record
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Integers
from pipelines.tables.fields import label


class Item(Record):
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

    def answer_text(self, place: int, specs: Mapping[str, ColumnSpec], *, most: int | None = None) -> str:
        """An entry in words. A two-column item has one combination of answers, and "otherwise"."""
        if len(self.questions) == 1:
            question = self.questions[0]
            text = question.condition([place]).values_text(specs[question.column], most=most)
            is_long = question.groups and len(question.groups[min(place, question.size - 1)]) > 12
            return _("any other answer") if place == question.other and is_long else text
        earning = np.array(self.points).reshape(self.questions[0].size + 1, -1) == self.points[place]
        if not np.array_equal(earning, np.outer(earning.any(axis=1), earning.any(axis=0))):
            return _("otherwise")
        first, second = (
            q.condition(np.flatnonzero(earning.any(axis=1 - i)).tolist()).text(specs[q.column], most=most)
            for i, q in enumerate(self.questions)
        )
        return _("{first}, and also {second}", first=first, second=second)


@dataclass(frozen=True)
class Line:
    """One printed line of a card's item."""

    number: int
    item: str
    answer: str
    points: int


class Scorecard(Record):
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

    def lines(self, specs: Mapping[str, ColumnSpec]) -> list[Line]:
        """The card as it is printed."""
        lines = []
        for number, item in enumerate(self.items, start=1):
            places = (
                range(len(item.points))
                if len(item.questions) == 1
                else sorted(
                    map(item.points.index, set(item.points)),
                    key=lambda place: item.answer_text(place, specs) == _("otherwise"),
                )
            )
            for place in places:
                answer = item.answer_text(place, specs)
                question = item.questions[0]
                if len(item.questions) == 1 and place == question.other and answer != _("any other answer"):
                    answer = _("{values}, or any answer not listed", values=answer)
                lines.append(Line(number, item.title, answer, item.points[place]))
        return lines
