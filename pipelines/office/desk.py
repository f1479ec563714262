"""A user's desk: their work in progress on each job, at one office."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, TypeVar, cast

from pipelines.office import files, models
from pipelines.office.access import Office
from pipelines.office.background import Task
from pipelines.progress import Watcher
from pipelines.storage.jobs import Job
from pipelines.storage.model_file import SavedModel

if TYPE_CHECKING:
    from pipelines.office.work import File, Work

W = TypeVar("W", bound="Work")
M = TypeVar("M", bound=SavedModel)
_OPEN_MODELS = 4
# More trainings at once would leave the pages too little of a small server.
_TRAINING_TURNS = threading.Semaphore(2)


class Desk:
    """Work stays in memory, and reaches the workspace only for the jobs whose work the user keeps."""

    def __init__(self, office: Office, *, training_seconds: float = math.inf) -> None:
        self.office, self._training_seconds = office, training_seconds
        self._works: dict[Job, Work] = {}
        self._saved: dict[Job, str] = {}
        self._lock = threading.RLock()
        self._load = lru_cache(_OPEN_MODELS)(partial(models.load, office))
        if office.account.name and office.is_heir:
            with office.workspace.transaction(writing=True) as database:
                database.execute("UPDATE OR IGNORE work SET account = ? WHERE account = ''", (office.account.name,))

    def work(self, kind: type[W]) -> W:
        """A job's work: as the user left it, or as it was kept, or else new."""
        with self._lock:
            if kind.job not in self._works:
                state = self._kept_state(kind.job)
                read = partial(files.read, self.office)
                self._works[kind.job] = kind.model_validate_json(state, context=read) if state else kind()
                self._saved |= {kind.job: state} if state else {}
            return cast(W, self._works[kind.job])

    def _kept_state(self, job: Job) -> str | None:
        with self.office.reading() as database:
            query = "SELECT state FROM work WHERE account = ? AND job = ?"
            return database.execute(query, (self.office.account.name, job)).get

    def is_kept(self, job: Job) -> bool:
        """Whether a job's work outlives a restart. Work that a restore has brought meanwhile is not this work."""
        return (job in self._saved or job not in self._works) and self._kept_state(job) is not None

    def keep(self, job: Job) -> None:
        """From now on keep a job's work, and its files, in the workspace."""
        with self._lock, self.office.writing() as database:
            database.execute("INSERT OR IGNORE INTO work VALUES (?, ?, '{}')", (self.office.account.name, job))
            self._saved[job] = ""
            self.save()

    def stop_keeping(self, job: Job) -> None:
        """Remove a job's work, and the files that it has now, from the workspace. They stay in memory."""
        with self._lock:
            state = self._kept_state(job) or ""
            with self.office.writing() as database:
                database.execute("DELETE FROM work WHERE account = ? AND job = ?", (self.office.account.name, job))
            files.delete(self.office, [kept.id for kept in files.kept_files(self.office, job) if kept.id in state])

    def save(self) -> None:
        """Write the kept work that has changed."""
        with self._lock:
            for job, work in self._works.items():
                if self.is_kept(job):
                    self._save(job, work)

    def _save(self, job: Job, work: Work) -> None:
        needed: list[File] = []

        def refer_to(file: File) -> str:
            needed.append(file)
            return files.file_id(self.office, file.digest)

        state = work.model_dump_json(context=refer_to, exclude_defaults=True)
        if state != self._saved.get(job):
            # No one's records change with this, so the workspace's revision stays.
            with self.office.workspace.transaction(writing=True) as database:
                for file in needed:
                    files.keep(self.office, job, file.name, file.digest, file.data)
                key = (self.office.account.name, job)
                database.execute("UPDATE work SET state = ? WHERE account = ? AND job = ?", (state, *key))
            self._saved[job] = state

    def train(self, work: Work, learn: Callable[[Watcher], object]) -> None:
        """Start a training in the background. ``learn`` saves its models, and puts its results into the work."""

        def learn_and_save(watch: Watcher) -> object:
            result = learn(watch)
            self.save()
            return result

        self.office.require("casework")
        work.begin_training(Task(learn_and_save, turn=_TRAINING_TURNS, seconds=self._training_seconds))

    def model(self, kind: type[M], version: str) -> M:
        """A saved model. The last few stay open."""
        return cast(M, self._load(kind, version))

    def model_in_use(self, kind: type[M]) -> M | None:
        """The model that the office has chosen for a job, if it has."""
        version = models.in_use(self.office, kind.job)
        return self.model(kind, version) if version else None
