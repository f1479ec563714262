"""The workspace's SQLite file: its format, and connections that leave it whole whatever happens."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pipelines.errors import UserError

VERSION = 1
FILE_NAME = "workspace.sqlite3"
_APPLICATION_ID = 0x4D4A494E  # "MJIN"
TABLES = {
    "models": """id TEXT PRIMARY KEY, job TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL,
        saved_at TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (job, name, version)""",
    "records": """id TEXT PRIMARY KEY, job TEXT NOT NULL, subject TEXT NOT NULL, saved_at TEXT NOT NULL,
        day TEXT NOT NULL, model_version TEXT NOT NULL, result TEXT NOT NULL, score REAL, override TEXT,
        direction INTEGER NOT NULL, reason TEXT NOT NULL, author TEXT NOT NULL, basis TEXT NOT NULL""",
    "actions": """id TEXT PRIMARY KEY, record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
        action TEXT NOT NULL, owner TEXT NOT NULL, deadline TEXT, status TEXT NOT NULL""",
    "files": """id TEXT PRIMARY KEY, job TEXT NOT NULL, name TEXT NOT NULL, saved_at TEXT NOT NULL,
        data BLOB NOT NULL""",
    "notes": "key TEXT PRIMARY KEY, value TEXT NOT NULL",
}


def create(folder: Path) -> Path:
    """The path of a checked workspace file in ``folder``, made for its owner alone if there is none."""
    path = folder / FILE_NAME
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Opening an existing file here would release this process's SQLite locks on it.
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except OSError as error:
        if not path.is_file():
            raise UserError(
                "Cannot use {path} as a workspace: {reason}. Choose another folder with --workspace.",
                path=folder,
                reason=error.strerror,
            ) from error
    with transaction(path, writing=True) as database:
        if not database.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]:
            for table, columns in TABLES.items():
                database.execute(f"CREATE TABLE {table} ({columns}) STRICT")
            database.execute("CREATE INDEX actions_by_record ON actions (record)")
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {VERSION}")
        check(database)
    return path


def check(database: sqlite3.Connection) -> None:
    """Refuse a database that is newer than this program, damaged, or not a workspace."""
    identity, version, health = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version", "quick_check(1)")
    )
    if identity == _APPLICATION_ID and version > VERSION:
        raise UserError(
            "This workspace was saved by a newer Mingjian and was left untouched. Update Mingjian to open it."
        )
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
    if identity != _APPLICATION_ID or health != "ok" or tables != set(TABLES):
        raise sqlite3.DatabaseError


@contextmanager
def connection(path: Path | str) -> Iterator[sqlite3.Connection]:
    """A connection whose failures reach the user as plain messages."""
    try:
        with closing(sqlite3.connect(path, timeout=20, isolation_level=None)) as database:
            # Deleted data is overwritten, and none of it spills into the shared temporary folder.
            database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
            yield database
    except sqlite3.OperationalError as error:
        raise UserError(
            "The workspace could not be used ({reason}), and nothing in it was changed. Check that the disk has room, "
            "then try again.",
            reason=error.sqlite_errorname,
        ) from error
    except sqlite3.DatabaseError as error:
        raise UserError(
            "This file is damaged or is not a Mingjian workspace. It was left untouched. "
            "Start with another --workspace folder, and restore a good backup there."
        ) from error


@contextmanager
def transaction(path: Path, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """All of a block's changes are kept, or none. Writers take turns."""
    with connection(path) as database:
        database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        yield database
        database.execute("COMMIT")
