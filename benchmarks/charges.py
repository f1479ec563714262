"""Charges beside jieba + TF-IDF + SVM.

``python -m benchmarks.charges`` takes about four minutes. Add ``networks`` to train all three models on the
real cases, or ``scale`` for training on 15,000 and 150,000 cases.
"""

import json
import random
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.harness import DATA, MINGJIAN, Cost, print_table, process, scratch
from pipelines.charges.cases import Cases, read_cases
from pipelines.charges.evaluation import SCORE_NAMES, evaluate
from pipelines.charges.files import open_cases
from pipelines.charges.methods import SHIPPED, shipped_model
from pipelines.charges.model import ChargeModel, has_networks

TRAINING = DATA / "charges" / "train.jsonl.gz"
TESTS = {name: DATA / "charges" / f"test_{name}.jsonl.gz" for name in ("mixed", "natural", "lawbench")}
BATCH, PEER_BATCH = 100_000, 10_000


def _cases(path: Path) -> Cases:
    return read_cases(open_cases(path))


def _resampled(folder: Path, count: int) -> Path:
    """The training cases over and over, each time with its clauses in another order."""
    cases, chance = _cases(TRAINING), random.Random(0)
    path = folder / f"cases-{count}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for place in islice(cycle(chance.sample(range(len(cases)), len(cases))), count):
            clauses = cases.texts[place].split("，")
            chance.shuffle(clauses)
            record = {"fact": "，".join(clauses), "meta": {"accusation": cases.labels[place]}}
            print(json.dumps(record, ensure_ascii=False), file=file)
    return path


def _train(cases: Path, model: Path, method: str = "linear") -> Cost:
    return process(*MINGJIAN, "charge", "train", cases, "-o", model, "--method", method)


def _scores(path: Path) -> list[str]:
    model = ChargeModel.load(path)
    return [f"{model.score(cases.texts, cases.labels):.3f}" for cases in map(_cases, TESTS.values())]


def _calibration() -> Iterator[list[object]]:
    results = [evaluate(shipped_model(), cases.texts, cases.labels) for cases in map(_cases, TESTS.values())]
    for low, high in ((0.05, 0.2), (0.2, 0.45), (0.45, 0.7), (0.7, 0.9), (0.9, 1)):
        inside = [(result.probabilities > low) & (result.probabilities <= high) for result in results]
        said = np.concatenate([r.probabilities[cells] for r, cells in zip(results, inside, strict=True)])
        true = np.concatenate([r.truth[cells] for r, cells in zip(results, inside, strict=True)])
        yield [f"{low:.0%} to {high:.0%}", f"{len(said):,}", f"{said.mean():.0%}", f"{true.mean():.0%}"]


def _predictions(folder: Path, small: Path, peer_rate: float) -> Iterator[list[object]]:
    large = _resampled(folder, BATCH)
    yield [f"Peer, {PEER_BATCH:,} cases, without start-up or writing", "", f"{peer_rate:,.0f}", "1.0x", ""]
    for source, count, output in (
        (small, PEER_BATCH, "out.jsonl"),
        (large, BATCH, "out.jsonl"),
        (large, BATCH, "out.csv"),
    ):
        cost = process(*MINGJIAN, "charge", "predict", source, "-o", folder / output, repeats=2)
        rate = count / cost.seconds
        figures = [f"{cost.seconds:.1f} s", f"{rate:,.0f}", f"{rate / peer_rate:.1f}x", f"{cost.megabytes:.0f} MB"]
        yield [f"`charge predict`, {count:,} cases to {output}", *figures]


def _beside_the_peer(folder: Path) -> None:
    small, model = _resampled(folder, PEER_BATCH), folder / "model"
    command = [sys.executable, "-m", "benchmarks.charge_peer", TRAINING, small, *TESTS.values()]
    peer = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    cost = _train(TRAINING, model)
    print_table(
        "Charges: mean of micro-F1 and macro-F1",
        ["Model", *TESTS, "Training"],
        [
            ["jieba + TF-IDF + SVM", *(f"{score:.3f}" for score in peer["scores"]), f"{peer['seconds']:.0f} s"],
            [
                "`charge train`, defaults",
                *_scores(model),
                f"{cost.seconds:.0f} s ({cost.seconds / peer['seconds']:.2f}x)",
            ],
            ["The shipped model", *_scores(SHIPPED), ""],
        ],
    )
    header = ["Run", "Time", "Cases a second", "Against the peer", "Peak memory"]
    print_table("Charges: speed", header, _predictions(folder, small, peer["rate"]))
    header = ["Probability", "Charges", "Mean probability", "True"]
    print_table("Charges: the shipped model's calibration on the three test files", header, _calibration())
    few = _resampled(folder, 573)
    methods = ["linear", "mlp", "attention"] if has_networks() else ["linear"]
    rows = ([method, f"{_train(few, model, method).seconds:.0f} s"] for method in methods)
    print_table("Charges: training on 573 real cases", ["Method", "Time"], rows)


def _networks(folder: Path) -> None:
    def rows() -> Iterator[list[object]]:
        for method in ("linear", "mlp", "attention"):
            cost = _train(TRAINING, folder / method, method)
            model = ChargeModel.load(folder / method)
            for name, cases in zip(TESTS, map(_cases, TESTS.values()), strict=True):
                scores = evaluate(model, cases.texts, cases.labels).scores
                yield [method, name, *(f"{getattr(scores, key):.3f}" for key in SCORE_NAMES), f"{cost.seconds:.0f} s"]

    print_table("Charges: the three models", ["Method", "Test", *map(str, SCORE_NAMES.values()), "Training"], rows())


def _scale(folder: Path) -> None:
    costs = ((count, _train(_resampled(folder, count), folder / "model")) for count in (15_000, 150_000))
    rows = ([f"{count:,}", f"{cost.seconds:.0f} s", f"{cost.megabytes:,.0f} MB"] for count, cost in costs)
    print_table("Charges: training at scale", ["Cases", "Time", "Peak memory"], rows)


def main(part: str = "peer") -> None:
    """Print one part's tables."""
    if not TRAINING.exists():
        print(f"\nThe charge benchmarks need {TRAINING}. Set MINGJIAN_DATA to the folder above charges/.")
        return
    with scratch() as folder:
        {"peer": _beside_the_peer, "networks": _networks, "scale": _scale}[part](Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
