import datetime as dt
import json

import pytest

from pipelines.errors import UserError
from pipelines.i18n import Message
from pipelines.office import actions, files, models, people, records, search, units
from pipelines.office.actions import Action
from pipelines.office.decisions import Decision, DraftDecision
from pipelines.office.people import Mention, Person
from pipelines.office.risk import outcomes
from pipelines.reports.records import export
from pipelines.tables import read_table
from pipelines.tables.write import to_bytes
from tests.office.helpers import DAY, Model, assess, drill, on_disk, titles

LATER = DAY + dt.timedelta(30)


def test_saving_twice_keeps_one_record_and_one_decision(office):
    first, second = (assess(office, "A1", "甲", override="high") for _click in range(2))
    assert titles(office) == ["A1 甲"]
    assert len(records.decisions_of(office, [first, second])[first]) == 1


def test_a_later_decision_supersedes_and_both_remain(office):
    record = assess(office, "A1", override="high")
    records.decide(office, record, Decision("low", None))
    assert records.record(office, record).final == "low"
    assert [one.override for one in records.decisions_of(office, [record])[record]] == ["high", None]


def test_an_override_stands_in_later_assessments_and_awaits_confirmation_if_the_result_changed(office):
    earlier = assess(office, "A1", day=DAY - dt.timedelta(1))
    first = assess(office, "A1", override="high")
    same, changed = assess(office, "A1", day=LATER), assess(office, "A1", day=LATER, model=Model(b"2"), result="medium")
    found = [records.record(office, one) for one in (earlier, first, same, changed)]
    assert [(r.final, r.awaits_confirmation) for r in found] == [
        ("low", False),
        ("high", False),
        ("high", False),
        ("high", True),
    ]
    records.decide(office, changed, Decision("medium", "high", "理由", 1))
    assert not records.record(office, changed).awaits_confirmation
    assert search.totals(office, "risk") == search.RecordCounts(4, 3, 2, 0, ["high", "low"])


def test_a_draft_decision_outlives_a_changed_result_but_must_be_confirmed():
    draft = DraftDecision(reason="家访")
    draft.choose("low", "high")
    with pytest.raises(UserError, match="Confirm the override"):
        draft.decision("medium")
    draft.confirm("medium")
    assert draft.decision("medium", ["low", "medium", "high"]) == Decision("medium", "low", "家访", -1)
    with pytest.raises(UserError, match="Give a reason"):
        DraftDecision(override="low", reason=" ").decision(None)


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        (Mention(" ａ1", "张 三", "", "x"), "same"),
        (Mention("A1", "", "", "x"), "same"),
        (Mention("A1", "张三", "城西", "x"), "same"),
        (Mention("A1", "李四", "城西", "x"), "another"),
        (Mention("A1", "李四", "城东", "x"), "refused"),
        (Mention("A1", "李四", "", "x"), "refused"),
        (Mention("", "张三", "城东", "x"), "another"),
    ],
)
def test_who_is_the_same_person(office, mention, expected):
    known = records.record(office, assess(office, "A1", "张三", unit="城东")).person
    (found,) = people.identify(office, [mention])
    assert ("refused" if isinstance(found, Message) else "same" if found.id == known else "another") == expected


def test_a_corrected_name_reaches_every_record(office):
    person = records.record(office, assess(office, "A1", "张山")).person
    people.correct(office, Person(person, "A1", "张三", ""))
    assess(office, "A1", "张三", day=LATER)
    assert titles(office, text="张三") == ["A1 张三"] * 2


def test_unit_names_find_the_units_that_are_known(office):
    units.register(office, ["城东镇/中心小学", "城西镇/中心小学", "城西镇/化工厂"])
    names = ["化工厂", "中心小学", "城东镇 / 中心小学", "城 东镇", ""]
    assert list(units.resolve(office, names).values()) == ["城西镇/化工厂", "中心小学", "城东镇/中心小学", "城东镇", ""]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"text": "张 三"}, ["A1 张三"]),
        ({"text": "a"}, ["A1 张三", "A2 乙'; --"]),
        ({"text": "'; --"}, ["A2 乙'; --"]),
        ({"text": "%"}, []),
        ({"unit": "城东"}, ["A1 张三", "演练"]),
        ({"unit": "城东'"}, []),
        ({"final": "high"}, ["A1 张三"]),
        ({"job": "risk", "since": LATER}, ["A2 乙'; --"]),
        ({"job": "risk", "until": DAY}, ["A1 张三"]),
        ({"words": "理"}, ["A1 张三"]),
        ({"words": Model(b"2").version}, ["A2 乙'; --"]),
    ],
)
def test_search(office, query, expected):
    assess(office, "A1", "张三", unit="城东", override="high")
    assess(office, "A2", "乙'; --", unit="城东北", day=LATER, model=Model(b"2"))
    drill(office, "演练", unit="城东/小学")
    assert titles(office, **query) == expected


def test_a_model_stays_while_it_is_cited_or_in_use_and_only_a_choice_moves_the_pointer(office):
    cited, used, spare = Model(b"1"), Model(b"2"), Model(b"3")
    models.adopt(office, used, "office")
    assess(office, "A1", model=cited)
    models.keep(office, spare)
    assert models.in_use(office, "risk") == used.version
    for model, cause in ((cited, "Records cite"), (used, "is in use")):
        with pytest.raises(UserError, match=cause):
            models.delete(office, [spare.version, model.version])
    models.delete(office, [spare.version])
    assert [(one.version, one.names) for one in models.versions(office)] == [
        (cited.version, ()),
        (used.version, ("office",)),
    ]


def test_actions_keep_their_progress_when_the_drill_is_saved_again(office):
    record = drill(office, "演练")
    late, later = Action(action="late", deadline=dt.date(2000, 1, 1)), Action(action="later", deadline=dt.date.max)
    actions.set_actions(office, record, [later, late])
    assert [(one.action, one.is_overdue) for one in actions.actions(office)] == [("late", True), ("later", False)]
    actions.set_status(office, [late.id], "done")
    actions.set_actions(office, drill(office, "演练"), [late])
    assert [(one.action, one.status) for one in actions.actions(office)] == [("late", "done")]


def test_deleted_data_is_gone_from_the_file_and_its_journal(office):
    for number in range(60):
        assess(office, f"A{number}", "留下", basis="x" * 300)
    secret = assess(office, "SECRET1", "机密姓名", basis="机密依据" * 3000, override="high")
    actions.set_actions(office, secret, [Action(action="机密措施")])
    files.keep(office, "risk", "机密.csv", "digest", "机密名单".encode() * 5000)
    assess(office, "A99", "留下")
    journal = office.workspace.path.with_name("workspace.sqlite3-journal")
    with journal.open("rb") as held:  # An open handle would still show a journal that was only unlinked.
        assert "机密".encode() in journal.read_bytes()
        records.delete(office, [secret])
        files.delete(office, [files.kept_files(office)[0].id])
        left = on_disk(office.workspace.folder) + held.read()
    assert [word for word in ("机密", "SECRET", "secret") if word.encode() in left] == []
    assert len(titles(office)) == 61


def test_an_export_has_every_decision_and_action(office):
    records.decide(
        office,
        assess(office, "007", "=1+1", override="high", day=dt.date(2020, 1, 1)),
        Decision("low", "medium", "复核", 1, "乙"),
    )
    actions.set_actions(office, drill(office, "演练"), [Action(action="增设指示牌", owner="后勤")])
    outcomes.record(office, records.select(office, "r.job = 'risk'")[0].person, "recalled", dt.date.today(), "违规")
    rows = {
        row["job"]: row
        for row in map(json.loads, to_bytes(export(office, search.Query(), "jsonl"), "jsonl").splitlines())
    }
    assert (rows["risk"]["final"], [one["override"] for one in rows["risk"]["decisions"]]) == (
        "medium",
        ["high", "medium"],
    )
    assert rows["drills"]["actions"][0]["owner"] == "后勤"
    assert [(one["kind"], one["note"]) for one in rows["risk"]["outcomes"]] == [("recalled", "违规")]
    for form in ("csv", "xlsx"):
        table = read_table(to_bytes(export(office, search.Query(), form), form)).raw.astype("str").set_index("Job")
        assert table.loc["Risk", ["ID", "Final result", "Reason"]].tolist() == ["007", "Medium", "复核"]
        assert "High in place of Low" in table.loc["Risk", "Decisions"]
        assert "增设指示牌 | 后勤" in table.loc["Drills", "Actions"]


def test_a_common_name_is_paged_through_like_a_rare_one(office):
    with office.writing():
        for number in range(230):
            assess(office, f"A{number:03}", "王某" if number else "李某")
    pages = [search.search(office, search.Query("risk", "王"), most=100, skip=skip) for skip in (0, 100, 200)]
    assert sorted(record.number for page in pages for record in page) == [f"A{n:03}" for n in range(1, 230)]
    assert titles(office, text="李") == ["A000 李某"]


def who(office, number, name, *others):
    (found,) = people.identify(office, [Mention(number, name, "", "", others)])
    people.enrol(office, [found])
    return found


@pytest.mark.parametrize(
    ("number", "name", "is_same"), [("A2", "张伟", True), ("A1", "张玮", True), ("A9", "周明", False)]
)
def test_a_file_that_still_has_a_slip_never_undoes_its_correction(office, number, name, is_same):
    people.correct(office, corrected := Person(who(office, "A1", "张伟").id, number, name, ""))
    assert [who(office, "A1", "张伟").id == corrected.id for _month in range(2)] == [is_same] * 2
    assert people.find(office, [corrected.id]) == [corrected]


def test_either_of_two_id_columns_finds_the_person(office):
    first = who(office, "A1", "张伟")
    assert who(office, "330102", "张伟", "A1") == who(office, "330102", "张伟") == first
    assert who(office, "330102", "李四") != first


def test_correcting_someone_to_anothers_id_and_name_joins_them(office):
    assess(office, "A1", "张伟", override="high")
    later = records.record(office, assess(office, "", "张伟", day=LATER))
    people.correct(office, Person(later.person, "A1", "张伟", ""))
    assert [(record.title, record.final) for record in records.history(office, later)] == [("A1 张伟", "high")] * 2
    assert records.inheriting(office, [records.history(office, later)[0].id]) == [records.record(office, later.id)]
