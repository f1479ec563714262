"""The caseload of one month: how many people each unit has, and who arrived, left, moved level or needs attention."""

from __future__ import annotations

import datetime as dt
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from apsw import Connection
from dateutil.relativedelta import relativedelta

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.office import settings
from pipelines.office.access import Office, within
from pipelines.office.people import Person

Listing = Literal["changed", "arrived", "left", "due", "lacking", "everyone"]
LISTINGS: dict[Listing, Message] = {
    "changed": Message("Level changed"),
    "arrived": Message("Arrived"),
    "left": Message("Left"),
    "due": Message("Due for reassessment"),
    "lacking": Message("Lacking answers"),
    "everyone": Message("Everyone"),
}
IN_LIST = "IN (SELECT value FROM json_each(?))"
PRESENT = "change NOT IN ('left', 'moved out')"
DEFAULT_MONTHS = 3
_INTERVAL = "risk:reassessment months"
_CONDITIONS: dict[Listing, str] = {
    "changed": "change IN ('stayed', 'moved in') AND was_record IS NOT NULL AND level IS NOT was",
    "arrived": "change IN ('arrived', 'moved in')",
    "left": f"NOT {PRESENT}",
    "due": f"{PRESENT} AND coalesce(assessed_on, '') <= :due_before",
    "lacking": f"{PRESENT} AND lacking > 0",
    "everyone": PRESENT,
}


@dataclass(frozen=True)
class UnitRoster:
    """One unit's roster for a month, without its people."""

    id: str
    unit: str
    month: str
    day: str


@dataclass(frozen=True)
class Counts:
    """The people on each list and in each level, and the models that gave those levels."""

    lists: Counter[Listing] = field(default_factory=Counter)
    levels: Counter[str | None] = field(default_factory=Counter)
    models: frozenset[str] = frozenset()

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.lists + other.lists, self.levels + other.levels, self.models | other.models)


@dataclass(frozen=True)
class Caseload:
    """Each unit's roster in ``month``, or its last one before. Those assessed by ``due_before`` are due."""

    month: str
    unit: str
    due_before: dt.date
    rosters: dict[UnitRoster, Counts]

    @property
    def total(self) -> Counts:
        """All its units together."""
        return sum(self.rosters.values(), Counts())

    @property
    def behind(self) -> list[UnitRoster]:
        """The units with people that have no roster for the month."""
        return [one for one, counts in self.rosters.items() if one.month < self.month and counts.lists["everyone"]]


@dataclass(frozen=True)
class Entry:
    """One person on a list. ``record`` is their assessment, and ``was_record`` the one before the roster."""

    person: Person
    change: str
    level: str | None
    was: str | None
    assessed_on: str | None
    record: str | None
    was_record: str | None


def reassessment_months(office: Office) -> int:
    """How long an assessment holds."""
    return int(settings.setting(office, _INTERVAL) or DEFAULT_MONTHS)


def set_reassessment_months(office: Office, months: int) -> None:
    """Change how long an assessment holds, for the supervisor's units."""
    if not 1 <= months <= 60:
        raise UserError("The interval is 1 to 60 months.")
    settings.change_setting(office, _INTERVAL, str(months))


def months(office: Office) -> list[str]:
    """The months that have a roster, latest first."""
    with office.reading() as database:
        query = f"SELECT DISTINCT month FROM rosters WHERE {office.scope()} ORDER BY month DESC"
        return [month for (month,) in database.execute(query)]


def current_rosters(office: Office, month: str = "9999", unit: str = "") -> dict[str, UnitRoster]:
    """Each unit's latest roster up to a month."""
    with office.reading() as database:
        query = f"""SELECT id, unit, max(month), day FROM rosters WHERE month <= ?
            AND {office.scope()} AND {within(unit)} GROUP BY unit ORDER BY unit"""
        return {row[1]: UnitRoster(*row) for row in database.execute(query, (month,))}


def caseload(office: Office, month: str, unit: str = "") -> Caseload:
    """A month as it stood until the next roster came, or for the latest month as it stands today."""
    last_day = dt.date.fromisoformat(f"{month}-01") + relativedelta(day=31)
    as_of = last_day if month < max(months(office), default="") else dt.date.today()
    due_before = as_of - relativedelta(months=reassessment_months(office))
    # No one's records change when a summary is stored, so the workspace's revision stays.
    with office.workspace.transaction(writing=True) as database:
        found = current_rosters(office, month, unit).values()
        summaries = {roster: _summary(database, roster.id) for roster in found}
    office.log("viewed", "roster", month)
    counts = {one: _counts(summary, str(due_before), one.month == month) for one, summary in summaries.items()}
    return Caseload(month, unit, due_before, counts)


def _summary(database: Connection, roster_id: str) -> dict[str, Any]:
    """A roster's counts, which are stored until one of its people changes."""
    if (stored := database.execute("SELECT counts FROM rosters WHERE id = ?", (roster_id,)).get) is None:
        sums = ", ".join(f"'{name}', count(*) FILTER (WHERE {_CONDITIONS[name]})" for name in LISTINGS if name != "due")
        lists = database.execute(f"SELECT json_object({sums}) FROM listings WHERE roster = ?", (roster_id,)).get
        summary = {"lists": json.loads(lists)}
        for column in ("level", "assessed_on", "model"):
            query = f"SELECT {column}, count(*) FROM listings WHERE roster = ? AND {PRESENT} GROUP BY 1"
            summary[column] = database.execute(query, (roster_id,)).fetchall()
        database.execute("UPDATE rosters SET counts = ? WHERE id = ?", (stored := json.dumps(summary), roster_id))
    return json.loads(stored)


def _counts(summary: dict[str, Any], due_before: str, is_this_month: bool) -> Counts:
    lists = Counter(
        summary["lists"] | {"due": sum(n for day, n in summary["assessed_on"] if (day or "") <= due_before)}
    )
    if not is_this_month:  # Those changes were told in their own month.
        lists["arrived"] = lists["left"] = lists["changed"] = 0
    return Counts(lists, Counter(dict(summary["level"])), frozenset(model for model, _n in summary["model"] if model))


def entries(office: Office, month: Caseload, listing: Listing, rows: slice = slice(None)) -> list[Entry]:
    """Some of a list's people: unit by unit, highest score first. Units before the first row are not read."""
    start, stop, _step = rows.indices(month.total.lists[listing])
    found: list[Entry] = []
    with office.reading() as database:
        for roster, counts in month.rosters.items():
            office.require_unit(roster.unit)
            if max(start, 0) < min(stop, size := counts.lists[listing]):
                values = {"roster": roster.id, "due_before": str(month.due_before), "skip": max(start, 0)}
                found += _entries(database, roster, listing, values | {"most": stop - max(start, 0)})
            start, stop = start - size, stop - size
    return found


def _entries(database: Connection, roster: UnitRoster, listing: Listing, values: dict[str, Any]) -> Iterator[Entry]:
    rows = database.execute(
        f"""SELECT id, number, name, change, level, was, assessed_on, record, was_record FROM (
            SELECT * FROM listings WHERE roster = :roster AND {_CONDITIONS[listing]}
            ORDER BY score DESC, person LIMIT :most OFFSET :skip
        ) CROSS JOIN people ON id = person ORDER BY score DESC, person""",
        values,
    )
    return (Entry(Person(row[0], row[1], row[2], roster.unit), *row[3:]) for row in rows)


def stays(office: Office, person_id: str) -> list[tuple[str, str, str]]:
    """A person's first roster, and each since in which they came or went: its day, its unit and the change."""
    with office.reading() as database:
        rows = database.execute(
            f"""SELECT day, unit, change FROM listings CROSS JOIN rosters ON id = roster
            WHERE person = ? AND {office.scope()} ORDER BY day, change DESC""",
            (person_id,),
        )
        return [(day, unit, change) for i, (day, unit, change) in enumerate(rows) if not i or change != "stayed"]
