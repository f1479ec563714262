"""The charges of every row of a file."""

import streamlit as st

from dashboard import deployment
from dashboard.views.charges import results
from dashboard.views.charges.inputs import Brought, case_file, choose_charges, choose_facts
from dashboard.widgets import charts, text
from dashboard.widgets.downloads import download
from dashboard.widgets.forms import page_of
from pipelines.charges.batch import Survey
from pipelines.charges.cases import read_cases
from pipelines.charges.evaluation import evaluate
from pipelines.charges.model import ChargeModel
from pipelines.charges.names import full_name
from pipelines.i18n import Message, _
from pipelines.tables.write import XLSX_CHARACTERS, XLSX_ROWS


def show(model: ChargeModel) -> None:
    """Ask for a file, and answer for it."""
    wanted = Message(
        "Bring a file with one case in each row and a column of facts. You get the same rows back, with charges."
    )
    brought = case_file("charges.batch", wanted, [_("Case number"), "案情"])
    if brought is None:
        return
    text.notices(brought.content.notices)
    answer, column = st.columns([3, 1], vertical_alignment="bottom")
    with column:
        facts = choose_facts(brought)
    if facts is None:
        answer.info(_("Choose the column that holds the facts."))
        return
    with text.problems():
        survey = brought.cached("survey", lambda: _survey(model, brought, facts), (model, facts))
        tally = survey.tally
        with answer:
            text.answer(
                _(
                    "Charges were named for {named:,} of {rows:,} cases.",
                    named=tally.rows - tally.abstained,
                    rows=tally.rows,
                )
            )
        _downloads(survey)
        views = {"rows": _("Cases"), "totals": _("Commonest charges"), "check": _("Check against the true charges")}
        view = text.switch(_("Show"), brought.key("view"), views)
        if view == "rows":
            table = st.container()
            rows = page_of(tally.rows, brought.token)
            with table:
                text.table(survey.preview(rows), height=330)
        elif view == "totals":
            commonest = dict(tally.charges.most_common(15))
            charts.bars(map(full_name, commonest), {_("Cases"): commonest.values()}, title=_("Cases"))
        else:
            _check(model, brought, facts)


def _survey(model: ChargeModel, brought: Brought, facts: str) -> Survey:
    bar = st.progress(0.0, _("Reading cases"))
    try:
        with deployment.turn():
            return Survey(model, brought.content, facts, lambda step: bar.progress(step.done, _("Reading cases")))
    finally:
        bar.empty()


def _downloads(survey: Survey) -> None:
    stem = _("charges")
    fits_a_sheet = survey.tally.rows <= XLSX_ROWS and survey.longest <= XLSX_CHARACTERS
    with st.container(horizontal=True, vertical_alignment="center"):
        if fits_a_sheet:
            download(_("Download XLSX"), f"{stem}.xlsx", lambda: survey.to_bytes("xlsx"), primary=True)
        download(_("Download CSV"), f"{stem}.csv", lambda: survey.to_bytes("csv"))
        download(_("Download JSON Lines"), f"{stem}.jsonl", lambda: survey.to_bytes("jsonl"))
        if not fits_a_sheet:
            text.hint(_("No XLSX: a text is too long for a cell, or there are too many rows."))


def _check(model: ChargeModel, brought: Brought, facts: str) -> None:
    columns = choose_charges(brought, facts)
    if not columns:
        st.info(_("Choose the column that holds the true charges."))
        return
    with text.working(_("Reading cases")):
        cases = brought.cached("cases", lambda: read_cases(brought.content, facts, columns), (facts, columns))
        result = brought.cached("check", lambda: evaluate(model, cases.texts, cases.labels), (model, facts, columns))
    text.notices(cases.notices)
    results.scores_table({model.method: result})
    results.details(result, cases, brought.key("details"))
