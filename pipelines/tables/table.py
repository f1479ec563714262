"""A file's records as a typed table, and the one function that reads any supported file."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, BinaryIO

import pyarrow.compute as pc

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.lazy import cached_property
from pipelines.storage.source import Source, open_source
from pipelines.tables.cells import Cells, Grid, Integers, in_parallel
from pipelines.tables.checks import column_notices
from pipelines.tables.column import Column, ColumnSpec, read_column
from pipelines.tables.fields import match_columns
from pipelines.tables.kinds import Kind
from pipelines.tables.layout import SetAside, find_layout
from pipelines.tables.options import ReadOptions

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    """Records read from a file. Both frames are indexed by the file's own row numbers."""

    columns: dict[str, Column]
    rows: Integers
    origin: Grid
    set_aside: list[SetAside]
    layout_notices: list[Message]
    options: ReadOptions
    units: dict[str, str]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def specs(self) -> list[ColumnSpec]:
        """How each column was read."""
        return [column.spec for column in self.columns.values()]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The values: floats, datetimes, categoricals and strings."""
        import pandas as pd

        values = {name: column.to_pandas() for name, column in self.columns.items()}
        return pd.DataFrame(values, index=self.rows, copy=False)

    @cached_property
    def raw(self) -> pd.DataFrame:
        """Every cell as it was typed. This is what models score and what exports keep."""
        import pandas as pd

        values = {n: pd.arrays.ArrowExtensionArray(c.cells.to_arrow()) for n, c in self.columns.items()}
        frame = pd.DataFrame(values, index=self.rows, copy=False)
        frame.attrs = {"date_order": self.options.date_order, "units": self.units}
        return frame

    @cached_property
    def notices(self) -> list[Message]:
        """What the user should know about how the file was read."""
        return self.notices_without(())

    def notices_without(self, names: Collection[str]) -> list[Message]:
        """The notices, except about columns that a model is going to read by its own specs."""
        skipped = set(match_columns(names, self.columns).values())
        columns = [column for name, column in self.columns.items() if name not in skipped]
        found = in_parallel(lambda column: column_notices(column, self.rows), columns)
        return self.layout_notices + [notice for notices in found for notice in notices]

    def head(self, rows: int) -> Table:
        """The first rows, read as the whole table was."""
        columns = {name: replace(c, cells=c.cells.take(slice(rows))) for name, c in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[:rows])

    def corrected(self, name: str, kind: Kind | None = None, missing_codes: tuple[str, ...] = ()) -> Table:
        """The table with one column read as another kind, or with codes such as -9 counted as missing."""
        column = read_column(
            name,
            self.columns[name].cells,
            ColumnSpec(name, kind, missing_codes=missing_codes) if kind else None,
            missing_codes=missing_codes,
            unit=self.units.get(name, ""),
            date_order=self.options.date_order,
        )
        if column.strange.any() and not len(column.present):
            raise UserError("No value of {column} can be read as that kind, so it stays as it was.", column=name)
        return replace(self, columns=self.columns | {name: _undated_if_ambiguous(column)})


def read_table(source: Source, options: ReadOptions | None = None) -> Table:
    """Read CSV, TSV, TXT, XLSX, XLS, Parquet or an HTML export, known by its content.

    >>> table = read_table("花名册\\n编号,期限\\n001,1年6个月\\n002,不详\\n合计,18".encode("gb18030"))
    >>> table.frame.to_dict("list")
    {'编号': ['001', '002'], '期限': [18.0, nan]}
    >>> [row.text for row in table.set_aside]
    ['花名册', '合计 18']
    """
    options = options or ReadOptions()
    with open_source(source, most_megabytes=options.limits.megabytes) as file:
        grid = _read_grid(file, options)
    for cells in grid.columns:
        if (pc.max(pc.binary_length(cells.texts)).as_py() or 0) > options.limits.characters:
            _check_length(cells, options.limits.characters)
    layout = find_layout(grid, options.header_row)

    def read(name: str) -> Column:
        column = read_column(name, layout.columns[name], unit=layout.units.get(name, ""), date_order=options.date_order)
        return _undated_if_ambiguous(column)

    notices = list(layout.notices)
    if layout.set_aside:
        shown = [
            Message("row {row} ({reason}): {text}", row=r.row, reason=r.reason, text=r.text[:30])
            for r in layout.set_aside[:20]
        ]
        notices.insert(
            0,
            Message(
                "Rows set aside because they are not records ({count:,}): {rows}",
                count=len(layout.set_aside),
                rows=shown,
            ),
        )
    if len(grid.sheets) > 1 and options.sheet is None:
        notices.insert(
            0,
            Message(
                "The sheet {name} was read. The workbook's sheets are: {names}",
                name=grid.sheet,
                names=grid.sheets,
            ),
        )
    columns = dict(zip(layout.columns, in_parallel(read, layout.columns), strict=True))
    return Table(
        columns, layout.rows, replace(grid, columns=[], lengths=None), layout.set_aside, notices, options, layout.units
    )


def _read_grid(file: BinaryIO, options: ReadOptions) -> Grid:
    start = file.read(2048)
    file.seek(0)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from pipelines.tables.workbook import read_workbook

        return read_workbook(file, options)
    if start.startswith(b"PAR1"):
        from pipelines.tables.parquet import read_parquet

        return read_parquet(file, options)
    from pipelines.tables.delimited import not_a_table, read_delimited

    if start.startswith((b"%PDF", b"{\\rtf", b"\x89PNG", b"\x1f\x8b", b"\xff\xd8\xff")):
        raise not_a_table()
    if (
        start.lstrip(b"\xef\xbb\xbf \t\r\n")
        .lower()
        .startswith((b"<!doctype", b"<html", b"<table", b"<meta", b"<?xml", b"<head"))
    ):
        from pipelines.tables.web_page import read_web_page

        return read_web_page(file, options)
    return read_delimited(file, options)


def _check_length(cells: Cells, limit: int) -> None:
    too_long = (pc.utf8_length(cells.texts).to_numpy() > limit).take(cells.codes)
    if too_long.any():
        raise UserError(
            "Row {row} has a cell of more than {limit:,} characters. Shorten it.",
            row=too_long.argmax() + 1,
            limit=limit,
        )


def _undated_if_ambiguous(column: Column) -> Column:
    """Dates that read two ways stay text until the user says which way."""
    if not column.ambiguous_date:
        return column
    text = read_column(column.spec.name, column.cells, replace(column.spec, kind="text"))
    text.ambiguous_date = column.ambiguous_date
    return text
