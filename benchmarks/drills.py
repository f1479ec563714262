"""Drill grading: accuracy from short histories on public tables, and the command's time against pandas'."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from benchmarks.harness import DATA, MINGJIAN, print_table, process, scratch
from pipelines.drills.estimator import DrillGrader
from pipelines.drills.indicators import Indicator
from pipelines.drills.sample import TARGET, sample_drills, sample_observations
from pipelines.drills.standards import example, from_standards
from pipelines.drills.training import Settings, Study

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
        "2-means and unpruned ID3": DrillGrader(method="id3", bins=2, prune=False),
    }
    for size in (30, 200):
        for title, model in (models | {"Random forest": forest}).items():
            found = [
                _accuracy(coded if model is forest and name == "car" else model, table, size)
                for name, table in tables.items()
            ]
            yield [size, title, *(f"{share:.3f}" for share in (*found[:3], np.mean(found[:3]), found[3]))]


def _times(folder: Path, rows: int = 100_000, turns: int = 3) -> Iterator[list[object]]:
    study, drills = Study(sample_drills(200, seed=3), Settings(TARGET)), sample_drills(rows, seed=7)
    ranges = [(one, drills[one.name].quantile([0.1, 0.9]).tolist()[:: one.sign]) for one in study.given]
    six = from_standards([one.model_copy(update={"limit": ends[0], "standard": ends[1]}) for one, ends in ranges])
    fire = from_standards(example("fire"))
    answers = ("不符合", "基本符合", "符合")
    long = from_standards(
        [Indicator(name=f"项{n}", order=answers, section=f"环节{n // 30}", controllable=True) for n in range(300)]
    )
    checked = sample_observations(fire, rows)
    cases = {
        "Points card, 6 indicators": (study.model("scorecard"), drills, "csv"),
        "ID3, 6 indicators": (study.model("id3"), drills, "csv"),
        "Standards, 6 indicators": (six, drills, "csv"),
        "The same, to JSON Lines": (six, drills, "jsonl"),
        "Fire checklist, 20 items": (fire, checked, "csv"),
        "The same, four rows to a drill": (
            fire,
            checked.assign(演练名称=np.arange(rows) // 4),
            "csv",
            "--drill",
            "演练名称",
        ),
        f"300 items, {rows // 10:,} drills": (long, sample_observations(long, rows // 10), "csv"),
    }
    table, model_file = folder / "drills.csv", folder / "model"
    copy = "import pandas, sys; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"
    for title, (model, frame, form, *options) in cases.items():
        frame.to_csv(table, index=False)
        model_file.write_bytes(model.to_bytes())
        commands = [
            (*MINGJIAN, "drill", "grade", model_file, table, "-o", folder / f"out.{form}", *options),
            (sys.executable, "-c", copy, table, folder / "copy.csv"),
        ]
        ours, peer = np.min([[process(*command).seconds for command in commands] for _turn in range(turns)], axis=0)
        yield [title, f"{ours:.2f} s", f"{peer:.2f} s", f"{ours / peer:.2f}"]


def speed() -> None:
    """Print the table of times."""
    with scratch() as folder:
        print_table("100,000 drills", ["Model", "`drill grade`", "pandas", "Ratio"], _times(Path(folder)))


def accuracy() -> None:
    """Print the table of accuracy."""
    print_table("Drills: accuracy", ["Past drills", "Method", *SETS[:3], "Mean of the three", "car"], _rows())


def main() -> None:
    """Print both tables."""
    accuracy()
    speed()


if __name__ == "__main__":
    main()
