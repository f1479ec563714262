"""One drill's grade, explained: its basis, its weaknesses, targets for each better grade, and similar drills."""

import datetime as dt
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pipelines.drills.grading import Advice, Grades
from pipelines.drills.indicators import Indicator
from pipelines.drills.model import DrillModel, Grader
from pipelines.i18n import _
from pipelines.questions import value_text
from pipelines.storage.workspace import Action, Entry, check_override
from pipelines.tables.frames import as_numbers
from pipelines.trees import Node, Tree
from pipelines.trees.drawing import TINTS, Look


@dataclass(frozen=True)
class Reading:
    """One indicator in one drill. ``reference`` is its standard, or the middle value of the best past drills."""

    indicator: Indicator
    value: str
    reference: str
    falls_short: bool
    points: int | None
    most: int | None

    def __str__(self) -> str:
        return _(
            "{name} was {value}, against a reference of {reference}.",
            name=self.indicator.name,
            value=self.value,
            reference=self.reference,
        )


@dataclass(frozen=True)
class Review:
    """``advice`` has an entry for each better grade, None where no change reaches it."""

    model: DrillModel
    grader: Grader
    rank: int
    marks: int | None
    path: list[int]
    readings: list[Reading]
    advice: dict[int, Advice | None]
    no_advice: str
    assumptions: list[str]
    similar: pd.DataFrame

    @property
    def grade(self) -> str:
        """The grade's name."""
        return self.model.grade_of(self.rank)

    @property
    def next_step(self) -> Advice | None:
        """The advice for the nearest grade that can be reached."""
        return next(filter(None, self.advice.values()), None)

    @property
    def basis(self) -> str:
        """Why the drill got its grade."""
        rule = self.grader.rule
        if rule.tree:
            return _("It follows the rule: {rule}", rule=rule.tree.rule_text(self.path[-1], self.model.specs))
        return _(
            "It earns {marks} points out of 100. Pass marks: {cutoffs}",
            marks=self.marks,
            cutoffs=pass_marks(self.model, self.grader),
        )

    @property
    def weaknesses(self) -> list[Reading]:
        """The indicators that fall short of their references, the most costly first."""
        short = [reading for reading in self.readings if reading.falls_short]
        return sorted(short, key=lambda reading: (reading.points or 0) - (reading.most or 0))

    @property
    def reference_text(self) -> str:
        """Where the references come from."""
        if self.grader.rule.rescales:
            return _("The references are the planner's own standards. No official standard is claimed.")
        return _("A reference is the stated standard, or else the middle value of the best-graded past drills.")

    def advice_texts(self) -> list[str]:
        """What it takes to reach each better grade."""
        if not self.next_step:
            return [self.no_advice]
        return [
            _(
                "To reach {grade}: {changes}",
                grade=self.model.grade_of(goal),
                changes=_("; ").join(map(str, found.changes)),
            )
            if found
            else _(
                "No change in the controllable indicators, within the range seen, reaches {grade}.",
                grade=self.model.grade_of(goal),
            )
            for goal, found in self.advice.items()
        ]

    def table(self) -> pd.DataFrame:
        """The indicators against their references."""
        return pd.DataFrame(
            {
                _("Indicator"): reading.indicator.name,
                _("This drill"): reading.value,
                _("Reference"): reading.reference,
                **({} if reading.points is None else {_("Points"): f"{reading.points} / {reading.most}"}),
                _("Note"): _("falls short") if reading.falls_short else "",
            }
            for reading in self.readings
        )


@dataclass(frozen=True)
class Evaluation:
    """What the evaluator adds to a review: the facts, any other grade with its reason, and the actions."""

    name: str = ""
    date: dt.date = field(default_factory=dt.date.today)
    organiser: str = ""
    place: str = ""
    evaluator: str = ""
    override: str | None = None
    reason: str = ""
    actions: Sequence[Action] = ()
    remarks: str = ""

    def __post_init__(self) -> None:
        check_override(self.override, self.reason)

    def records(self, review: Review) -> tuple[Entry, list[Action]]:
        """The evaluation as a record and its actions, for the workspace."""
        grades = review.model.document.grades
        entry = Entry(
            job="drills",
            subject=self.name,
            model_version=review.model.version,
            result=review.grade,
            score=review.marks,
            override=self.override,
            direction=int(np.sign(grades.index(review.grade) - grades.index(self.override or review.grade))),
            reason=self.reason if self.override else "",
            author=self.evaluator,
            day=str(self.date),
            basis="\n".join([review.basis, *(f"{r.indicator.name}: {r.value}" for r in review.readings)]),
        )
        return entry, [replace(action, id=uuid.uuid4().hex, record=entry.id) for action in self.actions]


def review(grades: Grades, position: int = 0) -> Review:
    """Explain one of the graded drills."""
    one, model = grades.take(np.array([position])), grades.model
    (grader, _rows), rank = next(one.parts()), int(one.ranks[0])
    rule, better = grader.rule, range(rank + 1, len(model.document.grades))
    advice = {goal: one.advice(goal - rank)[0] for goal in better}
    return Review(
        model=model,
        grader=grader,
        rank=rank,
        marks=int(rule.marks(one.frame)[0]) if rule.card else None,
        path=rule.tree.path(int(rule.tree.route(one.frame)[0])) if rule.tree else [],
        readings=[_reading(model, grader, place, one.frame) for place in range(len(grader.indicators))],
        advice={goal: found if found.changes else None for goal, found in advice.items()},
        no_advice=one.why_no_advice(grader, rank),
        assumptions=one.assumptions()[0],
        similar=_similar(model, one.frame),
    )


def pass_marks(model: DrillModel, grader: Grader) -> list[str]:
    """The total that earns each grade on a card, best first."""
    pairs = zip(grader.rule.ranks[1:], grader.rule.cutoffs, strict=True)
    return [f"{model.grade_of(rank)} ≥ {cutoff}" for rank, cutoff in pairs][::-1]


def rules_table(model: DrillModel, tree: Tree) -> pd.DataFrame:
    """Each leaf's rule, best grade first."""
    return pd.DataFrame(
        {
            _("Leaf"): f"#{leaf}",
            _("Grade"): model.grade_of(tree.nodes[leaf].value),
            _("Past drills"): node_look(model, tree.nodes[leaf]).figures[0],
            _("Rule"): tree.rule_text(leaf, model.specs),
        }
        for leaf in sorted(tree.leaves, key=lambda leaf: -tree.nodes[leaf].value)
    )


def tint(model: DrillModel, rank: float) -> str:
    """A grade's colour."""
    return TINTS[round((1 - rank / (len(model.document.grades) - 1)) * (len(TINTS) - 1))]


def node_look(model: DrillModel, node: Node) -> Look:
    """A node's grade, and how its past drills were graded."""
    counts = [f"{model.grade_of(rank)} {count}" for rank, count in enumerate(node.counts) if count]
    return Look(model.grade_of(node.value), (" · ".join(counts[::-1]),), tint(model, node.value))


def _reading(model: DrillModel, grader: Grader, place: int, frame: pd.DataFrame) -> Reading:
    indicator = grader.indicators[place]
    spec, value = model.specs[indicator.name], float(as_numbers(frame[indicator.name])[0])
    reference = np.nan if indicator.standard is None else indicator.standard
    if np.isnan(reference) and len(model.past) and (spec.kind == "number" or spec.ordered):
        best = pd.Series(model.past[model.past[:, -1] == model.past[:, -1].max(), place])
        reference = best.quantile(0.5, interpolation="lower")
    items = [item for item in (grader.rule.card.items if grader.rule.card else ()) if item.columns == [spec.name]]
    unseen = spec.kind == "category" and value >= len(spec.categories)
    does_not_apply = grader.rule.rescales and np.isnan(value)
    sign = ("≥ " if indicator.sign > 0 else "≤ ") if indicator.confirmed else ""
    return Reading(
        indicator=indicator,
        value=_("not applicable")
        if does_not_apply
        else str(frame[spec.name].iloc[0])
        if unseen
        else value_text(value, spec),
        reference="–" if np.isnan(reference) else sign + value_text(reference, spec),
        falls_short=bool(indicator.confirmed and not unseen and (value - reference) * indicator.sign < 0),
        points=items[0].points[int(items[0].answer(frame)[0])] if items else None,
        most=(0 if does_not_apply else max(items[0].points)) if items else None,
    )


def _similar(model: DrillModel, frame: pd.DataFrame, most: int = 5) -> pd.DataFrame:
    """The past drills that are nearest in percentiles, a different category counting as far."""
    distance = np.zeros(len(model.past))
    for spec, past in zip(model.specs.values(), model.past.T, strict=False):
        value = as_numbers(frame[spec.name])[0]
        if spec.kind == "category" and not spec.ordered:
            distance += 0.5 * (past != value)
        elif not np.isnan(value):
            percentile = pd.Series(np.append(past, value)).rank(pct=True).to_numpy()
            distance += np.nan_to_num(np.abs(percentile[:-1] - percentile[-1]), nan=0.5)
    nearest = model.past[np.argsort(distance, kind="stable")[:most]]
    values = pd.DataFrame(
        [map(value_text, row, model.specs.values()) for row in nearest.tolist()], columns=list(model.specs)
    )
    values.insert(0, _("Grade"), [model.grade_of(rank) for rank in nearest[:, -1]], allow_duplicates=True)
    return values
