"""Parquet files to a grid of text."""

from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet

from pipelines.errors import UserError
from pipelines.tables.cells import Cells, Grid
from pipelines.tables.options import ReadOptions


def read_parquet(file: BinaryIO, options: ReadOptions) -> Grid:
    """Read every column as text, under its name."""
    try:
        about = pyarrow.parquet.read_metadata(file)
        options.limits.check_shape(about.num_rows, about.num_columns)
        unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        options.limits.check_unpacked(unpacked, file.seek(0, 2))
        parquet = pyarrow.parquet.ParquetFile(file, read_dictionary=about.schema.names)
        columns = [
            _under(name, parquet.read([name]).column(0))
            for name in parquet.schema_arrow.names
            if not name.startswith("__index_level_")
        ]
    except (pa.ArrowException, OSError) as error:
        raise UserError("The Parquet file is damaged or has nested columns. Export it as CSV.") from error
    return Grid(columns, "parquet", has_names=True)


def _under(name: str, column: pa.ChunkedArray) -> Cells:
    body = Cells.from_arrow(column).to_arrow().cast(pa.dictionary(pa.int32(), pa.string()))
    return Cells.from_arrow(pa.chunked_array([pa.array([name]).dictionary_encode(), body]))
