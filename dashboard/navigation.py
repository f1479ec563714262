"""The menu. Each job lists its own pages, in the order of the work."""

from importlib import import_module
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from dashboard import deployment, session
from dashboard.page import Page
from dashboard.widgets.text import escape
from pipelines.i18n import Message, _
from pipelines.storage.jobs import JOBS, Job

SECTIONS: dict[Job | None, dict[str, Page]] = {
    None: {
        "home": Page(Message("Home"), "home", needs=None),
        "records": Page(Message("Records"), "records.overview", needs=None),
        "office": Page(Message("Accounts and log"), "office", needs=None),
    },
    **{job: import_module(f"dashboard.views.{job}").PAGES for job in JOBS},
}
PAGES = {name: page for pages in SECTIONS.values() for name, page in pages.items()}


def job_of(name: str) -> Job | None:
    """The job that a page belongs to."""
    return next(job for job, pages in SECTIONS.items() if name in pages)


def is_listed(name: str) -> bool:
    """Whether this user has a page."""
    if name not in PAGES or (name == "office" and not deployment.current.sign_ins):
        return False
    return (needs := PAGES[name].needs) is None or session.tab().desks.own.office.may(needs)


def _streamlit_page(name: str) -> StreamlitPage:
    """One that is not listed still has its address, where it says in the user's language who may open it."""
    page, visibility = PAGES[name], "visible" if is_listed(name) else "hidden"
    return st.Page(page.show, title=str(page.title), url_path=name, default=name == "home", visibility=visibility)  # type: ignore[arg-type]


def current_page() -> tuple[str, StreamlitPage]:
    """Draw the menu, and return the page that is open."""
    sections = {
        str(JOBS[job]) if job else "": [_streamlit_page(name) for name in pages if name != "office" or is_listed(name)]
        for job, pages in SECTIONS.items()
    }
    chosen = st.navigation(sections, expanded=True)
    return chosen.url_path or "home", chosen


def go(name: str) -> NoReturn:
    """Open another page."""
    st.switch_page(_streamlit_page(name))


def button_to(name: str, *, primary: bool = True) -> None:
    """A button that leads to a page."""
    label, kind = escape(_("Go to “{page}”", page=PAGES[name].title)), "primary" if primary else "secondary"
    if is_listed(name) and st.button(label, type=kind, icon=":material/arrow_forward:", key=f"go-{name}"):  # type: ignore[arg-type]
        go(name)
