"""Search one job's records."""

import datetime as dt
from collections.abc import Iterator

import streamlit as st

from dashboard import navigation, session
from dashboard.views.records import one, ticks
from dashboard.widgets import fields, text
from dashboard.widgets.downloads import download
from pipelines.i18n import Message, _
from pipelines.office import actions, records, search, units
from pipelines.office.records import Record
from pipelines.progress import Watcher
from pipelines.reports.records import decision_text, export, records_table, result_text
from pipelines.storage.jobs import Job
from pipelines.tables.write import XLSX_ROWS, Format, to_bytes

_DIRECTIONS = {
    "risk": (Message("to a higher level"), Message("to a lower level")),
    "drills": (Message("to a better grade"), Message("to a worse grade")),
}
_EARLIEST = dt.date(1990, 1, 1)


def show(job: Job) -> None:
    """The count, the search, what it finds, and one record in full."""
    office = session.office()
    totals = search.totals(office, job)
    if not totals.records:
        text.say(_("Nothing has been saved here yet. It appears when you choose “Save to records”."))
        navigation.button_to(next(iter(navigation.SECTIONS[job])))
        return
    text.answer(_headline(job, totals))
    query = _query(job, totals.finals)
    views = session.tab().views
    skip = views["records.skip"][1] if views.get("records.skip", (None,))[0] == query else 0
    found = session.tab().cached(
        "records", lambda: search.search(office, query, most=fields.PAGE_ROWS + 1, skip=skip), (query, skip)
    )
    if not found and not skip:
        text.say(_("Nothing matches."))
        return
    shown = found[: fields.PAGE_ROWS]
    table = records_table(shown)
    table = table.rename(columns={_("Name"): _("Full name")}) if job == "risk" else table
    table = table.loc[:, table.ne("").any() | table.empty]
    chosen = [shown[i] for i in ticks.ticked(table, [r.id for r in shown], height=300 if len(shown) > 7 else None)]
    # A search for someone opens their latest record at once.
    chosen = chosen or (shown[:1] if query.text or len(shown) == 1 else [])
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, step, is_open in ((_("Newer"), -1, skip > 0), (_("Older"), 1, len(found) > len(shown))):
            moved = {"records.skip": (query, skip + step * fields.PAGE_ROWS)}
            st.button(label, on_click=views.update, args=(moved,), disabled=not is_open, key=f"records-{step}")
        st.space("stretch")
        for label, form in ((_("Download XLSX"), "xlsx"), (_("Download CSV"), "csv")):
            if form == "csv" or totals.records <= XLSX_ROWS or query != search.Query(job):
                _export(label, query, form)  # type: ignore[arg-type]
        ids = [record.id for record in chosen]
        ticks.confirm_deletion(_("Delete"), ids, lambda: _going(chosen), lambda: records.delete(office, ids))
    if len(chosen) == 1:
        one.show(chosen[0].id)
    else:
        text.hint(_("Tick one to open it, or several to delete them."))


def _headline(job: Job, totals: search.RecordCounts) -> str:
    counts = {"overridden": totals.overridden, "total": totals.records}
    if job not in _DIRECTIONS:
        return _("{overridden:,} of {total:,} saved results were overridden.", **counts)
    return _(
        "{overridden:,} of {total:,} saved results were overridden: {raised:,} {up}, {lowered:,} {down}.",
        raised=totals.raised,
        lowered=totals.lowered,
        up=_DIRECTIONS[job][0],
        down=_DIRECTIONS[job][1],
        **counts,
    )


def _query(job: Job, finals: list[str]) -> search.Query:
    def date(label: str, name: str) -> dt.date | None:
        binding = fields.view(f"records.{name}")
        return st.date_input(label, None, _EARLIEST, dt.date(2200, 1, 1), format="YYYY-MM-DD", width=130, **binding)

    known, anything = units.units(session.office()), _("All")
    with st.container(horizontal=True):
        wanted = st.text_input(_("Name or ID"), **fields.view(f"records.{job}.text", default=""))
        unit = st.selectbox(_("Unit"), known, None, placeholder=anything, **fields.view("records.unit", among=known))
        final = st.selectbox(
            _("Final result"),
            finals,
            None,
            lambda result: result_text(job, result),
            placeholder=anything,
            **fields.view(f"records.{job}.final", among=finals),
        )
        since, until = date(_("From"), "since"), date(_("To"), "until")
        words = st.text_input(_("Reason, author or model"), **fields.view(f"records.{job}.words", default=""))
    return search.Query(job, wanted or "", unit or "", final, since, until, words or "")


def _export(label: str, query: search.Query, form: Format) -> None:
    office = session.office()

    def make(watch: Watcher) -> bytes:
        return to_bytes(export(office, query, form, watch), form)

    download(label, f"{_('records')}.{form}", make)


def _going(chosen: list[Record]) -> Iterator[str]:
    office, ids = session.office(), [record.id for record in chosen]
    decisions, planned = records.decisions_of(office, ids), actions.actions(office, ids)
    for record in chosen:
        yield f"{record.day} {record.title}"
        for decision in decisions.get(record.id, ()):
            yield _("Its decision: {decision}", decision=decision_text(record.job, decision))
        yield from (_("Its action: {action}", action=one.action) for one in planned if one.record == record.id)
    for later in records.inheriting(office, ids):
        yield _("The override in the assessment of {person} on {day}, which stays", person=later.title, day=later.day)
