"""The evaluator's additions to a grade, the Word report, and the saved record."""

import pandas as pd
import streamlit as st

from dashboard import deployment, state
from dashboard.widgets import forms, text
from dashboard.widgets.downloads import download
from pipelines.drills.review import Evaluation, Review
from pipelines.i18n import _
from pipelines.reports.drills import drill_report
from pipelines.storage.workspace import Action


def show(found: Review, key: str) -> None:
    """``key`` belongs to one drill. An override and the actions also belong to its exact values."""
    exact = f"{key}.{hash(tuple(reading.value for reading in found.readings))}"
    columns = st.columns(5)
    name = columns[0].text_input(_("Drill or plan"), **state.keep(f"{key}.name"))
    date = columns[1].date_input(_("Date"), format="YYYY-MM-DD", **state.keep(f"{key}.date"))
    organiser = columns[2].text_input(_("Organiser"), **state.keep("drills.organiser"))
    place = columns[3].text_input(_("Place"), **state.keep(f"{key}.place"))
    evaluator = columns[4].text_input(_("Evaluator"), **state.keep("drills.evaluator"))
    with st.container(horizontal=True):
        grades = {grade: grade for grade in found.model.document.grades}
        final = text.switch(_("Final grade"), f"{exact}.final", grades, default=found.grade, show_label=True)
        override = None if final == found.grade else final
        reason = st.text_input(_("Reason for the override"), **state.keep(f"{exact}.reason")) if override else ""
        remarks = st.text_input(_("Closing remarks"), **state.keep(f"{key}.remarks"))
    actions = _actions(found, exact)
    with text.problems(), st.container(horizontal=True):
        evaluation = Evaluation(name, date, organiser, place, evaluator, override, reason, actions, remarks)
        download(
            _("Report in Chinese"),
            "演练评估报告.docx",
            lambda: drill_report(found, evaluation),
            primary=True,
            written_in="zh",
        )
        download(
            _("Report in English"),
            "drill report.docx",
            lambda: drill_report(found, evaluation),
            written_in="en",
        )
        if (workspace := deployment.workspace()) and st.button(_("Save to records"), icon=":material/save:"):
            entry, saved_actions = evaluation.records(found)
            workspace.add([entry], saved_actions)
            state.begin()
            st.toast(_("Saved."))


def _actions(found: Review, key: str) -> list[Action]:
    """The planner's table starts from the targets."""
    changes = found.next_step.changes if found.next_step else []
    start = pd.DataFrame({"action": pd.Series(map(str, changes), dtype="str"), "owner": "", "deadline": pd.NaT})
    config = {
        "action": st.column_config.TextColumn(_("Action"), width="large"),
        "owner": st.column_config.TextColumn(_("Owner")),
        "deadline": st.column_config.DateColumn(_("Deadline"), format="YYYY-MM-DD"),
    }
    table = forms.editor(f"{key}.actions", start.astype({"owner": "str"}), column_config=config, num_rows="dynamic")
    return [
        Action(
            action=action,
            owner="" if pd.isna(owner) else owner,
            deadline=None if pd.isna(deadline) else str(deadline)[:10],
        )
        for action, owner, deadline in table.itertuples(index=False)
        if isinstance(action, str) and action.strip()
    ]
