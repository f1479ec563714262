"""The workspace's records as tables to read and export."""

from collections.abc import Iterable

import pandas as pd

from pipelines.i18n import Message, _
from pipelines.risk.rules.levels import LEVELS
from pipelines.storage.workspace import Action, Entry, Status

STATUSES: dict[Status, Message] = {
    "open": Message("not started"),
    "doing": Message("under way"),
    "done": Message("done"),
}


def entries_table(entries: Iterable[Entry]) -> pd.DataFrame:
    """One row for each saved assessment or grade."""

    def named(entry: Entry, result: str | None) -> str:
        return str(LEVELS.get(result or "", result or "")) if entry.job == "risk" else result or ""

    return pd.DataFrame(
        {
            _("Date"): entry.day,
            _("Name"): entry.subject,
            _("Model's result"): named(entry, entry.result),
            _("Score"): entry.score,
            _("Overridden to"): named(entry, entry.override),
            _("Reason"): entry.reason,
            _("By"): entry.author,
            _("Saved"): entry.saved_at,
            _("Version"): entry.model_version,
            _("Basis"): entry.basis.replace("\n", _("; ")),
        }
        for entry in entries
    )


def actions_table(actions: Iterable[tuple[str, Action]]) -> pd.DataFrame:
    """One row for each improvement action."""
    return pd.DataFrame(
        {
            _("Status"): _("overdue") if action.is_overdue else str(STATUSES[action.status]),
            _("Deadline"): action.deadline or "",
            _("Action"): action.action,
            _("Owner"): action.owner,
            _("Drill or plan"): drill,
        }
        for drill, action in actions
    )
