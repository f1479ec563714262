import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.errors import UserError
from pipelines.i18n import in_language
from pipelines.imputation import Choice
from pipelines.risk.model import RiskModel
from pipelines.risk.person import assess, assess_each
from pipelines.risk.sample import sample_roster
from pipelines.risk.scoring import score, score_answers
from pipelines.risk.training import Settings, Study
from pipelines.tables.fields import label
from tests.helpers import table_of, texts

NEW = sample_roster(200, seed=5)


def everything(scores):
    places, reasons = scores.reasons()
    return list(zip(scores.probability.tolist(), scores.level.tolist(), (reasons[i] for i in places), strict=True))


@settings(max_examples=10)
@given(st.lists(st.integers(0, 199), min_size=1, max_size=12))
def test_a_score_never_depends_on_the_other_rows(result, rows):
    whole = everything(score(result.model, NEW))
    assert everything(score(result.model, NEW.iloc[rows])) == [whole[row] for row in rows]


def test_columns_may_come_in_any_order_and_under_chinese_names(result):
    with in_language("zh"):
        renamed = NEW.rename(columns=label).iloc[:, ::-1]
    assert everything(score(result.model, renamed)) == everything(score(result.model, NEW))


def test_blanks_and_unseen_answers_drop_no_one(result):
    odd = NEW.copy()
    odd.iloc[0] = None
    odd.loc[1:3, "PQZY"] = "宇航员"
    scores = score(result.model, odd)
    assert len(scores.probability) == 200
    assert ((scores.probability > 0) & (scores.probability < 1)).all()
    assert all(reasons for *_, reasons in everything(scores))
    assert everything(scores)[0][2][0].startswith("Most answers are missing")
    assert "does not know the answer of 3 of the rows" in texts(scores.notices)


def test_a_needed_column_that_is_absent_is_named(result):
    with pytest.raises(UserError, match="no column named SFYQK"):
        score(result.model, NEW.drop(columns="SFYQK"))


def test_only_a_markedly_different_roster_gets_a_notice(result):
    assert score(result.model, NEW).notices == []
    assert "training one in: Prior conviction, Age." in texts(
        score(result.model, NEW.assign(NL="70", SFYQK="是")).notices
    ).replace("Age, Prior conviction", "Prior conviction, Age")


def test_one_person_is_explained(result):
    person = NEW[:1].assign(SFYQK=None)
    found = assess(score(result.model, person))
    answered = [score(result.model, person.assign(SFYQK=answer)).probability[0] for answer in "否是"]
    gap = next(gap for gap in found.gaps if gap.column == "SFYQK")
    assert [gap.lowest, gap.highest] == answered
    assert found.probability.low < found.probability.value < found.probability.high
    assert found.path or sum(line.points for line in found.lines) == found.total
    assert "GZQX" not in [gap.column for gap in found.gaps]


def test_stored_answers_give_the_same_result_alone(result):
    odd = NEW[:30].copy()
    odd.loc[1, "PQZY"], odd.loc[2, "NL"], odd.loc[3, "SFYQK"], odd.loc[4, "NL"] = "宇航员", "三十", "7", "3o"
    scored = score(result.model, odd)
    for answers, expected in zip(scored.answers(), assess_each(scored), strict=True):
        assert assess(score_answers(result.model, [answers])) == expected


@pytest.mark.parametrize("strategy", ["random-forest", "conditional-median", "forward-fill", "drop-rows"])
def test_a_saved_model_replays_its_fills(roster, strategy):
    plan = {name: Choice(strategy=strategy) for name in ("NL", "PQZY")}
    model = Study(roster.head(1200), Settings("SFZFZ", ["是"], plan=plan)).result("scorecard").model
    assert everything(score(RiskModel.load(model.to_bytes()), NEW)) == everything(score(model, NEW))


def test_a_model_file_holds_no_names_or_rare_answers():
    roster = sample_roster(1500)
    roster["村"] = np.where(
        np.arange(1500) < 100, [f"独户{i}" for i in range(1500)], np.where(roster["SFYQK"] == "是", "东村", "西村")
    )
    model = Study(table_of(roster), Settings("SFZFZ", ["是"], ignore=["SFYQK"])).result("scorecard").model
    assert "东村".encode() in model.to_bytes()
    assert not any(text.encode() in model.to_bytes() for text in ("独户", "合成0", "某甲"))
