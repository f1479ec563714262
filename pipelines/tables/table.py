"""A file's records as a typed table, and the one function that reads any supported file."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.lazy import cached_property
from pipelines.storage.source import Source
from pipelines.tables.cells import Cells, Grid, Integers, in_parallel, matches
from pipelines.tables.checks import column_notices
from pipelines.tables.column import Column, read_column
from pipelines.tables.combine import combine
from pipelines.tables.dates import iso_date
from pipelines.tables.fields import find_column, match_columns
from pipelines.tables.finding import find_in_files, find_tables, within_memory
from pipelines.tables.kinds import Kind
from pipelines.tables.layout import Layout, SetAside, distinct_names
from pipelines.tables.options import ReadOptions
from pipelines.tables.raw import RawArray
from pipelines.tables.spec import ColumnSpec
from pipelines.tables.units import header_unit, is_measure


@dataclass(frozen=True, eq=False)
class Table:
    """Records read from a file. Both frames are indexed by the file's own row numbers.

    ``source`` is the column that names each row's sheet or file, if several were read.
    """

    columns: dict[str, Column]
    rows: Integers
    origin: Grid
    set_aside: list[SetAside]
    layout_notices: list[Message]
    options: ReadOptions
    units: dict[str, str]
    source: str | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def specs(self) -> list[ColumnSpec]:
        """How each column was read."""
        return [column.spec for column in self.columns.values()]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The values: floats, datetimes, categoricals and strings."""
        values = {name: column.to_pandas() for name, column in self.columns.items()}
        return pd.DataFrame(values, index=self.rows, copy=False)

    @cached_property
    def raw(self) -> pd.DataFrame:
        """Every cell as it was typed, which is what models score and what exports keep.

        The cells say all that is needed to read them: a unit from a title or a row of units follows each
        bare number, and dates whose order the user had to give are written year first.
        """
        values = {name: RawArray.of(column.cells) for name, column in self.columns.items()}
        return pd.DataFrame(values, index=self.rows, copy=False)

    @cached_property
    def notices(self) -> list[Message]:
        """What the user should know about how the file was read."""
        return self.notices_without(())

    def notices_without(self, names: Collection[str]) -> list[Message]:
        """The notices, except about columns that a model is going to read by its own specs."""
        skipped = set(match_columns(names, self.columns, refuse_rivals=False).values())
        columns = [column for name, column in self.columns.items() if name not in skipped]
        found = in_parallel(lambda column: column_notices(column, self.rows), columns)
        return self.layout_notices + [notice for notices in found for notice in notices]

    def head(self, rows: int) -> Table:
        """The first rows, read as the whole table was."""
        columns = {name: replace(c, cells=c.cells.take(slice(rows))) for name, c in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[:rows])

    def corrected(self, name: str, kind: Kind | None = None, missing_codes: tuple[str, ...] = ()) -> Table:
        """The table with one column read as another kind, or with codes such as -9 counted as missing."""
        spec = ColumnSpec(name, kind, missing_codes=missing_codes) if kind else None
        cells, unit = self.columns[name].cells, self.units.get(name, "")
        column = _read(name, cells, self.options, spec, unit=unit, missing_codes=missing_codes)
        if column.strange.any() and not len(column.present):
            raise UserError("No value of {column} can be read as that kind, so it stays as it was.", column=name)
        return replace(self, columns=self.columns | {name: column})


def read_table(source: Source, options: ReadOptions | None = None) -> Table:
    """Read CSV, TSV, TXT, XLSX, XLS, Parquet or an HTML or XML export, known by its content.

    >>> table = read_table("花名册\\n编号,期限\\n001,1年6个月\\n002,不详\\n合计,18".encode("gb18030"))
    >>> table.frame.to_dict("list")
    {'编号': ['001', '002'], '期限': [18.0, nan]}
    >>> [row.text for row in table.set_aside]
    ['花名册', '合计 18']
    """
    return read_tables([("", source)], options)


@within_memory()
def read_tables(files: Sequence[tuple[str, Source]], options: ReadOptions | None = None) -> Table:
    """Read named files as one table. If there are several, `Table.source` is the column that names each row's.

    >>> table = read_tables([("东河.csv", b"id,age\\n1,30\\n"), ("城关.csv", b"Age,id\\n41,2\\n")])
    >>> table.frame["age"].tolist(), table.frame[table.source].tolist()
    ([30.0, 41.0], ['东河.csv', '城关.csv'])
    """
    options = options or ReadOptions()
    found = find_tables(files[0][1], options) if len(files) == 1 else find_in_files(files, options)
    layout = _with_choices(combine(found.parts, options.limits), options)

    def read(name: str) -> Column:
        cells, unit = layout.columns[name], layout.units.get(name, "")
        if name == layout.source:
            return read_column(name, cells, ColumnSpec(name, "identifier"))
        if is_measure(unit) and unit != header_unit(name):
            cells = cells.with_unit(unit)
        return _read(name, cells, options, unit=unit)

    notices = [*found.notices, *_set_aside_notices(layout.set_aside), *layout.notices]
    columns = dict(zip(layout.columns, in_parallel(read, layout.columns), strict=True))
    return Table(columns, layout.rows, found.origin, layout.set_aside, notices, options, layout.units, layout.source)


def _set_aside_notices(rows: list[SetAside]) -> list[Message]:
    shown = [Message("row {row} ({reason}): {text}", row=r.row, reason=r.reason, text=r.text[:30]) for r in rows[:20]]
    notice = Message("Rows set aside because they are not records ({count:,}): {rows}", count=len(rows), rows=shown)
    return [notice] if rows else []


def _with_choices(layout: Layout, options: ReadOptions) -> Layout:
    """Each column that the user chose takes the wanted name. One that had that name gives way."""
    for wanted, chosen in options.columns.items():
        header = find_column(chosen, layout.columns)
        rivals = [name for name, cells in layout.columns.items() if wanted in (name, cells.look.repeats)]
        names = {name: name for name in layout.columns} | {header: wanted}
        if header != wanted and wanted in names:
            names[wanted] = distinct_names([*layout.columns, wanted], [])[-1]
        columns = {
            names[name]: replace(cells, look=replace(cells.look, repeats="")) if name in rivals else cells
            for name, cells in layout.columns.items()
        }
        units = {header: header_unit(header)} | layout.units
        layout = replace(layout, columns=columns, units={names[name]: unit for name, unit in units.items() if unit})
    return layout


def _read(
    name: str,
    cells: Cells,
    options: ReadOptions,
    spec: ColumnSpec | None = None,
    *,
    unit: str,
    missing_codes: tuple[str, ...] = (),
) -> Column:
    """Dates that read two ways stay text until the user says which way, and are then written year first."""
    column = read_column(name, cells, spec, unit=unit, missing_codes=missing_codes, date_order=options.date_order)
    if column.spec.kind == "date" and options.date_order:
        unsettled = matches(cells.tidied, r"^\d\d?\D") & ~np.isnan(column.values)
        spelled = pa.array([iso_date(days).replace("T", " ") for days in column.values[unsettled]], pa.string())
        return read_column(name, cells.retyped(pc.replace_with_mask(cells.texts, unsettled, spelled)), column.spec)
    if not column.ambiguous_date:
        return column
    text = read_column(name, cells, replace(column.spec, kind="text"))
    text.ambiguous_date = column.ambiguous_date
    return text
