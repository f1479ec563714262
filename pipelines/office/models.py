"""Model versions. One never changes, stays while a record cites it, and is in use only by the user's choice."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pipelines.errors import UserError
from pipelines.office.access import Office
from pipelines.office.settings import change_setting, setting
from pipelines.office.store.rows import now
from pipelines.storage.jobs import Job
from pipelines.storage.model_file import SavedModel

M = TypeVar("M", bound=SavedModel)
# Points the setting at no saved model, where a job has a shipped one to go back to.
SHIPPED = ""


@dataclass(frozen=True)
class ModelVersion:
    """A saved model without its bytes."""

    version: str
    job: Job
    saved_at: str
    names: tuple[str, ...]


def keep(office: Office, model: SavedModel, name: str = "") -> None:
    """Save a model, or give a saved one another name. The model in use stays as it is."""
    with office.writing() as database:
        if not has(office, model.version):
            entry = (model.version, model.job, now(), model.to_bytes())
            database.execute("INSERT INTO models VALUES (?, ?, ?, ?)", entry)
            office.log("changed", "model", model.version)
        if name.strip():
            database.execute("INSERT OR IGNORE INTO model_names VALUES (?, ?)", (model.version, name.strip()))


def has(office: Office, version: str) -> bool:
    """Whether a version is in the workspace."""
    with office.reading() as database:
        return bool(database.execute("SELECT 1 FROM models WHERE version = ?", (version,)).get)


def versions(office: Office, job: Job | None = None) -> list[ModelVersion]:
    """The saved models, newest first."""
    with office.reading() as database:
        rows = database.execute(
            """SELECT version, job, saved_at,
                (SELECT json_group_array(name ORDER BY rowid DESC) FROM model_names WHERE version = models.version)
            FROM models WHERE job = coalesce(?, job) ORDER BY saved_at DESC, rowid DESC""",
            (job,),
        )
        return [ModelVersion(version, of, saved_at, tuple(json.loads(names))) for version, of, saved_at, names in rows]


def model_file(office: Office, version: str) -> bytes:
    """A saved model's bytes."""
    with office.reading() as database:
        data = database.execute("SELECT data FROM models WHERE version = ?", (version,)).get
    if data is None:
        raise UserError(
            "The model {version} is not in this workspace. Open its file, or restore a backup that has it.",
            version=version,
        )
    return data


def load(office: Office, kind: type[M], version: str) -> M:
    """A saved model."""
    return kind.load(model_file(office, version))


def in_use(office: Office, job: Job) -> str | None:
    """The version that the office has chosen for a job."""
    return setting(office, f"model:{job}") or None


def use(office: Office, job: Job, version: str) -> None:
    """Make a saved version, or `SHIPPED`, the one in use."""
    with office.writing("supervise"):
        if version not in (SHIPPED, *(saved.version for saved in versions(office, job))):
            raise UserError("That item has been deleted from the workspace.")
        change_setting(office, f"model:{job}", version)


def adopt(office: Office, model: SavedModel, name: str = "") -> None:
    """Save a model and make it the one in use."""
    with office.writing("supervise"):
        keep(office, model, name)
        use(office, model.job, model.version)


def delete(office: Office, chosen: Sequence[str]) -> None:
    """Remove versions, unless a record cites one or a unit uses one."""
    with office.writing("supervise") as database:
        for version in chosen:
            if database.execute("SELECT 1 FROM records WHERE model = ? LIMIT 1", (version,)).get:
                raise UserError("Records cite the model {version}, so it stays. Nothing was deleted.", version=version)
            if database.execute("SELECT 1 FROM settings WHERE key LIKE 'model:%' AND value = ?", (version,)).get:
                raise UserError("The model {version} is in use. Choose another first.", version=version)
            database.execute("DELETE FROM models WHERE version = ?", (version,))
            office.log("deleted", "model", version)
    office.workspace.scrub()
