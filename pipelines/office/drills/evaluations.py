"""A drill's evaluation: as it is typed, as it is saved, and as it opens again."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from pipelines.drills.drill import Drill
from pipelines.drills.marking.findings import Finding
from pipelines.drills.model import DrillModel
from pipelines.drills.reading.sheets import Sheet
from pipelines.drills.review import Review
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.office import actions, records, units
from pipelines.office.access import Office
from pipelines.office.actions import Action, Status
from pipelines.office.decisions import Decision, DraftDecision
from pipelines.office.records import Record
from pipelines.office.store.rows import id_of, new_id
from pipelines.office.work import State


class PlannedAction(State):
    """One line of the planner's table of actions. It gets its ``id`` when saved, and keeps its progress."""

    id: str = ""
    problem: str = ""
    action: str = ""
    owner: str = ""
    deadline: dt.date | None = None
    status: Status = "open"

    @classmethod
    def of(cls, action: Action) -> PlannedAction:
        """A saved action as it stands."""
        return cls(**{name: getattr(action, name) for name in cls.model_fields})

    def is_about(self, finding: Finding) -> bool:
        """Whether its problem is this indicator's, which it is if it opens with the name."""
        name = finding.indicator.name
        return self.problem.startswith(name) and not self.problem[len(name) : len(name) + 1].isalnum()


@dataclass(frozen=True)
class Evaluation:
    """All that a report says. ``follow_up`` is what had become of earlier drills' actions when it was made."""

    model: DrillModel
    drill: Drill
    decision: Decision | None = None
    actions: tuple[PlannedAction, ...] = ()
    follow_up: tuple[PlannedAction, ...] = ()


class DrillDraft(State):
    """One drill while it is being evaluated. ``id`` is its record's, and ``model`` is set if it keeps its own.

    ``saved`` is a digest of it as last saved, and ``filed`` of its sheets as a file of many drills last gave them.
    """

    id: str = Field(default_factory=new_id)
    drill: Drill = Field(default_factory=lambda: Drill(date=dt.date.today(), sheets=[Sheet()]))
    decision: DraftDecision = Field(default_factory=DraftDecision)
    actions: list[PlannedAction] = Field(default_factory=list)
    is_expert: bool = False
    model: str | None = None
    saved: str = ""
    filed: str = ""

    @classmethod
    def of(cls, office: Office, record: Record) -> DrillDraft:
        """A saved drill, to be corrected under the model that graded it."""
        return cls(
            id=record.id,
            drill=Drill.model_validate(record.details["drill"]),
            decision=DraftDecision.of(record.decision),
            actions=list(map(PlannedAction.of, actions.actions(office, [record.id]))),
            is_expert=record.details.get("is_expert", False),
            filed=record.details.get("filed", ""),
        ).mark_saved(record.model)

    def plan_actions(self, found: Review) -> None:
        """Add a line, with its target, for each weakness that has none."""
        self.actions += unplanned(found, self.actions, self.drill)

    def evaluation(self, office: Office, model: DrillModel, found: Review) -> Evaluation:
        """What is on the screen, if the decision is complete."""
        decision = self.decision.decision(found.grade, model.document.grades[::-1], self.drill.evaluator)
        planned = tuple(one.model_copy() for one in self.actions if (one.problem + one.action).strip())
        earlier = tuple(map(PlannedAction.of, earlier_actions(office, self)))
        return Evaluation(model, self.drill.model_copy(deep=True), decision, planned, earlier)

    def mark_saved(self, model: str) -> DrillDraft:
        """Note that its record, under this model version, holds all that is here."""
        self.model = model
        self.saved = self._digest()
        return self

    @property
    def is_saved(self) -> bool:
        """Whether nothing has changed since then."""
        return self.saved == self._digest()

    def _digest(self) -> str:
        return id_of(self.model_dump_json(exclude={"saved", "filed"}))

    def seems_another(self, office: Office) -> bool:
        """Whether it was saved under another name, unit or date, so that saving again could overwrite a drill."""
        saved = records.record(office, self.id)
        if saved is None:
            return False
        before = Drill.model_validate(saved.details["drill"])
        return any(getattr(before, fact) != getattr(self.drill, fact) for fact in ("name", "unit", "date"))

    def as_another(self) -> DrillDraft:
        """The same entries as a drill of their own."""
        renewed = [one.model_copy(update={"id": "", "status": "open"}) for one in self.actions]
        return self.model_copy(update={"id": new_id(), "actions": renewed, "filed": ""}, deep=True)


def unplanned(found: Review, planned: Sequence[PlannedAction], drill: Drill) -> list[PlannedAction]:
    """A line for each weakness that has no action: the problem, with evaluators' notes, and its target."""
    targets = {
        change.name: change.text
        for change in (*(found.next_step.changes if found.next_step else ()), *found.to_standard)
    }
    lines = []
    for finding in (one for one in found.weaknesses if not any(action.is_about(one) for action in planned)):
        name = finding.indicator.name
        problem = _(
            "{name}: {value} (standard: {reference})", name=name, value=finding.value, reference=finding.reference
        )
        lines.append(
            PlannedAction(problem=_("; ").join([problem, *drill.notes_on(name)]), action=targets.get(name, ""))
        )
    return lines


def earlier_actions(office: Office, draft: DrillDraft) -> list[Action]:
    """The actions of the unit's last drill of the same plan, and any of its earlier ones that are not done."""
    drill, unit = draft.drill, units.resolve(office, [draft.drill.unit])[draft.drill.unit]
    if not (drill.unit or drill.plan or drill.name):
        return []
    same = "r.plan = ?" if drill.plan else "? = ''" if unit else "r.name = ?"
    earlier = records.select(
        office,
        f"r.job = 'drills' AND r.unit = ? AND r.id != ? AND r.day < ? AND {same}",
        (
            unit,
            draft.id,
            str(drill.date or dt.date.today()),
            drill.plan.strip() or ("" if unit else drill.name.strip()),
        ),
    )
    found = actions.actions(office, [record.id for record in earlier])
    return [action for action in found if action.record == earlier[-1].id or action.status != "done"]


def record_of(record_id: str, drill: Drill, found: Review, unit: str, **details: Any) -> Record:
    """A drill's record. Its details also hold what the register and a training need, so that they grade nothing."""
    return Record(
        id=record_id,
        job="drills",
        name=drill.name.strip() or " ".join(filter(None, (drill.unit, drill.plan.strip()))),
        unit=unit,
        plan=drill.plan.strip(),
        day=drill.date or dt.date.today(),
        model=found.model.version,
        result=found.grade,
        score=found.score,
        author=drill.evaluator,
        basis=found.basis,
        details={
            "drill": drill.model_dump(mode="json", exclude_defaults=True),
            "values": found.values,
            "sections": {section.name: round(section.share, 6) for section in found.sections},
            "weak": found.weak_names,
            **details,
        },
    )


def save(office: Office, draft: DrillDraft, model: DrillModel) -> None:
    """Save a drill with its decision and actions. Saving it again corrects the same record."""
    drill, found = draft.drill, draft.drill.review(model)
    if not drill.is_observed:
        raise UserError("Enter what was observed first.")
    for action in draft.actions:
        action.id = action.id or new_id()
    with office.writing():
        made = draft.evaluation(office, model, found)
        details = {
            "follow_up": [one.model_dump(mode="json") for one in made.follow_up],
            "is_expert": draft.is_expert,
            "typed_in": True,
            "filed": draft.filed,
        }
        unit = units.resolve(office, [drill.unit])[drill.unit]
        records.save(office, model, [record_of(draft.id, drill, found, unit, **details)])
        assert made.decision
        records.decide(office, draft.id, made.decision)
        actions.set_actions(office, draft.id, [Action(**dict(one)) for one in made.actions])
    draft.mark_saved(model.version)


def saved_evaluation(office: Office, record: Record, model: DrillModel) -> Evaluation:
    """A saved drill as it was made, with the decision that stands."""
    planned = tuple(map(PlannedAction.of, actions.actions(office, [record.id])))
    earlier = tuple(map(PlannedAction.model_validate, record.details.get("follow_up", ())))
    return Evaluation(model, Drill.model_validate(record.details["drill"]), record.decision, planned, earlier)
