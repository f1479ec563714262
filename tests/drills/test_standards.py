import datetime as dt
import io
import json
import random
from fractions import Fraction

import openpyxl
import pandas as pd
import pytest
from hypothesis import example as also
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.drills.drill import drills_in
from pipelines.drills.export import export
from pipelines.drills.grading import grade
from pipelines.drills.indicators import Indicator
from pipelines.drills.model import DrillModel
from pipelines.drills.review import review
from pipelines.drills.standards import EXAMPLES, example, from_standards
from pipelines.errors import UserError
from pipelines.i18n import in_language
from pipelines.tables import read_table
from tests.drills.helpers import HEADER, best_answers, fire, graded, raw, standards
from tests.helpers import FIXTURES, texts

WORDS = HEADER + (
    "甲校,1分钟,3分钟,11分30秒,8分钟,100%,0\n乙校,1分钟,3分钟,未完成,8分钟,100%,0\n丙校,1分钟,3分钟,超过15分钟,8分钟,100%,0\n"
    "丁校,1分钟,3分钟,4分钟,8分钟,100%,无\n戊校,1分钟,3分钟,4分钟,8分钟,98%,2人轻伤\n己校,50秒,约9分钟,11分钟左右,8分钟,95%,0\n"
    "庚校,,,,,,0\n"
)
ANSWERS = [("否", "是"), ("不符合", "基本符合", "符合"), ("差", "中", "良", "优")]
CASES = {"seed": st.integers(0, 10**6), "items": st.integers(1, 40)}


def made_up(seed, items, drills=12):
    """Standards, and drills as text."""
    draw, indicators, columns = random.Random(seed), [], {}
    for number in range(items):
        common = {"name": f"项{number}", "weight": draw.choice([0.5, 1, 3, 7, 20]), "section": draw.choice("甲乙丙")}
        common |= {"veto": draw.random() < 0.1 / items, "controllable": draw.random() < 0.9}
        if draw.random() < 0.5:
            one = Indicator(**common, order=draw.choice(ANSWERS), better="high")
            values = [*one.order, one.order[-1], one.order[-1]]
        else:
            low, high = sorted(draw.sample(range(1, 60), 2))
            better, standard, limit = draw.choice([("low", low, high), ("high", high, low)])
            one = Indicator(**common, unit="分钟", better=better, standard=standard, limit=limit)
            values = [str(standard)] * 8 + [f"{draw.uniform(0, 70):.1f}" for _ in range(6)]
        indicators.append(one)
        columns[one.name] = [
            draw.choice(["", "不适用", "未完成"] if draw.random() < 0.2 else values) for _ in range(drills)
        ]
    return indicators, pd.DataFrame(columns)


def on_paper(indicators, rows):
    """One drill's score and grade from its evaluators' rows, in fractions."""
    earned = seen = applies = Fraction(0)
    vetoed = False
    for one in indicators:
        cells, weight, shares = [row[one.name] for row in rows], Fraction(one.weight), []
        for cell in (cell for cell in cells if cell not in ("", "不适用")):
            if cell == "未完成":
                shares.append(Fraction(0))
            elif one.order:
                shares.append(Fraction(one.order.index(cell), len(one.order) - 1))
            else:
                shares.append(min(max((Fraction(cell) - int(one.limit)) / int(one.standard - one.limit), 0), 1))
        if not shares and "不适用" in cells:
            continue
        if not shares and one.veto:
            return None, None
        applies += weight
        if shares:
            earned, seen = earned + weight * sum(shares) / len(shares), seen + weight
            vetoed |= one.veto and min(shares) < 1
    if not applies or seen < applies * Fraction(4, 5):
        return None, None
    score = 100 * earned / seen
    return pytest.approx(float(score)), "差" if vetoed else "差中良优"[sum(score >= mark for mark in (60, 75, 90))]


@settings(max_examples=12)
@given(**CASES, evaluators=st.sampled_from([1, 3]))
@also(seed=1, items=300, evaluators=1)
@also(seed=2, items=120, evaluators=3)
def test_the_grade_is_the_one_on_paper(seed, items, evaluators):
    indicators, frame = made_up(seed, items)
    frame["演练"] = [f"d{row % (12 // evaluators)}" for row in range(12)]
    found = graded(
        DrillModel.load(from_standards(indicators).to_bytes()), frame, drill="演练" if evaluators > 1 else None
    )
    expected = [on_paper(indicators, rows.to_dict("records")) for _name, rows in frame.groupby("演练", sort=False)]
    assert [(one["score"], one["grade"]) for one in found] == expected


@settings(max_examples=10)
@given(**CASES)
def test_a_worse_value_or_a_miss_never_raises_a_grade(seed, items):
    indicators, frame = made_up(seed, items, 30)
    model, one = from_standards(indicators), indicators[seed % items]
    worsening = one.order[::-1] if one.order else [str(value) for value in range(0, 70, 9)][:: -one.sign]
    frames = [frame.assign(**{one.name: cell}) for cell in (*worsening, "未完成")]
    ranks = grade(model, pd.concat(frames)).ranks.reshape(len(frames), -1)
    assert (ranks[1:] <= ranks[:-1]).all()


@settings(max_examples=12)
@given(**CASES)
def test_meeting_the_targets_earns_the_promised_grade(seed, items):
    indicators, frame = made_up(seed, items)
    model, rows = from_standards(indicators), frame.to_dict("records")
    before = graded(model, frame)
    for row, one in zip(rows, before, strict=True):
        row |= {change["indicator"]: str(change["target"]) for change in one["advice"]}
        assert (one["advised_grade"] != one["grade"]) == bool(one["advice"])
    assert grade(model, pd.DataFrame(rows)).names == [one["advised_grade"] for one in before]
    full = grade(from_standards([one.model_copy(update={"controllable": True}) for one in indicators]), frame)
    assert all(goal > rank for goal, rank in zip(full.targets().reached, full.ranks, strict=True) if 0 <= rank < 3)


def test_points_are_not_rounded_item_by_item():
    (drill,) = graded(fire(), HEADER + "甲,2,4,6,12,85,0")
    assert (round(drill["score"], 1), drill["grade"]) == (76.1, "良")
    assert drill["sections"]["疏散"] == {"points": 28.75, "out_of": 35}


def test_a_score_on_a_pass_mark_earns_its_grade():
    model = from_standards([Indicator(name=f"项{i}", order=("否", "是"), weight=0.1) for i in range(300)])
    assert grade(model, pd.DataFrame([["是"] * 225 + ["否"] * 75], columns=list(model.specs))).names == ["良"]


def test_failed_drills_in_words():
    scores = [one["score"] and round(one["score"], 1) for one in graded(fire(), WORDS)]
    assert scores == [76.6, 75, 75, 100, 95, 58.5, None]
    assert grade(fire("yes"), raw(WORDS)).names == ["差", "差", "差", "优", "差", "差", None]


@pytest.mark.parametrize(
    ("cells", "expected", "said"),
    [
        ("1,3,4,不适用,不适用,0", "优", "left out of the total: 灭火用时, 器材完好率"),
        ("1,3,4,,,0", None, "Only 70% of the weight"),
        ("1,,4,8,100,0", "优", "Not observed: 到场时间"),
        ("1,3,4,8,100,", None, "伤亡人数 is a veto item and was not observed"),
        ("1,3,4,8,100,5", "差", "gives the worst grade: 伤亡人数"),
        ("1,3,超过4分钟,8,100,0", "差", "gives the worst grade: 疏散用时"),
        ("1,超过4分钟,4,8,100,0", None, "到场时间 is only known to be 超过4分钟"),
        ("1,超过9分钟,4,8,100,0", "良", "taken at its worse end: 到场时间"),
        ("-2,3,4,8,100,0", None, "Row 3, 报警时间: “-2” is impossible"),
        ("1,3,4,8,850%,0", None, "Row 3, 器材完好率: “850%” is impossible"),
        ("1,3,4,挺快,100,0", None, "Row 3, 灭火用时: “挺快” cannot be read"),
        (",".join(["不适用"] * 6), None, "Only 0%"),
    ],
)
def test_each_drill_says_what_decided_it_and_spoils_no_other(cells, expected, said):
    other, drill = graded(fire("yes"), f"{HEADER}甲,1,3,4,8,100,0\n乙,{cells}\n")
    assert (other["grade"], drill["grade"]) == ("优", expected)
    assert said in texts(drill["notes"])


def test_targets_take_the_weakest_section_first_and_go_on_to_the_standard():
    found = review(grade(fire(), raw(HEADER + "甲,2,3,6分28秒,20,85,0")))
    assert found.targets_table().to_dict("split", index=False) == {
        "columns": ["Indicator", "This drill", "To reach 良", "To reach 优", "To meet the standard"],
        "data": [
            ["灭火用时", "20分钟", "≤ 14分钟", "≤ 8分钟", "≤ 8分钟"],
            ["器材完好率", "85%", "", "100%", "100%"],
            ["疏散用时", "6 min 28 s", "", "≤ 6分钟", "≤ 4分钟"],
            ["报警时间", "2分钟", "", "", "≤ 1分钟"],
        ],
    }
    assert str(found.next_step.changes[0]) == "灭火用时 from 20分钟 to at most 14分钟"
    with in_language("zh"):
        assert found.findings[2].value == "6分28秒"


def test_evaluators_are_merged_in_order_of_appearance_and_disagreements_are_named():
    model = standards(
        "indicator,better,controllable,standard,limit,order\n用时,low,yes,4,12,\n引导,high,yes,,,不符合;基本符合;符合"
    )
    frame = raw(
        "演练,评估人,用时,引导\n乙,张,2,符合\n甲,张,4,符合\n"
        "乙 ,李,未完成,符合\n甲,李,4.1,不符合\n,王,4,符合\n,赵,4,啊\n"
    )
    found = [(one["row"], one["score"], one["disagreements"]) for one in graded(model, frame, drill="演练")]
    assert found == [(2, 75, ["用时"]), (3, pytest.approx(74.6875), ["引导"]), (6, 100, []), (7, None, [])]
    table = export(grade(model, frame, drill="演练"), frame, "csv")
    assert table.iloc[1][["演练", "评估人", "引导", "evaluators"]].tolist() == ["甲", "张 | 李", "符合 | 不符合", 2]


def test_an_export_has_the_total_and_each_sections():
    frame = raw(HEADER + "甲,1,3,8,8,100,0")
    row = export(grade(fire(), frame), frame, "xlsx").iloc[0]
    assert row[["grade", "score", "响应 points", "疏散 points", "处置 points"]].tolist() == ["良", 87.5, 35, 22.5, 30]


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_adds_up_to_100_and_fails_a_drill_that_misses_a_veto(name, language):
    with in_language(language):
        model = from_standards(example(name))
    assert (sum(one.weight for one in model.indicators), len(model.sections) >= 5) == (100, True)
    assert all(one.name.isascii() == (language == "en") for one in model.indicators)
    vetoes, best = [one.name for one in model.indicators if one.veto], best_answers(model)
    assert len(vetoes) == (1 if name == "tabletop" else 2)
    names = grade(model, pd.DataFrame([best, *(best | {veto: "未完成"} for veto in vetoes)])).names
    assert names == ["优", *"差" * len(vetoes)]


@pytest.mark.parametrize(
    ("indicator", "cause"),
    [
        (Indicator(name="a", standard=1), "needs a direction"),
        (Indicator(name="a", better="low", standard=5, limit=4), "must be worse than the standard"),
        (Indicator(name="a", order=("是", "yes")), "two or more different answers"),
        (Indicator(name="a", order=("否", "是"), weight=0, veto=True), "at least one indicator"),
    ],
)
def test_standards_that_cannot_mark_are_refused(indicator, cause):
    with pytest.raises(UserError, match=cause):
        from_standards([indicator])


def test_format_1_standards_are_marked_exactly_from_their_own_standards():
    drills = pd.DataFrame(json.loads((FIXTURES / "v1" / "expected.json").read_text(encoding="utf-8"))["drills"])
    model = DrillModel.load(FIXTURES / "v1" / "drills-standards.mingjian")
    rows = drills.iloc[:, 3:9].astype(str).set_axis(list(model.specs), axis=1).to_dict("records")
    found = [(one["score"], one["grade"]) for one in graded(model, drills)]
    assert found == [on_paper(model.indicators, [row]) for row in rows]


def workbook(time, time_format="General"):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["演练名称", "疏散时间", "人员到位率"])
    book.active.append(["甲", time, 0.98])
    book.active["B2"].number_format = time_format
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (workbook(dt.time(3, 30), "h:mm"), "优"),
        (workbook(200, '0"秒"'), "优"),
        ("演练名称,疏散时间,人员到位率\n甲,3.5,0.98".encode(), "优"),
        ("演练名称,疏散时间【秒】,人员到位率\n甲,210,98".encode(), "优"),
        ("演练名称,疏散时间【秒】,人员到位率\n甲,约210,98".encode(), "优"),
        ("演练名称,疏散时间（天）,人员到位率\n甲,2,98".encode(), "差"),
    ],
    ids=["clock", "format", "fraction", "brackets", "wording", "days"],
)
def test_a_unit_counts_wherever_the_file_states_it(file, expected):
    model = standards("指标,方向,单位,标准值,零分值\n疏散时间,low,分钟,4,10\n人员到位率,high,%,95,60")
    frame = read_table(file).raw
    grades = grade(model, frame)
    assert grades.names == [drills_in(grades, frame)[0].review(model).grade] == [expected]
