"""Risk models and imputation beside scikit-learn, rpart, EBM and miceforest, on the public cohorts."""

import json
import subprocess
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import DATA, MINGJIAN, print_table, process, scratch, seconds
from pipelines.imputation import Choice, Strategy, fit_imputer
from pipelines.risk.estimator import RiskClassifier
from pipelines.tables.frames import as_numbers, learn_types

_IOWA_IGNORED = ["Fiscal Year Released", "Recidivism Reporting Year", "Main Supervising District", "Target Population"]
# The outcome, its positive value, and the columns that the published figures ignore.
COHORTS = {
    "nij": ("Recidivism_Within_2years", 1, []),
    "compas": ("two_year_recid", 1, ["decile_score"]),
    "iowa": ("Return to Prison", "Yes", _IOWA_IGNORED),
}
_RPART = """
rows <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
cat(system.time({
  tree <- rpart::rpart(factor(y) ~ ., rows, control = rpart::rpart.control(cp = 0.001, xval = 5))
  rpart::prune(tree, tree$cptable[which.min(tree$cptable[, "xerror"]), "CP"])
})[["elapsed"]])
"""


def _cohort(name: str, part: str) -> tuple[pd.DataFrame, pd.Series]:
    """The columns that Mingjian would use, so that every peer gets the same ones."""
    target, positive, ignored = COHORTS[name]
    training, frame = (pd.read_csv(DATA / "risk" / f"{name}_{which}.csv") for which in ("train", part))
    model = RiskClassifier(method="scorecard", ignore=ignored).fit(training.drop(columns=target), training[target])
    names = {column.strip(): column for column in frame}
    kept = [names[column.strip()] for column in model.screening_.features]
    return frame[kept], (frame[target] == positive).astype(int)


def _command_auc(folder: Path, name: str, *options: str) -> str:
    target, positive, ignored = COHORTS[name]
    training, test = (DATA / "risk" / f"{name}_{part}.csv" for part in ("train", "test"))
    ignores = [word for column in ignored for word in ("--ignore", column)]
    process(
        *MINGJIAN,
        "risk",
        "train",
        training,
        "--target",
        target,
        "--positive",
        positive,
        "-o",
        folder / "m",
        *ignores,
        *options,
    )
    process(*MINGJIAN, "risk", "score", folder / "m", test, "-o", folder / "out.jsonl")
    chances = [json.loads(line)["probability"] for line in (folder / "out.jsonl").read_text("utf-8").splitlines()]
    return f"{roc_auc_score(pd.read_csv(test)[target] == positive, chances):.3f}"


def _accuracy(folder: Path) -> Iterator[list[str]]:
    methods = {"Points card": ["scorecard"], "Guided tree": ["tree"], "Plain CART": ["tree", "--plain"]}
    for title, options in methods.items():
        yield [title, *(_command_auc(folder, name, "--method", *options) for name in COHORTS)]


def _peers() -> Iterator[list[str]]:
    from interpret.glassbox import ExplainableBoostingClassifier

    for name in COHORTS:
        (x, y), (test_x, test_y) = _cohort(name, "train"), _cohort(name, "test")
        coded = pd.get_dummies(x, dtype=float).rename(columns=str)
        test_coded = pd.get_dummies(test_x, dtype=float).reindex(columns=coded.columns, fill_value=0).to_numpy()
        grid = GridSearchCV(
            DecisionTreeClassifier(random_state=0), {"ccp_alpha": np.geomspace(1e-4, 1e-2, 20)}, scoring="roc_auc"
        )
        peers = {
            "scikit-learn grid search": ("tree", grid, coded.to_numpy(), test_coded),
            "EBM": ("scorecard", ExplainableBoostingClassifier(), x, test_x),
            "Gradient boosting, depth 3": (
                "scorecard",
                HistGradientBoostingClassifier(max_depth=3, early_stopping=False),
                coded.to_numpy(),
                test_coded,
            ),
        }
        for title, (method, peer, rows, test_rows) in peers.items():
            ours = seconds(partial(RiskClassifier(method=method).fit, x, y), repeats=3)
            theirs = seconds(partial(peer.fit, rows, y))
            auc = roc_auc_score(test_y, peer.predict_proba(test_rows)[:, 1])
            yield [name, title, f"{auc:.3f}", f"{theirs:.2f} s", f"{method} {ours:.2f} s", f"{theirs / ours:.1f}x"]


def _rpart(folder: Path) -> list[str]:
    x, y = _cohort("nij", "train")
    rows = np.random.default_rng(0).integers(len(x), size=200_000)
    x, y = x.iloc[rows].reset_index(drop=True), y.iloc[rows].reset_index(drop=True)
    x.assign(y=y).to_csv(folder / "large.csv", index=False)
    theirs = float(
        subprocess.run(["Rscript", "-e", _RPART, folder / "large.csv"], capture_output=True, check=True).stdout
    )
    ours = seconds(partial(RiskClassifier(method="tree").fit, x, y))
    return ["nij, 200,000 rows", "rpart", "–", f"{theirs:.2f} s", f"tree {ours:.2f} s", f"{theirs / ours:.1f}x"]


def _imputation() -> Iterator[list[str]]:
    import miceforest

    typed = learn_types(_cohort("nij", "train")[0])
    hidden = (np.random.default_rng(0).random(typed.frame.shape) < 0.1) & typed.frame.notna().to_numpy()
    holed, filled = typed.frame.mask(hidden), {}

    def ours() -> None:
        plan = {spec.name: Choice(strategy=Strategy.RANDOM_FOREST) for spec in typed.specs}
        filled["Mingjian's random forest"] = fit_imputer(holed, typed.specs, plan).transform(holed)

    def theirs() -> None:
        # Without mean matching it gives its best guess, as Mingjian does.
        kernel = miceforest.ImputationKernel(holed.copy(), mean_match_candidates=0, random_state=0)
        kernel.mice(2)
        filled["miceforest, 2 rounds"] = kernel.complete_data()

    times = [seconds(ours, repeats=2), seconds(theirs, repeats=2)]
    for (title, frame), time in zip(filled.items(), times, strict=True):
        right = np.column_stack([as_numbers(frame[name]).round() == as_numbers(typed.frame[name]) for name in frame])
        yield [title, f"{right[hidden].mean():.3f}", f"{time:.1f} s", f"{time / times[0]:.1f}x"]


def main() -> None:
    """Print the tables."""
    warnings.simplefilter("ignore")  # the peers' own
    with scratch() as name:
        print_table("Risk: test AUC of `risk train`", ["Model", *COHORTS], _accuracy(Path(name)))
        header = ["Cohort", "Peer", "Peer's test AUC", "Peer's time", "Mingjian", "Mingjian is faster by"]
        print_table("Risk: training beside the peers", header, [*_peers(), _rpart(Path(name))])
    print_table("Imputation", ["Method", "Restored exactly", "Time", "Time against Mingjian's"], _imputation())


if __name__ == "__main__":
    main()
