"""One person's score, explained: how sure it is, why, and what the missing answers could change."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pipelines.i18n import _
from pipelines.questions import value_text
from pipelines.risk.checking.metrics import Estimate, percent, share
from pipelines.risk.explaining.reasons import item_answer
from pipelines.risk.model import RiskModel
from pipelines.risk.preparing.identity import id_columns, name_column, names_people, own_ids, texts_at
from pipelines.risk.rules.predictor import Predictor
from pipelines.risk.rules.scale import Scale
from pipelines.risk.scoring import ScoredPeople
from pipelines.scorecards import Line
from pipelines.tables import Table
from pipelines.tables.cells import Floats, Integers, tidy
from pipelines.tables.fields import label
from pipelines.tables.frames import as_numbers, from_numbers


@dataclass(frozen=True)
class Gap:
    """A missing answer, and the lowest and highest that an answer could give.

    Under a trained model those are probabilities, and ``used`` stood in. Under a scale they are the item's points.
    """

    column: str
    used: str | None
    lowest: float
    highest: float
    changes_level: bool

    def __str__(self) -> str:
        values = {"column": label(self.column), "lowest": self.lowest, "highest": self.highest}
        if self.used is None:
            text = _(
                "{column} has no answer that the scale lists. It could add {lowest:g} to {highest:g} points.", **values
            )
        else:
            text = _(
                "{column} is missing and was taken as: {used}. "
                "With an answer, the probability could be {lowest:.0%} to {highest:.0%}.",
                used=self.used,
                **values,
            )
        return f"{text} {_('That could change the level.')}" if self.changes_level else text


@dataclass(frozen=True)
class Explanation:
    """``path`` is the person's nodes in a tree. ``lines`` and ``total`` are their points on a card or scale.

    ``answers`` are plain text, as `ScoredPeople.answers` gives them.
    """

    probability: Estimate | None
    level: str | None
    reasons: list[str]
    answers: dict[str, str]
    gaps: list[Gap]
    path: list[int]
    lines: list[Line]
    total: float | None

    @property
    def detail(self) -> str:
        """The total and the probability, as far as there are any, in a line."""
        parts = [] if self.total is None else [_("{total:g} points", total=self.total)]
        if chance := self.probability:
            value, low, high = map(percent, (chance.value, chance.low, chance.high))
            parts.append(_("Probability {value}, likely between {low} and {high}", value=value, low=low, high=high))
        return " · ".join(parts)


def assess(scored: ScoredPeople, position: int = 0) -> Explanation:
    """Explain one of the scored rows."""
    return next(assess_each(scored.take(np.array([position]))))


def assess_each(scored: ScoredPeople) -> Iterator[Explanation]:
    """Explain every scored row, much sooner than one by one."""
    model, scorer = scored.model, scored.model.scorer
    (places, reasons), answers, levels = scored.reasons(), scored.answers(), scored.level_names()
    if isinstance(scorer, Scale):
        lines, gaps = _scale_lines(scored, scorer), _scale_gaps(scored, scorer)
    else:
        lines, gaps = _card_lines(scored), _trained_gaps(scored, scorer)
    columns = _line_columns(model)
    similar = np.maximum(_similar_people(scored), 1).tolist()
    for row, (chance, total) in enumerate(zip(scored.probability.tolist(), scored.total.tolist(), strict=True)):
        interval = None if np.isnan(chance) else share(chance * similar[row], similar[row])
        yield Explanation(
            probability=interval and Estimate(chance, interval.low, interval.high),
            level=levels[row],
            reasons=reasons[places[row]],
            answers=answers[row],
            gaps=sorted(gaps.get(row, ()), key=lambda gap: gap.lowest - gap.highest),
            path=model.tree.path(int(scored.slots[row])) if model.tree else [],
            lines=[
                _with_own(line, answers[row].get(column)) for line, column in zip(next(lines), columns, strict=True)
            ],
            total=None if np.isnan(total) else total,
        )


def _line_columns(model: RiskModel) -> list[str]:
    """The column behind each line, where the line may give a range or a group in place of the person's own answer."""
    if model.scorecard:
        single = [item.columns[0] if len(item.columns) == 1 else "" for item in model.scorecard.items]
        return [column if column and model.specs[column].kind != "category" else "" for column in single]
    return model.scale.columns if model.scale else []


def _with_own(line: Line, own: str | None) -> Line:
    return (
        Line(line.number, line.item, f"{own[:40]} ({line.answer})", line.points) if own and own != line.answer else line
    )


def _card_lines(scored: ScoredPeople) -> Iterator[list[Line]]:
    items, own = scored.model.scorecard.items if scored.model.scorecard else (), scored.own_answers
    keys = [np.column_stack([item.answer(scored.filled), *own.alike(*item.columns)]).tolist() for item in items]
    known: dict[tuple[int, ...], Line] = {}
    for row in range(len(scored)):
        for number, item in enumerate(items):
            if (key := (number, *keys[number][row])) not in known:
                answer = item_answer(item, key[1], own, row, named=len(item.questions) > 1)
                known[key] = Line(number + 1, item.title, answer, item.points[key[1]])
        yield [known[number, *keys[number][row]] for number in range(len(items))]


def _scale_lines(scored: ScoredPeople, scale: Scale) -> Iterator[list[Line]]:
    columns = []
    for number, item in enumerate(scale.items, start=1):
        lines = [Line(number, label(item.column), answer.text, answer.points) for answer in item.answers]
        lines.append(Line(number, label(item.column), _("no listed answer"), None))
        columns.append([lines[code] for code in scored.filled[item.column].array.codes.tolist()])
    return map(list, zip(*columns, strict=True))


def _similar_people(scored: ScoredPeople) -> Floats:
    """How many like people would pin each probability down as well as the model does.

    On a card, the log-odds' variance is that of the base rate plus, for each item, that of this answer's points,
    which is larger the fewer people gave the answer. On a scale it is that of a fitted line.
    """
    model, chance = scored.model, scored.probability
    if model.tree:
        return np.array([sum(node.counts) for node in model.tree.nodes], float).take(scored.slots)
    if model.scale:
        centre, at_centre, of_slope = model.scale.uncertainty
        return 1 / (np.maximum(at_centre + of_slope * (scored.total - centre) ** 2, 1e-9) * chance * (1 - chance))
    assert model.scorecard and model.training
    rows, positives = max(model.training.rows, 1), model.training.positives
    weight = max(positives * (rows - positives) / rows**2, 1 / rows)
    variance = np.full(len(scored), 1 / (rows * weight))
    for item in model.scorecard.items:
        alike = np.equal.outer(item.points, item.points) @ np.array(item.counts)
        variance += ((1 - alike / max(sum(item.counts), 1)) / (alike * weight + 10)).take(item.answer(scored.filled))
    return 1 / (variance * chance * (1 - chance))


def _scale_gaps(scored: ScoredPeople, scale: Scale) -> dict[int, list[Gap]]:
    gaps: dict[int, list[Gap]] = {}
    unsettled = scored.totals.least_level < scored.totals.most_level
    for item in scale.items:
        for row in np.flatnonzero(scored.missing[item.column]).tolist():
            gap = Gap(item.column, None, float(item.points.min()), float(item.points.max()), bool(unsettled[row]))
            gaps.setdefault(row, []).append(gap)
    return gaps


def _trained_gaps(scored: ScoredPeople, predictor: Predictor) -> dict[int, list[Gap]]:
    model, rule = scored.model, predictor.rule
    gaps: dict[int, list[Gap]] = {}
    for column, missing in scored.missing.items():
        if not len(rows := np.flatnonzero(missing)):
            continue
        cuts = [cut for question in rule.questions if question.column == column for cut in question.cuts]
        categories = model.specs[column].categories
        values = np.arange(len(categories), dtype=float) if categories else np.array([*cuts, max(cuts, default=0) + 1])
        trials = scored.filled.take(np.repeat(rows, len(values))).reset_index(drop=True)
        trials[column] = from_numbers(np.tile(values, len(rows)), trials[column])
        chances = rule.probabilities.take(rule.slots(trials)).reshape(len(rows), -1)
        chances = np.column_stack([chances, scored.probability[rows]])
        ends = chances.min(axis=1).tolist(), chances.max(axis=1).tolist()
        for row, used, lowest, highest in zip(
            rows.tolist(), _used(predictor, scored.filled[column].take(rows)), *ends, strict=True
        ):
            if lowest < highest or rule.card:
                changes = model.gives_levels and model.levels.name(lowest) != model.levels.name(highest)
                gaps.setdefault(row, []).append(Gap(column, used, lowest, highest, changes))
    return gaps


def _used(predictor: Predictor, filled: pd.Series) -> list[str]:
    spec = predictor.by_name[str(filled.name)]
    if spec.kind != "category":
        return [value_text(value, spec) for value in as_numbers(filled).tolist()]
    known = {*spec.categories, *(fill.new_answer for fill in predictor.imputer.fills)}
    return [_("blank") if pd.isna(own) else own if own in known else _("any other answer") for own in filled.tolist()]


def subjects(table: Table, positions: Integers) -> list[str]:
    """What to call some of a roster's people: by their ID and name, or else their row."""
    rows = zip(own_ids(id_columns(table), positions), texts_at(name_column(table), positions), strict=True)
    return [
        " ".join([*ids[:1], name]).strip() or _("row {row}", row=row)
        for row, (ids, name) in zip(table.rows[positions], rows, strict=True)
    ]


def search(table: Table, text: str, among: Integers, most: int = 50) -> Integers:
    """The first of some rows whose name or ID holds ``text``. Spaces count on neither side: 张 三 is 张三."""
    if not (text := tidy(text).replace(" ", "")):
        return among[:most]
    found = table.rows == int(text) if text.isdecimal() and len(text) < 9 else np.zeros(len(table), bool)
    for name, column in table.columns.items():
        if column.spec.kind == "identifier" or names_people(name):
            texts = pc.replace_substring(column.cells.tidied, " ", "")
            holds = pc.match_substring(texts, text, ignore_case=text.lower() != text.upper())
            found |= holds.to_numpy(zero_copy_only=False).take(column.cells.codes)
    return among[found.take(among)][:most]


def people_table(table: Table, scored: ScoredPeople, positions: Integers) -> pd.DataFrame:
    """Some people's names, levels, points or probabilities, and reasons."""
    some, model = scored.take(positions), scored.model
    places, reasons = some.reasons()
    return pd.DataFrame(
        {
            _("Person"): subjects(table, positions),
            _("Level"): list(map(model.levels.title, some.level_names())),
            **(
                {_("Points"): ["–" if np.isnan(total) else f"{total:g}" for total in some.total]} if model.scale else {}
            ),
            **({_("Probability"): list(map(percent, some.probability))} if model.measured else {}),
            _("Main reasons"): [_("; ").join(reasons[place]) for place in places],
        }
    )
