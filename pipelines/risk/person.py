"""One person's score, explained: how sure it is, why, and what the missing answers could change."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pipelines.i18n import _
from pipelines.questions import value_text
from pipelines.risk.levels import LEVELS
from pipelines.risk.metrics import Estimate, share
from pipelines.risk.model import RiskModel
from pipelines.risk.scoring import Scores
from pipelines.scorecards import Line
from pipelines.storage.workspace import Entry, check_override
from pipelines.tables import Table
from pipelines.tables.cells import Integers, tidy
from pipelines.tables.checks import identifies_people
from pipelines.tables.fields import NAME_HEADERS, header_words, label
from pipelines.tables.frames import as_numbers, from_numbers


@dataclass(frozen=True)
class Gap:
    """A missing answer: what was ``used`` instead, and the lowest and highest probability it could give."""

    column: str
    used: str
    lowest: float
    highest: float
    changes_level: bool

    def __str__(self) -> str:
        text = _(
            "{column} is missing and was taken as: {used}. "
            "With an answer, the probability could be {lowest:.0%} to {highest:.0%}.",
            column=label(self.column),
            used=self.used,
            lowest=self.lowest,
            highest=self.highest,
        )
        return f"{text} {_('That could change the level.')}" if self.changes_level else text


@dataclass(frozen=True)
class Assessment:
    """``path`` is the person's nodes in a tree. ``lines`` and ``total`` are their points on a card."""

    probability: Estimate
    level: str
    reasons: list[str]
    answers: dict[str, str]
    gaps: list[Gap]
    path: list[int]
    lines: list[Line]
    total: int | None


@dataclass(frozen=True)
class Decision:
    """Who was assessed, by whom, and the level that the officer gave instead of the model's, if any."""

    subject: str
    officer: str = ""
    override: str | None = None
    reason: str = ""

    def __post_init__(self) -> None:
        check_override(self.override, self.reason)

    def entry(self, model: RiskModel, probability: float, reasons: list[str]) -> Entry:
        """The decision as a record for the workspace."""
        level, order = model.levels.name(probability), list(LEVELS)
        return Entry(
            job="risk",
            subject=self.subject,
            model_version=model.version,
            result=level,
            score=probability,
            override=self.override,
            direction=int(np.sign(order.index(self.override or level) - order.index(level))),
            reason=self.reason if self.override else "",
            author=self.officer,
            basis="\n".join(reasons),
        )


def subjects(table: Table, positions: Integers) -> list[str]:
    """What to call some of a roster's people: by their ID and name, or else their row."""
    named = [c for c in table.columns.values() if identifies_people(c)][:1]
    named += [c for name, c in table.columns.items() if header_words(name) in NAME_HEADERS][:1]
    cells = [column.cells.tidied.take(column.cells.codes[positions]).to_pylist() for column in named]
    return [
        " ".join(parts).strip() or _("row {row}", row=row)
        for row, *parts in zip(table.rows[positions], *cells, strict=True)
    ]


def search(table: Table, text: str, among: Integers, most: int = 50) -> Integers:
    """The first of some rows whose name or ID holds ``text``."""
    if not (text := tidy(text)):
        return among[:most]
    found = table.rows == int(text) if text.isdecimal() and len(text) < 9 else np.zeros(len(table), bool)
    for column in table.columns.values():
        if column.spec.kind == "identifier":
            holds = pc.match_substring(column.cells.tidied, text, ignore_case=text.lower() != text.upper())
            found |= holds.to_numpy(zero_copy_only=False).take(column.cells.codes)
    return among[found.take(among)][:most]


def people_table(table: Table, scores: Scores, positions: Integers) -> pd.DataFrame:
    """Some people's names, levels, probabilities and reasons."""
    some = scores.take(positions)
    places, reasons = some.reasons()
    return pd.DataFrame(
        {
            _("Person"): subjects(table, positions),
            _("Level"): [str(list(LEVELS.values())[level]) for level in some.level],
            _("Probability"): [f"{chance:.0%}" for chance in some.probability],
            _("Main reasons"): [_("; ").join(reasons[place]) for place in places],
        }
    )


def entries(table: Table, scores: Scores, positions: Integers) -> Iterator[Entry]:
    """Some people's scores as records that no one has overridden."""
    some = scores.take(positions)
    places, reasons = some.reasons()
    for subject, chance, place in zip(subjects(table, positions), some.probability.tolist(), places, strict=True):
        yield Decision(subject).entry(scores.model, chance, reasons[place])


def assess(scores: Scores, position: int = 0) -> Assessment:
    """Explain one of the scored rows."""
    person, model = scores.take(np.array([position])), scores.model
    rule, specs, slot = model.rule, model.predictor.by_name, int(person.slots[0])
    chance, lines = float(person.probability[0]), []
    if rule.card:
        places = [int(item.answer(person.filled)[0]) for item in rule.card.items]
        lines = [
            Line(number, item.title, item.answer_text(place, specs, most=5), item.points[place])
            for number, (item, place) in enumerate(zip(rule.card.items, places, strict=True), start=1)
        ]
        similar = _equivalent_rows(model, places, chance)
    else:
        similar = sum(rule.tree.nodes[slot].counts) if rule.tree else 0
    interval = share(chance * max(similar, 1), max(similar, 1))
    gaps = [_gap(person, column) for column in rule.columns if _is_missing(person, column)]
    return Assessment(
        probability=Estimate(chance, interval.low, interval.high),
        level=model.levels.name(chance),
        reasons=person.reasons()[1][0],
        answers={column: _answer(model, person.typed, column) for column in rule.columns},
        gaps=sorted(
            (gap for gap in gaps if gap.lowest < gap.highest or rule.card),
            key=lambda gap: gap.lowest - gap.highest,
        ),
        path=rule.tree.path(slot) if rule.tree else [],
        lines=lines,
        total=slot if rule.card else None,
    )


def _equivalent_rows(model: RiskModel, places: list[int], chance: float) -> float:
    """How many like people would pin the probability down as well as the card's points do.

    The log-odds' variance is that of the base rate plus, for each item, that of this answer's points,
    which is larger the fewer people gave the answer.
    """
    assert model.rule.card
    rows = max(model.about.rows, 1)
    weight = max(model.about.positives * (rows - model.about.positives) / rows**2, 1 / rows)
    variance = 1 / (rows * weight)
    for item, place in zip(model.rule.card.items, places, strict=True):
        alike = sum(
            count for count, points in zip(item.counts, item.points, strict=True) if points == item.points[place]
        )
        variance += (1 - alike / max(sum(item.counts), 1)) / (alike * weight + 10)
    return 1 / (variance * chance * (1 - chance))


def _answer(model: RiskModel, frame: pd.DataFrame, column: str) -> str:
    value = frame[column].iloc[0]
    return (
        value
        if isinstance(value, str)
        else value_text(float(as_numbers(frame[column])[0]), model.predictor.by_name[column])
    )


def _is_missing(person: Scores, column: str) -> bool:
    patterns = [
        f.not_applicable for f in person.model.predictor.imputer.fills if f.column == column and f.not_applicable
    ]
    return bool(person.unanswered(column)[0]) and not any(pattern.rows(person.typed)[0] for pattern in patterns)


def _gap(person: Scores, column: str) -> Gap:
    model = person.model
    cuts = [cut for question in model.rule.questions if question.column == column for cut in question.cuts]
    values = np.array([*cuts, max(cuts, default=0) + 1.0])
    if categories := model.predictor.by_name[column].categories:
        values = np.arange(len(categories), dtype=float)
    trials = person.filled.take(np.zeros(len(values), int)).reset_index(drop=True)
    trials[column] = from_numbers(values, trials[column])
    chances = [
        *model.rule.probabilities.take(model.rule.slots(trials)).tolist(),
        float(person.probability[0]),
    ]
    lowest, highest = min(chances), max(chances)
    return Gap(
        column,
        _answer(model, person.filled, column),
        lowest,
        highest,
        model.levels.name(lowest) != model.levels.name(highest),
    )
