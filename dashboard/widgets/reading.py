"""How a file was read, and a form for reading it another way."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.widgets import text
from pipelines.i18n import _
from pipelines.office.work import Upload
from pipelines.tables import Table


def _separators() -> dict[str, str]:
    return {",": _("comma"), "\t": _("tab"), ";": _("semicolon"), "|": _("vertical bar"), " ": _("space")}


def how_it_was_read(table: Table | None) -> None:
    """A table's format, and the rows that were set aside."""
    if table is None:
        return
    origin = table.origin
    found = {_("Format"): origin.format.upper(), _("Sheet"): origin.sheet, _("Encoding"): origin.encoding}
    found[_("Separator")] = origin.separator and _separators().get(origin.separator, origin.separator)
    text.facts((heading, value) for heading, value in found.items() if value)
    if rows := [{_("Row"): r.row, _("Set aside as"): r.reason, _("Text"): r.text} for r in table.set_aside[:500]]:
        text.table(pd.DataFrame(rows), height=160)


def options_form(upload: Upload, sheets: list[str], put: Callable[[Upload], object]) -> None:
    """Hands ``put`` the same files with the options that the user chooses."""
    now = upload.options
    dates = {"day-first": _("day first"), "month-first": _("month first"), "year-first": _("year first")}
    encodings = {name: name.upper() for name in ("utf-8", "gb18030", "big5", "utf-16", "cp1252")}
    menus = {
        "encoding": (_("Encoding"), encodings),
        "separator": (_("Separator"), _separators()),
        "date_order": (_("Order of dates"), dates),
    }
    with st.form(f"options-{id(upload)}", border=False):
        columns = st.columns(2)
        chosen: dict[str, Any] = {
            option: columns[place % 2].selectbox(
                label,
                choices,
                index=list(choices).index(getattr(now, option)) if getattr(now, option) in choices else None,
                format_func=choices.__getitem__,
                placeholder=_("automatic"),
            )
            for place, (option, (label, choices)) in enumerate(menus.items())
        }
        chosen["header_row"] = columns[1].number_input(
            _("Row of the header (0 if there is none)"), 0, 1000, now.header_row, placeholder=_("automatic")
        )
        if len(sheets) > 1:
            known = [sheet for sheet in now.sheets if sheet in sheets]
            chosen["sheets"] = st.multiselect(_("Sheets"), sheets, known, placeholder=_("automatic"), select_all=False)
        chosen["skip_hidden_rows"] = st.checkbox(_("Leave out hidden rows"), now.skip_hidden_rows)
        if now.columns and not st.checkbox(text.escape(_("Use {column}", column=list(now.columns.values()))), True):
            chosen["columns"] = {}
        if st.form_submit_button(_("Read again")):
            with text.problems():
                put(upload.read_with(**chosen))
                st.rerun()
