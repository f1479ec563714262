import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.charges.linear.features import Features, count_buckets
from pipelines.charges.linear.passages import Passages
from pipelines.charges.linear.reader import Reader
from pipelines.charges.linear.reader_fitting import extended_reader, fit_reader
from pipelines.charges.linear.training_set import TrainingSet
from pipelines.charges.text import Letters
from pipelines.progress import unwatched

FILLER = [chr(code) for code in range(0x5400, 0x5480)]


def texts_of(first, second, count, random):
    """Two phrases in noise, far enough apart to fall in different passages."""
    return [f"{first}，{''.join(random.choice(FILLER, 60))}，{second}" for _ in range(count)]


def scores(reader, features, texts):
    letters = Letters.of(texts)
    return reader.score(features, features.columns(letters), letters.lengths)


@pytest.fixture(scope="module")
def taught():
    """Both classes have the same words, and only which of them stand together tells them apart."""
    random = np.random.default_rng(0)
    phrasings = [("公款，侵吞", "私款，借用"), ("公款，借用", "私款，侵吞")]
    texts, fresh = ([text for pair in phrasings for text in texts_of(*pair, n, random)] for n in (600, 20))
    buckets = np.union1d(0, count_buckets([*FILLER, "公款，侵吞，私款，借用"]).indices).astype(np.uint32)
    features = Features(buckets, np.where(np.isin(buckets, count_buckets(FILLER).indices), 0.2, 2).astype(np.float32))
    targets = np.eye(2, dtype=np.float32).repeat(600, axis=0)
    return fit_reader(features, TrainingSet.of_cases(texts, targets), random, unwatched), features, fresh


def test_the_reader_learns_which_words_stand_together(taught):
    assert scores(*taught)[:, :2].argmax(axis=1).tolist() == [0] * 20 + [1] * 20


def test_a_text_is_read_the_same_alone_among_others_and_from_a_file(taught):
    reader, features, texts = taught
    alone = scores(reader, features, texts[:1])[0]
    np.testing.assert_allclose(scores(reader, features, [texts[-1] * 3, "", texts[0]])[2], alone, atol=1e-4)
    opened = Reader.from_arrays(reader.to_arrays(), len(features.buckets), 3)
    np.testing.assert_allclose(scores(opened, features, texts[:1])[0], alone, atol=0.1)
    with pytest.raises(ValueError, match="output"):
        Reader.from_arrays(reader.to_arrays(), len(features.buckets), 4)


def test_added_cases_teach_a_copy_of_the_reader_a_new_charge(taught):
    reader, features, texts = taught
    random, before = np.random.default_rng(1), scores(*taught)
    added = [*texts_of("公款，私款", "侵吞，借用", 200, random), *texts * 10]
    targets = np.eye(3, dtype=np.float32)[[2] * 200 + ([0] * 20 + [1] * 20) * 10]
    extended = extended_reader(reader, features, TrainingSet.of_cases(added, targets), random, unwatched)
    assert scores(extended, features, [added[0], texts[0], texts[-1]])[:, :3].argmax(axis=1).tolist() == [2, 0, 1]
    np.testing.assert_array_equal(scores(*taught), before)


@given(st.lists(st.integers(1, 400), min_size=1, max_size=8), st.integers(8, 120))
def test_passages_cover_each_text_and_gather_back(lengths, about):
    passages = Passages.of(np.array(lengths), about)
    rows = np.sin(np.arange(3 * len(passages.owners), dtype=np.float32)).reshape(-1, 3)
    assert np.bincount(passages.owners, passages.lengths).tolist() == lengths
    assert passages.lengths.min() > 0
    np.testing.assert_array_equal(passages.best(rows), np.maximum.reduceat(rows, passages.firsts))
    total = passages.total(rows, np.ones(len(rows)))
    np.testing.assert_allclose(total, np.add.reduceat(rows, passages.firsts), atol=1e-5)
