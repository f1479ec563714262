"""How one case becomes numbers for the networks."""

import streamlit as st

from dashboard.views.charges import marks
from dashboard.widgets import fields, text
from pipelines.charges.cases import Cases
from pipelines.charges.evidence import Evidence
from pipelines.charges.law.names import full_name
from pipelines.charges.model import ChargeModel
from pipelines.charges.preparing.words import FIRST_WORD
from pipelines.charges.training import divide
from pipelines.charges.walkthrough import Walkthrough
from pipelines.i18n import _
from pipelines.office.charges.work import ChargeWork

_MOST_CASES = 3000
_MOST_CHARACTERS = 2000


def show(work: ChargeWork, cases: Cases, attention: ChargeModel | None) -> None:
    """Each step on a chosen case, and the gate's weights once an attention network is trained."""
    settings = work.choices.settings
    split = work.cached("split", lambda: divide(cases, settings.seed), (cases, settings.seed))
    with text.working(_("Splitting the cases into words…")):
        walk = work.cached(
            "walk", lambda: Walkthrough.of(cases, split.training[:_MOST_CASES], settings.length), (cases, settings)
        )
    binding = fields.view("charges.followed", default=1, among=range(1, len(cases) + 1))
    place = st.number_input(_("Case to follow"), 1, len(cases), width=200, **binding) - 1
    facts = cases.texts[place][:_MOST_CHARACTERS]
    steps = walk.steps(facts, cases.labels[place])
    marks.highlighted(facts, Evidence([], []), whole=True)
    st.subheader(_("1. Split into words, and drop the stop words"))
    text.hint(_("Digits, punctuation and masks such as 某 go first. The struck-out words say little about a charge."))
    marks.chips(steps.words)
    st.subheader(_("2. Number the words, the commonest first"))
    text.hint(
        _(
            "{words:,} common words occur in at least two of {cases:,} training cases. "
            "0 is padding, and 1 is any other word.",
            words=len(walk.commonest),
            cases=min(len(split.training), _MOST_CASES),
        )
    )
    marks.chips((f"{number} {word}", False) for number, word in enumerate(walk.commonest[:40], start=FIRST_WORD))
    st.subheader(_("3. Write the case as {length} numbers", length=settings.length))
    text.hint(_("A short case is padded with zeros, which the networks ignore. A long one is cut."))
    words = [*steps.kept, *[""] * settings.length]
    marks.chips((f"{word} {index}", False) for word, index in zip(words, steps.indices, strict=False))
    st.subheader(_("4. Write its charges as ones and zeros"))
    marks.chips((f"{full_name(name)} {on}", False) for name, on in zip(steps.charges, steps.labels, strict=True))
    st.subheader(_("5. See which words the gate lets through"))
    if attention is None:
        text.hint(_("Train the attention network to see its gate's weights on this case."))
    else:
        text.hint(_("The darker a word, the more it adds to the network's summary of the case."))
        marks.shaded(facts, attention.gate_weights(facts))
