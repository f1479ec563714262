"""A roster's answers beside those that an officer typed. A typed answer stays until the roster's own answer changes.

A record's details say ``typed_in`` if an officer made it, and hold as ``listed`` what the roster last said.
"""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from pipelines.office import records
from pipelines.office.access import Office
from pipelines.office.records import Record
from pipelines.office.store.rows import as_list

Answers = dict[str, str]


@dataclass(frozen=True)
class Latest:
    """What a roster needs to know of a person's latest assessment."""

    model: str
    unit: str
    score: float | None
    result: str | None
    details: dict[str, Any]
    is_same_day: bool

    @property
    def was_typed_that_day(self) -> bool:
        """If so, the roster's assessment takes its place, and is still the officer's own."""
        return self.is_same_day and bool(self.details.get("typed_in"))

    def with_typed(self, listed: Answers) -> Answers:
        """The answers that count, given a roster's."""
        typed = self.details.get("answers", {})
        if (before := self.details.get("listed")) is not None:
            return {
                name: typed.get(name, text) if text == before.get(name, "") else text for name, text in listed.items()
            }
        if not self.details.get("typed_in"):
            return listed
        # No roster has listed them before. One of a later day knows better, except where it is blank.
        first, second = (typed, listed) if self.is_same_day else (listed, typed)
        return {name: first.get(name) or second.get(name, "") for name in listed}


def latest_of(
    office: Office, person_ids: Iterable[str], day: dt.date, *, only_typed: bool = False
) -> dict[str, Latest]:
    """Some people's last assessments up to a day, or only those of them that hold typed answers."""
    condition = "details ->> 'typed_in' OR details -> 'listed' IS NOT NULL" if only_typed else "1"
    with office.reading() as database:
        rows = database.execute(
            f"""SELECT person, model, unit, score, result, details, day = ?2 FROM json_each(?1) CROSS JOIN records
            ON records.id = (SELECT id FROM records WHERE person = value AND day <= ?2
                ORDER BY day DESC, saved_at DESC LIMIT 1) WHERE {condition}""",
            (as_list(person_ids), str(day)),
        )
        return {row[0]: Latest(row[1], row[2], row[3], row[4], json.loads(row[5]), bool(row[6])) for row in rows}


def from_roster(record: Record, listed: Answers, last: Latest | None) -> Record:
    """A roster's assessment, remembering what the roster itself said where that differs."""
    if last and last.was_typed_that_day:
        return replace(record, details=record.details | {"typed_in": True, "listed": listed})
    return (
        record if listed == record.details["answers"] else replace(record, details=record.details | {"listed": listed})
    )


def from_officer(office: Office, record: Record) -> Record:
    """A typed assessment, remembering what a roster last said, so that the same roster again does not undo it."""
    earlier = records.select(office, "r.person = ? AND r.day <= ?", (record.person, str(record.day)))
    for details in (one.details for one in reversed(earlier)):
        if "listed" in details or ("answers" in details and not details.get("typed_in")):
            return replace(record, details=record.details | {"listed": details.get("listed", details["answers"])})
    return record
