"""Reading the audit log: who signed in, and who viewed, changed, exported or deleted what."""

import datetime as dt
from dataclasses import dataclass

from pipelines.i18n import Message
from pipelines.office.access import Event, Office

EVENTS: dict[Event, Message] = {
    "signed in": Message("signed in"),
    "refused": Message("was refused"),
    "signed out": Message("signed out"),
    "viewed": Message("viewed"),
    "changed": Message("saved or changed"),
    "exported": Message("exported"),
    "deleted": Message("deleted"),
    "restored": Message("restored"),
}
KINDS = {
    "sign-in": Message("Sign-in"),
    "risk": Message("Assessments"),
    "drills": Message("Drill grades"),
    "charges": Message("Cases"),
    "records": Message("Records"),
    "person": Message("Person"),
    "decision": Message("Decision"),
    "action": Message("Action"),
    "outcome": Message("Outcome"),
    "roster": Message("Roster"),
    "page": Message("Page"),
    "download": Message("Download"),
    "model": Message("Model"),
    "file": Message("Whole file"),
    "setting": Message("Setting"),
    "account": Message("Account"),
    "password": Message("Password"),
    "backup": Message("Backup"),
}


@dataclass(frozen=True)
class LogEntry:
    """``target`` is the name of a record or a person that the reader sees, and otherwise the ID that was logged."""

    at: str
    account: str
    unit: str
    event: Event
    kind: str
    target: str
    count: int


def entries(
    office: Office,
    *,
    account: str = "",
    event: Event | None = None,
    until: dt.date | None = None,
    most: int = 50,
    skip: int = 0,
) -> list[LogEntry]:
    """The log of the accounts in a supervisor's units, newest first."""
    with office.reading("supervise") as database:
        rows = database.execute(
            f"""SELECT at, account, a.unit, event, kind,
                coalesce(trim(r.number || ' ' || r.name), trim(p.number || ' ' || p.name), target), count
            FROM audit a LEFT JOIN records r ON r.id = target AND {office.scope("r.unit")}
                LEFT JOIN people p ON p.id = target AND {office.scope("p.unit")}
            WHERE {office.scope("a.unit")} AND instr(account, ?) AND event = coalesce(?, event) AND at < ?
            ORDER BY at DESC LIMIT ? OFFSET ?""",
            (account.strip(), event, f"{until or dt.date.max}~", most, skip),
        )
        return [LogEntry(*row) for row in rows]
