"""A made-up county to practise on: the example scale, and three monthly rosters of synthetic people."""

import datetime as dt

import numpy as np
import pandas as pd
from dateutil.relativedelta import relativedelta

from pipelines.i18n import _, in_language
from pipelines.office import models
from pipelines.office.desk import Desk
from pipelines.office.risk import caseload, monthly
from pipelines.office.risk.roster import Roster
from pipelines.office.work import Upload
from pipelines.risk.model import RiskModel
from pipelines.risk.sample import TARGET, sample_roster
from pipelines.risk.scale import example_scale
from pipelines.risk.scoring import score
from pipelines.tables.fields import label
from pipelines.tables.write import to_bytes

_UNITS = ("城关司法所", "东河司法所", "西岭司法所", "南湖司法所")


def sample_month(month: int, people: int = 320, *, units: tuple[str, ...] = _UNITS) -> pd.DataFrame:
    """The roster so many months on. Each month a few leave and arrive, lose or find work, and reoffend."""
    turnover = max(people // 25, 1)
    everyone, random = sample_roster(people + 36 * turnover, seed=3), np.random.default_rng(3)
    everyone.insert(2, "司法所", random.choice(units, len(everyone)))
    when = random.integers(1, 4, len(everyone))
    everyone.loc[when > month, TARGET] = "否"
    asked = ["NL", "WHCD", "HYZK", "PQZY"]
    everyone.loc[random.random(len(everyone)) > 0.25, asked] = everyone[asked].ffill()
    for _month in range(month):
        changes = random.random(len(everyone)) < 0.04
        everyone.loc[changes, "PQZY"] = np.where(everyone.loc[changes, "PQZY"] == "无业", "工人", "无业")
    with in_language("zh"):
        return everyone[month * turnover :][:people].rename(columns=label)


def prepare(desk: Desk) -> None:
    """Give an empty practice office the example scale and its last three months."""
    office = desk.office
    if not models.in_use(office, "risk"):
        models.adopt(office, example_scale(), _("Example scale"))
    model = desk.model_in_use(RiskModel)
    if caseload.months(office) or not (model and model.is_sample):
        return
    for month in range(3):
        upload = Upload.of("sample", to_bytes(sample_month(month), "csv"), is_sample=True)
        day = dt.date.today() + relativedelta(months=month - 3, day=1)
        monthly.bring(office, Roster.of(upload), score(model, upload.table.raw), day, with_outcomes=True)
