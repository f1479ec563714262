"""SQLite files, plain or encrypted: opening one, copying one, and wiping what is left of one."""

import os
from pathlib import Path
from urllib.parse import quote

import apsw
from apsw import Connection

from pipelines.office.store.keys import Key

_PLAIN_HEADER = b"SQLite format 3\0"
# The payload fractions, which the cipher leaves readable.
_ENCRYPTED_MARK = slice(21, 24), b"@  "
_WAIT_MILLISECONDS = 120_000


def connect(path: Path | str, key: Key | None = None) -> Connection:
    """A connection that overwrites deleted data, and spills none into the shared temporary folder."""
    database = Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI)
    try:
        database.set_busy_timeout(_WAIT_MILLISECONDS)
        if key:
            database.pragma("key", key.for_sqlite)
        # A journal that stays can be wiped. One that is deleted leaves its pages on the disk.
        database.execute(
            """PRAGMA journal_mode = PERSIST; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
            PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF; PRAGMA cache_size = -64000"""
        ).fetchall()
    except apsw.Error:
        database.close()
        raise
    return database


def opens(path: Path, key: Key | None) -> bool:
    """Whether a key, or none, is the right one for a file."""
    try:
        connect(path, key).close()
    except apsw.NotADBError:
        return False
    return True


def create_private(path: Path) -> None:
    """Make an empty file that only its owner can read."""
    os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def is_encrypted(header: bytes) -> bool:
    """Whether a file that starts with these 100 bytes needs a key."""
    place, mark = _ENCRYPTED_MARK
    return not header.startswith(_PLAIN_HEADER) and header[place] == mark


def copy_into(database: Connection, path: Path, key: Key | None) -> None:
    """Write a compact copy, encrypted with ``key`` or plain."""
    create_private(path)
    database.execute("VACUUM INTO ?", (f"file:{quote(str(path), safe='')}?key={key.for_sqlite if key else ''}",))
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def journal_of(path: Path) -> Path:
    """Where SQLite keeps the pages that a transaction replaces."""
    return path.with_name(path.name + "-journal")


def wipe(path: Path) -> None:
    """Overwrite a file, if there is one, and leave it empty."""
    if path.exists():
        with path.open("r+b") as file:
            size = path.stat().st_size
            file.writelines(bytes(min(2**20, size - start)) for start in range(0, size, 2**20))
            file.flush()
            os.fsync(file.fileno())
            file.truncate(0)
