"""The drill pages' shared state: the history, and the model that was last set up."""

import streamlit as st

from dashboard import navigation
from dashboard.widgets import files, models, text
from pipelines.drills.model import DrillModel
from pipelines.drills.sample import drill_template, sample_drills
from pipelines.i18n import Message, _
from pipelines.tables import read_table
from pipelines.tables.write import to_bytes

MODEL = "drills.model"  # absent while the set-up page's inputs have no model
SOURCE = "drills.source"

HISTORY = files.Offer(
    "drills.history",
    "drills",
    Message(
        "Bring past drills: one a row, with its indicators and the grade that experts gave it. Thirty is a good start."
    ),
    Message("Simulated earthquake drills (none took place)"),
    lambda: to_bytes(sample_drills(), "csv"),
    drill_template,
    read_table,
)


def choose_model() -> DrillModel | None:
    """The model to grade with: the one just set up, a saved one, or a file."""
    made: DrillModel | None = st.session_state.get(MODEL)
    own = {f"made {made.version}": (_("Just set up"), made)} if made else {}
    model = models.choose_model("drills", DrillModel.load, own, saved_by_default=HISTORY.current() is None)
    if model is None:
        text.say(_("Set up grading first, or choose a saved model."))
        navigation.button_to("drill-model")
    return model
