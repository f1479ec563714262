"""The linear model as an estimator."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from pipelines.charges.linear.fitting import Course
from pipelines.charges.linear.lessons import with_primer
from pipelines.charges.linear.ranker import Ranker, shortlist
from pipelines.charges.linear.scorer import Scorer
from pipelines.charges.model import ChargeModel, Labels
from pipelines.charges.settings import FOLDS
from pipelines.charges.split import duplicate_groups
from pipelines.charges.text import Floats, Letters
from pipelines.errors import UserError
from pipelines.progress import Watcher, part_of, unwatched
from pipelines.storage.model_file import Arrays

# Below this probability of an offence, the model says that it sees none.
_SOME_SIGN = 0.5


class LinearModel(ChargeModel):
    """Reads texts of any length, and needs neither torch nor word segmentation to predict.

    Its probabilities are learned from ``folds`` rounds of cross-validation; more is slower but better.
    """

    method = "linear"

    def __init__(self, *, folds: int = FOLDS, seed: int = 0) -> None:
        self.folds = folds
        self.seed = seed

    def _course(self, texts: Sequence[str], targets: Floats) -> Course:
        charges, random = self.classes_.tolist(), np.random.default_rng(self.seed)
        return Course(with_primer(texts, targets, charges, random), charges, random)

    def _learn(
        self, texts: list[str], targets: Floats, held_texts: list[str], held_targets: Floats, watch: Watcher
    ) -> None:
        texts = texts + held_texts
        groups = duplicate_groups(texts)
        if groups.max() == 0:
            raise UserError("All the cases have the same text. Check that the right column was chosen.")
        course = self._course(texts, np.concatenate([targets, held_targets]))
        # The matrices are so small that threads only wait for each other, most of all on a busy machine.
        with threadpool_limits(1, "blas"):
            self.scorer_ = course.fit_scorer(np.arange(len(course.lessons.texts)), part_of(watch, 0, 0.25))
            folds = min(self.folds, int(groups.max()) + 1)
            self.ranker_ = course.fit_ranker(folds, groups, part_of(watch, 0.25, 1))

    def refit(self, texts: Sequence[str], labels: Labels, watch: Watcher = unwatched) -> Self:
        """Learn the first stage again from more cases, and keep the ranker."""
        self.classes_ = np.array(sorted({name for names in labels for name in names}), object)
        course = self._course(texts, self.multi_hot(labels))
        with threadpool_limits(1, "blas"):
            self.scorer_ = course.fit_scorer(np.arange(len(course.lessons.texts)), watch)
        return self.annotate(cases=len(texts))

    def _estimate(self, texts: Sequence[str], letters: Letters) -> tuple[Floats, np.ndarray]:
        chances, offence = self.ranker_.probabilities(shortlist(self.scorer_, self.scorer_.read(letters)))
        return chances, offence >= _SOME_SIGN

    def weigh(self, text: str, charge: str) -> Floats:
        """How much each character of a text adds to a charge's score."""
        return self.scorer_.weigh(text, self.classes_.tolist().index(charge))

    def _arrays(self) -> Arrays:
        return self.scorer_.to_arrays() | self.ranker_.to_arrays()

    def _restore(self, arrays: Arrays) -> None:
        self.scorer_ = Scorer.from_arrays(self.classes_.tolist(), arrays)
        self.ranker_ = Ranker.from_arrays(arrays)
