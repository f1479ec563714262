"""What the workspace holds: assessments and grades, actions, models and files, and its backup."""

import datetime as dt

import pandas as pd
import streamlit as st

from dashboard import deployment, navigation
from dashboard.widgets import charts, files, text
from dashboard.widgets.downloads import download, download_table
from pipelines.i18n import Message, _
from pipelines.reports.records import STATUSES, actions_table, entries_table
from pipelines.storage.jobs import JOBS, Job
from pipelines.storage.workspace import Workspace

_SHOWN = 200
_RAISED = {"risk": Message("to a higher level"), "drills": Message("to a better grade")}
_LOWERED = {"risk": Message("to a lower level"), "drills": Message("to a worse grade")}


def page() -> None:
    """Draw the page."""
    st.title(_("Records"))
    workspace = deployment.workspace()
    if workspace is None:
        text.say(_("A demo keeps no records. On your own computer, saved models, assessments and actions appear here."))
        navigation.button_to("home")
        return
    parts = {
        "risk": _("Assessments"),
        "drills": _("Drill grades"),
        "actions": _("Actions"),
        "stored": _("Models and files"),
        "backup": _("Backup"),
    }
    part = text.switch(_("Records"), "records-part", parts)
    if part == "risk" or part == "drills":
        _entries(workspace, "risk" if part == "risk" else "drills")
    else:
        {"actions": _actions, "stored": _stored, "backup": _backup}[part](workspace)


def _entries(workspace: Workspace, job: Job) -> None:
    counts = workspace.overrides(job)
    if not (total := sum(counts.values())):
        text.say(_("Nothing has been saved yet. Save an assessment or a grade, and it appears here."))
        navigation.button_to("person" if job == "risk" else "drill-grade")
        return
    text.answer(
        _(
            "{overridden:,} of {total:,} saved results were overridden: {raised:,} {up}, {lowered:,} {down}.",
            overridden=total - counts[0],
            total=total,
            raised=counts[1],
            up=_RAISED[job],
            lowered=counts[-1],
            down=_LOWERED[job],
        )
    )
    wanted = st.text_input(_("Search by name, reason, author or model version"), key=f"search-{job}")
    entries = workspace.entries(job, text=wanted, most=_SHOWN)
    if not entries:
        text.say(_("Nothing matches."))
        return
    text.hint(
        _(
            "At most the latest {count} are shown. Tick one to see its history, or any to delete them.",
            count=_SHOWN,
        )
    )
    ids = [entry.id for entry in entries]
    chosen = [entries[i] for i in _ticked(entries_table(entries), ids)]
    with st.container(horizontal=True):
        download_table(_("records"), lambda _form: entries_table(workspace.entries(job, text=wanted)), rows=total)
        _delete(workspace, [entry.id for entry in chosen])
    if len(chosen) == 1:
        history = sorted(workspace.entries(job, subject=chosen[0].subject), key=lambda e: (e.day, e.saved_at))
        st.subheader(text.escape(_("History of {subject}", subject=chosen[0].subject)))
        text.table(entries_table(history[-_SHOWN:]))
        if len(scored := [entry for entry in history if entry.score is not None]) > 1:
            trace = charts.line((e.day for e in scored), (e.score for e in scored), mode="lines+markers")
            charts.chart([trace], charts.axis(), charts.axis(_("Score"), percent=job == "risk"), height=240)


def _ticked(frame: pd.DataFrame, ids: list[str]) -> list[int]:
    """Ticks belong to one exact list, so none can slip onto another row."""
    return st.dataframe(
        frame, hide_index=True, on_select="rerun", placeholder="", key=f"ticks-{hash(tuple(ids))}"
    ).selection.rows


def _delete(workspace: Workspace, ids: list[str]) -> None:
    with st.popover(_("Delete"), icon=":material/delete:", disabled=not ids, key=f"delete-{hash(tuple(ids))}"):
        text.say(
            _(
                "This removes the {count} ticked items from the workspace for good. Earlier backups still hold them.",
                count=len(ids),
            )
        )
        if st.button(_("Delete for good"), type="primary"):
            workspace.delete(ids)
            st.rerun()


def _actions(workspace: Workspace) -> None:
    actions = workspace.actions()
    if not actions:
        text.say(_("Improvement actions appear here when you save a drill's grade."))
        navigation.button_to("drill-grade")
        return
    unfinished = sum(action.status != "done" for _drill, action in actions)
    overdue = sum(action.is_overdue for _drill, action in actions)
    text.answer(
        _(
            "{overdue:,} of {unfinished:,} unfinished actions are overdue.",
            overdue=overdue,
            unfinished=unfinished,
        )
    )
    shown = actions[:_SHOWN]
    ticked = _ticked(actions_table(shown), [action.id + action.status for _drill, action in shown])
    with st.container(horizontal=True):
        for status, name in STATUSES.items():
            if st.button(_("Mark as: {status}", status=name), disabled=not ticked):
                for i in ticked:
                    workspace.set_status(shown[i][1].id, status)
                st.rerun()
        download_table(_("actions"), lambda _form: actions_table(actions), rows=len(actions))


def _stored(workspace: Workspace) -> None:
    items = [*workspace.models(), *workspace.files()]
    if not items:
        text.say(_("Models appear here when you train or save them. A roster appears only if you ask to keep it."))
        navigation.button_to("home")
        return
    rows = [
        {
            _("Name"): item.name or _("Last trained"),
            _("Kind"): _("Model") if item.version else _("Whole file"),
            _("Job"): str(JOBS[item.job]),
            _("Version"): item.version,
            _("Saved"): item.saved_at,
        }
        for item in items
    ]
    chosen = [items[i] for i in _ticked(pd.DataFrame(rows), [item.id for item in items])]
    with st.container(horizontal=True):
        if len(chosen) == 1:
            one = chosen[0]
            download(
                _("Download"),
                f"{one.name or one.job}.mingjian" if one.version else one.name,
                lambda: workspace.data(one.id),
            )
        _delete(workspace, [item.id for item in chosen])


def _backup(workspace: Workspace) -> None:
    text.say(_("The workspace is one file on this computer: {path}", path=workspace.path))
    text.hint(_("A backup holds personal data and is not encrypted. Store it as you would a paper file."))
    download(_("Download a backup"), f"mingjian-{dt.date.today()}.sqlite3", workspace.backup, primary=True)

    def restore(_name: str, data: bytes) -> None:
        st.session_state["restored"] = workspace.restore(data)

    files.upload(_("Restore a backup. What is missing here is added, and nothing is replaced."), "backup", restore)
    if "restored" in st.session_state:
        st.success(_("Items restored: {count:,}", count=st.session_state.pop("restored")))
