"""Columns of cells as pandas holds them, each with the look that an export gives back to it."""

from typing import Any, Self

import pandas as pd

from pipelines.tables.cells import Cells, Look


class RawArray(pd.arrays.ArrowExtensionArray):
    """Cells as typed. Selecting, sorting and copying keep ``look``; how a value is read never depends on it."""

    look = Look()

    @classmethod
    def of(cls, cells: Cells) -> Self:
        """The cells, without a copy."""
        array = cls(cells.to_arrow())
        array.look = cells.look
        return array

    def _from_pyarrow_array(self, values: Any) -> Self:
        array = super()._from_pyarrow_array(values)
        array.look = self.look
        return array


def look_of(series: pd.Series) -> Look:
    """How a column looked in its file."""
    return series.array.look if isinstance(series.array, RawArray) else Look()
