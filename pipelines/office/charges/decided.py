"""The office's decided cases: those kept from files, and the records whose conclusion is final."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from pipelines.charges.cases import Cases
from pipelines.charges.law.names import charges_in
from pipelines.errors import UserError
from pipelines.office import records
from pipelines.office.access import Office
from pipelines.office.store.rows import as_list, id_of


class DecidedCase(NamedTuple):
    """``source`` is a file's name with the case's ``row``, or a record's name with row 0."""

    source: str
    row: int
    charges: tuple[str, ...]
    facts: str
    synthetic: bool = False


def from_file(cases: Cases, source: str) -> list[DecidedCase]:
    """A file's cases."""
    rows = zip(cases.rows, cases.labels, cases.texts, strict=True)
    return [DecidedCase(source, *case, cases.synthetic) for case in rows]


def as_cases(decided: Iterable[DecidedCase]) -> Cases:
    """Cases to train on or to search."""
    listed = list(decided)
    texts, labels = [case.facts for case in listed], [case.charges for case in listed]
    return Cases(texts, labels, [case.row for case in listed], any(case.synthetic for case in listed))


def keep(office: Office, cases: Cases, source: str) -> None:
    """Keep a file's cases for the account's unit. A case that is kept already takes the new charges."""
    if cases.synthetic:
        raise UserError("These cases are synthetic, so they are not kept among the office's decided cases.")
    unit = office.account.unit
    with office.writing() as database:
        database.executemany(
            "INSERT OR REPLACE INTO decided_cases VALUES (?, ?, ?, ?, ?, ?)",
            (
                (id_of(unit, c.facts), unit, source, c.row, as_list(c.charges), c.facts)
                for c in from_file(cases, source)
            ),
        )
        office.log("changed", "charges", count=len(cases))


def sources(office: Office) -> dict[str, int]:
    """The files that cases are kept from, and how many from each."""
    with office.reading() as database:
        return dict(database.execute(f"SELECT source, count(*) FROM decided_cases WHERE {office.scope()} GROUP BY 1"))


def forget(office: Office, source: str) -> None:
    """Remove the cases kept from one file. Models that learned from them stay."""
    with office.writing() as database:
        database.execute(f"DELETE FROM decided_cases WHERE source = ? AND {office.scope()}", (source,))
        office.log("deleted", "charges", count=database.changes())
    office.workspace.scrub()


def kept(office: Office) -> list[DecidedCase]:
    """All that the account sees: first the files' cases, then the records'."""
    with office.reading() as database:
        query = f"SELECT source, row, charges, facts FROM decided_cases WHERE {office.scope()} ORDER BY source, row"
        from_files = [DecidedCase(s, row, tuple(json.loads(c)), facts) for s, row, c, facts in database.execute(query)]
        noted = records.select(office, "r.job = 'charges' AND r.details ->> 'is_decided'")
    return from_files + [DecidedCase(r.title, 0, charges_in(r.final or ""), r.details["text"]) for r in noted]
