"""A note on one case: the model's answer and the user's own conclusion, while it is typed and as a record."""

import datetime as dt
from collections.abc import Sequence
from itertools import pairwise

from pydantic import Field

from pipelines.charges.answer import Answer
from pipelines.charges.law.names import NO_CRIME, charges_in, listed
from pipelines.charges.model import ChargeModel
from pipelines.i18n import _
from pipelines.office import models, records, units
from pipelines.office.access import Office
from pipelines.office.decisions import DraftDecision
from pipelines.office.records import Record
from pipelines.office.store.rows import id_of, new_id
from pipelines.office.work import State


def result_of(answer: Answer) -> str | None:
    """The named charges as a record's result."""
    return listed(answer.opinion.names) or None


class Conclusion(DraftDecision):
    """The charges that the user settles on. Until they choose, those are the model's."""

    def charges(self, computed: str | None) -> list[str]:
        """The charges that stand; none if there was no crime."""
        return list(charges_in(self.override or computed or ""))

    def conclude(self, charges: Sequence[str], computed: str | None) -> None:
        """Choose the charges. Their order is no difference from the model's."""
        agrees = set(charges) == set(charges_in(computed or ""))
        self.choose(computed if agrees else listed(charges) or NO_CRIME, computed)


class NoteDraft(State):
    """``is_decided`` makes the case one of the office's decided cases. ``saved`` is what was last saved."""

    id: str = Field(default_factory=new_id)
    text: str = ""
    name: str = ""
    unit: str = ""
    conclusion: Conclusion = Field(default_factory=Conclusion)
    is_decided: bool = False
    saved_text: str | None = None
    saved: str = ""

    @property
    def _content(self) -> str:
        return id_of(self.text, self.name, self.unit, self.conclusion.override, self.conclusion.reason, self.is_decided)

    @property
    def is_saved(self) -> bool:
        """Whether the record has all that is typed."""
        return self.saved == self._content

    def with_text(self, text: str) -> "NoteDraft":
        """The draft for these facts. Another case, typed over a saved one, never corrects that one's record."""
        if self.saved_text is None or _is_same_case(self.saved_text, text):
            self.text = text
            return self
        if self.is_saved:
            return NoteDraft(text=text, unit=self.unit)
        return NoteDraft(text=text, name=self.name, unit=self.unit, conclusion=self.conclusion)

    def save(self, office: Office, model: ChargeModel, answer: Answer, author: str = "") -> None:
        """Save the note with its model and decision, or correct the record that it was saved as."""
        result = result_of(answer)
        decision = self.conclusion.decision(result, author=author)
        with office.writing():
            earlier = records.record(office, self.id)
            record = Record(
                id=self.id,
                job="charges",
                name=self.name,
                day=earlier.day if earlier else dt.date.today(),
                model=model.version,
                result=result,
                unit=units.resolve(office, [self.unit])[self.unit],
                author=author,
                basis="\n".join(answer.grounds),
                details=answer.to_json() | {"is_decided": self.is_decided},
            )
            is_shipped = model.card_.shipped and not model.card_.added_cases
            models.keep(office, model, _("Built in") if is_shipped and not models.has(office, model.version) else "")
            records.save(office, model, [record])
            # A decision made since, on the Records page, stands unless the user has changed theirs here too.
            if not (earlier and self.is_saved):
                records.decide(office, self.id, decision)
        self.saved_text, self.saved = self.text, self._content


def _is_same_case(before: str, after: str) -> bool:
    """Whether a text is a correction of another: nearly all of the shorter one's wording is in the longer."""
    first, second = (set(pairwise(text)) for text in (before, after))
    return len(first & second) > max(0.8 * min(len(first), len(second)), 0.3 * max(len(first), len(second)))
