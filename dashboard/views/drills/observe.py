"""What was observed in a drill: the evaluators' sheets, and the event log."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from dashboard import deployment, session
from dashboard.views.drills import checklist
from dashboard.widgets import charts, fields, forms, text
from dashboard.widgets.editor import editor
from dashboard.widgets.uploader import uploader
from pipelines.drills.drill import Drill
from pipelines.drills.model import DrillModel
from pipelines.drills.reading.events import Event, Interval, Moment, read_log, read_log_file
from pipelines.drills.reading.sheets import Sheet, read_sheets
from pipelines.i18n import _
from pipelines.office.drills.evaluations import DrillDraft
from pipelines.tables import ColumnSpec

_MOST_FIELDS = 40


def sheets(draft: DrillDraft, model: DrillModel) -> None:
    """Sheets are brought as files or typed in, and either kind can be corrected here."""
    drill, views, shown = draft.drill, session.tab().views, f"sheet.{draft.id}"

    def take(brought: list[tuple[str, bytes]]) -> None:
        read = [sheet for name, data in brought for sheet in read_sheets(model, name, data)]
        drill.add_sheets(read)

    def add() -> None:
        drill.sheets.append(Sheet())
        views[shown] = len(drill.sheets) - 1

    left, right = st.columns([3, 2], vertical_alignment="bottom")
    with left:
        uploader(
            _("Filled sheets, one or several"), "sheets", take, megabytes=deployment.limits().megabytes, several=True
        )
    with right, st.container(horizontal=True):
        checklist.blank_sheets(model)
    if by := model.document.group_by:
        options = list(dict.fromkeys(["", *by.categories, drill.group]))
        st.selectbox(
            text.escape(by.name), options, format_func=lambda name: name or _("blank"), **fields.bind(drill, "group")
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if drill.sheets:
            place = fields.switch(_("Evaluator"), shown, dict(enumerate(drill.evaluators())))
        st.button(_("Add an evaluator"), on_click=add, icon=":material/person_add:")
        if not drill.sheets:
            return
        st.space("stretch")
        scope = f"{draft.id}.{place}"
        st.text_input(
            _("Evaluator's name"), max_chars=40, width=200, **fields.bind(drill.sheets[place], "evaluator", scope=scope)
        )
        with st.popover(_("Remove"), key=f"remove-{scope}-{len(drill.sheets)}"):
            st.button(_("Remove this evaluator's sheet"), on_click=drill.sheets.__delitem__, args=(place,))
    _form(drill.sheets[place], model, scope)


def _form(sheet: Sheet, model: DrillModel, scope: str) -> None:
    sections = model.sections or {"": list(range(len(model.specs)))}
    if len(model.specs) > _MOST_FIELDS and len(sections) > 1:
        binding = fields.view("drill section", default=next(iter(sections)), among=sections)
        chosen = st.selectbox(_("Section"), sections, format_func=lambda name: name or _("Other items"), **binding)
        sections = {"": sections[chosen]}
    for name, places in sections.items():
        if name:
            st.markdown(f"**{text.escape(name)}**")
        shown = places[fields.page_of(len(places), f"items-{name}")]
        forms.answers_form([_field(model, place) for place in shown], sheet.answers, scope, across=4)
    text.hint(
        _("Values are read as in a file: 3分20秒, 约12分钟, 未完成 or 不适用. Leave blank what was not observed.")
    )


def _field(model: DrillModel, place: int) -> ColumnSpec:
    indicator = model.indicators[place]
    spec = model.specs[indicator.name]
    best_first = spec.categories[:: -indicator.sign if indicator.order else 1]
    return (
        replace(spec, categories=(*best_first, _("not applicable")))
        if spec.categories
        else replace(spec, unit=indicator.unit)
    )


def log(draft: DrillDraft, model: DrillModel) -> None:
    """Clock times, the timeline, and the indicators that they time."""
    drill = draft.drill
    left, right = st.columns([2, 3], gap="large")
    with left:
        events = drill.events or [Event(what=name) for name in model.events]
        rows = [{"time": event.time or None, "what": event.what or None} for event in events]
        columns = {
            "time": st.column_config.TextColumn(_("Time"), help="9:03:20"),
            "what": st.column_config.TextColumn(_("What happened")),
        }
        if (edited := editor(f"log.{draft.id}", rows, columns, num_rows="dynamic")) != rows:
            drill.events = [Event(time=row["time"] or "", what=row["what"] or "") for row in edited]
        with st.expander(_("Paste or bring a log"), expanded=not drill.events):
            with st.form("paste-log", clear_on_submit=True, border=False):
                pasted = st.text_area(_("One event a line"), placeholder=_("such as: 9:00:00 alarm, 9:03:20 all out"))
                if st.form_submit_button(_("Add to the log")):
                    drill.add_events(read_log(pasted.splitlines()))
                    st.rerun()
            uploader(
                _("A log as Excel or CSV"),
                "log",
                lambda brought: drill.add_events(read_log_file(brought[0][1])),
                megabytes=5,
            )
    moments, spans, problems = drill.log(model)
    with right:
        text.notices(problems)
        if not moments:
            text.say(_("Type each event's clock time. The timed indicators are worked out from them."))
            return
        _timeline(moments, spans)
        _spans(drill, model, moments, spans)


def _timeline(moments: list[Moment], spans: list[Interval]) -> None:
    def at(moment: Moment) -> str:
        return str(pd.Timestamp(2000, 1, 1) + pd.Timedelta(seconds=moment.seconds))

    traces = [
        charts.line(
            map(at, moments),
            range(len(moments)),
            mode="markers",
            hoverinfo="x",
            marker={"size": 10, "color": charts.BLUE},
        )
    ]
    for row, span in enumerate(spans, start=len(moments)):
        traces.append(
            charts.line(
                [at(span.start), at(span.end)], [row, row], line={"width": 12, "color": charts.ORANGE}, hoverinfo="x"
            )
        )
    names = [
        *(moment.what for moment in moments),
        *(f"{span.indicator.name} {span.end.since(span.start)}" for span in spans),
    ]
    y = charts.axis(autorange="reversed", zeroline=False, **charts.names(names))
    charts.chart(traces, charts.axis(tickformat="%H:%M:%S"), y, height=80 + 26 * len(names))


def _spans(drill: Drill, model: DrillModel, moments: list[Moment], spans: list[Interval]) -> None:
    """The two events of each timed indicator, which the planner may choose."""
    found = {span.indicator.name: (span.start.what, span.end.what) for span in spans}
    ends = {
        one.name: drill.spans.get(one.name, found.get(one.name, ("", "")))
        for one in model.indicators
        if one.is_time and one.unit
    }
    options = list(dict.fromkeys(moment.what for moment in moments))
    columns = {
        "name": st.column_config.TextColumn(_("Indicator")),
        "start": st.column_config.SelectboxColumn(_("From the event"), options=options),
        "end": st.column_config.SelectboxColumn(_("To the event"), options=options),
    }
    rows = [{"name": name, "start": start or None, "end": end or None} for name, (start, end) in ends.items()]
    if not rows:
        return
    edited = editor("spans", rows, columns, disabled=["name"])
    text.hint(_("The log counts as one more evaluator for the indicators that it times."))
    if changed := {row["name"]: (row["start"] or "", row["end"] or "") for row in edited if row not in rows}:
        drill.spans |= changed
        st.rerun()
