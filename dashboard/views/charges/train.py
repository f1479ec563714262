"""Train on your own cases, in the background, and compare the three models."""

import math
import os
import sys
import threading

import streamlit as st

from dashboard import deployment, navigation, state
from dashboard.views.charges import predict, results, steps
from dashboard.views.charges.inputs import Brought, case_file, choose_charges, choose_facts
from dashboard.widgets import text
from dashboard.widgets.models import keep_as_last, save_model
from pipelines.charges.card import METHODS, Method
from pipelines.charges.cases import Cases, read_cases
from pipelines.charges.job import TrainingJob
from pipelines.charges.model import NO_NETWORKS, has_networks
from pipelines.charges.settings import EPOCHS, LENGTH, LENGTHS, Settings
from pipelines.charges.split import Split
from pipelines.charges.training import divide
from pipelines.errors import UserError
from pipelines.i18n import Message, _, set_language
from pipelines.storage.model_file import fingerprint

DEMO_CASES, DEMO_SECONDS = 1000, 150
_JOB = "charges.job"
_FEW_TEST_CASES = 100
# One training at a time, so that the server still answers everyone.
_turn = threading.Semaphore()


def page() -> None:
    """Draw the page."""
    st.title(_("Train your own"))
    wanted = Message(
        "Bring decided cases: a column of facts and a column of charges, several separated by semicolons. "
        "A few hundred are enough to start."
    )
    brought = case_file("charges.training", wanted, ["案情", "罪名"])
    if brought is None:
        return
    job: TrainingJob | None = st.session_state.get(_JOB)
    if job and st.session_state.get("charges.job_file") != brought.token:
        st.session_state.pop(_JOB).cancel()
        job = None
    busy = job is not None and job.is_alive()
    summary, options = st.container(), st.expander(_("Columns and settings"))
    with options:
        facts, charges, settings = _options(brought, busy=busy)
    if not facts or not charges:
        summary.info(_("Open “Columns and settings”, and choose the columns of facts and of true charges."))
        return
    with summary:
        cases, split = _cases(brought, facts, charges, settings.seed)
    # A job's results are shown only beside the cases and settings that made them.
    job = job if job and job.cases is cases and job.settings == settings else None
    views = {"train": _("Train and compare"), "steps": _("How a case becomes numbers")}
    if text.switch(_("Show"), "charges.training_view", views) == "steps":
        attention = job.results.get("attention") if job else None
        steps.show(brought, cases, split, settings, attention.model if attention else None)
    elif job and busy:
        _progress(job)
    else:
        _start(brought, cases, settings, again=bool(job and job.results))
        if job:
            _outcome(brought, job)


def _options(brought: Brought, *, busy: bool) -> tuple[str | None, list[str], Settings]:
    longest, most_epochs = (LENGTH, EPOCHS) if deployment.is_demo() else (LENGTHS[-1], 200)
    with st.container(horizontal=True):
        facts = choose_facts(brought, disabled=busy)
        charges = choose_charges(brought, facts, disabled=busy)
    with st.container(horizontal=True):
        length, epochs, seed = (
            st.number_input(label, low, high, start, disabled=busy, **state.keep(f"charges.{name}"))
            for name, label, low, high, start in (
                ("length", _("Words that a network reads"), LENGTHS[0], longest, LENGTH),
                ("epochs", _("Most passes over the cases"), 1, most_epochs, EPOCHS),
                ("seed", _("Random seed"), 0, 9999, 0),
            )
        )
    return facts, charges, Settings(length=length, epochs=epochs, seed=seed)


def _cases(brought: Brought, facts: str, charges: list[str], seed: int) -> tuple[Cases, Split]:
    def read() -> tuple[Cases, int]:
        with text.working(_("Reading cases")):
            cases = read_cases(brought.content, facts, charges)
        if deployment.is_demo() and (len(cases) > DEMO_CASES):
            raise UserError("The demo trains on at most {limit:,} cases. Use a smaller file.", limit=DEMO_CASES)
        return cases, len(cases.charge_counts())

    cases, kinds = brought.cached("cases", read, (facts, charges))
    split = brought.cached("split", lambda: divide(cases, seed), (facts, charges, seed))
    text.say(
        _(
            "{cases:,} cases with {charges} charges: {training:,} to learn from, {validation:,} to tune on, "
            "and {test:,} held back for the test.",
            cases=len(cases),
            charges=kinds,
            **{side: len(places) for side, places in vars(split).items()},
        )
    )
    text.notices(brought.content.notices + cases.notices)
    return cases, split


def _start(brought: Brought, cases: Cases, settings: Settings, *, again: bool) -> None:
    offered: list[Method] = list(METHODS) if has_networks() else ["linear"]
    with st.container(horizontal=True, vertical_alignment="center"):
        methods = [
            method
            for method in offered
            if st.checkbox(
                str(METHODS[method]),
                method == "linear" or len(cases) <= DEMO_CASES,
                **state.keep(brought.key(f"{method}")),
            )
        ]
        label = _("Train again") if again else _("Train")
        if st.button(label, type="secondary" if again else "primary", disabled=not methods, key="train-charges"):
            seconds = DEMO_SECONDS if deployment.is_demo() else math.inf
            # torch would make a temporary folder for compiled code. None is compiled, so any folder will do.
            os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", sys.prefix)
            job = TrainingJob(cases, methods, settings, seconds=seconds, turn=_turn)
            st.session_state.update({_JOB: job, "charges.job_file": brought.token})
            job.start()
            st.rerun()
    if not has_networks():
        st.info(text.escape(NO_NETWORKS))
    elif not again:
        text.hint(
            _("The linear model is the quickest and usually the best. A network takes minutes on thousands of cases.")
        )


@st.fragment(run_every=0.7)
def _progress(job: TrainingJob) -> None:
    set_language(st.session_state["language"])
    if not job.is_alive():
        st.rerun()
    doing = (
        _("Training: {method}", method=METHODS[job.current])
        if job.current
        else _("Waiting for another training to end")
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.done, doing)
        st.button(_("Cancel"), on_click=job.cancel, disabled=job.cancelled.is_set(), key="cancel-training")
    text.hint(_("You can open other pages meanwhile. Training goes on."))
    results.loss_curve(list(job.losses[job.current]) if job.current else [])


def _outcome(brought: Brought, job: TrainingJob) -> None:
    if job.problem:
        st.error(text.escape(job.problem))
    elif len(job.results) < len(job.methods):
        st.info(_("Training was cancelled."))
    if not job.results:
        return
    best = max(job.results, key=lambda method: job.results[method].evaluation.scores.score)
    scores = job.results[best].evaluation.scores
    text.answer(
        _(
            "{method} got every charge right in {right:,} of {cases:,} test cases.",
            method=METHODS[best],
            right=round(scores.exact_match * scores.cases),
            cases=scores.cases,
        )
    )
    results.scores_table(
        {method: one.evaluation for method, one in job.results.items()},
        {method: one.seconds for method, one in job.results.items()},
    )
    if scores.cases < _FEW_TEST_CASES:
        text.hint(_("With so few test cases, a small difference between models is chance."))
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {method: METHODS[method] for method in job.results}
        trained = job.results[text.switch(_("Model"), brought.key("shown"), titles, default=best)]
        version = brought.cached("version", lambda: fingerprint(trained.model.to_bytes()), trained.model)
        keep_as_last("charges", trained.model, version)
        if st.button(_("Use this model"), type="primary", icon=":material/arrow_forward:", key="use-model"):
            predict.adopt(trained.model, version)
            navigation.go("charges")
        save_model("charges", trained.model, file_stem=_("charge model"))
    results.details(trained.evaluation, trained.test, brought.key("details"), trained.losses)
