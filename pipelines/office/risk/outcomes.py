"""Outcomes: what happened to a person after they were assessed. With the assessments they check a model."""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import pandas as pd
from dateutil.relativedelta import relativedelta

from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.office import people
from pipelines.office.access import Office, within
from pipelines.office.people import Person
from pipelines.office.store.rows import as_list, folded, id_of, now
from pipelines.risk.model import RiskModel
from pipelines.risk.rules.levels import level_title

Kind = Literal["reoffended", "recalled", "absconded", "completed"]
KINDS: dict[Kind, Message] = {
    "reoffended": Message("Reoffended"),
    "recalled": Message("Recalled to prison"),
    "absconded": Message("Absconded"),
    "completed": Message("Completed the term"),
}
ADVERSE: tuple[Kind, ...] = ("reoffended", "recalled", "absconded")


@dataclass(frozen=True)
class Outcome:
    """One event in one person's life."""

    id: str
    person: Person
    day: dt.date
    kind: Kind
    note: str
    author: str


def record(office: Office, person_id: str, kind: Kind, day: dt.date, note: str = "", author: str = "") -> None:
    """Save an outcome. The same person, kind and day again only corrects its note."""
    if day > dt.date.today():
        raise UserError("{day} is in the future. Check the date.", day=day)
    with office.writing() as database:
        if not people.find(office, [person_id]):
            raise UserError("That item has been deleted from the workspace.")
        database.execute(
            """INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET note = coalesce(nullif(?5, ''), note), saved_at = ?7""",
            (id_of(person_id, day, kind), person_id, str(day), kind, note.strip(), office.author(author), now()),
        )
        office.log("changed", "outcome", person_id)


def record_new(office: Office, person_ids: Iterable[str], day: dt.date, saved_at: str) -> None:
    """Save that some people are marked in a roster as having reoffended, unless that is known already.

    These outcomes share the roster's ``saved_at``, by which they are removed with it.
    """
    with office.writing() as database:
        database.executemany(
            """INSERT INTO outcomes SELECT ?1, ?2, ?3, 'reoffended', ?4, ?5, ?6
            WHERE NOT EXISTS (SELECT 1 FROM outcomes WHERE person = ?2 AND kind = 'reoffended')""",
            (
                (
                    id_of(person, day, "reoffended"),
                    person,
                    str(day),
                    _("Marked in the roster"),
                    office.author(""),
                    saved_at,
                )
                for person in person_ids
            ),
        )


def delete(office: Office, outcome_id: str) -> None:
    """Remove an outcome that was recorded by mistake."""
    with office.writing() as database:
        own = f"EXISTS (SELECT 1 FROM people WHERE people.id = person AND {office.scope()})"
        query = f"DELETE FROM outcomes WHERE id = ? AND {own} RETURNING person"
        for (person_id,) in database.execute(query, (outcome_id,)).fetchall():
            people.drop_unmentioned(database, [str(person_id)])
            office.log("deleted", "outcome", str(person_id))
    office.workspace.scrub()


def recorded(office: Office, *, person_id: str | None = None, month: str = "", unit: str = "") -> list[Outcome]:
    """The outcomes of one person, of one month or of all time, latest first."""
    with office.reading() as database:
        rows = database.execute(
            f"""SELECT o.id, day, kind, note, author, people.* FROM outcomes o CROSS JOIN people ON people.id = person
            WHERE {"person = ?1" if person_id else "?1 IS NULL"} AND day >= ?2 AND day < ?2 || '~'
                AND {office.scope()} AND {within(unit)} ORDER BY day DESC, saved_at DESC""",
            (person_id, month),
        )
        return [Outcome(row[0], Person(*row[5:]), dt.date.fromisoformat(row[1]), *row[2:5]) for row in rows]


def find_people(office: Office, text: str, most: int = 30) -> list[Person]:
    """Those with a record whose ID or name holds ``text``."""
    with office.reading() as database:
        query = f"""SELECT * FROM people WHERE instr(lower(replace(number || name, ' ', '')), ?) AND {office.scope()}
            ORDER BY number LIMIT ?"""
        return [Person(*row) for row in database.execute(query, (folded(text), most))]


@dataclass(frozen=True)
class FollowUp:
    """One row for each person, with the names of its columns for the outcome and the final level."""

    frame: pd.DataFrame
    target: str
    positive: str
    decided: str
    outcomes: int


def follow_up(office: Office, model: RiskModel, kinds: Collection[Kind], months: int | None = None) -> FollowUp:
    """Each person's first assessment that answers the model's questions, and whether an outcome came after it.

    If an officer overrode a level before any outcome, that assessment is taken instead. With ``months``, only people
    assessed so long ago are listed, and only outcomes within that time count.
    """
    events: dict[str, list[str]] = {}
    for outcome in recorded(office):
        if outcome.kind in kinds:
            events.setdefault(outcome.person.id, []).append(str(outcome.day))
    target, decided = " / ".join(str(KINDS[kind]) for kind in KINDS if kind in kinds), _("Final level")
    yes, no, span, rows = _("yes"), _("no"), relativedelta(months=months or 0), []
    for person, own in groupby(_assessments(office, list(model.specs)), lambda row: row[0]):
        first, *later = own
        happened = min((day for day in events.get(person, ()) if day >= first[2]), default=None)
        overridden = (row for row in (first, *later) if row[3] and (happened is None or row[2] <= happened))
        _person, unit, day, override, answers = next(overridden, first)
        end = dt.date.fromisoformat(day) + span
        if end <= dt.date.today():
            had = happened is not None and (not months or happened <= str(end))
            given = json.loads(answers)
            final = level_title(override) if override in model.levels.names else ""
            rows.append([person, unit, *(given[name] for name in model.specs), final, yes if had else no])
    frame = pd.DataFrame(rows, columns=["Mingjian ID", _("Assessing unit"), *model.specs, decided, target], dtype="str")
    return FollowUp(frame, target, yes, decided, int((frame.iloc[:, -1] == yes).sum()))


def _assessments(office: Office, columns: Sequence[str]) -> list[tuple[str, str, str, str | None, str]]:
    with office.reading() as database:
        rows = database.execute(
            f"""SELECT person, unit, day, nullif(final, coalesce(result, '')), details -> 'answers' FROM records
            WHERE job = 'risk' AND person IS NOT NULL AND {office.scope("+unit")} AND details -> 'answers' IS NOT NULL
                AND NOT EXISTS (SELECT value FROM json_each(?) EXCEPT SELECT key FROM json_each(details, '$.answers'))
            ORDER BY person, day, saved_at""",
            (as_list(columns),),
        )
        return list(rows)
