"""The one model file format: safetensors that hold a JSON document, arrays and their checksum.

Loading runs no code, and nothing is compressed, so memory is bounded by the file's size.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, ValidationError

from pipelines.errors import UserError
from pipelines.storage.jobs import JOBS, Job
from pipelines.storage.source import Source, open_source

VERSION = 1
MAX_MEGABYTES = 512
MAX_DOCUMENT_BYTES = 32 * 2**20

Arrays = dict[str, NDArray[Any]]


class Record(BaseModel):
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


def load_model(source: Source, job: Job, schema: type[Document]) -> tuple[Document, Arrays]:
    """The validated document and the arrays of one of ``job``'s model files."""
    with open_source(source, most_megabytes=MAX_MEGABYTES) as file:
        data = file.read()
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
        return schema.model_validate(envelope.model), arrays
    except (safetensors.SafetensorError, KeyError, ValidationError) as error:
        raise damaged() from error


def fingerprint(model_file: bytes) -> str:
    """A short code that tells one trained model from another in records and reports."""
    return hashlib.sha256(model_file).hexdigest()[:10]


def _checksum(arrays: Arrays) -> bytes:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(array.data)
    return digest.digest()
