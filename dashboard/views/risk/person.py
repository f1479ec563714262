"""One person: the level and why, what-if, the officer's decision, and the sheet."""

from functools import partial

import numpy as np
import streamlit as st

from dashboard import deployment, navigation, state
from dashboard.views.risk import score, work
from dashboard.widgets import files, forms, text
from dashboard.widgets.downloads import download
from dashboard.widgets.tree import tree_view
from pipelines.i18n import _
from pipelines.reports.risk import assessment_sheets
from pipelines.risk import paper, scoring
from pipelines.risk.levels import LEVELS
from pipelines.risk.model import RiskModel
from pipelines.risk.outcome import MEANINGS
from pipelines.risk.person import Assessment, Decision, assess, search, subjects


def page() -> None:
    """Draw the page."""
    st.title(_("Assess one person"))
    model = work.choose_model()
    if model is None:
        return
    roster = score.NEW.current() or work.ROSTER.current()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sources = {"roster": _("From the roster"), "form": _("Fill in a form")}
        from_roster = (
            text.switch(_("Person"), "risk.person_source", sources, default="roster" if roster else "form") == "roster"
        )
        picked = _pick(roster, model) if from_roster and roster else None
        subject = "" if from_roster else st.text_input(_("Name or number"), **state.keep("risk.person_name"))
    if picked:
        person, subject, key = picked
    elif from_roster:
        text.say(_("No one matches.") if roster else _("Bring a roster first, or fill in the form."))
        navigation.button_to("score", primary=False)
        return
    else:
        key = f"risk.form.{model.version}"
        answers = forms.answers_form(model.predictor.specs, key, {}, across=4)
        if model.predictor.specs and answers.isna().all(axis=None):
            text.hint(_("Fill in what you know. The result appears here, and follows each change."))
            return
        person, key = scoring.score(model, answers), f"{key}.{hash((subject, answers.to_json()))}"
        text.notices(person.notices)
    assessment = assess(person)
    left, right = st.columns([3, 2], gap="large")
    with left:
        _explain(model, assessment)
    with right, st.container(border=True), text.problems():
        _decide(model, assessment, subject, key)
    if picked:
        with st.expander(_("What if an answer were different?")):
            outcome = st.container()
            changed = assess(
                scoring.score(
                    model,
                    forms.answers_form(model.predictor.specs, f"{key}.if", person.typed.iloc[0].to_dict(), across=4),
                )
            )
            with outcome:
                text.answer(
                    _(
                        "With these answers: {level}, {probability:.0%}",
                        level=LEVELS[changed.level],
                        probability=changed.probability.value,
                    )
                )
                text.hint(
                    _(
                        "This shows how the model reacts. It does not show that a change would cause "
                        "a different outcome."
                    )
                )
    if model.rule.tree:
        tree_view(
            model.rule.tree,
            model.predictor.by_name,
            partial(paper.node_look, model.levels),
            "person",
            lit=assessment.path,
        )
    else:
        st.subheader(_("Points: {total} in all", total=assessment.total))
        text.table(paper.lines_table(assessment.lines))


def _pick(roster: files.Loaded, model: RiskModel) -> tuple[scoring.Scores, str, str] | None:
    scores, table = score.scored(roster, model), roster.table
    wanted = st.text_input(_("Search by name or number"), **state.keep(roster.key("search")))
    rows = roster.cached(
        "found", lambda: search(table, wanted, scores.listed(None, "highest")), (wanted, model.version)
    )
    names = dict(zip(rows.tolist(), subjects(table, rows), strict=True))
    titles = {
        row: f"{name} · {LEVELS[model.levels.name(scores.probability[row])]} · #{table.rows[row]}"
        for row, name in names.items()
    }
    row = st.selectbox(
        text.escape(roster.name),
        titles,
        format_func=titles.__getitem__,
        **state.keep(roster.key(f"person.{wanted}.{model.version}")),
    )
    return (
        None
        if row is None
        else (scores.take(np.array([row])), names[row], roster.key(f"person.{row}.{model.version}.own"))
    )


def _explain(model: RiskModel, assessment: Assessment) -> None:
    chance = assessment.probability
    detail = _(
        "Probability {value:.0%}, likely between {low:.0%} and {high:.0%} · {outcome}",
        value=chance.value,
        low=chance.low,
        high=chance.high,
        outcome=model.about.outcome,
    )
    text.verdict(_("Level: {level}", level=LEVELS[assessment.level]), detail, paper.LEVEL_TINTS[assessment.level])
    text.hint(MEANINGS[model.about.outcome_kind])
    st.subheader(_("Main reasons"))
    text.bullets(assessment.reasons)
    if assessment.gaps:
        st.subheader(_("Missing answers"))
        text.bullets(assessment.gaps)
    text.notices(model.about.warnings())


def _decide(model: RiskModel, assessment: Assessment, subject: str, key: str) -> None:
    st.subheader(_("Officer's decision"))
    level = text.switch(_("Final level"), f"{key}.level", LEVELS, default=assessment.level, show_label=True)
    override = None if level == assessment.level else level
    reason = (
        st.text_area(_("Reason for the override"), max_chars=200, height=80, **state.keep(f"{key}.reason"))
        if override
        else ""
    )
    officer = st.text_input(_("Officer"), max_chars=40, **state.keep("risk.officer"))
    decision = Decision(subject, officer, override, reason)
    with st.container(horizontal=True):
        download(
            _("Assessment sheet"),
            _("assessment sheet") + ".docx",
            lambda: assessment_sheets(model, [(assessment, decision)]),
            primary=True,
        )
        if (workspace := deployment.workspace()) and st.button(_("Save to records"), icon=":material/save:"):
            workspace.add([decision.entry(model, assessment.probability.value, assessment.reasons)])
            state.begin()
            st.toast(_("Saved."))
    text.hint(_("This score supports the officer's decision. It does not make it."))
