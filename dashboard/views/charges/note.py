"""The user's own conclusion on one case, to save and to print."""

import datetime as dt
from functools import partial

import streamlit as st

from dashboard import session
from dashboard.widgets import fields, text
from dashboard.widgets.decision import author_field, unit_field
from dashboard.widgets.downloads import download
from pipelines.charges.answer import Answer
from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.law.names import NO_CRIME, full_name
from pipelines.charges.model import ChargeModel
from pipelines.i18n import _
from pipelines.office import records
from pipelines.office.charges.notes import Conclusion, NoteDraft, result_of
from pipelines.reports.charges import Signed, case_note


def conclusion_form(conclusion: Conclusion, answer: Answer, scope: str) -> None:
    """The charges that the user settles on, and their reason if those are not the model's."""
    computed = result_of(answer)
    chosen = conclusion.charges(computed)
    st.multiselect(
        _("Your conclusion"),
        list(dict.fromkeys([*answer.candidates, *catalogue(), *chosen])),
        format_func=full_name,
        placeholder=_("No crime. Or choose or type a charge"),
        select_all=False,
        **fields.bound(f"{scope}.charges", chosen, partial(conclusion.conclude, computed=computed)),
    )
    if conclusion.override not in (None, computed):
        binding = fields.bind(conclusion, "reason", scope=scope)
        st.text_area(_("Why you differ from the model"), max_chars=500, height=70, **binding)
    if conclusion.awaits_confirmation(computed):
        st.warning(_("The model's answer has changed since you chose this conclusion."))
        with st.container(horizontal=True):
            st.button(_("Keep my conclusion"), on_click=conclusion.confirm, args=(computed,), key=f"{scope}.confirm")
            st.button(_("Take the model's"), on_click=conclusion.choose, args=(computed, computed), key=f"{scope}.drop")


def form(draft: NoteDraft, model: ChargeModel, answer: Answer) -> None:
    """What a record and a note need, and the buttons for both."""
    office = session.office()
    conclusion_form(draft.conclusion, answer, "note")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(_("Case name or number"), max_chars=80, **fields.bind(draft, "name"))
        unit_field(_("Unit"), draft)
        author = author_field(_("Case handler"))
    st.checkbox(
        _("Keep it among our decided cases"),
        help=_("It then appears as a similar case, and is learned the next time that cases are added to the model."),
        **fields.bind(draft, "is_decided"),
    )
    conclusion, computed, name = draft.conclusion.model_copy(), result_of(answer), draft.name
    record = records.record(office, draft.id)

    def note(_watch: object) -> bytes:
        decision = conclusion.decision(computed)
        signed = Signed(name, author, decision.override or computed or NO_CRIME, decision.reason)
        return case_note(answer, model, record.day if record else dt.date.today(), signed)

    with st.container(horizontal=True, vertical_alignment="center"):
        is_saving = fields.action(_("Save to records"), "save-case", type="primary", icon=":material/save:")
        download(_("Word note"), f"{name.strip() or _('case note')}.docx", note, key="note")
        if record and draft.is_saved:
            st.badge(_("Saved."), icon=":material/check:", color="green")
    if is_saving:
        with text.problems():
            draft.save(office, model, answer, author)
            st.rerun()
