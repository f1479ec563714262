import itertools
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pipelines.errors import UserError
from pipelines.risk import paper
from pipelines.risk.model import RiskModel
from pipelines.risk.person import assess, assess_each
from pipelines.risk.rules.spans import span_of
from pipelines.risk.sample import sample_roster
from pipelines.risk.scale import (
    ScaleLine,
    example_scale,
    lines_frame,
    lines_of,
    read_scale,
    scale_notices,
    scale_of,
    scale_table,
)
from pipelines.risk.scoring import score, score_answers
from pipelines.tables.write import to_bytes
from tests.helpers import texts

NAMES = ["宽管", "普管", "严管", "重点"]
tenths = st.integers(-20, 60).map(lambda n: Fraction(n, 10))


@st.composite
def items(draw, levels):
    """Answers as (printed text, what a roster may say for it, points, least level), and cells that fit none."""
    if draw(st.booleans()):
        words = draw(
            st.lists(
                st.sampled_from(["务农", "无业", "个体", "A类", "有时", "经常"]), min_size=2, max_size=4, unique=True
            )
        )
        printed, strays = [(word, [word, f" {word}　"]) for word in words], ["宇航员"]
    else:
        low = draw(st.integers(2, 30))
        high = low + draw(st.integers(1, 20))
        unit = draw(st.sampled_from(["", "岁", "次"]))
        first = draw(st.sampled_from([f"<{low}{unit}", f"{low - 1}{unit}以下", f"不满{low}{unit}", f"≤{low - 1}"]))
        span = draw(st.sampled_from([f"{low}-{high}{unit}", f"{low}{unit}至{high}{unit}", f"{low}～{high}"]))
        last = draw(st.sampled_from([f"{high + 1}{unit}以上", f">{high}", f"≥{high + 1}{unit}"]))
        printed = [(first, [0, low - 1, first]), (span, [low, high, f"{low}{unit}", span]), (last, [high + 1, 500])]
        strays = ["看不清"]
    floors = st.sampled_from([0, 0, 0, *range(levels)])
    return [(text, cells, draw(tenths), draw(floors)) for text, cells in printed], ["", "不详", *strays]


def on_paper(chosen, scale, cuts):
    """The totals and levels of every way to complete a person's answers, in exact fractions."""
    ways = list(itertools.product(*([answer] if answer else item for answer, item in zip(chosen, scale, strict=True))))
    totals = [sum(answer[2] for answer in way) for way in ways]
    levels = {
        max(sum(total >= cut for cut in cuts), *(a[3] for a in way)) for way, total in zip(ways, totals, strict=True)
    }
    return float(totals[0]) if len(set(totals)) == 1 else None, NAMES[levels.pop()] if len(levels) == 1 else None


@settings(max_examples=40, phases=[Phase.generate])
@given(st.data())
def test_any_scale_gives_what_paper_gives(data):
    cuts = sorted(data.draw(st.lists(tenths, min_size=1, max_size=3, unique=True)))
    scale, strays = zip(*data.draw(st.lists(items(len(cuts) + 1), min_size=1, max_size=4)), strict=True)
    lines = [
        (f"项{'甲乙丙丁'[number]}", text, float(points), NAMES[floor] if floor else "")
        for number, item in enumerate(scale)
        for text, _cells, points, floor in item
    ]
    file = scale_table([("", to_bytes(pd.DataFrame(lines, columns=["项目", "选项", "分值", "直接定级"]), "csv"))])
    model = RiskModel.load(read_scale(file, NAMES[: len(cuts) + 1], list(map(float, cuts))).to_bytes())
    people = [[data.draw(st.sampled_from([*item, *item, None])) for item in scale] for _person in range(8)]
    cells = [
        [
            str(data.draw(st.sampled_from(answer[1] if answer else stray)))
            for answer, stray in zip(person, strays, strict=True)
        ]
        for person in people
    ]
    roster = pd.DataFrame(cells, columns=model.scorer.columns)
    scored = score(model, roster)
    rows = [json.loads(line) for line in to_bytes(scored.export(roster, "jsonl"), "jsonl").splitlines()]
    assert [(row["points"], row["level"]) for row in rows] == [on_paper(person, scale, cuts) for person in people]
    assert all(row["probability"] is None and row["reasons"] for row in rows)
    assert list(assess_each(score_answers(model, scored.answers()))) == list(assess_each(scored))


@pytest.mark.parametrize(
    ("text", "unit", "inside", "outside"),
    [
        ("25岁（含）以下", "岁", [25], [25.5]),
        ("25岁以下（不含25岁）", "岁", [24.9], [25]),
        ("18（含）-25（不含）", "", [18, 24.5], [17, 25]),
        ("3年以上不满10年", "年", [3, 9.9], [2.9, 10]),
        ("1年以上3年以下", "个月", [12, 36], [11, 37]),
        ("6个月-1年", "个月", [6, 12], [5, 13]),
        ("1-3年", "个月", [12, 36], [3]),
        ("18≤年龄<25", "", [18, 24.9], [25]),
        (">=2 and <5", "", [2, 4.9], [5]),
        ("-5~-1", "", [-5, -1], [0]),
        ("两次以上", "次", [2], [1]),
        ("年满60周岁", "岁", [60], [59]),
        ("1万元以上", "元", [10_000], [9999]),
        ("3 or more", "", [3], [2]),
        ("不超过3次", "次", [3], [4]),
        ("不少于3次", "次", [3], [2]),
        ("大于等于18且小于25", "", [18, 24.9], [17, 25]),
        ("大于1年不超过3年", "年", [1.1, 3], [1, 3.1]),
        ("小于或等于25", "", [25], [26]),
        ("60岁或以上", "岁", [60], [59]),
        ("3年内", "年", [3], [4]),
        ("[100,500)", "", [100, 499], [99, 500]),
        ("(25, 45]", "", [26, 45], [25, 46]),
        ("[45,+∞)", "", [45], [44]),
        ("between 25 and 44", "", [25, 44], [24, 45]),
        ("1或2次", "次", [1, 2], [0, 3]),
    ],
)
def test_a_range_is_read_as_it_is_printed(text, unit, inside, outside):
    assert span_of(text, unit).holds(np.array(inside + outside)).tolist() == [True] * len(inside) + [False] * len(
        outside
    )


def scale(*lines, names=("普管", "严管"), cuts=(3,)):
    return scale_of([ScaleLine(*line.split(",")) for line in lines], names, cuts)


def totals(model, header, cells):
    return pd.Series(score(model, pd.DataFrame({header: cells})).total).fillna(-1).tolist()


def test_a_roster_may_use_other_units_and_finer_answers():
    term = scale("原判刑期,1年以下,0", ",超过1年,3")
    assert totals(term, "原判刑期", ["12个月", "1年6个月", "两年"]) == [0, 3, 3]
    assert totals(term, "原判刑期（月）", ["12", "13"]) == [0, 3]
    school = scale("文化程度,初中及以下,3", ",高中/中专,1", ",大专以上,0", ",不详,2")
    assert totals(school, "WHCD", ["文盲", "初中", "中专", "本科", "不详", "", "私塾"]) == [3, 3, 1, 0, 2, -1, -1]
    assert totals(scale("前科,有,3", ",无,0"), "前科", ["是", "否", "Y"]) == [3, 0, 3]


@pytest.mark.parametrize(
    "answers",
    [
        "①24岁以下|②25-44岁|③45岁以上",
        "1.24岁以下|2.25-44岁|3.45岁以上",
        "A、24岁以下|B、25-44岁|C、45岁以上",
        "□24岁以下（3分）|□25-44岁（1分）|□45岁以上（0分）",
        "青年（24岁以下）|中年（25-44岁）|老年（45岁以上）",
    ],
)
def test_a_scale_copied_from_paper_with_its_marks_and_remarks_scores_a_plain_roster(answers):
    ages = zip(["1.年龄", "", ""], answers.split("|"), "310", strict=True)
    lines = [*ages, ("（二）就业", "A.无业（2分）", "2"), ("", "B.务农/工人", "0")]
    file = to_bytes(pd.DataFrame(lines, columns=["评估指标", "评分标准", "赋分"]), "xlsx")
    model = read_scale(scale_table([("", file)]), ["普管", "严管"], [3])
    roster = pd.DataFrame({"年龄": [answers.split("|")[0], "25", "45"], "2、就业": ["工人", "无业", "A.无业（2分）"]})
    assert score(model, roster).total.tolist() == [3, 3, 2]


def test_one_remark_with_a_number_does_not_make_an_item_a_range():
    assert totals(scale("前科,有(5年内),3", ",无,0"), "前科", ["1", "无"]) == [-1, 0]


def test_points_are_read_as_typed_and_thirds_add_up():
    typed = ["1/3", "加2分", "减1分", "０．５", "3E+00", "0,5"]
    model = scale_of([ScaleLine("x", f"答{i}", points) for i, points in enumerate(typed)], ["a", "b"], [1])
    assert model.scale.items[0].points.tolist() == [1 / 3, 2, -1, 0.5, 3, 0.5]
    thirds = scale(*(f"{item},是,1/3" for item in "甲乙丙"), cuts=[1])
    assert score_answers(thirds, [dict.fromkeys("甲乙丙", "是")]).level_names() == ["严管"]


def test_a_missing_answer_is_named_with_what_is_needed():
    model = scale("年龄,<25,3", ",25以上,0", "累犯,是,0,严管", ",否,0")
    unsettled, settled = (assess(score_answers(model, [{"累犯": answer}])) for answer in "否是")
    assert (unsettled.level, unsettled.total, settled.level) == (None, None, "严管")
    assert "年龄 is blank; one of these is needed: <25 / 25以上" in unsettled.reasons
    assert assess(score_answers(model, [{"年龄": "30"}])).lines[0].answer == "30 (25以上)"
    assert "累犯: 是 (points: 0; at least 严管 directly)" in settled.reasons


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["年龄,25以下,3", ",25-44,1"], r"25以下 \(row 1\) and 25-44 \(row 2\) overlap"),
        (["前科,是,3", ",Yes,1"], "overlap"),
        (["前科,是,1-3"], "Row 1 .* must be a number"),
        (["前科,是,"], "must be a number"),
        (["前科,是,1,特管"], "特管, which is not one of its levels"),
        ([",是,1"], "needs both an item and an answer"),
        (["次数,2026-01-03,1"], "Excel turned it into a date"),
        (["年龄,44-25,1"], "not a range from low to high"),
        ([], "needs 1 to 200 items"),
    ],
)
def test_a_faulty_scale_is_refused_with_its_cause(lines, cause):
    with pytest.raises(UserError, match=cause):
        scale(*lines)


def test_gaps_idle_items_empty_levels_and_protected_traits_are_pointed_out():
    model = scale("年龄,18-24,1", ",30-44,0", ",46以上,0", "吸毒,是,1", "民 族,汉族,0", ",其他,1", cuts=[9])
    found = texts(scale_notices(model))
    assert "no answer covers < 18, 25–29, 45." in found
    assert "Every answer to 吸毒 has the same points" in found
    assert "No one can get the level 严管: totals run from 1 to 3" in found
    assert "protected trait, such as ethnicity, religion or politics: 民 族" in texts(model.warnings())
    assert scale_notices(scale("年龄,<25,3", ",25-44,1", ",45以上,0")) == []


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_the_example_is_marked_fits_the_sample_and_survives_a_trip_through_a_file(form):
    model = example_scale()
    assert "unvalidated" in texts(model.warnings())
    scored = score(model, sample_roster(300).dropna(subset=["NL", "WHCD", "HYZK", "PQZY"]))
    assert (scored.notices, scale_notices(model), scored.counts[None]) == ([], [], 0)
    again = read_scale(
        scale_table([("", to_bytes(lines_frame(lines_of(model)), form))]), model.levels.names, model.levels.cuts
    )
    assert again.scale.items == model.scale.items
    assert "是 (at least 严管 directly)" in paper.card_table(model)["Answer"].tolist()


def test_new_levels_are_a_new_version_that_keeps_direct_levels():
    model = scale("累犯,是,0,严管", ",否,0")
    for names, cuts, expected in [(["一般", "重点"], [5], "重点"), (["宽管", "普管", "严管"], [1, 2], "严管")]:
        changed = RiskModel.load(model.with_levels(names, cuts).to_bytes())
        assert changed.version != model.version
        assert score_answers(changed, [{"累犯": "是"}]).level_names() == [expected]
    with pytest.raises(UserError, match="set the level 严管 directly"):
        model.with_levels(list("甲乙丙"), [1, 2])
