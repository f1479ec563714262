"""Rosters that once gave a wrong or an indefensible model. All are synthetic."""

import numpy as np
import pandas as pd
import pytest

from pipelines.i18n import in_language
from pipelines.progress import Step
from pipelines.risk import paper
from pipelines.risk.person import assess, search
from pipelines.risk.preparing.outcome import likely_target
from pipelines.risk.scoring import score
from pipelines.risk.training import Settings, Study
from pipelines.trees import Node
from tests.helpers import table_of, texts

TARGET = "是否再犯罪"


def people(rows=1500, *, signal=1.0, base=-1.3, seed=0):
    random = np.random.default_rng(seed)
    age, prior = random.integers(18, 70, rows), random.random(rows) < 0.3
    chance = 1 / (1 + np.exp(-(base + signal * (1.3 * prior - 0.04 * (age - 44)))))
    columns = {"年龄": age, "是否有前科": np.where(prior, "是", "否"), "月收入": random.integers(20, 90, rows) * 100}
    columns |= {"原判刑期": random.integers(6, 37, rows), TARGET: np.where(random.random(rows) < chance, "是", "否")}
    return pd.DataFrame(columns)


def study_of(frame, target=TARGET, positive="是"):
    return Study(table_of(frame), Settings(target, [positive]))


def cycled(answers, rows=300):
    return np.random.default_rng(1).choice(answers.split("|"), rows)


@pytest.mark.parametrize(
    "frame", [people(signal=0, seed=1), people(600, base=-5.6)], ids=["noise", "a handful of outcomes"]
)
def test_a_model_that_is_not_shown_to_beat_chance_gives_no_levels_and_says_so_in_exports(frame):
    scored = score(study_of(frame).result("scorecard").model, frame)
    assert set(scored.level_names()) == {None}
    assert scored.probability.mean() == pytest.approx((frame[TARGET] == "是").mean(), abs=0.01)
    exported = scored.export(frame, "csv")
    assert set(exported["level"]) == {""}
    assert all("not shown to be better than chance" in text for text in exported["warnings"])
    assert "not shown to be better" in texts(scored.export(frame, "jsonl")["warnings"].iloc[0])


def test_noise_seldom_passes_for_a_model():
    assert (
        sum(
            study_of(people(900, signal=0, base=0, seed=seed)).result("scorecard").model.gives_levels
            for seed in range(20)
        )
        <= 2
    )


@pytest.mark.parametrize("identity", ["none", "name", "name, with one answer changing"])
def test_copies_of_people_cannot_fake_accuracy(identity):
    once = people(400, signal=0)
    if identity != "none":
        once["姓名"] = [f"王{chr(0x4E00 + i)}明" for i in range(400)]
    frame = pd.concat([once] * 6).sample(frac=1, random_state=0)
    if identity != "none":
        frame["编号"] = [f"K{i:05}" for i in range(2400)]
    if "changing" in identity:
        frame["月收入"] += np.arange(2400)
    study = study_of(frame)
    result = study.result("tree")
    assert result.evidence.auc.value < 0.56
    assert not result.model.gives_levels
    assert result.training.held_out <= 400
    assert ("2,400 rows seem to be 400 people" if "changing" in identity else "rows are copies") in texts(study.notices)


@pytest.mark.parametrize("changing", [["月份"], ["年龄"], ["月份", "走访"]])
def test_monthly_rows_of_people_with_no_id_or_name_cannot_fake_accuracy(changing):
    once, random = people(400, signal=0), np.random.default_rng(2)
    months = [
        {"月份": month, "年龄": once["年龄"] + month // 2, "走访": random.choice(["是", "否"], 400)}
        for month in range(6)
    ]
    study = study_of(pd.concat([once.assign(**{name: month[name] for name in changing}) for month in months]))
    assert not study.result("scorecard").model.gives_levels
    assert "Each person's rows were kept on one side" in texts(study.notices)


def test_different_people_who_agree_in_a_few_columns_are_not_copies():
    frame = people()[["年龄", "是否有前科", TARGET]]
    study = study_of(frame.assign(再犯罪间隔=np.where(frame[TARGET] == "是", frame.index, None), 周岁=frame["年龄"]))
    assert (len(study.frame), study.notices) == (1500, [])


@pytest.mark.parametrize(
    ("header", "answers", "reason"),
    [
        ("民 族 成 份", "1|2", "protected"),
        ("基本情况(民族)", "01|03", "protected"),
        ("民族\n代码", "1|2", "protected"),
        ("宗 教", "无|有", "protected"),
        ("國籍", "甲|乙", "protected"),
        ("nation", "a|b", "protected"),
        ("Religión", "a|b", "protected"),
        ("ethnicGroup2", "a|b", "protected"),
        ("籍贯", "甲地|乙地", "protected"),
        ("身份证前六位", "110101|650102", "protected"),
        ("x", "110101|650102|340122", "protected"),
        ("x", "北京|新疆|安徽省", "protected"),
        ("x", "Han|Hui|Uyghur", "protected"),
        *(
            (header, "1|2", "protected")
            for header in ("是否外籍", "家庭出身", "户籍区县", "使用语言", "MZ_CODE", "tôn giáo")
        ),
        ("x", "无|其他|佛教|道教|不详", "protected"),
        ("x", "河南郑州|安徽阜阳|四川成都", "protected"),
        ("现住址所在市", "河南郑州|河南开封|河南洛阳", None),
        *(
            (header, "1|2", "afterwards")
            for header in ("处理结果", "入矫后违法", "随访结果", "实际矫正月数", "time_to_event")
        ),
        *((header, "1|2", None) for header in ("既往违规次数", "犯罪后果", "语言表达能力", "Prior_Revocations_Parole")),
        ("风险评估得分", "10|20|30", "rating"),
        ("x", "张建国|李秀英|王小明", "identifier"),
        ("志愿者", "张三(村干部)|李四、王五|无", "identifier"),
        ("状态", "终止|解除", "afterwards"),
        ("处理", "无|刑拘", "afterwards"),
        ("警告次数", "0|1|2", "afterwards"),
        ("Exit reason", "a|b", "afterwards"),
        ("管理等级", "1|2|3", "rating"),
        ("x", "严管|普管", "rating"),
        ("是否重新违法", "是|否", "outcome"),
        ("帮教责任人", "阿不都·热合曼|欧阳建国|扎西多吉|John Smith", "identifier"),
        ("Case worker", "Ann Lee|Bo Chan", "identifier"),
        ("是否剥夺政治权利", "是|否", None),
        ("同住人", "父母|配偶|朋友|无", None),
        ("是否三无人员", "是|否", None),
        ("强制措施", "逮捕|取保候审", None),
        ("曾受警告", "是|否", None),
        ("涉案金额", "120000|350000|215000", None),
        ("户籍类型", "本地农村|本地城镇|外省", None),
    ],
)
def test_a_column_is_screened_by_its_header_or_its_answers(header, answers, reason):
    screening = study_of(people(300).assign(**{header: cycled(answers)})).screening
    assert list(screening.excluded.values()) in (
        [[reason], ["identifier"]] if "身份证" in header else [[reason] if reason else []]
    )


def test_an_answer_that_marks_a_few_of_the_outcomes_and_no_one_else_is_a_leak():
    frame = people()
    frame["x"] = np.where((frame[TARGET] == "是") & (frame.index % 8 == 0), "a", "b")
    assert study_of(frame).screening.excluded == {"x": "values"}


def test_reoffending_is_the_default_outcome_and_neither_it_nor_a_rating_predicts():
    frame = people(300).assign(危险性评估=cycled("高|低"), 管理等级=cycled("严管|普管"))
    assert likely_target(["危险性评估", "再犯罪日期", *frame]) == TARGET
    assert study_of(frame).screening.excluded == {"危险性评估": "rating", "管理等级": "rating"}
    assert study_of(frame, "危险性评估", "高").screening.excluded == {TARGET: "outcome", "管理等级": "rating"}


def test_columns_of_pure_noise_rarely_get_points():
    used = 0
    for seed in range(4):
        random = np.random.default_rng(100 + seed)
        noise = {f"x{i}": random.choice(list("abcd"), 1500) if i % 2 else random.normal(size=1500) for i in range(12)}
        columns = study_of(people(seed=seed).assign(**noise)).final.card.columns
        assert {"年龄", "是否有前科"} <= set(columns)
        used += sum(name in noise for name in columns)
    assert used <= 3


def test_items_that_only_some_people_answer_are_used_where_they_help():
    frame, random = people(3000), np.random.default_rng(5)
    asked, answer = random.random(3000) < 0.2, random.random(3000) < 0.5
    frame["辍学"] = np.where(asked, np.where(answer, "是", "否"), None)
    frame.loc[asked & answer & (random.random(3000) < 0.4), TARGET] = "是"
    model = study_of(frame).result("scorecard").model
    assert "辍学" in model.scorer.columns
    assert not score(model, frame).lacking.any()


def test_the_rates_by_level_count_the_people_whom_scoring_puts_there(result, roster):
    counts = score(result.model, roster.raw).counts
    shown = dict(zip(*(result.levels_table()[column] for column in ("Level", "People")), strict=True))
    for name, group in result.evidence.by_level.items():
        assert shown[name.title()].startswith(f"{counts[name]:,} (")
        assert group.people / len(result.evidence.rows) == pytest.approx(counts[name] / len(roster), abs=0.002)


@pytest.mark.parametrize("method", ["tree", "scorecard"])
def test_a_reason_gives_the_persons_own_answer_and_print_gives_the_whole_list(method):
    frame = people(4000, signal=0)
    charges = [f"第{chr(0x4E00 + i)}类案" for i in range(40)]
    frame["案由"] = np.tile(charges, 100)
    frame.loc[(frame.index % 40 >= 20) & (frame.index % 3 == 0), TARGET] = "是"
    model = study_of(frame).result(method, leaves=2).model
    assert all(f"案由: {charges[row]}" in texts(assess(score(model, frame), row).reasons) for row in (19, 39))
    printed = (paper.rules_table if model.tree else paper.card_table)(model).to_csv()
    assert "…" not in printed
    assert sum(charge in printed for charge in charges) >= (20 if model.tree else 40)


def test_everyone_meets_exactly_the_printed_rule_of_their_leaf():
    frame = people(3000).assign(职业=cycled("甲|乙|丙", 3000))
    frame.loc[(frame["职业"] == "丙") & (frame.index % 2 == 0), TARGET] = "是"
    model = study_of(frame[["职业", TARGET]]).result("tree", leaves=2).model
    rules = dict(zip(*(paper.rules_table(model)[column] for column in ("Leaf", "Rule")), strict=True))
    leaves = score(model, pd.DataFrame({"职业": ["丙", "甲", "丁", None]})).slots
    assert [rules[f"#{leaf}"] for leaf in leaves] == ["职业: 丙", *["职业: any but 丙 (a blank too)"] * 3]


def test_a_leaf_whose_probability_is_not_its_own_rate_says_so(study):
    model = study.result("tree").model
    assert "10 of 14, adjusted" in texts(paper.node_look(model, Node(counts=(4, 10), value=0.49)).figures)
    assert "adjusted" not in texts(paper.node_look(model, Node(counts=(4, 10), value=0.71)).figures)


def test_a_padded_name_is_found():
    table = table_of(pd.DataFrame({"姓 名": ["张　三", "李 四", "王小五"], "年龄": [20, 30, 40]}))
    assert [search(table, text, np.arange(3)).tolist() for text in ("张三", "李四", "王 小五")] == [[0], [1], [2]]


def test_the_outcome_is_never_worded_as_a_fact_about_a_person(result, roster):
    with in_language("zh"):
        assert "是否再犯罪" not in assess(score(result.model, roster.raw[:1])).detail
        assert "“是否再犯罪”日后为“是”的可能性" in result.model.meaning


def test_training_shows_progress_and_stops_when_the_watcher_raises():
    steps = []
    study_of(people(200)).fit(steps.append, "scorecard")
    assert len(steps) > 5
    assert [step.done for step in steps] == sorted(step.done for step in steps)
    assert steps[-1] == Step(1.0)

    def cancel(step):
        if step.done > 0.1:
            raise InterruptedError

    study = study_of(people(200))
    with pytest.raises(InterruptedError):
        study.fit(cancel)
    assert "grown" not in vars(study.final)
