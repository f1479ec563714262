"""The pages, in the order of the work. A page's module is imported only when the page is opened."""

from dataclasses import dataclass
from importlib import import_module
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from pipelines.i18n import Message, _
from pipelines.storage.jobs import JOBS, Job


@dataclass(frozen=True)
class Page:
    """``module`` is under ``dashboard.views`` and has a function ``page``."""

    job: Job | None
    title: Message
    module: str

    def show(self) -> None:
        """Draw the page."""
        import_module(f"dashboard.views.{self.module}").page()


PAGES = {
    "home": Page(None, Message("Home"), "home"),
    "records": Page(None, Message("Records"), "records"),
    "roster": Page("risk", Message("1. Inspect a roster"), "risk.roster"),
    "blanks": Page("risk", Message("2. Treat the blanks"), "risk.blanks"),
    "train": Page("risk", Message("3. Train a model"), "risk.train"),
    "checks": Page("risk", Message("4. Check it, set levels"), "risk.checks"),
    "score": Page("risk", Message("5. Score a roster"), "risk.score"),
    "person": Page("risk", Message("6. Assess one person"), "risk.person"),
    "drill-model": Page("drills", Message("1. Set up grading"), "drills.setup"),
    "drill-grade": Page("drills", Message("2. Grade a drill"), "drills.grade"),
    "charges": Page("charges", Message("Find the charges"), "charges.predict"),
    "charge-training": Page("charges", Message("Train your own"), "charges.train"),
}


def _streamlit_page(name: str) -> StreamlitPage:
    return st.Page(PAGES[name].show, title=str(PAGES[name].title), url_path=name, default=name == "home")


def current_page() -> tuple[str, StreamlitPage]:
    """Draw the menu, and return the page that is open."""
    sections: dict[str, list[StreamlitPage]] = {}
    for name, page in PAGES.items():
        sections.setdefault(str(JOBS[page.job]) if page.job else "", []).append(_streamlit_page(name))
    chosen = st.navigation(sections, expanded=True)
    return chosen.url_path or "home", chosen


def go(name: str) -> NoReturn:
    """Open another page."""
    st.switch_page(_streamlit_page(name))


def button_to(name: str, *, primary: bool = True) -> None:
    """A button that leads to a page."""
    label = _("Go to “{page}”", page=PAGES[name].title)
    if st.button(label, type="primary" if primary else "secondary", icon=":material/arrow_forward:", key=f"go-{name}"):
        go(name)
