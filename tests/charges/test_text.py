import tempfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assets.charges.make_sample import sample_csv
from pipelines.charges.evidence import evidence_for
from pipelines.charges.law.names import charges_in
from pipelines.charges.linear.features import BUCKETS, count, hashed
from pipelines.charges.preparing import words
from pipelines.charges.preparing.split import split_cases
from pipelines.charges.samples import SAMPLE
from pipelines.charges.text import Letters, batches
from pipelines.charges.walkthrough import Walkthrough

quick = settings(max_examples=40, deadline=None, derandomize=True)
texts = st.text(st.one_of(st.sampled_from("盗窃手机，。 ×某竊\0\n"), st.characters()), max_size=300)


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("走私、贩卖、运输、制造毒品罪", ["走私、贩卖、运输、制造毒品"]),
        ("盗窃罪;盗窃", ["盗窃"]),
        ("盗窃罪，诈骗罪", ["盗窃", "诈骗"]),
        ("盗窃|诈骗\n抢劫", ["盗窃", "诈骗", "抢劫"]),
        ('["窝藏、包庇", "盗窃"]', ["窝藏、包庇", "盗窃"]),
        ("[盗窃][诈骗]", ["盗窃", "诈骗"]),
        (" 盗 窃 罪　", ["盗窃"]),
        ("包庇毒品犯罪分子罪", ["包庇毒品犯罪分子"]),
        ("盗窃罪、诈骗罪", ["盗窃", "诈骗"]),
        ("贩卖毒品罪；非法持有枪支罪", ["走私、贩卖、运输、制造毒品", "非法持有、私藏枪支、弹药"]),
        ("非法获取公民个人信息罪", ["侵犯公民个人信息"]),
        ("组织他人偷越国(边)境罪", ["组织他人偷越国（边）境"]),
        ("帮信罪", ["帮助信息网络犯罪活动"]),
        ("不构成犯罪", []),
        ("N/A", []),
        ("", []),
    ],
)
def test_charges_in_a_cell(cell, names):
    assert list(charges_in(cell)) == names


@quick
@given(st.lists(texts, min_size=1, max_size=4))
def test_no_text_reaches_into_its_neighbour(batch):
    def counted(some):
        letters = Letters.of(some)
        return count(hashed(letters), letters.lengths, BUCKETS)

    together = counted(batch)
    for row, text in enumerate(batch):
        assert (together[[row]] != counted([text])).nnz == 0


@quick
@given(texts)
def test_any_text_gets_probabilities_and_evidence_inside_it(shipped, text):
    assert np.isfinite(shipped.predict_proba([text])).all()
    evidence = evidence_for(shipped, text, "盗窃")
    assert all(0 <= start < end <= len(text) for start, end in evidence.passages)
    assert all(any(a <= start < end <= b for a, b in evidence.passages) for start, end in evidence.key_words)


def test_batches_keep_every_text_in_order():
    everything = ["长" * 150_000] * 4 + [str(i) for i in range(5000)]
    parts = list(batches(everything))
    assert len(parts) > 2
    assert [text for part in parts for text in part] == everything


@quick
@given(st.lists(st.integers(1, 30), min_size=3, max_size=60), st.integers(0, 99))
def test_a_split_keeps_duplicates_together_and_no_side_empty(sizes, seed):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    sides = list(vars(split_cases(groups, seed)).values())
    assert sorted(np.concatenate(sides)) == list(range(len(groups)))
    assert all(map(len, sides))
    assert sum(len(set(groups[side])) for side in sides) == len(sizes)


def test_the_split_is_85_10_5():
    assert [len(side) for side in vars(split_cases(np.arange(1000))).values()] == [850, 100, 50]


def test_words_keep_what_decides_a_case_and_point_at_the_original():
    text = "被告人 張某 不 是 他 的，无意，故意 竊取"
    found = words.content_words(text, 20)
    assert {"不是", "故意", "无意", "窃取"} <= {word.text for word in found}
    assert not {"被告人", "的"} & {word.text for word in found}
    assert text[found[-1].start : found[-1].end] == "竊取"


def test_segmenting_leaves_no_cache_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert list(words._tokenizer.__wrapped__().cut("窃取手机")) == ["窃取", "手机"]
    assert not list(tmp_path.iterdir())


def test_the_steps_of_one_case_agree_with_each_other(small):
    walk = Walkthrough.of(small, np.arange(100), length=64)
    steps = walk.steps(small.texts[0], small.labels[0])
    assert steps.kept == [word for word, is_stop in steps.words if not is_stop]
    assert steps.indices[len(steps.kept) :] == [0] * (64 - len(steps.kept))
    assert all(walk.commonest[i - 2] == word for word, i in zip(steps.kept, steps.indices, strict=False) if i > 1)
    assert {name for name, on in zip(steps.charges, steps.labels, strict=True) if on} == set(small.labels[0])


def test_the_sample_is_what_its_generator_writes(sample):
    assert SAMPLE.read_text(encoding="utf-8-sig") == sample_csv()
    assert (len(sample), sample.synthetic) == (573, True)
