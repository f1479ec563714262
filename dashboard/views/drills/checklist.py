"""Standards: begin from an example, the office's own sheet or saved standards, and edit them."""

from pathlib import PurePath
from typing import Any

import streamlit as st

from dashboard import deployment, navigation, session
from dashboard.views.drills import inputs
from dashboard.widgets import fields, text
from dashboard.widgets.downloads import download
from dashboard.widgets.editor import editor
from dashboard.widgets.models import title_of
from dashboard.widgets.uploader import uploader
from pipelines.drills.explaining import checklist_table
from pipelines.drills.model import DrillModel
from pipelines.drills.reading.checklist import indicators_table, read_checklists, read_indicators
from pipelines.drills.standards import EXAMPLES, example
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.office import models
from pipelines.office.drills.checklists import STANDARD_COLUMNS, Checklist
from pipelines.office.drills.work import DrillWork
from pipelines.office.store.rows import new_id
from pipelines.reports.drills.sheet import sheet_to_fill, sheet_to_print
from pipelines.tables import ReadOptions
from pipelines.tables.write import to_bytes


def columns(*names: str) -> dict[str, Any]:
    """How each field of an indicator is edited."""
    config, directions = st.column_config, {"high": _("higher"), "low": _("lower")}
    known = {
        "use": config.CheckboxColumn(_("Use")),
        "section": config.TextColumn(_("Section")),
        "indicator": config.TextColumn(_("Indicator")),
        "weight": config.TextColumn(_("Weight"), default="5"),
        "veto": config.CheckboxColumn(_("Veto"), help=_("Missing its standard gives the worst grade."), default=False),
        "order": config.TextColumn(_("Order of answers"), help=_("From low to high, with semicolons between.")),
        "standard": config.TextColumn(_("Standard")),
        "limit": config.TextColumn(_("Limit (no points)")),
        "unit": config.TextColumn(_("Measured in")),
        "better": config.SelectboxColumn(
            _("Better is"), options=list(directions), format_func=lambda way: directions[str(way)]
        ),
        "confirmed": config.CheckboxColumn(_("Confirmed")),
        "controllable": config.CheckboxColumn(_("Controllable"), default=True),
        "cuts": config.TextColumn(
            _("Official cut points"), help=_("Such as 5; 10. ID3 then uses these instead of K-Means.")
        ),
        "guide": config.TextColumn(_("What to look for")),
        "from_event": config.TextColumn(
            _("From the event"), help=_("A timed item runs between two events of the log.")
        ),
        "to_event": config.TextColumn(_("To the event")),
    }
    return {name: known[name] for name in names}


def blank_sheets(model: DrillModel) -> None:
    """Buttons for the evaluators' sheet."""
    download(_("Blank sheet to fill in"), _("Drill evaluation sheet") + ".xlsx", lambda _watch: sheet_to_fill(model))
    download(_("Blank sheet to print"), _("Drill evaluation sheet") + ".docx", lambda _watch: sheet_to_print(model))


def show() -> None:
    """Nothing is saved or put in use until a button says so."""
    work = inputs.work()
    own = work.checklists.get(work.open_checklist or "")
    if own is None:
        with st.container(border=True):
            text.say(_("Start from an example, from your office's own evaluation sheet, or from saved standards."))
            _sources(work)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            _("Name of the standards"),
            max_chars=80,
            help=_("Saved under the same name, they are a new version. Under another name, they are a copy."),
            **fields.bind(own, "name"),
        )
        with st.popover(_("Open other standards"), key=f"others-{work.open_checklist}"):
            _sources(work)
        with st.popover(_("Discard"), key=f"discard-{work.open_checklist}"):
            text.say(_("This drops the checklist that is open. Saved versions stay."))
            st.button(_("Discard the checklist"), on_click=work.discard_checklist)
    summary = st.container()
    own.rows = editor(
        f"checklist.{work.open_checklist}", own.rows, columns(*STANDARD_COLUMNS), num_rows="dynamic", height=460
    )
    text.hint(
        _(
            "Give a measured item a standard, which earns its weight, and a limit, which earns nothing. "
            "Give a ticked item its answers instead, from low to high. Points fall evenly between."
        )
    )
    with st.container(horizontal=True):
        st.text_input(_("Grades, best first"), **fields.bind(own, "grades"))
        for place, grade in enumerate(own.grade_names[:-1]):
            binding = fields.bind(own.marks, str(place), default=own.mark(place), scope="mark")
            st.number_input(
                text.escape(_("Pass mark for {grade}", grade=grade)), 1.0, 100.0, step=1.0, format="%g", **binding
            )
    with summary, text.problems():
        _offer(own, own.model())
        with st.expander(_("As it will be marked")):
            text.table(checklist_table(own.model()), height=480)


def _offer(own: Checklist, model: DrillModel) -> None:
    office, indicators, source = session.office(), model.indicators, inputs.work().open_checklist
    text.answer(
        _(
            "{items} items in {sections} sections, {vetoes} of them vetoes. Their weights add up to {weight:g}.",
            items=len(indicators),
            sections=len(model.sections) or 1,
            vetoes=sum(one.veto for one in indicators),
            weight=sum(one.full_points for one in indicators),
        )
    )
    if own.is_example:
        text.hint(
            _("The examples are made up and follow no official standard. Edit, add or delete rows to match your plan.")
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if models.in_use(office, "drills") == model.version:
            st.badge(_("In use"), icon=":material/check:", color="green")
            navigation.button_to("drill-grade")
        elif office.may("supervise") and fields.action(_("Use these standards"), f"use-{source}", type="primary"):
            models.adopt(office, model, own.name)
            navigation.go("drill-grade")
        if fields.action(_("Save this version"), f"keep-{source}", icon=":material/save:"):
            models.keep(office, model, own.name)
            st.toast(_("Saved."))
        blank_sheets(model)
        stem = own.name.strip() or _("drill model")
        with st.popover(_("Share"), icon=":material/download:"):
            download(
                _("Checklist as XLSX"), f"{stem}.xlsx", lambda _watch: to_bytes(indicators_table(indicators), "xlsx")
            )
            download(_("Model file"), f"{stem}.mingjian", lambda _watch: model.to_bytes())


def _sources(work: DrillWork) -> None:
    with st.container(horizontal=True):
        for key, name in EXAMPLES.items():
            if st.button(title := _("Example: {name}", name=name), key=f"example-{key}"):
                work.edit_checklist(key, Checklist.of(title, example(key), is_example=True))
                st.rerun()

    def take(brought: list[tuple[str, bytes]]) -> None:
        name, data = brought[0]
        tables = read_checklists(data, ReadOptions(limits=deployment.limits()))
        found = {tab: read_indicators(table) for tab, table in tables.items()}
        session.leave_practice()
        for tab, indicators in reversed(found.items()):
            inputs.work().edit_checklist(
                new_id(), Checklist.of(tab if len(found) > 1 else PurePath(name).stem, indicators)
            )

    uploader(
        _("Your own evaluation sheet, as Excel or CSV"), "checklist", take, megabytes=deployment.limits().megabytes
    )
    titles = {
        key: _("Being edited: {name}", name=one.name)
        for key, one in work.checklists.items()
        if key != work.open_checklist
    }
    titles = {one.version: title_of(one) for one in models.versions(session.office(), "drills")} | titles
    if not titles:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"), text.problems():
        binding = fields.view("saved standards", default=next(iter(titles)), among=titles)
        chosen = st.selectbox(_("Saved standards"), titles, format_func=titles.__getitem__, **binding)
        if st.button(_("Edit or copy")):
            work.edit_checklist(chosen, work.checklists.get(chosen) or _saved(chosen))
            st.rerun()


def _saved(version: str) -> Checklist:
    model = session.desk().model(DrillModel, version)
    if model.document.general.rule.method != "standards":
        raise UserError("This model was learned from past drills, so it has no checklist to edit.")
    names = next(one.names for one in models.versions(session.office(), "drills") if one.version == version)
    return Checklist.of_model(names[0] if names else "", model)
