"""How a column is read, which a model keeps from training."""

from dataclasses import dataclass

import numpy as np

from pipelines.tables.cells import Floats, Mask
from pipelines.tables.kinds import Kind


@dataclass(frozen=True)
class ColumnSpec:
    """How to read a column. A model keeps these, so a new file is read as its training file was.

    ``parts`` are the single values of a column with several in a cell. ``seen`` is the lowest and
    highest number. ``coverage`` is the share of training values among ``categories``.
    """

    name: str
    kind: Kind
    unit: str = ""
    categories: tuple[str, ...] = ()
    ordered: bool = False
    parts: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()
    seen: tuple[float, float] | None = None
    coverage: float = 1.0

    @property
    def is_fraction(self) -> bool:
        """Whether its numbers look like shares of 1."""
        return self.seen is not None and self.seen[0] >= 0 and self.seen[1] <= 2

    def is_far(self, values: Floats) -> Mask:
        """Which numbers are far outside those seen: by the whole range, or negative where none was."""
        low, high = self.seen or (-np.inf, np.inf)
        margin = max(high - low, 1)
        lowest = max(low - margin, low / 5) if low >= 0 else low - margin
        return (values < lowest) | (values > high + margin) | ((values > 150) & (self.unit == "%") & (high <= 100))


def seen_range(values: Floats) -> tuple[float, float] | None:
    """The lowest and highest number, if there is any."""
    known = values[~np.isnan(values)]
    return (float(known.min()), float(known.max())) if len(known) else None
