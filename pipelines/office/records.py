"""Records: a person's assessment, a drill's evaluation or a case's note, each with its model and its decisions."""

import datetime as dt
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from apsw import Connection

from pipelines.errors import UserError
from pipelines.office import models, units
from pipelines.office.access import Office
from pipelines.office.decisions import Decision
from pipelines.office.people import drop_unmentioned, require_own
from pipelines.office.store.rows import as_list, new_id, now, search_key
from pipelines.office.store.standing import settle
from pipelines.storage.jobs import Job
from pipelines.storage.model_file import SavedModel

_BATCH = 5000
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_DECISION = "d.computed, d.override, d.reason, d.direction, d.author, d.made_at"
_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


@dataclass(frozen=True, kw_only=True, slots=True)
class Record:
    """``result`` is what the model computed, or None if it gave none. ``basis`` says why, a line for each reason.

    ``details`` is the job's own JSON: all that it needs, with the model, to open the record as it was made.
    It is empty in a record from format 1. ``decision`` is the one that stands, and is never given when saving.
    """

    id: str
    job: Job
    name: str
    day: dt.date
    model: str
    result: str | None
    score: float | None = None
    unit: str = ""
    plan: str = ""
    person: str | None = None
    number: str = ""
    author: str = ""
    basis: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    saved_at: str = ""
    decision: Decision | None = None

    @property
    def title(self) -> str:
        """What it is about: an ID and a name, or a name."""
        return f"{self.number} {self.name}".strip()

    @property
    def override(self) -> str | None:
        """The result that stands in place of the computed one, if any."""
        chosen = self.decision.override if self.decision else None
        return None if chosen == self.result else chosen

    @property
    def final(self) -> str | None:
        """The result that counts."""
        return self.override or self.result

    @property
    def awaits_confirmation(self) -> bool:
        """Whether its override was made against another computed result."""
        return self.decision is not None and self.decision.awaits_confirmation(self.result)


def save(office: Office, model: SavedModel, records: Iterable[Record]) -> int:
    """Save records together with their model, and count them. One with a saved ID corrects it; decisions stay."""
    records, count, last = iter(records), 0, ""
    with office.writing() as database:
        models.keep(office, model)
        while batch := list(islice(records, _BATCH)):
            _write(office, database, model, batch)
            count, last = count + len(batch), batch[-1].id
        office.log("changed", model.job, last if count == 1 else "", count)
    return count


def _write(office: Office, database: Connection, model: SavedModel, batch: list[Record]) -> None:
    if any((record.model, record.job) != (model.version, model.job) for record in batch):
        raise ValueError("A record must be saved with the model that it cites.")
    if not all(record.title for record in batch):
        raise UserError("Enter a name first, so that the record can be found again.")
    ids, people, saved_at = as_list(record.id for record in batch), as_list(r.person for r in batch), now()
    require_own(office, (record.person for record in batch))
    # An assessment goes with its person, who may have been moved here since it was saved.
    others = f"SELECT unit FROM records WHERE id {_IN_LIST} AND coalesce(person NOT {_IN_LIST}, 1)"
    for (unit,) in list(database.execute(others, (ids, people))):
        office.require_unit(unit)
    units.register(office, (record.unit for record in batch))
    database.executemany(
        """INSERT INTO records (id, job, person, number, name, unit, plan, day, saved_at, author, model, result, final,
            score, search_key, basis, details)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?12, ?13, ?14, ?15, ?16)
        ON CONFLICT DO UPDATE SET number = ?4, name = ?5, unit = ?6, plan = ?7, day = ?8,
            author = iif(?17, ?10, author), model = ?11, result = ?12, final = ?12, score = ?13,
            search_key = ?14, basis = ?15, details = ?16""",
        (
            (r.id, r.job, r.person, r.number, r.name.strip(), r.unit, r.plan, str(r.day), saved_at,
             office.author(r.author), r.model, r.result, r.score, search_key(r.number + r.name, r.plan),
             r.basis, _dumps(r.details), bool(r.author))
            for r in batch
        ),
    )  # fmt: skip
    decided = f"""SELECT coalesce(person, record) FROM decisions CROSS JOIN records ON records.id = record
        WHERE record {_IN_LIST} OR person {_IN_LIST}"""
    settle(database, {subject for (subject,) in database.execute(decided, (ids, people))})


def decide(office: Office, record_id: str, decision: Decision) -> None:
    """Supersede the decision that stands for a record; both remain. The same decision again changes nothing."""
    with office.writing() as database:
        record = _required(office, record_id)
        require_own(office, [record.person])
        standing = record.decision or Decision(record.result, None)
        same = (standing.override, standing.reason) == (decision.override, decision.reason)
        if same and (decision.override is None or standing.computed == decision.computed):
            return
        # A clock that was set back must not put a decision before the one that it supersedes.
        made = replace(decision, author=office.author(decision.author), made_at=max(now(), standing.made_at))
        database.execute(
            "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (new_id(), record_id, made.made_at, made.author, made.computed, made.override, made.direction, made.reason),
        )
        settle(database, [record.person or record_id])
        office.log("changed", "decision", record_id)


def select(
    office: Office, condition: str = "1", values: Sequence[Any] = (), *, order: str = "r.day, r.saved_at"
) -> list[Record]:
    """The records, ``r``, that the account sees and that meet a condition. Only ``values`` may hold users' text."""
    with office.reading() as database:
        rows = database.execute(
            f"""SELECT r.id, r.job, r.name, r.day, r.model, r.result, r.score, r.unit, r.plan, r.person, r.number,
                r.author, r.basis, r.details, r.saved_at, {_DECISION}
            FROM records r LEFT JOIN decisions d ON d.id = r.decision
            WHERE {office.scope("+r.unit")} AND ({condition}) ORDER BY {order}""",
            values,
        )
        return list(map(_record, rows))


def _record(row: Sequence[Any]) -> Record:
    own = dict(zip(Record.__dataclass_fields__, row[:15], strict=False))
    own.update(day=dt.date.fromisoformat(own["day"]), details=json.loads(own["details"]))
    return Record(**own, decision=Decision(*row[15:]) if row[-1] is not None else None)


def record(office: Office, record_id: str) -> Record | None:
    """One record, if it is there and the account sees it."""
    return next(iter(select(office, "r.id = ?", (record_id,))), None)


def _required(office: Office, record_id: str) -> Record:
    if found := record(office, record_id):
        return found
    raise UserError("That item has been deleted from the workspace.")


def open_record(office: Office, record_id: str) -> Record:
    """One record, for someone to read. The audit log tells of it."""
    found = _required(office, record_id)
    office.log("viewed", found.job, record_id)
    return found


def history(office: Office, of: Record) -> list[Record]:
    """All of a person's assessments, or a unit's records of the same plan or name, earliest first."""
    if of.person:
        return select(office, "r.person = ?", (of.person,))
    column, value = ("plan", of.plan) if of.plan else ("name", of.name)
    return select(office, f"r.job = ? AND r.unit = ? AND r.{column} = ?", (of.job, of.unit, value))


def decisions_of(office: Office, record_ids: Iterable[str]) -> dict[str, list[Decision]]:
    """Every decision that was made on each of some records, earliest first."""
    found: dict[str, list[Decision]] = {}
    with office.reading() as database:
        query = f"""SELECT record, {_DECISION} FROM decisions d JOIN records r ON r.id = record
            WHERE record {_IN_LIST} AND {office.scope("+r.unit")} ORDER BY made_at, d.rowid"""
        for record_id, *decision in database.execute(query, (as_list(record_ids),)):
            found.setdefault(record_id, []).append(Decision(*decision))
    return found


def inheriting(office: Office, record_ids: Iterable[str]) -> list[Record]:
    """The other records in which an override that was made on one of these stands."""
    made = f"SELECT id FROM decisions WHERE record {_IN_LIST} AND override IS NOT NULL"
    return select(office, f"r.decision IN ({made}) AND r.id NOT {_IN_LIST}", [as_list(record_ids)] * 2)


def standing_decisions(office: Office, person_id: str | None = None) -> dict[str, Decision]:
    """The latest decision for each person who has one, or for one person."""
    # Few records have a decision, so for everyone it is quickest to start from the decisions.
    tables, chosen = ("decisions d CROSS JOIN records r", "? IS NULL")
    if person_id:
        tables, chosen = ("records r CROSS JOIN decisions d", "person = ?")
    with office.reading() as database:
        rows = database.execute(
            f"""SELECT person, {_DECISION} FROM {tables} ON r.id = d.record JOIN people ON people.id = person
            WHERE {chosen} AND {office.scope("+people.unit")} ORDER BY r.day, made_at, d.rowid""",
            (person_id,),
        )
        return {person: Decision(*decision) for person, *decision in rows}


def delete(office: Office, record_ids: Sequence[str]) -> None:
    """Remove records with their decisions and actions, leaving no trace of them on the disk."""
    with office.writing() as database:
        query = f"DELETE FROM records WHERE id {_IN_LIST} AND {office.scope('+unit')} RETURNING id, job, person"
        deleted = database.execute(query, (as_list(record_ids),)).fetchall()
        people = {str(person) for _id, _job, person in deleted if person}
        require_own(office, people)
        settle(database, people)
        drop_unmentioned(database, people)
        for record_id, job, _person in deleted:
            office.log("deleted", str(job), str(record_id))
    office.workspace.scrub()
