"""A checklist or an evaluator's sheet as it is laid out. Unlike in a table of records, nearly empty rows matter."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipelines.drills.reading.wording import quality
from pipelines.errors import UserError
from pipelines.storage.source import Source
from pipelines.tables import ReadOptions
from pipelines.tables.cells import Grid
from pipelines.tables.fields import bare_name, header_key
from pipelines.tables.finding import read_grids
from pipelines.tables.layout import distinct_names

_MOST_ROWS = 3000
_MOST_COLUMNS = 1200
_HEADER_WITHIN = 30


@dataclass(frozen=True)
class Form:
    """One sheet of a file. ``cells`` are those below the header, by row number, and ``lines`` are all its rows."""

    name: str
    cells: pd.DataFrame
    lines: list[str]


def read_forms(source: Source, headers: Collection[str], options: ReadOptions | None = None) -> list[Form]:
    """Each sheet that is not empty. Its header is the row that has most of these ``headers``."""
    options = options or ReadOptions()
    grids = read_grids(source, options)
    forms = [form for grid in grids if (form := _form(grid, set(map(header_key, headers)), options))]
    if not forms:
        raise UserError("The file is empty. Save or export it again.")
    return forms


def _form(grid: Grid, known: set[str], options: ReadOptions) -> Form | None:
    filled = np.flatnonzero(np.any([cells.filled() for cells in grid.columns], axis=0))
    if len(filled) > _MOST_ROWS or len(grid.columns) > _MOST_COLUMNS:
        raise UserError("A checklist or an evaluator's sheet can have up to {most:,} rows.", most=_MOST_ROWS)
    if not len(filled):
        return None
    columns = [cells.texts.take(cells.codes[filled]).to_pylist() for cells in grid.columns]
    rows, numbers = [[cell.strip() for cell in row] for row in zip(*columns, strict=True)], grid.row_numbers[filled]
    counts = [len(known & {header_key(bare_name(cell)) for cell in row}) for row in rows[:_HEADER_WITHIN]]
    top = int(np.searchsorted(numbers[:-1], options.header_row) if options.header_row else np.argmax(counts))
    header = rows[top]
    if top + 1 < len(rows) and _names_answers(rows[top + 1], header):
        top += 1
        header = [below or above for above, below in zip(header, rows[top], strict=True)]
    chosen = {theirs: wanted for wanted, theirs in options.columns.items()}
    names = distinct_names([chosen.get(name, name) for name in header], [])
    lines = [" ".join(dict.fromkeys(filter(None, row))) for row in rows]
    return Form(grid.sheet or "", pd.DataFrame(rows[top + 1 :], numbers[top + 1 :], names, dtype="str"), lines)


def _names_answers(row: list[str], header: list[str]) -> bool:
    """Whether a row is the header's second line, with 符合, 基本符合 and 不符合 over columns to tick."""
    own = [cell for cell, above in zip(row, header, strict=True) if cell and cell != above]
    answers = [cell for cell in own if quality(cell) is not None and re.search(r"\w", cell)]
    return len(set(answers)) == len(answers) > 1 and len(own) <= len(answers) + 1 and own[0] == answers[0]
