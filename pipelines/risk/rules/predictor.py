"""A fitted tree or card, with the parsing and imputation that let it score a raw file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from pipelines.i18n import Message
from pipelines.imputation import Imputer
from pipelines.lazy import cached_property
from pipelines.questions import Question
from pipelines.scorecards import Scorecard
from pipelines.storage.model_file import Stored
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats, Integers
from pipelines.tables.frames import Typed, conform
from pipelines.trees import Tree

Method = Literal["tree", "scorecard"]
METHODS: dict[Method, Message] = {"scorecard": Message("Points card"), "tree": Message("Decision tree")}


class Rule(Stored):
    """Either a tree, or a card whose total gives the log-odds ``slope * total + intercept``.

    A person's *slot* is their leaf or their total: everyone in a slot has the same probability.
    """

    tree: Tree | None = None
    card: Scorecard | None = None
    slope: float = 0.0
    intercept: float = 0.0

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        nodes = self.tree.nodes if self.tree else ()
        if (self.tree is None) == (self.card is None) or not all(
            0 <= n.value <= 1 and len(n.counts) == 2 for n in nodes
        ):
            raise ValueError("a rule is a tree of probabilities or a card")
        return self

    @property
    def method(self) -> Method:
        """Which of the two it is."""
        return "tree" if self.tree else "scorecard"

    @property
    def questions(self) -> list[Question]:
        """Every question that it asks."""
        return self.tree.questions if self.tree else self.card.questions if self.card else []

    @property
    def columns(self) -> list[str]:
        """The columns that it asks about."""
        return list(dict.fromkeys(question.column for question in self.questions))

    @property
    def probabilities(self) -> Floats:
        """Each slot's probability, to the four decimals that are printed. None is quite 0 or 1."""
        if self.card:
            chance = (1 + np.tanh((self.slope * np.arange(self.card.highest + 1) + self.intercept) / 2)) / 2
        else:
            chance = np.array([node.value for node in self.tree.nodes] if self.tree else [])
        return chance.clip(0.0001, 0.9999).round(4)

    def slots(self, filled: pd.DataFrame) -> Integers:
        """The slot of each row of a typed, imputed frame."""
        if self.card:
            return self.card.total(filled)
        assert self.tree
        return self.tree.route(filled)


@dataclass(frozen=True)
class Predictor:
    """``specs`` are the columns that a file must have: those the rule asks about, and those its fills read."""

    rule: Rule
    specs: tuple[ColumnSpec, ...]
    imputer: Imputer

    @cached_property
    def by_name(self) -> dict[str, ColumnSpec]:
        """The specs by column."""
        return {spec.name: spec for spec in self.specs}

    @property
    def columns(self) -> list[str]:
        """The columns that it asks about."""
        return self.rule.columns

    def read(self, frame: pd.DataFrame, *, strict: bool = True) -> Typed:
        """Type a raw frame as the training file was typed."""
        return conform(frame, self.specs, strict=strict)

    def probability(self, typed: pd.DataFrame) -> Floats:
        """The probability of each row of a typed frame."""
        return self.rule.probabilities.take(self.rule.slots(self.imputer.transform(typed)))
