"""Work in progress: what a user has brought, chosen and typed in one job, as one typed object."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    PrivateAttr,
    SerializationInfo,
    ValidationInfo,
    field_serializer,
    field_validator,
)

from pipelines.errors import UserError
from pipelines.office.background import Task
from pipelines.office.store.rows import id_of
from pipelines.storage.jobs import Job
from pipelines.tables import ReadOptions, Table, read_tables
from pipelines.tables.kinds import Kind

T = TypeVar("T")


class State(BaseModel):
    """Fields are the user's own, and may be kept in the workspace. What follows from them is `cached`, and is not."""

    model_config = ConfigDict(defer_build=True)
    _cache: dict[str, tuple[object, Any]] = PrivateAttr(default_factory=dict)

    def cached(self, name: str, make: Callable[[], T], inputs: object = None) -> T:
        """What ``make`` gave for these ``inputs``. Only the latest is kept, so no result outlives its inputs."""
        entry = self._cache.get(name)
        if entry is None or entry[0] != inputs:
            self.uncache(name)
            entry = self._cache[name] = (inputs, make())
        return entry[1]

    def is_cached(self, name: str, inputs: object = None) -> bool:
        """Whether `cached` would answer at once."""
        return name in self._cache and bool(self._cache[name][0] == inputs)

    def uncache(self, name: str) -> None:
        """Drop a cached result."""
        self._cache.pop(name, None)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(getattr(self, f) == getattr(other, f) for f in type(self).model_fields)


class File(State):
    """A file's name and bytes. When work is kept, the bytes are kept apart, and ``data`` is written as their ID."""

    name: str
    data: bytes

    @property
    def digest(self) -> str:
        """The same for the same bytes."""
        return self.cached("digest", lambda: hashlib.sha256(self.data).hexdigest())

    @field_serializer("data")
    def _by_id(self, _data: bytes, info: SerializationInfo) -> str:
        return info.context(self) if info.context else self.digest

    @field_validator("data", mode="before")
    @classmethod
    def _from_id(cls, data: object, info: ValidationInfo) -> object:
        return info.context(data) if info.context else data


class Correction(State):
    """A column's kind and its codes for a missing value, as the user gave them."""

    kind: Kind | None = None
    missing_codes: tuple[str, ...] = ()


class Upload(State):
    """What a user brought and how it is read. Reading it another way gives a new one, with nothing cached."""

    files: tuple[File, ...]
    options: ReadOptions = ReadOptions()
    corrections: dict[str, Correction] = {}
    is_sample: bool = False

    @classmethod
    def of(cls, name: str, data: bytes, options: ReadOptions | None = None, *, is_sample: bool = False) -> Self:
        """One file."""
        return cls(files=(File(name=name, data=data),), options=options or ReadOptions(), is_sample=is_sample)

    @property
    def names(self) -> list[str]:
        """The files' names."""
        return [file.name for file in self.files]

    @property
    def sources(self) -> list[tuple[str, bytes]]:
        """Each file's name and bytes."""
        return [(file.name, file.data) for file in self.files]

    @property
    def digest(self) -> str:
        """The same for the same files, however they are read."""
        return id_of(*(file.digest for file in self.files))

    @property
    def table(self) -> Table:
        """The files as one table, with those of the user's corrections that still apply."""
        return self.cached("table", self._read)

    def _read(self) -> Table:
        table = read_tables(self.sources, self.options)
        for name, correction in self.corrections.items():
            try:
                if name in table.columns:
                    table = table.corrected(name, correction.kind, correction.missing_codes)
            except UserError:  # The file is now read another way, and the column holds something else.
                continue
        return table

    def with_files(self, added: Sequence[File]) -> Self:
        """These files and some more. A file of the same name is replaced."""
        return self._but(files=tuple({file.name: file for file in (*self.files, *added)}.values()))

    def read_with(self, **options: Any) -> Self:
        """The same files with other `ReadOptions`."""
        return self._but(options=replace(self.options, **options))

    def corrected(self, column: str, kind: Kind | None, missing_codes: Sequence[str] = ()) -> Self:
        """The same files with one column read as another kind, or with codes such as -9 counted as missing."""
        table = self.table.corrected(column, kind, tuple(missing_codes))
        correction = Correction(kind=kind, missing_codes=tuple(missing_codes))
        upload = self._but(corrections=self.corrections | {column: correction})
        upload.cached("table", lambda: table)
        return upload

    def _but(self, **changes: Any) -> Self:
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | changes)


class Work(State):
    """One job's work in progress. All of a user's tabs read and edit the same one.

    Every field needs a default, so that work which an earlier release kept still opens.
    """

    job: ClassVar[Job]
    _training: Task[Any] | None = PrivateAttr(default=None)

    @property
    def training(self) -> Task[Any] | None:
        """The training that was last started, running or ended."""
        return self._training

    def begin_training(self, task: Task[Any]) -> None:
        """Take a new training in place of any that is running."""
        if self._training:
            self._training.cancel()
        self._training = task
