"""Which rows are one person, and which are mere copies. Either would let a model be judged on what it learned from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.i18n import Message, join
from pipelines.risk.preparing.identity import is_no_id, names_people, own_number_columns
from pipelines.risk.preparing.outcome import KnownOutcomes
from pipelines.risk.preparing.screening import LEAKS, reasons_to_exclude
from pipelines.tables import Table
from pipelines.tables.cells import Integers
from pipelines.tables.checks import identifies_people
from pipelines.tables.column import Column
from pipelines.tables.fields import find_column

_MOST_ROWS = 50_000
_MOST_COLUMNS = 100
_MOST_SET_ASIDE = 2


@dataclass(frozen=True)
class Listing:
    """The table's ``rows`` that count, their outcomes, and their people if anyone has more than one."""

    rows: Integers
    had: Integers
    people: Integers | None
    notices: list[Message]


def find_people(table: Table, target: str, outcome: KnownOutcomes, person: str | None) -> Listing:
    """The rows with an outcome, less the copies. People are known by ``person``, an ID, a name, or their answers."""
    rows, had = np.flatnonzero(outcome.known), outcome.had
    people = _by_identity(table, person, rows)
    notices = []
    if len(rows) <= _MOST_ROWS:
        answers = {
            name: _codes(column, rows)
            for name, column in table.columns.items()
            if name != target and column.spec.kind in ("category", "number")
        }
        same = _combined(list(answers.values()), len(rows))
        are_copies = people is not None
        near = _near_copies(answers, had) if people is None and person is None else None
        if person is None and (near is not None or same.max() + 1 < len(rows)):
            # A column that gives the outcome away would make any two people who agree in it share their outcome.
            reasons = reasons_to_exclude(table.frame.take(rows), [table.columns[name].spec for name in answers], had)
            known = {name: codes for name, codes in answers.items() if reasons.get(name) not in LEAKS}
            columns = list(known.values())
            alike, by_chance = _combined(columns, len(rows)), _repeats_by_chance(columns, len(rows))
            if _are_copies(alike, by_chance, had):
                people = _linked(people, alike)
                # Where answers are so few that strangers often agree too, such rows are only kept together.
                are_copies = are_copies or by_chance < 0.3 * len(rows)
            if near is not None and (near := _near_copies(known, had)) is not None:
                people = _linked(people, near)
        if people is not None and are_copies:
            key = _combined([people, same, had], len(rows))
            kept = np.unique(key, return_index=True)[1]
            original = kept[key]
            if len(copies := np.flatnonzero(original != np.arange(len(rows)))):
                notices.append(_copies_notice(table.rows[rows], copies, original))
                rows, had, people = rows[kept], had[kept], people[kept]
    if people is not None and (count := len(pd.unique(people))) < len(people):
        notice = Message(
            "The {rows:,} rows seem to be {people:,} people. Each person's rows were kept on one side of every check.",
            rows=len(rows),
            people=count,
        )
        return Listing(rows, had, people, [*notices, notice])
    return Listing(rows, had, None, notices)


def _copies_notice(numbers: Integers, copies: Integers, original: Integers) -> Message:
    return Message(
        "{count:,} rows are copies of another row, and each person was counted once (rows {rows}).",
        count=len(copies),
        rows=join((f"{numbers[copy]} = {numbers[original[copy]]}" for copy in copies[:6]), most=5),
    )


def _codes(column: Column, rows: Integers) -> Integers:
    """A number for each row's value; -1 for a blank."""
    return pd.factorize(column.values)[0].take(column.cells.codes[rows])


def _combined(columns: list[Integers], rows: int) -> Integers:
    """A number that is equal for rows which agree in every column."""
    key = np.zeros(rows, np.int64)
    for codes in columns:
        key = (pd.factorize(key)[0] if key.max() > 2**30 else key) * (int(codes.max()) + 2) + codes + 1
    return pd.factorize(key)[0]


def _linked(first: Integers | None, second: Integers) -> Integers:
    """Rows are one person if either numbering says so."""
    if first is None:
        return second
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = int(first.max() + second.max()) + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), shape=(size, size))
    return connected_components(links, directed=False)[1][first]


def _by_identity(table: Table, person: str | None, rows: Integers) -> Integers | None:
    """A number for each person by ID or name, or nothing if no one is listed twice."""
    if person:
        found = [_codes(table.columns[find_column(person, table.columns)], rows)]
    else:
        found = [
            _id_codes(column, rows) for column in own_number_columns(table) if column.distinct < (~column.missing).sum()
        ]
    if is_name := not person and not any(map(_repeats, found)):
        found = [_codes(column, rows) for name, column in table.columns.items() if names_people(name)]
    # A record number never repeats, so of several IDs the one that repeats most is the person's.
    values = max(found, key=_repeats, default=None)
    if values is None or not _repeats(values):
        return None
    people = np.where(values < 0, values.max() + 1 + np.arange(len(values)), values)
    if is_name and any(map(identifies_people, table.columns.values())):
        # Beside an ID that never repeats, a name marks a person only if its rows are alike too.
        others = [
            _codes(other, rows[:_MOST_ROWS])
            for other in table.columns.values()
            if other.spec.kind in ("category", "number")
        ]
        if not _are_alike(people[:_MOST_ROWS], others):
            return None
    return people if person or len(pd.unique(people)) >= 10 else None


def _id_codes(column: Column, rows: Integers) -> Integers:
    return np.where(is_no_id(column).take(column.cells.codes[rows]), -1, _codes(column, rows))


def _repeats(codes: Integers) -> int:
    return int((codes >= 0).sum()) - len(pd.unique(codes[codes >= 0]))


def _are_alike(people: Integers, answers: list[Integers]) -> bool:
    """Whether rows of one name differ less than half as often as any two rows do."""
    order = np.argsort(people, kind="stable")
    pairs = people[order][1:] == people[order][:-1]
    among = (
        sum(float((codes[order][1:] != codes[order][:-1])[pairs].mean()) for codes in answers)
        if pairs.any()
        else np.inf
    )
    return among < sum(1 - float(((np.bincount(codes + 1) / len(codes)) ** 2).sum()) for codes in answers) / 2


def _repeats_by_chance(answers: list[Integers], rows: int) -> int:
    """How many rows would repeat another if each column were shuffled."""
    random = np.random.default_rng(0)
    return rows - int(_combined([random.permutation(codes) for codes in answers], rows).max()) - 1


def _near_copies(answers: dict[str, Integers], had: Integers) -> Integers | None:
    """A number for each person, if many rows are copies but for a few columns, such as the month or the age.

    Columns are set aside one at a time, each the one that leaves the most repeats beyond chance.
    """
    if not 3 <= len(answers) <= _MOST_COLUMNS:
        return None
    random, rows, found = np.random.default_rng(0), len(had), None
    # A row's key is the sum of a random number for each of its answers, so a column is set aside by subtracting.
    real = [random.integers(2**40, size=codes.max() + 2).take(codes) for codes in answers.values()]
    shuffled = [random.permutation(codes) for codes in real]
    for _aside in range(min(_MOST_SET_ASIDE, len(real) - 2)):
        key, by_luck = sum(real), sum(shuffled)
        repeats = np.array(
            [
                [rows - len(pd.unique(key - a)), rows - len(pd.unique(by_luck - b))]
                for a, b in zip(real, shuffled, strict=True)
            ]
        )
        joins_many = repeats[:, 0] - (rows - len(pd.unique(key))) >= 0.1 * rows
        best = int(np.lexsort((repeats[:, 0] - repeats[:, 1], joins_many))[-1])
        alike = pd.factorize(key - real.pop(best))[0]
        del shuffled[best]
        if joins_many[best] and _are_copies(alike, repeats[best, 1], had):
            found = alike
    return found


def _are_copies(same: Integers, by_chance: int, had: Integers) -> bool:
    """Whether rows with the same answers are one person: they are far more than by chance, and share their outcome."""
    sizes = np.bincount(same)
    repeated = len(same) - len(sizes)
    if not repeated or len(sizes) < 10:
        return False
    positives = np.bincount(same, had)
    differing = (positives * (sizes - positives) / sizes).sum() / repeated
    is_many = repeated > 3 * by_chance + 3 or len(sizes) < 0.7 * (len(same) - by_chance)
    return bool(is_many and differing <= 0.2 * had.mean() * (1 - had.mean()))
