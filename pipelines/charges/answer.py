"""One case in full, as a page, a command or a note shows it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from pipelines.charges.evidence import evidence_for
from pipelines.charges.law.catalogue import article, catalogue, distinctions
from pipelines.charges.law.names import applied_name, full_name, shown_name
from pipelines.charges.model import ChargeModel
from pipelines.charges.opinion import Abstention, Candidate, Opinion, percent
from pipelines.charges.people import People, who_did_what
from pipelines.i18n import Message, _, join

ADVISORY = Message("A pointer for checking, not a legal finding. The model does not weigh proof.")


@dataclass(frozen=True)
class Answer:
    """The opinion of a text, who goes with which charge, and the passages that point to each named charge."""

    text: str
    opinion: Opinion
    people: People
    passages: dict[str, list[str]]

    @classmethod
    def of(cls, model: ChargeModel, text: str) -> "Answer":
        """Ask a model."""
        opinions = model.opinions([text])
        passages = {
            charge: [text[start:end] for start, end in evidence_for(model, text, charge).passages]
            for charge in opinions[0].names
        }
        return cls(text, opinions[0], who_did_what(model, [text], opinions)[0], passages)

    @property
    def headline(self) -> str:
        """The answer in one sentence."""
        if self.opinion.reason:
            return _("No charge is named. {reason}", reason=self.opinion.reason)
        names = (applied_name(charge, self.text) for charge in self.opinion.names)
        return _("The facts point to {charges}.", charges="；".join(names))

    @property
    def candidates(self) -> list[str]:
        """The named charges, and then the runners-up."""
        return [found.charge for found in self.opinion.charges + self.opinion.runners_up]

    @property
    def grounds(self) -> list[str]:
        """The reason, the passages and the cautions, a line for each."""
        passages = [f"{full_name(charge)}: {'; '.join(found)}" for charge, found in self.passages.items()]
        return [*map(str, filter(None, [self.opinion.reason])), *passages, *map(str, self.opinion.cautions)]

    def table(self) -> pd.DataFrame:
        """A row for each candidate."""
        rows = [
            {
                _("Charge"): self.name(charge),
                _("Likelihood"): percent(probability),
                _("Criminal Law"): article(charge) or "-",
                _("Standing"): _("Named") if charge in self.opinion.names else _("Runner-up"),
            }
            | ({_("Who"): self.who(charge)} if self.people else {})
            for charge, probability in self.opinion.charges + self.opinion.runners_up
        ]
        return pd.DataFrame(rows)

    def to_json(self) -> dict[str, Any]:
        """What a record keeps. Its messages still follow the language."""
        opinion = self.opinion
        messages = [
            [m.text, {key: v if isinstance(v, int | float) else str(v) for key, v in m.values.items()}]
            for m in filter(None, [opinion.reason, *opinion.cautions])
        ]
        found = {"charges": opinion.charges, "runners_up": opinion.runners_up, "abstention": int(opinion.abstention)}
        return found | {"text": self.text, "messages": messages, "people": self.people, "passages": self.passages}

    @classmethod
    def from_json(cls, kept: dict[str, Any]) -> "Answer":
        """The answer as it was."""
        messages = [Message(text, **values) for text, values in kept["messages"]]
        reason = messages.pop(0) if kept["abstention"] else None
        charges, runners_up = (list(map(Candidate._make, kept[key])) for key in ("charges", "runners_up"))
        opinion = Opinion(charges, runners_up, Abstention(kept["abstention"]), reason, messages)
        return cls(kept["text"], opinion, kept["people"], kept["passages"])

    def name(self, charge: str) -> str:
        """A charge as it applies here, beside its full name."""
        return shown_name(charge, self.text)

    def who(self, charge: str) -> str:
        """The people whom the text ties to a charge."""
        return join(name for name, charges in self.people.items() if charge in charges)


def reference(charge: str) -> list[tuple[str, str]]:
    """A charge's article, elements and penalty bands, as headings and text. Nothing for an office's own label."""
    if not (known := catalogue().get(charge)):
        return []
    lines = [(_("Criminal Law"), article(charge)), (_("Elements"), "；".join(known.elements))]
    lines += [(_("Penalty: {band}", band=band), penalty) for band, penalty in known.penalties]
    if known.former_names:
        lines.append((_("Replaces"), "; ".join(f"{name}罪" for name in known.former_names)))
    return lines + ([(_("A crime since"), str(known.since))] if known.since else [])


def distinction(charge: str, other: str) -> str:
    """What separates two charges: a note written for the pair, or else the elements that they do not share."""
    if note := distinctions().get(frozenset((charge, other))):
        return note
    if not {charge, other} <= catalogue().keys():
        return ""
    first, second = (catalogue()[name].elements for name in (charge, other))
    return "。".join(
        f"{full_name(name)}：{'；'.join(element for element in own if element not in theirs)}"
        for name, own, theirs in ((charge, first, second), (other, second, first))
    )


def often_confused_with(charge: str) -> list[str]:
    """The charges for which there is a note that sets this one apart."""
    return [other for pair in distinctions() if charge in pair for other in pair - {charge}]
