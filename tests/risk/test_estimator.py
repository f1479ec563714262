import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from pipelines.risk.estimator import RiskClassifier
from pipelines.risk.sample import sample_roster


# The checks' few, perfectly separable rows are just what screening refuses as too few and as leaks.
@parametrize_with_checks(
    [RiskClassifier(method=method, screen=False, max_leaves=4) for method in ("scorecard", "tree")],
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "wrong",
    [{"method": "card"}, {"max_leaves": 1}, {"max_items": 2.5}, {"guided": "no"}, {"ignore": "XB"}, {"plan": "median"}],
)
def test_a_wrong_parameter_is_named(wrong):
    roster = sample_roster(100)
    with pytest.raises(ValueError, match=f"parameter {next(iter(wrong))} cannot be"):
        RiskClassifier(**wrong).fit(roster, roster.pop("SFZFZ"))


def test_an_array_and_integer_labels_give_what_a_frame_and_words_give():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 3)).round(2)
    y = (random.random(400) < 1 / (1 + np.exp(-x[:, 0]))).astype(int)
    frame = pd.DataFrame(x, columns=list("abc"))
    by_array = RiskClassifier(method="scorecard").fit(x, y * 7)
    by_frame = RiskClassifier(method="scorecard").fit(frame, np.array(["no", "yes"])[y])
    assert (by_array.n_features_in_, by_frame.n_features_in_, set(by_array.predict(x))) == (3, 3, {0, 7})
    assert by_array.predict_proba(x).tolist() == by_frame.predict_proba(frame[["c", "a", "b"]]).tolist()


def test_raw_text_is_cross_validated_as_it_is():
    roster = sample_roster(1000)
    had = roster.pop("SFZFZ") == "是"
    assert cross_val_score(RiskClassifier(), roster, had, cv=2, scoring="roc_auc").mean() > 0.7
