"""The charge job's work in progress: one case, a file to answer for, and decided cases to learn from."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from pydantic import Field, PrivateAttr

from pipelines.charges import training
from pipelines.charges.answer import Answer
from pipelines.charges.card import METHODS, Method
from pipelines.charges.cases import Cases, charge_columns, facts_column, read_cases
from pipelines.charges.files import CaseFile, open_case_files
from pipelines.charges.methods import shipped_model
from pipelines.charges.model import ChargeModel
from pipelines.charges.settings import EPOCHS, LENGTH, Settings
from pipelines.charges.similar import CaseIndex, Match
from pipelines.errors import UserError
from pipelines.i18n import _, join
from pipelines.office import models
from pipelines.office.charges import decided
from pipelines.office.charges.decided import DecidedCase
from pipelines.office.charges.notes import Conclusion, NoteDraft
from pipelines.office.work import State, Upload, Work
from pipelines.progress import Watcher, part_of

if TYPE_CHECKING:
    from pipelines.office.access import Office
    from pipelines.office.desk import Desk


def case_file(upload: Upload) -> CaseFile:
    """An upload as a file of cases. Unlike a roster it may be JSON Lines, which is never read into a table."""
    file = upload.cached("cases", lambda: open_case_files(upload.sources, upload.options))
    if not file.columns:
        raise UserError("The file is empty. Save or export it again.")
    return file


class Columns(State):
    """The columns that the user chose. One that a file lacks stays chosen, and meanwhile the likeliest is used."""

    facts: str | None = None
    charges: list[str] | None = None

    def facts_in(self, upload: Upload) -> str | None:
        """The column of facts, if that is clear."""
        file = case_file(upload)
        try:
            return self.facts if self.facts in file.columns else upload.cached("facts", lambda: facts_column(file))
        except UserError:
            return None

    def charges_in(self, upload: Upload) -> list[str]:
        """The columns of true charges, if that is clear."""
        file, facts = case_file(upload), self.facts_in(upload)
        if self.charges is not None and set(self.charges) <= set(file.columns):
            return self.charges
        try:
            return upload.cached("charges", lambda: charge_columns(file, facts or ""), facts)
        except UserError:
            return []

    def cases_in(self, upload: Upload, *, blank_is_no_crime: bool = False) -> Cases | None:
        """The labelled cases, once both kinds of column are known."""
        facts, charges = self.facts_in(upload), self.charges_in(upload)
        if not (facts and charges):
            return None
        return upload.cached(
            "labelled",
            lambda: read_cases(case_file(upload), facts, charges, blank_is_no_crime=blank_is_no_crime),
            (facts, list(charges), blank_is_no_crime),
        )


class TrainingChoices(State):
    """``methods`` is None until the user ticks any."""

    methods: list[Method] | None = None
    length: int = LENGTH
    epochs: int = EPOCHS
    seed: int = 0

    @property
    def settings(self) -> Settings:
        """As training takes them."""
        return Settings(length=self.length, epochs=self.epochs, seed=self.seed)


class ChargeWork(Work):
    """Training results stay until the next training gives one, whatever else is changed."""

    job = "charges"

    note: NoteDraft = Field(default_factory=NoteDraft)
    reconsidered: dict[str, Conclusion] = Field(default_factory=dict)  # by record and the decision that stands
    batch: Upload | None = None
    batch_columns: Columns = Field(default_factory=Columns)
    decided: Upload | None = None
    decided_columns: Columns = Field(default_factory=Columns)
    choices: TrainingChoices = Field(default_factory=TrainingChoices)
    _trained: dict[Method, training.Trained] = PrivateAttr(default_factory=dict)
    _trained_from: tuple[Cases, Settings] | None = PrivateAttr(default=None)
    _added: training.Trained | None = PrivateAttr(default=None)

    def type_facts(self, text: str) -> None:
        """Change the facts of the one case."""
        self.note = self.note.with_text(text)

    def new_case(self) -> None:
        """Clear the one case."""
        self.note = NoteDraft(unit=self.note.unit)

    def answer(self, model: ChargeModel) -> Answer:
        """The model's answer for the one case."""
        return self.cached("answer", lambda: Answer.of(model, self.note.text), (model, self.note.text))

    def cases(self) -> Cases | None:
        """The cases in the open file of decided ones."""
        return self.decided_columns.cases_in(self.decided) if self.decided else None

    def decided_cases(self, office: Office) -> list[DecidedCase]:
        """The kept ones and the open file's, each text once. A record's conclusion has the last word."""
        try:
            cases = self.cases()
        except UserError:  # The file's own page says what is wrong with it.
            cases = None

        def gather() -> list[DecidedCase]:
            opened = decided.from_file(cases, join(self.decided.names)) if cases and self.decided else []
            kept = decided.kept(office)
            ordered = [*(c for c in kept if c.row), *opened, *(c for c in kept if not c.row)]
            return list({case.facts: case for case in ordered}.values())

        return self.cached("decided", gather, (cases, office.revision))

    def similar(self, office: Office) -> list[tuple[DecidedCase, Match]]:
        """The decided cases most like the one case, other than itself."""
        cases, text = self.decided_cases(office), self.note.text
        index = self.cached("index", lambda: CaseIndex(decided.as_cases(cases)), cases)
        found = self.cached("similar", lambda: index.like(text, 4), (index, text))
        return [(cases[m.place], m) for m in found if cases[m.place].row or m.text != self.note.saved_text][:3]

    @property
    def trained(self) -> dict[Method, training.Trained]:
        """The models last trained from nothing."""
        return self._trained

    @property
    def added(self) -> training.Trained | None:
        """The shipped model with the cases last added."""
        return self._added

    @property
    def is_outdated(self) -> bool:
        """Whether the cases or the settings have changed since `trained`."""
        return self._trained_from not in (None, (self.cases(), self.choices.settings))

    def train(self, desk: Desk, cases: Cases, methods: list[Method]) -> None:
        """Train the methods in turn. Each model is saved as it is finished, and none is put in use."""
        settings, finished = self.choices.settings, dict[Method, training.Trained]()
        # torch would make a temporary folder for compiled code. None is compiled, so any folder will do.
        os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", sys.prefix)

        def learn(watch: Watcher) -> None:
            for place, method in enumerate(methods):
                stretch = part_of(watch, place / len(methods), (place + 1) / len(methods))
                finished[method] = training.train(cases, method, settings, stretch)
                name = _("{method}, {cases:,} cases", method=METHODS[method], cases=len(cases))
                models.keep(desk.office, finished[method].model, name)
                self._trained, self._trained_from = dict(finished), (cases, settings)

        desk.train(self, learn)

    def add_cases(self, desk: Desk) -> None:
        """Add all the decided cases to the shipped model. The result is saved, and not put in use."""
        cases = decided.as_cases(self.decided_cases(desk.office))

        def learn(watch: Watcher) -> None:
            added = training.add_cases(cases, watch=watch)
            models.keep(desk.office, added.model, _("Built in, with {cases:,} cases added", cases=len(cases)))
            self._added = added

        desk.train(self, learn)


def last_trained(office: Office) -> models.ModelVersion | None:
    """The newest saved model, other than the shipped one."""
    return next((one for one in models.versions(office, "charges") if one.version != shipped_model().version), None)
