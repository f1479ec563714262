"""The register: how units are doing, what keeps going wrong, and what is overdue."""

from functools import partial
from typing import TypeVar

import pandas as pd
import streamlit as st

from dashboard import navigation, session
from dashboard.views.drills import record, setup
from dashboard.widgets import charts, fields, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.office import actions, records
from pipelines.office.drills.register import Due, Register, interval, list_units, listed_units, register, set_interval
from pipelines.reports.drills import register as tables
from pipelines.reports.records import final_text

T = TypeVar("T")
_MOST_ROWS = 300


def page() -> None:
    """Draw the page."""
    st.title(_("Drill register"))
    whole = session.tab().cached("register", lambda: register(session.office()))
    if whole.drills.empty:
        text.say(_("Drills appear here when you save them, one at a time or from a file."))
        with st.container(horizontal=True):
            navigation.button_to("drill-grade")
            if st.button(_("Use the sample"), icon=":material/science:"):
                setup.use_sample("drill-register")
        return
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        year = _filter(_("Year"), "year", whole.years)
        unit, plan = _filter(_("Unit"), "unit", whole.units), _filter(_("Plan"), "plan", whole.plans)
        shown, own = whole.only(year=year, unit=unit, plan=plan), whole.only(unit=unit, plan=plan)
        due, scope = whole.due(session.office(), unit), " ".join(map(str, filter(None, (year, unit, plan))))
        stem, peers = f"{_('drill summary')} {scope}".strip(), whole.only(plan=plan)
        download(
            _("Summary in Word"),
            f"{stem}.docx",
            lambda _watch: tables.summary_report(scope or _("All drills"), shown, peers, due),
            primary=True,
        )
        download(_("Summary in Excel"), f"{stem}.xlsx", lambda _watch: tables.summary_workbook(shown, peers, due))
    with top:
        text.answer(tables.headline(shown))
        text.say(
            _(
                "Overdue actions: {actions:,}. Units whose next drill is due within 30 days, or late: {units:,}.",
                actions=len(own.overdue),
                units=sum(one.is_soon for one in due),
            )
        )
    parts = {
        "drills": _("All drills"),
        "units": _("By unit"),
        "problems": _("Recurring problems"),
        "actions": _("Overdue actions"),
        "due": _("Next drills"),
    }
    {
        "drills": partial(_drills, shown),
        "units": partial(_units, shown, peers, unit),
        "problems": partial(_table, tables.recurring_table(shown), _("No indicator has fallen short more than once.")),
        "actions": partial(_overdue, own),
        "due": partial(_due, due),
    }[fields.switch(_("Drill register"), "register part", parts)]()


def _filter(label: str, name: str, options: list[T]) -> T | None:
    return st.selectbox(label, options, None, placeholder=_("All"), **fields.view(f"register {name}", among=options))


def _table(table: pd.DataFrame, if_empty: str = "") -> None:
    if table.empty:
        text.say(if_empty)
    else:
        text.table(table[:_MOST_ROWS], height=420)


def _drills(shown: Register) -> None:
    latest = shown.drills[::-1]
    listing = st.container()
    page = latest[fields.page_of(len(latest), "register")]
    with listing:
        _table(tables.drills_table(Register(page[::-1], [])), _("No drill matches."))
    titles = {row.id: f"{row.day:%Y-%m-%d} {row.unit} {row.name}" for row in page.itertuples()}
    binding = fields.view("register drill", among=titles)
    if chosen := st.selectbox(_("Look at one"), titles, None, titles.__getitem__, placeholder=_("Choose…"), **binding):
        opened = records.open_record(session.office(), chosen)
        if opened.details:
            record.show(opened)
        else:
            text.bullets([final_text(opened), *opened.basis.splitlines()])


def _units(shown: Register, peers: Register, unit: str | None) -> None:
    _table(tables.units_table(shown, peers), _("No drill matches."))
    text.hint(_("Scores can be compared only between drills that were marked by the same standards."))
    if not unit:
        text.hint(_("Choose a unit above to see it against its own past and against the others."))
        return
    own = peers.only(unit=unit)
    others = Register(peers.drills.drop(own.drills.index), [])
    left, right = st.columns(2, gap="large")
    with left:
        means = others.drills.groupby(others.drills["day"].dt.to_period("Q")).agg(
            day=("day", "mean"), score=("score", "mean")
        )
        traces = [
            charts.line(drills["day"], drills["score"], name, colour, mode="lines+markers")
            for drills, name, colour in (
                (means, _("Other units' mean"), charts.GREY),
                (own.drills[-_MOST_ROWS:], unit, charts.BLUE),
            )
        ]
        charts.chart(traces, charts.axis(tickformat="%Y-%m"), charts.axis(_("Score")))
    if len(sections := own.sections()):
        with right:
            theirs = others.sections().reindex(sections.index)
            charts.bars(sections.index, {_("Other units' mean"): theirs, f"{unit} ": sections}, percent=True)


def _overdue(own: Register) -> None:
    overdue, office = own.overdue, session.office()
    _table(tables.actions_table(overdue), _("No action is overdue."))
    if titles := {one.id: f"{one.unit} {one.action or one.problem}" for one in overdue[:_MOST_ROWS]}:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            binding = fields.view("overdue action", among=titles)
            chosen = st.selectbox(_("Action"), titles, None, titles.__getitem__, placeholder=_("Choose…"), **binding)
            label = _("Mark as: {status}", status=actions.STATUSES["done"])
            st.button(label, disabled=not chosen, on_click=actions.set_status, args=(office, [chosen], "done"))


def _due(due: list[Due]) -> None:
    office = session.office()
    _table(tables.due_table(due), _("Give each drill its unit, and the register shows when the next is due."))
    text.hint(
        _(
            "The presets follow article 8 of the Work Safety Accident Emergency Regulation (生产安全事故应急条例): "
            "6 months for high-risk or crowded premises, and 24 for a government, township or subdistrict. "
            "Other rules may ask more of your units."
        )
    )
    if office.may("supervise"):
        with st.container(horizontal=True):
            names = ["", *(one.unit for one in due)]
            binding = fields.view("interval unit", default="", among=names)
            unit = st.selectbox(
                _("Set the interval for"), names, format_func=lambda name: name or _("All premises"), **binding
            )
            binding = fields.bound(f"interval.{unit}", interval(office, unit), partial(set_interval, office, unit))
            st.number_input(_("Months between drills"), 1, 120, **binding)
        binding = fields.bound("listed units", listed_units(office), partial(list_units, office))
        st.text_area(_("Units that must drill, one a line. Those with no saved drill are listed as due."), **binding)
