"""How one case becomes numbers for the networks, step by step."""

from dataclasses import dataclass

from pipelines.charges.cases import Cases
from pipelines.charges.linear.vocabulary import public_words
from pipelines.charges.metrics import multi_hot
from pipelines.charges.preparing.words import Vocabulary, content_words, segment, stop_words
from pipelines.charges.text import Integers


@dataclass(frozen=True)
class Steps:
    """``words`` has each word and whether it is a stop word; ``kept`` are those that the networks read."""

    words: list[tuple[str, bool]]
    kept: list[str]
    indices: list[int]
    charges: list[str]
    labels: list[int]


@dataclass(frozen=True)
class Walkthrough:
    """The vocabulary and the charges of some training cases."""

    vocabulary: Vocabulary
    commonest: list[str]
    charges: list[str]
    length: int

    @classmethod
    def of(cls, cases: Cases, training: Integers, length: int) -> "Walkthrough":
        """Build the vocabulary as the networks do, from the training side alone."""
        texts = [[word.text for word in content_words(cases.texts[i], length)] for i in training]
        vocabulary = Vocabulary.of(texts, public_words())
        distinct = list({word for words in texts for word in words})
        places = vocabulary.encode([[word] for word in distinct], 1)[:, 0].tolist()
        commonest = [word for place, word in sorted(zip(places, distinct, strict=True)) if place > 1]
        return cls(vocabulary, commonest, sorted(cases.charge_counts()), length)

    def steps(self, text: str, charges: tuple[str, ...]) -> Steps:
        """Follow one case."""
        kept = [word.text for word in content_words(text, self.length)]
        return Steps(
            [(word.text, word.text in stop_words()) for word in segment(text)],
            kept,
            self.vocabulary.encode([kept], self.length)[0].tolist(),
            self.charges,
            multi_hot([charges], self.charges)[0].astype(int).tolist(),
        )
