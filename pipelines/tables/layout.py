"""From a grid of cells to named columns of people, with a record of every row that is set aside."""

from dataclasses import dataclass, replace

import numpy as np

from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.tables.cells import Cells, Grid, Integers, Mask, in_parallel, matches
from pipelines.tables.header import Header, column_names, find_header
from pipelines.tables.options import ReadOptions
from pipelines.tables.records import drop_other_rows
from pipelines.tables.shorthand import spelled_out
from pipelines.tables.units import (
    CLOSING,
    OPENING,
    UNITS,
    family_of,
    header_unit,
    is_measure,
    is_measured_in,
    title_units,
)

_FIRST_ROWS = 120


@dataclass(frozen=True)
class SetAside:
    """A row of the file that is not a record, and why."""

    row: int
    reason: Message
    text: str


@dataclass(frozen=True)
class Layout:
    """The records of a grid. ``rows`` are their row numbers in the file, counted from 1."""

    columns: dict[str, Cells]
    units: dict[str, str]
    rows: Integers
    set_aside: list[SetAside]
    notices: list[Message]
    has_header: bool = True
    source: str | None = None


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    """Separate the records from titles, headers, totals and signatures."""
    filled = in_parallel(Cells.filled, grid.columns)
    cells_in_row = np.zeros(len(filled[0]) if filled else 0, np.int16)
    for column in filled:
        cells_in_row += column
    occupied = np.flatnonzero(cells_in_row)
    if not len(occupied):
        raise UserError("The file is empty. Save or export it again.")
    numbers = grid.row_numbers
    first = occupied[: _FIRST_ROWS + (options.header_row or 0)]
    rows = grid.rows(first)
    header = Header([0], None, 1) if grid.has_names else _header(rows, numbers[first].tolist(), options.header_row)
    top = first[header.start - 1] + 1 if header.start else 0
    keep = cells_in_row > 0
    keep[:top] = False
    titles = [i for i in range(header.start) if i not in header.names and i != header.units]
    dropped = [(first[i], Message("above the header"), rows[i]) for i in titles]
    if header.units is not None:
        dropped.append((first[header.units], Message("units"), rows[header.units]))
    dropped += drop_other_rows(grid, keep, cells_in_row, first[: header.start])
    notices = [*grid.notices, *_hidden_rows(grid, keep, options.skip_hidden_rows)]
    body = np.flatnonzero(keep)
    if not len(body):
        raise UserError("The file has a header but no rows of data. Check that the export finished.")
    if len(gaps := numbers[np.flatnonzero(cells_in_row[body[0] : body[-1]] == 0) + body[0]]):
        notices.append(Message("Empty rows were skipped: {rows}", rows=join(gaps[:11], most=10)))
    if header.names:
        notices += _check_lengths(grid, filled, keep, first[header.names])
        typed = [[c.texts[c.codes[first[i]]].as_py().strip() for c in grid.columns] for i in header.names]
        names = column_names(typed)
    else:
        names = [""] * len(grid.columns)
        notices.append(Message("The file seems to have no header, so its columns are named #1, #2 and so on."))
    wanted = [i for i, name in enumerate(names) if name or filled[i][keep].any()]
    places = dict(zip(distinct_names([names[i] for i in wanted], notices if header.names else []), wanted, strict=True))
    part = slice(body[0], body[-1] + 1) if len(body) == body[-1] - body[0] + 1 else body
    columns = spelled_out({name: grid.columns[i].take(part) for name, i in places.items()}, notices)
    firsts: dict[str, str] = {}
    for name, i in places.items():
        if names[i] and (earlier := firsts.setdefault("".join(names[i].casefold().split()), name)) != name:
            columns[name] = replace(columns[name], look=replace(columns[name].look, repeats=earlier))
    if hidden := [name for name, cells in columns.items() if cells.look.hidden]:
        notices.append(
            Message(
                "These hidden columns were read: {names}. "
                "They stay hidden in an XLSX export, and are left out of others.",
                names=hidden,
            )
        )
    unit_row = rows[header.units] if header.units is not None else [""] * len(names)
    units = {name: header_unit(f"({unit_row[i].strip(OPENING + CLOSING)})") for name, i in places.items()}
    notes = " ".join([grid.caption, *(cell for _place, _reason, row in dropped[:20] + dropped[-20:] for cell in row)])
    units |= _units_in_titles(notes, {name: cells for name, cells in columns.items() if not units[name]}, notices)
    aside = [SetAside(int(numbers[i]), reason, " ".join(filter(None, row))[:80]) for i, reason, row in dropped]
    return Layout(
        columns=columns,
        units={name: unit for name, unit in units.items() if unit},
        rows=numbers[body],
        set_aside=sorted(aside, key=lambda item: item.row),
        notices=notices,
        has_header=bool(header.names),
    )


def _header(rows: list[list[str]], numbers: list[int], stated: int | None) -> Header:
    if stated is None:
        return find_header(rows, numbers)
    if stated == 0:
        return Header([], None, 0)
    if stated not in numbers:
        raise UserError("Row {row} is empty, so it cannot be the header.", row=stated)
    return Header([numbers.index(stated)], None, numbers.index(stated) + 1)


def _hidden_rows(grid: Grid, keep: Mask, skip: bool) -> list[Message]:
    """They are read unless the user says otherwise: a filter that was left on must not lose people."""
    hidden = grid.hidden_rows[keep[grid.hidden_rows]]
    if not len(hidden):
        return []
    values = {"count": len(hidden), "rows": join(grid.row_numbers[hidden[:11]], most=10)}
    if skip:
        keep[hidden] = False
        return [Message("{count:,} hidden rows were left out: {rows}", **values)]
    return [
        Message(
            "{count:,} rows are hidden or filtered away, and were read with the others ({rows}). "
            "You can choose to skip hidden rows (in a command: --skip-hidden-rows).",
            **values,
        )
    ]


def _units_in_titles(text: str, columns: dict[str, Cells], notices: list[Message]) -> dict[str, str]:
    """A title's unit is for the columns of numbers that it names, or else those that it can measure."""
    units: dict[str, str] = {}
    for about, unit in dict.fromkeys(found for found in title_units(text[:20_000]) if is_measure(found[1])):
        alike = "|".join(other for other in UNITS if family_of(other) == family_of(unit))
        free = {
            name: cells.tidied.take(cells.codes[:500])
            for name, cells in columns.items()
            if name not in units and not header_unit(name)
        }
        free = {name: texts for name, texts in free.items() if matches(texts, r"^-?\d[\d,.]{0,12}$").any()}
        meant = [name for name in free if len(about) > 1 and name.casefold().endswith(about)] or [
            name
            for name, texts in free.items()
            if is_measured_in(name, unit) or matches(texts, rf"^[\d,. ]+({alike})$").any()
        ]
        units |= dict.fromkeys(meant, unit)
        if meant:
            notices.append(
                Message("The unit {unit} in the title or notes was applied to: {names}", unit=unit, names=meant)
            )
        elif not any(family_of(header_unit(name) or units.get(name, "")) == family_of(unit) for name in columns):
            notices.append(
                Message(
                    "The title or notes give the unit {unit}, but not which column it is for. "
                    "Put it in that column's header.",
                    unit=unit,
                )
            )
    return units


def _check_lengths(grid: Grid, filled: list[Mask], keep: Mask, header: Integers) -> list[Message]:
    """In a text file, a line with too many cells has shifted values, and one with too few may have."""
    if grid.lengths is None:
        return []
    width = min(int(grid.lengths[header].max()), len(filled))
    for column in filled[width:]:
        if (column & keep).any():
            raise UserError(
                "Row {row} has more cells than the header. A value there probably contains the separator: "
                "put it in quotation marks, or save the file as XLSX.",
                row=int(np.argmax(column & keep)) + 1,
            )
    named = max(i for i in range(width) if filled[i][header].any()) + 1
    short = np.flatnonzero(keep & (grid.lengths < named)) + 1
    if not len(short):
        return []
    return [
        Message(
            "These rows have fewer cells than the header, so their last columns count as blank: {rows}",
            rows=join(short[:11], most=10),
        )
    ]


def distinct_names(names: list[str], notices: list[Message]) -> list[str]:
    """A name of its own for every column. ``notices`` is told of each that had to be made up."""
    taken: dict[str, None] = {}
    for place, name in enumerate(names, start=1):
        final, copy = name or f"#{place}", 1
        while final in taken or (final != name and final in names):
            copy += 1
            final = f"{name or f'#{place}'}_{copy}"
        taken[final] = None
        if not name:
            notices.append(Message("Column {place} has no header, so it is called {name}.", place=place, name=final))
        elif final != name:
            notices.append(
                Message(
                    "The header {name} is repeated. Column {place} is now {new}.",
                    name=name,
                    place=place,
                    new=final,
                )
            )
    return list(taken)
