"""The parts of the Records page that this user has."""

from functools import partial

import streamlit as st

from dashboard import deployment, session
from dashboard.views.records import actions, backup, listing, stored
from dashboard.widgets import fields, text
from pipelines.i18n import _


def page() -> None:
    """Draw the page."""
    st.title(_("Records"))
    office, parts = session.office(), {}
    if office.may("casework"):
        parts = {
            "risk": (_("Assessments"), partial(listing.show, "risk")),
            "drills": (_("Drill grades"), partial(listing.show, "drills")),
            "charges": (_("Cases"), partial(listing.show, "charges")),
            "actions": (_("Actions"), partial(actions.show)),
            "stored": (_("Models and files"), partial(stored.show)),
        }
    if office.may("administer") and office.workspace.folder:
        parts["backup"] = (_("Backup and password"), partial(backup.show))
    if deployment.is_demo():
        text.hint(_("A demo keeps no records: these last only while this page is open."))
    parts[fields.switch(_("Records"), "records", {name: title for name, (title, _show) in parts.items()})][1]()
