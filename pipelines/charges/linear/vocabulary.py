"""Which characters, pairs and words a model may keep. Hashes hide nothing, so the rest must never reach its file."""

from collections.abc import Iterable
from functools import cache
from itertools import compress

import numpy as np
from safetensors import safe_open
from scipy import sparse

from pipelines.charges.linear.features import BUCKETS, count_buckets, hash_grams, hashed, presence
from pipelines.charges.preparing.primer import made_up_cases, primer
from pipelines.charges.preparing.words import dictionary, segment
from pipelines.charges.samples import SHIPPED
from pipelines.charges.text import SURNAMES, Letters

# What the parties are called tells the source of a text, and nothing about the act.
_ROLES = "被告人 原告 被告单位 嫌疑人 上诉人 第三人 公诉机关指控 检察院 经审理查明 本院 起诉书 被申请人 再审 一审 二审"
_KEPT_ALONE = "人单位三机关指理查明本起书申请再一二察经"
_SHARED_BY = 5
_COMMON = 100  # uses in the 60 million words behind the dictionary


def _marked(texts: Iterable[str]) -> np.ndarray:
    joined = "。".join(texts)
    marks = np.zeros(BUCKETS, bool)
    marks[count_buckets([joined]).indices] = True
    return marks


@cache
def _role_words() -> np.ndarray:
    return _marked([_ROLES.replace(" ", "。"), *SURNAMES]) & ~_marked([*_KEPT_ALONE, "单位", "机关"])


@cache
def _in_primer() -> np.ndarray:
    return _marked(sentence.text for sentence in primer()) & ~_beside_a_party()


@cache
def _public() -> np.ndarray:
    """Common words, the primer, and what the shipped model reads: the usual wording of public judgments."""
    marks = _marked(word for word, uses in dictionary().items() if uses >= _COMMON) | _in_primer()
    with safe_open(SHIPPED, "numpy") as shipped:
        marks[shipped.get_tensor("buckets")] = True
    return marks


@cache
def public_words() -> frozenset[str]:
    """For a network: the dictionary's words and the primer's, if all their characters and pairs are public."""
    words = sorted({*dictionary(), *(word.text for line in primer() for word in segment(line.text))} - SURNAMES)
    letters = Letters.of(words)
    buckets = hashed(letters)
    public = _public() | (_marked(case.text for case in made_up_cases()) & ~_beside_a_party())
    private = np.add.reduceat(((buckets > 0) & ~public[buckets]).any(axis=0), letters.starts[:-1])
    return frozenset(compress(words, private == 0))


@cache
def _beside_a_party() -> np.ndarray:
    names, others = (
        np.array([ord(c) for c in (*SURNAMES, "告")], np.uint32)[:, None],
        np.arange(0x4E00, 0xA000, dtype=np.uint32),
    )
    marks = np.zeros(BUCKETS, bool)
    marks[hash_grams(names << 16 | others)] = marks[hash_grams(others << 16 | names)] = True
    return marks


def permitted(labels: Iterable[str]) -> np.ndarray:
    """For an office's model: the public buckets, and those of the labels."""
    return (_public() & ~_role_words()) | _marked(labels)


def permitted_from_public_cases(counts: sparse.csr_array, law: Iterable[str]) -> np.ndarray:
    """For the shipped model: the dictionary, the law, the primer, and what many cases share unless it is a name."""
    shared = presence(counts).sum(axis=0) >= _SHARED_BY
    return (_marked([*dictionary(), *law]) | _in_primer() | (shared & ~_beside_a_party())) & ~_role_words()
