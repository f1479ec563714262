"""Who a roster's rows are: their IDs, names and units."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from pipelines.imputation.outcomes import names_outcome
from pipelines.office.people import Mention, stored_number
from pipelines.office.store.rows import folded
from pipelines.office.work import Upload
from pipelines.risk.preparing.outcome import likely_target
from pipelines.risk.preparing.people import names_people
from pipelines.tables import Table
from pipelines.tables.categories import find_answer
from pipelines.tables.cells import Integers, matches
from pipelines.tables.checks import identifies_people
from pipelines.tables.column import Column
from pipelines.tables.fields import header_words

_NOT_THE_PERSON = re.compile(r"案件|文书|评估|记录|保证人|监护人|联系人|^(case|record|row|assessment)")
_UNIT_HEADERS = (r"司法所(名称)?$|(justice|township)office$", r"^(所属|管辖|受委托)(单位|乡镇|街道)$|^(unit|office)$")


@dataclass(frozen=True)
class Roster:
    """An upload with the columns that say who each row is. Any of them may be absent."""

    upload: Upload
    number: Column | None
    name: Column | None
    unit: Column | None

    @classmethod
    def of(cls, upload: Upload) -> "Roster":
        """Find the columns, once for each upload."""

        def find() -> Roster:
            columns = {header_words(name).replace(" ", ""): column for name, column in upload.table.columns.items()}
            numbers = (c for words, c in columns.items() if not _NOT_THE_PERSON.search(words) and _is_own_id(c))
            names = (c for c in columns.values() if names_people(c.spec.name))
            units = (c for pattern in _UNIT_HEADERS for words, c in columns.items() if re.search(pattern, words))
            return cls(upload, next(numbers, None), next(names, None), next(units, _sheet_units(upload.table)))

        return upload.cached("roster", find)

    def mentions(self, positions: Integers) -> list[Mention]:
        """Some rows' people. Without an ID, a person is known only as this row of these very files."""
        numbers, names, units = (_texts(column, positions) for column in (self.number, self.name, self.unit))
        digest, rows = self.upload.digest, self.upload.table.rows[positions].tolist()
        return [
            Mention(number, name, unit, f"{digest} {row} {folded(name)}")
            for number, name, unit, row in zip(numbers, names, units, rows, strict=True)
        ]

    @property
    def outcome(self) -> str | None:
        """The column that says who has reoffended, if there is one."""
        specs = self.upload.table.specs
        return likely_target([s.name for s in specs if s.kind == "category" and names_outcome(s.name)])

    def with_outcome(self) -> Integers:
        """The rows that say yes in that column. A code such as 1 could mean either, so it is not taken."""
        if self.outcome is None:
            return np.empty(0, int)
        answers = self.upload.table.frame[self.outcome]
        return np.flatnonzero(answers == find_answer("yes", answers.cat.categories.tolist()))

    def positions_of(self, numbers: Collection[str], *, or_none: bool) -> Integers:
        """The rows that have one of some IDs, as the workspace keeps them, and with ``or_none`` those with no ID."""
        if self.number is None:
            return np.arange(len(self.upload.table) if or_none else 0)
        cells = self.number.cells
        stored = self.upload.cached("numbers", lambda: list(map(stored_number, cells.tidied.to_pylist())))
        wanted = np.array([number in numbers for number in stored], bool).take(cells.codes)
        return np.flatnonzero(np.where(self.number.missing, or_none, wanted))


def _sheet_units(table: Table) -> Column | None:
    """The column that names each row's sheet, if every sheet is named after a township or its office."""
    column = table.columns.get(table.source or "")
    is_township = column and matches(column.cells.tidied, "(所|镇|乡|街道)$")[column.cells.counts > 0].all()
    return column if is_township else None


def _is_own_id(column: Column) -> bool:
    """1, 2, 3 down the page are row numbers, whatever their header says."""
    first = _texts(column, np.arange(min(len(column.cells.codes), 20)))
    return identifies_people(column) and first != [str(number) for number in range(1, len(first) + 1)]


def _texts(column: Column | None, positions: Integers) -> list[str]:
    if column is None:
        return [""] * len(positions)
    codes = column.cells.codes[positions]
    texts, blanks = column.cells.tidied.take(codes).to_pylist(), np.isnan(column.values[codes]).tolist()
    return ["" if is_blank else text for text, is_blank in zip(texts, blanks, strict=True)]
