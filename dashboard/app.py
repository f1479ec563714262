"""The frame around every page: language, menu, the demo's banner, and errors without tracebacks."""

import logging
from pathlib import Path

import streamlit as st

from assets import ASSETS
from dashboard import deployment, navigation, state
from dashboard.widgets.text import escape, problems
from pipelines.i18n import _, language_of, set_language

_STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
_LANGUAGES = {"zh": "中文", "en": "English"}
_log = logging.getLogger(__name__)


def main() -> None:
    """Run for every click."""
    workspace = deployment.workspace()
    if "language" not in st.session_state:
        st.session_state["language"] = language_of((workspace and workspace.note("language")) or st.context.locale)
    set_language(st.session_state["language"])
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(page_title=_("Mingjian"), page_icon=icon, layout="wide", initial_sidebar_state=230)
    st.logo(icon)
    st.html(f"<style>{_STYLE} :root {{ --upload-label: '{_('Choose a file')}'; }}</style>")
    name, page = navigation.current_page()
    st.session_state["view_now"] = (name, st.session_state["language"])
    st.sidebar.segmented_control(
        "语言 / Language",
        list(_LANGUAGES),
        format_func=_LANGUAGES.__getitem__,
        key="language",
        required=True,
        label_visibility="collapsed",
        on_change=_remember_language,
    )
    try:
        with problems():
            with st.container():
                _banner()
            page.run()
            if name not in ("home", "records"):
                state.remember(name)
    except Exception:
        _log.exception("The page %s failed", name)
        st.error(
            escape(_("Something went wrong on this page. Your work is still here: try again, or use another file."))
        )


def _remember_language() -> None:
    if workspace := deployment.workspace():
        workspace.set_note("language", st.session_state["language"])


def _banner() -> None:
    if deployment.is_demo():
        st.warning(escape(_("This is a public demo. Do not upload real people's data. Nothing is saved.")))
    elif (last := state.last_page()) in navigation.PAGES:
        label = _("Continue where you left off: {page}", page=navigation.PAGES[last].title)
        if st.button(escape(label), icon=":material/history:", key="resume"):
            # After a restart only models remain, so go to the page that applies one.
            uses_model = {
                "risk": "person" if last == "person" else "score",
                "drills": "drill-grade",
                "charges": "charges",
            }
            job, workspace = navigation.PAGES[last].job, deployment.workspace()
            if not state.resume() and job and workspace and workspace.models(job):
                last = uses_model[job]
            navigation.go(last)
