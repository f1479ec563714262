"""The drill job's work in progress."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field, PrivateAttr

from pipelines.drills.grading import grade
from pipelines.drills.indicators import Indicator
from pipelines.drills.learning.history import likely_grade_column, usual_order
from pipelines.drills.model import DrillModel
from pipelines.office import models, records
from pipelines.office.access import Office
from pipelines.office.desk import Desk
from pipelines.office.drills.batch import GradedFile
from pipelines.office.drills.checklists import Checklist
from pipelines.office.drills.evaluations import DrillDraft
from pipelines.office.drills.learning import GRADE, ExpertGraded, TrainingChoices
from pipelines.office.store.rows import id_of
from pipelines.office.work import Upload, Work
from pipelines.progress import Watcher, part_of
from pipelines.tables.frames import as_categories
from pipelines.tables.write import to_bytes

if TYPE_CHECKING:
    from pipelines.drills.training import Settings, Study


@dataclass(frozen=True, eq=False)
class Trained:
    """A study, the history that it was made from, and its model by each choice of method."""

    history: Upload
    study: Study
    models: dict[str, DrillModel]


class DrillWork(Work):
    """``checklists`` are by where each began, and ``drafts`` by ID, so that opening one never discards another."""

    job = "drills"

    way: Literal["standards", "history"] = "standards"
    checklists: dict[str, Checklist] = Field(default_factory=dict)
    open_checklist: str | None = None
    history: Upload | None = None
    choices: TrainingChoices = Field(default_factory=TrainingChoices)
    trained_version: str | None = None
    new_drills: Upload | None = None
    drill_column: str | None = None
    form: DrillDraft = Field(default_factory=DrillDraft)
    drafts: dict[str, DrillDraft] = Field(default_factory=dict)
    _trained: Trained | None = PrivateAttr(default=None)

    def edit_checklist(self, source: str, start: Checklist) -> None:
        """Open a checklist: as the planner left it, if they began it before."""
        self.checklists.setdefault(source, start)
        self.open_checklist = source

    def discard_checklist(self) -> None:
        """Drop the open checklist's edits. Saved versions stay."""
        self.checklists.pop(self.open_checklist or "", None)
        self.open_checklist = next(reversed(self.checklists), None)

    @property
    def _past(self) -> Upload:
        assert self.history
        return self.history

    def columns(self, *kinds: str) -> list[str]:
        """The history's columns of some kinds."""
        return [spec.name for spec in self._past.table.specs if spec.kind in kinds]

    @property
    def target(self) -> str | None:
        """The grade's column: the chosen one, or the likely one."""
        chosen = self.choices.target
        return chosen if chosen in self.columns("category", "number") else likely_grade_column(self._past.table.specs)

    def possible_grades(self, target: str) -> list[str]:
        """The well-known grades that the column holds, or else its values."""

        def read() -> list[str]:
            answers = as_categories(self._past.table.raw[target]).cat.categories[:30].tolist()
            return list(usual_order(answers) or answers)

        return self._past.cached("grades", read, target)

    def grades(self, target: str) -> list[str]:
        """The grades, best first, once they are known."""
        possible = self.possible_grades(target)
        chosen = self.choices.grades.get(target, possible if usual_order(possible) else [])
        return [name for name in chosen if name in possible]

    @property
    def group_by(self) -> str | None:
        """The column to train separately by, if the history has it."""
        chosen = self.choices.group_by
        return chosen if chosen in self.columns("category") and chosen != self.target else None

    def proposals(self) -> list[Indicator]:
        """The indicators that the history offers; none until its grades are known."""
        from pipelines.drills.training import Settings, Study

        if (target := self.target) is None or len(grades := self.grades(target)) < 2:
            return []
        raw = self._past.table.raw
        proposed = self._past.cached(
            "proposals", lambda: Study(raw, Settings(target, grades)).proposals(), (target, grades)
        )
        return [one for one in proposed if one.name != self.group_by]

    def settings(self) -> Settings | None:
        """The choices that apply to the history, once they are enough."""
        from pipelines.drills.training import Settings

        if self.history is None or not (proposed := self.proposals()) or (target := self.target) is None:
            return None
        own, (stated, ignore) = self.choices, self.choices.stated(proposed)
        return Settings(target, self.grades(target), stated, ignore, self.group_by, own.bins or None, own.prune)

    def learn_from(self, saved: ExpertGraded, model: DrillModel) -> None:
        """Take saved drills as the history, with what their model knows of the indicators."""
        self.history = Upload.of(f"{saved.title}.csv", to_bytes(saved.table(), "csv"))
        self.choices.target, self.choices.grades[GRADE] = GRADE, list(model.document.grades)
        self.choices.start_from(model.indicators)

    def train(self, desk: Desk) -> None:
        """Train in the background. The model is saved, but not put in use; the last results stay until then."""
        from pipelines.drills.training import Study

        history, settings = self._past, self.settings()
        assert settings

        def learn(watch: Watcher) -> None:
            study = Study(history.table.raw, settings)
            fitted = {"auto": study.model("auto", part_of(watch, 0, 0.9))}
            fitted |= {"scorecard": study.model("scorecard"), "id3": study.model("id3", part_of(watch, 0.9, 1))}
            self._trained = Trained(history, study, fitted)
            models.keep(desk.office, fitted[self.choices.method])
            self.trained_version = fitted[self.choices.method].version

        desk.train(self, learn)

    @property
    def trained(self) -> Trained | None:
        """The last training that ended with a model."""
        return self._trained

    def is_outdated(self) -> bool:
        """Whether the history or a choice has changed since that training."""
        trained = self._trained
        return trained is not None and (
            trained.history is not self.history or trained.study.settings != self.settings()
        )

    def batch(self, model: DrillModel) -> GradedFile:
        """The file of new drills, graded."""
        upload = self.new_drills
        assert upload
        column = self.drill_column if self.drill_column in upload.table.columns else None
        return upload.cached(
            "batch", lambda: GradedFile(upload, grade(model, upload.table.raw, drill=column)), (model.version, column)
        )

    def open(self, draft: DrillDraft) -> None:
        """Put a drill on the form, as it was left if it has unsaved entries. The one that was there is set aside."""
        old = self.form
        if not old.is_saved and (old.drill.is_observed or old.drill.name or old.drill.objectives or old.actions):
            self.drafts[old.id] = old
        self.form = self.drafts.pop(draft.id, draft)

    def next_drill(self) -> None:
        """Start on another drill of the same plan."""
        draft = DrillDraft()
        for fact in ("plan", "organiser", "evaluator"):
            setattr(draft.drill, fact, getattr(self.form.drill, fact))
        self.open(draft)

    def close_form(self) -> None:
        """Drop what is on the form. Its record, if it has one, stays."""
        self.form = DrillDraft()

    def save_as_another(self) -> None:
        """Make the form a drill of its own, leaving the saved one as it is."""
        self.form = self.form.as_another()

    def open_row(self, office: Office, batch: GradedFile, position: int) -> None:
        """Put one of a file's drills on the form. A corrected file brings new values, and all else stays."""
        (drill,), key = batch.drills(np.array([position])), batch.ids[position]
        saved = records.record(office, key)
        self.open(DrillDraft.of(office, saved) if saved else DrillDraft(id=key, drill=drill))
        filed = id_of(*(sheet.model_dump_json() for sheet in drill.sheets))
        if self.form.filed != filed:
            self.form.drill.sheets, self.form.filed = drill.sheets, filed
        if self.form.model != batch.grades.model.version:
            self.form.model = None
