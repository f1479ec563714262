"""The networks' view of a text: words, without stop words, as indices into a frequency-ranked vocabulary."""

import warnings
import zlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from assets import ASSETS
from pipelines.charges.text import SURNAMES, Integers, Letters

PADDING = 0
UNKNOWN = 1
FIRST_WORD = 2
MOST_WORDS = 20_000
_FEWEST_USES = 10


class Word(NamedTuple):
    """A word, and the characters ``start:end`` of the original text that it stands for."""

    text: str
    start: int
    end: int


@cache
def _tokenizer() -> Any:
    with warnings.catch_warnings(action="ignore"):
        import jieba

    # jieba's own start-up writes a cache to the shared temporary folder, and trusts one it finds there.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@cache
def dictionary() -> dict[str, int]:
    """The words of jieba's public dictionary with their counts, without people, places and bodies."""
    with _tokenizer().get_dict_file() as file:
        entries = map(str.split, file.read().decode().splitlines())
    return {
        word: int(count)
        for word, count, tag in entries
        if int(count) >= _FEWEST_USES and not tag.startswith(("nr", "ns", "nt")) and word not in SURNAMES
    }


@cache
def stop_words() -> frozenset[str]:
    """A short list. The usual ones drop 不, 无 and 故意, which decide cases."""
    return frozenset((ASSETS / "charges" / "stop-words.txt").read_text(encoding="utf-8").split())


def segment(text: str) -> Iterator[Word]:
    """The words of a text, found lazily. Guessing unlisted words is off: it would mostly find names.

    >>> [word.text for word in segment("張某在超市竊取了2部手機。")]
    ['张', '在', '超市', '窃取', '了', '部手机']
    """
    letters = Letters.of([text])
    places = letters.places.tolist()
    for word, start, end in _tokenizer().tokenize(str(letters), HMM=False):
        if word != " ":
            yield Word(word, places[start], places[end - 1] + 1)


def content_words(text: str, length: int) -> list[Word]:
    """The first ``length`` words that are not stop words."""
    stop = stop_words()
    return list(islice((word for word in segment(text) if word.text not in stop), length))


def _code(word: str) -> int:
    return zlib.crc32(word.encode())


@dataclass(frozen=True)
class Vocabulary:
    """Words from the most to the least frequent, kept as checksums. Anyone can test a guess against those."""

    codes: Integers

    @classmethod
    def of(cls, texts: Iterable[Sequence[str]], public: Container[str]) -> "Vocabulary":
        """Rank the ``public`` words that occur in at least two texts."""
        uses: Counter[str] = Counter()
        cases: Counter[str] = Counter()
        for words in texts:
            uses.update(words)
            cases.update(set(words))
        ranked = [_code(word) for word, _ in uses.most_common() if cases[word] > 1 and word in public]
        return cls(np.array(ranked[:MOST_WORDS], np.uint32))

    def __len__(self) -> int:
        return FIRST_WORD + len(self.codes)

    def encode(self, texts: Sequence[Sequence[str]], length: int) -> Integers:
        """One row of ``length`` indices for each text: 0 pads, 1 is an unlisted word, 2 the commonest.

        >>> texts = [["手机", "窃取", "窃取", "刀"], ["手机", "窃取", "刀"]]
        >>> Vocabulary.of(texts, public={"手机", "窃取"}).encode([["手机", "刀", "窃取"]], 5)
        array([[3, 1, 2, 0, 0]], dtype=int32)
        """
        index = {code: place for place, code in enumerate(self.codes.tolist(), start=FIRST_WORD)}
        rows = np.full((len(texts), length), PADDING, np.int32)
        for row, words in zip(rows, texts, strict=True):
            row[: len(words)] = [index.get(_code(word), UNKNOWN) for word in words[:length]]
        return rows
