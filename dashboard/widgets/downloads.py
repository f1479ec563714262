"""Download buttons. A file is made only when its button is clicked."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from dashboard import deployment
from pipelines.i18n import Language, _, in_language, language

if TYPE_CHECKING:
    import pandas as pd

    from pipelines.tables.write import Format


def download(
    label: str,
    file_name: str,
    make: Callable[[], bytes | str],
    *,
    primary: bool = False,
    written_in: Language | None = None,
) -> None:
    """``make`` runs on another thread, in the page's language, so it must not read the session."""
    code = written_in or language()

    def made() -> bytes | str:
        with in_language(code), deployment.turn():
            return make()

    st.download_button(
        label,
        made,
        file_name,
        on_click="ignore",
        icon=":material/download:",
        type="primary" if primary else "secondary",
        key=f"download-{file_name}-{label}",
    )


def download_table(stem: str, make: Callable[[Format], pd.DataFrame], *, rows: int) -> None:
    """A table as XLSX, if a sheet can hold it, and as CSV."""
    from pipelines.tables.write import XLSX_ROWS, to_bytes

    with st.container(horizontal=True, width="content"):
        if rows <= XLSX_ROWS:
            download(_("Download XLSX"), f"{stem}.xlsx", lambda: to_bytes(make("xlsx"), "xlsx"), primary=True)
        download(_("Download CSV"), f"{stem}.csv", lambda: to_bytes(make("csv"), "csv"))
