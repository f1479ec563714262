"""One contract for all three models."""

import json
import lzma
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from pipelines.charges.card import Document
from pipelines.charges.evidence import evidence_for
from pipelines.charges.linear.features import hashed
from pipelines.charges.linear.model import LinearModel
from pipelines.charges.model import ChargeModel, model_class
from pipelines.charges.text import Letters
from pipelines.errors import UserError
from pipelines.storage.model_file import dump_model, load_model

# The networks here have most weights set to zero, to keep the files small.
FIXTURES = Path(__file__).parent / "fixtures"
THEFT = "2020年3月2日晚上，在青禾市东街附近，简某趁甄某熟睡，窃取甄某的手机后离开。"
DRUNK = "简某醉酒后驾驶小型轿车被民警查获，血液中酒精含量为150毫克/100毫升。"


def test_learns_a_small_task(trained):
    assert trained.evaluation.metrics.micro_f1 >= 0.85
    assert trained.losses[-1].training < trained.losses[0].training / 2
    assert trained.model.predict([THEFT, DRUNK]) == [["盗窃"], ["危险驾驶"]]


def test_a_text_scores_the_same_alone_and_among_others(trained):
    alone = trained.model.predict_proba([DRUNK])
    among = trained.model.predict_proba(pd.Series([THEFT * 3, None, DRUNK, ""]))
    np.testing.assert_allclose(among[2], alone[0], atol=1e-5)
    assert ((among >= 0) & (among <= 1)).all()
    assert trained.model.predict([]) == []


def test_abstains_on_what_is_no_case(trained):
    assert (
        trained.model.predict(["", "偷", "He stole a phone.", "先把牛肉切片，再把洋葱切丝，翻炒两分钟。"]) == [[]] * 4
    )


def test_evidence_points_at_the_act(trained):
    start, end = evidence_for(trained.model, DRUNK + "事后简某向单位请假。", "危险驾驶").passages[0]
    assert "酒" in DRUNK[start:end]


def test_a_saved_model_gives_the_same_answers(trained):
    opened = ChargeModel.load(trained.model.to_bytes())
    np.testing.assert_allclose(opened.predict_proba([THEFT]), trained.model.predict_proba([THEFT]), atol=1e-6)
    assert (type(opened), opened.version, opened.card_) == (
        type(trained.model),
        trained.model.version,
        trained.model.card_,
    )
    assert "synthetic" in opened.warnings()[0]


def test_guessing_recovers_common_words_from_the_file_but_no_name_or_rare_word(trained, small):
    secrets = ["张伟", "杭州", "燚", "氍毹"]
    texts = [
        f"{text}，{'，'.join(secrets)}" if n % 2 else f"{'，'.join(secrets)}，{text}"
        for n, text in enumerate(small.texts[:20])
    ]
    model = clone(trained.model).set_params(**{"folds": 2} if trained.model.method == "linear" else {"epochs": 1})
    _document, arrays = load_model(model.fit(texts, small.labels[:20]).to_bytes(), "charges", Document)

    def is_in_the_file(word):
        if "vocabulary" in arrays:
            return zlib.crc32(word.encode()) in arrays["vocabulary"]
        return hashed(Letters.of([word]))[len(word) - 1, 0] in arrays["buckets"]

    assert is_in_the_file("驾驶")
    assert list(filter(is_in_the_file, secrets)) == []


def test_a_crime_that_it_has_no_label_for_gets_no_charge_and_the_reason(trained):
    (opinion,) = trained.model.opinions(["他在禁渔期用电瓶在河里捕鱼。"])
    assert opinion.charges == []
    assert "only its 3 charges" in str(opinion.reason)


@pytest.mark.usefixtures("one_network")
def test_a_model_that_has_seen_only_crimes_names_no_charge_for_a_civil_case(small):
    model = LinearModel(folds=2).fit(small.texts[:40], small.labels[:40])
    civil = [
        "2020年3月2日，简某向甄某借款人民币5万元，约定月利率1%。到期后简某未还，甄某诉至法院，请求判令归还本息。",
        "2020年3月2日，简某驾驶小型轿车与甄某的车相撞。保险公司拒绝理赔，简某遂起诉，要求按保险合同支付修理费。",
    ]
    assert model.predict([*civil, DRUNK]) == [[], [], ["危险驾驶"]]


def test_a_wrong_parameter_is_refused(trained):
    for wrong in ({"seed": -1}, {"seed": "0"}, {next(iter(trained.model.get_params())): 0}):
        with pytest.raises(ValueError, match=f"{next(iter(wrong))} must be"):
            clone(trained.model).set_params(**wrong).fit([THEFT, DRUNK], ["盗窃", "危险驾驶"])


def test_arrays_that_do_not_fit_are_refused(trained):
    document, arrays = load_model(trained.model.to_bytes(), "charges", Document)
    largest = max(arrays, key=lambda name: arrays[name].size)
    spoiled = [
        (document, {name: array for name, array in arrays.items() if name != largest}),
        (document, arrays | {largest: arrays[largest][1:]}),
        (document, arrays | {largest: np.full(arrays[largest].shape, np.nan, np.float32)}),
        (document.model_copy(update={"charges": document.charges[:2]}), arrays),
        (document.model_copy(update={"settings": {"colour": 1}}), arrays),
    ]
    for parts in spoiled:
        with pytest.raises(UserError, match="damaged"):
            ChargeModel.load(dump_model("charges", *parts))


def test_a_clone_is_unfitted_and_the_seed_decides_the_fit(trained, small):
    model = clone(trained.model)
    with pytest.raises(NotFittedError):
        model.predict([THEFT])
    model.set_params(**{"folds": 2} if model.method == "linear" else {"epochs": 1})
    texts, cells = small.texts[:30], ["罪;".join(names) for names in small.labels[:30]]
    first, second = (clone(model).fit(texts, cells) for _ in range(2))
    assert first.to_bytes() == second.to_bytes()
    assert first.classes_.tolist() == ["危险驾驶", "盗窃", "诈骗"]


@pytest.mark.usefixtures("one_network")
def test_arrays_and_labels_that_the_primer_does_not_know_are_learned(small):
    labels = np.array([["盗窃", "危险驾驶", "诈骗"].index(names[0]) for names in small.labels])
    model = LinearModel().fit(np.array(small.texts[:20])[:, None], labels[:20])
    assert (model.classes_.tolist(), model.n_features_in_) == (["0", "1", "2"], 1)
    assert model.score(small.texts[20:], labels[20:]) > 0.85


@pytest.mark.parametrize("method", ["linear", "mlp", "attention"])
def test_version_1_files_still_open(method):
    if method != "linear":
        pytest.importorskip("torch")
    data = lzma.decompress((FIXTURES / f"{method}-v1.model.xz").read_bytes())
    expected = json.loads((FIXTURES / "probabilities.json").read_text())[method]
    np.testing.assert_allclose(ChargeModel.load(data).predict_proba([THEFT, DRUNK]), expected, atol=2e-3)


def test_a_model_with_former_names_shows_todays_and_no_grouping(trained):
    document, arrays = load_model(trained.model.to_bytes(), "charges", Document)
    old = document.model_copy(update={"charges": ["经济犯", "偷税", "逃税"]})
    model = ChargeModel.load(dump_model("charges", old, arrays))
    assert model.classes_.tolist() == ["逃税"]
    assert model.predict([THEFT, DRUNK]) == [["逃税"], []]


def test_without_torch_the_networks_say_how_to_add_it(monkeypatch):
    monkeypatch.setattr("pipelines.charges.model.has_networks", lambda: False)
    assert model_class("linear") is LinearModel
    with pytest.raises(UserError, match="neural"):
        model_class("attention")


def test_predicting_loads_neither_torch_nor_jieba():
    code = (
        "import sys; from pipelines.charges import batch, evidence, methods;"
        f"assert methods.shipped_model().predict([{THEFT!a}])[0];"
        "assert not {'torch', 'jieba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
