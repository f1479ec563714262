"""The workspace's password and its recovery key."""

from collections.abc import Callable

import streamlit as st

from dashboard import navigation, session
from dashboard.widgets import text
from dashboard.widgets.downloads import download
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.office import safekeeping, settings


def offer() -> None:
    """Once the workspace first holds people's data, suggest a password, until the user answers."""
    tab = session.tab()
    office = tab.desk.office
    if tab.page == "records" or not safekeeping.lacks_protection(office) or settings.preference(office, "password"):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        text.flag(_("The workspace now holds people's data. A password protects it if this computer is lost."))
        if st.button(_("Set a password"), key="offer-password"):
            tab.views["records"] = "backup"
            navigation.go("records")
        st.button(_("Not now"), on_click=settings.prefer, args=(office, "password", "declined"), key="decline-password")


def new_password(label: str, key: str) -> Callable[[], str]:
    """Two fields, and a way to get what was typed into both."""
    first = st.text_input(label, type="password", key=f"new-password-{key}")
    second = st.text_input(_("The same again"), type="password", key=f"new-password-{key}-again")

    def typed() -> str:
        if first != second:
            raise UserError("The two passwords differ. Type them again.")
        return first

    return typed


def show() -> None:
    """Set the password, change it, or see the recovery key."""
    office, views = session.office(), session.tab().views
    st.subheader(_("The workspace's password"))
    if key := views.get("recovery key"):
        _recovery_key(key)
    elif office.workspace.key is None:
        text.hint(_("With a password the workspace is encrypted, and Mingjian asks for it each time it starts."))
        with st.form("protect", border=False):
            typed = new_password(_("The new password"), "workspace")
            if st.form_submit_button(_("Protect the workspace"), type="primary"):
                with text.working(_("Encrypting…")):
                    views["recovery key"] = safekeeping.protect(office, typed())
                st.rerun()
    else:
        text.hint(_("The workspace is encrypted."))
        with st.form("change-password", border=False, clear_on_submit=True):
            current = st.text_input(_("The workspace's password, or its recovery key"), type="password")
            typed = new_password(_("The new password"), "change")
            change, see = (
                st.form_submit_button(_("Change the password")),
                st.form_submit_button(_("Show the recovery key")),
            )
            if change:
                safekeeping.change_password(office, current, typed())
                st.success(_("The password has been changed. The recovery key is the same as before."))
            elif see:
                views["recovery key"] = safekeeping.recovery_key(office, current)
                st.rerun()


def _recovery_key(key: str) -> None:
    advice = _("Print this recovery key and lock it away. Without it, a forgotten password loses everything.")

    def sheet() -> bytes:
        from pipelines.reports.word import Report

        report = Report(_("Mingjian"), size=12)
        report.title(_("Recovery key"))
        report.text(key, bold=True)
        report.text(advice)
        report.text(_("Type it wherever Mingjian asks for the password of the workspace or of one of its backups."))
        return report.to_bytes()

    text.say(advice)
    text.to_copy(key)
    download(_("Print version"), _("Recovery key") + ".docx", lambda _watch: sheet(), primary=True)
    st.button(_("I have printed it"), on_click=session.tab().views.pop, args=("recovery key", None))
