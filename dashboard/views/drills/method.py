"""How a drill model grades, laid out to be read: the card, or ID3's bins, rounds, gains and rules."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.widgets import charts, fields, text
from dashboard.widgets.tree import node_picker, tree_view
from pipelines.drills.explaining import node_look, rules_table, trend
from pipelines.drills.learning.fitting import Fitting
from pipelines.drills.model import DrillModel, Grader
from pipelines.drills.training import gain_table
from pipelines.i18n import _, join
from pipelines.scorecards import Scorecard
from pipelines.tables.cells import Integers
from pipelines.tables.frames import as_numbers, spread_rows


def show(model: DrillModel, grader: Grader, fitting: Fitting | None) -> None:
    """The grader's rule and, while its ``fitting`` is at hand, how it was learned."""
    if grader.ceilings:
        rules = _("; ").join(map(model.ceiling_text, grader.ceilings))
        text.say(_("A failed drill's grade is limited, whatever else went well: {rule}.", rule=rules))
    tree = grader.rule.tree
    if tree is None:
        _card(model, grader)
        return
    parts = {
        "tree": _("Tree"),
        "rules": _("Rules"),
        "bins": _("K-Means bins"),
        "gains": _("Entropy and gain"),
        "rounds": _("Windowing rounds"),
    }
    part = fields.switch(_("ID3 tree"), "id3 part", parts if fitting else dict(list(parts.items())[:2]))
    if part == "tree":
        tree_view(tree, model.specs, partial(node_look, model), "drills")
    elif part == "rules" or fitting is None:
        text.table(rules_table(model, tree), height=520)
    elif part == "bins":
        _bins(model, fitting)
    elif part == "gains":
        node = node_picker(_("Node"), tree, model.specs, "gains")
        text.table(session.tab().cached("gains", lambda: gain_table(fitting, node), (id(fitting), node)))
        text.hint(
            _(
                "In bits, on the final window's drills at this node. "
                "The indicator with the highest gain is asked; a tie goes by name."
            )
        )
    else:
        rounds = [(number, r.window, r.leaves, r.misgraded) for number, r in enumerate(fitting.id3.rounds, start=1)]
        text.table(
            pd.DataFrame(
                rounds,
                columns=[_("Round"), _("Drills in the window"), _("Leaves"), _("Misgraded outside it")],
            )
        )
        text.hint(
            _(
                "Each round grows a tree on the window, then adds the other drills that it grades wrongly, "
                "until there are none."
            )
        )


def _card(model: DrillModel, grader: Grader) -> None:
    """Each indicator's share of the 100 points, and its points for each value."""
    items = sorted(grader.rule.card.items if grader.rule.card else (), key=lambda item: -max(item.points))
    if not items:
        text.say(_("No indicator tells the grades apart, so every drill gets the commonest grade."))
        return
    text.say(_("Pass marks out of 100: {cutoffs}", cutoffs=model.pass_marks(grader)))
    left, right = st.columns(2, gap="large")
    with left:
        charts.bars((item.title for item in items), {"": [max(item.points) for item in items]}, title=_("Most points"))
    with right:
        place = st.selectbox(
            _("Points for"),
            range(len(items)),
            format_func=lambda i: items[i].title,
            key=f"item-{model.version}",
        )
        lines = Scorecard(items=(items[place],)).lines(model.specs)
        text.table(pd.DataFrame({_("Value"): line.answer, _("Points"): line.points} for line in lines), height=260)


def _bins(model: DrillModel, fitting: Fitting) -> None:
    questions = {question.column: question for question in fitting.id3.questions if not question.groups}
    if not questions:
        text.say(_("Every indicator is a category, so none needs bins."))
        return
    name = st.selectbox(
        _("Indicator"), [name for name in model.specs if name in questions], key=f"bins-{model.version}"
    )
    rows = spread_rows(pd.DataFrame({"value": as_numbers(fitting.frame[name]), "rank": fitting.ranks}).dropna(), 1500)
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(rows))
    top, cuts = len(model.document.grades) - 0.5, questions[name].cuts
    traces = [charts.line(rows["value"], rows["rank"] + jitter, mode="markers", opacity=0.65, hoverinfo="x")]
    traces += [charts.line([cut, cut], [-0.5, top], colour=charts.ORANGE, hoverinfo="x") for cut in cuts]
    x = charts.axis(name)
    if rows["value"].min() >= 0 and rows["value"].max() > 50 * (rows["value"].median() + 1):
        # One catastrophe would squeeze everything else against the edge.
        ticks = [0, *(10**power for power in range(int(np.log10(rows["value"].max())) + 1))]
        traces = [trace | {"x": np.log1p(trace["x"]).tolist(), "hoverinfo": "skip"} for trace in traces]
        x |= {"tickvals": np.log1p(ticks).tolist(), "ticktext": [f"{tick:,}" for tick in ticks]}
    charts.chart(traces, x, charts.axis(_("Grade"), **charts.names(model.document.grades[::-1])))
    text.hint(_("Each dot is a past drill. The lines are the cuts: {cuts}", cuts=join(f"{cut:g}" for cut in cuts)))


def trend_chart(model: DrillModel, dates: pd.Series, ranks: Integers) -> None:
    """How the mean grade has moved."""
    means, grades = trend(dates, ranks), model.document.grades[::-1]
    y = charts.axis(_("Mean grade"), range=[-0.2, len(grades) - 0.8], **charts.names(grades))
    charts.chart(
        [charts.line(means.index, means, mode="lines+markers")], charts.axis(tickformat="%Y-%m"), y, height=280
    )
