"""The trained card or tree, laid out to be read."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dashboard import session
from dashboard.widgets import charts, fields, text
from dashboard.widgets.tree import node_picker, tree_view
from pipelines.i18n import _
from pipelines.risk import paper
from pipelines.risk.learning.candidates import gini
from pipelines.risk.model import RiskModel
from pipelines.risk.training import TrainingResult


def card(model: RiskModel) -> None:
    """The points, and the table from total to probability."""
    left, right = st.columns([2, 1], gap="large")
    with left:
        text.hint(_("Add up one line from each item."))
        text.table(paper.card_table(model), height=520)
    with right:
        text.hint(_("Then look up the total."))
        text.table(paper.totals_table(model), height=520)
    text.bullets([*paper.blank_rules(model), model.meaning])


def tree(result: TrainingResult) -> None:
    """The tree before and after pruning, its rules, and how it was grown."""
    model, fitting = result.model, result.study.final
    pruned, look = model.tree, partial(paper.node_look, model)
    assert pruned
    parts = {
        "pruned": _("Pruned tree ({leaves} leaves)", leaves=len(pruned.leaves)),
        "grown": _("Before pruning ({leaves} leaves)", leaves=len(fitting.grown.tree.leaves)),
        "rules": _("Rules"),
        "pruning": _("Pruning and features"),
        "splits": _("Candidate splits"),
    }
    part = fields.switch(_("Decision tree"), "tree", parts)
    if part in ("pruned", "grown"):
        tree_view(pruned if part == "pruned" else fitting.grown.tree, fitting.specs, look, part)
        text.hint(paper.LEAF_HELP)
    elif part == "rules":
        text.table(paper.rules_table(model))
    elif part == "pruning":
        _pruning(result, len(pruned.leaves))
    else:
        _splits(result)


def _pruning(result: TrainingResult, leaves: int) -> None:
    brier = result.study.final.grown.brier
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader(_("Pruning curve"))
        curve = charts.line(range(1, len(brier) + 1), brier.round(5), _("Cross-validated error"))
        shown = charts.line(
            [leaves],
            [brier[leaves - 1]],
            _("This tree"),
            mode="markers",
            marker={"color": charts.ORANGE, "size": 12},
        )
        charts.chart([curve, shown], charts.axis(_("Leaves")), charts.axis(_("Brier score")))
    with right:
        st.subheader(_("Features that survive"))
        shares = paper.importance(result.model)
        charts.bars(shares.index, {"": shares}, percent=True, title=_("Share of what the tree tells apart"))


def _splits(result: TrainingResult) -> None:
    fitting, pruned = result.study.final, result.model.tree
    assert pruned
    node = node_picker(_("Node"), pruned, fitting.specs, "splits")
    found = session.tab().cached("splits", lambda: fitting.candidates_at(node, pruned), (node, result.model.version))
    counts = pruned.nodes[node].counts
    text.say(
        _(
            "Before splitting, this node's Gini index is {gini:.3f}. A lower figure after a split means purer groups.",
            gini=gini(counts[1], np.sum(counts)),
        )
    )
    if len(fitting.grown.rows) < len(fitting.outcome):
        text.hint(_("Counted on a sample of {rows:,} rows.", rows=len(fitting.grown.rows)))
    if result.training.guided:
        text.hint(
            _(
                "This tree follows a stronger model, so its split need not be the first here. "
                "Plain CART goes by Gini alone."
            )
        )
    rows = [
        {
            _("One side"): c.condition.text(fitting.specs[c.condition.column], most=8),
            _("People on each side"): f"{c.rows[0]:,} | {c.rows[1]:,}",
            _("Gini"): f"{c.gini:.4f}",
        }
        for c in found[:40]
    ]
    text.table(pd.DataFrame(rows), height=420)
