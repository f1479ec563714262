"""The texts that the linear model learns from, and the altered ones that its ranker practises on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from pipelines.charges.model import multi_hot
from pipelines.charges.primer import background, glosses
from pipelines.charges.text import Floats, Integers

_MOST_BACKGROUND = 3000


class Kind(IntEnum):
    """Where a text came from."""

    CASE = 0
    LEGAL = 1  # a charge's name or definition
    EVERYDAY = 2
    HARMLESS = 3
    BACKGROUND = 4
    GIST = 5
    EXCERPT = 6
    JOINED = 7
    BURIED = 8
    LONG_BACKGROUND = 9
    CUT_SHORT = 10  # so that where a source cuts its texts says nothing about the charges


@dataclass(frozen=True)
class Lessons:
    """Texts, their multi-hot charges and their kinds."""

    texts: list[str]
    targets: Floats
    kinds: Integers

    @classmethod
    def join(cls, *parts: tuple[Kind, Sequence[str], Floats]) -> "Lessons":
        """Several groups of texts as one."""
        return cls(
            [text for _, texts, _ in parts for text in texts],
            np.concatenate([targets for _, _, targets in parts]),
            np.concatenate([np.full(len(texts), kind) for kind, texts, _ in parts]),
        )

    def extended(self, kind: Kind, texts: list[str], targets: Floats) -> "Lessons":
        """These lessons, and then some more."""
        kinds = np.append(self.kinds, np.full(len(texts), kind))
        return Lessons(self.texts + texts, np.concatenate([self.targets, targets]), kinds)

    def of(self, kind: Kind, rows: Integers) -> tuple[Kind, list[str], Floats]:
        """The texts of one kind among some rows."""
        rows = rows[self.kinds[rows] == kind]
        return kind, [self.texts[row] for row in rows], self.targets[rows]


def with_primer(texts: Sequence[str], targets: Floats, charges: Sequence[str], random: np.random.Generator) -> Lessons:
    """The cases, and the primer's sentences about their charges and about no offence."""
    groups: dict[Kind, list[tuple[str, str]]] = {
        Kind.LEGAL: [(charge, charge) for charge in charges],
        Kind.EVERYDAY: [],
        Kind.HARMLESS: [],
        Kind.BACKGROUND: [(text, "") for text in background(min(300 + len(texts) // 5, _MOST_BACKGROUND), random)],
    }
    for gloss in glosses(set(charges)):
        groups[Kind[gloss.wording.upper()] if gloss.charge else Kind.HARMLESS].append((gloss.text, gloss.charge))
    added = (
        (kind, [text for text, _ in group], multi_hot([(charge,) for _, charge in group], charges))
        for kind, group in groups.items()
    )
    return Lessons.join((Kind.CASE, texts, targets), *added)


def practice(lessons: Lessons, rows: Integers, random: np.random.Generator) -> Lessons:
    """Held-out rows, and from them what users also paste: excerpts, several offences, and long documents."""
    plain = [lessons.of(kind, rows) for kind in (Kind.CASE, Kind.EVERYDAY, Kind.HARMLESS, Kind.BACKGROUND)]
    _, cases, targets = plain[0]
    _, harmless, no_charges = plain[2]
    filler = [*harmless, *plain[3][1]]
    paragraphs = ["。".join(random.choice(harmless, random.integers(2, 9))) for _ in harmless]

    def pick(share: float, among: Integers) -> Integers:
        return random.permutation(among)[: int(share * len(cases))]

    def excerpt(text: str) -> str:
        length = int(2 ** random.uniform(4, 7))
        start = random.integers(max(1, int(0.7 * len(text)) - length))
        return text[start : start + length]

    def padding() -> str:
        return "。".join(filler[i] for i in random.integers(len(filler), size=int(2 ** random.uniform(1, 7))))

    everyone = np.arange(len(cases))
    cut, buried = pick(0.1, np.flatnonzero(targets.sum(axis=1) == 1)), pick(0.02, everyone)
    shortened = pick(0.6, everyone)
    first, second = pick(0.04, everyone), pick(0.04, everyone)
    joined = [cases[a] + cases[b] for a, b in zip(first, second, strict=True)]
    _, sentences, meanings = plain[1]
    one, other = (random.integers(len(sentences), size=len(sentences)) for _side in range(2))
    joined += [f"{sentences[a]}，{sentences[b]}" for a, b in zip(one, other, strict=True)]
    both = [np.maximum(targets[first], targets[second]), np.maximum(meanings[one], meanings[other])]
    return Lessons.join(
        *plain,
        lessons.of(Kind.GIST, rows),
        (Kind.LONG_BACKGROUND, paragraphs, no_charges),
        (Kind.CUT_SHORT, [cases[i][: random.integers(100, 400)] for i in shortened], targets[shortened]),
        (Kind.EXCERPT, [excerpt(cases[i]) for i in cut], targets[cut]),
        (Kind.JOINED, joined, np.concatenate(both)),
        (Kind.BURIED, [padding() + cases[i] + padding() for i in buried], targets[buried]),
        (Kind.LONG_BACKGROUND, [padding() + padding() for _ in buried], 0 * targets[buried]),
    )
