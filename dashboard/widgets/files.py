"""Bring a file in: from an upload, a sample or the workspace. It then stays until another replaces it."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

import pandas as pd
import streamlit as st

from dashboard import deployment, state
from dashboard.widgets import text
from dashboard.widgets.downloads import download
from pipelines.i18n import Message, _
from pipelines.storage.jobs import Job
from pipelines.tables import ReadOptions, Table
from pipelines.tables.write import to_bytes

T = TypeVar("T")
C = TypeVar("C")
_TABLE_FORMATS = Message("Excel, CSV, TXT or Parquet")


@dataclass(frozen=True, eq=False)
class Opened(Generic[C]):
    """A file in the session under the key ``slot``. All that follows from it is kept under `key`."""

    slot: str
    name: str | Message
    data: bytes
    options: ReadOptions
    content: C
    token: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    @property
    def table(self: "Opened[Table]") -> Table:
        """The content, where it is a table."""
        return self.content

    def key(self, name: str) -> str:
        """A session key that is dropped with this file."""
        return f"{self.slot}.{self.token}.{name}"

    def cached(self, name: str, make: Callable[[], T], inputs: object = None) -> T:
        """A result that is worked out once for this file and these other ``inputs``."""
        return state.cached(self.key(name), inputs, make)

    def keep(self) -> None:
        """Take the slot, and drop whatever followed from the file that was there."""
        state.forget((f"{self.slot}.", f"failed-{self.slot}"))
        state.begin()
        st.session_state[self.slot] = self


Loaded = Opened[Table]


@dataclass(frozen=True)
class Offer(Generic[C]):
    """What a page asks for, how it is read, and the sample and template that it offers instead."""

    slot: str
    job: Job
    wanted: Message
    sample_name: Message
    sample: Callable[[], bytes]
    template: Callable[[], pd.DataFrame]
    read: Callable[[bytes, ReadOptions], C]
    formats: Message = _TABLE_FORMATS

    def current(self) -> Opened[C] | None:
        """The file in the slot."""
        return st.session_state.get(self.slot)

    def put(self, name: str | Message, data: bytes, options: ReadOptions | None = None) -> None:
        """Read a file into the slot. If it cannot be read, what was there stays."""
        options = replace(options or ReadOptions(), limits=deployment.limits())
        st.session_state[f"failed-{self.slot}"] = (name, data)
        with text.working(_("Reading the file…")):
            Opened(self.slot, name, data, options, self.read(data, options)).keep()

    def use_sample(self) -> None:
        """Read the sample as any other file is read."""
        self.put(self.sample_name, self.sample())


def upload(label: str, key: str, take: Callable[[str, bytes], object]) -> None:
    """An uploader that hands a new file's name and bytes to ``take`` once, and empties if that succeeds."""
    round_key = f"round-{key}"
    file = st.file_uploader(label, key=f"upload-{key}-{st.session_state.get(round_key, 0)}")
    if file is not None:
        with text.problems():
            take(file.name, file.getvalue())
            st.session_state[round_key] = st.session_state.get(round_key, 0) + 1
            st.rerun()


def file_input(offer: Offer[C]) -> Opened[C] | None:
    """The slot's file under a bar for changing it, or, if there is none, an invitation to bring one."""
    opened = offer.current()
    if opened is None:
        with st.container(border=True):
            text.say(offer.wanted)
            _sources(offer)
        return None
    table = opened.content if isinstance(opened.content, Table) else getattr(opened.content, "table", None)
    with st.container(horizontal=True, vertical_alignment="center"):
        size = (
            _("{rows:,} rows and {columns:,} columns", rows=len(table), columns=len(table.columns))
            if table
            else "JSON Lines"
        )
        st.markdown(f":material/table: **{text.escape(opened.name)}** · {text.escape(size)}", width="stretch")
        with st.popover(_("How it was read"), key=f"reading-{opened.token}"):
            _reading(offer, opened, table)
        with st.popover(_("Use another file"), key=f"another-{opened.token}"):
            _sources(offer)
    return opened


def _sources(offer: Offer[Any]) -> None:
    slot, workspace = offer.slot, deployment.workspace()
    upload(
        _("{formats}, up to {megabytes:,} MB", formats=offer.formats, megabytes=deployment.limits().megabytes),
        slot,
        offer.put,
    )
    if failed := st.session_state.get(f"failed-{slot}"):
        with st.expander(_("Read it another way")):
            _options_form(offer, failed[0], failed[1], ReadOptions(), [])
    with st.container(horizontal=True):
        if st.button(_("Use the sample"), icon=":material/science:", key=f"sample-{slot}"):
            offer.use_sample()
            st.rerun()
        download(_("Blank template"), _("template") + ".xlsx", lambda: to_bytes(offer.template(), "xlsx"))
    if workspace and (kept := {file.id: file for file in workspace.files(offer.job)}):
        chosen = st.selectbox(
            _("Or open a file kept in the workspace"),
            kept,
            index=None,
            format_func=lambda one: f"{kept[one].name} ({kept[one].saved_at})",
            placeholder=_("Choose…"),
            key=f"kept-{slot}-{getattr(offer.current(), 'token', '')}",
        )
        if chosen:
            with text.problems():
                offer.put(kept[chosen].name, workspace.data(chosen))
                st.rerun()


def _reading(offer: Offer[Any], opened: Opened[Any], table: Table | None) -> None:
    if table:
        origin = table.origin
        found = {_("Format"): origin.format.upper(), _("Sheet"): origin.sheet, _("Encoding"): origin.encoding}
        found[_("Separator")] = origin.separator and _separators().get(origin.separator, origin.separator)
        text.facts((heading, value) for heading, value in found.items() if value)
        if rows := [{_("Row"): r.row, _("Set aside as"): r.reason, _("Text"): r.text} for r in table.set_aside[:500]]:
            text.table(pd.DataFrame(rows), height=160)
    else:
        text.facts([(_("Encoding"), opened.content.encoding)])
    _options_form(offer, opened.name, opened.data, opened.options, table.origin.sheets if table else [], opened.token)
    if (workspace := deployment.workspace()) and st.button(
        _("Keep this file in the workspace"),
        key=f"keep-{offer.slot}",
        help=_("Stores the whole file on this computer."),
    ):
        workspace.save_file(offer.job, str(opened.name), opened.data)
        st.success(_("Saved."))


def _separators() -> dict[str, str]:
    return {",": _("comma"), "\t": _("tab"), ";": _("semicolon"), "|": _("vertical bar"), " ": _("space")}


def _options_form(
    offer: Offer[Any], name: str | Message, data: bytes, now: ReadOptions, sheets: list[str], token: str = ""
) -> None:
    dates = {"day-first": _("day first"), "month-first": _("month first"), "year-first": _("year first")}
    encodings = {name: name.upper() for name in ("utf-8", "gb18030", "big5", "utf-16", "cp1252")}
    menus = {
        "sheet": (_("Sheet"), {sheet: sheet for sheet in sheets}),
        "encoding": (_("Encoding"), encodings),
        "separator": (_("Separator"), _separators()),
        "date_order": (_("Order of dates"), dates),
    }
    with st.form(f"options-{offer.slot}-{token}", border=False):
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
                offer.put(name, data, ReadOptions(header_row=header_row, **chosen))
                st.rerun()
