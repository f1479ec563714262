"""The workspace: one SQLite file that is left whole whatever happens, with or without a password."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

import apsw
from apsw import Connection

from pipelines.errors import UserError
from pipelines.office.store import sqlite
from pipelines.office.store.keys import AskPassword, Key, no_password, wrong_password
from pipelines.office.store.migrations import migrate
from pipelines.office.store.rows import new_id
from pipelines.storage.atomic import atomic_write

FILE_NAME = "workspace.sqlite3"
_LOCKED_KEY = "workspace.key"
_DRAFTS = "draft-"


def workspace_folder(chosen: Path | None = None) -> Path:
    """The chosen folder or the user's own, made for its owner alone if there is none."""
    import platformdirs

    folder = chosen or platformdirs.user_data_path("mingjian", appauthor=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            sqlite.create_private(folder / FILE_NAME)
    except OSError as error:
        raise UserError(
            "Cannot use {path} as a workspace: {reason}. Choose another folder with --workspace.",
            path=folder,
            reason=error.strerror,
        ) from error
    return folder


class InUse(UserError):
    """Another program is serving the workspace."""


@contextmanager
def exclusive_use(folder: Path) -> Iterator[None]:
    """Hold the lock that lets only one program serve a folder. It ends with the program, however that ends."""
    with closing(Connection(str(folder / "server.lock"))) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE").fetchall()
        except apsw.BusyError as error:
            raise InUse("Mingjian is running on this workspace. Close it first, or do this on its pages.") from error
        yield


class Workspace:
    """Any number of threads and programs may share it. Transactions nest: only the outermost commits."""

    folder: Path | None = None
    key: Key | None = None

    def __init__(self) -> None:
        self._thread = threading.local()

    def _connection(self) -> AbstractContextManager[Connection]:
        raise NotImplementedError

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[Connection]:
        """All of a block's changes are kept, or none. Writers take turns."""
        if current := getattr(self._thread, "database", None):
            yield current
            return
        with _explained(), self._connection() as database:
            database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            self._thread.database = database
            try:
                yield database
                database.execute("COMMIT")
            finally:
                self._thread.database = None
                if database.in_transaction:
                    database.execute("ROLLBACK")

    def scrub(self) -> None:
        """Leave no trace on the disk of what has been deleted."""


class MemoryWorkspace(Workspace):
    """For practice and for a demo's visitors: nothing of it reaches the disk."""

    def __init__(self) -> None:
        super().__init__()
        self._database, self._turn = sqlite.connect(":memory:"), threading.Lock()
        migrate(self._database)

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with self._turn:
            yield self._database


class FileWorkspace(Workspace):
    """The office's own. Opening it brings an earlier format up to date."""

    folder: Path

    def __init__(self, folder: Path | None = None, ask_password: AskPassword = no_password) -> None:
        super().__init__()
        self.folder = workspace_folder(folder)
        self.path = self.folder / FILE_NAME
        self._open, self._idle = 0, threading.Condition()
        with _explained():
            if not sqlite.opens(self.path, None) and sqlite.is_encrypted(self._header()):
                self.key = self._unlock(ask_password())
            with self._connection() as database:
                migrated = migrate(database)
            if migrated:
                self._wipe_journal()
            self._drop_plain_copy()
            self._discard_abandoned_drafts()

    def _header(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(100)

    def _unlock(self, password: str) -> Key:
        key = Key.unlock(self.locked_key, password)
        if not sqlite.opens(self.path, key):
            raise wrong_password()
        return key

    @property
    def locked_key(self) -> bytes:
        """The copy of the key that the password unlocks. Without it, only the recovery key opens the workspace."""
        path = self.folder / _LOCKED_KEY
        return path.read_bytes() if path.exists() else b""

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with self._idle:
            self._open += 1
        try:
            with closing(sqlite.connect(self.path, self.key)) as database:
                yield database
        finally:
            with self._idle:
                self._open -= 1
                self._idle.notify_all()

    def scrub(self) -> None:
        """Rewrite the file, since pages keep stale copies of rows that were moved, and wipe the journal."""
        with _explained():
            with self._connection() as database:
                database.execute("VACUUM")
            self._wipe_journal()

    def _wipe_journal(self) -> None:
        with self.transaction(writing=True):  # No one else can be using the journal now.
            sqlite.wipe(sqlite.journal_of(self.path))

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A place beside the workspace for a working copy, which is wiped afterwards."""
        folder = self.folder / f"{_DRAFTS}{new_id()}"
        with _explained():
            folder.mkdir(mode=0o700)
            try:
                with exclusive_use(folder):
                    yield folder / FILE_NAME
            finally:
                _discard(folder)

    def _discard_abandoned_drafts(self) -> None:
        for draft in self.folder.glob(f"{_DRAFTS}*/{FILE_NAME}"):
            with suppress(InUse):
                with exclusive_use(draft.parent):
                    sqlite.wipe(draft)
                _discard(draft.parent)

    def copy_into(self, path: Path, key: Key | None) -> None:
        """Write a whole copy as it is at one moment."""
        with _explained(), self._connection() as database:
            sqlite.copy_into(database, path, key)

    def protect(self, password: str, key: Key) -> None:
        """Encrypt it. One rename makes the change, so a kill leaves it either plain or protected, and whole."""
        if self.key:
            raise UserError("The workspace already has a password.")
        locked = key.locked(password)
        with self.draft() as draft, self._idle:
            self._idle.wait_for(lambda: not self._open)
            with atomic_write(self.folder / _LOCKED_KEY) as file:
                file.write(locked)
            self.copy_into(draft, key)
            self._wipe_journal()
            with suppress(OSError):  # A second name lets the plain file be wiped afterwards. FAT has none to give.
                self._plain_copy.hardlink_to(self.path)
            draft.replace(self.path)
            self.key = key
            self._drop_plain_copy()

    @property
    def _plain_copy(self) -> Path:
        return self.folder / "workspace.plain"

    def _drop_plain_copy(self) -> None:
        if self._plain_copy.exists() and not self._plain_copy.samefile(self.path):
            sqlite.wipe(self._plain_copy)
        self._plain_copy.unlink(missing_ok=True)

    def confirm_password(self, password: str) -> Key:
        """The key, for someone who gives the password or the recovery key again."""
        if self.key is None:
            raise UserError("The workspace has no password yet.")
        if Key.unlock(self.locked_key, password) != self.key:
            raise wrong_password()
        return self.key

    def change_password(self, current: str, new: str) -> None:
        """Lock the same key with another password. The recovery key stays as it is."""
        locked = self.confirm_password(current).locked(new)
        with atomic_write(self.folder / _LOCKED_KEY) as file:
            file.write(locked)


def _discard(folder: Path) -> None:
    for path in folder.iterdir():
        sqlite.wipe(path)
    shutil.rmtree(folder)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (apsw.CorruptError, apsw.NotADBError) as error:
        raise UserError(
            "This file is damaged or is not a Mingjian workspace. It was left untouched. "
            "Start with another --workspace folder, and restore a good backup there."
        ) from error
    except apsw.TooBigError as error:
        raise UserError("A file of 1 GB or more cannot be kept in the workspace.") from error
    except (apsw.BusyError, apsw.FullError, apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError, OSError) as error:
        raise UserError(
            "The workspace could not be used ({reason}), and nothing in it was changed. Check that the disk has room, "
            "then try again.",
            reason=getattr(error, "strerror", None) or type(error).__name__,
        ) from error
