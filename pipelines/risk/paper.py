"""A model as tables to read and print: the card or scale, its conversion table, the rules and the tree's picture."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipelines.i18n import Message, _
from pipelines.imputation.imputer import Fill
from pipelines.questions import value_text
from pipelines.risk.learning.candidates import gini
from pipelines.risk.model import RiskModel
from pipelines.risk.rules.predictor import Predictor
from pipelines.risk.rules.scale import Scale
from pipelines.scorecards import Line
from pipelines.tables import ColumnSpec
from pipelines.tables.fields import label
from pipelines.trees import Node
from pipelines.trees.drawing import NodeStyle

AUDIT_HELP = Message(
    "Flagged: given the highest level. Wrongly flagged: the share flagged among people without the outcome. Missed: "
    "the share not flagged among people with it. Predicted should be near the share who had the outcome. Brackets are "
    "95% intervals."
)
LEVELS_HELP = Message(
    "People and Predicted are those of the model in use, on the whole training file. The last two columns come from "
    "held-out people, ranked by a trial model and divided in the same shares."
)
LEAF_HELP = Message(
    "A leaf's probability can differ from its count, most of all in a small leaf. A few people are weak evidence, so "
    "the probability leans on similar people elsewhere in the data. Such a leaf is marked “adjusted”."
)
_MOST_TOTALS = 120


def _level(model: RiskModel, score: float) -> str | None:
    return model.levels.name(score) if model.gives_levels else None


def _count_text(node: Node) -> str:
    """A node's people, and whether its probability is visibly not their own rate."""
    yes, people = node.counts[1], sum(node.counts)
    text = _("{yes:,} of {people:,}", yes=yes, people=people)
    is_adjusted = not node.question and abs(node.value - yes / max(people, 1)) >= 0.015
    return _("{count}, adjusted", count=text) if is_adjusted else text


def node_look(model: RiskModel, node: Node) -> NodeStyle:
    """A node's level and probability, its people and their Gini index. `LEAF_HELP` belongs beside the picture."""
    level = _level(model, round(node.value, 4))
    figures = (_count_text(node), f"{_('Gini')} {gini(node.counts[1], sum(node.counts)):.2f}")
    return NodeStyle(
        f"{model.levels.title(level) if level else ''} {node.value:.0%}".strip(), figures, model.levels.colour(level)
    )


def rules_table(model: RiskModel) -> pd.DataFrame:
    """Each leaf's rule in full, riskiest first. Everyone meets exactly one."""
    assert isinstance(model.scorer, Predictor) and model.tree
    tree, chance = model.tree, model.scorer.rule.probabilities
    return pd.DataFrame(
        {
            _("Leaf"): f"#{leaf}",
            _("Level"): model.levels.title(_level(model, chance[leaf])),
            _("Probability"): f"{chance[leaf]:.1%}",
            _("Had the outcome"): _count_text(tree.nodes[leaf]),
            _("Rule"): _("; ").join(c.complete_text(model.specs[c.column]) for c in tree.rule(leaf, with_assumed=True))
            or _("everyone"),
        }
        for leaf in sorted(tree.leaves, key=lambda leaf: -chance[leaf])
    )


def importance(model: RiskModel) -> pd.Series:
    """Each column's share of the differences in probability that the tree makes."""
    tree, gains = model.tree, dict.fromkeys(model.scorer.columns, 0.0)
    for node in tree.nodes if tree else ():
        if tree and node.question:
            children = [tree.nodes[child] for child in node.branches]
            gains[node.question.column] += sum(sum(c.counts) * (c.value - node.value) ** 2 for c in children)
    shares = pd.Series(list(gains.values()), list(map(label, gains)), dtype=float)
    return (shares / shares.sum()).sort_values(ascending=False)


def card_lines(model: RiskModel) -> list[Line]:
    """The lines of a card or scale. A blank has none where it is always filled in first."""
    scorer = model.scorer
    if isinstance(scorer, Scale):
        return [
            Line(number, label(item.column), _direct(model, answer.text, answer.floor), answer.points)
            for number, item in enumerate(scorer.items, start=1)
            for answer in item.answers
        ]
    assert scorer.rule.card
    filled = [f.column for f in scorer.imputer.fills if not f.not_applicable and (f.value is not None or f.new_answer)]
    return scorer.rule.card.lines(model.specs, never_blank=filled)


def _direct(model: RiskModel, text: str, floor: int) -> str:
    level = model.levels.title(model.levels.at(floor))
    return _("{answer} (at least {level} directly)", answer=text, level=level) if floor else text


def card_table(model: RiskModel) -> pd.DataFrame:
    """The points for each answer."""
    return lines_table(card_lines(model))


def lines_table(lines: Sequence[Line]) -> pd.DataFrame:
    """Lines of a card, with each item named once."""
    names = [
        f"{line.number}. {line.item}" if not i or line.number != lines[i - 1].number else ""
        for i, line in enumerate(lines)
    ]
    points = ["–" if line.points is None else f"{line.points:g}" for line in lines]
    return pd.DataFrame({_("Item"): names, _("Answer"): [line.answer for line in lines], _("Points"): points})


def totals_table(model: RiskModel) -> pd.DataFrame:
    """The level, and the probability if there is one, of every total. A scale without one has a line a level."""
    scorer, levels = model.scorer, model.levels
    if isinstance(scorer, Scale):
        least, most = scorer.extent
        if scorer.slope is None:
            ranges = [f"< {levels.cuts[0]:g}", *(f"≥ {cut:g}" for cut in levels.cuts)]
            return pd.DataFrame({_("Total"): ranges, _("Level"): list(map(levels.title, levels.names))})
        totals = np.unique(
            [least, most, *levels.cuts, *np.linspace(least, most, _MOST_TOTALS).round().clip(least, most)]
        )
        chance, scores = scorer.probability(totals), totals
    else:
        chance = scores = scorer.rule.probabilities
        totals = np.arange(len(chance))
    return pd.DataFrame(
        {
            _("Total"): [f"{total:g}" for total in totals],
            _("Probability"): [f"{p:.2%}" for p in chance],
            _("Level"): [levels.title(_level(model, score)) for score in scores],
        }
    )


def blank_rules(model: RiskModel) -> list[str]:
    """What to do with a blank before applying the model by hand."""
    if isinstance(model.scorer, Scale):
        return [
            _("With a blank or unlisted answer, give a level only if every answer to that item gives the same one.")
        ]
    rules = []
    for fill in model.scorer.imputer.fills:
        if fill.value is not None or fill.new_answer:
            text = _("If {column} is blank, use {value}.", column=label(fill.column), value=_filling(fill, model.specs))
            if pattern := fill.not_applicable:
                text += " " + _(
                    "Leave it blank when {by} is {values}.", by=label(pattern.by), values=list(pattern.answers)
                )
            rules.append(text)
    return [*rules, _("An answer that is not listed is not a blank: use the line for any other answer.")]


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
