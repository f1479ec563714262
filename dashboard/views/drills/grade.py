"""Grade one drill from a form, with live what-if, or many from a file."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from pipelines.drills.trend import trend

from dashboard import deployment
from dashboard.views.drills import report, work
from dashboard.widgets import charts, files, forms, text
from dashboard.widgets.downloads import download_table
from dashboard.widgets.tree import tree_view
from pipelines.drills import grading
from pipelines.drills.model import DrillModel
from pipelines.drills.review import Review, node_look, review, tint
from pipelines.drills.sample import TARGET, drill_template, sample_drills
from pipelines.i18n import Message, _, join
from pipelines.tables import read_table
from pipelines.tables.frames import as_text
from pipelines.tables.write import to_bytes

NEW = files.Offer(
    "drills.new",
    "drills",
    Message("Bring the drills to grade: one a row, with the model's indicators."),
    Message("Simulated new drills"),
    lambda: to_bytes(sample_drills(12, seed=1).drop(columns=TARGET), "csv"),
    drill_template,
    read_table,
)


def page() -> None:
    """Draw the page."""
    st.title(_("Grade a drill"))
    model = work.choose_model()
    if model is None:
        return
    ways = {"one": _("One drill"), "many": _("Many from a file")}
    if text.switch(_("Grade a drill"), "drills.way", ways) == "one":
        _one(model)
    elif drills := files.file_input(NEW):
        _many(model, drills)
    with st.expander(_("Model card")):
        text.facts(model.card())


def _one(model: DrillModel) -> None:
    document, key = model.document, f"drills.form.{model.version}"
    left, right = st.columns([2, 3], gap="large")
    with left:
        specs = [*filter(None, [document.group_by]), *document.specs]
        answers = forms.answers_form(specs, key, model.typical() if document.simulated else {})
        text.hint(
            _("Leave an indicator blank if it does not apply: the others are then marked out of 100.")
            if document.general.rule.rescales
            else _("Change a value to see at once what it would do.")
        )
    if answers[list(model.specs)].isna().all(axis=None):
        right.info(_("Fill in what you know. The result appears here, and follows each change."))
        return
    grades = grading.grade(model, answers)
    found = review(grades)
    with right:
        _verdict(found)
        text.notices(grades.notices)
    _details(found, key, None)


def _many(model: DrillModel, drills: files.Loaded) -> None:
    table = drills.table
    with text.working(_("Grading…")):
        grades = drills.cached("grades", lambda: grading.grade(model, table.raw), model.version)
        counts = drills.cached("counts", lambda: np.bincount(grades.ranks), model.version)
    summary = [f"{model.grade_of(rank)} {count:,}" for rank, count in enumerate(counts) if count]
    text.answer(_("{drills:,} drills: {counts}", drills=len(table), counts=join(summary[::-1])))
    text.notices(
        [
            *drills.cached("notices", lambda: table.notices_without(model.specs), model.version),
            *grades.notices,
        ]
    )
    listing = st.container()
    with st.container(horizontal=True):
        rows = np.arange(len(table))[forms.page_of(len(table), drills.token)]
        st.space("stretch")
        download_table(_("drill grades"), lambda form: grades.export(table.raw, form), rows=len(table))
    names = as_text(table.raw.iloc[rows, :1])
    with listing:
        text.table(grades.take(rows).export(names, "csv"), height=300)
    titles = dict(zip(rows.tolist(), names.iloc[:, 0], strict=True))
    row = st.selectbox(
        _("Look at one"),
        titles,
        format_func=lambda r: f"#{table.rows[r]} {titles[r]}",
        key=f"one-{drills.token}-{rows[0]}",
    )
    found = review(grades, row)
    _verdict(found)
    _details(found, drills.key(f"{model.version}.{row}"), drills)


def _verdict(found: Review) -> None:
    text.verdict(_("Grade: {grade}", grade=found.grade), found.basis, tint(found.model, found.rank))
    st.subheader(_("Targets for next time"))
    text.bullets(found.advice_texts())
    text.notices([*found.assumptions, *found.model.warnings(found.grader)])


def _details(found: Review, key: str, drills: files.Loaded | None) -> None:
    model, tree = found.model, found.grader.rule.tree
    parts = {
        "basis": _("Basis"),
        "similar": _("Similar past drills"),
        "trend": _("Trend"),
        "report": _("Report"),
    }
    part = text.switch(_("Details"), "drills.detail", parts)
    if part == "basis":
        text.table(found.table())
        text.hint(found.reference_text)
        if tree:
            tree_view(tree, model.specs, partial(node_look, model), "drill", lit=found.path)
    elif part == "similar" and len(found.similar):
        text.table(found.similar)
    elif part == "similar":
        text.say(_("This model comes from standards, so it has no past drills."))
    elif part == "trend":
        _trend(model, drills)
    else:
        report.show(found, key)


def _trend(model: DrillModel, drills: files.Loaded | None) -> None:
    series: dict[str, pd.Series] = {}
    if (history := work.HISTORY.current()) and (target := st.session_state.get(history.key("target"))):
        series[_("Past drills")] = history.cached(
            "trend",
            lambda: trend(model, history.table.frame, history.table.frame[target]),
            (model.version, target),
        )
    if drills:
        grades = pd.Series(np.array(model.document.grades[::-1]))
        ranks = drills.cached("grades", lambda: grading.grade(model, drills.table.raw), model.version).ranks
        series[_("This file")] = drills.cached(
            "trend", lambda: trend(model, drills.table.frame, grades.take(ranks)), model.version
        )
    if workspace := deployment.workspace():
        saved = workspace.entries("drills", most=500)
        days = pd.DataFrame({"date": pd.to_datetime([entry.day for entry in saved])})
        series[_("Saved grades")] = trend(
            model, days, pd.Series([entry.override or entry.result for entry in saved], dtype="str")
        )
    colours = (charts.GREY, charts.BLUE, charts.ORANGE)[-len(series) :]
    traces = [
        charts.line(s.index, s, name, colour, mode="lines+markers")
        for (name, s), colour in zip(series.items(), colours, strict=False)
        if len(s)
    ]
    if not traces:
        text.say(_("A trend appears once your table has a date column, or you have saved some grades."))
        return
    grade_axis = charts.axis(
        _("Mean grade"),
        range=[-0.2, len(model.document.grades) - 0.8],
        **charts.names(model.document.grades[::-1]),
    )
    charts.chart(traces, charts.axis(tickformat="%Y-%m"), grade_axis, height=280)
