"""Find the charges: of one pasted case, or of every row of a file."""

import pandas as pd
import streamlit as st

from dashboard import deployment, state
from dashboard.views.charges import batch, marks
from dashboard.widgets import text
from dashboard.widgets.models import choose_model
from pipelines.charges.card import METHODS
from pipelines.charges.evidence import Candidate, Opinion, consider, evidence_for
from pipelines.charges.methods import shipped_model
from pipelines.charges.model import ChargeModel
from pipelines.charges.names import UMBRELLA_LABELS, article, full_name, listed, percent
from pipelines.charges.samples import examples
from pipelines.errors import UserError
from pipelines.i18n import _

_TEXT = "charges.text"
_LONG = 600


def use_sample(number: int = 0) -> None:
    """Put an example in the box."""
    st.session_state.update({_TEXT: examples()[number][1], "charges.mode": "one"})
    state.begin()


def adopt(model: ChargeModel, version: str) -> None:
    """Make a model that was just trained the one in use."""
    st.session_state["charges.adopted"] = (version, model)
    st.session_state.pop("charges.newest_model", None)


def page() -> None:
    """Draw the page."""
    heading, chooser = st.columns([2, 3], vertical_alignment="bottom")
    heading.title(_("Find the charges"))
    own = {"shipped": (_("Built in: 202 charges, from real judgments"), shipped_model())}
    if adopted := st.session_state.get("charges.adopted"):
        own = {adopted[0]: (_("Just trained: {method}", method=METHODS[adopted[1].method]), adopted[1])} | own
    with chooser:
        model = choose_model("charges", ChargeModel.load, own) or shipped_model()
    if model.card_.synthetic:
        text.notices([_("This model learned from synthetic cases. Do not use it on real ones.")])
    if text.switch(_("What to read"), "charges.mode", {"one": _("One case"), "file": _("A file of cases")}) == "one":
        _one_case(model)
    else:
        batch.show(model)
    text.hint(_("A pointer for checking, not a legal finding. The model does not weigh proof, defences or thresholds."))
    with st.expander(_("About this model")):
        text.facts(model.card())


def _one_case(model: ChargeModel) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        facts = st.text_area(
            _("Facts of the case"),
            height=250,
            placeholder=_("Paste or type in Chinese: who did what, to whom, and with what result."),
            on_change=state.begin,
            **state.keep(_TEXT),
        )
        st.button(_("Find the charges"), type="primary", icon=":material/search:", key="find-charges")
        text.hint(_("Or try a made-up example:"))
        with st.container(horizontal=True, gap="xsmall"):
            for number, (title, _example) in enumerate(examples()):
                st.button(title, on_click=use_sample, args=(number,), key=f"example-{number}")
    with right, text.problems():
        if not facts.strip():
            st.info(_("The likely charges will appear here, with their articles and the passages that point to them."))
            return
        if len(facts) > (limit := deployment.limits().characters):
            raise UserError("A text is longer than the limit of {limit:,} characters.", limit=limit)
        _answer(model, facts, state.cached("charges.opinion", (model, facts), lambda: consider(model, facts)))


def _answer(model: ChargeModel, facts: str, opinion: Opinion) -> None:
    if opinion.reason:
        text.answer(_("No charge is named. {reason}", reason=opinion.reason))
    else:
        text.answer(_("The facts point to {charges}.", charges=listed(c.charge for c in opinion.charges)))
    if not opinion.charges + opinion.runners_up:
        return
    rows = [_row(found, _("Named")) for found in opinion.charges]
    rows += [_row(found, _("Runner-up")) for found in opinion.runners_up]
    text.table(pd.DataFrame(rows), marked=pd.DataFrame([[i < len(opinion.charges)] * 4 for i in range(len(rows))]))
    if labels := [found.charge for found in opinion.charges if found.charge in UMBRELLA_LABELS]:
        text.hint(_("{names}: a grouping in the training data, not a charge that a court would name.", names=labels))
    _evidence(model, facts, opinion.charges + opinion.runners_up)


def _row(found: Candidate, standing: str) -> dict[str, str]:
    return {
        _("Charge"): full_name(found.charge),
        _("Likelihood"): percent(found.probability),
        _("Criminal Law"): article(found.charge) or "-",
        _("Standing"): standing,
    }


def _evidence(model: ChargeModel, facts: str, candidates: list[Candidate]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        charge = st.selectbox(
            _("Passages that point to"),
            [found.charge for found in candidates],
            format_func=full_name,
            key=f"evidence-{hash((id(model), facts))}",
        )
        whole = len(facts) <= _LONG or st.toggle(_("Show the whole text"), key="whole-case")
    evidence = state.cached("charges.evidence", (model, facts, charge), lambda: evidence_for(model, facts, charge))
    marks.highlighted(facts, evidence, whole=whole)
    if not evidence.passages:
        text.hint(_("No passage speaks for this charge."))
    if length := model.get_params().get("length"):
        text.hint(_("This network reads only the first {length} words that are not stop words.", length=length))
    if model.method == "attention":
        with st.expander(_("The gate's weights")):
            marks.shaded(facts, model.gate_weights(facts))
