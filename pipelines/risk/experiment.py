"""How accuracy depends on the share of rows that a tree is trained on."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd

from pipelines.risk.metrics import Tally
from pipelines.risk.training import Study
from pipelines.risk.validation import (
    split_at_random,
)


def share_experiment(
    study: Study, *, repeats: int = 10, most_rows: int = 5000, progress: Callable[[float], object] = lambda _done: None
) -> pd.DataFrame:
    """The article's experiment: a pruned tree's held-out accuracy for each training share, repeated.

    By default it uses a few more rows at most than the article had.
    """
    rows = np.sort(np.random.default_rng(0).permutation(len(study.frame))[:most_rows])
    outcome, people = study.outcome.had[rows], None if study.people is None else study.people[rows]
    runs = [(tenths / 10, seed) for tenths in range(1, 10) for seed in range(repeats)]
    results = []
    for done, (train_share, seed) in enumerate(runs, start=1):
        training, held_out = split_at_random(outcome, people, train_share, seed)
        if training.sum() >= 10 and 0 < outcome[training].mean() < 1 and held_out.any():
            fitting = study.fit_on(rows[training])
            chance = fitting.predictor("tree").probability(fitting.aligned(study.frame.iloc[rows[held_out]]))
            tally = Tally.of(chance, outcome[held_out])
            majority = (outcome[held_out] == round(outcome[training].mean())).mean()
            results.append(
                {
                    "share": train_share,
                    "accuracy": tally.accuracy.value,
                    "auc": tally.auc.value,
                    "majority": majority,
                }
            )
        progress(done / len(runs))
    return pd.DataFrame(results, columns=["share", "accuracy", "auc", "majority"])
