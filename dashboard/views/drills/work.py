"""The drill pages' shared state: the history, and the model that was last set up."""

import streamlit as st

from dashboard import navigation
from dashboard.widgets import files, models, text
from pipelines.drills.model import DrillModel
from pipelines.drills.sample import drill_template, sample_drills
from pipelines.i18n import Message, _

MODEL = "drills.model"  # absent while the set-up page's inputs have no model
SOURCE = "drills.source"
TRAIN_AT_ONCE = "drills.train_at_once"


def use_sample() -> None:
    """Take the simulated drills, and train on them without another click."""
    files.put_sample(HISTORY.slot, Message("Simulated earthquake drills (none took place)"), sample_drills())
    st.session_state[TRAIN_AT_ONCE] = True


HISTORY = files.Offer(
    "drills.history",
    "drills",
    Message(
        "Bring past drills: one a row, with its indicators and the grade that experts gave it. Thirty is a good start."
    ),
    use_sample,
    drill_template,
)


def choose_model() -> DrillModel | None:
    """The model to grade with: the one just set up, a saved one, or a file."""
    made: DrillModel | None = st.session_state.get(MODEL)
    own = {f"made {made.version}": (_("Just set up"), made)} if made else {}
    model = models.choose_model("drills", DrillModel.load, own, saved_by_default=files.current(HISTORY.slot) is None)
    if model is None:
        text.say(_("Set up grading first, or choose a saved model."))
        navigation.button_to("drill-model")
    return model
