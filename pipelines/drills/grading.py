"""Grade many drills, each with its targets for the next grade."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from pipelines.drills.advice import targets, with_targets
from pipelines.drills.model import DrillModel, Grader
from pipelines.errors import UserError
from pipelines.i18n import Message, _, join
from pipelines.lazy import cached_property
from pipelines.questions import value_text
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Integers
from pipelines.tables.frames import as_numbers, conform
from pipelines.tables.write import Format, with_columns


@dataclass(frozen=True)
class Change:
    """One target. For a category, ``current`` and ``target`` are places among its answers."""

    spec: ColumnSpec
    current: float
    target: float
    is_bound: bool

    def __str__(self) -> str:
        values = {
            "name": self.spec.name,
            "current": value_text(self.current, self.spec),
            "target": value_text(self.target, self.spec),
        }
        if not self.is_bound or self.spec.kind == "category":
            return _("{name} from {current} to {target}", **values)
        if self.target < self.current:
            return _("{name} from {current} to at most {target}", **values)
        return _("{name} from {current} to at least {target}", **values)

    def to_json(self) -> dict[str, Any]:
        """The change with values as they would be typed into the file."""
        current, target = (
            self.spec.categories[int(v)] if self.spec.categories else v for v in (self.current, self.target)
        )
        return {"indicator": self.spec.name, "current": current, "target": target}


@dataclass(frozen=True)
class Advice:
    """Changes that together earn ``rank``. With none, ``rank`` is the drill's own."""

    changes: list[Change]
    rank: int


@dataclass(frozen=True, eq=False)
class Grades:
    """``group`` is each drill's place among the model's groups, or -1 for the model of all drills."""

    model: DrillModel
    frame: pd.DataFrame
    group: Integers
    notices: list[Message]

    def parts(self) -> Iterator[tuple[Grader, Integers]]:
        """Each grader in use, with the positions of its drills."""
        graders = [*self.model.document.groups.values(), self.model.document.general]
        return ((graders[group], np.flatnonzero(self.group == group)) for group in np.unique(self.group))

    def take(self, rows: Integers) -> "Grades":
        """Some of the drills, by position."""
        return replace(self, frame=self.frame.take(rows), group=self.group[rows])

    @cached_property
    def ranks(self) -> Integers:
        """Each drill's grade, from 0, the worst."""
        ranks = np.zeros(len(self.frame), int)
        for grader, rows in self.parts():
            ranks[rows] = grader.rule.rank(self.frame.take(rows))
        return ranks

    def advice(self, steps: int = 1) -> list[Advice]:
        """For each drill, the smallest change that raises its grade by at least ``steps``."""
        advice = [Advice([], rank) for rank in self.ranks.tolist()]
        for grader, rows in self.parts():
            frame = self.frame.take(rows)
            wanted = targets(grader, self.model.specs, frame, self.ranks[rows] + steps)
            reached = grader.rule.rank(with_targets(frame, wanted))
            for i in np.flatnonzero(wanted.notna().any(axis=1)):
                advice[rows[i]] = Advice([], int(reached[i]))
            for name, values in wanted.items():
                moved = values.notna().to_numpy()
                for row, now, goal in zip(
                    rows[moved].tolist(),
                    as_numbers(frame[name])[moved].tolist(),
                    values[moved].tolist(),
                    strict=True,
                ):
                    advice[row].changes.append(Change(self.model.specs[name], now, goal, grader.rule.card is not None))
        return advice

    def assumptions(self) -> list[list[str]]:
        """For each drill, what was assumed about its blank or unseen values."""
        notes: list[list[str]] = [[] for _row in range(len(self.frame))]
        for grader, rows in self.parts():
            for text, where in _assumed(grader, self.model.specs, self.frame.take(rows)):
                for row in rows[where].tolist():
                    notes[row].append(text)
        if by := self.model.document.group_by:
            text = _("This {column} has no model of its own, so the model of all drills was used.", column=by.name)
            for row in np.flatnonzero(self.group < 0).tolist():
                notes[row].append(text)
        return notes

    def why_no_advice(self, grader: Grader, rank: int) -> str:
        """What to say to a drill that gets no targets."""
        if rank == len(self.model.document.grades) - 1:
            return _("This is already the best grade.")
        if not any(indicator.can_advise for indicator in grader.indicators):
            return _("No advice: no indicator is both controllable and confirmed in its direction.")
        return _("No change in the controllable indicators, within the range seen, reaches a better grade.")

    def export(self, own: pd.DataFrame, form: Format) -> pd.DataFrame:
        """The user's ``own`` columns with ours added; for JSON Lines, ours under their fixed keys."""
        names = np.array(self.model.document.grades[::-1], object)
        advice, notes = self.advice(), self.assumptions()
        advised = names[[one.rank for one in advice]]
        why_not = np.full(len(advice), "", object)
        for grader, rows in self.parts():
            why_not[rows] = np.array([self.why_no_advice(grader, rank) for rank in range(len(names))], object)[
                self.ranks[rows]
            ]
        if form == "jsonl":
            added = {
                "row": own.index,
                "grade": names[self.ranks],
                "advice": [[change.to_json() for change in one.changes] for one in advice],
                "advised_grade": advised,
                "notes": [
                    said if one.changes else [*said, why] for one, said, why in zip(advice, notes, why_not, strict=True)
                ],
            }
            return pd.DataFrame(added)
        text, between = lru_cache(None)(str), _("; ")
        added = {
            _("grade"): names[self.ranks],
            _("advice"): [
                between.join(map(text, one.changes)) or why for one, why in zip(advice, why_not, strict=True)
            ],
            _("advised_grade"): advised,
            _("notes"): [" ".join(said) for said in notes],
        }
        return with_columns(own, pd.DataFrame(added))


def grade(model: DrillModel, frame: pd.DataFrame) -> Grades:
    """Grade a raw or typed frame whose columns may be in any order and spelling."""
    document = model.document
    typed = conform(frame, document.specs)
    group = np.full(len(frame), -1)
    if document.group_by:
        answers = conform(frame, [document.group_by], strict=False).frame[document.group_by.name]
        group = pd.Index(list(document.groups), dtype="str").get_indexer(answers.astype("str"))
    if not (available := document.general.rule.available(typed.frame)).all():
        raise UserError(
            "Row {row} has no indicator that applies, so it cannot be graded. Fill in at least one.",
            row=frame.index[available.argmin()],
        )
    notices = typed.notices
    if not document.general.rule.rescales and len(rows := frame.index[typed.frame.isna().mean(axis=1) > 2 / 3]):
        notices.append(
            Message("These rows lack most answers, so their results say little: {rows}", rows=join(rows[:11], most=10))
        )
    return Grades(model, typed.frame, group, notices)


def _assumed(grader: Grader, specs: dict[str, ColumnSpec], frame: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    rule = grader.rule
    for item in rule.card.items if rule.card else ():
        name, blank = item.columns[0], item.answer(frame) == item.questions[0].size
        if rule.rescales:
            yield _("{name} does not apply, so the other indicators are marked out of 100.", name=name), blank
        elif any(item.points):
            yield (
                _(
                    "{name} is blank or unseen, so it gets a typical drill's {points} points.",
                    name=name,
                    points=item.points[-1],
                ),
                blank,
            )
    if tree := rule.tree:
        leaves = tree.route(frame)
        given = {question.column: question for question in tree.questions}
        answers = {name: question.answer(frame) for name, question in given.items()}
        for number, node in enumerate(tree.nodes):
            for answer in node.assumed if node.question else ():
                name = node.question.column  # type: ignore[union-attr]
                if (where := answers[name] == answer).any():
                    taken = tree.rule(node.children[answer])[-1].values_text(specs[name])
                    text = _("{name} is blank or unseen here, so it was taken as: {value}", name=name, value=taken)
                    yield text, where & tree.reaches(number, leaves)
