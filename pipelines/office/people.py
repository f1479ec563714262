"""People, known by the office's own ID and never by a row number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from apsw import Connection

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.office import units
from pipelines.office.access import Office
from pipelines.office.store.rows import as_list, folded, id_of, search_key
from pipelines.office.store.standing import settle

_IN_LIST = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Person:
    """``number`` is the office's own ID, or blank. ``aliases`` are those that `enrol` is to add."""

    id: str
    number: str
    name: str
    unit: str
    aliases: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class Mention:
    """A person as a roster's row or a form gives them. Without a ``number``, only the ``source`` tells them apart.

    ``source`` is the same only for the same row of the same file, or for the same form.
    ``other_numbers`` are from the row's other ID columns.
    """

    number: str
    name: str
    unit: str
    source: str
    other_numbers: tuple[str, ...] = ()

    @property
    def own_id(self) -> str:
        """The ID that they get if the workspace does not know them yet."""
        if not self.number:
            return id_of("source", self.source)
        return id_of(folded(self.number), folded(self.name or self.unit))

    @property
    def aliases(self) -> tuple[str, ...]:
        """Each of their IDs with their name, the chief one first."""
        return tuple(_alias(number, self.name) for number in (self.number, *self.other_numbers) if number)


def _alias(number: str, name: str) -> str:
    return id_of(folded(number), folded(name))


def stored_number(number: str) -> str:
    """An ID as the workspace keeps it.

    >>> stored_number(" 3301 ０２x")
    '330102X'
    """
    return folded(number).upper()


class _Known:
    """The people in the workspace whom some mentions could mean, and those whom they add."""

    def __init__(self, office: Office, mentions: Sequence[Mention]) -> None:
        self.office, self.paths = office, units.resolve(office, (mention.unit for mention in mentions))
        numbers = {stored_number(n) for mention in mentions for n in (mention.number, *mention.other_numbers) if n}
        self.by_number: dict[str, list[Person]] = {}
        with office.reading() as database:
            for row in database.execute(f"SELECT * FROM people WHERE number {_IN_LIST}", (as_list(numbers),)):
                self.by_number.setdefault(row[1], []).append(Person(*row))
            query = f"SELECT * FROM people WHERE id {_IN_LIST}"
            new = (m.own_id for m in mentions if not self._named(m.number, m.name))
            self.by_id = {row[0]: Person(*row) for row in database.execute(query, (as_list(new),))}
            keys = (key for m in mentions if not self._named(m.number, m.name) for key in m.aliases)
            query = f"SELECT key, people.* FROM aliases JOIN people ON id = person WHERE key {_IN_LIST}"
            self.by_alias = {row[0]: Person(*row[1:]) for row in database.execute(query, (as_list(keys),))}

    def _named(self, number: str, name: str) -> list[Person]:
        sharing = self.by_number.get(stored_number(number), ()) if number and name.strip() else ()
        return [other for other in sharing if other.name == name or folded(other.name) == folded(name)]

    def _same(self, mention: Mention, here: list[Person]) -> list[Person]:
        if not mention.number:
            return [self.by_id[mention.own_id]] if mention.own_id in self.by_id else []
        return (
            self._named(mention.number, mention.name)[:1]
            or [self.by_alias[key] for key in mention.aliases if key in self.by_alias][:1]
            or [other for number in mention.other_numbers for other in self._named(number, mention.name)][:1]
            or [other for other in here if not (mention.name.strip() and other.name)]
        )

    def who(self, mention: Mention) -> Person | Message:
        number, name, unit = stored_number(mention.number), mention.name.strip(), self.paths[mention.unit]
        if not self.office.sees(unit):
            return Message("Your account does not cover the unit {unit}. Check how it is written.", unit=mention.unit)
        sharing = self.by_number.setdefault(number, []) if number else []
        here = [other for other in sharing if other.unit == unit or not (mention.unit and other.unit)]
        same, aliases = self._same(mention, here), mention.aliases if mention.other_numbers and name else ()
        if same and not self.office.sees(same[0].unit):
            return Message("This person belongs to another unit. A supervisor of both units can move them.")
        if len(same) == 1:
            (known,) = same
            return Person(known.id, known.number, known.name or name, unit if mention.unit else known.unit, aliases)
        if clash := [other.name for other in here if self.office.sees(other.unit)]:
            return Message(
                "The ID {number} is {known} in Records. Correct the ID or the name, here or in Records.",
                number=number,
                known=clash,
            )
        # Someone whose ID and name were both corrected may still hold the usual key.
        own_id = id_of(mention.own_id, "again") if mention.own_id in self.by_id else mention.own_id
        sharing.append(Person(own_id, number, name, unit, aliases))
        return sharing[-1]


def identify(office: Office, mentions: Sequence[Mention]) -> list[Person | Message]:
    """Who each mention is, or why that cannot be told. Nothing is saved.

    The same ID and name are the same person, wherever they have moved. The same ID under another name is
    someone else in another unit, which may number its people from 1 too, and a mistake within one unit.
    """
    return list(map(_Known(office, mentions).who, mentions))


def enrol(office: Office, people: Iterable[Person]) -> None:
    """Save people as `identify` gave them."""
    people = list(people)
    with office.writing() as database:
        require_own(office, [person.id for person in people])
        units.register(office, (person.unit for person in people))
        database.executemany(
            "INSERT INTO people VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = ?3, unit = ?4",
            ((person.id, person.number, person.name, person.unit) for person in people),
        )
        aliases = [(key, person.id) for person in people for key in person.aliases]
        database.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?)", aliases)


def find(office: Office, ids: Iterable[str]) -> list[Person]:
    """Those of some people whom the account sees."""
    with office.reading() as database:
        query = f"SELECT * FROM people WHERE id {_IN_LIST} AND {office.scope()}"
        return [Person(*row) for row in database.execute(query, (as_list(ids),))]


def mentioning(office: Office, ids: Iterable[str]) -> tuple[set[str], set[str]]:
    """The IDs and the aliases, one of which any mention of some people must have. A blank stands for no ID."""
    with office.reading() as database:
        found = find(office, ids)
        keys = database.execute(f"SELECT key FROM aliases WHERE person {_IN_LIST}", (as_list(p.id for p in found),))
        return {person.number for person in found}, {key for (key,) in keys}


def correct(office: Office, corrected: Person) -> None:
    """Put a person's ID or name right in all their records, or move them to another unit.

    If someone else has that very ID and name, the two were one person, and are joined.
    """
    corrected = replace(corrected, number=stored_number(corrected.number), name=corrected.name.strip(), aliases=())
    person, number, name = corrected.id, corrected.number, corrected.name
    if not (number or name):
        raise UserError("Enter a name first, so that the record can be found again.")
    with office.writing() as database:
        if not (before := next(iter(find(office, [person])), None)):
            raise UserError("That item has been deleted from the workspace.")
        sharing = "SELECT * FROM people WHERE number = ? AND number != '' AND id != ?"
        for other in [Person(*row) for row in database.execute(sharing, (number, person))]:
            if folded(other.name) == folded(name):
                office.require_unit(other.unit)
                _join(database, other, person)
            elif other.unit == corrected.unit:
                raise UserError("Someone else in Records has the ID {number}.", number=number)
        units.register(office, [corrected.unit])
        # Files with the slip still mean this person, unless both the ID and the name were someone else's.
        if before.number and (before.number == number or folded(before.name) == folded(name)):
            database.execute(
                "INSERT OR REPLACE INTO aliases VALUES (?, ?)", (_alias(before.number, before.name), person)
            )
        database.execute(
            "UPDATE people SET number = ?, name = ?, unit = ? WHERE id = ?", (number, name, corrected.unit, person)
        )
        database.execute(
            "UPDATE records SET number = ?, name = ?, search_key = ? WHERE person = ?",
            (number, name, search_key(number + name), person),
        )
        office.log("changed", "person", person)


def _join(database: Connection, other: Person, person_id: str) -> None:
    for table, column in sorted(_references(database), key=lambda reference: reference[0] == "records"):
        database.execute(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", (person_id, other.id))
    database.execute("DELETE FROM people WHERE id = ?", (other.id,))
    settle(database, [person_id])


def forget(office: Office, person_id: str) -> None:
    """Remove a person with everything that is kept about them."""
    with office.writing() as database:
        require_own(office, [person_id])
        for (unit,) in list(database.execute("SELECT DISTINCT unit FROM records WHERE person = ?", (person_id,))):
            office.require_unit(unit)
        database.execute("DELETE FROM people WHERE id = ?", (person_id,))
        office.log("deleted", "person", person_id)
    office.workspace.scrub()


def _references(database: Connection) -> list[tuple[str, str]]:
    """Every table and column that points to a person."""
    query = """SELECT name, "from" FROM sqlite_schema, pragma_foreign_key_list(name)
        WHERE type = 'table' AND "table" = 'people'"""
    return list(database.execute(query))


def drop_unmentioned(database: Connection, ids: Iterable[str]) -> None:
    """Remove those of some people whom nothing in the workspace mentions any more."""
    unmentioned = " AND ".join(
        f"NOT EXISTS (SELECT 1 FROM {table} WHERE {table}.{column} = people.id)"
        for table, column in _references(database)
        if table != "aliases"
    )
    database.execute(f"DELETE FROM people WHERE id {_IN_LIST} AND {unmentioned}", (as_list(ids),))


def require_own(office: Office, ids: Iterable[str | None]) -> None:
    """Refuse a change that touches someone who is now in a unit that the account does not see."""
    with office.reading() as database:
        for (unit,) in list(database.execute(f"SELECT DISTINCT unit FROM people WHERE id {_IN_LIST}", (as_list(ids),))):
            office.require_unit(unit)
