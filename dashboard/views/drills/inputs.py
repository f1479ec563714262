"""What the drill pages ask for: past drills, new drills and the model."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from dashboard import navigation, session
from dashboard.widgets import files, models, text
from pipelines.drills.model import DrillModel
from pipelines.drills.sample import drill_template, sample_drills, sample_observations
from pipelines.drills.standards import EXAMPLES, example, from_standards
from pipelines.i18n import Message, _
from pipelines.office import models as versions
from pipelines.office.drills.evaluations import DrillDraft
from pipelines.office.drills.work import DrillWork
from pipelines.tables.write import to_bytes

_FORM = "drill form"


def work() -> DrillWork:
    """The user's work on this job."""
    return session.work(DrillWork)


def form() -> DrillDraft:
    """The drill on this tab's screen. It stays there, and is the one that is saved, when another tab moves on."""
    own, views = work(), session.tab().views
    last_work, shown = views.get(_FORM, (None, None))
    if last_work is own and shown.id != own.form.id:
        own.open(shown)
    views[_FORM] = (own, own.form)
    return own.form


def change_form(change: Callable[..., object], *arguments: object) -> None:
    """Call one of the work's methods that put another drill on the form, and show that one in this tab."""
    form()
    change(*arguments)
    del session.tab().views[_FORM]
    form()


HISTORY = files.Offer(
    DrillWork,
    "history",
    Message(
        "Bring past drills: one a row, with its indicators and the grade that experts gave it. Thirty is a good start."
    ),
    Message("Simulated earthquake drills (none took place)"),
    lambda: to_bytes(sample_drills(), "csv"),
    drill_template,
    prepare=lambda: setattr(work(), "way", "history"),
)


def practice_model() -> DrillModel:
    """Go to the practice desk, and give its model: the fire example, unless another is in use there."""
    session.practise()
    if model := session.desk().model_in_use(DrillModel):
        return model
    model = from_standards(example("fire"))
    versions.adopt(session.office(), model, _("Example: {name}", name=EXAMPLES["fire"]))
    return model


def new_drills(model: DrillModel | None) -> files.Offer:
    """The offer of a file to grade, whose template has the model's own columns."""
    offer = files.Offer(
        DrillWork,
        "new_drills",
        Message("Bring the drills to grade: one a row, with the model's indicators."),
        Message("Simulated new drills"),
        lambda: to_bytes(sample_observations(practice_model()), "csv"),
        drill_template,
    )
    if model is None:
        return offer
    groups = [model.document.group_by.name] if model.document.group_by else []
    columns = dict.fromkeys([_("Drill"), _("Date"), _("Unit"), _("Plan"), _("Place"), *groups, *model.specs])
    return replace(offer, template=lambda: pd.DataFrame(columns=list(columns)))


def model_in_use() -> DrillModel | None:
    """The model to grade with."""
    model = models.model_in_use(DrillModel)
    if model is None:
        text.say(_("Set up grading first, or choose a saved model."))
        navigation.button_to("drill-model", primary=False)
    return model
