"""Which of a table's first rows are the title, the header and the first person."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pipelines.tables.fields import known_field
from pipelines.tables.kinds import UNKNOWN, names_identity
from pipelines.tables.numbers import NUMERALS
from pipelines.tables.units import UNITS, header_unit

Row = list[str]

_UNITS = "|".join(map(re.escape, UNITS))
_VALUE = re.compile(
    rf"(?i)[-+(¥$]*\.?\d(?:[\d.,:/\-+ )xe]|{_UNITS}|[零半]){{0,40}}|[{NUMERALS}半][{NUMERALS}半年个]*(?:{_UNITS})半?"
)
_FIRST_HEADERS = ("序号", "编号", "姓名")
_UNKNOWN = re.compile(UNKNOWN)
_NO_VALUE = re.compile(rf"{UNKNOWN}|^无$")
_NOTE = re.compile(r"(?i)^sep=|^```|^#\s|^[^\d:()]{1,20}:(?!/)")


@dataclass(frozen=True)
class Header:
    """Places in the list of first rows: the rows of names (upper first), of units, and where data starts."""

    names: list[int]
    units: int | None
    start: int


def looks_like_value(cell: str) -> bool:
    """Whether a cell is a number, an amount, a date or a long ID."""
    return len(cell) < 40 and bool(_VALUE.fullmatch(cell))


def find_header(rows: list[Row], numbers: list[int]) -> Header:
    """Judge a table's first non-empty rows; ``numbers`` are their row numbers in the file.

    >>> find_header([["花名册", ""], ["姓名", "年龄"], ["甲", "19"], ["乙", "26"]], [1, 3, 4, 5])
    Header(names=[1], units=None, start=2)
    >>> find_header([["0", "19"], ["1", "26"]], [1, 2])
    Header(names=[], units=None, start=0)
    """
    used = [i for i in range(len(rows[0])) if any(row[i] for row in rows[len(rows) // 2 :])]
    width = max(len(used), max(_filled(row) for row in rows[:10]) // 2 + 1)
    tail = rows[len(rows) // 2 :]
    valued = [i for i in used if 2 * sum(looks_like_value(row[i]) for row in tail) > sum(bool(row[i]) for row in tail)]
    start = _first_record(rows, used, valued)
    answers = [{row[i] for row in rows[start:] if row not in rows[:start]} for i in range(len(rows[0]))]

    def is_person(row: Row) -> bool:
        """However odd, a row is a person if it has an answer given below, or mostly values where others do."""
        values = [looks_like_value(row[i]) or bool(_NO_VALUE.match(row[i])) for i in valued if row[i]]
        recurs = any(cell and cell in given for cell, given in zip(row, answers, strict=True))
        return not _field_names(row) and (recurs or 2 * sum(values) > len(values))

    def replaces(lower: int, upper: int) -> bool:
        names, blanks = rows[lower], [i for i in used if not rows[upper][i]]
        if _field_names(names) or (blanks and all(names[i] for i in blanks) and numbers[lower] == numbers[upper] + 1):
            return True
        words = sum(bool(names[i]) for i in valued)
        is_group_row = len({rows[upper][i] for i in used}) <= 0.7 * len(used)
        return not _field_names(rows[upper]) and (numbers[lower] > numbers[upper] + 1 or words > 1 or is_group_row)

    above = [i for i in range(start) if not _is_note(rows[i]) and not (i and _is_units(rows[i]))]
    last = plain = _plain_header(rows, numbers, valued)
    for i in above if plain is None else ():
        if is_person(rows[i]) and last is not None:
            break
        is_wide = 2 * _covered(rows, i, numbers) > width and _filled(rows[i]) >= min(2, width)
        if is_wide and not is_person(rows[i]) and (last is None or replaces(i, last)):
            last = i
    if last is None:
        return Header([], None, next((i for i in above if 2 * _filled(rows[i]) > width), start))
    has_upper = last - 1 in above and numbers[last - 1] == numbers[last] - 1
    lower, upper = ([rows[i][column] for column in used] for i in (last, last - 1))
    needs_upper = _filled(upper) > 1 and (
        not all(lower) or len(set(lower)) < len(lower) or any(map(header_unit, upper))
    )
    units = (
        last + 1 if last + 1 < len(rows) and _is_units(rows[last + 1], [i for i in used if i not in valued]) else None
    )
    return Header([last - 1, last] if needs_upper and has_upper else [last], units, (units or last) + 1)


def _plain_header(rows: list[Row], numbers: list[int], valued: list[int]) -> int | None:
    """The usual case: the first row that is no title names every column, and nothing below it does so better."""
    place = next((i for i, row in enumerate(rows) if _filled(row) > 1), len(rows))
    if place + 1 >= len(rows) or numbers[place + 1] > numbers[place] + 1:
        return None
    names, below = rows[place], [row for row in rows[place + 1 :] if row != rows[place]]
    for column, name in enumerate(names):
        cells = [row[column] for row in below]
        if any(cells) and (
            not name or name in cells or len(name) > 30 or looks_like_value(name) or _NO_VALUE.match(name)
        ):
            return None
    if _is_note(names) or len(set(filter(None, names))) < _filled(names):
        return None
    for row in below[:8]:
        words = sum(bool(row[i]) and not looks_like_value(row[i]) and not _NO_VALUE.match(row[i]) for i in valued)
        is_better = _known_names(row) > max(1, _known_names(names)) or row[0] in _FIRST_HEADERS
        if (is_better or words > 1) and not any(map(looks_like_value, row)):
            return None
    return place


def column_names(rows: list[Row]) -> Row:
    """One name a column from one or two header rows. A group lends its unit, and its name to tell columns apart."""
    *upper, lower = rows
    if not upper:
        return lower
    names, group, repeats = [], "", Counter(lower)
    for top, bottom in zip(upper[0], lower, strict=True):
        group = top or group
        name = f"{group} {bottom}" if bottom and repeats[bottom] > 1 and group != bottom else bottom or top
        unit = header_unit(group)
        names.append(f"{name}({unit})" if unit and name and not header_unit(name) else name)
    return names


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _covered(rows: list[Row], i: int, numbers: list[int]) -> int:
    upper = rows[i - 1] if i and numbers[i - 1] == numbers[i] - 1 else rows[i]
    return sum(bool(a or b) for a, b in zip(upper, rows[i], strict=True))


def _known_names(row: Row) -> int:
    return sum(len(cell) < 30 and (known_field(cell) is not None or names_identity(cell)) for cell in row if cell)


def _field_names(row: Row) -> bool:
    known = _known_names(row)
    starts_as_one = next(filter(None, row), "").casefold() in _FIRST_HEADERS
    lists_one = known < 2 and any(map(looks_like_value, row))  # a line of a scale, such as 年龄, 25岁以下, 3
    is_mostly_known = 3 * known >= max(_filled(row), 1) and not lists_one
    return (starts_as_one or is_mostly_known) and not any(len(cell) > 40 for cell in row)


def _is_note(row: Row) -> bool:
    return 2 * sum(bool(_NOTE.search(cell)) for cell in row) >= _filled(row)


def _is_units(row: Row, wordy: Sequence[int] = ()) -> bool:
    """A row of units, of dashes, or of the column numbers that forms print under their headers."""
    if wordy and len(row) > 3 and [cell.strip("()") for cell in row] == list(map(str, range(1, len(row) + 1))):
        return True
    cells = [cell for cell in row if not _UNKNOWN.match(cell)]
    known = sum(
        bool(header_unit(f"({c.strip('【】')})")) or bool(re.fullmatch(r"[(\[]\D{1,15}[)\]]", c)) for c in cells
    )
    only_dashes = set(row) <= {"", "-"}
    return (only_dashes or 2 * known > len(cells)) and not any(map(looks_like_value, cells))


def _first_record(rows: list[Row], used: list[int], valued: list[int]) -> int:
    """The first row that is like those below: values in the value columns, and answers that recur."""
    distinct_rows = {tuple(row) for row in rows}  # A header that is repeated further down does not recur.
    seen = {i: Counter(row[i] for row in distinct_rows if row[i]) for i in used if i not in valued}
    repeating = {i for i, counts in seen.items() if counts.total() > 1.25 * len(counts)}
    named = next(
        (
            at
            for at, row in enumerate(rows[:8])
            if _field_names(row) and not _is_note(row) and all(row[i] for i in used)
        ),
        0,
    )
    for place, row in list(enumerate(rows))[named:]:
        telling = [i for i in {*valued, *repeating} if not _UNKNOWN.match(row[i])]
        alike = sum(looks_like_value(row[i]) if i in valued else seen[i][row[i]] > 1 for i in telling)
        is_short_note = 2 * _filled(row) <= len(used) and (_filled(row) <= 2 or _is_note(row))
        follows = rows[place + 1] if place + 1 < len(rows) else []
        is_upper_header = any(cell and cell == below for cell, below in zip(row, follows, strict=False)) and any(
            row[i] and not looks_like_value(row[i]) for i in valued
        )
        if 2 * alike > len(telling) and not (is_short_note or is_upper_header or _field_names(row)):
            return place
    # Nothing tells records from names, so the first full row is the header.
    widest = max(map(_filled, rows))
    return next((i for i, row in enumerate(rows) if _filled(row) == widest and not _is_note(row)), 0) + 1
