"""The ``info()``-style summary of a table."""

from dataclasses import dataclass

import numpy as np

from pipelines.i18n import _, join
from pipelines.tables.column import Column
from pipelines.tables.dates import iso_date
from pipelines.tables.fields import label
from pipelines.tables.kinds import KINDS, Kind
from pipelines.tables.table import Table


@dataclass(frozen=True)
class ColumnInfo:
    """One line of the summary. ``min`` and ``max`` are given for numbers and, as ISO text, for dates."""

    name: str
    kind: Kind
    unit: str
    filled: int
    missing: int
    distinct: int
    min: float | str | None
    max: float | str | None
    examples: list[str]
    memory: int

    @property
    def missing_share(self) -> float:
        """The share of rows with no value."""
        return self.missing / (self.filled + self.missing)


def describe(table: Table) -> list[ColumnInfo]:
    """Summarise every column."""
    return [_describe(column) for column in table.columns.values()]


def summary_rows(columns: list[ColumnInfo]) -> list[dict[str, str]]:
    """The summary as text under translated headings. Pinyin codes are given their meaning."""
    return [
        {
            _("Column"): c.name if label(c.name) == c.name else f"{c.name} {label(c.name)}",
            _("Kind"): f"{KINDS[c.kind]} ({c.unit})" if c.unit else str(KINDS[c.kind]),
            _("Filled"): f"{c.filled:,}",
            _("Missing"): f"{c.missing:,}",
            _("% missing"): f"{c.missing_share:.1%}",
            _("Distinct"): f"{c.distinct:,}",
            _("Examples"): join(c.examples),
            _("Memory"): f"{c.memory / 1024:,.1f} KB",
        }
        for c in columns
    ]


def _describe(column: Column) -> ColumnInfo:
    cells, spec, present = column.cells, column.spec, column.present
    counts = np.where(np.isnan(column.values), 0, cells.counts)
    ends: list[float | str | None] = [None, None]
    if len(present) and spec.kind == "number":
        ends = [int(v) if v.is_integer() and abs(v) < 1e15 else float(v) for v in (present.min(), present.max())]
    elif len(present) and spec.kind == "date":
        ends = [iso_date(present.min()), iso_date(present.max())]
    commonest = np.argsort(-counts[:1000], kind="stable")[:3]
    filled = int(counts.sum())
    return ColumnInfo(
        name=spec.name,
        kind=spec.kind,
        unit=spec.unit,
        filled=filled,
        missing=len(cells.codes) - filled,
        distinct=column.distinct,
        min=ends[0],
        max=ends[1],
        examples=[text[:24] for text in cells.tidied.take(commonest[counts[commonest] > 0]).to_pylist()],
        memory=cells.codes.nbytes + cells.texts.nbytes + column.values.nbytes,
    )
