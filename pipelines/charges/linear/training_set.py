"""The texts that the linear model learns from, and the altered ones that its second stage is fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from pipelines.charges.law.catalogue import catalogue
from pipelines.charges.metrics import multi_hot
from pipelines.charges.preparing.primer import background, framed, made_up_cases, primer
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
    FRAMED = 8  # an example or a case's opening, as news, a question or a judgment
    PROSECUTED = 9  # a case's opening, amid arrest, custody and sentence
    MADE_UP = 10  # a whole case from the primer
    UNLABELLED_OFFENCE = 11  # the primer's example of a charge that this model does not have
    NO_CRIME_CASE = 12
    NO_CRIME_EXCERPT = 13
    NO_CRIME_FRAMED = 14
    NO_CRIME_MADE_UP = 15
    HARMLESS = 16
    BACKGROUND = 17
    LONG_BACKGROUND = 18


_WRITTEN = [Kind.CASE, Kind.DEFINITION, Kind.EXAMPLE, Kind.MADE_UP]
_WRITTEN += [Kind.NO_CRIME_CASE, Kind.NO_CRIME_MADE_UP, Kind.HARMLESS]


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

    @property
    def is_written(self) -> np.ndarray:
        """For each text, whether it is as someone wrote it: no altered copy, and no run of random words."""
        return np.isin(self.kinds, _WRITTEN)

    @property
    def outputs(self) -> Floats:
        """The targets, and last "any offence"."""
        return np.column_stack([self.targets, self.is_offence])

    def take(self, rows: Integers) -> "TrainingSet":
        """Some of the texts."""
        return TrainingSet([self.texts[row] for row in rows], self.targets[rows], self.kinds[rows])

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
        if sentence.kind in ("framing", "procedure"):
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


def topping_up(cases: TrainingSet, charges: Sequence[str], enough: float, random: np.random.Generator) -> TrainingSet:
    """The primer's whole cases of the charges that have not ``enough``. What is no crime gets ten times that."""
    wanted = dict(zip(charges, enough - cases.targets.sum(axis=0), strict=True))
    wanted[""] = 10 * enough - (~cases.is_offence).sum()
    everything, chosen = made_up_cases(), []
    for case in (everything[place] for place in random.permutation(len(everything))):
        names = case.charges or ("",)
        if all(name in wanted for name in names) and any(wanted[name] > 0 for name in names):
            wanted |= {name: wanted[name] - 1 for name in names}
            chosen.append(case)
    kinds = {True: (Kind.HARMLESS, Kind.EXAMPLE), False: (Kind.NO_CRIME_MADE_UP, Kind.MADE_UP)}
    return TrainingSet(
        [case.text for case in chosen],
        multi_hot([case.charges for case in chosen], charges),
        np.array([kinds[case.style == "everyday"][bool(case.charges)] for case in chosen], int),
    )


def with_framing(texts: TrainingSet, random: np.random.Generator) -> tuple[TrainingSet, Integers]:
    """Copies inside sentences that must tell nothing, of as many offences as other matters; and their sources."""
    groups, sources = [], []
    for kind, kinds, prosecuted in (
        (Kind.FRAMED, (Kind.CASE, Kind.EXAMPLE, Kind.MADE_UP), False),
        (Kind.NO_CRIME_FRAMED, (Kind.NO_CRIME_CASE, Kind.HARMLESS, Kind.NO_CRIME_MADE_UP), False),
        (Kind.PROSECUTED, (Kind.CASE, Kind.MADE_UP), True),
    ):
        most = min(int((texts.kinds == Kind.CASE).sum()), _MOST_FRAMED)
        rows = np.concatenate([random.permutation(np.flatnonzero(texts.kinds == one))[:most] for one in kinds])
        openings = (texts.texts[row][: random.integers(150, 300)] for row in rows)
        groups.append((kind, [framed(text, random, prosecuted=prosecuted) for text in openings], texts.targets[rows]))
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
