"""Who a roster's rows are: their IDs, names and units."""

import datetime as dt
import re
from dataclasses import dataclass

import numpy as np
from dateutil.relativedelta import relativedelta

from pipelines.imputation.outcomes import names_outcome
from pipelines.office.people import Mention, stored_number
from pipelines.office.store.rows import folded
from pipelines.office.work import Upload
from pipelines.risk.preparing.identity import id_columns, name_column, own_ids, texts_at
from pipelines.risk.preparing.outcome import likely_target
from pipelines.tables import Table
from pipelines.tables.categories import find_answer
from pipelines.tables.cells import Integers, matches
from pipelines.tables.column import Column
from pipelines.tables.fields import header_words

_MONTH = re.compile(r"(?<!\d)(20\d\d)[年.\-_]?(1[0-2]|0[1-9]|(?<=\D)[1-9](?![\d季]))(?:[月.\-_]?([0-3]?\d))?(?!\d)")
_UNIT_HEADERS = (r"司法所(名称)?$|(justice|township)office$", r"^(所属|管辖|受委托)(单位|乡镇|街道)$|^(unit|office)$")


@dataclass(frozen=True)
class Roster:
    """An upload with the columns that say who each row is. Any of them may be absent."""

    upload: Upload
    numbers: list[Column]
    name: Column | None
    unit: Column | None

    @classmethod
    def of(cls, upload: Upload) -> "Roster":
        """Find the columns, once for each upload."""

        def find() -> Roster:
            table = upload.table
            columns = {header_words(name).replace(" ", ""): column for name, column in table.columns.items()}
            units = (c for pattern in _UNIT_HEADERS for words, c in columns.items() if re.search(pattern, words))
            return cls(upload, id_columns(table), name_column(table), next(units, _sheet_units(table)))

        return upload.cached("roster", find)

    def mentions(self, positions: Integers) -> list[Mention]:
        """Some rows' people. Without an ID, a person is known only as this row of this sheet of these very files."""
        table, digest = self.upload.table, self.upload.digest
        sheets = table.columns.get(table.source or "")
        texts = (texts_at(column, positions) for column in (self.name, self.unit, sheets))
        rows = zip(own_ids(self.numbers, positions), *texts, table.rows[positions].tolist(), strict=True)
        return [
            Mention(ids[0] if ids else "", name, unit, f"{digest} {sheet} {row} {folded(name)}", ids[1:])
            for ids, name, unit, sheet, row in rows
        ]

    @property
    def day(self) -> dt.date:
        """The date that its title or its file's name gives, if that is in an earlier month. Otherwise today."""
        table, today = self.upload.table, dt.date.today()
        titles = [row.text for row in table.set_aside if row.row < table.rows[0]]
        found = next(filter(None, map(_MONTH.search, [*titles, *self.upload.names])), None)
        if found is None or (first := dt.date(int(found[1]), int(found[2]), 1)) >= today.replace(day=1):
            return today
        return first + relativedelta(day=int(found[3] or 1) or 1)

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

    def positions_of(self, numbers: set[str], aliases: set[str]) -> Integers:
        """The rows that could be some people, given what `people.mentioning` says of them."""
        everyone = np.arange(len(self.upload.table))

        def stored() -> list[tuple[str, ...]]:
            return [tuple(map(stored_number, ids)) or ("",) for ids in own_ids(self.numbers, everyone)]

        found = np.array([not numbers.isdisjoint(ids) for ids in self.upload.cached("numbers", stored)], bool)
        if aliases:
            keys = self.upload.cached("aliases", lambda: [mention.aliases for mention in self.mentions(everyone)])
            found |= [not aliases.isdisjoint(own) for own in keys]
        return np.flatnonzero(found)


def _sheet_units(table: Table) -> Column | None:
    """The column that names each row's sheet, if every sheet is named after a township or its office."""
    column = table.columns.get(table.source or "")
    is_township = column and matches(column.cells.tidied, "(所|镇|乡|街道)$")[column.cells.counts > 0].all()
    return column if is_township else None
