"""Many drills from one file: their grades, an export, and any one of them in full."""

from collections import Counter

import numpy as np
import pandas as pd
import streamlit as st

from dashboard import navigation, session
from dashboard.views.drills import inputs, method, result
from dashboard.widgets import fields, files, text
from dashboard.widgets.downloads import download_table
from pipelines.drills.review import review
from pipelines.i18n import _
from pipelines.office.drills.batch import GradedFile
from pipelines.office.drills.work import DrillWork
from pipelines.office.records import Record
from pipelines.reports.drills.register import drill_counts


def page() -> None:
    """Draw the page."""
    st.title(_("Grade a file of drills"))
    model = inputs.model_in_use()
    upload, work, office = files.file_input(inputs.new_drills(model)), inputs.work(), session.office()
    if model is None or upload is None:
        return
    with text.working(_("Grading…")):
        batch = work.batch(model)
        overrides = session.tab().cached("drill overrides", lambda: batch.overrides(office), batch)
    _headline(batch, overrides)
    listing = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [name for name in upload.table.columns if name not in model.specs]
        st.selectbox(
            _("If a drill has a row for each evaluator, the column that names it"),
            names,
            None,
            placeholder=_("No: one row a drill"),
            width=420,
            **fields.bind(work, "drill_column", among=names),
        )
        shown = np.arange(len(batch.grades))[fields.page_of(len(batch.grades), "drills")]
        st.space("stretch")
        download_table(_("drill grades"), lambda form: batch.export(office, form), rows=len(batch.grades))
        on_screen = f"{upload.digest}-{model.version}-{work.drill_column}"
        is_saving = fields.action(_("Save all to records"), f"save-{on_screen}", icon=":material/save:")
    with listing:
        if is_saving:
            bar = st.progress(0.0)
            saved = batch.save(office, lambda step: bar.progress(step.done))
            bar.success(
                _(
                    "Drills saved: {count:,}. Any with no grade, or saved from its own page, was left as it is.",
                    count=saved,
                )
            )
        text.table(batch.listing(shown, overrides), height=320)
    _one(work, batch, shown.tolist(), overrides)
    if batch.facts["date"].any():
        with st.expander(_("Trend")):
            method.trend_chart(model, pd.to_datetime(batch.facts["date"]), batch.grades.ranks)
    with st.expander(_("Model card")):
        text.facts(model.card())


def _headline(batch: GradedFile, overrides: dict[int, Record]) -> None:
    grades, model, names = batch.grades, batch.grades.model, batch.grades.names
    for position, record in overrides.items():
        names[position] = record.decision.override if record.decision else None
    counts = Counter(names)
    summary = [f"{name or _('no grade')} {counts[name]:,}" for name in (*model.document.grades, None) if counts[name]]
    text.answer(drill_counts(len(grades), summary))
    read = batch.upload.cached("notices", lambda: batch.upload.table.notices_without(model.specs), model.version)
    text.notices([*grades.ungraded_notices(), *read, *grades.notices, *model.warnings()])


def _one(work: DrillWork, batch: GradedFile, shown: list[int], overrides: dict[int, Record]) -> None:
    titles = {place: f"#{batch.grades.observed.rows[place]} {batch.facts['name'][place]}" for place in shown}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        binding = fields.view("drill row", default=shown[0], among=titles)
        position = st.selectbox(_("Look at one"), titles, format_func=titles.__getitem__, **binding)
        if st.button(_("Open it for a report"), icon=":material/arrow_forward:"):
            inputs.change_form(work.open_row, session.office(), batch, position)
            navigation.go("drill-grade")
    found, decision = review(batch.grades, position), overrides[position].decision if position in overrides else None
    result.verdict(found, decision.override if decision else None)
    result.evidence(found)
