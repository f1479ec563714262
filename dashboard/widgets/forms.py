"""A form for one row of a table. What is typed is text, and is read exactly as a file's cells are."""

from collections.abc import Mapping, MutableMapping, Sequence

import pandas as pd
import streamlit as st

from dashboard.widgets import fields
from dashboard.widgets.text import escape
from pipelines.i18n import _
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import label
from pipelines.tables.units import header_unit


def answers_form(
    specs: Sequence[ColumnSpec],
    typed: MutableMapping[str, str],
    scope: str,
    *,
    start: Mapping[str, str | None] | None = None,
    across: int = 2,
) -> pd.DataFrame:
    """A field for each column, showing what is in ``typed`` or else in ``start``. The result is one row of text."""
    answers = {}
    for place, spec in enumerate(specs):
        if place % across == 0:
            columns = st.columns(across, vertical_alignment="bottom")
        has_unit = spec.unit and not header_unit(spec.name)
        title = escape(f"{label(spec.name)} ({spec.unit})" if has_unit else label(spec.name))
        first = (start or {}).get(spec.name) or ""
        binding = fields.bind(typed, spec.name, default=first, scope=f"{scope}.{spec.kind}")
        with columns[place % across]:
            if spec.kind == "category":
                options = dict.fromkeys(["", *spec.categories, first, typed.get(spec.name, "")])
                answer = st.selectbox(title, options, format_func=lambda option: option or _("blank"), **binding)
            else:
                example = _("such as 1990-05-28") if spec.kind == "date" else _("blank")
                answer = st.text_input(title, placeholder=example, max_chars=200, **binding)
        answers[spec.name] = (answer or "").strip() or None
    return pd.DataFrame([answers], index=[1], dtype="str")
