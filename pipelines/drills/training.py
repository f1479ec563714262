"""From a table of graded drills to a model, for all drills together or for each region or type."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from pipelines.drills.indicators import Indicator
from pipelines.drills.learning import id3
from pipelines.drills.learning.card import propose_directions
from pipelines.drills.learning.ceilings import ceilings
from pipelines.drills.learning.fitting import Choice, Fitting, beats
from pipelines.drills.learning.history import (
    LEAST_DRILLS,
    category_warnings,
    describe_indicators,
    read_grades,
    too_few,
    without_wording,
)
from pipelines.drills.learning.screening import TELLING, find_copies, screen
from pipelines.drills.model import Document, DrillModel, Grader
from pipelines.drills.reading.observations import Status, observe
from pipelines.drills.rule import Ceiling
from pipelines.drills.sample import is_sample
from pipelines.errors import UserError
from pipelines.i18n import Message, _, join
from pipelines.lazy import cached_property
from pipelines.progress import Step, Watcher, part_of, unwatched
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import answer_parts
from pipelines.tables.fields import find_column, match_columns, require_columns
from pipelines.tables.frames import as_numbers, conform, learn_types

LEAST_IN_GROUP = 20
_MOST_GROUPS = 50
_MOST_INDICATORS = 400
_MOST_KEPT = 2000


@dataclass(frozen=True)
class Settings:
    """``grades`` run from best to worst. ``bins`` is K-Means' k; None has it chosen by cross-validation."""

    target: str
    grades: Sequence[str] | None = None
    indicators: Sequence[Indicator] = ()
    ignore: Sequence[str] = ()
    group_by: str | None = None
    bins: int | None = None
    prune: bool = True


class Study:
    """A history, read and ready to fit. ``fittings`` has one for all drills, under None, and one for each group."""

    def __init__(self, raw: pd.DataFrame, settings: Settings) -> None:
        self.settings = settings
        raw = raw.rename(columns=str)
        target = find_column(settings.target, raw.columns)
        self.grades, ranks = read_grades(raw[target], settings.grades)
        self.simulated = is_sample(raw)
        self.ungraded = int((ranks < 0).sum())
        self.raw, self.ranks = raw[ranks >= 0].drop(columns=target), ranks[ranks >= 0]
        typed = learn_types(without_wording(self.raw))
        group_by = settings.group_by and find_column(settings.group_by, self.raw.columns)
        self.group_by = (
            learn_types(self.raw[[group_by]], [ColumnSpec(group_by, "category")]).specs[0] if group_by else None
        )
        stated = match_columns([indicator.name for indicator in settings.indicators], self.raw.columns).values()
        self.excluded = screen(typed, self.ranks, stated)
        self.excluded |= dict.fromkeys(
            require_columns(settings.ignore, self.raw.columns).values(), Message("left out at your request")
        )
        self.excluded |= {group_by: Message("it divides the drills into groups")} if group_by else {}
        specs = [spec for spec in typed.specs if spec.name not in self.excluded]
        if not 0 < len(specs) <= _MOST_INDICATORS:
            raise UserError(
                "Grading needs from 1 to {most} indicators, and the table has {count}.",
                most=_MOST_INDICATORS,
                count=len(specs),
            )
        unused = match_columns([indicator.name for indicator in settings.indicators], [target, *self.excluded])
        unitless = [spec.name for spec in specs if not spec.unit and spec.name not in stated]
        self.given, specs = describe_indicators(specs, [i for i in settings.indicators if i.name not in unused])
        self.specs = {spec.name: spec for spec in specs}
        self._assumed_units = [f"{name} ({self.specs[name].unit})" for name in unitless if self.specs[name].unit]
        self.frame, self._mistakes = self._read(typed.frame)
        self.originals = find_copies(typed, self.frame)
        if len(np.unique(self.originals)) < LEAST_DRILLS:
            raise too_few()

    def _read(self, typed: pd.DataFrame) -> tuple[pd.DataFrame, list[Message]]:
        """The indicators' values, in which a miss is the worst one seen, and the cells that had to be left out."""
        rough = typed[list(self.specs)].copy(deep=False)
        for spec in self.specs.values():
            if spec.categories:
                rough[spec.name] = rough[spec.name].cat.set_categories(spec.categories)
        directed = [
            one.model_copy(update={"better": "low"}) if one.is_time and not one.confirmed else one
            for one in propose_directions(rough, self.given, self.specs, self.ranks)
        ]
        observed, self._read_notices = observe(self.raw, directed, self.specs)
        values = observed.best.copy()
        self._ceilings = tuple(ceilings(directed, self.specs, values, self.ranks, len(self.grades)))
        for item in np.flatnonzero((observed.status == Status.MISS).any(axis=1)):
            known = values[item][np.isfinite(values[item])]
            values[item] = values[item].clip(known.min(), known.max()) if len(known) else np.nan
            if directed[item].is_time:  # What never finished took longest, whatever the grades suggest.
                self.given[item] = directed[item].model_copy(update={"confirmed": True})
        mistakes = [
            Message(
                "row {row}, {column}: {value}",
                row=observed.rows[drill],
                column=directed[item].name,
                value=observed.typed(item, drill)[:30],
            )
            for item, drill in np.argwhere(observed.status >= Status.UNREADABLE)[:11]
        ]
        return observed.frame(values), mistakes

    @cached_property
    def fittings(self) -> dict[str | None, Fitting]:
        """A group with too few drills, or only one grade, has none of its own."""
        members: dict[str | None, np.ndarray] = {None: np.arange(len(self.ranks))}
        if self.group_by:
            groups = conform(self.raw, [self.group_by]).frame[self.group_by.name]
            for name in groups.value_counts().index[:_MOST_GROUPS]:
                rows = np.flatnonzero(groups == name)
                if len(np.unique(self.originals[rows])) >= LEAST_IN_GROUP and np.ptp(self.ranks[rows]):
                    members[name] = rows
        settings = self.settings
        return {
            name: Fitting(
                self.frame.take(rows),
                self.given,
                self.specs,
                self.ranks[rows],
                len(self.grades),
                self.originals[rows],
                settings.bins,
                settings.prune,
            )
            for name, rows in members.items()
        }

    @property
    def notices(self) -> list[Message]:
        """What the planner should know about the history."""
        notices = [*self._read_notices, *category_warnings(list(self.specs.values()))]
        if self._assumed_units:
            notices.append(
                Message(
                    "The file gives no unit for these, so the usual one is assumed: {units}", units=self._assumed_units
                )
            )
        notices += [
            Message("{column} is left out: {reason}.", column=name, reason=reason)
            for name, reason in self.excluded.items()
            if reason in TELLING
        ]
        if self._mistakes:
            notices.append(
                Message(
                    "Cells that are unreadable or impossible were left out of training: {cells}",
                    cells=[*self._mistakes[:10], *"…" * (len(self._mistakes) > 10)],
                )
            )
        if len(copies := np.flatnonzero(self.originals != np.arange(len(self.ranks)))):
            pairs = (f"{self.raw.index[row]} = {self.raw.index[self.originals[row]]}" for row in copies[:6])
            notices.append(
                Message(
                    "{count:,} rows are copies of another drill (rows {rows}). "
                    "Validation keeps a drill and its copies together, and counts it once.",
                    count=len(copies),
                    rows=join(pairs, most=5),
                )
            )
        if self.ungraded:
            notices.append(
                Message("Drills left out of training because they have no grade: {count:,}", count=self.ungraded)
            )
        if small := [name for name in (self.group_by.categories if self.group_by else ()) if name not in self.fittings]:
            notices.append(
                Message(
                    "These groups have fewer than {least} drills or only one grade, so the model of all drills "
                    "grades them: {groups}",
                    least=LEAST_IN_GROUP,
                    groups=join(small, most=10),
                )
            )
        return notices

    def proposals(self) -> list[Indicator]:
        """The indicators for the planner to confirm. Answers with no natural order are put in order of their grades."""
        proposals = []
        for indicator in self.fittings[None].indicators:
            if self.specs[indicator.name].kind == "category" and not indicator.order:
                means = pd.Series(self.ranks).groupby(self.frame[indicator.name].array, observed=False).mean()
                order = tuple(means.sort_values(kind="stable").index)
                if not any(len(answer_parts(name)) > 1 for name in order):
                    indicator = indicator.model_copy(update={"order": order, "better": "high"})
            proposals.append(indicator)
        return proposals

    def model(self, method: Choice = "auto", watch: Watcher = unwatched) -> DrillModel:
        """Fit a method, or with ``auto`` the one that cross-validation prefers."""
        if method not in get_args(Choice):
            raise UserError(
                "There is no method named {name}. Choose from: {names}", name=method, names=list(get_args(Choice))
            )
        count = len(self.fittings)
        graders = {
            name: _grader(fitting, method, self._ceilings, part_of(watch, number / count, (number + 1) / count))
            for number, (name, fitting) in enumerate(self.fittings.items())
        }
        watch(Step(1))
        document = Document(
            grades=self.grades,
            specs=tuple(self.specs.values()),
            general=graders[None],
            group_by=self.group_by,
            groups={name: grader for name, grader in graders.items() if name is not None},
            trained_on=dt.date.today(),
            simulated=self.simulated,
        )
        past = np.column_stack([*(as_numbers(self.frame[name]) for name in self.specs), self.ranks])[-_MOST_KEPT:]
        # Sorting hides the order of the file's rows, which could tell which drill is which.
        return DrillModel(document, past[np.lexsort(past.T)])


def _grader(fitting: Fitting, method: Choice, caps: tuple[Ceiling, ...], watch: Watcher) -> Grader:
    rule = fitting.rule(method, watch)
    right = fitting.right(rule.method)
    values = {name: pd.Series(as_numbers(fitting.frame[name])).dropna() for name in fitting.specs}
    return Grader(
        rule=rule,
        indicators=tuple(fitting.indicators),
        seen={name: (known.min(), known.max()) if len(known) else (0, 0) for name, known in values.items()},
        ceilings=caps,
        counts=np.bincount(fitting.ranks, minlength=fitting.classes).tolist(),
        accuracy=right.mean(),
        commonest=fitting.commonest_right.mean(),
        beats_commonest=beats(right, fitting.commonest_right, 1.0),
    )


def gain_table(fitting: Fitting, node: int) -> pd.DataFrame:
    """Each indicator's entropy and gain on the window's drills that reach a node of the ID3 tree."""
    fitted = fitting.id3
    rows = fitted.window[fitted.tree.reaches(node, fitted.tree.route(fitting.frame.take(fitted.window)))]
    ranks = fitting.ranks[rows]
    before = float(id3.entropy(np.bincount(ranks)))
    return pd.DataFrame(
        {
            _("Indicator"): name,
            _("Entropy before"): before,
            _("Entropy after"): before - gain,
            _("Gain"): gain,
        }
        for name, gain in id3.gains(fitting.frame.take(rows), fitted.questions, ranks).items()
    ).round(4)
