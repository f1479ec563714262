"""The texts that the linear model learns from, and the altered ones that its second stage is fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.metrics import multi_hot
from pipelines.charges.preparing.primer import background, framed, primer
from pipelines.charges.text import Floats, Integers

_MOST_BACKGROUND, _MOST_FRAMED = 3000, 700


class Kind(IntEnum):
    """Where a text came from. The kinds up to ``UNLABELLED_OFFENCE`` describe an offence."""

    CASE = 0
    DEFINITION = 1  # a charge's name, elements or statute
    EXAMPLE = 2
    KEY_CLAUSES = 3
    EXCERPT = 4
    JOINED = 5
    BURIED = 6
    CUT_SHORT = 7  # so that where a source cuts its texts says nothing about the charges
    FRAMED = 8  # an example or a case's opening, as news or as a question
    UNLABELLED_OFFENCE = 9  # the primer's example of a charge that this model does not have
    NO_CRIME_CASE = 10
    NO_CRIME_EXCERPT = 11
    NO_CRIME_FRAMED = 12
    HARMLESS = 13
    BACKGROUND = 14
    LONG_BACKGROUND = 15


def by_kind(weights: Mapping[Kind, float], kinds: Integers) -> Floats:
    """The weight of each text's kind, or 0."""
    return np.array([weights.get(kind, 0) for kind in Kind], np.float32)[kinds]


Group = tuple[Kind, Sequence[str], Floats]


@dataclass(frozen=True)
class TrainingSet:
    """Texts, their multi-hot charges and their kinds."""

    texts: list[str]
    targets: Floats
    kinds: Integers

    @classmethod
    def join(cls, *groups: Group) -> "TrainingSet":
        """Several groups of texts as one."""
        return cls(
            [text for _, texts, _ in groups for text in texts],
            np.concatenate([targets for _, _, targets in groups]),
            np.concatenate([np.full(len(texts), kind) for kind, texts, _ in groups]),
        )

    @classmethod
    def of_cases(cls, texts: Sequence[str], targets: Floats) -> "TrainingSet":
        """Real cases, with a charge or with none."""
        return cls(list(texts), targets, np.where(targets.any(axis=1), Kind.CASE, Kind.NO_CRIME_CASE))

    def __add__(self, other: "TrainingSet") -> "TrainingSet":
        targets = np.concatenate([self.targets, other.targets])
        return TrainingSet(self.texts + other.texts, targets, np.concatenate([self.kinds, other.kinds]))

    @property
    def is_offence(self) -> np.ndarray:
        """For each text, whether it describes an offence, with or without a label."""
        return self.kinds <= Kind.UNLABELLED_OFFENCE

    def of(self, kind: Kind, rows: Integers) -> Group:
        """The texts of one kind among some rows."""
        rows = rows[self.kinds[rows] == kind]
        return kind, [self.texts[row] for row in rows], self.targets[rows]


def from_primer(
    charges: Sequence[str], statute: Mapping[str, str], cases: int, random: np.random.Generator
) -> TrainingSet:
    """What is added to so many cases: definitions and examples of their charges, and text about no offence."""
    groups: dict[Kind, list[tuple[str, str]]] = {kind: [] for kind in Kind}
    groups[Kind.DEFINITION] = [(charge, charge) for charge in charges] + [(t, c) for c, t in statute.items()]
    groups[Kind.BACKGROUND] = [(text, "") for text in background(min(300 + cases // 5, _MOST_BACKGROUND), random)]
    known = set(charges)
    for sentence in primer():
        if sentence.kind == "framing":
            continue
        if not sentence.charge:
            groups[Kind.HARMLESS].append((sentence.text, ""))
        elif sentence.charge in known:
            groups[Kind[sentence.kind.upper()]].append((sentence.text, sentence.charge))
        # An office's own label may stand for any charge, so then nothing can be called unlabelled.
        elif sentence.kind == "example" and known <= catalogue().keys():
            groups[Kind.UNLABELLED_OFFENCE].append((sentence.text, ""))
    return TrainingSet.join(
        *(
            (kind, [text for text, _ in group], multi_hot([(charge,) for _, charge in group], charges))
            for kind, group in groups.items()
        )
    )


def with_framing(texts: TrainingSet, random: np.random.Generator) -> tuple[TrainingSet, Integers]:
    """Framed copies of as many offences as other matters, so that the framing tells nothing; and their sources."""
    groups, sources = [], []
    for kind, kinds in (
        (Kind.FRAMED, (Kind.CASE, Kind.EXAMPLE)),
        (Kind.NO_CRIME_FRAMED, (Kind.NO_CRIME_CASE, Kind.HARMLESS)),
    ):
        most = min(int((texts.kinds == Kind.CASE).sum()), _MOST_FRAMED)
        rows = np.concatenate([random.permutation(np.flatnonzero(texts.kinds == one))[:most] for one in kinds])
        openings = (texts.texts[row][: random.integers(150, 300)] for row in rows)
        groups.append((kind, [framed(text, random) for text in openings], texts.targets[rows]))
        sources.append(rows)
    return TrainingSet.join(*groups), np.concatenate(sources)


def excerpt(text: str, random: np.random.Generator) -> str:
    """From 16 to 128 characters, not from the end."""
    length = int(2 ** random.uniform(4, 7))
    start = random.integers(max(1, int(0.7 * len(text)) - length))
    return text[start : start + length]


def augmented(texts: TrainingSet, rows: Integers, random: np.random.Generator) -> TrainingSet:
    """Held-out rows, and from them what users also paste: excerpts, several offences, and long documents."""
    held = {kind: texts.of(kind, rows) for kind in Kind}
    _, cases, targets = held[Kind.CASE]
    _, harmless, no_charges = held[Kind.HARMLESS]
    filler = [*harmless, *held[Kind.BACKGROUND][1]]
    paragraphs = ["。".join(random.choice(harmless, random.integers(2, 9))) for _ in harmless]

    def pick(share: float, among: Integers) -> Integers:
        return random.permutation(among)[: int(share * len(cases))]

    def padding() -> str:
        return "。".join(filler[i] for i in random.integers(len(filler), size=int(2 ** random.uniform(1, 7))))

    everyone = np.arange(len(cases))
    cut, buried = pick(0.1, np.flatnonzero(targets.sum(axis=1) == 1)), pick(0.02, everyone)
    shortened = pick(0.6, everyone)
    first, second = pick(0.04, everyone), pick(0.04, everyone)
    joined = [cases[a] + cases[b] for a, b in zip(first, second, strict=True)]
    _, sentences, meanings = held[Kind.EXAMPLE]
    one, other = (random.integers(max(len(sentences), 1), size=len(sentences) // 3) for _side in range(2))
    joined += [f"{sentences[a]}，{sentences[b]}" for a, b in zip(one, other, strict=True)]
    both = [np.maximum(targets[first], targets[second]), np.maximum(meanings[one], meanings[other])]
    return TrainingSet.join(
        *held.values(),
        (Kind.LONG_BACKGROUND, paragraphs, no_charges),
        (Kind.CUT_SHORT, [cases[i][: random.integers(100, 400)] for i in shortened], targets[shortened]),
        (Kind.EXCERPT, [excerpt(cases[i], random) for i in cut], targets[cut]),
        (Kind.JOINED, joined, np.concatenate(both)),
        (Kind.BURIED, [padding() + cases[i] + padding() for i in buried], targets[buried]),
        (Kind.LONG_BACKGROUND, [padding() + padding() for _ in buried], 0 * targets[buried]),
    )
