"""Make and restore a backup."""

import datetime as dt
import io

import streamlit as st

from dashboard import session
from dashboard.views.records import password
from dashboard.widgets import fields, text
from dashboard.widgets.downloads import download
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.office import safekeeping
from pipelines.office.store.keys import no_password
from pipelines.progress import Watcher


def show() -> None:
    """Backups beside the workspace's password."""
    text.say(_("The workspace is one file on this computer: {path}", path=safekeeping.on_disk(session.office()).path))
    making, restoring, protecting = st.columns(3, border=True)
    with making, text.problems():
        _back_up()
    with restoring, text.problems():
        _restore()
    with protecting, text.problems():
        password.show()


def _back_up() -> None:
    office = session.office()
    st.subheader(_("Make a backup"))
    encrypted, typed = st.checkbox(_("Encrypt the backup"), True), None
    if not encrypted:
        text.hint(_("Anyone who finds this file can read every record. Store it as you would a paper file."))
    elif office.workspace.key:
        text.hint(_("It opens with the workspace's password of today, or with the recovery key."))
    else:
        typed = password.new_password(_("A password for the backup"), "backup")

    def make(_watch: Watcher) -> bytes:
        file = io.BytesIO()
        safekeeping.back_up(office, file, encrypted=encrypted, password=typed() if typed else None)
        return file.getvalue()

    download(_("Download a backup"), f"mingjian-{dt.date.today()}.backup", make, primary=True)


def _restore() -> None:
    st.subheader(_("Restore a backup"))
    text.hint(_("What is missing here is added. Nothing is replaced, and the models in use stay."))
    file = st.file_uploader(_("A backup from any release"), key="backup-file")
    typed = st.text_input(_("The backup's password, if it has one"), type="password", key="restore-password")
    if fields.action(_("Restore"), "restore", disabled=file is None) and file:
        if not file.size:
            raise UserError("The file is empty. Save or export it again.")
        with text.working(_("Restoring…")):
            file.seek(0)
            added = safekeeping.restore(session.office(), file, lambda: typed or no_password())
        st.success(_("Items restored: {count:,}", count=added))
