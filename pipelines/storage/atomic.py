"""Write a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pipelines.errors import UserError


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """A binary file, readable by its owner only, that replaces ``path`` once the block has succeeded."""
    # Not `mkstemp`: in a protected Windows folder it takes each refusal for a name in use, and tries again for hours.
    draft = path.parent / f".mingjian-{secrets.token_hex(8)}"
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o600)
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            "Cannot write {path}: {reason}. Check that the folder exists, the disk has room "
            "and the file is not open in another program.",
            path=path,
            reason=error.strerror or error,
        ) from error
