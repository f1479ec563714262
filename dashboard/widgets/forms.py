"""Typing records in: a form for one, an editor for a small table, and a page of a long one."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.state import keep
from dashboard.widgets.text import escape
from pipelines.i18n import _
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import label
from pipelines.tables.units import header_unit

PAGE_ROWS = 50
_BLANK = ""


def answers_form(specs: Sequence[ColumnSpec], key: str, start: Mapping[str, Any], *, across: int = 2) -> pd.DataFrame:
    """A field for each column, starting from typed values. The result is one row of text, as from a file."""
    answers = {}
    for place, spec in enumerate(specs):
        if place % across == 0:
            columns = st.columns(across, vertical_alignment="bottom")
        with columns[place % across]:
            value = start.get(spec.name)
            answers[spec.name] = _field(spec, None if pd.isna(value) else value, f"{key}.{place}")
    return pd.DataFrame([answers], index=[1], dtype="str")


def _field(spec: ColumnSpec, value: Any, key: str) -> str | None:
    has_unit = spec.unit and not header_unit(spec.name)
    title = escape(f"{label(spec.name)} ({spec.unit})" if has_unit else label(spec.name))
    if spec.kind == "category":
        options = list(dict.fromkeys([*spec.categories, *([] if value is None else [value])]))
        options = [_BLANK, *options]
        chosen = st.selectbox(
            title, options, options.index(value or _BLANK), format_func=lambda o: o or _("blank"), **keep(key)
        )
        return chosen or None
    if spec.kind == "date":
        earliest, latest = dt.date(1800, 1, 1), dt.date(2200, 12, 31)
        date = st.date_input(title, value and value.date(), earliest, latest, format="YYYY-MM-DD", **keep(key))
        return None if date is None else str(date)
    # Starting from None gives the field a way back to blank.
    st.session_state.setdefault(key, None if value is None else float(value))
    number = st.number_input(
        title,
        value=None,
        step=0.05 if spec.is_fraction else 1.0,
        format="%g",
        placeholder=_("blank"),
        **keep(key),
    )
    return None if number is None else f"{number!r}{'%' if spec.unit == '%' else ''}"


def editor(key: str, start: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """A table editor whose edits outlive a page switch, which Streamlit's own do not."""
    widget = f"editor-{key}-{hash(str(options.get('column_config')))}"
    if widget not in st.session_state or f"{key}.base" not in st.session_state:
        st.session_state[f"{key}.base"] = st.session_state.get(key, start).reset_index(drop=True)
    edited = st.data_editor(st.session_state[f"{key}.base"], key=widget, hide_index=True, placeholder="", **options)
    st.session_state[key] = edited
    return edited


def page_of(rows: int, key: str) -> slice:
    """Which rows of a long list to send to the browser."""
    pages = -(-rows // PAGE_ROWS)
    number = st.pagination(pages, key=f"page-{key}-{rows}") if pages > 1 else 1
    return slice((number - 1) * PAGE_ROWS, number * PAGE_ROWS)
