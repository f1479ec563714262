"""A model as tables to read and print: the card, its conversion table, the rules and the tree's picture."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipelines.i18n import Message, _
from pipelines.imputation.imputer import Fill
from pipelines.questions import value_text
from pipelines.risk.candidates import gini
from pipelines.risk.levels import LEVELS, Levels
from pipelines.risk.metrics import Tally
from pipelines.risk.model import RiskModel
from pipelines.scorecards import Line
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import label
from pipelines.trees import Node
from pipelines.trees.drawing import TINTS, Look

AUDIT_HELP = Message(
    "Flagged: rated high. Wrongly flagged: the share flagged among people without the outcome. Missed: the share not "
    "flagged among people with it. Predicted should be near the share who had the outcome. Brackets are 95% intervals."
)
LEVEL_TINTS = dict(zip(LEVELS, (TINTS[0], TINTS[2], TINTS[3]), strict=True))


def node_look(levels: Levels, node: Node) -> Look:
    """A node's level and probability, its people and their Gini index."""
    level, people = levels.name(node.value), sum(node.counts)
    figures = (
        _("{yes:,} of {people:,}", yes=node.counts[1], people=people),
        f"{_('Gini')} {gini(node.counts[1], people):.2f}",
    )
    return Look(f"{LEVELS[level]} {node.value:.0%}", figures, LEVEL_TINTS[level])


def rules_table(model: RiskModel) -> pd.DataFrame:
    """Each leaf's rule, riskiest first."""
    tree, chance = model.rule.tree, model.rule.probabilities
    assert tree
    return pd.DataFrame(
        {
            _("Leaf"): f"#{leaf}",
            _("Level"): str(LEVELS[model.levels.name(chance[leaf])]),
            _("Probability"): f"{chance[leaf]:.1%}",
            _("People"): f"{sum(tree.nodes[leaf].counts):,}",
            _("Rule"): tree.rule_text(leaf, model.predictor.by_name),
        }
        for leaf in sorted(tree.leaves, key=lambda leaf: -chance[leaf])
    )


def importance(model: RiskModel) -> pd.Series:
    """Each column's share of the differences in probability that the tree makes."""
    tree, gains = model.rule.tree, dict.fromkeys(model.rule.columns, 0.0)
    for node in tree.nodes if tree else ():
        if tree and node.question:
            children = [tree.nodes[child] for child in node.branches]
            gains[node.question.column] += sum(sum(c.counts) * (c.value - node.value) ** 2 for c in children)
    shares = pd.Series(list(gains.values()), list(map(label, gains)), dtype=float)
    return (shares / shares.sum()).sort_values(ascending=False)


def card_table(model: RiskModel) -> pd.DataFrame:
    """The points for each answer. A blank has no line where it is always filled in first."""
    assert model.rule.card
    fills = model.predictor.imputer.fills
    always_filled = {label(f.column) for f in fills if not f.not_applicable and (f.value is not None or f.new_answer)}
    lines = model.rule.card.lines(model.predictor.by_name)
    return lines_table([line for line in lines if line.answer != _("blank") or line.item not in always_filled])


def lines_table(lines: Sequence[Line]) -> pd.DataFrame:
    """Lines of a card, with each item named once."""
    names = [
        f"{line.number}. {line.item}" if not i or line.number != lines[i - 1].number else ""
        for i, line in enumerate(lines)
    ]
    return pd.DataFrame(
        {_("Item"): names, _("Answer"): [s.answer for s in lines], _("Points"): [s.points for s in lines]}
    )


def totals_table(model: RiskModel) -> pd.DataFrame:
    """The probability and level of every possible total."""
    chance = model.rule.probabilities
    levels = [str(LEVELS[model.levels.name(p)]) for p in chance]
    return pd.DataFrame(
        {
            _("Total"): np.arange(len(chance)),
            _("Probability"): [f"{p:.2%}" for p in chance],
            _("Level"): levels,
        }
    )


def blank_rules(model: RiskModel) -> list[str]:
    """What to do with a blank before applying the model by hand."""
    specs, rules = model.predictor.by_name, []
    for fill in model.predictor.imputer.fills:
        if fill.value is not None or fill.new_answer:
            text = _("If {column} is blank, use {value}.", column=label(fill.column), value=_filling(fill, specs))
            if pattern := fill.not_applicable:
                text += " " + _(
                    "Leave it blank when {by} is {values}.",
                    by=label(pattern.by),
                    values=list(pattern.answers),
                )
            rules.append(text)
    return [*rules, _("An answer that is not listed counts as a blank, unless a line provides for it.")]


def blank_routes(model: RiskModel) -> list[str]:
    """Where the tree sends a blank at the questions that had none in training."""
    tree, specs = model.rule.tree, model.predictor.by_name
    assert tree
    filled = {
        fill.column for fill in model.predictor.imputer.fills if fill.value is not None and not fill.not_applicable
    }
    columns = [
        name
        for name in specs
        if name not in filled and any(n.assumed and n.question and n.question.column == name for n in tree.nodes)
    ]
    return (
        [
            _(
                "A blank that no rule mentions goes the way that most people went: {columns}",
                columns=list(map(label, columns)),
            )
        ]
        if columns
        else []
    )


def _filling(fill: Fill, specs: dict[str, ColumnSpec]) -> str:
    spec = specs[fill.column]
    if fill.inputs:
        return _("the program's estimate from the other columns")
    if fill.by:
        groups = (fill.by.condition([i]).text(specs[fill.by.column]) for i in range(fill.by.size + 1))
        return _("; ").join(
            f"{value_text(value, spec)} ({group})" for group, value in zip(groups, fill.by_values, strict=True)
        )
    return fill.new_answer or value_text(fill.value or 0, spec)


def levels_table(levels: Levels, tally: Tally) -> pd.DataFrame:
    """How many people each level holds, and how they turned out."""
    return pd.DataFrame(
        {
            _("Level"): str(LEVELS[name]),
            _("People"): f"{part.people:,} ({part.people / tally.people:.0%})",
            _("Predicted"): f"{part.expected:.0%}" if part.people else "–",
            _("Had the outcome"): f"{part.rate:.0%}",
            _("Share of all outcomes"): f"{part.yes.sum() / max(tally.yes.sum(), 1):.0%}",
        }
        for name, part in reversed(levels.split(tally).items())
    )


def confusion_table(tally: Tally, cutoff: float) -> pd.DataFrame:
    """The confusion matrix at a cut-off."""
    caught, wrong, missed, cleared = tally.confusion(cutoff)
    rows = [(_("Had the outcome"), caught, missed), (_("Did not"), wrong, cleared)]
    return pd.DataFrame(rows, columns=[_("In fact"), _("Flagged"), _("Not flagged")])
