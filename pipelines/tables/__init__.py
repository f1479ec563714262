"""File to typed table, its summary, and exports."""

from pipelines.tables.info import ColumnInfo, describe
from pipelines.tables.options import Limits, ReadOptions
from pipelines.tables.spec import ColumnSpec
from pipelines.tables.table import Table, read_table, read_tables

__all__ = ["ColumnInfo", "ColumnSpec", "Limits", "ReadOptions", "Table", "describe", "read_table", "read_tables"]
