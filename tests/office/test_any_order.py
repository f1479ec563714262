"""Train, assess, override, restart, back up, restore and delete, in any order."""

import datetime as dt
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pipelines.errors import UserError
from pipelines.office import models, records, search
from pipelines.office.access import Office
from pipelines.office.decisions import DraftDecision
from pipelines.office.desk import Desk
from pipelines.office.risk import assessments
from pipelines.office.risk.roster import Roster
from pipelines.office.store.workspace import FileWorkspace
from pipelines.office.work import Upload
from pipelines.risk.model import RiskModel
from pipelines.risk.sample import POSITIVE, TARGET, sample_roster
from pipelines.risk.scoring import score
from pipelines.risk.training import Settings, Study
from pipelines.tables.write import to_bytes
from tests.helpers import table_of
from tests.office.helpers import DAY, backup_of, restore

PEOPLE = 3
days, rosters = st.integers(0, 2).map(lambda n: DAY + dt.timedelta(n)), st.integers(0, 2)


@cache
def trained(number):
    return study().result("scorecard", capacity=0.1 + 0.15 * number).model


@cache
def study():
    return Study(table_of(sample_roster(1500)), Settings(TARGET, [POSITIVE]))


@cache
def roster(number):
    """Two have the same people with other answers, and the third has no IDs."""
    frame = sample_roster(PEOPLE, seed=number).assign(SQJZRYBH=["合成01", "合成02", "合成03"], XM=list("甲乙丙"))
    return Roster.of(Upload.of("roster.csv", to_bytes(frame.iloc[:, 2 * (number == 2) :], "csv")))


@cache
def scored(number, model):
    return score(RiskModel.load(model), roster(number).upload.table.raw)


class AnOffice(RuleBasedStateMachine):
    """``decided`` is every decision that was made and not deleted, by its reason, with its record."""

    @initialize()
    def open(self):
        self.folder = tempfile.TemporaryDirectory()
        self.decided, self.backups, self.count, self.in_use = {}, [], 0, trained(0).version
        self.restart()
        models.adopt(self.office, trained(0))

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    def scores(self, number):
        return scored(number, models.model_file(self.office, self.in_use))

    @rule()
    def restart(self):
        self.office = Desk(Office(FileWorkspace(Path(self.folder.name)))).office

    @rule(number=st.integers(0, 2), use=st.booleans())
    def train(self, number, use):
        (models.adopt if use else models.keep)(self.office, trained(number))
        self.in_use = trained(number).version if use else self.in_use

    @rule(number=rosters, day=days)
    def assess_a_roster(self, number, day):
        saved = assessments.save_roster(self.office, roster(number), self.scores(number), np.arange(PEOPLE), day=day)
        assert saved.people == PEOPLE

    @rule(number=rosters, row=st.integers(0, PEOPLE - 1), day=days, step=st.integers(1, 2))
    def override(self, number, row, day, step):
        one, self.count = self.scores(number).take(np.array([row])), self.count + 1
        names, draft = one.model.levels.names, DraftDecision(reason=f"reason {self.count}")
        draft.choose(names[(one.level[0] + step) % 3], computed := one.level_names()[0])
        (mention,) = roster(number).mentions(np.array([row]))
        record = assessments.save_person(self.office, mention, one, draft.decision(computed, names), day=day)
        self.decided[draft.reason] = record
        assert records.record(self.office, record).final == draft.override

    @rule()
    def back_up(self):
        self.backups.append((backup_of(self.office), dict(self.decided)))

    @precondition(lambda self: self.backups)
    @rule(data=st.data())
    def restore(self, data):
        backup, decided = self.backups[data.draw(st.integers(0, len(self.backups) - 1))]
        restore(self.office, backup)
        self.decided |= decided

    @rule(place=st.integers(0, 20))
    def delete_a_record(self, place):
        if found := records.select(self.office, order="r.id"):
            records.delete(self.office, [gone := found[place % len(found)].id])
            self.decided = {reason: record for reason, record in self.decided.items() if record != gone}

    @rule(number=st.integers(0, 2))
    def delete_a_model(self, number):
        with suppress(UserError):
            models.delete(self.office, [trained(number).version])

    @invariant()
    def no_decision_is_lost_and_every_record_has_its_model(self):
        found = records.select(self.office)
        decisions = records.decisions_of(self.office, [record.id for record in found])
        assert {one.reason: record for record, made in decisions.items() for one in made} == self.decided
        assert {record.model for record in found} <= {one.version for one in models.versions(self.office)}
        assert models.in_use(self.office, "risk") == self.in_use
        for record in found:
            earlier = [r for r in found if r.person == record.person and r.day <= record.day and r.id in decisions]
            standing = max(
                ((r.id == record.id, r.day, decisions[r.id][-1].made_at, decisions[r.id][-1]) for r in earlier),
                default=[None],
            )
            assert record.decision == standing[-1]
        totals = search.totals(self.office, "risk")
        assert (totals.records, totals.overridden) == (len(found), sum(bool(record.override) for record in found))


TestAnOffice = AnOffice.TestCase
TestAnOffice.settings = settings(max_examples=25, stateful_step_count=25)
