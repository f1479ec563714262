"""The three jobs, each one click from a working sample."""

from importlib import import_module

import streamlit as st

from dashboard import deployment, navigation
from dashboard.widgets import text
from pipelines.i18n import Message, _
from pipelines.storage.jobs import JOBS, Job

_JOBS: dict[Job, tuple[str, Message, Message]] = {
    "risk": (
        "roster",
        Message("Who needs closer supervision?"),
        Message(
            "Upload a roster, treat its blanks, and train a points card or a tree that you can read. "
            "Then score people and print the reasons."
        ),
    ),
    "drills": (
        "drill-model",
        Message("How good was the drill?"),
        Message(
            "Grade an emergency drill from past drills or your own standards. "
            "Get targets for next time, and a report to hand in."
        ),
    ),
    "charges": (
        "charges",
        Message("Which charges fit the facts?"),
        Message(
            "Paste the facts of a case in Chinese. See the likely charges, their articles, and the "
            "passages that point to each."
        ),
    ),
}


def page() -> None:
    """Draw the page."""
    st.title(_("Mingjian"))
    text.say(_("Results that you can explain, for probation officers, emergency planners and case handlers."))
    for column, (job, (first_page, question, summary)) in zip(st.columns(3, border=True), _JOBS.items(), strict=True):
        with column:
            text.hint(JOBS[job])
            st.subheader(str(question))
            with st.container(height="stretch"):
                text.say(summary)
            if st.button(_("Try the sample"), type="primary", width="stretch", key=f"try-{job}"):
                import_module(f"dashboard.views.{navigation.PAGES[first_page].module}").use_sample()
                navigation.go(first_page)
            if st.button(_("Start with my own"), width="stretch", key=f"own-{job}"):
                navigation.go(first_page)
    if not deployment.is_demo():
        text.hint(_("Everything stays on this computer. Nothing is sent over the internet."))
    text.hint(_("The samples are made up. Every result supports a person's decision and does not replace it."))
