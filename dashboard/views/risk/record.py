"""A saved assessment, opened on the Records page."""

import streamlit as st

from dashboard import session
from dashboard.views.risk import explanation, inputs
from dashboard.widgets import fields, text
from dashboard.widgets.decision import author_field, decision_form
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.office import records
from pipelines.office.records import Record
from pipelines.office.risk.work import AssessmentDraft
from pipelines.reports.risk import assessment_sheets
from pipelines.reports.risk_caseload import sheet_of
from pipelines.risk.model import RiskModel
from pipelines.risk.person import assess
from pipelines.risk.scoring import score_answers


def show(record: Record) -> None:
    """Worked out again from its answers, by the model that it cites."""
    office, model = session.office(), session.desk().model(RiskModel, record.model)
    explained = assess(score_answers(model, [record.details["answers"]]))
    left, right = st.columns([3, 2], gap="large")
    with left:
        explanation.reasons(model, explained, record.override)
    with right:
        sheet = sheet_of(record, model)
        download(
            _("Assessment sheet"), f"{record.title}.docx", lambda watch: assessment_sheets([sheet], watch), primary=True
        )
        with st.expander(_("Decide again"), expanded=record.awaits_confirmation), text.problems():
            draft = inputs.work().drafts.setdefault(record.id, AssessmentDraft(source=""))
            draft.follow(record.decision)
            levels = {name: model.levels.title(name) for name in model.levels.names}
            decision_form(_("Final level"), draft.decision, record.result, levels, "record")
            officer = author_field(_("Officer"))
            if fields.action(_("Save the decision"), f"decide-{record.id}", icon=":material/save:"):
                records.decide(office, record.id, draft.decision.decision(record.result, model.levels.names, officer))
                st.rerun()
    with st.expander(_("Answers used")):
        explanation.workings(model, explained)
