"""Columns of cells as pandas holds them, each with the look that an export gives back to it."""

from dataclasses import replace
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.tables.cells import Cells, Look


class RawArray(pd.arrays.ArrowExtensionArray):
    """Cells as typed. Selecting, sorting and copying keep ``look``, which no value depends on."""

    look = Look()

    @classmethod
    def of(cls, cells: Cells) -> Self:
        """The cells, without a copy."""
        array = cls(cells.to_arrow())
        array.look = cells.look
        return array

    def view(self, dtype: Any = None) -> Any:
        """The same cells, as pandas takes them for a shallow copy."""
        return self._with_look(super().view(dtype))

    def _from_pyarrow_array(self, values: Any) -> Any:
        return self._with_look(super()._from_pyarrow_array(values))

    def _with_look(self, array: Any) -> Any:
        array.look = self.look
        return array


def look_of(series: pd.Series) -> Look:
    """How a column looked in its file."""
    return series.array.look if isinstance(series.array, RawArray) else Look()


def to_arrow(series: pd.Series) -> pa.Array:
    """Any column as one Arrow array, with moments as ISO text."""
    try:
        array = pa.array(series, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # a column of mixed types
        array = pa.array(series.astype("str"), from_pandas=True)
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if pa.types.is_timestamp(array.type):
        return pc.replace_substring(array.cast(pa.timestamp("s"), safe=False).cast(pa.string()), " 00:00:00", "")
    return array


def export_cells(series: pd.Series) -> Cells:
    """Any column as the text that a table shows for it. A list is joined with semicolons."""
    array = to_arrow(series)
    if pa.types.is_list(array.type):
        array = pc.binary_join(array.cast(pa.list_(pa.string())), "; ")
    cells = replace(Cells.from_arrow(array), look=look_of(series))
    return cells.compact() if len(cells.texts) > 2 * len(cells.codes) else cells
