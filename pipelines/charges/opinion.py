"""From a model's probabilities to an answer: the charges to name under the law's rules, or why there are none."""

from dataclasses import dataclass, field
from enum import IntEnum
from operator import itemgetter
from typing import NamedTuple

from pipelines.charges.law import defences, special, thresholds
from pipelines.charges.law.names import full_name
from pipelines.i18n import Message

MOST_CANDIDATES = 5
# A runner-up is listed from the first probability. The best charge is named from the second, any other from the third.
WORTH_LISTING, NAME_BEST, NAME_OTHER = 0.05, 0.15, 0.35
# A sentence or two seldom tells of two offences, so there a second charge is more often a rival than an addition.
# And there a faint best charge is more often wrong than right.
_BRIEF, _IF_BRIEF = 80, (0.25, 0.5)


class Abstention(IntEnum):
    """Why no charge was named."""

    NONE = 0
    NOT_CHINESE = 1
    TOO_SHORT = 2
    NO_OFFENCE = 3
    UNSURE = 4
    DENIED = 5
    EXONERATED = 6
    BELOW_THRESHOLD = 7


_REASONS = {
    Abstention.NOT_CHINESE: Message("The text is not in Chinese. The model reads Chinese only."),
    Abstention.TOO_SHORT: Message("The text is too short. Say who did what, to whom, and with what result."),
    Abstention.NO_OFFENCE: Message("The text does not seem to describe an offence. If it does, give more detail."),
    Abstention.UNSURE: Message("No charge is likely enough to name. Add the act, the intent and the result."),
    Abstention.DENIED: Message("The text says that the act did not happen."),
}


class Candidate(NamedTuple):
    """A charge that the model named or considered."""

    charge: str
    probability: float


@dataclass(frozen=True, slots=True)
class Opinion:
    """The answer for one text. ``charges`` is empty when the model abstains, and ``reason`` then says why."""

    charges: list[Candidate] = field(default_factory=list)
    runners_up: list[Candidate] = field(default_factory=list)
    abstention: Abstention = Abstention.NONE
    reason: Message | None = None
    cautions: list[Message] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The named charges, most likely first."""
        return [found.charge for found in self.charges]


@dataclass(frozen=True)
class Coverage:
    """The charges that a model knows, those of them that rest on no real case, and whether it knows them all."""

    known: frozenset[str]
    without_cases: frozenset[str]
    complete: bool

    def decide(self, text: str, probabilities: dict[str, float], doubt: Abstention, *, denies: bool) -> Opinion:
        """The opinion of a normalised text, given its leading charges and the model's own ``doubt``, if any."""
        if doubt in (Abstention.NOT_CHINESE, Abstention.TOO_SHORT) and not denies:
            return Opinion(abstention=doubt, reason=_REASONS[doubt])
        if reason := defences.exoneration(text):
            return Opinion(abstention=Abstention.EXONERATED, reason=reason)
        cautions = [] if special.INVOLVED.isdisjoint(probabilities) else special.settle(text, probabilities, self.known)
        ranked = [Candidate(*found) for found in sorted(probabilities.items(), key=itemgetter(1), reverse=True)]
        named, below = [], None
        for_best, for_other = _IF_BRIEF if len(text) < _BRIEF else (NAME_BEST, NAME_OTHER)
        leaders = [found for place, found in enumerate(ranked) if not place or found.probability >= for_other]
        for found in leaders:
            finding = thresholds.check(found.charge, text)
            if finding and finding.below:
                below = below or finding.message
            elif found.probability >= for_best and not doubt:
                named.append(found)
                cautions += filter(None, [finding and finding.message, *self._cautions(found.charge, text)])
        if named:
            others = ranked[len(leaders) : MOST_CANDIDATES]
            return Opinion(named, [found for found in others if found.probability >= WORTH_LISTING], cautions=cautions)
        if below and ranked[0].probability >= WORTH_LISTING:
            return Opinion(abstention=Abstention.BELOW_THRESHOLD, reason=below)
        return self._abstain(text, ranked, Abstention.DENIED if denies else doubt or Abstention.UNSURE)

    def _cautions(self, charge: str, text: str) -> list[Message | None]:
        cautions = [special.too_early(charge, text)]
        if charge in self.without_cases:
            cautions.append(
                Message(
                    "The model saw no real case of {charge}. It knows it from the statute and made-up examples only.",
                    charge=full_name(charge),
                )
            )
        return cautions

    def _abstain(self, text: str, ranked: list[Candidate], why: Abstention) -> Opinion:
        reason = _REASONS[why]
        if why != Abstention.DENIED and not self.complete:
            reason = Message(
                "This model knows only its {count} charges, and none of them fits. The text may describe another "
                "offence, or none.",
                count=len(self.known),
            )
        elif why == Abstention.NO_OFFENCE:
            reason = defences.other_matter(text) or reason
        others = [found for found in ranked[:MOST_CANDIDATES] if found.probability >= WORTH_LISTING]
        return Opinion([], others if why == Abstention.UNSURE else [], why, reason)


def percent(probability: float) -> str:
    """A probability that never claims certainty.

    >>> percent(0.9999), percent(0.456), percent(0.001)
    ('>99%', '46%', '<1%')
    """
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"
