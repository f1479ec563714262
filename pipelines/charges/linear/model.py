"""The linear model as an estimator."""

import copy
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from pipelines.charges.card import ModelCard
from pipelines.charges.linear import format_1
from pipelines.charges.linear.fitting import Trainer
from pipelines.charges.linear.network import Network
from pipelines.charges.linear.scorer import Scorer
from pipelines.charges.linear.second_stage import fit_second_stage
from pipelines.charges.linear.shortlist import shortlist
from pipelines.charges.linear.training_set import TrainingSet
from pipelines.charges.metrics import Labels
from pipelines.charges.model import ChargeModel
from pipelines.charges.preparing.split import duplicate_groups
from pipelines.charges.settings import FOLDS
from pipelines.charges.text import Floats, Letters
from pipelines.errors import UserError
from pipelines.progress import Watcher, part_of, unwatched
from pipelines.storage.model_file import Arrays

# Below this probability of an offence, the model says that it sees none.
_OFFENCE = 0.5
# Nor does it see one below this margin of both criminality SVMs. An office's gate has met no real civil case.
_CIVIL = -0.25
# The primer's whole cases make each charge's up to this many: in an office's own model, and when cases are added.
_ENOUGH, _HOLDING = 60, 8


class LinearModel(ChargeModel):
    """Reads texts of any length, and needs neither torch nor word segmentation to predict.

    Its probabilities are learned from ``folds`` rounds of cross-validation; more is slower but better.
    """

    method = "linear"

    def __init__(self, *, folds: int = FOLDS, seed: int = 0) -> None:
        self.folds = folds
        self.seed = seed

    def fit_public(
        self, texts: list[str], labels: Labels, statute: Mapping[str, str], watch: Watcher = unwatched
    ) -> Self:
        """Learn every charge of the ``statute``, as the shipped model does. Only for cases that are public."""
        self._set_outputs(list(statute))
        self._fit_stages(texts, self.multi_hot(labels), statute, watch)
        self.card_ = ModelCard(cases=len(texts), shipped=True, public_vocabulary=True)
        return self.annotate(without_cases=self._without_cases())

    def refit(self, texts: Sequence[str], labels: Labels, watch: Watcher = unwatched) -> Self:
        """Learn the first stage again from more cases, and keep the second."""
        self._set_outputs(sorted({name for names in labels for name in names}))
        trainer = self._trainer(texts, self.multi_hot(labels), {}, _ENOUGH)
        with threadpool_limits(1, "blas"):
            self.scorer_ = trainer.fit_scorer(trainer.everything, watch)
        return self.annotate(cases=len(texts))

    def with_cases(self, texts: Sequence[str], labels: Labels, watch: Watcher = unwatched) -> Self:
        """A new model that knows what this one does, and these cases too. It gains no words from them."""
        model = copy.copy(self)
        model._set_outputs(list(dict.fromkeys([*self.outputs_, *sorted({n for names in labels for n in names})])))
        with threadpool_limits(1, "blas"):
            model.scorer_ = model._trainer(texts, model.multi_hot(labels), {}, _HOLDING).extend(self.scorer_, watch)
        added = self.card_.added_cases + len(texts)
        return model.annotate(added_cases=added, without_cases=model._without_cases(), test=None)

    def _without_cases(self) -> list[str]:
        return [
            name for name, cases in zip(self.outputs_, np.diag(self.scorer_.co_occurrence), strict=True) if not cases
        ]

    def _trainer(self, texts: Sequence[str], targets: Floats, statute: Mapping[str, str], enough: float) -> Trainer:
        cases = TrainingSet.of_cases(texts, targets)
        return Trainer(cases, self.outputs_, statute, enough, np.random.default_rng(self.seed))

    def _learn(
        self, texts: list[str], targets: Floats, held_texts: list[str], held_targets: Floats, watch: Watcher
    ) -> None:
        self._fit_stages(texts + held_texts, np.concatenate([targets, held_targets]), {}, watch)

    def _fit_stages(self, texts: list[str], targets: Floats, statute: Mapping[str, str], watch: Watcher) -> None:
        groups = duplicate_groups(texts)
        if groups.max() == 0:
            raise UserError("All the cases have the same text. Check that the right column was chosen.")
        trainer = self._trainer(texts, targets, statute, np.inf if statute else _ENOUGH)
        # The matrices are so small that threads only wait for each other, most of all on a busy machine.
        with threadpool_limits(1, "blas"):
            self.scorer_ = trainer.fit_scorer(trainer.everything, part_of(watch, 0, 0.25))
            folds = min(self.folds, int(groups.max()) + 1)
            self.ranker_, self.gate_ = fit_second_stage(trainer, folds, groups, part_of(watch, 0.25, 1))

    def _estimate(self, texts: Sequence[str], letters: Letters) -> tuple[Floats, np.ndarray]:
        found = shortlist(self.scorer_, self.scorer_.margins(letters))
        offence = self.gate_.probabilities(found.text_features)
        criminal = [found.text_features[f"criminal_{length}_telling"] for length in ("case", "in_brief")]
        offence *= np.maximum(*criminal) > _CIVIL
        chances = self.ranker_.probabilities(found.candidate_features) * offence[:, None]
        return found.spread(chances), offence >= _OFFENCE

    def _weigh(self, text: str, output: int) -> Floats:
        return self.scorer_.weigh(text, output)

    def _arrays(self) -> Arrays:
        return self.scorer_.to_arrays() | self.ranker_.to_arrays("ranker") | self.gate_.to_arrays("gate")

    def _restore(self, arrays: Arrays) -> None:
        self.scorer_ = Scorer.from_arrays(self.outputs_, arrays)
        self.ranker_, self.gate_ = Network.from_arrays(arrays, "ranker"), Network.from_arrays(arrays, "gate")
        self._estimate([""], Letters.of([""]))  # Fails now if the file names a feature that does not exist.

    @classmethod
    def _migrate(cls, arrays: Arrays) -> None:
        format_1.migrate(arrays)
