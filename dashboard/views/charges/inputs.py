"""Bring in a file of cases. Unlike a roster it may be JSON Lines, which is never read into a table."""

import pandas as pd
import streamlit as st

from dashboard import state
from dashboard.widgets import files
from pipelines.charges.cases import charge_columns, facts_column
from pipelines.charges.files import CaseFile, open_cases
from pipelines.charges.samples import SAMPLE
from pipelines.errors import UserError
from pipelines.i18n import Message, _
from pipelines.tables import ReadOptions

Brought = files.Opened[CaseFile]


def case_file(slot: str, wanted: Message, template: list[str]) -> Brought | None:
    """The slot's file under a bar for changing it, or an invitation to bring one."""
    sample, formats = Message("Sample: 573 synthetic cases"), Message("Excel, CSV or CAIL JSON Lines (also .gz)")
    return files.file_input(
        files.Offer(
            slot, "charges", wanted, sample, SAMPLE.read_bytes, lambda: pd.DataFrame(columns=template), _open, formats
        )
    )


def _open(data: bytes, options: ReadOptions) -> CaseFile:
    file = open_cases(data, options)
    if not file.columns:
        raise UserError("The file is empty. Save or export it again.")
    return file


def choose_facts(brought: Brought, *, disabled: bool = False) -> str | None:
    """The column of facts: the likeliest at first."""

    def likeliest() -> int | None:
        try:
            return brought.content.columns.index(facts_column(brought.content))
        except UserError:
            return None

    return st.selectbox(
        _("Column of facts"),
        brought.content.columns,
        brought.cached("likeliest_facts", likeliest),
        placeholder=_("Choose…"),
        disabled=disabled,
        **state.keep(brought.key("facts")),
    )


def choose_charges(brought: Brought, facts: str | None, *, disabled: bool = False) -> list[str]:
    """The columns of true charges: the likeliest at first."""

    def likeliest() -> list[str]:
        try:
            return charge_columns(brought.content, facts or "")
        except UserError:
            return []

    return st.multiselect(
        _("Column of true charges"),
        brought.content.columns,
        brought.cached("likeliest_charges", likeliest),
        placeholder=_("Choose…"),
        select_all=False,
        disabled=disabled,
        **state.keep(brought.key("charges")),
    )
