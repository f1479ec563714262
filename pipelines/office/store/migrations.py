"""The workspace's formats, and the steps that bring a file of any earlier one up to date."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import apsw
from apsw import Connection

from pipelines.errors import UserError
from pipelines.office.store.rows import folded, id_of, search_key
from pipelines.office.store.standing import settle

_APPLICATION_ID = 0x4D4A494E  # "MJIN"
_FORMAT_1 = {
    "models": """id TEXT PRIMARY KEY, job TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL,
        saved_at TEXT NOT NULL, data BLOB NOT NULL""",
    "records": """id TEXT PRIMARY KEY, job TEXT NOT NULL, subject TEXT NOT NULL, saved_at TEXT NOT NULL,
        day TEXT NOT NULL, model_version TEXT NOT NULL, result TEXT NOT NULL, score REAL, override TEXT,
        direction INTEGER NOT NULL, reason TEXT NOT NULL, author TEXT NOT NULL, basis TEXT NOT NULL""",
    "actions": """id TEXT PRIMARY KEY, record TEXT NOT NULL, action TEXT NOT NULL, owner TEXT NOT NULL,
        deadline TEXT, status TEXT NOT NULL""",
    "files": "id TEXT PRIMARY KEY, job TEXT NOT NULL, name TEXT NOT NULL, saved_at TEXT NOT NULL, data BLOB NOT NULL",
    "notes": "key TEXT PRIMARY KEY, value TEXT NOT NULL",
}
_ROW_NUMBER = re.compile(r"row\d+|第\d+行")


def _to_format_1(database: Connection) -> None:
    for table, columns in _FORMAT_1.items():
        database.execute(f"CREATE TABLE {table} ({columns}) STRICT")
    database.pragma("application_id", _APPLICATION_ID)


def _to_format_2(database: Connection) -> None:
    """From one flat log to people, records and decisions."""
    database.execute("DROP INDEX IF EXISTS actions_by_record")
    for table in _FORMAT_1:
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for script in sorted(Path(__file__).with_name("schema").glob("*.sql")):
        database.execute(script.read_text(encoding="utf-8"))
    database.executemany(
        """INSERT INTO records (id, job, person, number, name, unit, plan, day, saved_at, author, model, result, score,
        search_key, final, basis, details) VALUES (?, ?, ?, ?, ?, '', '', ?, ?, ?, ?, ?, ?, ?, ?, ?, '{}')""",
        _format_1_records(database),
    )
    database.execute(
        """INSERT OR IGNORE INTO models SELECT version, job, saved_at, data FROM old_models ORDER BY rowid;
        INSERT OR IGNORE INTO model_names SELECT version, name FROM old_models WHERE name != '';
        -- Format 1 opened the latest model, except for charges, where it opened the shipped one.
        INSERT INTO settings SELECT '', 'model:' || job, version FROM old_models
            WHERE rowid IN (SELECT max(rowid) FROM old_models WHERE job != 'charges' GROUP BY job);
        -- A result that was saved as computed was accepted, so no earlier override carries over to it.
        INSERT INTO decisions
            SELECT old.id, old.id, old.saved_at, old.author, old.result, override, old.direction, reason
            FROM old_records old JOIN records USING (id)
            WHERE override IS NOT NULL OR person IN
                (SELECT person FROM old_records JOIN records USING (id) WHERE override IS NOT NULL)
            ORDER BY old.rowid;
        INSERT INTO actions SELECT id, record, '', action, owner, deadline, status FROM old_actions ORDER BY rowid;
        INSERT INTO files SELECT id, '', job, name, saved_at, data FROM old_files ORDER BY rowid;
        INSERT INTO preferences SELECT '', key, value FROM old_notes"""
    )
    settle(database)
    for table in reversed(_FORMAT_1):
        database.execute(f"DROP TABLE old_{table}")


def _format_1_records(database: Connection) -> Iterator[tuple[Any, ...]]:
    """A subject was an ID, a name, both, or a row number. Equal subjects are one person, but a row is no one."""
    query = """SELECT id, job, subject, day, saved_at, author, model_version, result, score, basis
        FROM old_records ORDER BY rowid"""
    for record, job, subject, day, saved_at, author, model, result, score, basis in database.execute(query):
        person, number, name = None, "", subject
        if job == "risk":
            person = id_of("row", record)
            if not _ROW_NUMBER.fullmatch(folded(subject)):
                first, _space, rest = subject.strip().partition(" ")
                number, name = (first.upper(), rest) if re.search(r"\d", first) else ("", subject)
                person = id_of(folded(number), folded(name))
            database.execute("INSERT OR IGNORE INTO people VALUES (?, ?, ?, '')", (person, number, name))
        key = search_key(number + name)
        yield record, job, person, number, name, day, saved_at, author, model, result, score, key, result, basis


# Step n turns format n into format n + 1. An empty file is format 0. A released step never changes.
MIGRATIONS: list[Callable[[Connection], None]] = [_to_format_1, _to_format_2]


def format_of(database: Connection) -> int:
    """The format of a sound file. Any other is refused."""
    identity, version = database.pragma("application_id"), database.pragma("user_version")
    if not database.execute("SELECT count(*) FROM sqlite_schema").get:
        return 0
    if identity == _APPLICATION_ID and version > len(MIGRATIONS):
        raise UserError("This file was saved by a newer Mingjian and was left untouched. Update Mingjian to open it.")
    if identity != _APPLICATION_ID or version < 1 or database.pragma("quick_check", 1) != "ok":
        raise apsw.CorruptError
    return version


def migrate(database: Connection) -> bool:
    """Bring a file up to date in one transaction, so that a kill leaves it as it was. Says whether it had to."""
    if format_of(database) == len(MIGRATIONS):
        return False
    database.execute("BEGIN IMMEDIATE")
    try:
        for step in MIGRATIONS[database.pragma("user_version") :]:
            step(database)
    except (apsw.SQLError, apsw.ConstraintError) as error:  # It lacks what its format promises.
        raise apsw.CorruptError from error
    database.pragma("user_version", len(MIGRATIONS))
    database.execute("COMMIT")
    return True
