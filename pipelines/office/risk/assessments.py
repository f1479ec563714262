"""Assessments: a person, a day and a model version, with the answers and the computed level."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.i18n import Message, _, join
from pipelines.lazy import cached_property
from pipelines.office import people, records, units
from pipelines.office.access import Office
from pipelines.office.decisions import Decision
from pipelines.office.people import Mention, Person
from pipelines.office.records import Record
from pipelines.office.risk import typed
from pipelines.office.risk.roster import Roster
from pipelines.office.store.rows import as_list, id_of
from pipelines.risk.model import RiskModel
from pipelines.risk.rules.levels import NO_LEVEL, level_title
from pipelines.risk.scoring import ScoredPeople, score_answers
from pipelines.tables.cells import Integers
from pipelines.tables.write import Format, with_columns

_BATCH = 20_000


@dataclass(frozen=True)
class Saved:
    """How many of a roster's people now have the assessment, and why the others do not."""

    people: int
    notices: list[Message]


def assessments_of(
    who: Sequence[Person], scored: ScoredPeople, day: dt.date, author: str, *, typed_in: bool = False
) -> Iterator[Record]:
    """Scored people as records, unsaved."""
    version, (places, reasons) = scored.model.version, scored.reasons()
    bases = ["\n".join(lines) for lines in reasons]
    scores = np.where(np.isnan(scored.probability), scored.total, scored.probability).tolist()
    lacking = scored.lacking.tolist()
    rows = zip(
        who, scored.level_names(), scores, scored.answers(), places.tolist(), scored.typed.index, lacking, strict=True
    )
    for person, level, score, answers, place, row, lacks in rows:
        yield Record(
            id=id_of(person.id, day, version),
            job="risk",
            person=person.id,
            number=person.number,
            name=person.name or ("" if person.number else _("row {row}", row=row)),
            unit=person.unit,
            day=day,
            model=version,
            result=level,
            score=None if math.isnan(score) else score,
            author=author,
            basis=bases[place],
            details={"answers": answers}
            | ({"lacking": lacks} if lacks else {})
            | ({"typed_in": True} if typed_in else {}),
        )


def save_person(
    office: Office,
    mention: Mention,
    scored: ScoredPeople,
    decision: Decision,
    *,
    day: dt.date | None = None,
    typed_in: bool = False,
) -> str:
    """Save one person's assessment and the officer's decision, and give the record's ID."""
    if typed_in and not (mention.number.strip() or mention.name.strip()):
        raise UserError("Enter a name first, so that the record can be found again.")
    with office.writing():
        (person,) = people.identify(office, [mention])
        if isinstance(person, Message):
            raise UserError("{reason}", reason=person)
        people.enrol(office, [person])
        (record,) = assessments_of([person], scored, day or dt.date.today(), decision.author, typed_in=typed_in)
        records.save(office, scored.model, [typed.from_officer(office, record) if typed_in else record])
        records.decide(office, record.id, decision)
    return record.id


def reassess(office: Office, model: RiskModel, record_ids: Sequence[str], author: str = "") -> int:
    """Save today that some assessments' answers still hold, and count them. Standing decisions stay."""
    with office.writing():
        earlier = records.select(office, "r.id IN (SELECT value FROM json_each(?))", (as_list(record_ids),))
        known = {person.id: person for person in people.find(office, (record.person or "" for record in earlier))}
        earlier = [
            r for r in earlier if r.person in known and r.details.get("answers", {}).keys() >= model.specs.keys()
        ]
        if not earlier:
            return 0
        scored = score_answers(model, [record.details["answers"] for record in earlier])
        made = assessments_of([known[record.person or ""] for record in earlier], scored, dt.date.today(), author)
        kept = (
            {key: record.details[key] for key in ("listed", "typed_in") if key in record.details} for record in earlier
        )
        return records.save(
            office, model, (replace(new, details=new.details | own) for new, own in zip(made, kept, strict=True))
        )


def save_roster(
    office: Office, roster: Roster, scored: ScoredPeople, positions: Integers, *, day: dt.date | None = None
) -> Saved:
    """Save some of a roster's assessments. Decisions stay, and so do answers that an officer typed in."""
    day, table, notices = day or dt.date.today(), roster.upload.table, []
    seen: dict[str, int] = {}
    with_typed: list[int] = []
    with office.writing():
        for start in range(0, len(positions), _BATCH):
            batch, kept = positions[start : start + _BATCH], {}
            for position, person in zip(batch.tolist(), people.identify(office, roster.mentions(batch)), strict=True):
                row = int(table.rows[position])
                if isinstance(person, Message):
                    notices.append(Message("Row {row} was not saved. {reason}", row=row, reason=person))
                elif seen.setdefault(person.id, row) != row:
                    again = Message("It is the same person as row {row}.", row=seen[person.id])
                    notices.append(Message("Row {row} was not saved. {reason}", row=row, reason=again))
                else:
                    kept[position] = person
            with_typed += _save_batch(office, kept, scored, day) if kept else []
    saved = len(positions) - len(notices)
    if with_typed:
        rows = join(table.rows[with_typed], most=10)
        notices.append(Message("In rows {rows}, Records keep the answers that an officer typed in.", rows=rows))
    return Saved(saved, notices)


def _save_batch(office: Office, found: dict[int, Person], scored: ScoredPeople, day: dt.date) -> list[int]:
    """Save the people at some positions, and say at which of them typed answers took the roster's place."""
    people.enrol(office, found.values())
    latest = typed.latest_of(office, (person.id for person in found.values()), day, only_typed=True)
    plain, mixed = ([at for at, person in found.items() if (person.id in latest) == has] for has in (False, True))
    if plain:
        records.save(
            office, scored.model, assessments_of([found[at] for at in plain], scored.take(np.array(plain)), day, "")
        )
    if not mixed:
        return []
    who, listed = [found[at] for at in mixed], scored.take(np.array(mixed)).answers()
    lasts = [latest[person.id] for person in who]
    answers = list(map(typed.Latest.with_typed, lasts, listed))
    made = assessments_of(who, score_answers(scored.model, answers), day, "")
    records.save(office, scored.model, map(typed.from_roster, made, listed, lasts))
    return [at for at, own, used in zip(mixed, listed, answers, strict=True) if own != used]


def standing_decision(office: Office, person: Person) -> Decision | None:
    """The latest decision on one person."""
    return records.standing_decisions(office, person.id).get(person.id)


def with_decisions(office: Office, roster: Roster, scored: ScoredPeople) -> DecidedPeople:
    """A scored roster with the overrides that stand for its people.

    A row with the ID of such a person under another name gets no level, as it could be them or someone else.
    """
    overrides, doubts = {}, {}
    with office.reading():
        standing = {who: one for who, one in records.standing_decisions(office).items() if one.override is not None}
        positions = roster.positions_of(*people.mentioning(office, standing)) if standing else np.empty(0, int)
        mentions = roster.mentions(positions)
        paths = units.resolve(office, (mention.unit for mention in mentions))
        for position, mention, who in zip(positions.tolist(), mentions, people.identify(office, mentions), strict=True):
            if isinstance(who, Person) and who.id in standing:
                overrides[position] = standing[who.id]
            elif isinstance(who, Message) and office.sees(paths[mention.unit]):
                doubts[position] = Message(
                    "No level: an officer's decision may stand for this person. {reason}", reason=who
                )
    rows = roster.upload.table.rows
    notices = [Message("row {row}: {value}", row=int(rows[position]), value=why) for position, why in doubts.items()]
    return DecidedPeople(scored.model, scored.typed, scored.filled, scored.notices + notices, scored, overrides, doubts)


@dataclass(frozen=True, eq=False)
class DecidedPeople(ScoredPeople):
    """Scored people whose ``level`` is the one that counts. ``overrides`` and ``doubts`` are by position."""

    computed: ScoredPeople
    overrides: dict[int, Decision]
    doubts: dict[int, Message]

    @cached_property
    def level(self) -> Integers:
        """The officer's level where there is one. A level that this model does not have is no level."""
        level, names = self.computed.level.copy(), self.model.levels.names
        for position, decision in self.overrides.items():
            level[position] = names.index(decision.override) if decision.override in names else NO_LEVEL
        level[list(self.doubts)] = NO_LEVEL
        return level

    def computed_name(self, position: int) -> str | None:
        """The level that the model gives one person."""
        place = int(self.computed.level[position])
        return None if place == NO_LEVEL else self.model.levels.names[place]

    def note(self, position: int) -> str:
        """Who changed a person's level, from what and why; why they have none; or nothing."""
        if position in self.doubts:
            return str(self.doubts[position])
        decision, computed = self.overrides.get(position), self.computed_name(position)
        if decision is None or decision.override == computed:
            return ""
        values = {"override": level_title(decision.override), "computed": level_title(computed)}
        said = _("{override} in place of {computed}: {reason}", reason=decision.reason, **values)
        made = f"{said} ({f'{decision.author} {decision.made_at[:10]}'.strip()})"
        return _("{result} (to be confirmed)", result=made) if decision.awaits_confirmation(computed) else made

    def reasons(self) -> tuple[Integers, list[list[str]]]:
        """The model's reasons, which are for its own level."""
        return self.computed.reasons()

    def export(self, own: pd.DataFrame, form: Format) -> pd.DataFrame:
        """The scores with the levels that count, and a column for any decisions."""
        exported = super().export(own, form)
        if not (noted := [*self.overrides, *self.doubts]):
            return exported
        notes = np.full(len(self), "", object)
        notes[noted] = list(map(self.note, noted))
        return with_columns(exported, pd.DataFrame({_("officer's decision"): notes}, dtype="str"))
