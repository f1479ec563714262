"""One person's history on one page: rosters, assessments, decisions and outcomes, and adding to them."""

import datetime as dt
from collections.abc import Sequence

import streamlit as st

from dashboard import session
from dashboard.views.risk import explanation, inputs
from dashboard.views.risk.person import Assessed, decide
from dashboard.widgets import fields, forms, text
from dashboard.widgets.decision import author_field
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.office import people, records
from pipelines.office.people import Mention, Person
from pipelines.office.records import Record
from pipelines.office.risk import caseload, outcomes
from pipelines.office.risk.drafts import OutcomeDraft
from pipelines.office.risk.outcomes import Outcome
from pipelines.office.risk.work import AssessmentDraft
from pipelines.reports.risk import assessment_sheets
from pipelines.reports.risk_caseload import final_text, history_table, sheet_of
from pipelines.risk.model import RiskModel
from pipelines.risk.person import assess
from pipelines.risk.scoring import score_answers


def _open(person_id: str | None) -> None:
    tab = session.tab()
    tab.views[f"history.{tab.page}"] = person_id
    tab.views["find person"] = ""


def picker(among: Sequence[Person], key: str) -> None:
    """Choose one of some people, to open their history."""
    titles = {person.id: f"{person.number} {person.name} · {person.unit}".strip(" ·") for person in among}
    st.selectbox(
        _("Open a person"),
        titles,
        None,
        titles.__getitem__,
        placeholder=_("Open a person"),
        label_visibility="collapsed",
        width=300,
        **fields.bound(f"open.{key}", None, _open),
    )


def finder() -> None:
    """Search by name or ID. One match opens at once."""
    wanted = st.text_input(_("Search by name or number"), width=190, **fields.view("find person", default=""))
    if not (wanted or "").strip():
        return
    found = outcomes.find_people(session.office(), wanted or "")
    if len(found) == 1:
        _open(found[0].id)
        st.rerun()
    if found:
        picker(found, "found")
    else:
        text.say(_("No one matches."))


def show_if_open() -> bool:
    """Draw the history in place of the page, if a person is open on it."""
    tab, office = session.tab(), session.office()
    found = people.find(office, [tab.views.get(f"history.{tab.page}") or ""])
    if not found:
        return False
    (person,) = found
    office.log("viewed", "person", person.id)
    assessments = records.select(office, "r.person = ?", (person.id,))
    events = outcomes.recorded(office, person_id=person.id)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(text.escape(f"{person.name} {person.number}"))
        st.button(_("Back"), icon=":material/arrow_back:", on_click=_open, args=(None,))
    latest = assessments[-1] if assessments else None
    if latest:
        _standing(person, latest)
    text.table(history_table(session.desk(), assessments, caseload.stays(office, person.id), events), height=260)
    parts = {"outcome": _("Record an outcome"), "reassess": _("Reassess or override")}
    with text.problems():
        if fields.switch(_("Person"), "history", parts) == "outcome":
            _outcome(person, events, assessments[0].day if assessments else None)
        else:
            _reassess(person, latest)
    return True


def _standing(person: Person, latest: Record) -> None:
    model = session.desk().model(RiskModel, latest.model) if latest.details else None
    detail = " · ".join(filter(None, [person.unit, str(latest.day), _("; ").join(latest.basis.splitlines())]))
    text.verdict(
        _("Level: {level}", level=final_text(latest)), detail, model.levels.colour(latest.final) if model else "#E6E9EE"
    )
    if model:
        sheet = sheet_of(latest, model)
        with st.container(horizontal=True, vertical_alignment="center"):
            download(
                _("Assessment sheet"),
                f"{latest.title}.docx",
                lambda watch: assessment_sheets([sheet], watch),
                key=f"standing-{latest.id}",
            )
            text.hint(" ".join(model.warnings()))


def _outcome(person: Person, events: Sequence[Outcome], first_day: dt.date | None) -> None:
    office, typed = session.office(), inputs.work().outcomes_typed
    draft, today = typed.setdefault(person.id, OutcomeDraft()), dt.date.today()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            _("What happened"),
            outcomes.KINDS,
            index=None,
            placeholder=_("Choose…"),
            format_func=lambda kind: str(outcomes.KINDS[kind]),
            **fields.bind(draft, "kind"),
        )
        binding = fields.bind(draft, "day", default=today)
        day = st.date_input(_("On"), min_value=dt.date(2000, 1, 1), format="YYYY-MM-DD", **binding) or today
        st.text_input(_("Note"), max_chars=200, **fields.bind(draft, "note"))
        author = author_field(_("Officer"))
        is_saving = fields.action(
            _("Save the outcome"),
            f"outcome-{person.id}",
            type="primary",
            icon=":material/save:",
            disabled=not draft.kind,
        )
    if first_day and day < first_day:
        text.hint(_("That is before this person's first assessment, so no check will count it."))
    if is_saving and draft.kind:
        outcomes.record(office, person.id, draft.kind, day, draft.note, author)
        del typed[person.id]
        st.toast(_("Saved."))
        st.rerun()
    with st.container(horizontal=True):
        for event in events:
            with st.popover(_("Remove {day} {kind}", day=event.day, kind=outcomes.KINDS[event.kind])):
                st.button(_("Remove"), on_click=outcomes.delete, args=(office, event.id), key=f"remove-{event.id}")


def _reassess(person: Person, latest: Record | None) -> None:
    model, drafts = session.desk().model_in_use(RiskModel), inputs.work().drafts
    if model is None or not person.number:
        text.say(_("Reassessing here needs a model in use, and a person with an ID."))
        return
    draft = drafts.setdefault(f"history {person.id}", AssessmentDraft(source=""))
    draft.follow(latest.decision if latest else None)
    start = latest.details.get("answers") if latest else None
    answers = forms.answers_form(list(model.specs.values()), draft.answers, "again", start=start, across=4)
    scored = score_answers(model, answers.fillna("").to_dict("records") or [{}])
    explained, mention = assess(scored), Mention(person.number, person.name, person.unit, "")
    left, right = st.columns([3, 2], gap="large")
    with left:
        explanation.reasons(model, explained, draft.decision.override)
    with right, st.container(border=True), text.problems():
        if decide(
            Assessed(f"{person.number} {person.name}", mention, scored, draft, person.id, typed_in=True), explained
        ):
            del drafts[f"history {person.id}"]
            st.toast(_("Saved."))
            st.rerun()
