"""The workspace: named models, saved assessments and grades, improvement actions, and files kept on request."""

import datetime as dt
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from pipelines.errors import UserError
from pipelines.storage import database
from pipelines.storage.jobs import Job
from pipelines.storage.source import Source, open_source

Status = Literal["open", "doing", "done"]
_BACKUP_MEGABYTES = 1024


def _new_id() -> str:
    return uuid.uuid4().hex


def _now() -> str:
    return dt.datetime.now().isoformat(" ", "seconds")


def check_override(override: str | None, reason: str) -> None:
    """Refuse an override that has no reason."""
    if override is not None and not reason.strip():
        raise UserError("Give a reason for the override.")


@dataclass(frozen=True)
class Saved:
    """A stored model or file, without its bytes. A model with no name is the one last trained."""

    id: str
    job: Job
    name: str
    version: str
    saved_at: str


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One assessment or drill grade. ``direction`` is 1 if overridden upwards, -1 if downwards, else 0."""

    id: str = field(default_factory=_new_id)
    job: Job
    subject: str
    saved_at: str = field(default_factory=_now)
    day: str = field(default_factory=lambda: _now()[:10])  # when the assessment or the drill took place
    model_version: str
    result: str
    score: float | None = None
    override: str | None = None
    direction: int = 0
    reason: str = ""
    author: str = ""
    basis: str = ""

    def __post_init__(self) -> None:
        if not self.subject.strip():
            raise UserError("Enter a name first, so that the record can be found again.")
        check_override(self.override, self.reason)


@dataclass(frozen=True, kw_only=True)
class Action:
    """Something to improve after the drill whose entry is ``record``. ``deadline`` is an ISO date."""

    id: str = field(default_factory=_new_id)
    record: str = ""
    action: str
    owner: str = ""
    deadline: str | None = None
    status: Status = "open"

    @property
    def is_overdue(self) -> bool:
        """Whether its deadline has passed while it is not done."""
        return self.status != "done" and self.deadline is not None and self.deadline < dt.date.today().isoformat()


class Workspace:
    """One SQLite file. Each call is its own transaction, so any number of tabs and threads may share it."""

    def __init__(self, folder: Path | None = None) -> None:
        import platformdirs

        self.path = database.create(folder or platformdirs.user_data_path("mingjian", appauthor=False))

    def _read(self, query: str, *values: object) -> list[Any]:
        with database.transaction(self.path) as connection:
            return connection.execute(query, values).fetchall()

    def _write(self, query: str, *values: object) -> None:
        with database.transaction(self.path, writing=True) as connection:
            connection.execute(query, values)

    def save_model(self, job: Job, name: str, data: bytes, version: str) -> None:
        """Keep a model. Earlier versions under the same name stay, except under the empty name."""
        with database.transaction(self.path, writing=True) as connection:
            connection.execute("DELETE FROM models WHERE job = ? AND name = '' AND ? = ''", (job, name))
            connection.execute(
                "INSERT OR IGNORE INTO models VALUES (?, ?, ?, ?, ?, ?)",
                (_new_id(), job, name, version, _now(), data),
            )

    def models(self, job: Job | None = None) -> list[Saved]:
        """The saved models, newest first."""
        query = "SELECT id, job, name, version, saved_at FROM models WHERE job = coalesce(?, job) ORDER BY rowid DESC"
        return [Saved(*row) for row in self._read(query, job)]

    def save_file(self, job: Job, name: str, data: bytes) -> None:
        """Keep a whole roster or case text, which happens only when the user asks."""
        self._write("INSERT INTO files VALUES (?, ?, ?, ?, ?)", _new_id(), job, name, _now(), data)

    def files(self, job: Job | None = None) -> list[Saved]:
        """The kept files, newest first."""
        query = "SELECT id, job, name, '', saved_at FROM files WHERE job = coalesce(?, job) ORDER BY rowid DESC"
        return [Saved(*row) for row in self._read(query, job)]

    def data(self, saved_id: str) -> bytes:
        """The bytes of a saved model or file."""
        rows = self._read(
            "SELECT data FROM models WHERE id = ?1 UNION ALL SELECT data FROM files WHERE id = ?1", saved_id
        )
        if not rows:
            raise UserError("That item has been deleted from the workspace.")
        return rows[0][0]

    def add(self, entries: Iterable[Entry], actions: Iterable[Action] = ()) -> None:
        """Save entries and their actions together."""
        with database.transaction(self.path, writing=True) as connection:
            connection.executemany(
                f"INSERT INTO records VALUES ({', '.join('?' * len(fields(Entry)))})",
                (tuple(vars(entry).values()) for entry in entries),
            )
            connection.executemany("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?)", map(astuple, actions))

    def entries(
        self, job: Job | None = None, *, text: str = "", subject: str | None = None, most: int = -1
    ) -> list[Entry]:
        """Entries, newest first: those of one ``subject``, or whose subject, reason, author or model holds ``text``."""
        rows = self._read(
            """SELECT * FROM records WHERE job = coalesce(?, job) AND subject = coalesce(?, subject)
            AND instr(lower(subject || char(10) || reason || char(10) || author || char(10) || model_version), lower(?))
            ORDER BY saved_at DESC, rowid DESC LIMIT ?""",
            job,
            subject,
            text.strip(),
            most,
        )
        return [Entry(**dict(zip(Entry.__dataclass_fields__, row, strict=True))) for row in rows]

    def overrides(self, job: Job) -> dict[int, int]:
        """How many of a job's entries were raised (1), lowered (-1) and accepted (0)."""
        counts = self._read("SELECT direction, count(*) FROM records WHERE job = ? GROUP BY direction", job)
        return {1: 0, -1: 0, 0: 0} | dict(counts)

    def actions(self) -> list[tuple[str, Action]]:
        """Every action with its drill's name: unfinished ones first, by deadline."""
        rows = self._read(
            """SELECT subject, actions.* FROM actions JOIN records ON record = records.id
            ORDER BY status = 'done', deadline IS NULL, deadline, actions.rowid"""
        )
        return [(subject, Action(**dict(zip(Action.__dataclass_fields__, row, strict=True)))) for subject, *row in rows]

    def set_status(self, action_id: str, status: Status) -> None:
        """Record an action's progress."""
        self._write("UPDATE actions SET status = ? WHERE id = ?", status, action_id)

    def delete(self, ids: Sequence[str]) -> None:
        """Remove entries (with their actions), models or files, leaving no trace of them in the file."""
        with database.transaction(self.path, writing=True) as connection:
            for table in ("records", "models", "files"):
                connection.executemany(f"DELETE FROM {table} WHERE id = ?", [(one,) for one in ids])
        with database.connection(self.path) as connection:
            connection.execute("VACUUM")

    def note(self, key: str) -> str | None:
        """A remembered setting, such as the last page."""
        return next((value for (value,) in self._read("SELECT value FROM notes WHERE key = ?", key)), None)

    def set_note(self, key: str, value: str) -> None:
        """Remember a setting."""
        self._write("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, value)

    def backup(self) -> bytes:
        """The whole workspace as one file."""
        with database.transaction(self.path) as connection:
            connection.execute("SELECT count(*) FROM notes").fetchall()  # Reading makes writers wait.
            return connection.serialize()

    def restore(self, backup: Source) -> int:
        """Add whatever a backup has that this workspace lacks, and count it. Nothing here is replaced."""
        with (
            open_source(backup, most_megabytes=_BACKUP_MEGABYTES) as file,
            database.connection(":memory:") as source,
        ):
            source.deserialize(file.read())
            database.check(source)
            with database.transaction(self.path, writing=True) as connection:
                for table in ("models", "records", "actions", "files"):
                    rows = source.execute(f"SELECT * FROM {table} ORDER BY rowid")
                    connection.executemany(
                        f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(rows.description))})",
                        rows,
                    )
                return connection.total_changes
