"""Score a new roster, and take the result away."""

import datetime as dt
from dataclasses import replace

import numpy as np
import streamlit as st

from dashboard import deployment, navigation, session
from dashboard.views.risk import inputs
from dashboard.widgets import fields, files, text
from dashboard.widgets.downloads import download, download_table
from pipelines.i18n import _
from pipelines.office.people import Mention
from pipelines.office.risk import assessments
from pipelines.office.risk.assessments import DecidedPeople
from pipelines.office.risk.roster import Roster
from pipelines.office.work import Upload
from pipelines.progress import Watcher
from pipelines.reports.risk import MOST_SHEETS, AssessmentSheet, assessment_sheets, printed_model
from pipelines.risk import scoring
from pipelines.risk.model import RiskModel
from pipelines.risk.person import people_table, subjects
from pipelines.tables import Table
from pipelines.tables.cells import Integers

DEMO_SHEETS = 30


def scored(roster: Upload, model: RiskModel) -> DecidedPeople:
    """The roster's scores under a model, with the decisions that stand for its people."""
    office = session.office()
    with text.working(_("Scoring…")):
        people = roster.cached("scores", lambda: scoring.score(model, roster.table.raw), model.version)
        return roster.cached(
            "decided", lambda: assessments.with_decisions(office, Roster.of(roster), people), (people, office.revision)
        )


def page() -> None:
    """Draw the page."""
    st.title(_("Score a roster"))
    model = inputs.model_in_use()
    roster = files.file_input(inputs.with_template(inputs.NEW_ROSTER, model, "SQJZRYBH", "XM"))
    if model is None or roster is None:
        return
    table, people = roster.table, scored(roster, model)
    text.answer(people.headline)
    if people.overrides:
        text.hint(_("Officers' decisions count in these levels: {count:,}", count=len(people.overrides)))
    read = roster.cached("notices", lambda: table.notices_without(model.specs), model.version)
    text.notices([*model.warnings(), *read, *people.notices])
    inputs.lead_to_scale(model)
    with st.container(horizontal=True, vertical_alignment="center"):
        names = [*reversed(model.levels.names), *([None] if people.counts[None] else [])] if model.gives_levels else []
        levels = {-1: _("Everyone")} | {i: f"{model.levels.title(n)} {people.counts[n]:,}" for i, n in enumerate(names)}
        level = fields.switch(_("Level"), "shown level", levels)
        orders: dict[scoring.Order, str] = {
            "highest": _("Highest first"),
            "lowest": _("Lowest first"),
            "file": _("File order"),
        }
        order = fields.switch(_("Order"), "order", orders)
        st.space("stretch")
        download_table(_("risk scores"), lambda form: people.export(table.raw, form), rows=len(table))
    rows = people.listed(None if level < 0 else [names[level]], order)
    if len(rows):
        listing = st.container()
        with st.container(horizontal=True, vertical_alignment="center"):
            shown = rows[fields.page_of(len(rows), f"scores-{level}-{order}")]
            st.space("stretch")
            _sheets(roster, people, rows)
            is_saving = fields.action(
                _("Save these {count:,} to records", count=len(rows)),
                f"save-{roster.digest}-{model.version}",
                icon=":material/save:",
            )
            navigation.button_to("person", primary=False)
        with listing:
            if is_saving:
                _save(roster, people, rows)
            _listing(table, people, shown)
    text.hint(model.meaning)
    text.hint(_("This score supports the officer's decision. It does not make it."))
    with st.expander(_("Model card")):
        text.facts(model.card())
        download(_("Print version"), _("risk model") + ".docx", lambda _watch: printed_model(model))


def _listing(table: Table, people: DecidedPeople, rows: Integers) -> None:
    listed, levels = people_table(table, people, rows), people.model.levels
    listed[_("Level")] = [levels.title(levels.names[place] if place >= 0 else None) for place in people.level[rows]]
    if any(notes := [people.note(row) for row in rows.tolist()]):
        listed.insert(2, _("Officer's decision"), notes)
    text.table(listed, height=380)


def _sheets(roster: Upload, people: DecidedPeople, rows: Integers) -> None:
    rows = rows[~np.isin(rows, list(people.doubts))]
    first = rows[: DEMO_SHEETS if deployment.is_demo() else MOST_SHEETS]

    def sheet(row: int, name: str, mention: Mention, answers: dict[str, str]) -> AssessmentSheet:
        plain = AssessmentSheet(people.model, answers, name, dt.date.today(), unit=mention.unit)
        if (decision := people.overrides.get(row)) is None:
            return plain
        awaits = decision.awaits_confirmation(people.computed_name(row))
        return replace(
            plain,
            officer=decision.author,
            final_level=decision.override,
            reason=decision.reason,
            awaits_confirmation=awaits,
        )

    def make(watch: Watcher) -> bytes:
        who = subjects(roster.table, first), Roster.of(roster).mentions(first)
        sheets = map(sheet, first.tolist(), *who, people.take(first).answers())
        return assessment_sheets(list(sheets), watch)

    title = (
        _("Sheets for these {count:,}", count=len(rows))
        if len(first) == len(rows)
        else _("Sheets for the first {count:,}", count=len(first))
    )
    download(title, _("assessment sheets") + ".docx", make)


def _save(roster: Upload, people: DecidedPeople, rows: Integers) -> None:
    office = session.office()
    with text.problems():
        with text.working(_("Saving…")):
            saved = assessments.save_roster(office, Roster.of(roster), people.computed, np.sort(rows))
        st.success(_("Saved to records: {count:,}", count=saved.people))
        text.notices(saved.notices)
