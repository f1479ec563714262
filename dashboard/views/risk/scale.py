"""Type in the office's own scale, or import it, and see at once what is wrong with it."""

from functools import partial

import streamlit as st

from dashboard import deployment, navigation, session
from dashboard.views.risk import shapes
from dashboard.widgets import fields, text
from dashboard.widgets.downloads import download
from dashboard.widgets.editor import editor
from dashboard.widgets.uploader import uploader
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.office import models as versions
from pipelines.office.risk.drafts import Rows, ScaleDraft
from pipelines.office.risk.work import RiskWork
from pipelines.reports.risk import printed_model
from pipelines.risk.model import RiskModel
from pipelines.risk.rules.levels import MOST_LEVELS, level_title
from pipelines.risk.scale import example_scale, lines_frame, lines_of, read_lines, scale_notices, scale_table
from pipelines.tables import ReadOptions
from pipelines.tables.write import to_bytes


def editor_page(work: RiskWork) -> None:
    """Draw the page."""
    st.title(_("The office's own scale"))
    draft, headline = work.scale, st.container()
    _sources(work)
    left, right = st.columns([5, 2], gap="large")
    with left:
        columns = {
            "item": st.column_config.TextColumn(_("Item (the roster's column)")),
            "answer": st.column_config.TextColumn(_("Answer or range")),
            "points": st.column_config.TextColumn(_("Points"), width="small"),
            "level": st.column_config.TextColumn(_("Sets at least the level")),
        }
        draft.lines = editor("scale lines", draft.lines, columns, num_rows="dynamic", height=390)
        text.hint(
            _(
                "One line for each answer: a word, or a range such as <25, 25-44 or 45以上. Both ends of a range "
                "count. A blank item repeats the one above. You can paste from Excel."
            )
        )
    with right:
        st.text_input(_("Name of the scale"), max_chars=60, **fields.bind(draft, "title"))
        levels_form(draft.levels)
        text.hint(_("A total that equals a cut-off gets the higher level."))
    with headline:
        model = _checked(draft)
    with right:
        _offer(work, model)
    if model:
        with st.expander(_("As it will be printed")):
            shapes.card(model)


def levels_form(rows: Rows, *, by_total: bool = True) -> None:
    """Level names from the lowest, and the total or percentage from which each starts."""
    for place, row in enumerate(rows):
        name, start = st.columns(2)
        title = _("Level {number}", number=place + 1) if place else _("Lowest level")
        binding = fields.bound(f"level.{place}", level_title(row["name"] or ""), partial(row.__setitem__, "name"))
        name.text_input(title, max_chars=20, **binding)
        if place:
            title = _("Level {number} from", number=place + 1) + ("" if by_total else " (%)")
            binding = fields.bind(row, "start", scope=f"level.{place}")
            start.number_input(title, value=None, step=1.0, format="%g", **binding)
    with st.container(horizontal=True):
        more = {"name": "", "start": None}
        st.button(_("Add a level"), on_click=rows.append, args=(more,), disabled=len(rows) >= MOST_LEVELS)
        st.button(_("One fewer"), on_click=rows.__delitem__, args=(-1,), disabled=len(rows) <= 2)


def _sources(work: RiskWork) -> None:
    def take(brought: list[tuple[str, bytes]]) -> None:
        lines = read_lines(scale_table(brought, ReadOptions(limits=deployment.limits())))
        session.leave_practice()
        own = session.work(RiskWork)
        own.starts_from_scale = True
        own.scale.take(lines)
        own.scale.title = own.scale.title or brought[0][0].rpartition(".")[0]

    lines = [] if work.scale.is_empty else work.scale.typed
    with st.container(horizontal=True):
        with st.popover(_("Import from Excel"), icon=":material/upload:", key=f"import-{len(lines)}"):
            label = _("A table with the columns 项目, 选项, 分值 and optionally 直接定级. It replaces the lines below.")
            uploader(label, "scale", take, megabytes=deployment.limits().megabytes)
        if not lines and st.button(_("Start from our example (unvalidated)"), icon=":material/science:"):
            work.scale = ScaleDraft.of(example_scale())
            st.rerun()
        download(
            _("Download XLSX") if lines else _("Template"),
            _("scale") + ".xlsx",
            lambda _watch: to_bytes(lines_frame(lines or lines_of(example_scale())[:7]), "xlsx"),
        )
        st.space("stretch")
        if st.button(_("Back"), icon=":material/arrow_back:", help=_("What you have typed stays.")):
            work.starts_from_scale = False
            st.rerun()


def _checked(draft: ScaleDraft) -> RiskModel | None:
    if draft.is_empty:
        text.answer(_("Type the scale's lines, or import them. Then say where each level starts."))
        return None
    try:
        model = draft.cached("model", lambda: draft.model(_base(draft)), draft.model_dump())
    except UserError as problem:
        text.notices([problem])
        return None
    assert model.scale
    least, most = model.scale.extent
    values = {"items": len(model.scale.items), "least": least, "most": most, "levels": model.levels_text}
    text.answer(_("{items} items, with totals from {least:g} to {most:g}. {levels}.", **values))
    text.notices([*scale_notices(model), *model.warnings()])
    return model


def _base(draft: ScaleDraft) -> RiskModel:
    is_saved = draft.base and versions.has(session.office(), draft.base)
    return session.desk().model(RiskModel, draft.base) if draft.base and is_saved else example_scale()


def _offer(work: RiskWork, model: RiskModel | None) -> None:
    office = session.office()
    may_use = office.may("supervise")
    title = _("Use this scale") if may_use else _("Save it for a supervisor to choose")
    with st.container(horizontal=True):
        is_chosen = fields.action(title, "use-scale", type="primary", disabled=work.scale.is_empty)
        if model:
            download(_("Print version"), _("scale") + ".docx", lambda _watch: printed_model(model))
    if is_chosen and model is None:
        text.error(_("Put right what the notice at the top says, and then try again."))
    elif is_chosen and model:
        (versions.adopt if may_use else versions.keep)(office, model, work.scale.title or _("The office's own scale"))
        work.scale.base, work.starts_from_scale = model.version, False
        navigation.go("caseload" if may_use else "start")
