"""People, known by the office's own ID and never by a row number."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from apsw import Connection

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.office import units
from pipelines.office.access import Office
from pipelines.office.store.rows import as_list, folded, id_of, search_key


@dataclass(frozen=True, slots=True)
class Person:
    """``number`` is the office's own ID, or blank."""

    id: str
    number: str
    name: str
    unit: str


@dataclass(frozen=True, slots=True)
class Mention:
    """A person as a roster's row or a form gives them. Without a ``number``, only the ``source`` tells them apart.

    ``source`` is the same only for the same row of the same file, or for the same form.
    """

    number: str
    name: str
    unit: str
    source: str

    @property
    def own_id(self) -> str:
        """The ID that they get if the workspace does not know them yet."""
        if not self.number:
            return id_of("source", self.source)
        return id_of(folded(self.number), folded(self.name or self.unit))


def stored_number(number: str) -> str:
    """An ID as the workspace keeps it.

    >>> stored_number(" 3301 ０２x")
    '330102X'
    """
    return folded(number).upper()


def identify(office: Office, mentions: Sequence[Mention]) -> list[Person | Message]:
    """Who each mention is, or why that cannot be told. Nothing is saved.

    The same ID and name are the same person, wherever they have moved. The same ID under another name is
    someone else in another unit, which may number its people from 1 too, and a mistake within one unit.
    """
    paths = units.resolve(office, (mention.unit for mention in mentions))
    numbers = [stored_number(mention.number) for mention in mentions]
    known: dict[str, list[Person]] = {}
    with office.reading() as database:
        query = "SELECT * FROM people WHERE number IN (SELECT value FROM json_each(?)) AND number != ''"
        for row in database.execute(query, (as_list(set(numbers)),)):
            known.setdefault(row[1], []).append(Person(*row))

    def who(mention: Mention, number: str) -> Person | Message:
        unit, name = paths[mention.unit], mention.name.strip()
        sharing = known.setdefault(number, []) if number else []
        here = [other for other in sharing if other.unit == unit or not (mention.unit and other.unit)]
        named = [other for other in sharing if name and folded(other.name) == folded(name)]
        same = named or [other for other in here if not (name and other.name)]
        if not office.sees(unit) or (same and not office.sees(same[0].unit)):
            return Message("This person belongs to another unit. A supervisor of both units can move them.")
        if len(same) == 1 or named:
            return replace(same[0], name=name or same[0].name, unit=unit if mention.unit else same[0].unit)
        if clash := [other for other in here if office.sees(other.unit)]:
            return Message(
                "The ID {number} is {known} in Records. Correct the ID or the name, here or in Records.",
                number=number,
                known=[other.name for other in clash],
            )
        sharing.append(Person(mention.own_id, number, name, unit))
        return sharing[-1]

    return list(map(who, mentions, numbers))


def enrol(office: Office, people: Iterable[Person]) -> None:
    """Save people as `identify` gave them."""
    people = list(people)
    with office.writing() as database:
        _require_own(office, database, [person.id for person in people])
        units.register(office, (person.unit for person in people))
        database.executemany(
            "INSERT INTO people VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = ?3, unit = ?4",
            ((person.id, person.number, person.name, person.unit) for person in people),
        )


def find(office: Office, ids: Iterable[str]) -> list[Person]:
    """Those of some people whom the account sees."""
    with office.reading() as database:
        query = f"SELECT * FROM people WHERE id IN (SELECT value FROM json_each(?)) AND {office.scope()}"
        return [Person(*row) for row in database.execute(query, (as_list(ids),))]


def correct(office: Office, corrected: Person) -> None:
    """Put a person's ID or name right in all their records, or move them to another unit."""
    corrected = replace(corrected, number=stored_number(corrected.number), name=corrected.name.strip())
    with office.writing() as database:
        if not find(office, [corrected.id]):
            raise UserError("That item has been deleted from the workspace.")
        twin = "SELECT 1 FROM people WHERE id != ?1 AND number = ?2 AND number != '' AND (name = ?3 OR unit = ?4)"
        if database.execute(twin, astuple(corrected)).get:
            raise UserError("Someone else in Records has the ID {number}.", number=corrected.number)
        units.register(office, [corrected.unit])
        database.execute("UPDATE people SET number = ?2, name = ?3, unit = ?4 WHERE id = ?1", astuple(corrected))
        database.execute(
            "UPDATE records SET number = ?2, name = ?3, search_key = ?4 WHERE person = ?1",
            (corrected.id, corrected.number, corrected.name, search_key(corrected.number + corrected.name)),
        )
        office.log("changed", "person", corrected.id)


def forget(office: Office, person_id: str) -> None:
    """Remove a person with everything that is kept about them."""
    with office.writing() as database:
        _require_own(office, database, [person_id])
        for (unit,) in list(database.execute("SELECT DISTINCT unit FROM records WHERE person = ?", (person_id,))):
            office.require_unit(unit)
        database.execute("DELETE FROM people WHERE id = ?", (person_id,))
        office.log("deleted", "person", person_id)
    office.workspace.scrub()


def drop_unmentioned(database: Connection, ids: Iterable[str]) -> None:
    """Remove those of some people whom nothing in the workspace mentions any more."""
    mentions = database.execute(
        """SELECT name, "from" FROM sqlite_schema, pragma_foreign_key_list(name)
        WHERE type = 'table' AND "table" = 'people'"""
    )
    unmentioned = " AND ".join(
        f"NOT EXISTS (SELECT 1 FROM {t} WHERE {t}.{column} = people.id)" for t, column in mentions
    )
    database.execute(
        f"DELETE FROM people WHERE id IN (SELECT value FROM json_each(?)) AND {unmentioned}", (as_list(ids),)
    )


def _require_own(office: Office, database: Connection, ids: Sequence[str]) -> None:
    query = "SELECT DISTINCT unit FROM people WHERE id IN (SELECT value FROM json_each(?))"
    for (unit,) in list(database.execute(query, (as_list(ids),))):
        office.require_unit(unit)
