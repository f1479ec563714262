"""An uploader that holds no file: it hands each new one over, and empties."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dashboard import session
from dashboard.widgets import text
from pipelines.errors import UserError


def uploader(
    label: str,
    key: str,
    take: Callable[[list[tuple[str, bytes]]], object],
    *,
    megabytes: int | None = None,
    several: bool = False,
) -> None:
    """``take`` gets the files' names and bytes. If it refuses them, its message stays until the next upload."""
    views = session.tab().views
    number, refusal = views.get(f"uploader.{key}", (0, None))
    brought: Any = st.file_uploader(
        label, accept_multiple_files=several, max_upload_size=megabytes, key=f"upload-{key}-{number}"
    )
    if brought:
        try:
            take([(file.name, file.getvalue()) for file in (brought if several else [brought])])
            refusal = None
        except UserError as problem:
            refusal = problem.message
        views[f"uploader.{key}"] = (number + 1, refusal)
        st.rerun()
    if refusal:
        text.error(refusal)
