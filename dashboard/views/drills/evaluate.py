"""One drill, from its evaluators' sheets and its log to a grade, a report and a saved record."""

import datetime as dt
from typing import Any

import streamlit as st

from dashboard import navigation, session
from dashboard.views.drills import inputs, observe, result, write_up
from dashboard.widgets import fields, text
from dashboard.widgets.decision import decision_form, unit_field
from dashboard.widgets.downloads import download
from pipelines.drills.model import DrillModel
from pipelines.drills.review import Review
from pipelines.i18n import _
from pipelines.office import models, records
from pipelines.office.drills import evaluations
from pipelines.office.drills.evaluations import DrillDraft
from pipelines.office.drills.register import register
from pipelines.office.drills.work import DrillWork
from pipelines.reports.drills.evaluation import drill_report


def page() -> None:
    """Draw the page. The grade stands above the parts that it follows from, so it is drawn last."""
    st.title(_("Evaluate a drill"))
    work, draft = inputs.work(), inputs.form()
    model = _model(draft)
    if model is None:
        return
    _facts(work, draft)
    top = st.container(border=True)
    parts = {
        "sheets": _("Evaluators' sheets"),
        "log": _("Event log"),
        "result": _("Result"),
        "report": _("Report and actions"),
    }
    part = fields.switch(_("Evaluate a drill"), "drill part", parts)
    with text.problems():
        if part == "sheets":
            observe.sheets(draft, model)
        elif part == "log":
            observe.log(draft, model)
    found = draft.cached(
        "review", lambda: draft.drill.review(model), (model.version, session.tab().language, _observed(draft))
    )
    if part == "result":
        result.evidence(found)
    elif part == "report":
        write_up.show(draft, found)
    elif part == "sheets":
        result.disagreements(found)
    with top, text.problems():
        if draft.drill.is_observed:
            result.verdict(found, draft.decision.override)
            _finish(work, draft, found)
        else:
            st.info(_("Bring the evaluators' sheets, or fill in what was observed. The grade appears here."))


def _observed(draft: DrillDraft) -> str:
    return draft.drill.model_dump_json(include={"sheets", "events", "spans", "group"})


def _model(draft: DrillDraft) -> DrillModel | None:
    """A saved drill is corrected under the model that graded it, until the planner asks for the one in use."""
    office = session.office()
    if draft.model is None or draft.model == models.in_use(office, "drills") or not models.has(office, draft.model):
        return inputs.model_in_use()
    with st.container(horizontal=True, vertical_alignment="center"):
        text.flag(_("This drill keeps the model that graded it, {version}.", version=draft.model))
        st.button(_("Grade it by the model in use"), on_click=setattr, args=(draft, "model", None))
    return session.desk().model(DrillModel, draft.model)


def _facts(work: DrillWork, draft: DrillDraft) -> None:
    drill = draft.drill
    plans = session.tab().cached("plans", lambda: register(session.office()).plans)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(_("Name of the drill"), max_chars=120, **fields.bind(drill, "name"))
        unit_field(_("Unit"), drill)
        st.selectbox(
            _("Plan"),
            list(dict.fromkeys([*plans, *filter(None, [drill.plan])])),
            index=None,
            accept_new_options=True,
            placeholder=_("Choose or type"),
            **fields.bound("Drill.plan", drill.plan or None, lambda new: setattr(drill, "plan", new or "")),
        )
        earliest, latest = dt.date(1900, 1, 1), dt.date(2200, 1, 1)
        st.date_input(_("Date"), None, earliest, latest, format="YYYY-MM-DD", width=170, **fields.bind(drill, "date"))
        with st.popover(_("Other drills"), key=f"drills-{draft.id}"):
            _start_another(work, type="primary")
            for other in list(work.drafts.values())[::-1][:30]:
                title = " ".join(
                    map(str, filter(None, (other.drill.name or _("Unnamed"), other.drill.unit, other.drill.date)))
                )
                st.button(
                    text.escape(title),
                    on_click=inputs.change_form,
                    args=(work.open, other),
                    key=f"draft-{other.id}",
                    icon=":material/edit:",
                )
            st.button(
                _("Discard what is on this page"),
                on_click=inputs.change_form,
                args=(work.close_form,),
                help=_("A saved record stays."),
            )


def _start_another(work: DrillWork, **look: Any) -> None:
    st.button(
        _("Start another drill"), on_click=inputs.change_form, args=(work.next_drill,), icon=":material/add:", **look
    )


def _finish(work: DrillWork, draft: DrillDraft, found: Review) -> None:
    office, model = session.office(), found.model
    left, right = st.columns([2, 3], gap="large", vertical_alignment="bottom")
    with left:
        decision_form(_("Final grade"), draft.decision, found.grade, {g: g for g in model.document.grades}, "drill")
    with right, st.container(horizontal=True):
        seems_another = draft.seems_another(office)
        title = _("Correct the saved drill") if seems_another else _("Save to records")
        is_saving = fields.action(title, f"save-{draft.id}", icon=":material/save:", type="primary")
        if seems_another and fields.action(_("Save as another drill"), f"save-another-{draft.id}"):
            inputs.change_form(work.save_as_another)
            draft, is_saving = inputs.form(), True
        for label, name, code in (
            (_("Report in Chinese"), "演练评估报告", "zh"),
            (_("Report in English"), "drill report", "en"),
        ):
            download(
                label,
                f"{draft.drill.name} {name}.docx".strip(),
                lambda _watch: drill_report(draft.evaluation(office, model, found)),
                written_in=code,  # type: ignore[arg-type]
            )
    if is_saving:
        evaluations.save(office, draft, model)
        st.rerun()
    if records.record(office, draft.id):
        with st.container(horizontal=True, vertical_alignment="center"):
            if draft.is_saved:
                st.badge(_("Saved."), icon=":material/check:", color="green")
                _start_another(work, key="next-drill")
                navigation.button_to("drill-register", primary=False)
            else:
                st.badge(_("Changed since it was saved"), icon=":material/edit:", color="orange")
