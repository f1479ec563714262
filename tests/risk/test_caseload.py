import datetime as dt
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from dateutil.relativedelta import relativedelta
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pipelines.errors import UserError
from pipelines.office import people, records
from pipelines.office.access import Account, NotAllowed, Office
from pipelines.office.decisions import Decision
from pipelines.office.desk import Desk
from pipelines.office.people import Mention
from pipelines.office.risk import assessments, caseload, monthly, outcomes
from pipelines.office.risk.roster import Roster
from pipelines.office.store.workspace import FileWorkspace, MemoryWorkspace
from pipelines.office.work import Upload
from pipelines.reports.risk_caseload import MonthlySummary
from pipelines.risk.person import subjects
from pipelines.risk.scale import ScaleLine, scale_of
from pipelines.risk.scoring import score, score_answers
from pipelines.tables import ReadOptions, read_table
from pipelines.tables.write import to_workbook
from tests.helpers import texts, word_text
from tests.office.helpers import backup_of, restore

LINES = ["就业,无业,3", ",在业,0", "年龄,<25,1", ",25以上,0"]
SCALE = scale_of([ScaleLine(*line.split(",")) for line in LINES], ["普管", "严管"], [3])
TODAY = dt.date.today()


def day(month, plus=0):
    """Month 0 was half a year ago."""
    return TODAY + relativedelta(months=month - 6, day=1 + plus)


def bring(office, month, *rows, header="编号,姓名,司法所,就业,年龄", **options):
    return monthly.bring(office, *roster_of(*rows, header=header), day(month), **options)


def summary(office, month, unit=""):
    return MonthlySummary(Desk(office), caseload.caseload(office, f"{day(month):%Y-%m}", unit))


def listed(office, month, listing, column="ID", unit=""):
    found = summary(office, month, unit)
    table = found.people_table(listing, found.entries(listing))
    assert len(table) == found.total.lists[listing]
    return sorted(table["ID"]) if column == "ID" else dict(zip(table["ID"], table[column], strict=True))


def person(office, number):
    return outcomes.find_people(office, number)[0]


def type_in(office, number, on, answers, override=None):
    who, scored = person(office, number), score_answers(SCALE, [answers])
    decision = Decision(scored.level_names()[0], override, "新线索" if override else "")
    assessments.save_person(
        office, Mention(who.number, who.name, who.unit, ""), scored, decision, day=on, typed_in=True
    )


FIRST = ["A1,甲,东,在业,30", "A2,乙,东,在业,24", "A3,丙,西,无业,40", "A4,丁,西,,40"]
SECOND = ["A1,甲,东,无业,31", "A2,乙,西,在业,24", "A4,丁,西,,41", "A5,戊,东,在业,50"]


@pytest.fixture
def office():
    office = Office(MemoryWorkspace())
    bring(office, 0, *FIRST)
    return office


def test_a_month_says_who_came_went_moved_and_why(office):
    assert listed(office, 0, "arrived") == []
    bring(office, 1, *SECOND)
    assert listed(office, 1, "arrived", "Details") == {"A2": "Came from another unit", "A5": "Arrived"}
    assert listed(office, 1, "left", "Details") == {"A2": "Went to another unit", "A3": "No longer on the roster"}
    assert listed(office, 1, "changed", "Because") == {"A1": "就业: 在业 → 无业 (+3 points)"}
    assert listed(office, 1, "lacking", "Missing answers") == {"A4": "就业"}
    assert summary(office, 1).total.levels == {"严管": 1, "普管": 2, None: 1}
    assert listed(office, 1, "everyone", unit="西") == ["A2", "A4"]
    assert listed(office, 0, "everyone", "Level") == {"A1": "普管", "A2": "普管", "A3": "严管", "A4": "No level"}


def test_only_a_real_reassessment_puts_off_the_next(office):
    bring(office, 5, *SECOND)
    assert listed(office, 5, "due") == ["A2", "A4"]  # A2 only moved, and A4 only had a birthday.
    caseload.set_reassessment_months(office, 12)
    assert listed(office, 5, "due") == []
    caseload.set_reassessment_months(office, 3)
    assessments.reassess(office, SCALE, [entry.record for entry in summary(office, 5).entries("due")])
    assert listed(office, 5, "due") == []


def test_typed_answers_and_overrides_outlive_the_next_roster(office):
    summary(office, 0)
    type_in(office, "A4", day(0), {"就业": "无业", "年龄": "40"})
    type_in(office, "A1", day(0, 9), {"就业": "在业", "年龄": "20"}, override="严管")
    assert summary(office, 0).total.levels == {"严管": 3, "普管": 1}
    bring(office, 1, *FIRST)
    assert (listed(office, 1, "lacking"), listed(office, 1, "changed")) == ([], [])
    assert listed(office, 1, "everyone", "Level")["A1"] == "严管 (officer's decision; computed 普管)"
    bring(office, 2, *FIRST[:3], "A4,丁,西,在业,40")
    assert listed(office, 2, "changed", "Because") == {"A4": "就业: 无业 → 在业 (-3 points)"}


def test_a_decision_on_a_record_shows_in_the_month_at_once(office):
    bring(office, 1, *SECOND)
    newcomer = next(entry for entry in summary(office, 1).entries("everyone") if entry.person.number == "A2")
    records.decide(office, newcomer.record, Decision("普管", "严管", "新线索", 1))
    assert listed(office, 1, "changed", "Because")["A2"] == "officer's decision: 新线索"


def test_a_corrected_file_replaces_its_month_and_removal_leaves_decisions(office):
    bring(office, 1, "A1,甲,东,无业,30", "A9,错,东,在业,30")
    bring(office, 1, *FIRST)
    assert (listed(office, 1, "changed"), listed(office, 1, "arrived"), outcomes.find_people(office, "A9")) == (
        [],
        [],
        [],
    )
    type_in(office, "A2", day(1), {"就业": "在业", "年龄": "24"}, override="严管")
    with pytest.raises(UserError, match="Bring rosters in order"):
        bring(office, 0, *FIRST)
    monthly.remove(office, f"{day(1):%Y-%m}")
    assert caseload.months(office) == [f"{day(0):%Y-%m}"]
    assert summary(office, 0).total.levels["严管"] == 2


def test_one_townships_file_says_nothing_of_the_others(office):
    bring(office, 1, FIRST[0])
    assert (listed(office, 1, "left"), listed(office, 1, "everyone")) == (["A2"], ["A1", "A3", "A4"])
    assert "so their last one counts: 西" in texts(summary(office, 1).warnings)
    bring(office, 1, "A2,乙,西,在业,24", FIRST[2])
    assert listed(office, 1, "left", "Details") == {"A2": "Went to another unit", "A4": "No longer on the roster"}
    bring(office, 2, FIRST[0], is_whole=True)
    assert listed(office, 2, "everyone") == ["A1"]


def test_a_workbook_with_a_sheet_for_each_township_is_divided_by_them():
    sheets = {
        unit: pd.DataFrame(
            {"编号": [f"{unit[0]}{n}" for n in range(3)], "姓名": list("甲乙丙"), "就业": "在业", "年龄": 30}
        )
        for unit in ("东河司法所", "西岭镇")
    }
    upload, office = Upload.of("r.xlsx", to_workbook(sheets)), Office(MemoryWorkspace())
    monthly.bring(office, Roster.of(upload), score(SCALE, upload.table.raw), day(0))
    assert list(caseload.current_rosters(office)) == list(sheets)


def test_doubtful_rows_are_named_and_no_one_seems_to_leave(office):
    notices = texts(bring(office, 1, "A1,申,东,在业,30", *FIRST[1:], FIRST[1], ",己,东,在业,30"))
    assert all(
        cause in notices for cause in ("The ID A1 is 甲", "same person as row 3", "Row 7 was not saved. It has no ID")
    )
    assert (listed(office, 1, "left"), listed(office, 1, "everyone")) == ([], ["A1", "A2", "A3", "A4"])
    with pytest.raises(UserError, match="this roster has none"):
        bring(office, 2, "甲,在业,30", header="姓名,就业,年龄")


def roster_of(*rows, header="编号,姓名,司法所,就业,年龄"):
    upload = Upload.of("r.csv", "\n".join([header, *rows]).encode(), ReadOptions(header_row=1))
    return Roster.of(upload), score(SCALE, upload.table.raw)


def test_a_mistyped_name_never_silently_loses_an_override(office):
    type_in(office, "A1", day(0), {"就业": "在业", "年龄": "30"}, override="严管")
    decided = assessments.with_decisions(office, *roster_of("A1,申,东,在业,30", FIRST[1]))
    assert decided.level_names() == [None, "普管"]
    assert "The ID A1 is 甲" in texts(decided.notices)
    assert "may stand" in decided.export(decided.typed, "csv")["officer's decision"].iloc[0]


def test_a_person_is_followed_by_whichever_of_their_ids_a_roster_has():
    office, national = Office(MemoryWorkspace()), [f"99010119900101{n:03}X" for n in range(4)]
    both = "编号,姓名,司法所,就业,年龄,身份证号"
    bring(office, 0, *map(",".join, zip(FIRST, national, strict=True)), header=both)
    type_in(office, "A1", day(0), {"就业": "在业", "年龄": "30"}, override="严管")
    rows, header = [n + row[2:] for n, row in zip(national, FIRST, strict=True)], "身份证号,对象姓名,司法所,就业,年龄"
    assert assessments.with_decisions(office, *roster_of(*rows, header=header)).level_names()[0] == "严管"
    assert bring(office, 1, *rows, header=header) == []
    assert (listed(office, 1, "arrived"), listed(office, 1, "everyone")) == ([], ["A1", "A2", "A3", "A4"])


@pytest.mark.parametrize("cell", ["无", "暂无", "待定", "未编号", "/", "3.30102E+17", ""])
def test_a_cell_that_is_no_id_blocks_only_its_row_and_no_one_leaves(office, cell):
    notices = texts(bring(office, 1, f"{cell},甲,东,在业,30", *FIRST[1:]))
    assert notices.startswith("Row 2 was not saved. It has no ID")
    assert (listed(office, 1, "left"), listed(office, 1, "everyone")) == ([], ["A1", "A2", "A3", "A4"])


@pytest.mark.parametrize(
    ("header", "cells", "shown"),
    [
        ("编号", "1 2 4 7", "甲"),
        ("编号", "4 1 3 2", "甲"),
        ("编号", "0001 0002 0003 0004", "0001 甲"),
        ("编号", "2021 2022 2023 2024", "2021 甲"),
        ("保证人身份证号", "G1 G2 G3 G4", "甲"),
        ("案件编号", "G1 G2 G3 G4", "甲"),
    ],
)
def test_row_numbers_and_other_peoples_ids_are_not_the_persons(header, cells, shown):
    rows = [cell + row[2:] for cell, row in zip(cells.split(), FIRST, strict=True)]
    roster, _scored = roster_of(*rows, header=f"{header},社区矫正对象姓名,司法所,就业,年龄")
    assert subjects(roster.upload.table, np.arange(1)) == [shown]
    assert bool(roster.numbers) == (shown != "甲")


def test_thousands_of_row_numbers_are_no_ids_either():
    assert roster_of(*(f"{n},甲,东,在业,30" for n in range(1, 3000)))[0].numbers == []


def test_namesakes_on_the_same_row_of_two_sheets_stay_apart():
    sheet = pd.DataFrame({"姓名": ["张伟", "李娜", "王芳"], "就业": "在业", "年龄": 30})
    roster = Roster.of(Upload.of("r.xlsx", to_workbook({"东河司法所": sheet, "西岭司法所": sheet})))
    assert len({mention.own_id for mention in roster.mentions(np.arange(6))}) == 6


@pytest.mark.parametrize("saved_on", [day(0), day(0, 5)])
def test_saving_a_roster_keeps_typed_answers_and_takes_its_other_changes(office, saved_on):
    type_in(office, "A1", day(0), {"就业": "无业", "年龄": "30"})
    for _twice in range(2):
        saved = assessments.save_roster(office, *roster_of("A1,甲,东,在业,20", FIRST[1]), np.arange(2), day=saved_on)
    latest = records.select(office, "r.number = 'A1'")[-1]
    assert (latest.details["answers"], latest.result) == ({"就业": "无业", "年龄": "20"}, "严管")
    assert (saved.people, texts(saved.notices)) == (2, "In rows 2, Records keep the answers that an officer typed in.")


def test_typed_answers_outlive_their_months_roster_being_replaced_and_removed(office):
    type_in(office, "A1", day(0), {"就业": "无业", "年龄": "30"})
    for _twice in range(2):
        bring(office, 0, *FIRST)
    monthly.remove(office, f"{day(0):%Y-%m}")
    assert [(one.number, one.result) for one in records.select(office)] == [("A1", "严管")]


def test_joining_two_people_brings_the_later_assessment_into_the_caseload(office):
    scored = score_answers(SCALE, [{"就业": "无业", "年龄": "30"}])
    assessments.save_person(office, Mention("B1", "甲", "东", ""), scored, Decision("严管", None), day=day(0, 5))
    assert summary(office, 0).total.levels["严管"] == 1
    people.correct(office, replace(person(office, "B1"), number="A1"))
    assert listed(office, 0, "everyone", "Level")["A1"] == "严管"


def test_an_officer_reaches_only_their_own_unit(office):
    east, other = Office(office.workspace, Account("a", "officer", "东")), person(office, "A3")
    outcomes.record(office, other.id, "reoffended", day(1))
    assert listed(east, 0, "everyone") == ["A1", "A2"]
    assert (outcomes.recorded(east), outcomes.find_people(east, "A3"), caseload.stays(east, other.id)) == ([], [], [])
    assert len(outcomes.follow_up(east, SCALE, ["reoffended"]).frame) == 2
    with pytest.raises(NotAllowed):
        caseload.entries(east, summary(office, 0).month, "everyone")
    with pytest.raises(UserError):
        outcomes.record(east, other.id, "recalled", day(1))
    outcomes.delete(east, outcomes.recorded(office)[0].id)
    assert "does not cover the unit 西" in texts(bring(east, 0, *FIRST, is_whole=True))
    monthly.remove(east, f"{day(0):%Y-%m}")
    assert (len(outcomes.recorded(office)), listed(office, 0, "everyone")) == (1, ["A3", "A4"])


def test_outcomes_count_only_after_the_assessment_and_within_the_limit(office):
    for number, kind, when in [("A1", "reoffended", day(-1)), ("A2", "recalled", day(1)), ("A3", "reoffended", day(5))]:
        for _twice in range(2):
            outcomes.record(office, person(office, number).id, kind, when)
    bring(
        office,
        5,
        *(f"{row},否" for row in FIRST),
        "A5,戊,东,在业,50,是",
        header="编号,姓名,司法所,就业,年龄,是否再犯罪",
        with_outcomes=True,
    )
    followed = partial(outcomes.follow_up, office, SCALE)
    assert len(outcomes.recorded(office)) == 4
    assert (len(followed(["reoffended"]).frame), followed(["reoffended"]).outcomes) == (5, 2)
    assert (len(followed(outcomes.ADVERSE, 3).frame), followed(outcomes.ADVERSE, 3).outcomes) == (4, 1)


def test_a_rosters_outcomes_go_with_it_and_an_officers_stay(office):
    rows, header = [f"{row},是" for row in FIRST], "编号,姓名,司法所,就业,年龄,是否再犯罪"
    bring(office, 1, *rows, header=header, with_outcomes=True)
    outcomes.record(office, person(office, "A1").id, "reoffended", day(1), "已核实")
    monthly.remove(office, f"{day(1):%Y-%m}", "东")
    assert sorted(outcome.person.number for outcome in outcomes.recorded(office)) == ["A1", "A3", "A4"]


@pytest.mark.parametrize(
    ("name", "title", "expected"),
    [
        ("r.csv", "某县2025年3月花名册", dt.date(2025, 3, 1)),
        ("花名册20250228.csv", "花名册", dt.date(2025, 2, 28)),
        ("2024-11.csv", "花名册", dt.date(2024, 11, 1)),
        ("2025年1季度.csv", "2025年度花名册", TODAY),
        (f"{TODAY.year + 1}-01.csv", "花名册", TODAY),
    ],
)
def test_a_roster_is_dated_by_its_title_or_its_name(name, title, expected):
    text = "\n".join([title, "编号,姓名,司法所,就业,年龄", *FIRST])
    assert Roster.of(Upload.of(name, text.encode())).day == expected


def test_the_documents_hold_the_month_and_the_models_warning(office):
    bring(office, 1, *SECOND)
    found = summary(office, 1)
    word, book = (
        word_text(found.to_word()),
        {name: read_table(found.to_excel(), ReadOptions(sheets=(name,))).frame for name in ("By unit", "Everyone")},
    )
    assert all(part in word for part in (found.headline, "就业: 在业 → 无业 (+3 points)", "not been checked"))
    assert book["By unit"][["People", "严管", "Arrived"]].to_numpy().tolist() == [[4, 1, 2], [2, 1, 1], [2, 0, 1]]
    assert book["Everyone"]["warnings"].astype(str).str.contains("not been checked").all()
    assert word_text(found.sheets("everyone")).count("not been checked") == 4


def test_a_newer_backup_completes_the_caseload_and_a_forgotten_person_leaves_it(tmp_path):
    office, other = (Office(FileWorkspace(tmp_path / name)) for name in "ab")
    for one in (office, other):
        bring(one, 0, *FIRST)
        summary(one, 0)
    bring(office, 1, *SECOND)
    summary(office, 1)
    outcomes.record(office, person(office, "A1").id, "reoffended", day(2))
    restore(other, backup_of(office))
    assert all(summary(other, month).units_table().equals(summary(office, month).units_table()) for month in (0, 1))
    assert outcomes.recorded(other) == outcomes.recorded(office)
    people.forget(other, person(other, "A1").id)
    assert (listed(other, 1, "everyone"), outcomes.recorded(other)) == (["A2", "A4", "A5"], [])


ROSTERS = st.dictionaries(
    st.sampled_from("12345678"), st.tuples(st.sampled_from("东西"), st.sampled_from(["无业", "在业"])), min_size=1
)


@settings(max_examples=15, phases=[Phase.generate])
@given(st.lists(st.tuples(st.booleans(), ROSTERS), min_size=2, max_size=5))
def test_every_month_is_the_difference_between_its_roster_and_the_one_before(steps):
    office, months = Office(MemoryWorkspace()), []
    for is_correction, roster in steps:
        months[len(months) - is_correction :] = [roster]
        rows = [f"B{n},名{n},{unit},{job},30" for n, (unit, job) in roster.items()]
        bring(office, len(months) - 1, "C1,常,东,在业,30", "C2,驻,西,在业,30", *rows)
    for month, (before, after) in enumerate(pairwise(months), start=1):
        was, now = ({(f"B{n}", unit) for n, (unit, _job) in roster.items()} for roster in (before, after))
        assert listed(office, month, "arrived") == sorted(number for number, _unit in now - was)
        assert listed(office, month, "left") == sorted(number for number, _unit in was - now)
        assert listed(office, month, "changed") == sorted(
            f"B{n}" for n in after if n in before and before[n][1] != after[n][1]
        )
        assert summary(office, month).total.levels["严管"] == sum(job == "无业" for _unit, job in after.values())
        found = summary(office, month)
        assert found.entries("everyone", slice(1, 4)) == found.entries("everyone")[1:4]
