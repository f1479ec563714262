"""Drill grading from short histories, on public tables with an ordered grade."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from benchmarks.harness import DATA, print_table
from pipelines.drills.estimator import DrillGrader

SETS = ("user_knowledge", "esl", "toronto_fire", "car")
_DRAWS, _TESTED = 20, 500


def _accuracy(model: object, table: pd.DataFrame, size: int) -> float:
    x, y, shares = table.drop(columns="grade"), table["grade"], []
    for draw in range(_DRAWS):
        rows = np.random.default_rng(draw).permutation(len(table))
        training, test = rows[:size], rows[size : size + _TESTED]
        shares.append(clone(model).fit(x.iloc[training], y.iloc[training]).score(x.iloc[test], y.iloc[test]))
    return float(np.mean(shares))


def _rows() -> Iterator[list[object]]:
    tables = {name: pd.read_csv(DATA / "drills" / f"{name}.csv") for name in SETS}
    forest = RandomForestClassifier(random_state=0)
    coded = make_pipeline(OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), forest)
    models = {
        "`auto`": DrillGrader(),
        "`id3`": DrillGrader(method="id3"),
        "The article's: k = 2, unpruned": DrillGrader(method="id3", bins=2, prune=False),
    }
    for size in (30, 200):
        for title, model in (models | {"Random forest": forest}).items():
            found = [
                _accuracy(coded if model is forest and name == "car" else model, table, size)
                for name, table in tables.items()
            ]
            yield [size, title, *(f"{share:.3f}" for share in (*found[:3], np.mean(found[:3]), found[3]))]


def main() -> None:
    """Print the table."""
    print_table("Drills: accuracy", ["Past drills", "Method", *SETS[:3], "Mean of the three", "car"], _rows())


if __name__ == "__main__":
    main()
