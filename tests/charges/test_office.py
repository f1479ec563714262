"""Notes and decided cases in a workspace."""

import pytest

from pipelines.charges.cases import Cases
from pipelines.charges.samples import examples
from pipelines.errors import UserError
from pipelines.office import models, records
from pipelines.office.access import Account, Office
from pipelines.office.charges import decided
from pipelines.office.charges.notes import result_of
from pipelines.office.charges.work import ChargeWork
from pipelines.office.desk import Desk
from pipelines.office.store.workspace import FileWorkspace

THEFT, FIGHT = (text for _, text in examples()[:2])


@pytest.fixture
def office(tmp_path):
    return Office(FileWorkspace(tmp_path))


@pytest.fixture
def work():
    own = ChargeWork()
    own.type_facts(THEFT)
    own.note.name = "甲案"
    return own


def save(office, work, model):
    work.note.save(office, model, work.answer(model))
    return [(record.name, record.final) for record in records.select(office)]


def test_saving_again_corrects_the_record_and_another_case_never_does(office, work, shipped):
    assert save(office, work, shipped) == save(office, work, shipped) == [("甲案", "盗窃罪")]
    work.type_facts(THEFT.replace("2600", "2800") + "其系初犯。")
    work.note.name = "林某案"
    assert save(office, work, shipped) == [("林某案", "盗窃罪")]
    work.type_facts(FIGHT)
    with pytest.raises(UserError, match="Enter a name"):
        save(office, work, shipped)
    work.note.name = "韩某案"
    assert save(office, work, shipped) == [("林某案", "盗窃罪"), ("韩某案", "故意伤害罪")]
    assert (models.has(office, shipped.version), models.in_use(office, "charges")) == (True, None)


def test_a_conclusion_outlives_a_change_of_facts_and_must_then_be_confirmed(office, work, shipped):
    work.note.conclusion.conclude(["侵占"], "盗窃罪")
    with pytest.raises(UserError, match="reason"):
        save(office, work, shipped)
    work.note.conclusion.reason = "电脑由其代为保管"
    work.type_facts(FIGHT)
    with pytest.raises(UserError, match="has changed"):
        save(office, work, shipped)
    work.note.conclusion.confirm(result_of(work.answer(shipped)))
    assert save(office, work, shipped) == [("甲案", "侵占罪")]


@pytest.mark.parametrize("charges", [("侵占",), ()])
def test_a_correction_is_a_decided_case_only_if_it_is_kept_as_one(office, work, shipped, charges):
    work.note.conclusion.conclude(charges, "盗窃罪")
    work.note.conclusion.reason = "另有隐情"
    save(office, work, shipped)
    assert work.decided_cases(office) == []
    work.note.is_decided = True
    save(office, work, shipped)
    assert [(case.facts, case.charges) for case in work.decided_cases(office)] == [(THEFT, charges)]
    assert work.similar(office) == []
    work.new_case()
    work.type_facts(THEFT)
    assert [case.source for case, _match in work.similar(office)] == ["甲案"]


def test_kept_cases_stay_within_their_unit_and_are_kept_once(office):
    east, west = (Office(office.workspace, Account(name, "officer", name)) for name in "东西")
    for label in ("侵占", "盗窃"):
        decided.keep(east, Cases([THEFT], [(label,)], [2]), "2024.xlsx")
    decided.forget(west, "2024.xlsx")
    assert (decided.kept(west), decided.sources(west)) == ([], {})
    assert decided.kept(office) == [decided.DecidedCase("2024.xlsx", 2, ("盗窃",), THEFT)]
    decided.forget(east, "2024.xlsx")
    assert decided.kept(office) == []


def test_a_half_written_note_is_back_after_a_restart_if_the_work_is_kept(office):
    desk = Desk(office)
    work = desk.work(ChargeWork)
    work.type_facts(THEFT)
    work.note.conclusion.conclude(["侵占"], "盗窃罪")
    desk.keep("charges")
    assert Desk(office).work(ChargeWork).note == work.note
