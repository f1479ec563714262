"""The answer for one case, and what stands behind it: its passages, the law, and similar cases."""

import pandas as pd
import streamlit as st

from dashboard import navigation, session
from dashboard.views.charges import inputs, marks
from dashboard.widgets import fields, text
from pipelines.charges.answer import Answer, distinction, often_confused_with, reference
from pipelines.charges.evidence import evidence_for
from pipelines.charges.law.catalogue import DISCLAIMER, catalogue
from pipelines.charges.law.names import NO_CRIME, full_name, listed
from pipelines.charges.model import ChargeModel
from pipelines.i18n import _
from pipelines.office.store.rows import id_of

_LONG = 600


def summary(answer: Answer) -> None:
    """The answer, its candidates and its cautions."""
    text.answer(answer.headline)
    if answer.candidates:
        table = answer.table()
        text.table(table, marked=pd.DataFrame({c: table.index < len(answer.opinion.charges) for c in table}))
    text.notices(answer.opinion.cautions)


def _choose(label: str, name: str, options: list[str], first: str | None, answer: Answer) -> str | None:
    """A choice of charge that starts afresh when the candidates change."""
    binding = fields.view(f"charges.{name}.{id_of(*answer.candidates)}", default=first, among=options)
    return st.selectbox(label, options, None, full_name, placeholder=_("Choose or type"), **binding)


def passages(model: ChargeModel, answer: Answer) -> None:
    """The text, with what speaks for a chosen charge marked."""
    facts, first = answer.text, answer.candidates[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        charge = _choose(_("Passages that point to"), "evidence", answer.candidates, first, answer) or first
        whole = len(facts) <= _LONG or st.toggle(_("Show the whole text"), **fields.view("whole-case", default=False))
    evidence = inputs.work().cached("evidence", lambda: evidence_for(model, facts, charge), (model, facts, charge))
    marks.highlighted(facts, evidence, whole=whole)
    if not evidence.passages:
        text.hint(_("No passage speaks for this charge."))
    if length := model.get_params().get("length"):
        text.hint(_("This network reads only the first {length} words that are not stop words.", length=length))
    if model.method == "attention":
        with st.expander(_("The gate's weights")):
            marks.shaded(facts, model.gate_weights(facts))


def law(answer: Answer) -> None:
    """Any charge's article, elements and penalties, and what separates it from another: at first, the runner-up."""
    candidates = [charge for charge in answer.candidates if charge in catalogue()]
    options = list(dict.fromkeys([*candidates, *catalogue()]))
    left, right = st.columns(2)
    with left:
        charge = _choose(_("Charge"), "law", options, next(iter(candidates), None), answer)
    if charge is None:
        text.hint(_("Look up any of the 483 charges."))
        return
    rivals = [c for c in candidates if c not in answer.opinion.names or charge not in answer.opinion.names]
    rivals = [c for c in rivals + often_confused_with(charge) if c != charge]
    with right:
        others = [c for c in dict.fromkeys(rivals + options) if c != charge]
        other = _choose(_("Compared with"), f"against.{charge}", others, next(iter(rivals), None), answer)
    contrast = [(_("Against {charge}", charge=full_name(other)), distinction(charge, other))] if other else []
    text.facts(reference(charge) + contrast)
    text.hint(DISCLAIMER)


def similar_cases() -> None:
    """The office's decided cases that are closest, with the matching passages."""
    work, office = inputs.work(), session.office()
    with text.working(_("Reading cases")):
        count, found = len(work.decided_cases(office)), work.similar(office)
    if not count:
        text.say(_("Bring the office's decided cases, and the closest of them will appear here."))
        navigation.button_to("charge-training", primary=False)
    elif not found:
        text.say(_("None of your decided cases is like this one."))
    for case, match in found:
        origin = _("{file}, row {row}", file=case.source, row=case.row) if case.row else case.source
        st.markdown(f"**{text.escape(listed(case.charges) or NO_CRIME)}** · {text.escape(origin)}")
        marks.highlighted(case.facts, match.evidence, whole=len(case.facts) <= _LONG // 2)
    if found:
        text.hint(_("The closest of {count:,} decided cases. What they share with this one is marked.", count=count))
