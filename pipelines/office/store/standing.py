"""Which decision stands for each record: its own latest, or else the latest made for the person up to that day."""

from collections.abc import Iterable

from apsw import Connection

from pipelines.office.store.rows import as_list

_AFFECTED = """id IN (SELECT value FROM json_each(?1)
    UNION SELECT theirs.id FROM json_each(?1) JOIN records theirs ON theirs.person = value)"""


def settle(database: Connection, subjects: Iterable[str] | None = None) -> None:
    """Bring the records of some people, or with some IDs, into line with the decisions. By default, all."""
    if subjects is None:
        decided = "SELECT coalesce(person, record) FROM decisions JOIN records ON records.id = record"
        subjects = {subject for (subject,) in database.execute(decided)}
    database.execute(
        f"""UPDATE records SET decision = coalesce(
            (SELECT id FROM decisions WHERE record = records.id ORDER BY made_at DESC, rowid DESC LIMIT 1),
            (SELECT d.id FROM records earlier JOIN decisions d ON d.record = earlier.id
             WHERE earlier.person = records.person AND earlier.day <= records.day
             ORDER BY earlier.day DESC, d.made_at DESC, d.rowid DESC LIMIT 1)
        ) WHERE {_AFFECTED}""",
        (listed := as_list(subjects),),
    )
    database.execute(
        f"""UPDATE records SET
            final = coalesce((SELECT override FROM decisions WHERE id = decision), result),
            direction = coalesce((SELECT d.direction FROM decisions d
                                  WHERE d.id = decision AND computed IS result), 0)
        WHERE {_AFFECTED}""",
        (listed,),
    )
