"""How far the model can be trusted, for everyone and for each group, and where its levels start."""

import streamlit as st

from dashboard import deployment, navigation, state
from dashboard.views.risk import work
from dashboard.widgets import charts, files, text
from dashboard.widgets.downloads import download
from pipelines.i18n import _
from pipelines.reports.risk import validation_report
from pipelines.risk import paper
from pipelines.risk.experiment import share_experiment
from pipelines.risk.levels import DEFAULT_CAPACITY, Levels
from pipelines.risk.outcome import MEANINGS
from pipelines.risk.result import Result
from pipelines.risk.validation import can_rank, likely_existing_score
from pipelines.tables.fields import label


def page() -> None:
    """Draw the page."""
    st.title(_("Check the model, and set its levels"))
    roster = work.ROSTER.current()
    result = work.result(roster) if roster else None
    if roster is None or result is None:
        text.say(_("Train a model first. Its checks then appear here."))
        navigation.button_to("train")
        return
    headline = st.container()
    parts = {
        "levels": _("Levels"),
        "accuracy": _("Accuracy"),
        "groups": _("Fairness across groups"),
        "shares": _("Training share"),
    }
    with st.container(horizontal=True):
        part = text.switch(_("Checks"), "risk.checks_part", parts)
        st.space("stretch")
        buttons = st.container(horizontal=True, width="content")
    with text.problems():
        {"levels": _levels, "accuracy": _accuracy, "groups": _groups, "shares": _shares}[part](roster, result)
    shown = work.result(roster) or result
    with headline:
        text.answer(shown.verdict)
        text.hint(f"{shown.method_text} {MEANINGS[shown.model.about.outcome_kind]}")
        text.notices(shown.model.about.warnings())
    audit, existing = (st.session_state.get(roster.key(f"fit.{name}")) for name in ("audit", "existing"))
    with buttons:
        download(
            _("Validation report"),
            _("validation report") + ".docx",
            lambda: validation_report(shown, audits=[audit] if audit else [], existing_score=existing),
        )
        navigation.button_to("score")


def _levels(roster: files.Loaded, result: Result) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        ways = {"capacity": _("By how many we can supervise"), "cutoffs": _("By probability")}
        if text.switch(_("Set levels"), roster.key("fit.way"), ways) == "capacity":
            share = st.slider(
                _("We can closely supervise (%)"),
                1,
                60,
                round(DEFAULT_CAPACITY * 100),
                **state.keep(roster.key("fit.capacity")),
            )
            st.session_state[roster.key("fit.levels")] = (share / 100, None)
        else:
            now, key = result.model.levels, roster.key("fit.cutoffs")
            st.session_state.setdefault(key, (round(now.medium * 100), round(now.high * 100)))
            medium, high = st.slider(_("Medium from, and high from (%)"), 0, 100, (0, 100), **state.keep(key))
            st.session_state[roster.key("fit.levels")] = (
                DEFAULT_CAPACITY,
                Levels.from_cutoffs(medium / 100, high / 100),
            )
        result = work.result(roster) or result
        levels, tally = result.model.levels, result.tally
        text.say(_("medium from {medium:.1%}, high from {high:.1%}", medium=levels.medium, high=levels.high))
        text.table(paper.levels_table(levels, tally))
        text.hint(
            _("People with the same score always share a level, so the share rated high may differ from your figure.")
        )
    with right:
        curve, high_level = tally.roc(), levels.split(tally)["high"]
        point = ([high_level.people / tally.people], [high_level.yes.sum() / max(tally.yes.sum(), 1)])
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


def _accuracy(roster: files.Loaded, result: Result) -> None:
    tally = result.tally
    for box, (name, figure, explanation) in zip(st.columns(4, border=True), result.figures(), strict=True):
        value, _space, interval = figure.partition(" ")
        box.metric(name, value)
        box.caption(text.escape(f"{interval} {explanation}"))
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader(_("ROC curve"))
        curve = tally.roc()
        traces = [charts.line(curve["false"], curve["true"]), charts.guide([0, 1], [0, 1])]
        charts.chart(
            traces,
            charts.axis(_("Wrongly flagged"), percent=True),
            charts.axis(_("Rightly flagged"), percent=True),
        )
        text.hint(_("“Flagged” means rated high."))
        text.table(paper.confusion_table(tally, result.model.levels.high))
        text.hint(_("Flagged at a probability of 50% or more, as for accuracy:"))
        text.table(paper.confusion_table(tally, 0.5))
    with right:
        st.subheader(_("Calibration"))
        bands = tally.calibration()
        errors = {
            "array": [b.rate.high - b.rate.value for b in bands],
            "arrayminus": [b.rate.value - b.rate.low for b in bands],
            "color": charts.BLUE,
        }
        points = charts.line((b.expected for b in bands), (b.rate.value for b in bands), mode="markers", error_y=errors)
        charts.chart(
            [points, charts.guide([0, 1], [0, 1])],
            charts.axis(_("Predicted"), percent=True),
            charts.axis(_("Had the outcome"), percent=True),
        )
        text.hint(
            _(
                "Across: predicted. Up: observed, with its 95% interval. "
                "Points on the diagonal mean honest probabilities."
            )
        )
        specs, key = list(result.study.specs.values()), roster.key("fit.existing")
        st.session_state.setdefault(key, likely_existing_score(specs))
        scores = [spec.name for spec in specs if can_rank(spec)]
        if column := st.selectbox(
            _("Compare with the office's existing score"),
            scores,
            None,
            label,
            placeholder=_("Choose…"),
            **state.keep(key),
        ):
            text.say(result.comparison(column))


def _groups(roster: files.Loaded, result: Result) -> None:
    others = [name for name, spec in result.study.specs.items() if spec.kind in ("category", "number", "date")]
    names = list(dict.fromkeys([*result.sensitive_columns, *others]))
    column = st.selectbox(
        _("Any column, even one that the model leaves out"),
        names,
        format_func=label,
        **state.keep(roster.key("fit.audit")),
    )
    text.table(result.audit(column).table())
    text.hint(paper.AUDIT_HELP)
    text.hint(
        _("Where groups differ in how often the outcome happens, no model can make every one of these rates equal.")
    )


def _shares(roster: files.Loaded, result: Result) -> None:
    (repeats, rows), key = (3, 1000) if deployment.is_demo() else (10, 5000), roster.key("fit.shares")
    text.say(
        _(
            "How does a pruned tree's accuracy depend on the share of rows that it is trained on? Each share is "
            "tried {repeats} times.",
            repeats=repeats,
        )
    )
    if not (state.is_cached(key, None) or st.button(_("Run the experiment"))):
        return
    with text.working(_("Training…")):
        bar = st.empty()
        runs = state.cached(
            key, None, lambda: share_experiment(result.study, repeats=repeats, most_rows=rows, progress=bar.progress)
        )
        bar.empty()
    means = runs.groupby("share").mean()
    traces = [
        charts.line(runs["share"], runs["accuracy"], _("Each try"), charts.GREY, mode="markers", opacity=0.4),
        charts.line(means.index, means["accuracy"], _("Mean"), mode="lines+markers"),
        charts.guide(means.index, means["majority"], _("Always the majority")),
    ]
    charts.chart(traces, charts.axis(_("Training share"), percent=True), charts.axis(_("Accuracy"), tickformat=".1%"))
