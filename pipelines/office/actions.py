"""What is to be improved after a drill, followed until it is done."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.office import records
from pipelines.office.access import Office
from pipelines.office.store.rows import as_list, new_id

Status = Literal["open", "doing", "done"]
STATUSES: dict[Status, Message] = {
    "open": Message("not started"),
    "doing": Message("under way"),
    "done": Message("done"),
}


@dataclass(frozen=True, kw_only=True)
class Action:
    """``record``, and its ``drill``'s name and ``unit``, are filled in when the action is read."""

    action: str
    problem: str = ""
    owner: str = ""
    deadline: dt.date | None = None
    status: Status = "open"
    id: str = field(default_factory=new_id)
    record: str = ""
    drill: str = ""
    unit: str = ""

    @property
    def is_overdue(self) -> bool:
        """Whether its deadline has passed while it is not done."""
        return self.status != "done" and self.deadline is not None and self.deadline < dt.date.today()


def set_actions(office: Office, record_id: str, wanted: Sequence[Action]) -> None:
    """Make these a record's actions. One that it already has, by ID, keeps its progress."""
    with office.writing() as database:
        if records.record(office, record_id) is None:
            raise UserError("That item has been deleted from the workspace.")
        database.execute(
            "DELETE FROM actions WHERE record = ? AND id NOT IN (SELECT value FROM json_each(?))",
            (record_id, as_list(action.id for action in wanted)),
        )
        database.executemany(
            """INSERT INTO actions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
            ON CONFLICT DO UPDATE SET problem = ?3, action = ?4, owner = ?5, deadline = ?6 WHERE record = ?2""",
            [
                (a.id, record_id, a.problem, a.action, a.owner, str(a.deadline) if a.deadline else None, a.status)
                for a in wanted
            ],
        )


def actions(office: Office, record_ids: Iterable[str] | None = None) -> list[Action]:
    """Some records' actions in their own order, or else all: unfinished ones first, by deadline."""
    chosen, order = "? IS NULL", "status = 'done', deadline IS NULL, deadline, a.rowid"
    if record_ids is not None:
        chosen, order = "record IN (SELECT value FROM json_each(?))", "a.rowid"
    with office.reading() as database:
        rows = database.execute(
            f"""SELECT action, problem, owner, deadline, status, a.id, record, r.name, r.unit
            FROM actions a CROSS JOIN records r ON r.id = record
            WHERE {chosen} AND {office.scope("+r.unit")} ORDER BY {order}""",
            (None if record_ids is None else as_list(record_ids),),
        )
        return list(map(_action, rows))


def _action(row: Sequence[Any]) -> Action:
    own = dict(zip(Action.__dataclass_fields__, row, strict=True))
    own["deadline"] = own["deadline"] and dt.date.fromisoformat(own["deadline"])
    return Action(**own)


def set_status(office: Office, action_ids: Sequence[str], status: Status) -> None:
    """Record some actions' progress."""
    with office.writing() as database:
        changed = database.execute(
            f"""UPDATE actions SET status = ? WHERE id IN (SELECT value FROM json_each(?))
            AND EXISTS (SELECT 1 FROM records WHERE id = record AND {office.scope()}) RETURNING record""",
            (status, as_list(action_ids)),
        )
        for (record_id,) in set(changed.fetchall()):
            office.log("changed", "action", str(record_id))
