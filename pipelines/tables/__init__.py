"""File to typed table, its summary, and exports. `frames` and `write` need pandas; reading does not."""

from pipelines.tables.column import ColumnSpec
from pipelines.tables.info import ColumnInfo, describe
from pipelines.tables.options import Limits, ReadOptions
from pipelines.tables.table import Table, read_table

__all__ = ["ColumnInfo", "ColumnSpec", "Limits", "ReadOptions", "Table", "describe", "read_table"]
