"""What the planner adds for the report: the drill's description, the actions, and earlier actions' progress."""

from functools import partial

import streamlit as st

from dashboard import session
from dashboard.widgets import fields, text
from dashboard.widgets.editor import editor
from pipelines.drills.review import Review
from pipelines.i18n import _
from pipelines.office import actions
from pipelines.office.drills.evaluations import DrillDraft, PlannedAction, earlier_actions, unplanned


def show(draft: DrillDraft, found: Review) -> None:
    """All of it stays with the drill, whatever happens to its values."""
    _actions(draft, found)
    _earlier(draft)
    st.subheader(_("For the report"))
    lines = {"organiser": _("Organiser"), "place": _("Place"), "evaluator": _("Lead evaluator")}
    for column, (name, label) in zip(st.columns(3), lines.items(), strict=True):
        column.text_input(label, max_chars=120, **fields.bind(draft.drill, name))
    for paragraphs in (
        {"objectives": _("Objectives"), "scenario": _("Scenario"), "participants": _("Participants")},
        {"strengths": _("What went well"), "remarks": _("Closing remarks")},
    ):
        for column, (name, label) in zip(st.columns(len(paragraphs)), paragraphs.items(), strict=True):
            column.text_area(label, **fields.bind(draft.drill, name))
    st.checkbox(
        _("An expert gave or confirmed the final grade"),
        help=_("Such drills, and those whose grade was changed, can be used to train a model."),
        **fields.bind(draft, "is_expert"),
    )


def _actions(draft: DrillDraft, found: Review) -> None:
    st.subheader(_("Problems and actions"))
    config = st.column_config
    columns = {
        "id": None,
        "problem": config.TextColumn(_("Problem"), width="large"),
        "action": config.TextColumn(_("Action"), width="large"),
        "owner": config.TextColumn(_("Owner")),
        "deadline": config.DateColumn(_("Deadline"), format="YYYY-MM-DD"),
    }
    rows = [
        {name: cell or None for name, cell in one.model_dump(mode="json").items() if name in columns}
        for one in draft.actions
    ]
    edited = editor(f"actions.{draft.id}", rows, columns, num_rows="dynamic")
    if edited != rows:
        draft.actions = [PlannedAction(**{name: cell for name, cell in row.items() if cell}) for row in edited]
    if waiting := unplanned(found, draft.actions, draft.drill):
        label = _("Add the weaknesses that have no action yet ({count})", count=len(waiting))
        if fields.action(label, f"plan-actions-{draft.id}", icon=":material/playlist_add:"):
            draft.plan_actions(found)
            st.rerun()


def _earlier(draft: DrillDraft) -> None:
    office = session.office()
    if earlier := earlier_actions(office, draft):
        st.subheader(_("Actions from earlier drills"))
    for action in earlier[fields.page_of(len(earlier), "earlier")]:
        with st.container(horizontal=True, vertical_alignment="center"):
            said = " · ".join(map(str, filter(None, (action.action or action.problem, action.owner, action.deadline))))
            st.markdown(text.escape(said), width="stretch")
            change = partial(actions.set_status, office, [action.id])
            fields.choice(_("Progress"), actions.STATUSES, fields.bound(f"status.{action.id}", action.status, change))
