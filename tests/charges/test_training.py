import threading

import pytest

from pipelines.charges import job as jobs
from pipelines.charges.cases import Cases
from pipelines.charges.job import TrainingJob
from pipelines.charges.settings import Settings
from pipelines.charges.training import divide, train
from pipelines.errors import UserError


def test_the_test_cases_are_unseen_when_they_are_scored(small):
    held = set(divide(small).test.tolist())
    labels = [("只在测试中",) if i in held else names for i, names in enumerate(small.labels)]
    trained = train(Cases(small.texts, labels, small.rows))
    assert trained.evaluation.scores.recall == 0
    assert "只在测试中" in trained.model.classes_
    assert trained.model.card_.cases == len(small)


def test_copies_with_other_masks_stay_on_one_side(small):
    copies = [text.replace("某", "××") for text in small.texts]
    split = divide(Cases(small.texts + copies, small.labels * 2, small.rows * 2))
    for side in vars(split).values():
        assert 2 * len(set(side % len(small))) == len(side)


def test_too_little_to_learn_from_is_refused(small):
    with pytest.raises(UserError, match="at least 10 different cases"):
        train(small.take([0, 1, 2, 3, 4, 5] * 9))
    with pytest.raises(UserError, match="two different charges"):
        train(Cases(small.texts, [("盗窃",)] * len(small), small.rows))


def test_a_job_reports_its_losses_and_result(small):
    job = TrainingJob(small.take(range(12)), ["linear"], Settings())
    job.start()
    job.join()
    assert (job.done, job.problem) == (1, None)
    assert job.losses["linear"] == job.results["linear"].losses != []


@pytest.mark.parametrize("turns", [0, 1])
def test_a_cancelled_job_ends_with_no_result_whether_waiting_or_not(small, turns):
    turn = threading.Semaphore(turns)
    job = TrainingJob(small, ["linear"], Settings(), turn=turn)
    job.cancel()
    job.run()
    assert (job.results, job.problem) == ({}, None)
    assert turn.acquire(blocking=False) == bool(turns)


def test_a_job_stops_at_its_time_limit(small):
    job = TrainingJob(small, ["linear"], Settings(), seconds=-1)
    job.run()
    assert "limit" in str(job.problem)


def test_a_crash_does_not_quote_a_case(small, monkeypatch):
    monkeypatch.setattr(jobs, "train", lambda cases, *_: {}[cases.texts[0]])
    job = TrainingJob(small, ["linear"], Settings())
    job.run()
    assert "KeyError" in str(job.problem)
    assert small.texts[0] not in str(job.problem)
