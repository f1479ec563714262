"""Whole files that an account has asked to keep. No other account sees them."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipelines.errors import UserError
from pipelines.office.access import Office
from pipelines.office.store.rows import as_list, id_of, now
from pipelines.storage.jobs import Job


@dataclass(frozen=True)
class KeptFile:
    """A kept file without its bytes."""

    id: str
    job: Job
    name: str
    saved_at: str


def _own(office: Office) -> tuple[str, tuple[str, bool]]:
    return "(account = ? OR (account = '' AND ?))", (office.account.name, office.is_heir)


def file_id(office: Office, digest: str) -> str:
    """The ID under which an account keeps a file with this digest."""
    return id_of(office.account.name, digest)


def keep(office: Office, job: Job, name: str, digest: str, data: bytes) -> None:
    """Keep a file, once."""
    office.require("casework")
    with office.workspace.transaction(writing=True) as database:
        if not database.execute("SELECT 1 FROM files WHERE id = ?", (kept := file_id(office, digest),)).get:
            entry = (kept, office.account.name, job, name, now(), data)
            database.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", entry)
            office.log("changed", "file", kept)


def kept_files(office: Office, job: Job | None = None) -> list[KeptFile]:
    """The account's files, newest first."""
    own, values = _own(office)
    with office.reading() as database:
        query = f"SELECT id, job, name, saved_at FROM files WHERE {own} AND job = coalesce(?, job) ORDER BY 4 DESC"
        return [KeptFile(*row) for row in database.execute(query, (*values, job))]


def read(office: Office, kept: str) -> bytes:
    """A kept file's bytes."""
    own, values = _own(office)
    with office.reading() as database:
        data = database.execute(f"SELECT data FROM files WHERE {own} AND id = ?", (*values, kept)).get
    if data is None:
        raise UserError("That item has been deleted from the workspace.")
    return data


def delete(office: Office, ids: Sequence[str]) -> None:
    """Remove files. Work in progress that needs one is no longer kept either."""
    own, values = _own(office)
    with office.writing() as database:
        query = f"DELETE FROM files WHERE {own} AND id IN (SELECT value FROM json_each(?)) RETURNING id"
        for (kept,) in list(database.execute(query, (*values, as_list(ids)))):
            database.execute("DELETE FROM work WHERE instr(state, ?)", (kept,))
            office.log("deleted", "file", kept)
    office.workspace.scrub()
