"""A drill model as it is saved: grades, indicators, a rule (or one for each group), and its card."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeInt

from pipelines.drills.indicators import Indicator
from pipelines.drills.rule import METHODS, Rule
from pipelines.i18n import _, join
from pipelines.lazy import cached_property
from pipelines.storage.model_file import Record, SavedModel, damaged, dump_model, load_model
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats


class Grader(Record):
    """The rule for one group of drills, or for all, with what was seen in training and how it fared.

    ``seen`` has each number's lowest and highest value. ``accuracy`` and ``commonest`` are held-out shares.
    """

    rule: Rule
    indicators: tuple[Indicator, ...]
    seen: dict[str, tuple[float, float]]
    counts: tuple[NonNegativeInt, ...] = ()
    accuracy: float | None = None
    commonest: float | None = None
    beats_commonest: bool = True


class Document(Record):
    """``grades`` run from best to worst. ``groups`` has a grader for answers of the column ``group_by``."""

    grades: tuple[str, ...]
    specs: tuple[ColumnSpec, ...]
    general: Grader
    group_by: ColumnSpec | None = None
    groups: dict[str, Grader] = {}  # noqa: RUF012 (pydantic copies it)
    trained_on: dt.date
    simulated: bool = False


@dataclass(frozen=True, eq=False)
class DrillModel(SavedModel):
    """``past`` holds past drills' indicator values, with the rank last: no names, dates or places."""

    job = "drills"

    document: Document
    past: Floats

    @cached_property
    def specs(self) -> dict[str, ColumnSpec]:
        """The indicators' specs by name."""
        return {spec.name: spec for spec in self.document.specs}

    def grade_of(self, rank: float) -> str:
        """A rank's name."""
        return self.document.grades[-1 - int(rank)]

    def typical(self) -> dict[str, float | str]:
        """A middling past drill, for a form to start from."""
        middle = np.nanquantile(self.past[:, :-1], 0.5, axis=0, method="lower").tolist()
        return {
            s.name: s.categories[int(v)] if s.categories else v
            for s, v in zip(self.specs.values(), middle, strict=True)
        }

    def _to_file(self) -> bytes:
        return dump_model("drills", self.document, {"past": self.past})

    @classmethod
    def _from_file(cls, data: bytes) -> DrillModel:
        document, arrays = load_model(data, "drills", Document)
        model = cls(document, arrays.get("past", np.empty(0)))
        if not model._is_whole():
            raise damaged()
        return model

    def _is_whole(self) -> bool:
        specs, ranks = self.specs, range(len(self.document.grades))
        if self.past.shape[1:] != (len(specs) + 1,) or not np.isin(self.past[:, -1], ranks).all():
            return False
        for spec, values in zip(specs.values(), self.past.T, strict=False):
            if spec.kind == "category" and not np.isin(values[~np.isnan(values)], range(len(spec.categories))).all():
                return False
        return all(
            [indicator.name for indicator in grader.indicators] == list(specs) == list(grader.seen)
            and all(question.fits(specs.get(question.column)) for question in grader.rule.questions)
            and all(rank in ranks for rank in grader.rule.ranks)
            and all(node.value in ranks for node in (grader.rule.tree.nodes if grader.rule.tree else ()))
            for grader in (self.document.general, *self.document.groups.values())
        )

    def warnings(self, grader: Grader | None = None) -> list[str]:
        """What anyone who relies on the grades must be told."""
        grader, found = grader or self.document.general, []
        if self.document.simulated:
            found.append(_("This model was trained on simulated drills. Do not use it for real ones."))
        if not grader.beats_commonest:
            found.append(
                _(
                    "The history is too thin: this model is right {accuracy:.0%} of the time, which "
                    "is not clearly better "
                    "than always giving the commonest grade ({commonest:.0%}). Add drills, or grade from standards.",
                    accuracy=grader.accuracy,
                    commonest=grader.commonest,
                )
            )
        if absent := [self.grade_of(rank) for rank, count in enumerate(grader.counts) if not count]:
            found.append(_("No past drill was graded {grades}, so the model never gives that grade.", grades=absent))
        return found

    def card(self, grader: Grader | None = None) -> list[tuple[str, str]]:
        """The model's card as headings and text."""
        document, grader = self.document, grader or self.document.general
        card = [
            (_("Model"), str(METHODS[grader.rule.method])),
            (_("Version"), f"{self.version} ({document.trained_on})"),
            (_("Grades"), join(document.grades)),
            (_("Indicators"), join(self.specs)),
        ]
        if grader.accuracy is not None:
            graded = [f"{self.grade_of(rank)} {count:,}" for rank, count in enumerate(grader.counts)]
            checked = _(
                "{accuracy:.0%} right on held-out drills; always giving the commonest grade is {commonest:.0%} right",
                accuracy=grader.accuracy,
                commonest=grader.commonest,
            )
            kept = _(
                "the indicator values and grades of {count:,} past drills, to show similar ones; no names or dates",
                count=len(self.past),
            )
            card += [
                (_("Past drills"), join(graded[::-1])),
                (_("Validation"), checked),
                (_("The file keeps"), kept),
            ]
        if document.group_by:
            card.append(
                (
                    _("Trained separately for"),
                    _(
                        "{column}: {values}",
                        column=document.group_by.name,
                        values=list(document.groups) or "–",
                    ),
                )
            )
        if unconfirmed := [indicator.name for indicator in grader.indicators if not indicator.confirmed]:
            card.append((_("No advice until the direction is confirmed"), join(unconfirmed)))
        return card
