"""Several sheets or files as one table. Columns are matched by name, and every difference is reported."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from pipelines.i18n import Message, _
from pipelines.tables.cells import CODED_TEXT, Cells, Look
from pipelines.tables.fields import SERIAL_HEADERS, bare_name, header_key, match_columns
from pipelines.tables.layout import Layout, distinct_names
from pipelines.tables.options import Limits
from pipelines.tables.units import UNITS, header_unit

_FEW_ROWS = 5


def is_same_table(first: Layout, other: Layout) -> bool:
    """Whether two share most of their columns. One that has no header continues one that is as wide."""
    if not other.has_header:
        return len(other.columns) == len(first.columns)
    shared = match_columns(first.columns, other.columns, refuse_rivals=False)
    return 2 * len(shared) > max(len(first.columns), len(other.columns))


def combine(parts: dict[str, Layout], limits: Limits) -> Layout:
    """The records of named parts, one under another. A part that only repeats records of the others is left out."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    headers = _headers(parts)
    limits.check_shape(sum(len(part.rows) for part in parts.values()), len(headers))
    whole = _stack(parts, headers)
    if copies := _copies(parts, headers, whole):
        whole = combine({name: part for name, part in parts.items() if name not in copies}, limits)
        left_out = Message("Left out, because the others hold every one of their rows: {names}", names=copies)
        return replace(whole, notices=[left_out, *whole.notices])
    source = distinct_names([*whole.columns, _("source_sheet")], [])[-1]
    codes = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part.rows) for part in parts.values()])
    names = Cells(codes, pa.array(parts, pa.string()), Look(formats=()))
    return replace(whole, columns=whole.columns | {source: names}, source=source)


def _headers(parts: dict[str, Layout]) -> dict[str, dict[str, str]]:
    """For each column of the whole, its header in each part that has it."""
    headers: dict[str, dict[str, str]] = {}
    for source, part in sorted(parts.items(), key=lambda item: not item[1].has_header):
        if headers and not part.has_header:
            found = dict(zip(headers, part.columns, strict=False))
        else:
            found = match_columns(headers, part.columns, refuse_rivals=False)
        for name, own in (found | {own: own for own in part.columns if own not in found.values()}).items():
            headers.setdefault(name, {})[source] = own
    return headers


def _stack(parts: dict[str, Layout], headers: dict[str, dict[str, str]]) -> Layout:
    # Row numbers stay distinct and readable: row 5 of the second part is 1005, and of the third 2005.
    step = 10 ** max(3, len(str(max(part.rows[-1] for part in parts.values()))))
    starts = dict(zip(parts, range(0, step * len(parts), step), strict=True))
    sizes: list[object] = [
        Message("{name} ({count:,} rows, from {row})", name=name, count=len(part.rows), row=starts[name] + part.rows[0])
        for name, part in list(parts.items())[:40]
    ] + ["…"] * (len(parts) > 40)
    notices = [Message("Read as one table, with {step} added to the row numbers of each next part: {parts}",
                       step=step, parts=sizes)]  # fmt: skip
    columns, units = {}, {}
    for name, own in headers.items():
        if lacking := [source for source in parts if source not in own]:
            notices.append(Message("{column} is not in {names}, so it is blank there.", column=name, names=lacking))
        stated = {s: parts[s].units.get(h) or header_unit(h) for s, h in own.items() if parts[s].has_header}
        cells = {source: parts[source].columns[header] for source, header in own.items()}
        if len({UNITS.get(unit) for unit in stated.values()}) > 1:
            cells = {source: column.with_unit(stated.get(source, "")) for source, column in cells.items()}
            name = name if bare_name(name) in headers or not header_unit(name) else bare_name(name)
        elif unit := next(iter(stated.values()), ""):
            units[name] = unit
        notices += [
            Message("In {source}, {header} was read as {column}.", source=source, header=header, column=name)
            for source, header in own.items()
            if parts[source].has_header and header_key(header) != header_key(name)
        ]
        columns[name] = _joined([cells.get(s) or Cells.blank(len(part.rows)) for s, part in parts.items()])
    for source, part in parts.items():
        notices += [Message("{source}: {notice}", source=source, notice=notice) for notice in part.notices]
    return Layout(
        columns=columns,
        units=units,
        rows=np.concatenate([part.rows + starts[name] for name, part in parts.items()]),
        set_aside=[replace(one, row=one.row + starts[name]) for name, part in parts.items() for one in part.set_aside],
        notices=notices,
        has_header=any(part.has_header for part in parts.values()),
    )


def _joined(pieces: list[Cells]) -> Cells:
    cells = Cells.from_arrow(pa.chunked_array([piece.to_arrow().cast(CODED_TEXT) for piece in pieces]))
    looks = [piece.look for piece in pieces if piece.look != Look()] or [Look()]
    formats = [look.formats for look in looks if look.formats is not None]
    merged = tuple(dict.fromkeys(code for codes in formats for code in codes)) if formats else None
    return replace(cells, look=replace(looks[0], hidden=any(look.hidden for look in looks), formats=merged))


def _copies(parts: dict[str, Layout], headers: dict[str, dict[str, str]], whole: Layout) -> list[str]:
    """A summary sheet lists everyone again, and a file may be sent twice. A few equal rows may be chance."""
    keys = np.zeros(len(whole.rows), np.uint64)
    adds_columns: set[str] = set()
    for cells, (name, own) in zip(whole.columns.values(), headers.items(), strict=True):
        if header_key(name) in SERIAL_HEADERS:
            continue
        if len(own) == len(parts):
            keys = (keys ^ (keys >> 29)) * 0x9E3779B97F4A7C15 + cells.codes.astype(np.uint64)
        else:
            adds_columns |= set(own)
    ends = np.cumsum([len(part.rows) for part in parts.values()])
    records = {name: set(own.tolist()) for name, own in zip(parts, np.split(keys, ends[:-1]), strict=True)}
    seen: set[int] = set()
    copies = []
    for name in sorted(parts, key=lambda name: (-len(records[name]), name not in adds_columns)):
        are_told_apart = len(records[name]) > 0.9 * len(parts[name].rows)
        if records[name] <= seen and are_told_apart and name not in adds_columns:
            copies.append(name)
        seen |= records[name]
    return copies if len(set().union(*(records[name] for name in copies))) >= _FEW_ROWS else []
