"""The model versions and the files that the workspace holds."""

import pandas as pd
import streamlit as st

from dashboard import navigation, session
from dashboard.views.records import ticks
from dashboard.widgets import text
from dashboard.widgets.downloads import download
from dashboard.widgets.models import title_of
from pipelines.i18n import _, join
from pipelines.office import files, models
from pipelines.storage.jobs import JOBS


def show() -> None:
    """Both lists."""
    office = session.office()
    versions, kept = models.versions(office), files.kept_files(office)
    if not versions and not kept:
        text.say(_("Models appear here when you train or save them. A roster appears only if you ask to keep it."))
        navigation.button_to("home")
    if versions:
        _models(versions)
    if kept:
        _files(kept)


def _models(versions: list[models.ModelVersion]) -> None:
    office = session.office()
    used = {models.in_use(office, job) for job in JOBS}
    rows = [
        {
            _("Model"): join(saved.names) or _("Unnamed"),
            _("Job"): str(JOBS[saved.job]),
            _("Version"): saved.version,
            _("Saved"): saved.saved_at[:16],
            _("In use"): "✓" if saved.version in used else "",
        }
        for saved in versions
    ]
    chosen = [versions[i] for i in ticks.ticked(pd.DataFrame(rows), [saved.version for saved in versions])]
    ids = [saved.version for saved in chosen]
    with st.container(horizontal=True):
        for saved in chosen[: len(chosen) == 1]:
            name = f"{next(iter(saved.names), saved.job)}.mingjian"
            download(_("Model file"), name, lambda _watch: models.model_file(office, ids[0]))
            if office.may("supervise") and st.button(_("Use this model"), disabled=saved.version in used):
                models.use(office, saved.job, saved.version)
                st.rerun()
        if office.may("supervise"):
            ticks.confirm_deletion(_("Delete"), ids, lambda: map(title_of, chosen), lambda: models.delete(office, ids))


def _files(kept: list[files.KeptFile]) -> None:
    office = session.office()
    rows = [{_("Whole file"): f.name, _("Job"): str(JOBS[f.job]), _("Saved"): f.saved_at[:16]} for f in kept]
    chosen = [kept[i] for i in ticks.ticked(pd.DataFrame(rows), [file.id for file in kept])]
    ids = [file.id for file in chosen]
    with st.container(horizontal=True):
        if len(chosen) == 1:
            download(_("Download"), chosen[0].name, lambda _watch: files.read(office, ids[0]))
        going = [*(file.name for file in chosen), _("Any kept work in progress that uses them")]
        ticks.confirm_deletion(_("Delete files"), ids, lambda: going, lambda: files.delete(office, ids))
