"""One record as it was made, with its decisions, its actions and the history of its person or plan."""

from dataclasses import replace
from importlib import import_module

import streamlit as st

from dashboard import session
from dashboard.views.records import ticks
from dashboard.widgets import charts, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.office import actions, models, people, records, units
from pipelines.office.records import Record
from pipelines.reports.records import actions_table, decision_text, final_text, record_sheet, records_table

_MOST_HISTORY = 200


def show(record_id: str) -> None:
    """A job's own view of a record is ``show`` in its module ``record``."""
    office = session.office()
    record = records.open_record(office, record_id)
    decisions, planned = (
        records.decisions_of(office, [record.id]).get(record.id, []),
        actions.actions(office, [record.id]),
    )
    st.subheader(text.escape(f"{record.title} · {record.day} · {final_text(record)}"))
    with st.container(border=True), text.problems():
        if record.details:
            import_module(f"dashboard.views.{record.job}.record").show(record)
        else:
            text.bullets(record.basis.splitlines())
            download(
                _("Print the record"), f"{record.title}.docx", lambda _watch: record_sheet(record, decisions, planned)
            )
        if not models.has(office, record.model):
            text.hint(
                _("Its model, {version}, was replaced before models were kept with records.", version=record.model)
            )
    if record.decision and record.decision not in decisions:
        decisions = [record.decision, *decisions]
    if decisions:
        st.markdown(f"**{_('Decisions')}**")
        text.bullets(decision_text(record.job, decision) for decision in decisions)
    if planned:
        text.table(actions_table(planned).iloc[:, :5])
    _history(record)
    for person in people.find(office, filter(None, [record.person])):
        _correct(person)


def _history(record: Record) -> None:
    history = records.history(session.office(), record)[-_MOST_HISTORY:]
    if len(history) < 2:
        return
    st.markdown(f"**{text.escape(_('History of {subject}', subject=record.plan or record.title))}**")
    text.table(records_table(history))
    if len(scored := [one for one in history if one.score is not None]) > 1:
        trace = charts.line((str(one.day) for one in scored), (one.score for one in scored), mode="lines+markers")
        charts.chart([trace], charts.axis(tickformat="%Y-%m-%d"), charts.axis(_("Score")), height=240)


def _correct(person: people.Person) -> None:
    office = session.office()
    with st.container(horizontal=True):
        with st.popover(_("Correct this person")), st.form(f"person-{person.id}", border=False), text.problems():
            number, name = st.text_input(_("ID"), person.number), st.text_input(_("Full name"), person.name)
            unit = st.text_input(_("Unit"), person.unit, disabled=not office.may("supervise"))
            text.hint(_("If another person in Records has this very ID and name, the two are joined."))
            if st.form_submit_button(_("Save")):
                people.correct(
                    office, replace(person, number=number, name=name, unit=units.resolve(office, [unit])[unit])
                )
                st.rerun()
        everything = _(
            "{person}, with all their assessments, decisions and outcomes, and their place in every roster",
            person=f"{person.number} {person.name}",
        )
        ticks.confirm_deletion(
            _("Delete this person"), [person.id], lambda: [everything], lambda: people.forget(office, person.id)
        )
