"""Bring a table in: from an upload, a sample or the workspace. It then stays until another replaces it."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from dashboard import deployment, state
from dashboard.widgets import text
from dashboard.widgets.downloads import download
from pipelines.i18n import Message, _
from pipelines.storage.jobs import Job
from pipelines.tables import ReadOptions, Table, read_table
from pipelines.tables.write import to_bytes

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Loaded:
    """A table in the session under the key ``slot``. All that follows from it is kept under `key`."""

    slot: str
    name: str | Message
    data: bytes
    table: Table
    token: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    def key(self, name: str) -> str:
        """A session key that is dropped with this table."""
        return f"{self.slot}.{self.token}.{name}"

    def cached(self, name: str, make: Callable[[], T], inputs: object = None) -> T:
        """A result that is worked out once for this table and these other ``inputs``."""
        return state.cached(self.key(name), inputs, make)


def current(slot: str) -> Loaded | None:
    """The table in a slot."""
    return st.session_state.get(slot)


def put(
    slot: str,
    name: str | Message,
    data: bytes,
    table: Table | None = None,
    options: ReadOptions | None = None,
) -> Loaded:
    """Read a file into a slot. If it cannot be read, what was there stays."""
    if table is None:
        with text.working(_("Reading the file…")):
            table = read_table(data, replace(options or ReadOptions(), limits=deployment.limits()))
    state.forget((f"{slot}.", f"failed-{slot}"))
    state.begin()
    st.session_state[slot] = loaded = Loaded(slot, name, data, table)
    return loaded


def put_sample(slot: str, name: Message, frame: pd.DataFrame) -> Loaded:
    """Read a sample as any other file is read."""
    return put(slot, name, to_bytes(frame, "csv"))


def upload(label: str, key: str, take: Callable[[str, bytes], object], *, types: list[str] | None = None) -> None:
    """An uploader that hands a new file's name and bytes to ``take`` once, and empties if that succeeds."""
    round_key = f"round-{key}"
    file = st.file_uploader(label, types, key=f"upload-{key}-{st.session_state.get(round_key, 0)}")
    if file is not None:
        with text.problems():
            take(file.name, file.getvalue())
            st.session_state[round_key] = st.session_state.get(round_key, 0) + 1
            st.rerun()


@dataclass(frozen=True)
class Offer:
    """What a page asks for, and the sample and template that it offers instead."""

    slot: str
    job: Job
    wanted: Message
    use_sample: Callable[[], object]
    template: Callable[[], pd.DataFrame]


def table_input(offer: Offer) -> Loaded | None:
    """The slot's table under a bar for changing it, or, if there is none, an invitation to bring one."""
    loaded = current(offer.slot)
    if loaded is None:
        with st.container(border=True):
            text.say(offer.wanted)
            _sources(offer)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        size = _("{rows:,} rows and {columns:,} columns", rows=len(loaded.table), columns=len(loaded.table.columns))
        st.markdown(f":material/table: **{text.escape(loaded.name)}** · {text.escape(size)}", width="stretch")
        with st.popover(_("How it was read"), key=f"reading-{loaded.token}"):
            _reading(loaded, offer.job)
        with st.popover(_("Use another file"), key=f"another-{loaded.token}"):
            _sources(offer)
    return loaded


def _sources(offer: Offer) -> None:
    slot, limits = offer.slot, deployment.limits()
    label = _(
        "Excel, CSV, TXT or Parquet, up to {megabytes:,} MB and {rows:,} rows",
        megabytes=limits.megabytes,
        rows=limits.rows,
    )
    upload(label, slot, lambda name, data: _take(slot, name, data))
    if failed := st.session_state.get(f"failed-{slot}"):
        with st.expander(_("Read it another way")):
            _options_form(slot, failed[0], failed[1], ReadOptions(), [])
    with st.container(horizontal=True):
        if st.button(_("Use the sample"), icon=":material/science:", key=f"sample-{slot}"):
            offer.use_sample()
            st.rerun()
        download(_("Blank template"), _("template") + ".xlsx", lambda: to_bytes(offer.template(), "xlsx"))
    workspace = deployment.workspace()
    if workspace and (kept := {file.id: file for file in workspace.files(offer.job)}):
        chosen = st.selectbox(
            _("Or open a file kept in the workspace"),
            kept,
            index=None,
            format_func=lambda one: f"{kept[one].name} ({kept[one].saved_at})",
            placeholder=_("Choose…"),
            key=f"kept-{slot}-{getattr(current(slot), 'token', '')}",
        )
        if chosen:
            with text.problems():
                put(slot, kept[chosen].name, workspace.data(chosen))
                st.rerun()


def _take(slot: str, name: str, data: bytes) -> None:
    st.session_state[f"failed-{slot}"] = (name, data)
    put(slot, name, data)


def _reading(loaded: Loaded, job: Job) -> None:
    origin = loaded.table.origin
    found = {_("Format"): origin.format.upper(), _("Sheet"): origin.sheet, _("Encoding"): origin.encoding}
    found[_("Separator")] = origin.separator and _separators().get(origin.separator, origin.separator)
    text.facts((heading, value) for heading, value in found.items() if value)
    if aside := loaded.table.set_aside[:500]:
        rows = [{_("Row"): row.row, _("Set aside as"): row.reason, _("Text"): row.text} for row in aside]
        text.table(pd.DataFrame(rows), height=160)
    _options_form(loaded.slot, loaded.name, loaded.data, loaded.table.options, origin.sheets, loaded.token)
    if (workspace := deployment.workspace()) and st.button(
        _("Keep this file in the workspace"),
        key=f"keep-{loaded.slot}",
        help=_("Stores the whole file on this computer."),
    ):
        workspace.save_file(job, str(loaded.name), loaded.data)
        st.success(_("Saved."))


def _separators() -> dict[str, str]:
    return {",": _("comma"), "\t": _("tab"), ";": _("semicolon"), "|": _("vertical bar"), " ": _("space")}


def _options_form(
    slot: str, name: str | Message, data: bytes, now: ReadOptions, sheets: list[str], token: str = ""
) -> None:
    dates = {"day-first": _("day first"), "month-first": _("month first"), "year-first": _("year first")}
    encodings = {name: name.upper() for name in ("utf-8", "gb18030", "big5", "utf-16", "cp1252")}
    menus = {
        "sheet": (_("Sheet"), {sheet: sheet for sheet in sheets}),
        "encoding": (_("Encoding"), encodings),
        "separator": (_("Separator"), _separators()),
        "date_order": (_("Order of dates"), dates),
    }
    with st.form(f"options-{slot}-{token}", border=False):
        columns = st.columns(2)
        chosen: dict[str, Any] = {
            option: columns[place % 2].selectbox(
                label,
                choices,
                index=list(choices).index(getattr(now, option)) if getattr(now, option) in choices else None,
                format_func=choices.__getitem__,
                placeholder=_("automatic"),
                disabled=not choices,
            )
            for place, (option, (label, choices)) in enumerate(menus.items())
        }
        header_row = st.number_input(
            _("Row of the header (0 if there is none)"), 0, 1000, now.header_row, placeholder=_("automatic")
        )
        if st.form_submit_button(_("Read again")):
            with text.problems():
                put(slot, name, data, options=ReadOptions(header_row=header_row, **chosen))
                st.rerun()
