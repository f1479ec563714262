"""A saved drill, opened on the Records page or from the register."""

import streamlit as st

from dashboard import navigation, session
from dashboard.views.drills import inputs, result
from dashboard.widgets import text
from dashboard.widgets.downloads import download
from pipelines.drills.model import DrillModel
from pipelines.i18n import _
from pipelines.office.drills.evaluations import DrillDraft, saved_evaluation
from pipelines.office.records import Record
from pipelines.reports.drills.evaluation import drill_report


def show(record: Record) -> None:
    """Worked out again from its sheets, by the model that it cites."""
    office, model = session.office(), session.desk().model(DrillModel, record.model)
    evaluation = saved_evaluation(office, record, model)
    drill = evaluation.drill
    found = drill.review(model)
    result.verdict(found, record.override)
    with st.container(horizontal=True):
        download(_("Drill report"), f"{record.title}.docx", lambda _watch: drill_report(evaluation), primary=True)
        if st.button(_("Correct it, or decide again"), icon=":material/edit:"):
            inputs.change_form(inputs.work().open, DrillDraft.of(office, record))
            navigation.go("drill-grade")
    facts = [(_("Organiser"), drill.organiser), (_("Place"), drill.place), (_("Closing remarks"), drill.remarks)]
    text.facts(fact for fact in facts if fact[1])
    result.evidence(found)
