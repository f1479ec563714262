import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from pipelines.drills.estimator import DrillGrader
from pipelines.drills.sample import TARGET, sample_drills

EXCEPTIONS = {
    "check_classifiers_one_label": "A history with one grade is refused, in a planner's words.",
    "check_fit2d_1sample": "A history of one drill is refused, in a planner's words.",
    "check_classifiers_classes": "Grades are ordered, and labels such as 'one' and 'two' do not say which is better.",
}


@parametrize_with_checks(
    [DrillGrader(method="id3", bins=3)], expected_failed_checks=lambda _estimator: EXCEPTIONS, xfail_strict=True
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("wrong", [{"method": "tree"}, {"bins": 1}, {"prune": "no"}, {"grades": "优良"}])
def test_a_wrong_parameter_is_refused(wrong):
    frame = sample_drills(20)
    with pytest.raises(ValueError, match=next(iter(wrong))):
        DrillGrader(**wrong).fit(frame.drop(columns=TARGET), frame[TARGET])


def test_arrays_and_integer_labels_in_either_order():
    x = np.random.default_rng(0).normal(size=(60, 2))
    y = np.digitize(x[:, 0], [-0.5, 0.5]) * 5
    for grades in (None, [0, 5, 10]):
        grader = DrillGrader(method="scorecard", grades=grades).fit(x, y)
        assert (grader.n_features_in_, grader.predict([[-2, 0], [0, 0], [2, 0]]).tolist()) == (2, [0, 5, 10])


def test_a_frame_is_taken_as_it_is_in_any_order_of_columns():
    frame = sample_drills()
    y = frame.pop(TARGET)
    grader = DrillGrader(method="scorecard").fit(frame, y)
    assert grader.predict(frame.iloc[:, :2:-1]).tolist() == grader.predict(frame).tolist()
    assert cross_val_score(grader, frame, y, cv=3).mean() > 0.6
