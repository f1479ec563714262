import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from pipelines.charges.evaluation import Evaluation, evaluate


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10_000))
def test_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, chances = random.random((12, 5)) < [0.5, 0.5, 0.2, 0.05, 0], random.random((12, 5))
    truth[0, 0], answers = True, chances > 0.6
    scores = Evaluation(list("abcde"), truth, answers, chances, 0).metrics
    truth, answers = truth[truth.any(axis=1)], answers[truth.any(axis=1)]
    present = np.flatnonzero(truth.any(axis=0))
    micro = metrics.precision_recall_fscore_support(truth, answers, average="micro")
    macro = metrics.precision_recall_fscore_support(truth, answers, average="macro", labels=present, zero_division=0)
    assert (scores.precision, scores.recall, scores.micro_f1) == pytest.approx(micro[:3])
    assert (scores.macro_precision, scores.macro_recall, scores.macro_f1) == pytest.approx(macro[:3])
    assert scores.exact_match == pytest.approx(metrics.accuracy_score(truth, answers))


def test_each_charge_and_the_mistakes():
    truth = np.array([[1, 0, 0], [1, 0, 0], [1, 0, 0], [0, 1, 0]], bool)
    chances = np.array([[0.9, 0.1, 0], [0.4, 0.6, 0], [0.1, 0.95, 0], [0.2, 0.8, 0]])
    result = Evaluation(["抢劫", "抢夺", "放火"], truth, chances > 0.5, chances, 0)
    robbery, _, arson = result.per_charge
    assert (robbery.true_positives, robbery.false_negatives, robbery.true_negatives) == (1, 2, 1)
    assert robbery.auc == pytest.approx(2 / 3)
    assert (arson.cases, arson.f1, arson.auc, result.curves("放火")) == (0, None, None, None)
    assert result.curves("抢劫").true_positive_rate[-1] == 1
    assert result.confused_pairs() == [("抢劫", "抢夺", 2)]
    assert [mistake.place for mistake in result.worst_mistakes()] == [2, 1]


def test_an_unknown_charge_and_an_abstention_count_as_misses(shipped):
    theft = "他翻窗进入室内，窃取现金二千元。"
    scores = evaluate(shipped, [theft, theft, "你好"], [("盗窃",), ("甲类",), ("盗窃",)]).metrics
    assert (scores.recall, scores.abstained) == pytest.approx((1 / 3, 1 / 3))


def test_cases_with_no_charge_are_counted_apart(shipped):
    theft, loan = "他翻窗进入室内，窃取现金二千元。", "朋友借了我两万元，到期没有还，我想起诉他。"
    result = evaluate(shipped, [theft, theft, loan], [("盗窃",), (), ()])
    assert (result.without_charge, result.wrongly_charged) == (2, 1)
    assert (result.metrics.cases, result.metrics.score) == (1, 1)
    assert evaluate(shipped, [loan], [()]).metrics is None
