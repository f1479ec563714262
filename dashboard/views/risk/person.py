"""One person: the level and why, what-if, the officer's decision, and the sheet."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import streamlit as st

from dashboard import navigation, session
from dashboard.views.risk import explanation, inputs, score
from dashboard.widgets import fields, forms, text
from dashboard.widgets.decision import author_field, decision_form, unit_field
from dashboard.widgets.downloads import download
from pipelines.i18n import Message, _
from pipelines.office import people
from pipelines.office.people import Mention
from pipelines.office.risk import assessments
from pipelines.office.risk.roster import Roster
from pipelines.office.risk.work import AssessmentDraft, RiskWork
from pipelines.office.store.rows import new_id
from pipelines.office.work import Upload
from pipelines.progress import Watcher
from pipelines.reports.risk import AssessmentSheet, assessment_sheets
from pipelines.risk.model import RiskModel
from pipelines.risk.person import Explanation, assess, search, subjects
from pipelines.risk.scoring import ScoredPeople, score_answers


@dataclass(frozen=True)
class Assessed:
    """Someone on the page, with their scored answers and what the officer has typed.

    ``key`` changes when another tab puts someone else in their place, so that a click meant for them does nothing.
    """

    title: str
    mention: Mention
    scored: ScoredPeople
    draft: AssessmentDraft
    key: str
    typed_in: bool


def page() -> None:
    """Draw the page."""
    st.title(_("Assess one person"))
    model, work = inputs.model_in_use(), inputs.work()
    if model is None:
        return
    roster = work.new_roster or work.roster
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        sources = {"roster": _("From the roster"), "form": _("Fill in a form")}
        first = "roster" if roster and not work.form.answers else "form"
        from_roster = fields.switch(_("Person"), "person source", sources, default=first) == "roster"
        person = _pick(work, roster, model) if from_roster and roster else None
        if not from_roster:
            _who(work)
    if from_roster and person is None:
        text.say(_("No one matches.") if roster else _("Bring a roster first, or fill in the form."))
        navigation.button_to("score", primary=False)
    if (person := person if from_roster else _form(work.form, model)) is None:
        return
    explained = assess(person.scored)
    _follow(person)
    left, right = st.columns([3, 2], gap="large")
    with left:
        explanation.reasons(model, explained, person.draft.decision.override)
    with right, st.container(border=True), text.problems():
        decide(person, explained)
    if from_roster:
        with st.expander(_("What if an answer were different?")):
            _what_if(model, person.draft, explained)
    explanation.workings(model, explained)


def _follow(person: Assessed) -> None:
    office = session.office()
    (known,) = people.identify(office, [person.mention])
    if isinstance(known, Message):
        text.notices([known])
    else:
        person.draft.follow(assessments.standing_decision(office, known), known.id)


def _pick(work: RiskWork, roster: Upload, model: RiskModel) -> Assessed | None:
    scored, table = score.scored(roster, model), roster.table
    wanted = st.text_input(_("Search by name or number"), **fields.view("person search", default="")) or ""
    rows = roster.cached("found", lambda: search(table, wanted, scored.computed.listed()), (wanted, model.version))
    names = dict(zip(rows.tolist(), subjects(table, rows), strict=True))
    titles = {row: f"{name} · #{table.rows[row]}" for row, name in names.items()}
    binding = fields.view(f"person.{roster.digest}", default=next(iter(titles), None), among=titles)
    row = st.selectbox(_("Person"), titles, format_func=titles.__getitem__, **binding)
    if row is None:
        return None
    (mention,) = Roster.of(roster).mentions(np.array([row]))
    one, key = scored.take(np.array([row])), f"{roster.digest}-{mention.own_id}"
    return Assessed(names[row], mention, one, work.draft_for(mention), key, typed_in=False)


def _who(work: RiskWork) -> None:
    if fields.is_changed_elsewhere(work.form, "number", "name"):
        session.tab().views["form seen"] = new_id()
    st.text_input(
        _("ID"), help=_("The office's own ID joins a person's assessments."), **fields.bind(work.form, "number")
    )
    st.text_input(_("Full name"), **fields.bind(work.form, "name"))
    unit_field(_("Unit"), work.form)
    st.button(_("Next person"), on_click=work.clear_form, help=_("Clears the form."), icon=":material/person_add:")


def _form(draft: AssessmentDraft, model: RiskModel) -> Assessed | None:
    answers = forms.answers_form(list(model.specs.values()), draft.answers, "form", across=4)
    if model.specs and answers.isna().all(axis=None):
        text.hint(_("Fill in what you know. The result appears here, and follows each change."))
        return None
    scored = score_answers(model, answers.fillna("").to_dict("records") or [{}])
    text.notices(scored.notices)
    key = f"{draft.source}-{session.tab().views.get('form seen')}"
    return Assessed(f"{draft.number} {draft.name}".strip(), draft.mention, scored, draft, key, typed_in=True)


def _what_if(model: RiskModel, draft: AssessmentDraft, explained: Explanation) -> None:
    outcome = st.container()
    answers = forms.answers_form(list(model.specs.values()), draft.answers, "if", start=explained.answers, across=4)
    scored = score_answers(model, answers.fillna("").to_dict("records") or [{}])
    changed = assess(scored)
    with outcome:
        level = model.levels.title(changed.level)
        text.answer(_("With these answers: {level}. {detail}", level=level, detail=changed.detail))
        text.notices(scored.notices)
        text.hint(_("This shows how the model reacts. It does not show that a change would cause a different outcome."))


def decide(person: Assessed, explained: Explanation) -> bool:
    """The decision, the sheet and Save. The result says whether it was saved."""
    office, model, draft = session.office(), person.scored.model, person.draft.decision
    key = f"{person.key}-{model.version}"
    st.subheader(_("Officer's decision"))
    levels = {name: model.levels.title(name) for name in model.levels.names}
    decision_form(_("Final level"), draft, explained.level, levels, "assessment")
    officer = author_field(_("Officer"))

    def sheet(watch: Watcher) -> bytes:
        decision = draft.decision(explained.level)
        one = AssessmentSheet(
            model,
            explained.answers,
            person.title,
            dt.date.today(),
            officer,
            decision.override,
            decision.reason,
            unit=person.mention.unit,
        )
        return assessment_sheets([one], watch)

    with st.container(horizontal=True):
        download(_("Assessment sheet"), _("assessment sheet") + ".docx", sheet, primary=True, key=key)
        is_saving = fields.action(_("Save to records"), f"save-{key}", icon=":material/save:")
    text.hint(_("This score supports the officer's decision. It does not make it."))
    if is_saving:
        decision = draft.decision(explained.level, model.levels.names, officer)
        assessments.save_person(office, person.mention, person.scored, decision, typed_in=person.typed_in)
        _follow(person)
        st.success(_("Saved."))
    return is_saving
