"""Open an input that is either a file on disk or an upload in memory."""

import io
from pathlib import Path
from typing import BinaryIO

from pipelines.errors import UserError

Source = str | Path | bytes


def open_source(source: Source, *, most_megabytes: int) -> BinaryIO:
    """A seekable binary file at its start. Refuses a source that is absent, empty or too large."""
    try:
        file = io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")  # noqa: SIM115
        size = file.seek(0, io.SEEK_END)
    except OSError as error:
        raise UserError(
            "Cannot open {path}: {reason}. Check the file's name and folder.",
            path=source,
            reason=error.strerror or error,
        ) from error
    if 0 < size <= most_megabytes * 2**20:
        file.seek(0)
        return file
    file.close()
    if size == 0:
        raise UserError("The file is empty. Save or export it again.")
    raise UserError("The file is larger than the limit of {limit} MB.", limit=most_megabytes)
