"""The shipped model on made-up, model-labelled texts. These guard behaviour; they do not measure accuracy."""

import numpy as np
import opencc
import pytest

from pipelines.charges.evidence import consider, evidence_for
from pipelines.charges.methods import SHIPPED
from pipelines.charges.model import Outcome
from pipelines.charges.names import article
from pipelines.charges.samples import examples
from pipelines.errors import UserError

THEFT, FIGHT, DRUGS, FRAUD, RECIPE = (text for _, text in examples())
PROCEDURE = "本院依法组成合议庭，公开开庭审理了本案。辩护人到庭参加诉讼，双方对证据进行了质证。现已审理终结。"


def test_is_small_and_knows_202_charges_with_their_articles(shipped):
    assert SHIPPED.stat().st_size < 15_000_000
    assert len(shipped.classes_) == 202
    assert [name for name in shipped.classes_ if not article(name)] == ["经济犯"]
    assert "CAIL2018" in shipped.card_.note


def test_names_the_examples_without_the_charge_being_in_the_text(shipped):
    found = [set(names) for names in shipped.predict([THEFT, FIGHT, DRUGS, FRAUD])]
    assert found == [{"盗窃"}, {"故意伤害"}, {"容留他人吸毒", "走私、贩卖、运输、制造毒品"}, {"诈骗"}]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (RECIPE, Outcome.NO_OFFENCE),
        ("记者从市交通局获悉，地铁五号线将于年底开通，全长32公里，设站24座。", Outcome.NO_OFFENCE),
        ("The defendant stole a bicycle from the station.", Outcome.NOT_CHINESE),
        ("你好", Outcome.TOO_SHORT),
        ("××× 123 ！！", Outcome.TOO_SHORT),
    ],
)
def test_abstains_and_says_why(shipped, text, outcome):
    opinion = consider(shipped, text)
    assert (opinion.charges, opinion.runners_up, opinion.outcome) == ([], [], outcome)
    assert str(opinion.reason)


@pytest.mark.parametrize(
    "change",
    [
        opencc.OpenCC("s2t").convert,
        lambda text: text.replace("某", "××"),
        lambda text: text.replace("某", ""),
        lambda text: "\r\n".join(text[i : i + 7] for i in range(0, len(text), 7)),
        lambda text: text.replace("，", ","),
        lambda text: "曾因犯抢劫罪，于2010年被判处" + text,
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


def test_each_charge_has_its_own_evidence(shipped):
    def best(charge):
        return DRUGS[slice(*evidence_for(shipped, DRUGS, charge).passages[0])]

    assert "吸" in best("容留他人吸毒")
    assert best("走私、贩卖、运输、制造毒品") != best("容留他人吸毒")


def test_one_sentence_in_court_wording_is_an_offence(shipped):
    assert shipped.predict(["4月，林某某趁被害人熟睡，翻窗入室，窃取现金2600元和一台电脑。"]) == [["盗窃"]]


def test_a_text_past_the_limit_is_refused(shipped):
    with pytest.raises(UserError, match="200,000"):
        shipped.predict(["字" * 200_001])
