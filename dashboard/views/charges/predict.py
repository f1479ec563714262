"""Find the charges: of one pasted case, or of every row of a file."""

import streamlit as st

from dashboard import deployment, session
from dashboard.views.charges import batch, explanation, inputs, note
from dashboard.widgets import fields, models, text
from pipelines.charges.answer import ADVISORY
from pipelines.charges.methods import shipped_model
from pipelines.charges.model import ChargeModel
from pipelines.charges.samples import SAMPLE, examples
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.office.work import Upload


def use_sample(number: int = 0) -> None:
    """Put an example in the box on the practice desk, with the sample as its decided cases."""
    session.practise()
    work = inputs.work()
    work.new_case()
    work.type_facts(examples()[number][1])
    work.decided = work.decided or Upload.of("sample", SAMPLE.read_bytes(), is_sample=True)
    session.tab().views["charges.mode"] = "one"


def page() -> None:
    """Draw the page."""
    heading, mode = st.columns([3, 2], vertical_alignment="center")
    heading.title(_("Find the charges"))
    with mode.container(horizontal_alignment="right"):
        chosen = fields.switch(_("What to read"), "charges.mode", {"one": _("One case"), "file": _("A file of cases")})
    shipped = (_("Built in: all 483 charges"), shipped_model)
    model = models.model_in_use(inputs.ANY_MODEL, shipped=shipped) or shipped_model()
    text.notices(model.warnings())
    if chosen == "one":
        _one_case(model)
    else:
        batch.show(model)
    text.hint(ADVISORY)
    with st.expander(_("About this model")):
        text.facts(model.card())


def _one_case(model: ChargeModel) -> None:
    work = inputs.work()
    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.text_area(
            _("Facts of the case"),
            height=250,
            placeholder=_("Paste or type in Chinese: who did what, to whom, and with what result."),
            **fields.bound("charges.facts", work.note.text, work.type_facts),
        )
        with st.container(horizontal=True):
            st.button(_("Find the charges"), type="primary", icon=":material/search:", key="find-charges")
            if work.note.is_saved:
                st.button(_("Next case"), on_click=work.new_case, key="next-case")
        if session.tab().is_practising or not work.note.text.strip():
            text.hint(_("Or try a made-up example:"))
            with st.container(horizontal=True, gap="xsmall"):
                for number, (title, _example) in enumerate(examples()):
                    st.button(title, on_click=use_sample, args=(number,), key=f"example-{number}")
    with right, text.problems():
        if not work.note.text.strip():
            st.info(_("The likely charges will appear here, with their articles and the passages that point to them."))
            return
        if len(work.note.text) > (limit := deployment.limits().characters):
            raise UserError("A text is longer than the limit of {limit:,} characters.", limit=limit)
        answer = work.answer(model)
        explanation.summary(answer)
        parts = {"evidence": _("Passages"), "law": _("The law"), "similar": _("Similar cases")}
        if not answer.candidates:
            del parts["evidence"]
        part = fields.switch(_("Show"), "charges.part", parts | {"note": _("Conclude and save")})
        if part == "evidence":
            explanation.passages(model, answer)
        elif part == "law":
            explanation.law(answer)
        elif part == "similar":
            explanation.similar_cases()
        else:
            note.form(work.note, model, answer)
