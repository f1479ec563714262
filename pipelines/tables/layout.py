"""From a grid of cells to named columns of people, with a record of every row that is set aside."""

import re
from dataclasses import dataclass

import numpy as np

from pipelines.errors import UserError
from pipelines.i18n import Message, join
from pipelines.tables.cells import Cells, Grid, Integers, Mask, in_parallel, matches
from pipelines.tables.header import Header, column_names, find_header, looks_like_value
from pipelines.tables.kinds import UNKNOWN
from pipelines.tables.options import ReadOptions

_FIRST_ROWS = 120
_CHINESE_TOTAL = (
    r"^(本页|以上)?(合 ?计|总 ?计|小 ?计|共 ?计|累计|总数|总人数|汇总|平均值?|共 ?\d+ ?[人条名])($|[ :(\d,])"
)
_TOTAL = rf"(?i){_CHINESE_TOTAL}|^((grand |sub-?)?totals?|sum|average)($|[ :(\d,])"
_SIGNATURE = (
    r"(?i)^(\S{0,4}(制表|填表|填报|报送|审核|审批|负责|经办|复核|联系|领导|所长|单位|打印|导出|数据|统计)\S{0,6}|日期|备注|注\d?|"
    r"\S{0,4}说明|签[字名章]|notes?|source|(prepared|approved|checked|signed|exported|generated)( \w+)?) ?:|"
    r"\((签[字名章]|[盖公]章)\):?$|^(制表人|填表人|审核人|[盖公]章|以下空白|```|\x1a)$|^第 ?\d+ ?页|^page \d+"
)
_SECTION = r"^[一二三四五六七八九十]{1,3}、|^\([一二三四五六七八九十]{1,3}\)"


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
    header_row = options.header_row
    filled = in_parallel(Cells.filled, grid.columns)
    cells_in_row = np.zeros(len(filled[0]) if filled else 0, np.int16)
    for column in filled:
        cells_in_row += column
    occupied = np.flatnonzero(cells_in_row)
    if not len(occupied):
        raise UserError("The file is empty. Save or export it again.")
    first = occupied[: _FIRST_ROWS + (header_row or 0)]
    rows = grid.rows(first)
    header = _header(rows, first, 1 if grid.has_names else header_row)
    top = first[header.start - 1] + 1 if header.start else 0
    keep = cells_in_row > 0
    keep[:top] = False
    titles = [i for i in range(header.start) if i not in header.names and i != header.units]
    aside = [_aside(first[i], Message("above the header"), rows[i]) for i in titles]
    if header.units is not None:
        aside.append(_aside(first[header.units], Message("units"), rows[header.units]))
    aside += _drop_other_rows(grid, keep, cells_in_row, first[: header.start])
    body = np.flatnonzero(keep)
    if not len(body):
        raise UserError("The file has a header but no rows of data. Check that the export finished.")
    gaps = np.flatnonzero(cells_in_row[body[0] : body[-1]] == 0) + body[0] + 1
    notices = [Message("Empty rows were skipped: {rows}", rows=join(gaps[:11], most=10))] if len(gaps) else []
    if header.names:
        notices += _check_lengths(grid, filled, keep, first[header.names])
        typed = [[c.texts[c.codes[first[i]]].as_py().strip() for c in grid.columns] for i in header.names]
        names = column_names(typed)
    else:
        names = [""] * len(grid.columns)
        notices.append(Message("The file seems to have no header, so its columns are named #1, #2 and so on."))
    wanted = [i for i, name in enumerate(names) if name or filled[i][keep].any()]
    final = distinct_names([names[i] for i in wanted], notices if header.names else [])
    part = slice(body[0], body[-1] + 1) if len(body) == body[-1] - body[0] + 1 else body
    units = rows[header.units] if header.units is not None else [""] * len(names)
    return Layout(
        columns={name: grid.columns[i].take(part) for name, i in zip(final, wanted, strict=True)},
        units={name: units[i].strip("()[]") for name, i in zip(final, wanted, strict=True) if units[i]},
        rows=body + (0 if grid.has_names else 1),
        set_aside=sorted(aside, key=lambda item: item.row),
        notices=notices,
        has_header=bool(header.names),
    )


def _header(rows: list[list[str]], positions: Integers, stated: int | None) -> Header:
    numbers = (positions + 1).tolist()
    if stated is None:
        return find_header(rows, numbers)
    if stated == 0:
        return Header([], None, 0)
    if stated not in numbers:
        raise UserError("Row {row} is empty, so it cannot be the header.", row=stated)
    return Header([numbers.index(stated)], None, numbers.index(stated) + 1)


def _aside(position: int, reason: Message, row: list[str]) -> SetAside:
    return SetAside(int(position) + 1, reason, " ".join(filter(None, row))[:80])


def _drop_other_rows(grid: Grid, keep: Mask, cells_in_row: Integers, head: Integers) -> list[SetAside]:
    """Clear ``keep`` for repeated headers, totals and signatures. A row that may be a person stays."""
    heads = {tuple(row) for row in grid.rows(head)}
    width = int(cells_in_row.max())

    def suspects(cells: Cells) -> Integers:
        marked = cells.matching(f"{_TOTAL}|{_SIGNATURE}")
        marked[cells.codes[head]] |= matches(cells.tidied.take(cells.codes[head]), ".")
        return np.flatnonzero(marked.take(cells.codes) & keep)

    # Such rows start at the left, or else are nearly empty.
    occupied = np.flatnonzero(keep)
    sparse = occupied[cells_in_row[occupied] <= min(4, width // 2)]
    positions = np.unique(np.concatenate([*in_parallel(suspects, grid.columns[:3]), sparse[-5000:], occupied[-5:]]))
    numbered = any(row[0] in ("序号", "No.") for row in heads)
    last_full = occupied[cells_in_row[occupied] > max(width // 2, 1)].max(initial=-1)
    aside, has_ended = [], False
    for position, row in zip(positions.tolist(), grid.rows(positions), strict=True):
        at_end, after_gap = position >= last_full, position > 0 and cells_in_row[position - 1] == 0
        reason = Message("repeated header") if tuple(row) in heads else _footer(row, width, at_end, after_gap)
        if not reason and has_ended and width > 2 and cells_in_row[position] <= min(2, width // 2):
            reason = Message("signature or note")
        elif (
            not reason
            and width > 2
            and cells_in_row[position] == 1
            and row[0]
            and (numbered or re.match(_SECTION, row[0]))
        ):
            reason = Message("only a row number or a heading")
        if reason:
            keep[position], has_ended = False, has_ended or (at_end and tuple(row) not in heads)
            aside.append(_aside(position, reason, row))
    return aside


def _footer(row: list[str], width: int, at_end: bool, after_gap: bool) -> Message | None:
    cells = [cell for cell in row if not re.match(UNKNOWN, cell)]
    words = [cell for cell in cells if not looks_like_value(cell)]
    if not words:
        return None
    # Someone may be called Total, but not 合计.
    is_total = re.match(_TOTAL if len(set(words)) == 1 else _CHINESE_TOTAL, words[0]) and len(words[0]) < 30
    if is_total and (words[0] == cells[0] or (at_end and len(words) == 1)):
        return Message("total")
    is_sparse = 2 * len(cells) <= width or (at_end and after_gap)
    signed = sum(bool(re.search(_SIGNATURE, cell)) for cell in cells)
    if re.search(_SIGNATURE, cells[0]) and (is_sparse or (signed > 1 and at_end)):
        return Message("signature or note")
    is_sentence = len(cells) == 1 and cells[0] == row[0] and re.search(r"[:。,]|\S+ \S+ \S+ \S", cells[0])
    return Message("signature or note") if is_sentence and at_end and after_gap and width > 2 else None


def _check_lengths(grid: Grid, filled: list[Mask], keep: Mask, header: Integers) -> list[Message]:
    """In a text file, a line with too many cells has shifted values, and one with too few may have."""
    if grid.lengths is None:
        return []
    width = int(grid.lengths[header].max())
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
