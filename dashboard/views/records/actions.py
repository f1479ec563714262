"""The actions from all drills, and their progress."""

import streamlit as st

from dashboard import navigation, session
from dashboard.views.records import ticks
from dashboard.widgets import fields, text
from dashboard.widgets.downloads import download_table
from pipelines.i18n import _
from pipelines.office import actions
from pipelines.reports.records import actions_table


def show() -> None:
    """Unfinished ones first, by deadline."""
    office = session.office()
    listed = session.tab().cached("actions", lambda: actions.actions(office))
    if not listed:
        text.say(_("Improvement actions appear here when you save a drill's grade."))
        navigation.button_to("drill-grade")
        return
    text.answer(
        _(
            "{overdue:,} of {unfinished:,} unfinished actions are overdue.",
            overdue=sum(action.is_overdue for action in listed),
            unfinished=sum(action.status != "done" for action in listed),
        )
    )
    table = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = listed[fields.page_of(len(listed), "actions")]
        with table:
            chosen = [shown[i].id for i in ticks.ticked(actions_table(shown), [a.id + a.status for a in shown])]
        for status, name in actions.STATUSES.items():
            if st.button(_("Mark as: {status}", status=name), disabled=not chosen):
                actions.set_status(office, chosen, status)
                st.rerun()
        download_table(_("actions"), lambda _form: actions_table(listed), rows=len(listed))
