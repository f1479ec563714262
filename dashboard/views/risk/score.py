"""Score a new roster, and take the result away."""

import numpy as np
import streamlit as st

from dashboard import deployment, navigation
from dashboard.views.risk import work
from dashboard.widgets import files, forms, text
from dashboard.widgets.downloads import download, download_table
from pipelines.i18n import Message, _
from pipelines.reports.risk import MOST_SHEETS, assessment_sheets, printed_model
from pipelines.risk import scoring
from pipelines.risk.levels import LEVELS
from pipelines.risk.model import RiskModel
from pipelines.risk.outcome import MEANINGS
from pipelines.risk.person import Decision, assess, entries, people_table, subjects
from pipelines.risk.sample import TARGET, roster_template, sample_roster
from pipelines.tables import read_table
from pipelines.tables.cells import Integers
from pipelines.tables.write import to_bytes

NEW = files.Offer(
    "risk.new",
    "risk",
    Message("Bring the roster to score. It needs the model's columns, in any order, and no outcome."),
    Message("Synthetic sample of new people"),
    lambda: to_bytes(sample_roster(340, seed=1).drop(columns=TARGET), "csv"),
    roster_template,
    read_table,
)


def scored(roster: files.Loaded, model: RiskModel) -> scoring.Scores:
    """The roster's scores under a model."""
    with text.working(_("Scoring…")):
        return roster.cached("scores", lambda: scoring.score(model, roster.table.raw), model.version)


def page() -> None:
    """Draw the page."""
    st.title(_("Score a roster"))
    model = work.choose_model()
    roster = files.file_input(NEW) if model else None
    if model is None or roster is None:
        return
    table, scores = roster.table, scored(roster, model)
    values = {"high": scores.counts["high"], "people": len(table)}
    if model.about.outcome_kind == "rating":
        text.answer(_("{high:,} of {people:,} people most resemble those whom officers gave this rating.", **values))
    else:
        text.answer(_("{high:,} of {people:,} people are rated high, and may need closer supervision.", **values))
    read = roster.cached("notices", lambda: table.notices_without(model.predictor.by_name), model.version)
    text.notices([*model.about.warnings(), *read, *scores.notices])
    with st.container(horizontal=True, vertical_alignment="center"):
        levels = {"all": _("Everyone")} | {name: f"{LEVELS[name]} {scores.counts[name]:,}" for name in reversed(LEVELS)}
        level = text.switch(_("Level"), "risk.shown_level", levels)
        orders = {"highest": _("Highest first"), "lowest": _("Lowest first"), "file": _("File order")}
        order = text.switch(_("Order"), "risk.order", orders)
        st.space("stretch")
        download_table(_("risk scores"), lambda form: scores.export(table.raw, form), rows=len(table))
    rows = scores.listed(None if level == "all" else level, order)
    if len(rows):
        listing = st.container()
        with st.container(horizontal=True, vertical_alignment="center"):
            shown = rows[forms.page_of(len(rows), f"{roster.token}-{level}-{order}")]
            st.space("stretch")
            _take_away(roster, scores, rows)
        with listing:
            text.table(people_table(table, scores, shown), height=380)
    text.hint(MEANINGS[model.about.outcome_kind])
    text.hint(_("This score supports the officer's decision. It does not make it."))
    with st.expander(_("Model card")):
        text.facts(model.card())
        download(_("Print version"), _("risk model") + ".docx", lambda: printed_model(model))


def _take_away(roster: files.Loaded, scores: scoring.Scores, rows: Integers) -> None:
    table, first = roster.table, rows[: 30 if deployment.is_demo() else MOST_SHEETS]

    def sheets() -> bytes:
        people = zip(first.tolist(), subjects(table, first), strict=True)
        return assessment_sheets(scores.model, ((assess(scores, row), Decision(subject)) for row, subject in people))

    download(_("Sheets for the first {count}", count=len(first)), _("assessment sheets") + ".docx", sheets)
    if (workspace := deployment.workspace()) and st.button(
        _("Save these {count:,} to records", count=len(rows)), icon=":material/save:"
    ):
        with text.working(_("Saving…")):
            workspace.add(entries(table, scores, np.sort(rows)))
        st.toast(_("Saved."))
    navigation.button_to("person", primary=False)
