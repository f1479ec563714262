"""Risk models and imputation beside scikit-learn, rpart, EBM and miceforest, on the public cohorts."""

import json
import subprocess
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import chain, product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import binomtest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import brier_score_loss, roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import DATA, MINGJIAN, print_table, process, scratch, seconds
from pipelines.imputation import Choice, Strategy, fit_imputer
from pipelines.risk.checking.metrics import OutcomeCounts, share
from pipelines.risk.estimator import RiskClassifier
from pipelines.risk.learning.splits import split_at_random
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


def _ridge(rows: pd.DataFrame, had: pd.Series, test: pd.DataFrame) -> np.ndarray:
    """Ridge logistic regression on ranks and indicators, its penalty chosen by cross-validated log loss."""
    typed = learn_types(pd.concat([rows, test], ignore_index=True))
    parts = []
    for spec in typed.specs:
        series = typed.frame[spec.name]
        if spec.kind == "category" and not spec.ordered:
            parts.append(pd.get_dummies(series, dtype=float).to_numpy())
        else:
            values = as_numbers(series)
            known = np.sort(values[: len(rows)][~np.isnan(values[: len(rows)])])
            ranks = (np.searchsorted(known, values) + np.searchsorted(known, values, "right")) / (2 * len(known))
            parts.append(np.where(np.isnan(values), 0.5, ranks)[:, None] * 3)
    design = np.hstack(parts)
    ridge = LogisticRegressionCV(Cs=np.geomspace(0.003, 3, 10), scoring="neg_log_loss").fit(design[: len(rows)], had)
    return ridge.predict_proba(design[len(rows) :])[:, 1]


def _default(rows: pd.DataFrame, had: pd.Series, test: pd.DataFrame) -> np.ndarray:
    return RiskClassifier().fit(rows, had).predict_proba(test)[:, 1]


def _unnamed(rows: pd.DataFrame, had: pd.Series, test: pd.DataFrame) -> np.ndarray:
    """The default with headers that say nothing, so that no column is known as a risk factor by its name."""
    names = [f"c{i}" for i in range(rows.shape[1])]
    return _default(rows.set_axis(names, axis=1), had, test.set_axis(names, axis=1))


def _little_data(draws: int = 20) -> Iterator[list[str]]:
    cohorts = [(_cohort(name, "train"), _cohort(name, "test")) for name in COHORTS]
    methods = {"Mingjian": _default, "Mingjian, headers hidden": _unnamed, "Ridge logistic regression": _ridge}
    for title, outcomes in {"300": None, "1,000, with 50 outcomes": 50}.items():
        for name, method in methods.items():
            aucs, slopes = [], []
            for ((x, y), (test_x, test_y)), seed in product(cohorts, range(draws)):
                random = np.random.default_rng(seed)
                sizes = [(y.index, 300)] if outcomes is None else [(y.index[y == 1], 50), (y.index[y == 0], 950)]
                rows = random.permutation(
                    np.concatenate([random.choice(among, n, replace=False) for among, n in sizes])
                )
                chance = method(x.loc[rows], y[rows], test_x)
                aucs.append(roc_auc_score(test_y, chance))
                slopes.append(LogisticRegression(C=1e6).fit(logit(chance)[:, None], test_y).coef_[0, 0])
            means = np.reshape(aucs, (len(COHORTS), draws)).mean(axis=1)
            yield [title, name, *(f"{auc:.3f}" for auc in (*means, means.mean())), f"{np.median(slopes):.2f}"]


def _statistics() -> Iterator[list[str]]:
    """What our own few statistics save, on 400,000 people."""
    random = np.random.default_rng(0)
    chance = random.integers(1, 100, 400_000) / 100
    had = (random.random(len(chance)) < chance).astype(np.int8)

    def ours() -> object:
        counts = OutcomeCounts.of(chance, had)
        return counts.auc, counts.brier, counts.roc()

    def theirs() -> object:
        return roc_auc_score(had, chance), brier_score_loss(had, chance), roc_curve(had, chance)

    rates = [(count, 200) for count in range(200)]
    contests = {
        "AUC, Brier score and ROC curve (ours with intervals)": (ours, theirs),
        "A stratified split": (
            lambda: split_at_random(had, None, 0.6, 0),
            lambda: train_test_split(np.arange(len(had)), train_size=0.6, stratify=had),
        ),
        "200 Wilson intervals": (
            lambda: [share(*rate) for rate in rates],
            lambda: [binomtest(*rate).proportion_ci(method="wilson") for rate in rates],
        ),
    }
    for title, works in contests.items():
        yield [title, *(f"{seconds(work, repeats=5) * 1000:.1f} ms" for work in works)]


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


def accuracy() -> None:
    """Print the tables that do not depend on the machine."""
    with scratch() as name:
        print_table("Risk: test AUC of `risk train`", ["Model", *COHORTS], _accuracy(Path(name)))
    header = ["Training rows", "Method", *COHORTS, "Mean AUC", "Median calibration slope"]
    print_table("Risk: little data", header, _little_data())


def speed() -> None:
    """Print the tables with times."""
    with scratch() as name:
        header = ["Cohort", "Peer", "Peer's test AUC", "Peer's time", "Mingjian", "Mingjian is faster by"]
        print_table("Risk: training beside the peers", header, chain(_peers(), map(_rpart, [Path(name)])))
    header = ["Figures", "Ours", "scikit-learn or SciPy"]
    print_table("Risk: our statistics beside the libraries'", header, _statistics())
    print_table("Imputation", ["Method", "Restored exactly", "Time", "Time against Mingjian's"], _imputation())


def main() -> None:
    """Print the parts that the command line names, or both."""
    warnings.simplefilter("ignore")  # the peers' own
    parts = {"accuracy": accuracy, "speed": speed}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
