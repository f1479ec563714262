"""Cells that make sense only beside others: ditto marks, a unit in its own column, and ranges that became dates."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.i18n import Message
from pipelines.tables.cells import Cells, in_parallel, matches
from pipelines.tables.units import header_unit, is_measure, is_measured_in

_DITTO = r"(?i)^(同上|同前|〃|ditto)$"
_UNIT_HEADER = re.compile(r"(?i)(.*?)[ _的]?(?:计量)?(?:单位|units?)")
_RANGE = r"^\d+ ?[-~至] ?\d+\D{0,3}$|^\d+\D{0,3}以[上下]$|^[<>≤≥]=? ?\d+\D{0,3}$|^\d+\+$"
_DAY = r"^\d{4}-0?(\d\d?)-0?(\d\d?)$"


def spelled_out(columns: dict[str, Cells], notices: list[Message]) -> dict[str, Cells]:
    """The columns, with each cell saying what it means by itself. ``notices`` is told of every change."""
    repeated = dict(zip(columns, in_parallel(_dittos_repeated, columns.values()), strict=True))
    if names := [name for name in columns if repeated[name] is not columns[name]]:
        notices.append(Message("Ditto marks such as 同上 were read as the cell above, in: {names}", names=names))
    columns = {name: _ranges_restored(cells) for name, cells in repeated.items()}
    if names := [name for name in columns if columns[name] is not repeated[name]]:
        notices.append(Message("Excel had turned ranges such as 1-3 into dates, in: {names}", names=names))
    for name, units in _unit_columns(columns).items():
        columns[name] = _with_units(columns[name], columns[units])
        notices.append(Message("The numbers in {column} take their units from {other}.", column=name, other=units))
    return columns


def _dittos_repeated(cells: Cells) -> Cells:
    is_ditto = cells.matching(_DITTO)
    if not is_ditto.any() or not (is_ditto := is_ditto.take(cells.codes))[1:].any():
        return cells
    above = np.maximum.accumulate(np.where(is_ditto, 0, np.arange(len(is_ditto))))
    return cells.take(above)


def _ranges_restored(cells: Cells) -> Cells:
    """Excel makes 1月3日 of a typed 1-3. Among ranges, such as 25-44, a date that shows no year was one too."""
    dated = [code for code in cells.look.formats or () if re.search("[yd]", re.sub(r'"[^"]*"|\[.*?\]', "", code))]
    if not dated or any("y" in code for code in dated):
        return cells
    is_used = cells.counts > 0
    is_day = matches(cells.texts, _DAY) & is_used
    if not is_day.any() or not (matches(cells.tidied, _RANGE) & is_used).any():
        return cells
    ranges = pc.replace_substring_regex(cells.texts, _DAY, r"\1-\2")
    if not all(int(low) < int(high) for low, high in (text.split("-") for text in ranges.filter(is_day).to_pylist())):
        return cells
    return cells.retyped(ranges)


def _unit_columns(columns: dict[str, Cells]) -> dict[str, str]:
    """Each column of measures, with the column that has its units: one named after it, or else the next."""
    found, names = {}, list(columns)
    for before, name in zip(["", *names], names, strict=False):
        header, cells = _UNIT_HEADER.fullmatch(name), columns[name]
        if not header or np.count_nonzero(cells.counts) > 10:
            continue
        units = [unit.casefold() for unit in cells.tidied.filter(cells.counts > 0).to_pylist() if unit]
        measured = header[1] if header[1] in columns else before
        fits = all(is_measure(unit) and (header[1] == measured or is_measured_in(measured, unit)) for unit in units)
        if measured and units and fits and not header_unit(measured):
            found[measured] = name
    return found


def _with_units(numbers: Cells, units: Cells) -> Cells:
    is_bare = numbers.bare_numbers().take(numbers.codes)
    joined = pc.binary_join_element_wise(numbers.tidied.take(numbers.codes), units.tidied.take(units.codes), "")
    cells = Cells.from_arrow(pc.if_else(pa.array(is_bare), joined, numbers.texts.take(numbers.codes)))
    return Cells(cells.codes, cells.texts, numbers.look)
