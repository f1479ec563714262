"""Texts as one array of letters, with everything that must not affect a result folded away."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

MAX_CHARACTERS = 200_000
# Characters that in a case are nearly always someone's name or stand in for it.
SURNAMES = frozenset(
    "王李张刘陈杨赵吴徐孙朱胡郭何罗郑梁谢宋唐邓冯韩曹彭肖董潘袁蔡蒋杜苏魏吕丁沈姚卢姜崔谭陆范汪廖贾韦邹孟秦邱尹薛闫"
    "侯陶贺郝龚邵覃莫孔汤赖樊殷倪甲乙丙戊"
)
BREAK = 0
_SKIPPED = 1
_HAN = range(0x3400, 0xA000)
_MASKS = "×✕╳xX*○〇□■●某"
_BATCH_CHARACTERS = 250_000
_BATCH_TEXTS = 2048
# A criminal record is not the offence being described. It has a few words for its cause, then only dates and courts.
_EARLIER_CONVICTION = re.compile(
    r"[因曾](?:犯[^。；;\0]{1,40}?罪|(?<=曾)因[^。；;，,\0]{1,14}?|犯[^。；;，,\0]{1,14}?)[，,]?"
    r"(?:分别|先后)?[于於在]?[\d\s年月日×xX*某、和]*[，,]?(?:[被经由][^。；;，,\0]{0,40}?)?(?:判[处處刑]|行政拘留)"
)


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def simplify(text: str) -> str:
    """Simplified characters, and half-width letters, digits and punctuation."""
    return _converter().convert(unicodedata.normalize("NFKC", text).replace("\0", ""))


def _code_points(text: str) -> Integers:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _folding() -> Integers:
    """For each character: its simplified or lower-case form, a break, or the mark for skipping it."""
    table = np.full(0x10000, BREAK, np.uint32)
    table[_HAN] = _code_points(_converter().convert("\n".join(map(chr, _HAN))))[::2]
    table[(table >= _HAN.stop)] = BREAK
    for code in (*range(1, 0x3400), *range(0xF900, 0xFFFF)):
        plain = unicodedata.normalize("NFKC", chr(code))
        if plain in _MASKS or plain.isspace() or unicodedata.category(chr(code)) == "Cf":
            table[code] = _SKIPPED
        elif len(plain) == 1 and ord(plain) in _HAN:
            table[code] = table[ord(plain)]
        elif len(plain) == 1 and plain.isascii() and plain.isalpha():
            table[code] = ord(plain.lower())
    table[_code_points(_MASKS)] = _SKIPPED
    return table


@cache
def _normalising() -> Integers:
    """For each character: its simplified or half-width form, or itself."""
    table = np.arange(0x10000, dtype=np.uint16)
    table[_HAN] = np.where(_folding()[_HAN] > _SKIPPED, _folding()[_HAN], _HAN)
    table[0xFF01:0xFF5F] = range(0x21, 0x7F)
    return table


def normalised(texts: Sequence[str]) -> list[str]:
    """The texts as the law's rules read them: as `simplify` would, but fast, and with every character in its place.

    >>> normalised(["竊取１２元，", "甲"])
    ['窃取12元,', '甲']
    """
    units = _code_points("".join(texts))
    joined = np.where(units < 0x10000, _normalising().take(units, mode="clip"), units)
    whole = joined.tobytes().decode("utf-32-le", "surrogatepass")
    return [whole[start:end] for start, end in pairwise(accumulate(map(len, texts), initial=0))]


@dataclass(frozen=True)
class Letters:
    """Texts end to end, each closed by a break. Spaces, masks and earlier convictions are left out.

    Digits and punctuation are breaks. ``places`` says where each letter stood in the joined texts.

    >>> str(Letters.of(["張某 以××罪，於3日竊取ＶＣＤ"]))
    '张以罪 于 日窃取vcd '
    """

    codes: Integers
    places: Integers
    starts: Integers

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Letters":
        """Fold a batch of texts."""
        joined = "\0".join(texts) + "\0"
        codes = _folding().take(_code_points(joined), mode="clip")
        for found in _EARLIER_CONVICTION.finditer(joined):
            codes[found.start() : found.end()] = _SKIPPED
        places = np.flatnonzero(codes != _SKIPPED)
        starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        return cls(codes[places], places, np.searchsorted(places, starts))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __str__(self) -> str:
        return self.codes.tobytes().decode("utf-32-le").replace("\0", " ")

    @property
    def lengths(self) -> Integers:
        """The number of codes in each text, its closing break included."""
        return np.diff(self.starts)

    def count(self, *, chinese: bool) -> Integers:
        """The number of Chinese characters, or else of Latin letters, in each text."""
        is_han = self.codes >= _HAN.start
        wanted = is_han if chinese else ~is_han & (self.codes != BREAK)
        return np.add.reduceat(wanted, self.starts[:-1], dtype=np.int32)


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Consecutive runs of texts, each small enough for the processor's cache."""
    start = size = 0
    for end, text in enumerate(texts, start=1):
        size += len(text)
        if size >= _BATCH_CHARACTERS or end - start == _BATCH_TEXTS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def leading(scores: Floats, count: int) -> Integers:
    """The columns of each row's highest scores, best first."""
    rest, columns = np.array(scores, order="C"), []
    for _place in range(min(count, scores.shape[1])):  # For a few of hundreds, this is quicker than partitioning.
        columns.append(rest.argmax(axis=1))
        rest[np.arange(len(rest)), columns[-1]] = -np.inf
    return np.column_stack(columns)
