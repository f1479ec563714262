"""The office's own decided cases: add them to the shipped model, or train new models on them and compare."""

import streamlit as st

from dashboard import deployment, session
from dashboard.views.charges import adding, inputs, results, steps
from dashboard.widgets import fields, files, models, progress, text
from pipelines.charges.card import METHODS, Method
from pipelines.charges.cases import Cases
from pipelines.charges.model import has_networks, how_to_add_networks
from pipelines.charges.settings import EPOCHS, LENGTH, LENGTHS
from pipelines.charges.training import divide
from pipelines.errors import UserError
from pipelines.i18n import _
from pipelines.office.charges.work import ChargeWork, case_file, last_trained
from pipelines.office.work import Upload

DEMO_CASES = 1000


def page() -> None:
    """Draw the page."""
    st.title(_("Your own cases"))
    work, cases = inputs.work(), None
    if upload := files.file_input(inputs.DECIDED):
        with text.problems():
            cases = _cases(work, upload)
    adding.kept_cases(work, cases)
    views = {"add": _("Add to the built-in model"), "train": _("Train from nothing")}
    views |= {"steps": _("How a case becomes numbers")}
    view = fields.switch(_("Show"), "charges.training", views) if cases or work.trained else "add"
    if view == "steps" and cases:
        attention = work.trained.get("attention")
        steps.show(work, cases, attention.model if attention else None)
    elif not progress.training(work.training):
        if view == "add":
            adding.show(work)
        else:
            _start(work, cases)
            _outcome(work)
        _earlier_model(work)


def _cases(work: ChargeWork, upload: Upload) -> Cases | None:
    is_clear = work.decided_columns.facts_in(upload) and work.decided_columns.charges_in(upload)
    with st.expander(_("Columns of facts and charges"), expanded=not is_clear), st.container(horizontal=True):
        inputs.choose_facts(upload, work.decided_columns, "decided")
        inputs.choose_charges(upload, work.decided_columns, "decided")
    with text.working(_("Reading cases")):
        cases = work.cases()
    if cases is None:
        st.info(_("Choose the columns of facts and of true charges."))
        return None
    if deployment.is_demo() and len(cases) > DEMO_CASES:
        work.decided = None
        raise UserError("The demo trains on at most {limit:,} cases. Use a smaller file.", limit=DEMO_CASES)
    text.notices(case_file(upload).notices + cases.notices)
    return cases


def _start(work: ChargeWork, cases: Cases | None) -> None:
    if cases is None:
        return
    choices, offered = work.choices, list(METHODS) if has_networks() else list(METHODS)[:1]
    split = work.cached("split", lambda: divide(cases, choices.seed), (cases, choices.seed))
    text.say(
        _(
            "{cases:,} cases with {charges} charges: {training:,} to learn from, {validation:,} to tune on, "
            "and {test:,} held back for the test. The new model will know only these charges.",
            cases=len(cases),
            charges=len(cases.charge_counts()),
            **{side: len(places) for side, places in vars(split).items()},
        )
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        usual = offered if len(cases) <= DEMO_CASES else offered[:1]
        methods: list[Method] = st.pills(
            _("Models to compare"),
            offered,
            selection_mode="multi",
            format_func=lambda method: str(METHODS[method]),
            label_visibility="collapsed",
            **fields.bind(choices, "methods", default=usual, among=offered),
        )
        longest, most_epochs = (LENGTH, EPOCHS) if deployment.is_demo() else (LENGTHS[-1], 200)
        with st.popover(_("Settings")):
            st.number_input(_("Words that a network reads"), LENGTHS[0], longest, **fields.bind(choices, "length"))
            st.number_input(_("Most passes over the cases"), 1, most_epochs, **fields.bind(choices, "epochs"))
            st.number_input(_("Random seed"), 0, 9999, **fields.bind(choices, "seed"))
        label, look = (_("Train again"), "secondary") if work.trained else (_("Train"), "primary")
        if fields.action(label, "train-charges", type=look, disabled=not methods):
            work.train(session.desk(), cases, [method for method in offered if method in methods])
            st.rerun()
    if work.is_outdated:
        st.info(_("The cases or the settings have changed since these results. Train again to use them."))
    if not has_networks() and not deployment.is_demo():
        st.info(text.escape(how_to_add_networks()))
    elif not work.trained:
        text.hint(
            _("The linear model is the quickest and usually the best. A network takes minutes on thousands of cases.")
        )


def _outcome(work: ChargeWork) -> None:
    if not (trained := work.trained):
        return
    best = max(trained, key=lambda method: getattr(trained[method].evaluation.metrics, "score", 0))
    results.headline(METHODS[best], trained[best].evaluation)
    results.metrics_table(
        {str(METHODS[method]): one.evaluation for method, one in trained.items()},
        [one.seconds for one in trained.values()],
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = trained[fields.switch(_("Model"), "charges.shown", {m: METHODS[m] for m in trained}, default=best)]
        models.offer_model(shown.model, file_stem=_("charge model"), then="charges")
    results.details(shown.evaluation, shown.test, "charges.details", shown.losses)


def _earlier_model(work: ChargeWork) -> None:
    """After a restart the test's details are gone, but the model and its card are not."""
    if work.trained or work.added or not (saved := last_trained(session.office())):
        return
    model = session.desk().model(inputs.ANY_MODEL, saved.version)
    st.subheader(_("The model last trained"))
    text.say(models.title_of(saved))
    with st.container(horizontal=True, vertical_alignment="center"):
        models.offer_model(model, file_stem=_("charge model"), then="charges")
    with st.expander(_("About this model")):
        text.facts(model.card())
