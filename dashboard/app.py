"""The frame around every page: who is there, language, menu, what is kept, and errors without tracebacks."""

import logging
from pathlib import Path

import streamlit as st

from assets import ASSETS
from dashboard import deployment, navigation, session
from dashboard.session import Run, Tab
from dashboard.widgets import downloads, fields, text
from pipelines.i18n import Language, _, language_of, set_language
from pipelines.office import settings
from pipelines.office.access import Account
from pipelines.storage.jobs import Job

_STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
_SCRIPT = Path(__file__).with_name("browser.js").read_text(encoding="utf-8")
_LANGUAGES = {"zh": "中文", "en": "English"}
_log = logging.getLogger(__name__)


def main() -> None:
    """Run for every click."""
    account = deployment.current.account(st.context.cookies, is_active=True)
    if account is None:
        st.html("<script>location.reload()</script>", unsafe_allow_javascript=True)
        return
    tab = open_tab(account)
    _dress()
    tab.page, page = navigation.current_page()
    try:
        with text.problems():
            if needs := navigation.PAGES[tab.page].needs:
                tab.desks.own.office.require(needs)
            with st.container(key="frame"):
                _top_bar(tab, navigation.job_of(tab.page))
            page.run()
    except Exception:
        _log.exception("The page %s failed", tab.page)
        text.error(_("Something went wrong on this page. Your work is still here: try again, or use another file."))
    close_run(tab)


def open_tab(account: Account) -> Tab:
    """The tab's state, made on its first run, and ready for another."""
    if "tab" not in st.session_state or session.tab().account != account:
        desks = deployment.current.desks(account)
        language = language_of(settings.preference(desks.own.office, "language") or st.context.locale)
        is_practising = "practice" in st.query_params and desks.own.office.may("casework")
        st.session_state["tab"] = Tab(account, desks, language, is_practising)
    tab = session.tab()
    tab.run = Run()
    set_language(tab.language)
    return tab


def close_run(tab: Tab) -> None:
    """Hand over any download, and keep what the user asked to keep."""
    if tab.clicked:
        st.toast(
            _("The page had changed in the meantime, so nothing was done. Check it, and click again."), duration="long"
        )
        tab.clicked.clear()
    downloads.status()
    with text.problems():
        tab.desks.own.save()
        if navigation.job_of(tab.page) and not tab.is_practising:
            settings.prefer(tab.desk.office, "page", tab.page)
            tab.desk.office.log("viewed", "page", tab.page)
    # With this in the address, a refresh comes back to the same desk.
    if tab.is_practising != ("practice" in st.query_params):
        st.query_params.from_dict({"practice": "1"} if tab.is_practising else {})


def _dress() -> None:
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(page_title=_("Mingjian"), page_icon=icon, layout="wide", initial_sidebar_state=230)
    st.logo(icon)
    words = {
        "upload": _("Choose a file"),
        "menu": _("Menu"),
        "offline": _("Mingjian is not running. Start it again, and this page comes back by itself."),
        "too-large": _("This file is larger than the limit above, or could not be sent."),
    }
    labels = "".join(f'--{name}-label: "{label}";' for name, label in words.items())
    st.html(f"<style>{_STYLE} :root {{ {labels} }}</style>")
    with st.container(key="script"):
        st.html(f"<script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
        st.button("↻", key="wake")


def _top_bar(tab: Tab, job: Job | None) -> None:
    def speak(language: Language) -> None:
        tab.language = language
        settings.prefer(tab.desks.own.office, "language", language)

    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right", key="top-bar"):
        if tab.is_practising:
            text.flag(_("Practice with samples. Nothing here is kept, and your own work is untouched."))
            st.button(_("Back to my own work"), on_click=session.leave_practice, key="leave-practice")
        elif job and not deployment.is_demo():
            st.toggle(
                _("Keep this work after a restart"),
                help=_(
                    "Stores the open files, your choices and what you have typed in the workspace. "
                    "Models and saved records are always kept."
                ),
                **fields.bound(
                    f"keep.{job}",
                    tab.desk.is_kept(job),
                    lambda on: (tab.desk.keep if on else tab.desk.stop_keeping)(job),
                ),
            )
        st.segmented_control(
            "语言 / Language",
            list(_LANGUAGES),
            format_func=_LANGUAGES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **fields.bound("language", tab.language, speak),
        )
        if tab.account.name:
            text.sign_out_button(_("Sign out {name}", name=tab.account.name))
    if deployment.is_demo():
        st.warning(text.escape(_("This is a public demo. Do not upload real people's data. Nothing is saved.")))
    elif not tab.is_practising:
        from dashboard.views.records.password import offer

        offer()
