"""The shipped model on made-up, model-labelled texts. These guard behaviour; they do not measure accuracy."""

import json
from pathlib import Path

import numpy as np
import opencc
import pytest

from pipelines.charges.answer import Answer
from pipelines.charges.evidence import evidence_for
from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.linear.shortlist import shortlist
from pipelines.charges.opinion import Abstention
from pipelines.charges.samples import SHIPPED, examples
from pipelines.charges.similar import CaseIndex
from pipelines.charges.text import Letters
from pipelines.errors import UserError
from pipelines.i18n import in_language

TYPED = list(map(json.loads, (Path(__file__).parent / "fixtures" / "typed.jsonl").read_text("utf-8").splitlines()))
THEFT, FIGHT, DRUGS, FRAUD, RECIPE = (text for _, text in examples())
PROCEDURE = "本院依法组成合议庭，公开开庭审理了本案。辩护人到庭参加诉讼，双方对证据进行了质证。现已审理终结。"


def test_is_small_and_knows_todays_charges(shipped):
    assert SHIPPED.stat().st_size < 25_000_000
    assert shipped.classes_.tolist() == list(catalogue())
    assert all(fact in str(shipped.card()) for fact in ("CAIL2018", "model-labelled", "虐待俘虏罪"))
    assert "盗窃" not in shipped.card_.without_cases


@pytest.mark.parametrize("case", TYPED, ids=range(len(TYPED)))
def test_cases_as_people_type_them(shipped, case):
    assert set(shipped.predict([case["fact"]])[0]) == set(case["meta"]["accusation"])


def test_names_the_examples_without_the_charge_being_in_the_text(shipped):
    found = [set(names) for names in shipped.predict([THEFT, FIGHT, DRUGS, FRAUD])]
    assert found == [{"盗窃"}, {"故意伤害"}, {"容留他人吸毒", "走私、贩卖、运输、制造毒品"}, {"诈骗"}]


@pytest.mark.parametrize(
    ("text", "abstention", "reason"),
    [
        (RECIPE, Abstention.NO_OFFENCE, "does not seem to describe an offence"),
        ("甲公司迟延交货，乙公司起诉要求解除合同并支付违约金。", Abstention.NO_OFFENCE, "civil dispute"),
        ("某超市因未明码标价被市场监管局罚款，不服并申请行政复议。", Abstention.NO_OFFENCE, "administrative"),
        ("店主怀疑他偷了手机，其实他并没有偷手机。", Abstention.DENIED, "did not happen"),
        ("那部手机不是他偷的，他当天在外地。", Abstention.DENIED, "did not happen"),
        (FIGHT + "检察机关认定其系正当防卫。", Abstention.EXONERATED, "self-defence"),
        ("他在超市窃取价值300元的白酒一瓶。", Abstention.BELOW_THRESHOLD, "300 yuan, is below"),
        ("The defendant stole a bicycle from the station.", Abstention.NOT_CHINESE, "not in Chinese"),
        ("你好", Abstention.TOO_SHORT, "too short"),
        ("××× 123 ！！", Abstention.TOO_SHORT, "too short"),
    ],
)
def test_abstains_and_says_why(shipped, text, abstention, reason):
    (opinion,) = shipped.opinions([text])
    assert (opinion.charges, opinion.runners_up, opinion.abstention) == ([], [], abstention)
    assert reason in str(opinion.reason)


@pytest.mark.parametrize(
    ("text", "charge", "caution"),
    [
        ("他趁店主不注意，偷走了柜台上的两部手机。", "盗窃", "Below 1,000 yuan"),
        ("2018年5月，吴某拒不配合执法，挥拳殴打正在执勤的民警。", "妨害公务", "would be 袭警罪"),
        ("2019年6月，郑某将花盆从18楼阳台扔下，落在小区人行道上。", "高空抛物", "only since 2021-03-01"),
        ("战时，士兵为逃避作战任务，开枪自伤身体。", "战时自伤", "no real case of 战时自伤罪"),
    ],
)
def test_names_the_charge_with_a_caution(shipped, text, charge, caution):
    (opinion,) = shipped.opinions([text])
    assert opinion.names == [charge]
    assert caution in " ".join(map(str, opinion.cautions))


def test_a_clear_case_has_no_runner_up_and_no_caution(shipped):
    (opinion,) = shipped.opinions(["林某某趁被害人熟睡，翻窗入室，窃取现金6000元。"])
    assert (opinion.runners_up, opinion.cautions) == ([], [])


def test_says_which_charge_goes_with_whom(shipped):
    assert Answer.of(shipped, TYPED[10]["fact"]).people == {
        "曹某": ["盗窃"],
        "严某": ["盗窃"],
        "华某": ["掩饰、隐瞒犯罪所得、犯罪所得收益"],
        "金某": ["窝藏、包庇"],
    }
    assert Answer.of(shipped, DRUGS).people == {}


@pytest.mark.parametrize("text", [DRUGS, TYPED[1]["fact"], TYPED[10]["fact"], "2018年，吴某殴打正在执勤的民警。"])
def test_an_answer_reads_the_same_after_it_is_stored(shipped, text):
    answer = Answer.of(shipped, text)
    again = Answer.from_json(json.loads(json.dumps(answer.to_json())))
    with in_language("zh"):
        assert (again.headline, again.grounds) == (answer.headline, answer.grounds)
        assert again.table().equals(answer.table())


def test_similar_cases_share_the_act_and_an_unlike_text_has_none(sample):
    index = CaseIndex(sample)
    matches = index.like("他喝醉后驾驶轿车，血液中酒精含量为200毫克/100毫升。")
    assert ["危险驾驶" in match.charges for match in matches] == [True] * 3
    assert "酒精" in matches[0].text[slice(*matches[0].evidence.passages[0])]
    assert index.like(RECIPE) == []


@pytest.mark.parametrize(
    "change",
    [
        opencc.OpenCC("s2t").convert,
        lambda text: text.replace("某", "××"),
        lambda text: text.replace("某", ""),
        lambda text: "\r\n".join(text[i : i + 7] for i in range(0, len(text), 7)),
        lambda text: text.replace("，", ","),
        lambda text: "曾因犯抢劫罪，于2010年被判处" + text,
        lambda text: "曾因盗窃被某县公安局行政拘留" + text,
    ],
)
def test_the_way_a_text_is_typed_changes_nothing(shipped, change):
    changed, plain = shipped.predict_proba([change(FIGHT), FIGHT])
    np.testing.assert_allclose(changed, plain, atol=1e-4)


def test_reads_a_long_judgment_to_its_end(shipped):
    text = PROCEDURE * (40_000 // len(PROCEDURE)) + FIGHT
    assert shipped.predict([text]) == [["故意伤害"]]
    start, end = evidence_for(shipped, text, "故意伤害").passages[0]
    assert text[start:end] in FIGHT


def test_a_whole_judgment_gets_the_charges_of_its_facts_and_none_for_custody_or_counsel(shipped):
    before = "被告人于4月被刑事拘留，同月被逮捕，现羁押于临澜县看守所。辩护人系临澜律师事务所律师。" + PROCEDURE
    after = "以上事实有到案经过和鉴定意见证实。被告人自愿认罪，可从轻处罚。如不服，可于十日内提出上诉。"
    facts = [THEFT, FIGHT, DRUGS]
    found = shipped.predict([before + text + after for text in facts])
    assert list(map(set, found)) == list(map(set, shipped.predict(facts)))


def test_each_charge_has_its_own_evidence(shipped):
    def best(charge):
        return DRUGS[slice(*evidence_for(shipped, DRUGS, charge).passages[0])]

    assert "吸" in best("容留他人吸毒")
    assert best("走私、贩卖、运输、制造毒品") != best("容留他人吸毒")


def test_one_sentence_in_court_wording_is_an_offence(shipped):
    assert shipped.predict(["4月，林某某趁被害人熟睡，翻窗入室，窃取现金2600元和一台电脑。"]) == [["盗窃"]]


def test_the_shortlist_has_each_candidates_exact_score(shipped):
    scorer = shipped.scorer_
    margins = scorer.margins(Letters.of([THEFT, "", DRUGS * 3, ""]))
    found = shortlist(scorer, margins)
    exact = np.take_along_axis(margins.vectors @ scorer.weights, found.charges, axis=1)
    np.testing.assert_allclose(found.candidate_features["whole"], exact, atol=1e-5)


def test_a_text_past_the_limit_is_refused(shipped):
    with pytest.raises(UserError, match="200,000"):
        shipped.predict(["字" * 200_001])
