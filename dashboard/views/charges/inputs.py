"""Bring in a file of cases. Unlike a roster it may be JSON Lines, which is never read into a table."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import pandas as pd
import streamlit as st

from dashboard import deployment, state
from dashboard.widgets import text
from dashboard.widgets.downloads import download
from dashboard.widgets.files import upload
from pipelines.charges.cases import charge_columns, facts_column
from pipelines.charges.files import CaseFile, TableFile, open_cases
from pipelines.charges.samples import SAMPLE
from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.tables import ReadOptions
from pipelines.tables.write import to_bytes

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Brought:
    """A file in the session. What follows from it is kept under keys that start with ``prefix``."""

    name: str | Message
    data: bytes
    file: CaseFile
    options: ReadOptions
    slot: str
    token: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    @property
    def prefix(self) -> str:
        """The start of session keys that are dropped with this file."""
        return f"{self.slot}.{self.token}"

    def cached(self, name: str, inputs: object, make: Callable[[], T]) -> T:
        """A result that is worked out once for this file and these other inputs."""
        return state.cached(f"{self.prefix}.{name}", inputs, make)


def bring(slot: str, name: str | Message, data: bytes, options: ReadOptions | None = None) -> None:
    """Open a file in a slot. If it cannot be opened, what was there stays."""
    options = replace(options or ReadOptions(), limits=deployment.limits())
    st.session_state[f"unread-{slot}"] = (name, data)
    with text.working(_("Reading the file…")):
        file = open_cases(data, options)
        if not file.columns:
            raise UserError("The file is empty. Save or export it again.")
    state.forget((f"{slot}.", f"unread-{slot}"))
    state.begin()
    st.session_state[slot] = Brought(name, data, file, options, slot)


def case_file(slot: str, wanted: str, template: list[str]) -> Brought | None:
    """The slot's file under a bar for changing it, or an invitation to bring one."""
    brought: Brought | None = st.session_state.get(slot)
    if brought is None:
        with st.container(border=True):
            text.say(wanted)
            _sources(slot, template)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: **{text.escape(brought.name)}**", width="stretch")
        with st.popover(_("How it was read"), key=f"reading-{brought.token}"):
            _reading(brought)
        with st.popover(_("Use another file"), key=f"another-{brought.token}"):
            _sources(slot, template)
    return brought


def choose_facts(brought: Brought, *, disabled: bool = False) -> str | None:
    """The column of facts: the likeliest at first."""

    def likeliest() -> int | None:
        try:
            return brought.file.columns.index(facts_column(brought.file))
        except UserError:
            return None

    return st.selectbox(
        _("Column of facts"),
        brought.file.columns,
        brought.cached("likeliest_facts", None, likeliest),
        placeholder=_("Choose…"),
        disabled=disabled,
        **state.keep(f"{brought.prefix}.facts"),
    )


def choose_charges(brought: Brought, facts: str | None, *, disabled: bool = False) -> list[str]:
    """The columns of true charges: the likeliest at first."""

    def likeliest() -> list[str]:
        try:
            return charge_columns(brought.file, facts or "")
        except UserError:
            return []

    return st.multiselect(
        _("Column of true charges"),
        brought.file.columns,
        brought.cached("likeliest_charges", None, likeliest),
        placeholder=_("Choose…"),
        select_all=False,
        disabled=disabled,
        **state.keep(f"{brought.prefix}.charges"),
    )


def _sources(slot: str, template: list[str]) -> None:
    label = _(
        "Excel, CSV or CAIL JSON Lines (also .gz), up to {megabytes:,} MB", megabytes=deployment.limits().megabytes
    )
    upload(label, slot, lambda name, data: bring(slot, name, data))
    if unread := st.session_state.get(f"unread-{slot}"):
        with st.expander(_("Read it another way")):
            _options(slot, unread[0], unread[1], ReadOptions(), [], "unread")
    with st.container(horizontal=True):
        if st.button(_("Use the sample"), icon=":material/science:", key=f"sample-{slot}"):
            bring(slot, Message("Sample: 573 synthetic cases"), SAMPLE.read_bytes())
            st.rerun()
        blank = pd.DataFrame(columns=template)
        download(_("Blank template"), _("template") + ".xlsx", lambda: to_bytes(blank, "xlsx"))


def _reading(brought: Brought) -> None:
    file = brought.file
    sheets = file.table.origin.sheets if isinstance(file, TableFile) else []
    text.facts(file.origin())
    _options(brought.slot, brought.name, brought.data, brought.options, sheets, brought.token)


def _options(slot: str, name: str | Message, data: bytes, now: ReadOptions, sheets: list[str], key: str) -> None:
    def menu(label: str, choices: list[str], chosen: str | None) -> str | None:
        place = choices.index(chosen) if chosen in choices else None
        shown = {"\t": _("tab")}
        return st.selectbox(
            label, choices, place, lambda c: shown.get(c, c), placeholder=_("automatic"), disabled=not choices
        )

    with st.form(f"options-{slot}-{key}", border=False):
        options = ReadOptions(
            menu(_("Sheet"), sheets, now.sheet),
            menu(_("Encoding"), ["utf-8", "gb18030", "big5", "utf-16"], now.encoding),
            menu(_("Separator"), [",", "\t", ";", "|"], now.separator),
            st.number_input(
                _("Row of the header (0 if there is none)"), 0, 1000, now.header_row, placeholder=_("automatic")
            ),
        )
        if st.form_submit_button(_("Read again")):
            with text.problems():
                bring(slot, name, data, options)
                st.rerun()
