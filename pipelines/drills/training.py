"""From a table of graded drills to a model, for all drills together or for each region or type."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.drills import id3
from pipelines.drills.fitting import Choice, Fitting, beats
from pipelines.drills.history import category_warnings, describe_indicators, read_grades, why_not_an_indicator
from pipelines.drills.indicators import Indicator
from pipelines.drills.model import Document, DrillModel, Grader
from pipelines.drills.sample import is_sample
from pipelines.errors import UserError
from pipelines.i18n import Message, _, join
from pipelines.lazy import cached_property
from pipelines.tables import ColumnSpec
from pipelines.tables.categories import answer_parts
from pipelines.tables.fields import find_column, match_columns, require_columns
from pipelines.tables.frames import as_numbers, conform, learn_types

LEAST_IN_GROUP = 20
_MOST_GROUPS = 50
_MOST_INDICATORS = 100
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
        target = find_column(settings.target, raw.columns)
        self.grades, ranks = read_grades(raw[target], settings.grades)
        self.simulated = is_sample(raw)
        self.ungraded = int((ranks < 0).sum())
        self.raw, self.ranks = raw[ranks >= 0].drop(columns=target), ranks[ranks >= 0]
        typed = learn_types(self.raw)
        group_by = settings.group_by and find_column(settings.group_by, self.raw.columns)
        self.group_by = (
            learn_types(self.raw[[group_by]], [ColumnSpec(group_by, "category")]).specs[0] if group_by else None
        )
        stated = match_columns([indicator.name for indicator in settings.indicators], self.raw.columns).values()
        reasons = {
            spec.name: why_not_an_indicator(spec, len(self.ranks), is_stated=spec.name in stated)
            for spec in typed.specs
        }
        reasons |= dict.fromkeys(
            require_columns(settings.ignore, self.raw.columns).values(), Message("left out at your request")
        )
        reasons |= {group_by: Message("it divides the drills into groups")} if group_by else {}
        self.excluded = {name: reason for name, reason in reasons.items() if reason}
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
        self.frame = conform(self.raw, specs, strict=False).frame

    @cached_property
    def fittings(self) -> dict[str | None, Fitting]:
        """A group with too few drills, or only one grade, has none of its own."""
        members: dict[str | None, np.ndarray] = {None: np.arange(len(self.ranks))}
        if self.group_by:
            groups = conform(self.raw, [self.group_by]).frame[self.group_by.name]
            for name in groups.value_counts().index[:_MOST_GROUPS]:
                rows = np.flatnonzero(groups == name)
                if len(rows) >= LEAST_IN_GROUP and np.ptp(self.ranks[rows]):
                    members[name] = rows
        settings = self.settings
        return {
            name: Fitting(
                self.frame.take(rows),
                self.given,
                self.specs,
                self.ranks[rows],
                len(self.grades),
                settings.bins,
                settings.prune,
            )
            for name, rows in members.items()
        }

    @property
    def notices(self) -> list[Message]:
        """What the planner should know about the history."""
        notices = category_warnings(list(self.specs.values()))
        if self._assumed_units:
            notices.append(
                Message(
                    "The file gives no unit for these, so the usual one is assumed: {units}", units=self._assumed_units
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

    def model(self, method: Choice = "auto") -> DrillModel:
        """Fit a method, or with ``auto`` the one that cross-validation prefers."""
        graders = {name: _grader(fitting, method) for name, fitting in self.fittings.items()}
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


def _grader(fitting: Fitting, method: Choice) -> Grader:
    rule = fitting.rule(method)
    right = fitting.right(rule.method)
    values = {name: pd.Series(as_numbers(fitting.frame[name])).dropna() for name in fitting.specs}
    return Grader(
        rule=rule,
        indicators=tuple(fitting.indicators),
        seen={name: (known.min(), known.max()) if len(known) else (0, 0) for name, known in values.items()},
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
