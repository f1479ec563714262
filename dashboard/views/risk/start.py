"""The opening question, and the scale or model that is in use."""

import streamlit as st

from dashboard import navigation, session
from dashboard.views.risk import inputs, scale, shapes
from dashboard.widgets import fields, models, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.office import models as versions
from pipelines.office.risk import practice
from pipelines.office.risk.drafts import ScaleDraft, level_rows, relevelled
from pipelines.reports.risk import printed_model
from pipelines.risk import paper
from pipelines.risk.model import RiskModel


def use_sample() -> None:
    """A practice office with the example scale and a caseload, and past outcomes to train on."""
    inputs.ROSTER.use_sample()
    with text.working(_("Preparing the sample…")):
        practice.prepare(session.desk())


def page() -> None:
    """Draw the page."""
    work = inputs.work()
    if work.starts_from_scale:
        scale.editor_page(work)
        return
    st.title(_("Scale or model"))
    text.answer(_("Does your office have its own scale, or past cases whose outcome is known?"))
    left, right = st.columns(2, border=True)
    with left:
        st.subheader(_("We have a scale"))
        with st.container(height="stretch"):
            text.say(
                _("Type it in or import it from Excel, with your own levels. You can start today, with no history.")
            )
        if st.button(_("Enter our scale") if work.scale.is_empty else _("Go on with the scale"), type="primary"):
            work.starts_from_scale = True
            st.rerun()
    with right:
        st.subheader(_("We have past outcomes"))
        with st.container(height="stretch"):
            text.say(
                _(
                    "Train a points card or a tree in steps 1 to 4. It takes a few hundred people, "
                    "at least 50 of whom had the outcome."
                )
            )
        navigation.button_to("roster", primary=False)
    if model := models.model_in_use(RiskModel):
        _in_use(model)


def _in_use(model: RiskModel) -> None:
    work = inputs.work()
    text.notices(model.warnings())
    with st.container(horizontal=True):
        navigation.button_to("caseload")
        if model.scale and st.button(_("Edit this scale"), icon=":material/edit:"):
            if work.scale.base != model.version:
                work.scale = ScaleDraft.of(model)
            work.starts_from_scale = True
            st.rerun()
        download(_("Print version"), _("risk model") + ".docx", lambda _watch: printed_model(model))
        download(_("Model file"), _("risk model") + ".mingjian", lambda _watch: model.to_bytes())
    with st.expander(_("Model card")):
        text.facts(model.card())
        if model.tree:
            text.table(paper.rules_table(model))
        else:
            shapes.card(model)
    if model.gives_levels and session.office().may("supervise"):
        with st.expander(_("Change level names or cut-offs")), text.problems():
            _relevel(model)


def _relevel(model: RiskModel) -> None:
    edits = inputs.work().levels
    rows = edits.setdefault(model.version, level_rows(model))
    with st.container(width=420):
        scale.levels_form(rows, by_total=bool(model.scale))
    text.hint(_("Nothing is trained again. Saved assessments keep the version that they were made with."))
    if fields.action(_("Use these levels, as a new version"), "relevel", type="primary"):
        versions.adopt(session.office(), relevelled(model, rows), inputs.name_of(model))
        del edits[model.version]
        st.rerun()
