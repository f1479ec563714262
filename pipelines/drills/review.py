"""One drill's grade, explained: its sections, its weaknesses, targets for each better grade, and similar drills."""

import math

import numpy as np
import pandas as pd

from pipelines.drills.grading import NO_GRADE, Grades
from pipelines.drills.marking.changes import Change, changes
from pipelines.drills.marking.findings import Advice, Finding, Subtotal, points_text
from pipelines.drills.marking.notes import by_drill
from pipelines.drills.marking.targets import Targets, urgency
from pipelines.drills.model import DrillModel, Grader
from pipelines.drills.reading.observations import Observations, Status
from pipelines.i18n import _
from pipelines.lazy import cached_property


class Review:
    """One graded drill. Its texts are made when they are asked for, in the language of that moment."""

    def __init__(self, one: Grades) -> None:
        self._one, self.model = one, one.model
        self.grader: Grader = one.parts[0][0]
        self.rank = int(one.ranks[0])
        self.grade = one.names[0]
        self.score = None if np.isnan(one.scores[0]) else float(one.scores[0])

    @property
    def problems(self) -> list[str]:
        """Why it has no grade; empty if it has one."""
        return by_drill(1, self._one.problems())[0].as_py()

    @property
    def remarks(self) -> list[str]:
        """What was left out or assumed."""
        return by_drill(1, self._one.remarks())[0].as_py()

    @property
    def path(self) -> list[int]:
        """The nodes of the tree that it passed through."""
        tree = self.grader.rule.tree
        return tree.path(int(self._one.marks.leaves[0])) if tree else []

    @property
    def basis(self) -> str:
        """Why the drill got its grade."""
        if self.rank == NO_GRADE:
            return " ".join([*self.problems[:5], *"…" * (len(self.problems) > 5)])
        vetoes = [
            one.name for one, missed in zip(self.model.indicators, self._one.marks.vetoed[:, 0], strict=True) if missed
        ]
        if vetoes:
            return _(
                "A veto item missed its standard, so the grade is the worst whatever the score: {names}", names=vetoes
            )
        if (place := int(self._one.marks.capped[0])) >= 0:
            return self.model.capped_text(self.grader.ceilings[place])
        if tree := self.grader.rule.tree:
            return _("It follows the rule: {rule}", rule=tree.rule_text(self.path[-1], self.model.specs))
        return _(
            "It earns {marks} points out of 100. Pass marks: {cutoffs}",
            marks=points_text(self.score or 0),
            cutoffs=self.model.pass_marks(self.grader),
        )

    @cached_property
    def sections(self) -> list[Subtotal]:
        """The sections in which anything was marked."""
        figures = {name: self._one.marks.subtotal(items) for name, items in self.model.sections.items()}
        return [Subtotal(name, float(p[0]), float(full[0])) for name, (p, full) in figures.items() if full[0]]

    @cached_property
    def _references(self) -> list[float]:
        return [
            one.required if one.standard is not None or one.veto or not len(self.model.past) else best
            for one, best in zip(self.grader.indicators, self.model.best_past, strict=True)
        ]

    @cached_property
    def _shortfalls(self) -> np.ndarray:
        """How far each indicator is on the wrong side of its reference; NaN if that cannot be said."""
        signs = np.array([one.sign if one.confirmed else np.nan for one in self.grader.indicators])
        return ((self._references - self._one.observed.values[:, 0]) * signs).round(8)

    @cached_property
    def _urgent(self) -> list[int]:
        """The indicators that fall short, in the order to work on them."""
        order = urgency(self.grader.indicators, self._one.marks, np.array([0]))[0].tolist()
        return [item for item in order if self._shortfalls[item] > 0]

    @property
    def findings(self) -> list[Finding]:
        """Every indicator, in the model's order."""
        return [self._finding(item) for item in range(len(self.model.specs))]

    @property
    def weaknesses(self) -> list[Finding]:
        """The indicators that fall short: missed vetoes, then the weakest sections, the most costly first."""
        return [self._finding(item) for item in self._urgent]

    @property
    def weak_names(self) -> list[str]:
        """The names of `weaknesses`."""
        return [self.model.indicators[item].name for item in self._urgent]

    @property
    def values(self) -> dict[str, str]:
        """Each indicator's one value, as it could be typed into a file of past drills."""
        observed = self._one.observed
        return {
            name: observed.value_text(item, observed.values[item, 0])
            if status == Status.POINTS
            else observed.text(item, 0) * (status != Status.BLANK)
            for item, (name, status) in enumerate(zip(self.model.specs, observed.status[:, 0].tolist(), strict=True))
        }

    def _finding(self, item: int) -> Finding:
        one, indicator = self._one, self.grader.indicators[item]
        sheets, is_apart = one.sheets, one.apart is not None and one.apart[item, 0]
        answers = tuple(
            (str(sheets.rows[row]), sheets.text(item, row))
            for row in range(len(sheets) if is_apart else 0)
            if sheets.status[item, row] != Status.BLANK
        )
        is_split = answers and (indicator.order or np.isinf(sheets.values[item]).any())
        return Finding(
            indicator=indicator,
            value=" / ".join(dict.fromkeys(text for _who, text in answers)) if is_split else one.observed.text(item, 0),
            reference=indicator.standard_text(self._references[item]),
            meets=bool(self._shortfalls[item] <= 0),
            falls_short=bool(self._shortfalls[item] > 0),
            vetoed=bool(one.marks.vetoed[item, 0]),
            points=float(one.marks.points[item, 0]),
            full=float(one.marks.full[item, 0]),
            answers=answers,
        )

    @cached_property
    def _targets(self) -> dict[int, Targets]:
        better = range(self.rank + 1, len(self.model.document.grades)) if self.grade else ()
        return {goal: self._one.targets(goal - self.rank) for goal in better}

    @property
    def advice(self) -> dict[int, Advice | None]:
        """An entry for each better grade, None where no change reaches it."""
        return {
            goal: Advice(self._one.changes(found), int(found.reached[0])) if len(found.items) else None
            for goal, found in self._targets.items()
        }

    @property
    def next_step(self) -> Advice | None:
        """The advice for the nearest grade that can be reached."""
        return next(filter(None, self.advice.values()), None)

    @property
    def to_standard(self) -> list[Change]:
        """What it takes to meet every standard that can be worked on, or that is a veto."""
        return changes(self._one.observed, self._to_standard, bounds=True)

    @cached_property
    def _to_standard(self) -> Targets:
        indicators, is_standards = self.grader.indicators, self.grader.rule.method == "standards"
        items = [
            item
            for item in self._urgent
            if indicators[item].veto
            or (indicators[item].can_advise and (is_standards or indicators[item].standard is not None))
        ]
        values = np.array([self._references[item] for item in items])
        return Targets(np.zeros(len(items), int), np.array(items, int), values, self._one.ranks)

    def targets_table(self) -> pd.DataFrame:
        """A row for each indicator to work on, and a column for each better grade and for the standard itself."""
        goals = {_("To reach {grade}", grade=self.model.grade_of(goal)): found for goal, found in self._targets.items()}
        goals[_("To meet the standard")] = self._to_standard
        goals = {heading: found for heading, found in goals.items() if len(found.items)}
        observed = self._one.observed
        rows: dict[int, dict[str, str]] = {}
        for heading, found in goals.items():
            for item, value in zip(found.items.tolist(), found.values.tolist(), strict=True):
                indicator = self.grader.indicators[item]
                row = rows.setdefault(
                    item, {_("Indicator"): indicator.name, _("This drill"): self._finding(item).value}
                )
                is_bound = self._one.is_scored or found is self._to_standard
                row[heading] = indicator.standard_text(value) if is_bound else observed.value_text(item, value)
        return pd.DataFrame(list(rows.values()), columns=[_("Indicator"), _("This drill"), *goals], dtype="str").fillna(
            ""
        )

    @property
    def out_of_reach(self) -> list[str]:
        """Why some better grades, or all, have no targets."""
        lacking = [self.model.grade_of(goal) for goal, found in self._targets.items() if not len(found.items)]
        if self.grade and len(lacking) == len(self._targets):
            return [self._one.why_no_targets()[0].as_py()]
        return [
            _("No change in the controllable indicators, within the range seen, reaches {grade}.", grade=grade)
            for grade in lacking
        ]

    @property
    def reference_text(self) -> str:
        """Where the references come from."""
        if self.grader.rule.method == "standards":
            return _("The references are the planner's own standards. No official standard is claimed.")
        return _("A reference is the stated standard, or else the middle value of the best-graded past drills.")

    def table(self) -> pd.DataFrame:
        """The indicators against their references."""
        return pd.DataFrame(
            {
                **({_("Section"): found.indicator.section} if self.model.sections else {}),
                _("Indicator"): found.indicator.name,
                _("This drill"): found.value,
                _("Reference"): found.reference,
                **(
                    {}
                    if self.grader.rule.tree
                    else {_("Points earned"): str(Subtotal("", found.points, found.full)) if found.full else "–"}
                ),
                _("Note"): found.note,
            }
            for found in self.findings
        )

    def disagreements(self) -> pd.DataFrame:
        """The indicators on which evaluators disagree, with what each wrote."""
        rows = [
            {_("Indicator"): found.indicator.name, **dict(found.answers)} for found in self.findings if found.answers
        ]
        return pd.DataFrame(rows, columns=[_("Indicator"), *map(str, self._one.sheets.rows)], dtype="str").fillna("–")

    @property
    def similar(self) -> pd.DataFrame:
        """The past drills that are most like it."""
        return _similar(self.model, self._one.observed)


def review(grades: Grades, position: int = 0) -> Review:
    """Explain one of the graded drills."""
    return Review(grades.take(np.array([position])))


def _similar(model: DrillModel, observed: Observations, most: int = 5) -> pd.DataFrame:
    """The past drills that are nearest in percentiles, a different category counting as far."""
    distance = np.zeros(len(model.past))
    for spec, past, value in zip(model.specs.values(), model.past.T, observed.values[:, 0], strict=False):
        if spec.kind == "category" and not spec.ordered:
            distance += 0.5 * (past != value)
        elif not np.isnan(value) and len(past):
            percentile = pd.Series(np.append(past, value)).rank(pct=True).to_numpy()
            distance += np.nan_to_num(np.abs(percentile[:-1] - percentile[-1]), nan=0.5)
    nearest = model.past[np.argsort(distance, kind="stable")[:most]].tolist()
    rows = [
        [model.grade_of(row[-1]), *("" if math.isnan(v) else observed.value_text(i, v) for i, v in enumerate(row[:-1]))]
        for row in nearest
    ]
    return pd.DataFrame(rows, columns=[_("Grade"), *model.specs]).loc[:, lambda table: ~table.columns.duplicated()]
