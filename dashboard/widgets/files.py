"""Bring files in: from an upload, a sample or the workspace. They stay in the work until others replace them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from dashboard import deployment, session
from dashboard.widgets import text
from dashboard.widgets.downloads import download
from dashboard.widgets.reading import how_it_was_read, options_form
from dashboard.widgets.uploader import uploader
from pipelines.errors import UserError
from pipelines.i18n import Message, _, join
from pipelines.office import files
from pipelines.office.work import File, Upload, Work
from pipelines.tables import ReadOptions, Table
from pipelines.tables.write import to_bytes

_TABLE_FORMATS = Message("Excel, CSV, TXT or Parquet")


@dataclass(frozen=True)
class Offer:
    """What a page asks for, the ``field`` of the ``work`` that holds it, and a sample and a template to offer.

    ``read`` refuses an upload that is of no use, and gives its table if it has one. ``prepare`` sets up whatever
    else the sample needs on the practice desk, such as a model.
    """

    work: type[Work]
    field: str
    wanted: Message
    sample_name: Message
    sample: Callable[[], bytes]
    template: Callable[[], pd.DataFrame]
    read: Callable[[Upload], Table | None] = lambda upload: upload.table
    formats: Message = _TABLE_FORMATS
    prepare: Callable[[], object] = lambda: None

    @property
    def key(self) -> str:
        """What tells its widgets from those of other offers."""
        return f"{self.work.job}.{self.field}"

    def current(self) -> Upload | None:
        """What has been brought."""
        return getattr(session.work(self.work), self.field)

    def put(self, upload: Upload) -> None:
        """Read an upload into the work: a sample on the practice desk, and anything else on the user's own.

        If it cannot be read, what was there stays.
        """
        tab = session.tab()
        try:
            with text.working(_("Reading the file…")):
                self.read(upload)
        except UserError:
            tab.views[f"unread.{self.key}"] = upload
            raise
        tab.views.pop(f"unread.{self.key}", None)
        tab.is_practising = upload.is_sample
        setattr(session.work(self.work), self.field, upload)

    def use_sample(self) -> None:
        """Read the sample as any other file is read."""
        self.put(Upload.of("sample", self.sample(), _options(), is_sample=True))
        with text.working(_("Preparing the sample…")):
            self.prepare()

    def title(self, upload: Upload) -> str:
        """What to call an upload."""
        return str(self.sample_name) if upload.is_sample else join(upload.names, most=3)


def _options() -> ReadOptions:
    return ReadOptions(limits=deployment.limits())


def file_input(offer: Offer) -> Upload | None:
    """What has been brought, under a bar for changing it; or, if nothing has, an invitation to bring it."""
    upload = offer.current()
    if upload is None:
        with st.container(border=True):
            text.say(offer.wanted)
            _sources(offer, None)
        return None
    with text.working(_("Reading the file…")):
        table = offer.read(upload)
    session.tab().run.choose_column = partial(_choose_column, offer, upload)
    with st.container(horizontal=True, vertical_alignment="center"):
        size = _("{rows:,} rows and {columns:,} columns", rows=len(table), columns=len(table.columns)) if table else ""
        title = f":material/table: **{text.escape(offer.title(upload))}**"
        st.markdown(f"{title} · {text.escape(size or 'JSON Lines')}", width="stretch")
        # A new key closes a popover once it has done its work.
        with st.popover(_("How it was read"), key=f"reading-{offer.key}-{id(upload)}"):
            how_it_was_read(table)
            options_form(upload, table.origin.sheets if table else [], offer.put)
        with st.popover(_("Use another file"), key=f"another-{offer.key}-{id(upload)}"):
            _sources(offer, upload)
    return upload


def _choose_column(offer: Offer, upload: Upload, wanted: str, candidates: list[str]) -> None:
    with st.container(horizontal=True):
        for candidate in candidates:
            if st.button(text.escape(_("Use {column}", column=candidate)), key=f"rival-{wanted}-{candidate}"):
                offer.put(upload.read_with(columns={**upload.options.columns, wanted: candidate}))
                st.rerun()


def _sources(offer: Offer, current: Upload | None) -> None:
    megabytes, start = deployment.limits().megabytes, Upload(files=(), options=_options())
    if current and not current.is_sample and st.checkbox(_("Add to what is open"), key=f"add-{offer.key}"):
        start = current

    def take(brought: list[tuple[str, bytes]]) -> None:
        offer.put(start.with_files([File(name=name, data=data) for name, data in brought]))

    label = _(
        "{formats}, up to {megabytes:,} MB. Several files become one table.", formats=offer.formats, megabytes=megabytes
    )
    uploader(label, offer.key, take, megabytes=megabytes, several=True)
    if unread := session.tab().views.get(f"unread.{offer.key}"):
        with st.expander(_("Read it another way")):
            options_form(unread, [], offer.put)
    with st.container(horizontal=True):
        if st.button(_("Use the sample"), icon=":material/science:", key=f"sample-{offer.key}"):
            offer.use_sample()
            st.rerun()
        download(
            _("Blank template"),
            _("template") + ".xlsx",
            lambda _watch: to_bytes(offer.template(), "xlsx"),
            key=offer.key,
        )
    own = session.tab().desks.own.office
    if kept := {file.id: file for file in files.kept_files(own, offer.work.job)}:
        chosen = st.selectbox(
            _("Or open a file kept in the workspace"),
            kept,
            index=None,
            format_func=lambda one: f"{kept[one].name} ({kept[one].saved_at[:16]})",
            placeholder=_("Choose…"),
            key=f"kept-{offer.key}-{id(current)}",
        )
        if chosen:
            with text.problems():
                take([(kept[chosen].name, files.read(own, chosen))])
                st.rerun()
