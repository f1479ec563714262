"""The three jobs, each one click from a working sample."""

from importlib import import_module

import streamlit as st

from dashboard import deployment, navigation, session
from dashboard.widgets import text
from pipelines.i18n import Message, _
from pipelines.office import settings
from pipelines.storage.jobs import JOBS, Job

_JOBS: dict[Job, tuple[Message, Message]] = {
    "risk": (
        Message("Who needs closer supervision?"),
        Message(
            "Enter your own scale, or train a model that you can read. "
            "Score people, follow the caseload month by month, and print the reasons."
        ),
    ),
    "drills": (
        Message("How good was the drill?"),
        Message(
            "Grade an emergency drill from past drills or your own standards. "
            "Get targets for next time, and a report to hand in."
        ),
    ),
    "charges": (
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
    office = session.tab().desks.own.office
    if not office.may("casework"):
        text.say(
            _("As an administrator you look after accounts and backups. Records are for officers and supervisors.")
        )
        navigation.button_to("office")
        navigation.button_to("records", primary=False)
        return
    if navigation.is_listed(last := settings.preference(office, "page") or ""):
        label = _("Continue where you left off: {page}", page=navigation.PAGES[last].title)
        if st.button(text.escape(label), icon=":material/history:", key="resume"):
            session.leave_practice()
            navigation.go(last)
    for column, (job, (question, summary)) in zip(st.columns(3, border=True), _JOBS.items(), strict=True):
        first_page = next(iter(navigation.SECTIONS[job]))
        with column:
            text.hint(JOBS[job])
            st.subheader(str(question))
            with st.container(height="stretch"):
                text.say(summary)
            if st.button(_("Try the sample"), type="primary", width="stretch", key=f"try-{job}"):
                import_module(f"dashboard.views.{navigation.PAGES[first_page].module}").use_sample()
                navigation.go(first_page)
            if st.button(_("Start with my own"), width="stretch", key=f"own-{job}"):
                session.leave_practice()
                navigation.go(first_page)
    if not deployment.is_demo() and not office.account.name:
        text.hint(_("Everything stays on this computer. Nothing is sent over the internet."))
    text.hint(_("The samples are made up. Every result supports a person's decision and does not replace it."))
