"""Fit the imputer, the tree and the card on one set of training rows, each only when it is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pipelines.errors import UserError
from pipelines.imputation import Plan, fit_imputer
from pipelines.imputation.strategies import dropped_columns, recommend
from pipelines.lazy import cached_property
from pipelines.risk.checking.metrics import OutcomeCounts
from pipelines.risk.learning.additive import strongest
from pipelines.risk.learning.candidates import CandidateSplit, candidate_splits
from pipelines.risk.learning.card import fit_card
from pipelines.risk.learning.cart import Grown, grow
from pipelines.risk.learning.features import Feature, features_of
from pipelines.risk.learning.splits import sample_of
from pipelines.risk.preparing.screening import Screening, screen
from pipelines.risk.rules.predictor import Method, Predictor, Rule
from pipelines.scorecards.fitting import one_blas_thread
from pipelines.tables import ColumnSpec
from pipelines.tables.cells import Integers
from pipelines.trees import Tree

_CARD_ROWS = 200_000
_MOST_CATEGORIES = 60


@dataclass(frozen=True)
class ModelOptions:
    """The size and style of the models. A ``guided`` tree follows a stronger model; otherwise it is plain CART."""

    max_leaves: int = 40
    max_items: int = 16
    guided: bool = True
    seed: int = 0


def choose_columns(
    frame: pd.DataFrame,
    specs: Sequence[ColumnSpec],
    outcome: Integers,
    plan: Plan | None,
    *,
    ignore: Sequence[str],
    include: Sequence[str],
) -> tuple[Screening, Plan]:
    """Screen the columns, and take the recommended treatment of blanks unless there is a ``plan``."""
    if plan is None:
        plan = {name: found.choice for name, found in recommend(frame, specs).items()}
    dropped = [name for name in dropped_columns(plan) if name in frame]
    return screen(frame, specs, outcome, ignore=ignore, include=include, dropped=dropped), plan


class Fitting:
    """Everything that is learned from some rows of a typed frame. It sees no other rows or columns."""

    def __init__(
        self,
        frame: pd.DataFrame,
        specs: Sequence[ColumnSpec],
        outcome: Integers,
        people: Integers | None,
        plan: Plan,
        options: ModelOptions,
    ) -> None:
        self.options = options
        self.specs = {spec.name: _without_rare(spec, frame[spec.name]) for spec in specs}
        frame = self.aligned(frame)
        self.imputer = fit_imputer(frame, self.specs.values(), plan)
        kept = self.imputer.kept_rows(frame)
        self.filled = self.imputer.transform(frame, in_order=True)
        self.outcome, self.people = outcome, people
        if not kept.all():
            self.filled, self.outcome = self.filled[kept], outcome[kept]
            self.people = None if people is None else people[kept]
        if not 0 < self.outcome.sum() < len(self.outcome):
            raise UserError("The training rows have only one outcome. Drop fewer rows, or train on a larger share.")
        self.features = features_of(self.filled, self.specs.values())
        if not self.features:
            raise UserError("No column varies among the training rows, so there is nothing to learn from.")

    def aligned(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A typed frame's columns with the kept categories first, as when a file is read by the specs."""
        frame = frame[list(self.specs)]
        for name, spec in self.specs.items():
            if spec.coverage < 1:
                frame[name] = frame[name].cat.set_categories(
                    list(dict.fromkeys([*spec.categories, *frame[name].cat.categories]))
                )
        return frame

    @cached_property
    def strongest(self) -> list[Feature]:
        """The features that the models choose from: all, unless there are very many."""
        return strongest(self.features, self.outcome)

    @cached_property
    def grown(self) -> Grown:
        """The tree before pruning."""
        options = self.options
        with one_blas_thread():
            return grow(
                self.strongest,
                self.outcome,
                self.people,
                max_leaves=options.max_leaves,
                guided=options.guided,
                seed=options.seed,
            )

    @cached_property
    def card(self) -> Rule:
        """The points card."""
        return self._card_on(sample_of(self.outcome, self.people, _CARD_ROWS, self.options.seed))

    def _card_on(self, rows: Integers) -> Rule:
        features = [feature.take(rows) for feature in self.strongest]
        with one_blas_thread():
            card, slope, intercept = fit_card(features, self.outcome[rows], max_items=self.options.max_items)
        return Rule(card=card, slope=slope, intercept=intercept)

    @cached_property
    def cross_validated(self) -> dict[Method, float]:
        """Each method's Brier score on rows that it was not fitted on. Both are judged on the same folds."""
        rows, folds = self.grown.rows, self.grown.folds
        loss = 0.0
        for fold in range(folds.max() + 1):
            fitted, held = rows[folds != fold], rows[folds == fold]
            chance: np.ndarray | float = self.outcome[fitted].mean()
            if 0 < chance < 1:
                rule = self._card_on(fitted)
                chance = rule.probabilities.take(rule.slots(self.filled.take(held)))
            loss += float(((chance - self.outcome[held]) ** 2).sum())
        return {"scorecard": loss / len(rows), "tree": float(self.grown.brier.min())}

    @property
    def recommended(self) -> Method:
        """The card, unless the tree is clearly better. Its best size flatters it, the more so with few outcomes."""
        brier, outcome = self.cross_validated, self.outcome[self.grown.rows]
        margin = 0.002 + 6 / max(min(outcome.sum(), len(outcome) - outcome.sum()), 1)
        return "tree" if brier["tree"] < brier["scorecard"] * (1 - margin) else "scorecard"

    def predictor(self, method: Method, leaves: int | None = None) -> Predictor:
        """The card, or the tree pruned to at most ``leaves``, with only the columns that it needs."""
        rule = self.card if method == "scorecard" else Rule(tree=self.grown.pruned(leaves))
        imputer = self.imputer.only(rule.columns)
        needed = {*rule.columns, *(name for fill in imputer.fills for name in fill.needs)}
        return Predictor(rule, tuple(spec for name, spec in self.specs.items() if name in needed), imputer)

    def counts(self, rule: Rule) -> OutcomeCounts:
        """The training rows by their probability under a rule that was fitted on them."""
        if rule.tree is None:
            return self._card_counts
        no, yes = np.array([rule.tree.nodes[leaf].counts for leaf in rule.tree.leaves], float).T
        return OutcomeCounts.of(rule.probabilities[rule.tree.leaves], yes, no)

    def candidates_at(self, node: int, tree: Tree) -> list[CandidateSplit]:
        """The candidate splits of the training rows that reach a node, or of the cross-validated sample of them."""
        rows = self.grown.rows
        rows = rows[tree.reaches(node, tree.route(self.filled.take(rows)))]
        return candidate_splits([feature.take(rows) for feature in self.features], self.outcome[rows])

    @cached_property
    def _card_counts(self) -> OutcomeCounts:
        return OutcomeCounts.of(self.card.probabilities.take(self.card.slots(self.filled)), self.outcome)


def _without_rare(spec: ColumnSpec, series: pd.Series) -> ColumnSpec:
    """Rare answers in a long list teach nothing and might identify someone, so a model does not keep them."""
    if len(spec.categories) <= _MOST_CATEGORIES // 2 or spec.ordered:
        return spec
    counts = series.value_counts()
    common = counts[counts >= 5].head(10 * _MOST_CATEGORIES)
    common = common if len(common) else counts.head(1)
    if len(common) == len(spec.categories):
        return spec
    return replace(
        spec,
        categories=tuple(sorted(common.index)),
        coverage=min(common.sum() / max(counts.sum(), 1), 0.9999),
    )
