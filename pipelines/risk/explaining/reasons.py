"""Why each person got their score. Reasons name the person's own answer, and each wording is made only once."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from pipelines.i18n import _
from pipelines.questions import Condition
from pipelines.risk.rules.levels import NO_LEVEL, Levels
from pipelines.risk.rules.scale import Scale, ScaleItem, Totals
from pipelines.scorecards import Item, Scorecard
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Integers, Mask
from pipelines.tables.fields import label
from pipelines.trees import Tree

_LEADING = 3


class Reasons:
    """Each person's reasons in order, as numbers of texts. 0 is no text."""

    def __init__(self, people: int) -> None:
        self._people = people
        self._numbers: dict[str, int] = {"": 0}
        self._ranks: dict[int, Integers] = {}

    def give(self, rank: int | Integers, rows: Integers, word: Callable[[int], str], *alike: np.ndarray) -> None:
        """Give some rows a reason, at a rank or at rising ones. Rows that agree in all ``alike`` share a wording."""
        if not len(rows):
            return
        places, examples = _distinct([values.take(rows) for values in alike], len(rows))
        texts = [self._numbers.setdefault(word(row), len(self._numbers)) for row in rows[examples].tolist()]
        numbers, ranks = np.array(texts, np.int32).take(places), np.broadcast_to(rank, len(rows))
        for one in range(ranks[0], ranks[-1] + 1):
            if one not in self._ranks:
                self._ranks[one] = np.zeros(self._people, np.int32)
            part = slice(*np.searchsorted(ranks, [one, one + 1]))
            self._ranks[one][rows[part]] = numbers[part]

    def sets(self) -> tuple[Integers, list[list[str]]]:
        """Each person's place in a list of the distinct sets of reasons."""
        ranks, texts = [self._ranks[rank] for rank in sorted(self._ranks)], list(self._numbers)
        places, examples = _distinct(ranks, self._people)
        chosen = np.array([rank[examples] for rank in ranks], int).reshape(len(ranks), len(examples))
        return places, [[texts[i] for i in row if i] for row in chosen.T.tolist()]


def _distinct(columns: list[np.ndarray], rows: int) -> tuple[Integers, Integers]:
    """Each row's place among the distinct rows of some columns, and one row for each place."""
    key = np.zeros(rows, np.int64)
    for column in columns if rows > 1 else ():
        codes = pd.factorize(column)[0] if column.dtype.kind == "f" else column.astype(np.int64)
        key = (pd.factorize(key)[0] if key.max() > 2**30 else key) * (int(codes.max()) + 2) + codes + 1
    places, distinct = pd.factorize(key)
    examples = np.empty(len(distinct), int)
    examples[places] = np.arange(rows)
    return places, examples


class OwnAnswers:
    """The answers that a trained model was given, and which of them it had to assume."""

    def __init__(self, filled: pd.DataFrame, specs: Mapping[str, ColumnSpec], unanswered: Mapping[str, Mask]) -> None:
        self.filled, self.specs, self.unanswered = filled, specs, unanswered
        named = [name for name in unanswered if specs[name].kind == "category" and not specs[name].parts]
        self._codes = {name: filled[name].array.codes for name in named}
        self._names = {name: filled[name].array.categories.tolist() for name in named}

    def alike(self, *columns: str) -> list[np.ndarray]:
        """What the wording of a reason about these columns depends on."""
        return [*(self.unanswered[c] for c in columns), *(self._codes[c] for c in columns if c in self._codes)]

    def own(self, column: str, row: int) -> str | None:
        """A row's category, if the column has categories and the row has one."""
        return self._names[column][code] if column in self._codes and (code := self._codes[column][row]) >= 0 else None

    def worded(self, condition: Condition, row: int, *, named: bool = True) -> str:
        """A condition that a row meets, with its own answer first."""
        column, own = condition.column, self.own(condition.column, row)
        if own is None:
            is_blank = column in self._codes and condition.blank
            values = _("blank") if is_blank else condition.values_text(self.specs[column])
        elif own not in self.specs[column].categories and own not in (condition.names or ()):
            values = _("{answer}, which counts as any other answer", answer=own)
        elif self.unanswered[column][row]:
            values = _("blank, taken as {answer}", answer=own)
        else:
            values = own
        text = _("{column}: {values}", column=label(column), values=values) if named else values
        if column not in self._codes and self.unanswered[column][row] and not condition.blank:
            return _("{reason} (assumed: the answer is blank or unknown)", reason=text)
        return text


def tree_reasons(reasons: Reasons, tree: Tree, leaves: Integers, answers: OwnAnswers) -> None:
    """The conditions on the way to the leaf."""
    for leaf in np.flatnonzero(np.bincount(leaves)).tolist():
        rows = np.flatnonzero(leaves == leaf)
        if not (rule := tree.rule(leaf, with_assumed=True)):
            reasons.give(0, rows, lambda _row: _("The model gives everyone the same probability."))
        for rank, condition in enumerate(rule):
            reasons.give(rank, rows, partial(answers.worded, condition), *answers.alike(condition.column))


def card_reasons(reasons: Reasons, card: Scorecard, is_low: Mask, answers: OwnAnswers) -> None:
    """The items that set a person furthest from the average: upwards, or downwards for the lowest level."""
    places = [item.answer(answers.filled) for item in card.items]
    distances = []
    for item, place in zip(card.items, places, strict=True):
        distance = np.round((np.array(item.points) - item.average) * 10).astype(np.int32)
        distances.append(np.concatenate([distance, -distance]).take(place + is_low * np.int16(len(distance))))
    leading = _leading(distances, len(is_low))
    for number, (item, place) in enumerate(zip(card.items, places, strict=True)):
        rank, rows = _led_by(leading, number)
        reasons.give(rank, rows, partial(_item_reason, item, place, answers), place, *answers.alike(*item.columns))
    reasons.give(
        0, np.flatnonzero(leading[0] < 0), lambda _row: _("No answer sets this person apart from the average.")
    )


def _leading(sizes: list[Integers], rows: int) -> Integers:
    """For each row, the items with the largest positive sizes, in order; -1 where there are no more."""
    leading = np.zeros((_LEADING, rows), np.int32)  # size * 2**11 + 2047 - item
    for number, size in enumerate(sizes):
        key = (size > 0) * (size * 2**11 + 2047 - number).astype(np.int32)
        for best in leading:
            best[:], key = np.maximum(best, key), np.minimum(best, key)
    return (2047 - (leading & 2047).astype(np.int16) + 1) * (leading > 0) - 1


def _led_by(leading: Integers, item: int) -> tuple[Integers, Integers]:
    """The ranks and rows at which an item is among the leading ones."""
    rows = [np.flatnonzero(rank == item) for rank in leading]
    return np.repeat(np.arange(len(rows), dtype=np.int16), list(map(len, rows))), np.concatenate(rows)


def item_answer(item: Item, place: int, answers: OwnAnswers, row: int, *, named: bool = True) -> str:
    """A row's own answers to an item of one or two columns."""
    own = divmod(place, item.questions[-1].size + 1)[-len(item.questions) :]
    texts = [
        answers.worded(q.condition([answer]), row, named=named) for q, answer in zip(item.questions, own, strict=True)
    ]
    return texts[0] if len(texts) == 1 else _("{first}, and also {second}", first=texts[0], second=texts[1])


def _item_reason(item: Item, places: Integers, answers: OwnAnswers, row: int) -> str:
    return _(
        "{answer} (points: {points}, average {average:.0f})",
        answer=item_answer(item, int(places[row]), answers, row),
        points=item.points[places[row]],
        average=item.average,
    )


def scale_reasons(
    reasons: Reasons, scale: Scale, levels: Levels, said: pd.DataFrame, ticked: pd.DataFrame, totals: Totals
) -> None:
    """What is still needed, then any answer that sets the level, then the answers that add most."""
    count, level = len(scale.items), totals.level
    codes = [ticked[item.column].array.codes for item in scale.items]

    def unsettled(row: int) -> str:
        lowest, highest = (levels.title(levels.at(int(end[row]))) for end in (totals.least_level, totals.most_level))
        return _("No level yet: it could be from {lowest} to {highest}.", lowest=lowest, highest=highest)

    reasons.give(0, np.flatnonzero(level == NO_LEVEL), unsettled, totals.least_level, totals.most_level)
    extra = [item.points - item.points.min() for item in scale.items]
    steps = np.unique(np.concatenate([[0], *extra]))
    sizes, plain = [], np.ones(len(level), bool)
    for number, (item, own) in enumerate(zip(scale.items, codes, strict=True)):
        given, floors = said[item.column].array, np.append(item.floors, 0).take(own)
        needed = partial(_needed, item, given, level)
        reasons.give(1 + number, np.flatnonzero(own < 0), needed, given.codes, level == NO_LEVEL)
        reasons.give(1 + count + number, np.flatnonzero(floors > 0), partial(_line, item, own, levels), own)
        plain &= (own >= 0) & (floors == 0)
        sizes.append(np.append(np.searchsorted(steps, extra[number]), 0).take(own) * (floors == 0))
    leading = _leading(sizes, len(level))
    for number, (item, own) in enumerate(zip(scale.items, codes, strict=True)):
        rank, rows = _led_by(leading, number)
        reasons.give(1 + 2 * count + rank, rows, partial(_line, item, own, levels), own)
    plain &= leading[0] < 0
    reasons.give(1 + 2 * count, np.flatnonzero(plain), lambda _row: _("Every answer has its item's fewest points."))


def _needed(item: ScaleItem, given: pd.Categorical, level: Integers, row: int) -> str:
    values = {"column": label(item.column), "answer": given[row]}
    if given.codes[row] < 0:
        lack = _("{column} is blank", **values)
    else:
        lack = _("{column} is “{answer}”, which the scale does not list", **values)
    if level[row] != NO_LEVEL:
        return _("{lack}; no answer to it would change the level", lack=lack)
    return _("{lack}; one of these is needed: {answers}", lack=lack, answers=" / ".join(item.texts))


def _line(item: ScaleItem, codes: Integers, levels: Levels, row: int) -> str:
    answer = item.answers[codes[row]]
    values = {"column": label(item.column), "answer": answer.text, "points": answer.points}
    if answer.floor:
        least = levels.title(levels.at(answer.floor))
        return _("{column}: {answer} (points: {points:g}; at least {level} directly)", level=least, **values)
    return _("{column}: {answer} (points: {points:g})", **values)
