"""Download buttons. A file is made after the click, in the background, from what is on the screen by then."""

from __future__ import annotations

import html
from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from dashboard import deployment, session
from dashboard.server.downloads import Download
from dashboard.widgets import fields, progress, text
from pipelines.i18n import Language, _, in_language, language
from pipelines.office.background import Task
from pipelines.progress import Watcher

if TYPE_CHECKING:
    from pipelines.tables.write import Format, Frames

# The link is shown until the file has been fetched. This clicks a copy once: a click in the page would close a popover.
_CLICK = """<script>{ const link = document.querySelector('a.mj-download');
if (link && window.mingjianFetched !== link.href) { window.mingjianFetched = link.href; link.cloneNode().click(); }
}</script>"""


def download(
    label: str,
    file_name: str,
    make: Callable[[Watcher], bytes | str],
    *,
    primary: bool = False,
    written_in: Language | None = None,
    key: str = "",
) -> None:
    """``make`` runs on another thread, so it must not use the session. Its progress or its error is shown."""
    code, kind = written_in or language(), "primary" if primary else "secondary"

    def made(watch: Watcher) -> bytes:
        with in_language(code), deployment.turn():
            content = make(watch)
        return content.encode() if isinstance(content, str) else content

    if fields.action(label, f"download-{key or file_name}-{label}", icon=":material/download:", type=kind):
        tab = session.tab()
        tab.desk.office.log("exported", "download", f"{tab.page}: {label}")
        if tab.download:
            tab.download.task.cancel()
        tab.download = Download(tab.account, file_name, Task(made))
        tab.download.task.wait(1)


def download_table(stem: str, make: Callable[[Format], Frames], *, rows: int) -> None:
    """A table as XLSX, if a sheet can hold it, and as CSV."""
    from pipelines.tables.write import XLSX_ROWS, to_bytes

    with st.container(horizontal=True, width="content"):
        if rows <= XLSX_ROWS:
            download(_("Download XLSX"), f"{stem}.xlsx", lambda _watch: to_bytes(make("xlsx"), "xlsx"), primary=True)
        download(_("Download CSV"), f"{stem}.csv", lambda _watch: to_bytes(make("csv"), "csv"))


def status() -> None:
    """At the foot of the window: the download's progress, its error, or the finished file."""
    tab = session.tab()
    current = tab.download
    if current is None or current.is_over or current.task.is_cancelled:
        tab.download = None
        return
    with st.bottom:
        if progress.follow(current.task, _("Making {name}…", name=current.file_name), "download"):
            return
        if current.task.problem:
            text.error(current.task.problem)
            current.is_over = True
            return
        name = html.escape(current.file_name)
        link = f'<a class="mj-download" href="{current.address}" download="{name}">{name}</a>'
        st.html(f"<p>{html.escape(_('Ready:'))} {link}</p>{_CLICK}", unsafe_allow_javascript=True)
