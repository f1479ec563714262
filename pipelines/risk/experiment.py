"""How accuracy depends on the share of rows that a tree is trained on."""

import numpy as np
import pandas as pd

from pipelines.progress import Step, Watcher, unwatched
from pipelines.risk.checking.metrics import OutcomeCounts
from pipelines.risk.learning.splits import split_at_random
from pipelines.risk.training import Study


def share_experiment(
    study: Study, watch: Watcher = unwatched, *, repeats: int = 10, most_rows: int = 5000
) -> pd.DataFrame:
    """A pruned tree's held-out accuracy for each training share from 10% to 90%, repeated."""
    rows = np.sort(np.random.default_rng(0).permutation(len(study.frame))[:most_rows])
    outcome, people = study.had[rows], None if study.people is None else study.people[rows]
    count = len(rows) if people is None else len(pd.unique(people))
    shares = [tenths / 10 for tenths in range(1, 10) if 10 <= tenths / 10 * count <= count - 2]
    runs = [(train_share, seed) for train_share in shares for seed in range(repeats)]
    results = []
    for done, (train_share, seed) in enumerate(runs, start=1):
        training, held_out = split_at_random(outcome, people, train_share, seed)
        if 0 < outcome[training].mean() < 1:
            fitting = study.fit_on(rows[training])
            chance = fitting.predictor("tree").probability(fitting.aligned(study.frame.iloc[rows[held_out]]))
            counts = OutcomeCounts.of(chance, outcome[held_out])
            majority = (outcome[held_out] == round(outcome[training].mean())).mean()
            results.append((train_share, counts.accuracy.value, counts.auc.value, majority))
        watch(Step(done / len(runs)))
    return pd.DataFrame(results, columns=["share", "accuracy", "auc", "majority"])
