"""Set up grading: learn it from past drills, or write it down as standards and weights."""

import re
from typing import Any

import streamlit as st
from pipelines.drills.history import GRADES, likely_grade_column, usual_order

from dashboard import navigation, state
from dashboard.views.drills import indicators, method, work
from dashboard.widgets import files, models, text
from pipelines.drills.model import DrillModel
from pipelines.drills.rule import METHODS
from pipelines.drills.standards import EXAMPLES, MARKS, example, from_standards
from pipelines.drills.training import Settings, Study
from pipelines.i18n import _
from pipelines.tables.frames import as_categories


def use_sample() -> None:
    """Take the simulated drills, and show them whichever way of setting up was open."""
    work.HISTORY.use_sample()
    st.session_state[work.SOURCE] = "history"


def page() -> None:
    """Draw the page."""
    st.title(_("Set up grading"))
    st.session_state.pop(work.MODEL, None)
    sources = {"history": _("Learn from past drills"), "standards": _("No history: use standards")}
    if text.switch(_("Set up grading"), work.SOURCE, sources) == "standards":
        _standards()
    elif history := files.file_input(work.HISTORY):
        text.notices(history.table.notices)
        _learn(history)


def _learn(history: files.Loaded) -> None:
    key = history.key("study")
    at_once = history.name is work.HISTORY.sample_name and key not in st.session_state
    settings = None
    with (
        st.expander(_("Grades and indicators"), expanded=key not in st.session_state and not at_once),
        text.problems(),
    ):
        settings = _settings(history)
    if not state.is_cached(key, settings):
        if key in st.session_state:
            st.info(_("The settings have changed, so the earlier model is no longer shown. Train again."))
        if (
            not (
                at_once
                or st.button(_("Train"), type="primary", icon=":material/play_arrow:", disabled=settings is None)
            )
            or not settings
        ):
            return
        with text.working(_("Training…")):
            study = Study(history.table.raw, settings)
            fitted = {choice: study.model(choice) for choice in ("auto", "scorecard", "id3")}
        state.forget(history.key("fit."))
        st.session_state[key] = (settings, (study, fitted))
        st.rerun()
    study, fitted = st.session_state[key][1]
    headline = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        best = METHODS[fitted["auto"].document.general.rule.method]
        titles = {
            "auto": _("Automatic: {method}", method=best),
            "scorecard": METHODS["scorecard"],
            "id3": METHODS["id3"],
        }
        model = fitted[text.switch(_("Method"), history.key("fit.method"), titles)]
        _offer(model)
    group = None
    if groups := model.document.groups:
        group = st.selectbox(
            text.escape(study.settings.group_by),
            [None, *groups],
            format_func=lambda g: g or _("All drills"),
            **state.keep(history.key("fit.group")),
        )
    grader = model.document.groups[group] if group else model.document.general
    with headline:
        text.answer(
            _(
                "On drills it had not seen, it gave the experts' grade {accuracy:.0%} of the time; always giving the "
                "commonest grade is right {commonest:.0%}.",
                accuracy=grader.accuracy,
                commonest=grader.commonest,
            )
        )
        text.notices([*model.warnings(grader), *study.notices])
    method.show(history, model, grader, study.fittings[group])
    with st.expander(_("Model card")):
        text.facts(
            [
                *model.card(grader),
                (
                    _("Columns left out"),
                    _("; ").join(f"{name} ({why})" for name, why in study.excluded.items()) or "–",
                ),
            ]
        )


def _settings(history: files.Loaded) -> Settings | None:
    table = history.table
    first, second, third = st.columns(3)
    names = [spec.name for spec in table.specs if spec.kind in ("category", "number")]
    st.session_state.setdefault(history.key("target"), likely_grade_column(table.specs))
    target = first.selectbox(
        _("Column with the grade"), names, None, placeholder=_("Choose…"), **state.keep(history.key("target"))
    )
    if target is None:
        return None

    def kept(name: str) -> dict[str, Any]:
        return state.keep(history.key(f"{name}.{target}"))

    answers = history.cached("answers", lambda: as_categories(table.raw[target]).cat.categories[:30].tolist(), target)
    usual = list(usual_order(answers) or ())
    grades = second.multiselect(
        _("Grades, best first"),
        usual or answers,
        usual,
        placeholder=_("Click them in order"),
        select_all=False,
        **kept("grades"),
    )
    groups = [spec.name for spec in table.specs if spec.kind == "category" and spec.name != target]
    group_by = third.selectbox(
        _("Train separately for each"),
        groups,
        None,
        placeholder=_("No: all drills together"),
        **kept("group"),
    )
    if len(grades) < 2:
        return None
    inputs = (target, grades, group_by)
    proposed = history.cached(
        "proposed", lambda: Study(table.raw, Settings(target, grades, group_by=group_by)).proposals(), inputs
    )
    text.hint(
        _(
            "Check each direction and tick it as confirmed. "
            "Advice is given only on indicators that are confirmed and controllable."
        )
    )
    stated, ignore = indicators.learned_editor(history.key(f"indicators.{hash(str(inputs))}"), proposed)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bins = st.selectbox(
            _("K-Means bins for ID3"),
            [0, 2, 3, 4, 5, 6],
            format_func=lambda k: str(k or _("automatic")),
            width=220,
            **kept("bins"),
        )
        prune = st.checkbox(_("Prune the ID3 tree"), True, **kept("prune"))
    return Settings(target, grades, stated, ignore, group_by, bins or None, prune)


def _standards() -> None:
    state.begin()
    name = text.switch(_("Start from an example"), "drills.example", EXAMPLES, show_label=True)
    text.hint(
        _("The examples are made up and follow no official standard. Edit, add or delete rows to match your plan.")
    )
    stated = indicators.standards_editor(f"drills.standards.{name}", example(name))
    text.hint(
        _("Points fall evenly from the full weight at the standard to none at the limit. Weights are scaled to 100.")
    )
    with st.container(horizontal=True):
        grades = re.split(
            r"[,，、\s]+",
            st.text_input(_("Grades, best first"), " ".join(GRADES), **state.keep("drills.grades")).strip(),
        )[:12]
        marks = [
            st.number_input(
                text.escape(_("Pass mark for {grade}", grade=grade)),
                1,
                100,
                MARKS[i] if i < len(MARKS) else 60 - 5 * (i - 2),
                **state.keep(f"drills.mark.{i}"),
            )
            for i, grade in enumerate(grades[:-1])
        ]
    model = state.cached(
        "drills.from_standards", (stated, grades, marks), lambda: from_standards(stated, grades, marks)
    )
    with st.container(horizontal=True):
        _offer(model)
    with st.expander(_("Points card")):
        method.card(model, model.document.general)


def _offer(model: DrillModel) -> None:
    st.session_state[work.MODEL] = model
    models.keep_as_last("drills", model, model.version)
    st.space("stretch")
    models.save_model("drills", model, file_stem=_("drill model"))
    navigation.button_to("drill-grade")
