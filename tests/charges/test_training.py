import numpy as np
import pytest
from scipy import sparse

from pipelines.charges.cases import Cases
from pipelines.charges.linear.softmax import fit_softmax
from pipelines.charges.linear.training_set import TrainingSet, topping_up
from pipelines.charges.model import ChargeModel
from pipelines.charges.preparing.primer import primer
from pipelines.charges.settings import Settings
from pipelines.charges.training import add_cases, divide, train
from pipelines.errors import UserError
from pipelines.progress import unwatched

PLACES = ["东滩", "西湾", "南汊", "北港", "老码头"]


@pytest.mark.usefixtures("one_network")
def test_the_test_cases_are_unseen_when_they_are_scored(small):
    held = set(divide(small).test.tolist())
    labels = [("只在测试中",) if i in held else names for i, names in enumerate(small.labels)]
    trained = train(Cases(small.texts, labels, small.rows), settings=Settings(folds=2))
    assert trained.evaluation.metrics.recall == 0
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


def test_added_cases_teach_the_shipped_model_and_it_forgets_nothing(shipped):
    texts = [
        f"{name}某在{place}私自架设电鳗桩，收取桩位费{n}千元。"
        for n, name in enumerate("甲乙丙丁", 2)
        for place in PLACES
    ]
    version, probes = shipped.version, [line.text for line in primer() if line.kind == "example"][::8]
    added = add_cases(Cases(texts, [("非法捕捞水产品",)] * len(texts), list(range(len(texts)))))
    assert (added.before.metrics.recall, added.evaluation.metrics.recall) == (0, 1)
    opened = ChargeModel.load(added.model.to_bytes())
    assert (len(opened.classes_), opened.card_.added_cases) == (483, len(texts))
    assert np.mean([a == b for a, b in zip(opened.predict(probes), shipped.predict(probes), strict=True)]) > 0.95
    assert (shipped.version, shipped.card_.added_cases) == (version, 0)


def test_one_correction_can_be_added_even_with_a_label_of_the_offices_own(shipped):
    text = "辛某在河滩私自架设电鳗桩，向过往渔船收取桩位费，屡经劝阻仍不拆除，致使航道堵塞多日。"
    added = add_cases(Cases([text], [("占滩设桩",)], [2]))
    assert added.evaluation.metrics is None
    assert added.model.predict([text]) == [["占滩设桩"]]
    assert added.model.warnings() == []


def test_the_primer_fills_in_only_for_a_charge_that_has_few_cases():
    targets = np.eye(3, dtype=np.float32).repeat([30, 4, 1], axis=0)
    cases = TrainingSet.of_cases([""] * 35, targets)
    added = topping_up(cases, ["盗窃", "重婚", "甲类"], 10, np.random.default_rng(0))
    assert (added.targets.sum(axis=0).tolist(), (~added.is_offence).sum()) == ([0, 6, 0], 100)


def test_softmax_regression_finds_both_charges_of_a_text_and_passes_over_one_with_none():
    targets = np.tile(np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [0, 0, 0]], np.float32), (30, 1))
    vectors = sparse.csr_array(np.column_stack([targets, ~targets.any(axis=1)]) / np.float32(5))
    weights = fit_softmax(vectors, targets, np.ones(len(targets)), np.random.default_rng(0), unwatched)
    assert ((vectors @ weights > 0) == targets).all()
