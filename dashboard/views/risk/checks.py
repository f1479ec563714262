"""How far the model can be trusted, for everyone and for each group, and where its levels start."""

import pandas as pd
import streamlit as st

from dashboard import deployment, navigation
from dashboard.views.risk import figures, inputs
from dashboard.widgets import charts, fields, models, progress, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.office.background import Task
from pipelines.office.risk.work import RiskWork
from pipelines.progress import Watcher
from pipelines.reports.risk import validation_report
from pipelines.risk import paper
from pipelines.risk.checking.groups import can_rank, likely_existing_score
from pipelines.risk.experiment import share_experiment
from pipelines.risk.training import TrainingResult
from pipelines.tables.fields import label


def page() -> None:
    """Draw the page."""
    st.title(_("Check the model, and set its levels"))
    work = inputs.work()
    result = work.result()
    if result is None:
        text.say(_("Train a model first. Its checks then appear here."))
        navigation.button_to("train")
        return
    text.answer(result.verdict)
    text.hint(f"{result.method_text} {result.model.meaning}")
    text.notices(result.model.warnings())
    inputs.lead_to_scale(result.model)
    parts = {
        "levels": _("Levels"),
        "accuracy": _("Accuracy"),
        "groups": _("Fairness across groups"),
        "shares": _("Training share"),
    }
    audit, existing = (
        name if name in result.study.specs else None for name in (work.shown.audit, work.shown.existing_score)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        part = fields.switch(_("Checks"), "checks", parts)
        st.space("stretch")
        models.offer_model(result.model, file_stem=_("risk model"), then="score")
        download(
            _("Validation report"),
            _("validation report") + ".docx",
            lambda _watch: validation_report(result, audits=[audit] if audit else [], existing_score=existing),
        )
    {
        "levels": _levels,
        "accuracy": _accuracy,
        "groups": lambda work, result: figures.groups(result.evidence, work.shown),
        "shares": _shares,
    }[part](work, result)


def _levels(work: RiskWork, result: TrainingResult) -> None:
    if not result.model.gives_levels:
        text.say(_("There are no levels to set."))
        return
    own, evidence, levels = work.shown, result.evidence, result.model.levels
    left, right = st.columns(2, gap="large")
    with left:
        ways = {"capacity": _("By how many we can supervise"), "cutoffs": _("By probability")}
        if fields.choice(_("Set levels"), ways, fields.bind(own, "levels_by")) == "capacity":
            st.slider(_("We can closely supervise (%)"), 1, 60, **fields.bind(own, "capacity"))
        else:
            binding = fields.bind(own, "cutoffs", default=tuple(round(cut * 100) for cut in levels.cuts))
            st.slider(_("Medium from, and high from (%)"), 0, 100, (0, 100), **binding)
        text.say(result.model.levels_text)
        text.table(result.levels_table())
        text.hint(paper.LEVELS_HELP)
    with right:
        curve, top = evidence.ranking.roc(), evidence.by_level[levels.top]
        point = ([top.people / len(evidence.rows)], [top.had / max(evidence.everyone.had, 1)])
        traces = [
            charts.line(curve["flagged"], curve["true"], _("This model")),
            charts.guide([0, 1], [0, 1], _("Chance")),
            charts.line(*point, _("Your setting"), mode="markers", marker={"color": charts.ORANGE, "size": 12}),
        ]
        charts.chart(
            traces,
            charts.axis(_("People rated high"), percent=True),
            charts.axis(_("Outcomes among them, of all"), percent=True),
            height=340,
        )


def _accuracy(work: RiskWork, result: TrainingResult) -> None:
    evidence = result.evidence
    with figures.accuracy(evidence):
        specs = list(result.study.specs.values())
        scores = [spec.name for spec in specs if can_rank(spec)]
        if column := st.selectbox(
            _("Compare with the office's existing score"),
            scores,
            None,
            label,
            placeholder=_("Choose…"),
            **fields.bind(work.shown, "existing_score", default=likely_existing_score(specs), among=scores),
        ):
            text.say(result.comparison(column))


def _shares(work: RiskWork, result: TrainingResult) -> None:
    study, (repeats, rows) = result.study, (3, 1000) if deployment.is_demo() else (10, 5000)
    text.say(
        _(
            "How does a pruned tree's accuracy depend on the share of rows that it is trained on? Each share is "
            "tried {repeats} times.",
            repeats=repeats,
        )
    )
    if not (work.is_cached("shares", study) or st.button(_("Run the experiment"))):
        return

    def experiment(watch: Watcher) -> pd.DataFrame:
        with deployment.turn():
            return share_experiment(study, watch, repeats=repeats, most_rows=rows)

    task = work.cached("shares", lambda: Task(experiment), study)
    if progress.training(task):
        return
    if (runs := task.result) is None:
        work.uncache("shares")
        return
    means = runs.groupby("share").mean()
    traces = [
        charts.line(runs["share"], runs["accuracy"], _("Each try"), charts.GREY, mode="markers", opacity=0.4),
        charts.line(means.index, means["accuracy"], _("Mean"), mode="lines+markers"),
        charts.guide(means.index, means["majority"], _("Always the majority")),
    ]
    charts.chart(traces, charts.axis(_("Training share"), percent=True), charts.axis(_("Accuracy"), tickformat=".1%"))
