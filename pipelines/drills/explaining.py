"""A model laid out to be read: its checklist, its tree's rules, and its grades' colours and trend."""

import pandas as pd

from pipelines.drills.indicators import AWARDED, Indicator
from pipelines.drills.model import DrillModel
from pipelines.i18n import _
from pipelines.tables.cells import Integers
from pipelines.trees import Node, Tree
from pipelines.trees.drawing import TINTS, NodeStyle

NO_TINT = "#E5E7EB"


def how_to_answer(indicator: Indicator, answers: tuple[str, ...]) -> str:
    """What an evaluator is to write for an indicator whose listed ``answers``, if any, run from low to high."""
    if answers:
        return " / ".join(answers[:: -indicator.sign if indicator.order else 1])
    if indicator.unit in AWARDED:
        return _("points, from 0 to {most:g}", most=indicator.required)
    if indicator.is_time:
        return _("a time, such as {example}", example=indicator.text(3.5))
    return _("a number ({unit})", unit=indicator.unit) if indicator.unit else _("a number")


def checklist_table(model: DrillModel) -> pd.DataFrame:
    """Standards as they are printed."""
    return pd.DataFrame(
        {
            **({_("Section"): one.section} if model.sections else {}),
            _("Indicator"): one.name,
            _("Standard"): one.standard_text(),
            _("Limit (no points)"): one.order[int(one.ends[0])] if one.order else one.text(one.ends[0]),
            _("Weight"): f"{one.full_points:g}",
            _("Note"): _("veto") if one.veto else "",
        }
        for one in model.indicators
    )


def rules_table(model: DrillModel, tree: Tree) -> pd.DataFrame:
    """Each leaf's rule, best grade first."""
    return pd.DataFrame(
        {
            _("Leaf"): f"#{leaf}",
            _("Grade"): model.grade_of(tree.nodes[leaf].value),
            _("Past drills"): node_look(model, tree.nodes[leaf]).figures[0],
            _("Rule"): tree.rule_text(leaf, model.specs),
        }
        for leaf in sorted(tree.leaves, key=lambda leaf: -tree.nodes[leaf].value)
    )


def tint(model: DrillModel, rank: float) -> str:
    """A grade's colour; grey for no grade."""
    return NO_TINT if rank < 0 else TINTS[round((1 - rank / (len(model.document.grades) - 1)) * (len(TINTS) - 1))]


def node_look(model: DrillModel, node: Node) -> NodeStyle:
    """A node's grade, and how its past drills were graded."""
    counts = [f"{model.grade_of(rank)} {count}" for rank, count in enumerate(node.counts) if count]
    return NodeStyle(model.grade_of(node.value), (" · ".join(counts[::-1]),), tint(model, node.value))


def trend(dates: pd.Series, ranks: Integers) -> pd.Series:
    """The mean rank of graded drills by day, or by quarter if there are many."""
    known = pd.Series(ranks, pd.DatetimeIndex(dates), dtype=float)
    known = known[known.index.notna() & (known >= 0)]
    return known.groupby(known.index.to_period("Q" if len(known) > 30 else "D").start_time).mean()
