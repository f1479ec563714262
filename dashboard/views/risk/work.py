"""The risk pages' shared state: the roster, the plan for its blanks, and the model that follows from both."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

from dashboard import navigation, state
from dashboard.widgets import files, models, text
from pipelines.i18n import Message, _
from pipelines.imputation import Choice, Plan
from pipelines.imputation.filling import without
from pipelines.imputation.strategies import Recommendation, recommend
from pipelines.risk.levels import DEFAULT_CAPACITY
from pipelines.risk.model import RiskModel
from pipelines.risk.outcome import likely_target
from pipelines.risk.sample import roster_template, sample_roster
from pipelines.tables import read_table
from pipelines.tables.fields import label
from pipelines.tables.write import to_bytes

if TYPE_CHECKING:
    from pipelines.risk.result import Result
    from pipelines.risk.training import Study


ROSTER = files.Offer(
    "risk.roster",
    "risk",
    Message("Bring a roster of past cases: one person a row, with a column that says how each turned out."),
    Message("Synthetic sample roster (no real people)"),
    lambda: to_bytes(sample_roster(), "csv"),
    roster_template,
    read_table,
)


def target(roster: files.Loaded) -> str | None:
    """The outcome's column, once it is chosen or its name suggests it."""
    return st.session_state.get(roster.key("target"), likely_target(list(roster.table.columns)))


def choose_target(roster: files.Loaded) -> str | None:
    """Ask for the outcome's column."""
    names = [spec.name for spec in roster.table.specs if spec.kind in ("category", "number")]
    st.session_state.setdefault(roster.key("target"), likely_target(names))
    return st.selectbox(
        _("Column with the outcome"),
        names,
        index=None,
        format_func=label,
        placeholder=_("Choose…"),
        **state.keep(roster.key("target")),
    )


def recommendations(roster: files.Loaded) -> dict[str, Recommendation]:
    """The advice for each column with blanks. The outcome is not looked at."""
    table, outcome = roster.table, target(roster)
    return roster.cached("recommendations", lambda: recommend(table.frame, without(table, outcome)), outcome)


def choices(roster: files.Loaded) -> dict[str, Choice]:
    """The user's own choices, which override the recommendations."""
    return st.session_state.setdefault(roster.key("choices"), {})


def plan(roster: files.Loaded) -> Plan:
    """How each column's blanks are treated."""
    return {name: choices(roster).get(name, found.choice) for name, found in recommendations(roster).items()}


def study(roster: files.Loaded) -> Study | None:
    """The trained study, unless anything that it was trained from has changed since."""
    trained, wanted = st.session_state.get(roster.key("study")), st.session_state.get(roster.key("settings"))
    is_current = (
        trained and trained.settings == wanted and wanted.target == target(roster) and wanted.plan == plan(roster)
    )
    return trained if is_current else None


def result(roster: files.Loaded) -> Result | None:
    """The study's model at the chosen method, size and levels."""
    trained = study(roster)
    if trained is None:
        return None
    method = st.session_state.get(roster.key("fit.method"), "auto")
    leaves = st.session_state.get(roster.key("fit.leaves"))
    capacity, levels = st.session_state.get(roster.key("fit.levels"), (DEFAULT_CAPACITY, None))
    inputs = (trained, method, leaves, capacity, levels)
    found = roster.cached(
        "result", lambda: trained.result(method, leaves=leaves, capacity=capacity, levels=levels), inputs
    )
    models.keep_as_last("risk", found.model, found.model.version)
    return found


def choose_model() -> RiskModel | None:
    """The model to score with: the one just trained, a saved one, or a file."""
    roster = ROSTER.current()
    found = result(roster) if roster else None
    own = (
        {f"trained {found.model.version}": (_("Just trained on {name}", name=roster.name), found.model)}
        if roster and found
        else {}
    )
    model = models.choose_model("risk", RiskModel.load, own, saved_by_default=roster is None)
    if model is None:
        text.say(_("Train a model first, or choose a saved one."))
        navigation.button_to("train")
    return model
