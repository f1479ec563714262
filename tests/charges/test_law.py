"""The law's facts and rules, apart from any model. All texts are made up."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.charges.answer import distinction, reference
from pipelines.charges.law import amounts, defences, special, thresholds
from pipelines.charges.law.catalogue import article, catalogue, distinctions
from pipelines.charges.law.names import applied_name, charges_in, full_name
from pipelines.charges.people import accounts
from pipelines.charges.preparing.primer import made_up_cases, primer
from pipelines.charges.text import Letters, normalised

quick = settings(max_examples=60, deadline=None, derandomize=True)


def plain(text):
    return normalised([text])[0]


def test_every_charge_has_its_reference_and_an_example():
    assert len(catalogue()) == 483
    for name, charge in catalogue().items():
        assert charges_in(full_name(name)) == (name,)
        assert article(name).startswith("Article")
        assert all(band and penalty for band, penalty in charge.penalties)
    assert {line.charge for line in primer() if line.kind == "example"} == {"", *catalogue()}
    assert {name for case in made_up_cases() for name in case.charges} <= catalogue().keys()
    assert {case.style for case in made_up_cases()} == {"court", "news", "everyday"}
    assert set().union(*distinctions()) <= catalogue().keys()


def test_the_panel_gives_the_bands_and_what_separates_two_charges():
    assert [text for heading, text in reference("袭警") if "Penalty" in heading] == [
        "有期徒刑最高3年／拘役／管制",
        "有期徒刑3至7年",
    ]
    assert "受骗" in distinction("诈骗", "盗窃")
    assert "海关" not in distinction("走私文物", "走私假币")
    assert "假钞" in distinction("走私文物", "走私假币")
    assert (reference("甲类"), distinction("甲类", "盗窃")) == ([], "")


@pytest.mark.parametrize(
    ("charge", "text", "name"),
    [
        ("走私、贩卖、运输、制造毒品", "他把海洛因运往外地出售", "贩卖、运输毒品罪"),
        ("走私、贩卖、运输、制造毒品", "涉嫌走私、贩卖、运输、制造毒品罪，卖了冰毒", "贩卖毒品罪"),
        ("走私、贩卖、运输、制造毒品", "与毒品有关", "走私、贩卖、运输、制造毒品罪"),
        ("非法持有、私藏枪支、弹药", "在他家搜出一支猎枪", "非法持有枪支罪"),
        ("拐卖妇女、儿童", "卖掉一名男婴", "拐卖儿童罪"),
        ("盗窃", "偷了手机", "盗窃罪"),
    ],
)
def test_a_selective_name_is_shown_as_it_applies_and_read_back(charge, text, name):
    assert applied_name(charge, text) == name
    assert charges_in(name) == (charge,)


@pytest.mark.parametrize(
    ("charge", "text", "below"),
    [
        ("盗窃", "偷了两瓶饮料，价值１２元", True),
        ("盗窃", "2024年5月3日在超市偷了八百多块钱", True),
        ("盗窃", "窃取现金999元", True),
        ("盗窃", "窃取现金1,000元", False),
        ("盗窃", "窃取现金600元，次日窃取现金700元", False),
        ("盗窃", "偷了200元和一部手机", False),
        ("盗窃", "偷了一辆自行车，以80元卖掉", False),
        ("盗窃", "偷了一头牛", False),
        ("盗窃", "偷了一批铜线，共计净重222公斤", False),
        ("盗窃", "偷走香烟三百余条", False),
        ("盗窃", "偷了500美元", None),
        ("盗窃", "入户窃取现金50元", None),
        ("盗窃", "在公交车上扒窃20元", None),
        ("盗窃", "从他人裤袋内窃得20元", None),
        ("盗窃", "爬窗窃得香烟，价值540元", None),
        ("盗窃", "三次在超市偷东西，共90元", None),
        ("盗窃", "偷了四万八", None),
        ("盗窃", "电缆价值4.6万元", None),
        ("诈骗", "骗了我两千五", True),
        ("诈骗", "骗了我5000元", False),
        ("诈骗", "骗了多人，每人200元", None),
        ("危险驾驶", "乙醇含量为35毫克/100毫升", True),
        ("危险驾驶", "酒精含量79.9mg/100ml", True),
        ("危险驾驶", "酒精含量80mg/100ml", False),
        ("危险驾驶", "吹气结果是42", True),
        ("危险驾驶", "呼气70mg/100ml，血检160mg/100ml", None),
        ("危险驾驶", "乙醇含量1.8mg/ml", None),
        ("危险驾驶", "醉酒驾驶", False),
        ("危险驾驶", "追逐竞驶，酒精含量30mg/100ml", None),
        ("故意伤害", "经鉴定为轻微伤", True),
        ("故意伤害", "伤情不构成轻伤", True),
        ("故意伤害", "一人轻伤，一人轻微伤", None),
        ("故意伤害", "把人打伤", False),
        ("抢劫", "抢了5元", None),
    ],
)
def test_a_threshold_is_missed_or_uncertain_or_met(charge, text, below):
    finding = thresholds.check(charge, plain(text))
    assert (finding and finding.below) == below


@quick
@given(st.integers(1, 20_000), st.sampled_from(["{}元", "{:,}元", "人民币{}.00元", "{}块钱"]))
def test_theft_is_ruled_out_exactly_below_the_floor(yuan, form):
    finding = thresholds.check("盗窃", f"2024年3月5日,他窃取现金{form.format(yuan)}。")
    assert bool(finding and finding.below) == (yuan < 1000)


@pytest.mark.parametrize(
    ("text", "cleared"),
    [
        ("其行为属于正当防卫。", True),
        ("公安机关决定撤销案件。", True),
        ("公诉机关指控其诈骗。法院宣告其无罪。", True),
        ("他辩称自己属于正当防卫。", False),
        ("本案证据不足，建议宣告被告人无罪。", False),
        ("这是正当防卫吗？", False),
        ("其行为不属于正当防卫。", False),
        ("虽系正当防卫，但明显超过必要限度。", False),
        ("他伙同李某（已决定不起诉）窃取电缆。", False),
        ("检察院对李某决定不起诉，对王某提起公诉。", False),
        ("民警收受好处，对该案不予立案。", False),
    ],
)
def test_only_a_conclusion_clears_a_case(text, cleared):
    assert (defences.exoneration(plain(text)) is not None) == cleared


@pytest.mark.parametrize(
    "text", ["他没有偷到东西就被抓了", "被告人辩称没有盗窃", "他没有驾照,也没还钱", "没有抢救伤者", "是不是他偷的"]
)
def test_an_attempt_a_claim_or_an_omission_is_no_denial(text):
    assert defences.without_denials(text) == text


def test_a_denial_spares_the_rest_of_the_text():
    assert defences.without_denials("他没有打人但抢走了手机").split() == ["他", "但抢走了手机"]


@pytest.mark.parametrize(
    ("text", "general", "winner"),
    [
        ("2024年,他咬伤民警手臂", "妨害公务", "袭警"),
        ("他将执勤民警推倒", "妨害公务", "袭警"),
        ("2020年,他咬伤民警手臂", "妨害公务", "妨害公务"),
        ("他殴打城管队员,民警到场后将其带走", "妨害公务", "妨害公务"),
        ("他在公交车上抢夺方向盘,无人受伤", "以危险方法危害公共安全", "妨害安全驾驶"),
        ("他在公交车上抢夺方向盘,致三人死亡", "以危险方法危害公共安全", "以危险方法危害公共安全"),
        ("2019年,他从18楼把花盆扔下", "以危险方法危害公共安全", "高空抛物"),
        ("继父与15岁的继女发生性关系,未使用暴力", "强奸", "负有照护职责人员性侵"),
        ("继父与15岁的继女强行发生性关系,没有使用暴力", "强奸", "强奸"),
        ("老师与13岁和15岁的学生发生性关系,称其自愿", "强奸", "强奸"),
        ("他与15岁的网友发生性关系,没有强迫", "强奸", "强奸"),
    ],
)
def test_the_special_charge_takes_the_general_ones_probability(text, general, winner):
    probabilities = {general: 0.9}
    special.settle(text, probabilities, frozenset(catalogue()))
    assert {name: chance for name, chance in probabilities.items() if chance} == {winner: 0.9}


def test_a_birth_date_does_not_date_the_act():
    assert not amounts.dated_before("张某,1990年5月1日出生,殴打民警", date(2021, 3, 1))
    assert amounts.dated_before("2021年2月28日", date(2021, 3, 1))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("王某曾因琐事与李某争吵，2021年3月持刀将李某砍成重伤，次日被行政拘留。", True),
        ("王某曾因琐事持刀将李某砍成重伤，后被法院判处有期徒刑。", True),
        ("王某因犯抢劫罪、故意致人重伤罪，于2010年3月被某县人民法院判处有期徒刑三年。", False),
        ("王某曾因致人重伤，2015年被判处有期徒刑。", False),
    ],
)
def test_only_an_earlier_conviction_is_left_out(text, kept):
    assert ("重伤" in str(Letters.of([text]))) == kept


def test_a_victim_or_someone_only_mentioned_is_no_suspect():
    text = "被告人王建国殴打被害人李某。被告人赵某帮助王建国逃匿。李某报警。"
    assert list(accounts(text)) == ["王建国", "赵某"]
    assert accounts("张某殴打被害人李某,抢走手机。") == {}


@quick
@given(st.text(st.sampled_from("12,.万千百零两元块多mg/ml酒精含量被告人王某、没有偷年月。()正当防卫系 "), max_size=80))
def test_no_text_breaks_a_rule(text):
    assert len(defences.without_denials(text)) == len(text)
    assert all(clause in text for told in accounts(text).values() for clause in told.split(","))
    for charge in ("盗窃", "危险驾驶"):
        finding = thresholds.check(charge, text)
        assert finding is None or "{" not in str(finding.message)
