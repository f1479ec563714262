"""A saved case, opened on the Records page."""

import streamlit as st

from dashboard import session
from dashboard.views.charges import explanation, inputs, marks, note
from dashboard.widgets import fields, text
from dashboard.widgets.decision import author_field
from dashboard.widgets.downloads import download
from pipelines.charges.answer import Answer
from pipelines.charges.evidence import Evidence
from pipelines.charges.law.names import NO_CRIME
from pipelines.i18n import _
from pipelines.office import records
from pipelines.office.charges.notes import Conclusion
from pipelines.office.records import Record
from pipelines.reports.charges import Signed, case_note


def show(record: Record) -> None:
    """The answer as it was saved, whatever the law's rules or the model in use have become."""
    answer, desk = Answer.from_json(record.details), session.desk()
    decision = record.decision if record.override else None
    author, reason = (decision.author, decision.reason) if decision else (record.author, "")
    signed = Signed(record.name, author, record.final or NO_CRIME, reason)
    left, right = st.columns([3, 2], gap="large")
    with left:
        explanation.summary(answer)
        marks.highlighted(answer.text, Evidence([], []), whole=True)
    with right:
        download(
            _("Word note"),
            f"{record.title}.docx",
            lambda _watch: case_note(answer, desk.model(inputs.ANY_MODEL, record.model), record.day, signed),
            primary=True,
        )
        with st.expander(_("Decide again"), expanded=record.awaits_confirmation), text.problems():
            drafts, key = inputs.work().reconsidered, f"{record.id} {record.decision and record.decision.made_at}"
            draft = drafts.setdefault(key, Conclusion(**Conclusion.of(record.decision).model_dump()))
            note.conclusion_form(draft, answer, "record")
            handler = author_field(_("Case handler"))
            if fields.action(_("Save the decision"), "decide", icon=":material/save:"):
                records.decide(desk.office, record.id, draft.decision(record.result, author=handler))
                del drafts[key]
                st.rerun()
        if record.details["is_decided"]:
            text.hint(_("This is one of the office's decided cases."))
