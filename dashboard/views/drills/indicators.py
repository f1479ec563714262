"""Editable tables of indicators."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.widgets import forms
from pipelines.drills.indicators import Indicator, indicators_table, read_indicators
from pipelines.i18n import _


def _columns() -> dict[str, Any]:
    config = st.column_config
    directions: dict[object, str] = {"high": _("higher"), "low": _("lower")}
    return {
        "use": config.CheckboxColumn(_("Use")),
        "indicator": config.TextColumn(_("Indicator")),
        "unit": config.TextColumn(_("Unit")),
        "better": config.SelectboxColumn(_("Better is"), options=["high", "low"], format_func=directions.__getitem__),
        "confirmed": config.CheckboxColumn(_("Confirmed")),
        "controllable": config.CheckboxColumn(_("Controllable"), default=True),
        "standard": config.NumberColumn(_("Standard")),
        "limit": config.NumberColumn(_("Limit (no points)")),
        "weight": config.NumberColumn(_("Weight"), min_value=0, default=10),
        "cuts": config.TextColumn(
            _("Official cut points"), help=_("Such as 5; 10. ID3 then uses these instead of K-Means.")
        ),
        "order": config.TextColumn(_("Order of answers"), help=_("From low to high, with semicolons between.")),
    }


def _table(indicators: Sequence[Indicator]) -> pd.DataFrame:
    return (
        indicators_table(indicators)
        .assign(
            better=[indicator.better for indicator in indicators],
            confirmed=[indicator.confirmed for indicator in indicators],
            controllable=[indicator.controllable for indicator in indicators],
        )
        .astype({"standard": float, "limit": float, "weight": float})
    )


def _read(table: pd.DataFrame) -> list[Indicator]:
    return read_indicators(table.set_axis(range(1, len(table) + 1)))


def learned_editor(key: str, proposed: Sequence[Indicator]) -> tuple[list[Indicator], list[str]]:
    """The indicators of a history as the planner confirms them, and the columns to leave out."""
    shown = ["use", "indicator", "unit", "better", "confirmed", "controllable", "standard", "cuts", "order"]
    table = forms.editor(
        key, _table(proposed).assign(use=True)[shown], column_config=_columns(), disabled=["indicator"]
    )
    table = table.assign(**{name: table[name].where(table["confirmed"]) for name in ("better", "order")})
    return _read(table[table["use"]]), table.loc[~table["use"], "indicator"].tolist()


def standards_editor(key: str, start: Sequence[Indicator]) -> list[Indicator]:
    """The planner's own standards and weights."""
    shown = ["indicator", "unit", "better", "controllable", "standard", "limit", "weight"]
    return _read(forms.editor(key, _table(start)[shown], column_config=_columns(), num_rows="dynamic"))
