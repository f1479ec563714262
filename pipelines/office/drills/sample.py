"""A simulated register for the practice desk. None of its drills took place."""

import datetime as dt

from pipelines.drills.drill import Drill
from pipelines.drills.model import DrillModel
from pipelines.drills.reading.events import Event
from pipelines.drills.reading.sheets import Sheet
from pipelines.drills.sample import sample_observations
from pipelines.i18n import _
from pipelines.office import records
from pipelines.office.access import Office
from pipelines.office.drills import evaluations
from pipelines.office.drills.evaluations import DrillDraft

_UNITS, _ROUNDS = 3, 3


def add_sample_drills(office: Office, model: DrillModel) -> DrillDraft:
    """Save a few units' past drills with actions, unless they are there, and give the next one, with three sheets."""
    rows = sample_observations(model, _UNITS * _ROUNDS + 2)[list(model.specs)].to_dict("records")
    today = dt.date.today()

    def drill(number: int, days_ago: int, answers: list[dict[str, str]]) -> DrillDraft:
        made = Drill(
            name=_("Simulated drill {number}", number=number + 1),
            unit=_("Simulated school {number}", number=number % _UNITS + 1),
            plan=_("Simulated plan"),
            date=today - dt.timedelta(days_ago),
            sheets=[Sheet(answers=one) for one in answers],
        )
        return DrillDraft(id=f"sample-{model.version}-{number}", drill=made)

    for number, row in enumerate(rows[:-2]):
        past = drill(number, 100 + 170 * (_ROUNDS - 1 - number // _UNITS) + 45 * (number % _UNITS), [row])
        if records.record(office, past.id) is None:
            past.plan_actions(past.drill.review(model))
            del past.actions[2:]
            for action in past.actions:
                action.owner, action.deadline = _("Safety officer"), (past.drill.date or today) + dt.timedelta(30)
                action.status = "done" if number < _UNITS * _ROUNDS - 2 else "open"
            evaluations.save(office, past, model)
    agreed, other = rows[-1], list(rows[-2].items())
    draft = drill(_UNITS * _ROUNDS, 0, [agreed, agreed | dict(other[1::9]), agreed | dict(other[6::9])])
    seconds = dict.fromkeys(model.events, 0)
    for one in (one for one in model.indicators if one.from_event and one.to_event):
        seconds[one.to_event] = seconds[one.from_event] + round(float(agreed[one.name]) * 60)
    start = dt.datetime.combine(today, dt.time(9))
    draft.drill.events = [
        Event(time=f"{start + dt.timedelta(seconds=at):%H:%M:%S}", what=what) for what, at in seconds.items()
    ]
    return draft
