"""Write a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pipelines.errors import UserError


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """A binary file, readable by its owner only, that replaces ``path`` once the block has succeeded."""
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".mingjian-")
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            "Cannot write {path}: {reason}. Check that the folder exists, the disk has room "
            "and the file is not open in another program.",
            path=path,
            reason=error.strerror,
        ) from error
