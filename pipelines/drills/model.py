"""A drill model as it is saved: grades, indicators, a rule (or one for each group), and its card."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from pipelines.drills.indicators import Indicator
from pipelines.drills.rule import METHODS, Ceiling, Rule
from pipelines.errors import UserError
from pipelines.i18n import _, join
from pipelines.lazy import cached_property
from pipelines.storage.model_file import Arrays, SavedModel, Stored, damaged, dump_model, load_model
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Floats

GRADES = ("优", "良", "中", "差")


def check_grades(grades: Sequence[str]) -> None:
    """Refuse a list of grades that cannot be used."""
    if len(set(grades)) != len(grades) or not 2 <= len(grades) <= 12 or not all(grades):
        raise UserError("Give from 2 to 12 different grades, best first.")


class Grader(Stored):
    """The rule for one group of drills, or for all, with what was seen in training and how it fared.

    ``seen`` has each number's lowest and highest value. ``accuracy`` and ``commonest`` are held-out shares.
    """

    rule: Rule
    indicators: tuple[Indicator, ...]
    seen: dict[str, tuple[float, float]]
    ceilings: tuple[Ceiling, ...] = ()
    counts: tuple[NonNegativeInt, ...] = ()
    accuracy: float | None = None
    commonest: float | None = None
    beats_commonest: bool = True

    @property
    def validation(self) -> str:
        """How a learned rule fared, in words; empty for standards."""
        if self.accuracy is None:
            return ""
        return _(
            "{accuracy:.0%} right on held-out drills; always giving the commonest grade is {commonest:.0%} right",
            accuracy=self.accuracy,
            commonest=self.commonest,
        )


class Document(Stored):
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

    @property
    def indicators(self) -> tuple[Indicator, ...]:
        """The indicators, in the order of `specs`."""
        return self.document.general.indicators

    @cached_property
    def sections(self) -> dict[str, list[int]]:
        """The places of each section's indicators; empty if none has a section. Those without one are under ``""``."""
        sections: dict[str, list[int]] = {}
        for place, indicator in enumerate(self.indicators):
            sections.setdefault(indicator.section, []).append(place)
        return sections if any(sections) else {}

    @property
    def events(self) -> list[str]:
        """The events that its timed indicators run between."""
        return list(dict.fromkeys(name for one in self.indicators for name in (one.from_event, one.to_event) if name))

    def pass_marks(self, grader: Grader | None = None) -> list[str]:
        """The score that earns each grade, best first."""
        rule = (grader or self.document.general).rule
        pairs = zip(rule.ranks[1:], rule.cutoffs, strict=True)
        return [f"{self.grade_of(rank)} ≥ {cutoff:g}" for rank, cutoff in pairs][::-1]

    def ceiling_text(self, ceiling: Ceiling) -> str:
        """A ceiling in words."""
        one = self.indicators[list(self.specs).index(ceiling.name)]
        said = {"name": one.name, "grade": self.grade_of(ceiling.rank), "value": one.text(ceiling.beyond or 0)}
        if ceiling.beyond is None and self.specs[one.name].categories:
            return _("at most {grade} if {name} reports harm or an unfinished evacuation", **said)
        if ceiling.beyond is None:
            return _("at most {grade} if {name} is not achieved", **said)
        if one.is_time:
            return _("at most {grade} if {name} is not achieved or is over {value}", **said)
        if one.sign > 0:
            return _("at most {grade} if {name} is under {value}", **said)
        return _("at most {grade} if {name} is over {value}", **said)

    def capped_text(self, ceiling: Ceiling) -> str:
        """Why a drill's grade is lower than the rule's."""
        return _("A failed drill's grade is limited, whatever else went well: {rule}.", rule=self.ceiling_text(ceiling))

    def grade_of(self, rank: float) -> str:
        """A rank's name."""
        return self.document.grades[-1 - int(rank)]

    @cached_property
    def best_past(self) -> list[float]:
        """Each indicator's middle value among the best-graded past drills; NaN if it has none."""
        best = pd.DataFrame(self.past[self.past[:, -1] == self.past[:, -1].max(initial=0), :-1])
        middles = zip(self.specs.values(), best.quantile(0.5, interpolation="lower"), strict=True)
        return [middle if spec.ordered or not spec.categories else np.nan for spec, middle in middles]

    def _to_file(self) -> bytes:
        return dump_model("drills", self.document, {"past": self.past})

    @classmethod
    def _from_file(cls, data: bytes) -> DrillModel:
        document, arrays = load_model(data, "drills", Document, {1: _from_format_1})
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
            and all(_can_mark(one, specs[one.name], grader.rule) for one in grader.indicators)
            and all(rank in ranks for rank in grader.rule.ranks)
            and all(one.name in specs and one.rank in ranks for one in grader.ceilings)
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
            (_("Indicators"), join(self.specs, most=30)),
        ]
        if cutoffs := self.pass_marks(grader):
            card.append((_("Pass marks"), join(cutoffs)))
        if sections := [name for name in self.sections if name]:
            card.append((_("Sections"), join(sections)))
        if vetoes := [indicator.name for indicator in grader.indicators if indicator.veto]:
            card.append((_("Veto items"), join(vetoes)))
        if grader.ceilings:
            card.append((_("Failed drills"), _("; ").join(map(self.ceiling_text, grader.ceilings))))
        if grader.accuracy is not None:
            graded = [f"{self.grade_of(rank)} {count:,}" for rank, count in enumerate(grader.counts)]
            kept = _(
                "the indicator values and grades of {count:,} past drills, to show similar ones; no names or dates",
                count=len(self.past),
            )
            card += [
                (_("Past drills"), join(graded[::-1])),
                (_("Validation"), grader.validation),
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


def _can_mark(indicator: Indicator, spec: ColumnSpec, rule: Rule) -> bool:
    if indicator.order and (
        indicator.order != spec.categories or indicator.required not in range(len(spec.categories))
    ):
        return False
    if rule.method != "standards":
        return True
    return not np.isnan(indicator.required) and indicator.full_points >= 0 and len(set(indicator.ends)) == 2


def _from_format_1(document: dict[str, Any], _arrays: Arrays) -> None:
    """Format 1 marked standards through a card of rounded points. The standards that it was made from replace it.

    A learned rule keeps its grades for numbers. It took 未完成 for a blank, and now gets a ceiling for that.
    """
    general, times = document["general"], []
    if general["rule"].get("rescales"):
        general["rule"]["card"] = None
        general["indicators"] = [dict(indicator, order=()) for indicator in general["indicators"]]
        document["specs"] = [asdict(Indicator.model_validate(one).spec()) for one in general["indicators"]]
    else:
        times = [one["name"] for one in general["indicators"] if Indicator.model_validate(one).is_time]
    for grader in (general, *document["groups"].values()):
        grader["rule"].pop("rescales", None)
        grader["ceilings"] = [{"name": name, "beyond": None, "rank": 0} for name in times]
