"""What a user may tell the reader, and the limits it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pipelines.errors import UserError

DateOrder = Literal["day-first", "month-first", "year-first"]


@dataclass(frozen=True)
class Limits:
    """The largest input that is read. The defaults fit several million people."""

    megabytes: int = 1024
    unpacked_megabytes: int = 2048
    rows: int = 5_000_000
    columns: int = 2000
    cells: int = 120_000_000
    characters: int = 200_000

    def check_shape(self, rows: int, columns: int) -> None:
        """Refuse a table that is too long or too wide."""
        if columns > self.columns:
            raise UserError(
                "The table has more than {limit:,} columns. Delete the ones you do not need.",
                limit=self.columns,
            )
        self.check_cells(rows * columns, rows)

    def check_cells(self, cells: int, rows: int = 0) -> None:
        """Refuse a table that is too large, as soon as that many cells have been seen."""
        if rows > self.rows or cells > self.cells:
            raise UserError(
                "The table has more than {rows:,} rows or {cells:,} cells. Split it into smaller files.",
                rows=self.rows,
                cells=self.cells,
            )

    def check_spread(self, spanned: int, filled: int) -> None:
        """Refuse a few cells that span a vast, nearly empty table."""
        if spanned > 2**20 + 50 * filled:
            raise UserError("The cells are scattered over a huge area. Copy the table alone into a new file.")

    def check_unpacked(self, unpacked: int, packed: int) -> None:
        """Refuse a compressed file that unpacks to too much, or to far more than real tables do."""
        if unpacked > min(self.unpacked_megabytes * 2**20, 64 * 2**20 + 100 * packed):
            raise UserError(
                "The file unpacks to {size:,} MB, which is past the limit. Split it into smaller files.",
                size=unpacked // 2**20,
            )


@dataclass(frozen=True)
class ReadOptions:
    """Choices that override the reader's own. ``header_row`` counts from 1; 0 means there is none.

    ``sheet`` names one sheet, and ``sheets`` several to read as one table. ``columns`` maps a wanted
    column to the header that holds it in this file.
    """

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    date_order: DateOrder | None = None
    limits: Limits = Limits()
    sheets: Sequence[str] = ()
    columns: dict[str, str] = field(default_factory=dict, hash=False)
    skip_hidden_rows: bool = False
