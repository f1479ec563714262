"""A small table that the user edits. Its rows are a field of their work."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from dashboard import session

Row = dict[str, Any]
_TYPES = {"number": "float", "checkbox": "boolean", "date": "datetime64[s]"}


@dataclass
class _Editing:
    """Streamlit's editor holds changes to a ``base``, so rows that changed elsewhere need a new editor."""

    base: pd.DataFrame
    rows: list[Row]
    view: tuple[str, str]
    number: int


def editor(key: str, rows: Sequence[Row], columns: Mapping[str, Any], **options: Any) -> list[Row]:
    """The rows as the user has edited them; put the result back into the work.

    ``columns`` are Streamlit's column configurations, and None for a hidden one. A cell is JSON: a blank is None,
    and a date is ISO text.
    """
    tab = session.tab()
    tab.run.has_editor = True
    name, view = f"editor.{key}", (tab.page, tab.language)
    editing: _Editing | None = tab.views.get(name)
    if (
        not editing
        or (editing.rows, editing.view) != (rows, view)
        or f"{name}.{editing.number}" not in st.session_state
    ):
        types = {c: _TYPES.get(config and config["type_config"]["type"], "str") for c, config in columns.items()}
        base = pd.DataFrame(list(rows), columns=list(columns), dtype=object).astype(types)
        editing = tab.views[name] = _Editing(base, list(rows), view, editing.number + 1 if editing else 0)
    edited = st.data_editor(
        editing.base, key=f"{name}.{editing.number}", column_config=columns, hide_index=True, placeholder="", **options
    )
    editing.rows = [{column: _plain(cell) for column, cell in row.items()} for row in edited.to_dict("records")]
    return [dict(row) for row in editing.rows]


def _plain(cell: Any) -> Any:
    if pd.isna(cell):
        return None
    return str(cell)[:10] if isinstance(cell, dt.date) else cell
