"""The caseload month by month: for the county or one unit, with the people who need attention."""

import datetime as dt

import streamlit as st

from dashboard import deployment, session
from dashboard.views.risk import history, inputs
from dashboard.views.risk.score import DEMO_SHEETS
from dashboard.widgets import fields, files, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _, join
from pipelines.office import units
from pipelines.office.risk import assessments, caseload, monthly
from pipelines.office.risk.caseload import LISTINGS, Listing
from pipelines.office.risk.drafts import RosterChoices
from pipelines.office.risk.roster import Roster
from pipelines.office.work import Upload
from pipelines.reports.risk import MOST_SHEETS
from pipelines.reports.risk_caseload import MonthlySummary
from pipelines.risk import scoring
from pipelines.risk.model import RiskModel
from pipelines.tables.fields import label


def page() -> None:
    """Draw the page."""
    if history.show_if_open():
        return
    st.title(_("Caseload"))
    office, views = session.office(), session.tab().views
    model, months = inputs.model_in_use(), caseload.months(office)
    offer = inputs.with_template(inputs.MONTHLY_ROSTER, model, "SQJZRYBH", "XM", "司法所")
    if not months or offer.current() or views.get("bringing"):
        with text.problems():
            if (upload := files.file_input(offer)) and model:
                _bring(upload, model)
        if months and st.button(_("Cancel"), key="not-now"):
            inputs.work().monthly, views["bringing"] = None, False
            st.rerun()
        return
    headline = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        month = st.selectbox(_("Month"), months, width=120, **fields.view("month", default=months[0], among=months))
        paths = ["", *units.units(office)]
        binding = fields.view("caseload unit", default="", among=paths)
        unit = st.selectbox(_("Unit"), paths, format_func=lambda path: path or _("All units"), width=190, **binding)
        summary = session.tab().cached(
            "caseload",
            lambda: MonthlySummary(session.desk(), caseload.caseload(office, month, unit)),
            (month, unit, dt.date.today()),
        )
        history.finder()
        st.button(
            _("Bring a roster"),
            icon=":material/upload:",
            type="primary",
            on_click=views.update,
            args=({"bringing": True},),
        )
        with st.popover(_("Monthly summary"), icon=":material/download:"):
            stem = f"{_('risk summary')} {month}"
            download(_("Download DOCX"), f"{stem}.docx", summary.to_word)
            download(_("Download XLSX"), f"{stem}.xlsx", summary.to_excel)
        _settings(month, unit, is_latest=month == months[0])
    with headline:
        text.answer(summary.headline)
        text.notices([*views.get("left out", ()), *summary.warnings])
    parts = {"units": _("By unit")} | {
        name: f"{title} {summary.total.lists[name]:,}" for name, title in LISTINGS.items()
    }
    part = fields.switch(_("Caseload"), "caseload", parts)
    if listing := next((name for name in LISTINGS if name == part), None):
        _people(summary, listing, model if month == months[0] else None)
    else:
        text.table(summary.units_table(), height=420)


def _bring(upload: Upload, model: RiskModel) -> None:
    office, work, roster, table = session.office(), inputs.work(), Roster.of(upload), upload.table
    with text.working(_("Scoring…")):
        scored = upload.cached("scores", lambda: scoring.score(model, table.raw), model.version)
    text.answer(scored.headline)
    read = upload.cached("notices", lambda: table.notices_without(model.specs), model.version)
    text.notices([*read, *scored.notices, *model.warnings()])
    own = work.monthly_choices
    binding = fields.bind(own, "day", default=roster.day)
    day = (
        st.date_input(_("Date of the roster"), min_value=dt.date(2000, 1, 1), format="YYYY-MM-DD", width=200, **binding)
        or roster.day
    )
    known, named = caseload.current_rosters(office), upload.cached("units", lambda: monthly.units_in(office, roster))
    if again := [unit or _("No unit") for unit in named if unit in known and known[unit].month == f"{day:%Y-%m}"]:
        st.info(
            text.escape(
                _("This replaces the roster for {month} of: {units}", month=f"{day:%Y-%m}", units=join(again, most=8))
            )
        )
    absent = [unit or _("No unit") for unit in known if unit not in named] if roster.unit else []
    if absent:
        title = _("Everyone has left the units that it does not name: {units}", units=join(absent, most=6))
        st.checkbox(
            text.escape(title), help=_("Otherwise they keep their last roster."), **fields.bind(own, "is_whole")
        )
    if count := len(roster.with_outcome()):
        title = _(
            "Record the {count:,} people marked in {column} as having reoffended",
            count=count,
            column=label(roster.outcome or ""),
        )
        st.checkbox(
            text.escape(title), help=_("Those already recorded stay as they are."), **fields.bind(own, "with_outcomes")
        )
    if fields.action(
        _("Add to the caseload"), f"bring-{upload.digest}-{model.version}", type="primary", icon=":material/save:"
    ):
        with text.working(_("Saving…")):
            left_out = monthly.bring(
                office, roster, scored, day, is_whole=own.is_whole and bool(absent), with_outcomes=own.with_outcomes
            )
        work.monthly, work.monthly_choices = None, RosterChoices()
        session.tab().views.update({"bringing": False, "month": f"{day:%Y-%m}", "left out": left_out})
        st.rerun()


def _settings(month: str, unit: str, *, is_latest: bool) -> None:
    office = session.office()
    with st.popover(_("Settings"), icon=":material/settings:", key=f"caseload-settings-{month}"):
        st.number_input(
            _("Reassess every (months)"),
            1,
            60,
            disabled=not office.may("supervise"),
            **fields.bound(
                "interval", caseload.reassessment_months(office), lambda n: caseload.set_reassessment_months(office, n)
            ),
        )
        text.hint(_("Counted from the last assessment by an officer, or from the last roster that changed the score."))
        if is_latest:
            what = _("Remove the roster for {month} ({unit})", month=month, unit=unit or _("All units"))
            if st.checkbox(text.escape(what), key=f"remove-{month}-{unit}-{office.revision}"):
                text.hint(
                    _("The assessments and outcomes that it made go with it. What officers decided or typed stays.")
                )
                if st.button(_("Remove"), type="primary", key="remove-roster"):
                    monthly.remove(office, month, unit)
                    session.tab().views.pop("left out", None)
                    st.rerun()


def _people(summary: MonthlySummary, listing: Listing, model: RiskModel | None) -> None:
    count, key = summary.total.lists[listing], f"{summary.month.month}-{summary.month.unit}-{listing}"
    if not count:
        text.say(_("No one."))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = fields.page_of(count, key)
        shown = summary.entries(listing, rows)
        history.picker([entry.person for entry in shown], key)
        st.space("stretch")
        most = DEMO_SHEETS if deployment.is_demo() else MOST_SHEETS
        title = (
            _("Sheets for these {count:,}", count=count)
            if count <= most
            else _("Sheets for the first {count:,}", count=most)
        )
        download(title, _("assessment sheets") + ".docx", lambda watch: summary.sheets(listing, watch, most))
        if listing == "due" and model:
            _confirm(summary, model, count)
    people = session.tab().cached(
        "caseload people", lambda: summary.people_table(listing, shown), (summary, listing, rows)
    )
    text.table(people, height=420)


def _confirm(summary: MonthlySummary, model: RiskModel, count: int) -> None:
    with st.popover(_("Reassessed, no change")):
        text.say(
            _(
                "Only if all {count:,} have been reassessed and their answers still hold. "
                "To change an answer, open the person.",
                count=count,
            )
        )
        if st.button(_("Save them as assessed today"), type="primary"):
            ids = [entry.record for entry in summary.entries("due") if entry.record]
            with text.working(_("Saving…")):
                assessments.reassess(session.office(), model, ids)
            st.rerun()
