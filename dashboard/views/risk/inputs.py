"""What the risk pages ask for: the two rosters, the outcome's column and the model."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from dashboard import navigation, session
from dashboard.widgets import fields, files, models, text
from pipelines.i18n import Message, _, in_language
from pipelines.office import models as versions
from pipelines.office.risk import practice
from pipelines.office.risk.work import RiskWork
from pipelines.office.work import Upload
from pipelines.risk.model import RiskModel
from pipelines.risk.sample import TARGET, roster_template, sample_roster
from pipelines.tables.fields import label
from pipelines.tables.write import to_bytes


def work() -> RiskWork:
    """The user's work on this job."""
    return session.work(RiskWork)


def _use_sample_model() -> None:
    """The sample of new people needs a model, so the practice desk trains one if it has none."""
    desk, own = session.desk(), work()
    if versions.in_use(desk.office, "risk"):
        return
    if own.trained is None:
        own.roster = own.roster or Upload.of("sample", ROSTER.sample(), is_sample=True)
        own.train(desk)
    if own.training and own.training.wait() and (result := own.result()):
        versions.adopt(desk.office, result.model)


def with_template(offer: files.Offer, model: RiskModel | None, *columns: str) -> files.Offer:
    """An offer whose template has some columns, and then those that a model asks for."""
    if model is None:
        return offer
    with in_language("zh"):
        headers = list(dict.fromkeys(map(label, [*columns, *model.specs])))
    return replace(offer, template=lambda: pd.DataFrame(columns=headers, dtype="str"))


ROSTER = files.Offer(
    RiskWork,
    "roster",
    Message("Bring a roster of past cases: one person a row, with a column that says how each turned out."),
    Message("Synthetic sample roster (no real people)"),
    lambda: to_bytes(sample_roster(), "csv"),
    roster_template,
)
NEW_ROSTER = files.Offer(
    RiskWork,
    "new_roster",
    Message("Bring the roster to score. It needs the model's columns, in any order, and no outcome."),
    Message("Synthetic sample of new people"),
    lambda: to_bytes(sample_roster(340, seed=1).drop(columns=TARGET), "csv"),
    roster_template,
    prepare=_use_sample_model,
)
MONTHLY_ROSTER = files.Offer(
    RiskWork,
    "monthly",
    Message(
        "Bring this month's roster: one person a row, with their ID and the answers that the scale or model asks for."
    ),
    Message("Synthetic roster for this month"),
    lambda: to_bytes(practice.sample_month(3), "csv"),
    roster_template,
    prepare=lambda: practice.prepare(session.desk()),
)
LATER_OUTCOMES = files.Offer(
    RiskWork,
    "later",
    Message("Bring people's answers as they were when assessed, with a column that says how each turned out."),
    Message("Synthetic sample of later outcomes"),
    lambda: to_bytes(sample_roster(1200, seed=2), "csv"),
    roster_template,
    prepare=lambda: practice.prepare(session.desk()),
)


def choose_target() -> str | None:
    """Ask for the outcome's column."""
    own = work()
    names = own.columns("category", "number")
    binding = fields.bind(own.choices, "target", default=own.target, among=names)
    st.selectbox(_("Column with the outcome"), names, None, label, placeholder=_("Choose…"), **binding)
    return own.target


def model_in_use() -> RiskModel | None:
    """The model to score with."""
    model = models.model_in_use(RiskModel)
    if model is None:
        text.say(_("Enter the office's scale or train a model first, or choose a saved one."))
        navigation.button_to("start", primary=False)
    return model


def lead_to_scale(model: RiskModel) -> None:
    """A model that gives no levels is no dead end."""
    if not model.gives_levels and st.button(_("Use the office's own scale"), icon=":material/arrow_forward:"):
        work().starts_from_scale = True
        navigation.go("start")


def name_of(model: RiskModel) -> str:
    """A saved model's name, for a new version of it."""
    saved = versions.versions(session.office(), "risk")
    return next((one.names[0] for one in saved if one.version == model.version and one.names), "")
