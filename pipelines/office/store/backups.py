"""A backup is a ZIP file that holds a copy of the workspace and, if that is encrypted, its locked key.

Format 1 backups are the bare SQLite file. Both are streamed, so their size is limited only by the disk.
"""

import shutil
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import IO

import apsw
from apsw import Connection

from pipelines.errors import UserError
from pipelines.office.store import sqlite
from pipelines.office.store.keys import AskPassword, Key, no_password, wrong_password
from pipelines.office.store.migrations import format_of, migrate
from pipelines.office.store.standing import settle
from pipelines.office.store.workspace import FILE_NAME, FileWorkspace

_LOCKED_KEY = "workspace.key"
_DERIVED_TABLES = ("revision", "totals", "search_keys")
_COUNTED_TABLES = ("models", "records", "decisions", "actions", "outcomes", "rosters", "files", "accounts")


def write_backup(workspace: FileWorkspace, file: IO[bytes], *, encrypted: bool, password: str | None = None) -> None:
    """An encrypted backup opens with ``password``, or, if none is given, as the protected workspace does."""
    key, locked = None, b""
    if encrypted and workspace.key and password is None:
        key, locked = workspace.key, workspace.locked_key
    elif encrypted:
        key = Key()
        locked = key.locked(password or "")
    with workspace.draft() as draft:
        workspace.copy_into(draft, key)
        with zipfile.ZipFile(
            file, "w", zipfile.ZIP_STORED if key else zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive:
            if key:
                archive.writestr(_LOCKED_KEY, locked)
            archive.write(draft, FILE_NAME)


def is_backup(path: Path) -> bool:
    """Whether a file is a backup of today's format, which a newer one may replace."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return FILE_NAME in archive.namelist()


def restore_backup(workspace: FileWorkspace, file: IO[bytes], ask_password: AskPassword = no_password) -> int:
    """Add whatever a backup has that the workspace lacks, and count it. Nothing there is replaced."""
    with workspace.draft() as draft:
        key = _unpack(file, draft, workspace.key, ask_password)
        try:
            with closing(sqlite.connect(draft, key)) as backup:
                if not format_of(backup):
                    raise _damaged()
                migrate(backup)
                with workspace.transaction(writing=True) as database:
                    return _merge(backup, database)
        except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.ConstraintError) as error:
            raise _damaged() from error


def _unpack(file: IO[bytes], draft: Path, own_key: Key | None, ask_password: AskPassword) -> Key | None:
    """Copy the backup's database to ``draft``, and find its key."""
    header = file.read(100)
    size = file.seek(0, 2)
    file.seek(0)
    sqlite.create_private(draft)
    with draft.open("wb") as copy:
        if header.startswith(b"SQLite format 3"):
            if size < max(int.from_bytes(header[16:18]) * int.from_bytes(header[28:32]), 512):
                raise _cut_short()
            shutil.copyfileobj(file, copy)
            return None
        if not header.startswith(b"PK"):
            raise _damaged()
        if not zipfile.is_zipfile(file):
            raise _cut_short()
        try:
            with zipfile.ZipFile(file) as archive, archive.open(FILE_NAME) as member:
                shutil.copyfileobj(member, copy)
                if _LOCKED_KEY not in archive.namelist():
                    return None
                locked = archive.open(_LOCKED_KEY).read(1024)
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError) as error:
            raise _damaged() from error
    if own_key and sqlite.opens(draft, own_key):
        return own_key
    key = Key.unlock(locked, ask_password())
    if not sqlite.opens(draft, key):
        raise wrong_password()
    return key


def _merge(backup: Connection, database: Connection) -> int:
    has_work, has_accounts = database.execute(
        "SELECT EXISTS (SELECT 1 FROM models) OR EXISTS (SELECT 1 FROM records), EXISTS (SELECT 1 FROM accounts)"
    ).get
    # These change only the working copy. A backup moves no model in use, and lets no one into a running office.
    if has_work:
        backup.execute("DELETE FROM settings WHERE key LIKE 'model:%'")
    if has_accounts:
        backup.execute("UPDATE accounts SET disabled = 1")
    tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid"
    database.pragma("defer_foreign_keys", True)
    added = 0
    for (table,) in list(database.execute(tables)):
        if table in _DERIVED_TABLES:
            continue
        columns = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        before = database.execute(count := f"SELECT count(*) FROM {table}").get
        database.executemany(
            f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))}) ON CONFLICT DO NOTHING",
            backup.execute(f"SELECT {', '.join(columns)} FROM {table}"),
        )
        added += database.execute(count).get - before if table in _COUNTED_TABLES else 0
    settle(database)
    database.execute("UPDATE revision SET number = number + 1")
    return added


def _cut_short() -> UserError:
    return UserError("This backup is cut short, so nothing was restored. Copy it again, or use another backup.")


def _damaged() -> UserError:
    return UserError("This file is not a Mingjian backup, or it is damaged. Nothing was restored. Use another backup.")
