"""Set up grading: write it down as a checklist of standards, or learn it from past drills."""

import streamlit as st

from dashboard import navigation, session
from dashboard.views.drills import checklist, inputs, learn
from dashboard.widgets import fields
from pipelines.i18n import _
from pipelines.office.drills.sample import add_sample_drills


def use_sample(then: str = "drill-grade") -> None:
    """Open a simulated drill on the practice desk, with a register behind it."""
    model = inputs.practice_model()
    inputs.change_form(inputs.work().open, add_sample_drills(session.office(), model))
    navigation.go(then)


def page() -> None:
    """Draw the page."""
    st.title(_("Set up grading"))
    ways = {"standards": _("From a checklist of standards"), "history": _("Learn from past drills")}
    if fields.choice(_("Set up grading"), ways, fields.bind(inputs.work(), "way")) == "standards":
        checklist.show()
    else:
        learn.show()
