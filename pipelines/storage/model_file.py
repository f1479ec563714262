"""The one model file format: safetensors that hold a JSON document, arrays and their checksum.

Loading runs no code, and nothing is compressed, so memory is bounded by the file's size.
"""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, ValidationError

from pipelines.errors import UserError
from pipelines.lazy import cached_property
from pipelines.storage.jobs import JOBS, Job
from pipelines.storage.source import Source, open_source

VERSION = 2
MAX_MEGABYTES = 512
MAX_DOCUMENT_BYTES = 32 * 2**20

Arrays = dict[str, NDArray[Any]]
Migration = Callable[[dict[str, Any], Arrays], None]


class Stored(BaseModel):
    """Base of everything stored in a model's document: immutable, with finite numbers only."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class _Envelope(BaseModel):
    version: int
    job: Job
    model: Any


Document = TypeVar("Document", bound=BaseModel)


def damaged() -> UserError:
    """The error for a file that is not a whole model; also for a job's own checks of its arrays."""
    return UserError("This is not a Mingjian model file, or it is damaged. Ask for a new copy of it.")


def dump_model(job: Job, document: BaseModel, arrays: Mapping[str, NDArray[Any]] | None = None) -> bytes:
    """The bytes of a model file."""
    envelope = {"version": VERSION, "job": job, "model": document.model_dump(mode="json")}
    text = json.dumps(envelope, ensure_ascii=False, separators=(",", ":")).encode()
    if len(text) > MAX_DOCUMENT_BYTES:
        raise UserError("The model is too large to save. Train it on fewer columns.")
    tensors = {name: np.ascontiguousarray(array) for name, array in (arrays or {}).items()}
    tensors["document"] = np.frombuffer(text, np.uint8)
    return safetensors.numpy.save(tensors | {"checksum": np.frombuffer(_checksum(tensors), np.uint8)})


def load_model(
    source: Source, job: Job, schema: type[Document], migrations: Mapping[int, Migration] | None = None
) -> tuple[Document, Arrays]:
    """The validated document and the arrays of one of ``job``'s model files.

    ``migrations[n]`` turns format ``n`` into the next, in place. A format that the next one only adds to needs none.
    """
    data = _read(source)
    try:
        arrays = safetensors.numpy.load(data)
        stored = arrays.pop("checksum").tobytes()
        if arrays["document"].nbytes > MAX_DOCUMENT_BYTES:
            raise damaged()
        envelope = _Envelope.model_validate_json(arrays["document"].tobytes())
        if envelope.version > VERSION:
            raise UserError("This model was saved by a newer Mingjian. Update Mingjian to open it.")
        if stored != _checksum(arrays):
            raise damaged()
        if envelope.job != job:
            raise UserError(
                "This is a model for “{found}”, and “{wanted}” needs one of its own.",
                found=JOBS[envelope.job],
                wanted=JOBS[job],
            )
        del arrays["document"]
        for version, migrate in sorted((migrations or {}).items()):
            if version >= envelope.version:
                migrate(envelope.model, arrays)
        return schema.model_validate(envelope.model), arrays
    except (safetensors.SafetensorError, LookupError, TypeError, ValidationError) as error:
        raise damaged() from error


def fingerprint(model_file: bytes) -> str:
    """A short code that tells one trained model from another in records and reports."""
    return hashlib.sha256(model_file).hexdigest()[:10]


class SavedModel(ABC):
    """What every job's model offers to the workspace, the pages and the commands."""

    job: ClassVar[Job]

    @classmethod
    def load(cls, source: Source) -> Self:
        """Open a model file. The model keeps the file's bytes, so its version is the same in every release."""
        data = _read(source)
        model = cls._from_file(data)
        model.__dict__["_file"] = data
        return model

    def to_bytes(self) -> bytes:
        """The model file."""
        return self._file

    @cached_property
    def version(self) -> str:
        """The code that records and reports know this model by."""
        return fingerprint(self._file)

    @cached_property
    def _file(self) -> bytes:
        return self._to_file()

    @abstractmethod
    def card(self) -> list[tuple[str, str]]:
        """The model's card as headings and text."""

    @abstractmethod
    def warnings(self) -> list[str]:
        """What anyone who relies on its results must be told."""

    @abstractmethod
    def _to_file(self) -> bytes: ...

    @classmethod
    @abstractmethod
    def _from_file(cls, data: bytes) -> Self: ...


def _read(source: Source) -> bytes:
    with open_source(source, most_megabytes=MAX_MEGABYTES) as file:
        return file.read()


def _checksum(arrays: Arrays) -> bytes:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(array.data)
    return digest.digest()
