"""Bring a month's roster into the caseload, or take one out again.

A roster covers the units that it names. Each person gets a new assessment only if something about them has changed.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from apsw import Connection

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.office import people, records
from pipelines.office.access import Office
from pipelines.office.people import Mention, Person, stored_number
from pipelines.office.records import Record
from pipelines.office.risk import outcomes, typed
from pipelines.office.risk.assessments import assessments_of
from pipelines.office.risk.caseload import IN_LIST, PRESENT, caseload, current_rosters
from pipelines.office.risk.roster import Roster
from pipelines.office.store.rows import as_list, folded, id_of, now
from pipelines.office.units import resolve
from pipelines.risk.scoring import ScoredPeople, score_answers

_OPEN_ENDED = "9999"


def bring(
    office: Office,
    roster: Roster,
    scored: ScoredPeople,
    day: dt.date,
    *,
    is_whole: bool = False,
    with_outcomes: bool = False,
) -> list[Message]:
    """Save a scored roster as its units' roster for the month of ``day``, in place of any that they have for it.

    If it ``is_whole``, units that it does not name have no one any more. The result says which rows were left out.
    """
    if not roster.numbers:
        raise UserError(
            "The caseload follows people by the office's own ID, and this roster has none. "
            "Add a column such as 社区矫正人员编号 or 身份证号, formatted as text. Row numbers (1, 2, 3) do not count."
        )
    if day > dt.date.today():
        raise UserError("{day} is in the future. Check the date.", day=day)
    with office.writing() as database:
        found, doubtful, notices = _identify(office, roster)
        if not found:
            raise UserError("No row of this roster could be saved. {reason}", reason=notices[0])
        before, month = current_rosters(office), f"{day:%Y-%m}"
        units = {person.unit for person in found.values()} | (set(before) if is_whole else set())
        if later := [before[unit].month for unit in units & set(before) if before[unit].month > month]:
            raise UserError(
                "The caseload already has {month}. Bring rosters in order, or remove the later months first.",
                month=max(later),
            )
        replaced = _remove(database, [id_of(unit, month) for unit in units])
        people.enrol(office, found.values())
        previous = {unit: one.id for unit, one in current_rosters(office).items()}
        saved_at = now()
        entries = [(id_of(unit, month), unit, month, str(day), saved_at) for unit in units]
        database.executemany("INSERT INTO rosters VALUES (?, ?, ?, ?, ?, NULL)", entries)
        _assess(office, found, scored, day, _members(database, previous.values()))
        _list(database, found.values(), doubtful, units, previous, day)
        if with_outcomes:
            marked = [found[row].id for row in roster.with_outcome().tolist() if row in found]
            outcomes.record_new(office, marked, day, saved_at)
        people.drop_unmentioned(database, replaced)
        office.log("changed", "roster", month, len(found))
        caseload(office, month)  # Its counts are stored now, so that the page opens at once.
    return notices


def units_in(office: Office, roster: Roster) -> list[str]:
    """The units that a roster names, or the account's own."""
    names = roster.unit.cells.tidied.filter(roster.unit.cells.counts > 0).to_pylist() if roster.unit else [""]
    return sorted(set(resolve(office, names).values()))


def _identify(office: Office, roster: Roster) -> tuple[dict[int, Person], list[Mention], list[Message]]:
    """The person at each position, the rows that are in doubt, and why rows are left out."""
    table = roster.upload.table
    mentions = roster.mentions(np.arange(len(table)))
    found: dict[int, Person] = {}
    first_rows: dict[str, int] = {}
    doubtful, notices = [], []
    for position, (mention, who) in enumerate(zip(mentions, people.identify(office, mentions), strict=True)):
        row = int(table.rows[position])
        if not mention.number:
            reason = Message("It has no ID, or one that Excel has rounded.")
            doubtful.append(mention)
        elif isinstance(who, Message):
            reason = who
            doubtful.append(mention)
        elif first_rows.setdefault(who.id, row) != row:
            reason = Message("It is the same person as row {row}.", row=first_rows[who.id])
        else:
            found[position] = who
            continue
        notices.append(Message("Row {row} was not saved. {reason}", row=row, reason=reason))
    return found, doubtful, notices


def _members(database: Connection, roster_ids: Iterable[str]) -> set[str]:
    query = f"SELECT person FROM listings WHERE roster {IN_LIST} AND {PRESENT}"
    return {person for (person,) in database.execute(query, (as_list(roster_ids),))}


def _assess(
    office: Office,
    found: dict[int, Person],
    scored: ScoredPeople,
    day: dt.date,
    continuing: Collection[str],
) -> None:
    """Save an assessment for whoever is new, or has other answers, another unit or another model than before."""
    latest = typed.latest_of(office, (person.id for person in found.values()), day)
    model, listed = scored.model, scored.answers()
    changed: list[tuple[Person, dict[str, str], dict[str, str]]] = []
    for position, person in found.items():
        last = latest.get(person.id)
        answers = last.with_typed(listed[position]) if last else listed[position]
        is_same = last and (last.model, last.unit, last.details.get("answers")) == (model.version, person.unit, answers)
        if not (is_same and person.id in continuing):
            changed.append((person, answers, listed[position]))
    if not changed:
        return
    who, answers_used, answers_listed = zip(*changed, strict=True)

    def marked(record: Record, own: dict[str, str]) -> Record:
        last = latest.get(record.person or "")
        record = typed.from_roster(record, own, last)
        if last and last.was_typed_that_day:
            return record
        details = record.details | {"roster": f"{day:%Y-%m}"}
        last = last if record.person in continuing else None
        if last and (last.model != record.model or (last.score, last.result) == (record.score, record.result)):
            details["carried"] = True  # No one has looked at them again, so their reassessment is no further off.
        return replace(record, details=details)

    made = assessments_of(who, score_answers(model, answers_used), day, "")
    records.save(office, model, map(marked, made, answers_listed))


def _list(
    database: Connection,
    found: Iterable[Person],
    doubtful: Collection[Mention],
    units: Collection[str],
    previous: dict[str, str],
    day: dt.date,
) -> None:
    """List who is there and who is gone. Someone whose row is in doubt has not left."""
    month, insert = f"{day:%Y-%m}", "INSERT INTO listings (roster, person, change, since, until) VALUES (?, ?, ?, ?, ?)"
    now_in: dict[str, set[str]] = {unit: set() for unit in units}
    for person in found:
        now_in[person.unit].add(person.id)
    same_month = [one for (one,) in database.execute("SELECT id FROM rosters WHERE month = ?", (month,))]
    anywhere_now = _members(database, same_month).union(*now_in.values())
    query = f"SELECT person FROM listings WHERE roster {IN_LIST} AND change = 'left'"
    gone_elsewhere = {person for (person,) in database.execute(query, (as_list(same_month),))}
    anywhere_before = _members(database, previous.values()) | gone_elsewhere
    in_doubt = _meant_by(database, doubtful)
    for unit, present in now_in.items():
        before = _members(database, [previous[unit]]) if unit in previous else set()
        present |= (before & in_doubt) - anywhere_now
        # In a unit's first roster there is nothing to have arrived since.
        new, roster = "arrived" if unit in previous else "stayed", id_of(unit, month)
        changes = {p: "stayed" if p in before else "moved in" if p in anywhere_before else new for p in sorted(present)}
        database.executemany(insert, ((roster, p, change, str(day), _OPEN_ENDED) for p, change in changes.items()))
        gone = ((roster, p, "moved out" if p in anywhere_now else "left", str(day), str(day)) for p in before - present)
        database.executemany(insert, gone)
    database.execute(
        f"""UPDATE listings SET change = 'moved out', until = until
        WHERE roster {IN_LIST} AND person {IN_LIST} AND change = 'left'""",
        (as_list(same_month), as_list(gone_elsewhere & anywhere_now)),
    )


def _meant_by(database: Connection, mentions: Collection[Mention]) -> set[str]:
    """Everyone whom some rows could mean: by their ID, or by their name where they have none."""
    numbers = {stored_number(mention.number) for mention in mentions} - {""}
    names = {folded(mention.name) for mention in mentions if not mention.number} - {""}
    rows = database.execute("SELECT id, number, name FROM people") if mentions else ()
    return {person for person, number, name in rows if number in numbers or folded(name) in names}


def remove(office: Office, month: str, unit: str = "") -> None:
    """Take out the latest month's rosters, for a unit and those below it. Decisions and typed assessments stay."""
    with office.writing() as database:
        latest = current_rosters(office, unit=unit).values()
        if any(one.month > month for one in latest):
            raise UserError("Only the latest month can be removed.")
        people.drop_unmentioned(database, _remove(database, [one.id for one in latest if one.month == month]))
        office.log("deleted", "roster", month)
    office.workspace.scrub()


def _remove(database: Connection, roster_ids: Sequence[str]) -> set[str]:
    """Delete rosters with the assessments and outcomes that they made, and say whom they listed."""
    listed, ids = _members(database, roster_ids), as_list(roster_ids)
    query = f"""SELECT r.id FROM rosters CROSS JOIN listings l ON l.roster = rosters.id
        CROSS JOIN records r ON r.person = l.person AND r.day = rosters.day
        WHERE rosters.id {IN_LIST} AND r.unit = rosters.unit AND r.details ->> 'roster' = rosters.month
            AND NOT EXISTS (SELECT 1 FROM decisions WHERE record = r.id)"""
    made = as_list(one for (one,) in database.execute(query, (ids,)))
    database.execute(
        f"""DELETE FROM outcomes WHERE id IN (SELECT o.id FROM rosters CROSS JOIN outcomes o USING (day, saved_at)
            CROSS JOIN listings l ON l.roster = rosters.id AND l.person = o.person WHERE rosters.id {IN_LIST})""",
        (ids,),
    )
    database.execute(f"DELETE FROM rosters WHERE id {IN_LIST}", (ids,))
    database.execute(f"DELETE FROM records WHERE id {IN_LIST}", (made,))
    return listed
