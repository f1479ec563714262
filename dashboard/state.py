"""One visitor's work, kept across pages, and on an office's own server across a refresh too.

Work lives in the session under keys that start with a job's name and a dot, such as ``risk.roster``.
Buttons, uploaders and editors cannot be restored, so their keys must start otherwise.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from dashboard import deployment
from pipelines.storage.jobs import JOBS

T = TypeVar("T")
_PREFIXES = tuple(f"{job}." for job in JOBS)
_last_work: dict[str, Any] = {}


def keep(key: str) -> dict[str, Any]:
    """Keyword arguments that make a widget keep its value across pages and languages."""
    # The browser knows a choice by its label, and a widget by its page. Assigning the value tells it afresh.
    drawn_in, view = st.session_state.setdefault("drawn_in", {}), st.session_state.get("view_now")
    if drawn_in.get(key) != view and key in st.session_state:
        st.session_state[key] = st.session_state[key]
    drawn_in[key] = view
    return {"key": key, "persist_state": "session"}


def forget(prefix: str | tuple[str, ...]) -> None:
    """Drop everything under keys that start with ``prefix``."""
    for key in [key for key in st.session_state if str(key).startswith(prefix)]:
        del st.session_state[key]


def cached(key: str, inputs: object, make: Callable[[], T]) -> T:
    """What ``make`` gave for these ``inputs``. Only the latest is kept, so no result outlives its inputs."""
    if not is_cached(key, inputs):
        st.session_state.pop(key, None)
        st.session_state[key] = (inputs, make())
    return st.session_state[key][1]


def is_cached(key: str, inputs: object) -> bool:
    """Whether `cached` would answer at once."""
    return key in st.session_state and bool(st.session_state[key][0] == inputs)


def _work() -> dict[str, Any]:
    return {str(key): value for key, value in st.session_state.items() if str(key).startswith(_PREFIXES)}


def remember(page: str) -> None:
    """Note where the user is. Tables stay in memory only; a demo notes nothing."""
    global _last_work
    if (workspace := deployment.workspace()) and "resumed" in st.session_state:
        _last_work = _work()
        if st.session_state.get("page") != page:
            workspace.set_note("page", page)
            st.session_state["page"] = page


def last_page() -> str | None:
    """The page to offer to go back to, until this session has resumed or begun work of its own."""
    workspace = deployment.workspace()
    return workspace.note("page") if workspace and "resumed" not in st.session_state else None


def resume() -> bool:
    """Take over the work of the session before, if the server has run since then."""
    forget(_PREFIXES)
    st.session_state.update(_last_work, resumed=True)
    return bool(_last_work)


def begin() -> None:
    """From now on this session's work is the one to come back to."""
    st.session_state["resumed"] = True
