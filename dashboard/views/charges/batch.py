"""The charges of every row of a file."""

import streamlit as st

from dashboard import deployment
from dashboard.views.charges import inputs, results
from dashboard.widgets import charts, fields, files, text
from dashboard.widgets.downloads import download
from pipelines.charges.batch import FileResults
from pipelines.charges.evaluation import evaluate
from pipelines.charges.law.names import full_name
from pipelines.charges.model import ChargeModel
from pipelines.i18n import _
from pipelines.office.charges.work import case_file
from pipelines.office.work import Upload
from pipelines.tables.write import XLSX_CHARACTERS, XLSX_ROWS


def show(model: ChargeModel) -> None:
    """Ask for a file, and answer for it."""
    upload = files.file_input(inputs.BATCH)
    if upload is None:
        return
    text.notices(case_file(upload).notices)
    answer, column = st.columns([3, 1], vertical_alignment="bottom")
    with column:
        facts = inputs.choose_facts(upload, inputs.work().batch_columns, "batch")
    if facts is None:
        answer.info(_("Choose the column that holds the facts."))
        return
    with text.problems():
        found = upload.cached("results", lambda: _predict(model, upload, facts), (model, facts))
        with answer:
            text.answer(found.counts.headline)
        _downloads(found)
        views = {"rows": _("Cases"), "totals": _("Commonest charges"), "check": _("Check against the true charges")}
        view = fields.switch(_("Show"), "charges.batch", views)
        if view == "rows":
            table = st.container()
            rows = fields.page_of(found.counts.rows, upload.digest)
            with table:
                text.table(found.preview(rows), height=330)
        elif view == "totals":
            commonest = dict(found.counts.charges.most_common(15))
            charts.bars(map(full_name, commonest), {_("Cases"): commonest.values()}, title=_("Cases"))
        else:
            _check(model, upload)


def _predict(model: ChargeModel, upload: Upload, facts: str) -> FileResults:
    bar = st.progress(0.0, _("Reading cases"))
    try:
        with deployment.turn():
            return FileResults(
                model, case_file(upload), facts, lambda step: bar.progress(step.done, _("Reading cases"))
            )
    finally:
        bar.empty()


def _downloads(found: FileResults) -> None:
    stem = _("charges")
    fits_a_sheet = found.counts.rows <= XLSX_ROWS and found.longest <= XLSX_CHARACTERS
    with st.container(horizontal=True, vertical_alignment="center"):
        if fits_a_sheet:
            download(_("Download XLSX"), f"{stem}.xlsx", lambda _watch: found.to_bytes("xlsx"), primary=True)
        download(_("Download CSV"), f"{stem}.csv", lambda _watch: found.to_bytes("csv"))
        download(_("Download JSON Lines"), f"{stem}.jsonl", lambda _watch: found.to_bytes("jsonl"))
        if not fits_a_sheet:
            text.hint(_("No XLSX: a text is too long for a cell, or there are too many rows."))


def _check(model: ChargeModel, upload: Upload) -> None:
    columns = inputs.work().batch_columns
    inputs.choose_charges(upload, columns, "batch")
    with text.working(_("Reading cases")):
        cases = columns.cases_in(upload, blank_is_no_crime=True)
        if cases is None:
            st.info(_("Choose the column that holds the true charges."))
            return
        result = upload.cached("check", lambda: evaluate(model, cases.texts, cases.labels), (model, cases))
    text.notices(cases.notices)
    results.metrics_table({_("The model in use"): result})
    results.details(result, cases, "charges.check")
