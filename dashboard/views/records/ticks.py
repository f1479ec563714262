"""A list whose rows can be ticked, and deleting what is ticked."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd
import streamlit as st

from dashboard.widgets import text
from pipelines.i18n import _
from pipelines.office.store.rows import id_of


def ticked(frame: pd.DataFrame, ids: Sequence[str], *, height: int | None = None) -> list[int]:
    """Ticks belong to one exact list, so none can slip onto another row."""
    key = f"ticks-{id_of(*ids)}"
    return st.dataframe(
        frame, hide_index=True, on_select="rerun", placeholder="", height=height or "auto", key=key
    ).selection.rows


def confirm_deletion(
    label: str, ids: Sequence[str], going: Callable[[], Iterable[object]], delete: Callable[[], object]
) -> None:
    """A button whose confirmation names everything that would go."""
    with st.popover(label, icon=":material/delete:", disabled=not ids, key=f"delete-{id_of(*ids)}"), text.problems():
        if not ids:
            return
        text.say(_("These will be removed from the workspace for good. Earlier backups still hold them."))
        text.bullets(going())
        if st.button(_("Delete for good"), type="primary", key=f"for-good-{id_of(*ids)}"):
            with text.working(_("Deleting…")):
                delete()
            st.rerun()
