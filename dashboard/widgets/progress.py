"""A background task's progress, with Cancel."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dashboard import session
from dashboard.widgets import text
from pipelines.i18n import _, set_language
from pipelines.office.background import Task

# Work that ends this soon is not worth a bar.
_QUICK_SECONDS = 1.0


def follow(task: Task[Any] | None, doing: object, key: str, *, extra: Callable[[], None] | None = None) -> bool:
    """Show a task while it runs, and say whether it does. ``extra`` draws more beneath the bar."""
    if task is None or task.wait(_QUICK_SECONDS if task.done == 0 and not task.is_waiting else 0):
        return False
    _bar(task, doing, key, extra)
    return True


def training(task: Task[Any] | None, *, extra: Callable[[], None] | None = None) -> bool:
    """Show a training while it runs, or why it gave no model, and say whether it runs."""
    if follow(task, _("Training… You can open other pages meanwhile."), "training", extra=extra):
        return True
    if task and task.problem:
        text.error(task.problem)
    elif task and task.is_cancelled:
        st.info(_("Training was cancelled."))
    return False


@st.fragment(run_every=0.5)
def _bar(task: Task[Any], doing: object, key: str, extra: Callable[[], None] | None) -> None:
    set_language(session.tab().language)
    if not task.is_running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(float(task.done), text.escape(_("Waiting for other work to end") if task.is_waiting else doing))
        st.button(_("Cancel"), on_click=task.cancel, disabled=task.is_cancelled, key=f"cancel-{key}")
    if extra:
        extra()
