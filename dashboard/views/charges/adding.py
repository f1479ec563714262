"""Keep the office's decided cases, and add them to the shipped model."""

from functools import partial

import streamlit as st

from dashboard import deployment, session
from dashboard.views.charges import results
from dashboard.views.records import ticks
from dashboard.widgets import fields, models, text
from pipelines.charges.cases import Cases
from pipelines.i18n import _, join
from pipelines.office.charges import decided
from pipelines.office.charges.work import ChargeWork


def kept_cases(work: ChargeWork, opened: Cases | None) -> None:
    """The files that cases are kept from, and an offer to keep the open one's."""
    office, name = session.office(), join(work.decided.names) if work.decided else ""
    sources = decided.sources(office)
    with st.container(horizontal=True, vertical_alignment="center"):
        if opened and not opened.synthetic and not deployment.is_demo():
            why = _(
                "Stores their full text in the workspace, so that they are there after a restart and for colleagues."
            )
            if fields.action(_("Keep these cases in the workspace"), "keep-cases", icon=":material/save:", help=why):
                decided.keep(office, opened, name)
                st.rerun()
        if sources:
            text.hint(_("Kept in the workspace: {count:,} cases", count=sum(sources.values())))
    if sources:
        with st.expander(_("Kept cases")):
            for source, count in sources.items():
                title = _("{file}: {count:,} cases", file=source, count=count)
                with st.container(horizontal=True, vertical_alignment="center"):
                    text.say(title)
                    forget = partial(decided.forget, office, source)
                    ticks.confirm_deletion(_("Delete"), [source], partial(list, [title]), forget)


def show(work: ChargeWork) -> None:
    """What there is to add, and what adding it last did."""
    cases = work.decided_cases(session.office())
    if cases:
        text.say(
            _(
                "{cases:,} decided cases can be added, {noted:,} of them from Records. The model keeps all 483 "
                "charges, and learns how your office writes and decides.",
                cases=len(cases),
                noted=sum(not case.row for case in cases),
            )
        )
        label, look = (_("Add the cases again"), "secondary") if work.added else (_("Add the cases"), "primary")
        if fields.action(label, "add-cases", type=look):
            work.add_cases(session.desk())
            st.rerun()
    if not (added := work.added):
        return
    if added.before and added.before.metrics and added.evaluation.metrics:
        before, after = added.before.metrics, added.evaluation.metrics
        text.answer(
            _(
                "Of {cases:,} cases held back, the model got {before:,} wholly right before, and {after:,} after.",
                cases=after.cases,
                before=round(before.exact_match * before.cases),
                after=round(after.exact_match * after.cases),
            )
        )
        results.metrics_table({_("Built in"): added.before, _("With your cases"): added.evaluation})
    else:
        text.answer(_("The cases were added. They are too few to measure what they changed."))
    with st.container(horizontal=True, vertical_alignment="center"):
        models.offer_model(added.model, file_stem=_("charge model"), then="charges")
    if len(added.test):
        with st.expander(_("Charge by charge")):
            results.details(added.evaluation, added.test, "charges.added")
