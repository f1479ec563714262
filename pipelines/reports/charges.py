"""A short Word note on one case."""

import datetime as dt
from dataclasses import dataclass

from pipelines.charges.answer import ADVISORY, Answer, distinction, reference
from pipelines.charges.law.catalogue import DISCLAIMER
from pipelines.charges.law.names import charges_in, full_name
from pipelines.charges.model import ChargeModel
from pipelines.i18n import _
from pipelines.reports.word import Report

_MOST_CHARACTERS = 3000


@dataclass(frozen=True)
class Signed:
    """What a person adds to the model's answer. Without it, the note has blanks to fill in by hand."""

    name: str
    author: str
    conclusion: str
    reason: str = ""


def case_note(answer: Answer, model: ChargeModel, day: dt.date, signed: Signed | None = None) -> bytes:
    """The conclusion, the facts, the model's answer with its grounds, and the law on each charge."""
    report = Report(f"{_('Model {version}', version=model.version)} · {ADVISORY}")
    own = signed or Signed("", "", "")
    report.title(_("Note on the charges of a case"))
    report.facts([(_("Case"), own.name), (_("Date"), day), (_("Case handler"), own.author)], across=3)
    report.facts([(_("Your conclusion"), own.conclusion), *[(_("Reason"), own.reason)] * bool(own.reason)])
    report.heading(_("Facts of the case"))
    report.text(answer.text[:_MOST_CHARACTERS].strip())
    if (more := len(answer.text) - _MOST_CHARACTERS) > 0:
        report.text(_("{count:,} more characters are left out here. The model read them all.", count=more))
    report.heading(_("The model's answer"))
    report.text(answer.headline, bold=True)
    report.table(answer.table())
    report.bullets([*model.warnings(), *answer.opinion.cautions])
    for charge, passages in answer.passages.items():
        if passages:
            report.text(f"{full_name(charge)}：{'；'.join(f'“{passage}”' for passage in passages)}")
    charges = [c for c in dict.fromkeys([*charges_in(own.conclusion), *answer.opinion.names]) if reference(c)]
    for charge in charges:
        report.heading(answer.name(charge))
        rivals = [(rival, distinction(charge, rival)) for rival, _chance in answer.opinion.runners_up[:1]]
        notes = [(_("Against {charge}", charge=full_name(r)), note) for r, note in rivals if note and r != charge]
        report.facts(reference(charge) + notes)
    if charges:
        report.text(DISCLAIMER)
    return report.to_bytes()
