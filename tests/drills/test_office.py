import datetime as dt

import pytest

from pipelines.drills.drill import Drill
from pipelines.drills.reading.sheets import Sheet
from pipelines.drills.sample import sample_drills, sample_observations
from pipelines.errors import UserError
from pipelines.office import actions, models, records, units
from pipelines.office.access import Account, NotAllowed, Office
from pipelines.office.desk import Desk
from pipelines.office.drills import evaluations
from pipelines.office.drills.checklists import Checklist
from pipelines.office.drills.evaluations import DrillDraft, PlannedAction
from pipelines.office.drills.learning import expert_graded
from pipelines.office.drills.register import list_units, register, set_interval
from pipelines.office.drills.work import DrillWork
from pipelines.office.store.workspace import FileWorkspace
from pipelines.office.work import Upload
from pipelines.reports.drills.register import due_table
from pipelines.tables.write import to_bytes
from tests.drills.helpers import HEADER, fire

MODEL = fire()
TODAY = dt.date.today()


@pytest.fixture
def office(tmp_path):
    return Office(FileWorkspace(tmp_path))


def draft_of(unit, days_ago, evacuation, *planned):
    answers = dict(zip(MODEL.specs, ("1", "3", evacuation, "8", "100", "0"), strict=True))
    drill = Drill(
        name="演练", unit=unit, plan="火灾", date=TODAY - dt.timedelta(days_ago), sheets=[Sheet(answers=answers)]
    )
    return DrillDraft(
        drill=drill, actions=[PlannedAction(action=text, deadline=TODAY - dt.timedelta(1)) for text in planned]
    )


def saved(office, *arguments):
    evaluations.save(office, draft := draft_of(*arguments), MODEL)
    return draft


def test_a_saved_drill_keeps_everything_and_saving_twice_keeps_one(office, tmp_path):
    draft = draft_of("一中", 0, "8", "清理楼道")
    draft.drill.organiser, draft.drill.place, draft.drill.remarks = "应急办", "操场", "雨天"
    draft.decision.choose("中", "良")
    draft.decision.reason = "通道上锁"
    for _click in range(2):
        evaluations.save(office, draft, MODEL)
    office = Office(FileWorkspace(tmp_path))
    (record,) = records.select(office)
    again = DrillDraft.of(office, record)
    assert (again.drill, again.actions, again.decision) == (draft.drill, draft.actions, draft.decision)
    assert (record.final, record.score, len(records.decisions_of(office, [record.id])[record.id])) == ("中", 87.5, 1)


def test_an_override_outlives_a_corrected_value_and_must_be_confirmed(office):
    draft = draft_of("一中", 0, "8", "清理楼道")
    draft.decision.choose("中", "良")
    draft.decision.reason = "通道上锁"
    draft.drill.sheets[0].answers["疏散用时"] = "4"
    with pytest.raises(UserError, match="Confirm the override"):
        evaluations.save(office, draft, MODEL)
    draft.decision.confirm("优")
    evaluations.save(office, draft, MODEL)
    assert [(one.result, one.final) for one in records.select(office)] == [("优", "中")]


def test_the_last_drills_actions_are_followed_and_a_reprint_shows_them_as_they_were(office):
    old = saved(office, "一中", 300, "8", "修警铃", "换标识")
    last, _other = saved(office, "一中", 100, "8", "清理楼道"), saved(office, "二中", 50, "8", "别处的")
    actions.set_status(office, [old.actions[0].id], "done")
    new = saved(office, "一中", 0, "4")
    actions.set_status(office, [last.actions[0].id], "done")
    follow_up = evaluations.saved_evaluation(office, records.record(office, new.id), MODEL).follow_up
    assert [(one.action, one.status) for one in follow_up] == [("换标识", "open"), ("清理楼道", "open")]


def test_the_register_compares_units_and_knows_what_recurs_and_what_is_due(office):
    for unit, days_ago, evacuation in (
        ("一中", 400, "12"),
        ("一中", 200, "8"),
        ("二中", 10, "4"),
        ("东河镇", 400, "6"),
    ):
        saved(office, unit, days_ago, evacuation, *["清理楼道"] * (evacuation == "12"))
    saved(office, "一中", 1, "说不清")
    whole = register(office)
    row = whole.only(unit="一中").by_unit(whole).loc["一中"]
    assert row[["drills", "mean", "others"]].tolist() == [3, 81.25, 96.875]
    assert whole.recurring().to_dict("index") == {"疏散用时": {"drills": 3, "units": 2, "again": ["一中"]}}
    assert [action.action for action in whole.overdue] == ["清理楼道"]
    assert [(due.unit, due.months, due.is_overdue) for due in whole.due(office)] == [
        ("一中", 6, True),
        ("二中", 6, False),
        ("东河镇", 24, False),
    ]
    set_interval(office, "", 12)
    set_interval(office, "东河镇", 3)
    assert [due.unit for due in whole.due(office) if due.is_soon] == ["东河镇"]


def test_an_override_does_not_change_the_order_of_the_registers_grades(office):
    saved(office, "二中", 10, "8")
    lowered = saved(office, "一中", 10, "4")
    lowered.decision.choose("中", "优")
    lowered.decision.reason = "出口上锁"
    evaluations.save(office, lowered, MODEL)
    assert register(office).grade_counts().index.tolist() == ["良", "中"]


def test_a_unit_that_never_drilled_is_due(office):
    saved(office, "东河镇/一中", 10, "4")
    saved(office, "三中", 10, "说不清")
    units.register(office, ["东河镇/二中"])
    list_units(office, "一中\n\n化工厂")
    due = register(office).due(office)
    assert [(one.unit, one.is_soon) for one in due] == [
        ("东河镇/一中", False),
        *((unit, True) for unit in ("三中", "东河镇/二中", "化工厂")),
    ]
    assert due_table(due)["Note"].tolist() == ["", *["no graded drill yet"] * 3]
    assert [one.unit for one in register(office).due(office, "东河镇")] == ["东河镇/一中", "东河镇/二中"]


def test_an_officer_sees_and_changes_only_their_own_units_drills(office):
    other, officer = saved(office, "二中", 10, "8", "别处的"), Office(office.workspace, Account("a", "officer", "一中"))
    other.drill.unit = ""
    with pytest.raises(NotAllowed):
        evaluations.save(officer, other, MODEL)
    with pytest.raises(NotAllowed):
        set_interval(officer, "", 12)
    saved(officer, "", 0, "4")
    assert (register(officer).drills["unit"].tolist(), register(officer).actions) == (["一中"], [])


def test_a_files_row_keeps_its_decision_through_a_corrected_file_and_a_batch_save(office):
    def bring(evacuation):
        text = (
            HEADER.replace("\n", ",演练日期\n")
            + f"甲,1,3,{evacuation},8,100,0,2026-05-12\n乙,,,,,,,\n丙,1,3,4,8,100,0,\n"
        )
        work.new_drills = Upload.of("new.csv", text.encode())
        return work.batch(MODEL)

    work = DrillWork()
    work.open_row(office, bring(8), 0)
    work.form.decision.choose("差", "良")
    work.form.decision.reason, work.form.drill.remarks = "通道上锁", "雨天"
    work.next_drill()
    work.open_row(office, batch := bring(9), 0)
    assert (work.form.drill.sheets[0].answers["疏散用时"], work.form.drill.remarks) == ("9", "雨天")
    evaluations.save(office, work.form, MODEL)
    work.next_drill()
    assert work.drafts == {}
    assert (batch.save(office), batch.save(office)) == (1, 1)
    assert [(one.name, one.final) for one in records.select(office)] == [("甲", "差"), ("丙", "优")]
    assert batch.export(office, "csv").iloc[0][["grade", "final grade", "reason"]].tolist() == ["良", "差", "通道上锁"]


def test_edits_outlive_grouping_and_a_corrected_file_and_a_changed_direction_needs_no_tick():
    frame = sample_drills(40).assign(风力=range(80, 0, -2))
    work = DrillWork(history=Upload.of("a.csv", to_bytes(frame, "csv")))
    shown = work.choices.rows(work.proposals())
    assert (shown[-1]["better"], shown[-1]["confirmed"]) == ("low", False)
    work.choices.edit(shown, [shown[0] | {"use": False}, *shown[1:-1], shown[-1] | {"better": "high"}])
    work.choices.group_by, work.history = "地区", Upload.of("b.csv", to_bytes(frame[1:], "csv"))
    settings = work.settings()
    assert (settings.ignore, settings.group_by, settings.indicators[-1].better) == (["接警时间(分钟)"], "地区", "high")


def test_saved_drills_that_experts_graded_train_a_model_which_is_not_put_in_use(office):
    frame = sample_observations(MODEL, 24)
    frame["评估等级"] = ["优" if float(time) < 5.5 else "中" for time in frame["疏散用时"][:20]] + [""] * 4
    desk = Desk(office)
    work = desk.work(DrillWork)
    work.new_drills = Upload.of("new.csv", to_bytes(frame, "csv"))
    work.batch(MODEL).save(office)
    (graded,) = expert_graded(office)
    work.learn_from(graded, MODEL)
    work.train(desk)
    work.training.wait()
    grader = work.trained.models["auto"].document.general
    assert (sum(grader.counts), grader.accuracy > grader.commonest) == (20, True)
    assert [one.section for one in grader.indicators] == [one.section for one in MODEL.indicators]
    assert (models.has(office, work.trained_version), models.in_use(office, "drills")) == (True, None)


def test_saved_standards_open_as_the_same_model_and_kept_work_opens_whole(office):
    assert Checklist.of_model("x", MODEL).model().version == MODEL.version
    desk = Desk(office)
    work = desk.work(DrillWork)
    work.edit_checklist("a", Checklist.of_model("x", MODEL))
    work.open(draft_of("一中", 0, "8", "清理楼道"))
    work.next_drill()
    work.form.drill.name = "下一次"
    desk.keep("drills")
    assert Desk(office).work(DrillWork) == work
