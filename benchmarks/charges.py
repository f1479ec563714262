"""Charges beside jieba + TF-IDF + SVM.

``python -m benchmarks.charges`` scores the shipped model and times it. One of these words runs a single part:
``shipped``, ``speed``, ``methods`` (all three, trained on some real cases), ``svm``, ``adding`` or ``scale``.
"""

import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from benchmarks.harness import DATA, MINGJIAN, Cost, print_table, process, scratch
from pipelines.charges.cases import Cases, read_cases
from pipelines.charges.evaluation import METRIC_NAMES, evaluate
from pipelines.charges.files import open_cases
from pipelines.charges.linear.model import LinearModel
from pipelines.charges.linear.svm import fit_svm
from pipelines.charges.methods import shipped_model
from pipelines.charges.metrics import multi_hot
from pipelines.charges.model import ChargeModel
from pipelines.charges.text import Letters, batches
from pipelines.progress import unwatched

TRAINING, MORE = DATA / "charges" / "train.jsonl.gz", DATA / "charges" / "train_more.jsonl.gz"
TESTS = {
    name: DATA / "charges" / f"test_{name}.jsonl.gz"
    for name in ("mixed", "natural", "lawbench", "current", "hard", "news")
}
CAIL_TESTS = dict(list(TESTS.items())[:3])
TYPED = Path(__file__).with_name("typed-charges.csv")  # synthetic and model-labelled
BATCH, PEER_BATCH, ADDED, FEW = 100_000, 10_000, 200, 3000


def _cases(path: Path) -> Cases:
    return read_cases(open_cases(path))


def _resampled(folder: Path, count: int, *, shuffled: bool = True) -> Path:
    """The training cases in a random order, over and over. If ``shuffled``, so are each one's clauses."""
    cases, chance = _cases(TRAINING), random.Random(0)
    path = folder / f"cases-{count}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for place in islice(cycle(chance.sample(range(len(cases)), len(cases))), count):
            clauses = cases.texts[place].split("，")
            if shuffled:
                chance.shuffle(clauses)
            record = {"fact": "，".join(clauses), "meta": {"accusation": cases.labels[place]}}
            print(json.dumps(record, ensure_ascii=False), file=file)
    return path


def _train(cases: Path, model: Path, method: str = "linear") -> Cost:
    return process(*MINGJIAN, "charge", "train", cases, "-o", model, "--method", method)


def _scores(model: ChargeModel) -> list[str]:
    return [f"{model.score(cases.texts, cases.labels):.3f}" for cases in map(_cases, CAIL_TESTS.values())]


def _shipped(_folder: Path) -> None:
    model, tests = shipped_model(), {name: _cases(path) for name, path in TESTS.items()}
    results = {name: evaluate(model, cases.texts, cases.labels) for name, cases in tests.items()}
    rows = (
        [name, f"{m.cases:,}", *(f"{getattr(m, key):.3f}" for key in METRIC_NAMES), f"{1 - m.abstained:.1%}"]
        for name, result in results.items()
        if (m := result.metrics)
    )
    print_table("Charges: the shipped model", ["Test", "Cases", *map(str, METRIC_NAMES.values()), "Named"], rows)
    harmless = _cases(DATA / "charges" / "test_no_crime.jsonl.gz")
    print(f"\n{evaluate(model, harmless.texts, harmless.labels).no_charge_summary}")
    truth, given, said = (
        np.concatenate([getattr(result, part)[:, : len(model.classes_)] for result in results.values()])
        for part in ("truth", "answers", "probabilities")
    )
    outside = ~np.isin(model.classes_, list(_cases(TRAINING).charge_counts()))
    print(f"Of {truth[:, outside].sum()} charges outside CAIL's labels, it found {(truth & given)[:, outside].sum()}.")
    bands = (
        [f"{low:.0%} to {high:.0%}", f"{inside.sum():,}", f"{said[inside].mean():.0%}", f"{truth[inside].mean():.0%}"]
        for low, high in pairwise((0.05, 0.15, 0.35, 0.7, 0.9, 1))
        for inside in [(said > low) & (said <= high)]
    )
    print_table("Charges: calibration on the six files", ["Probability", "Charges", "Mean probability", "True"], bands)
    typed = _cases(TYPED)
    result = evaluate(model, typed.texts, typed.labels)
    right, crimes = (result.truth == result.answers).all(axis=1), result.truth.any(axis=1)
    kinds = {"Crimes": right[crimes], "No crime": right[~crimes], "All": right}
    rows = ([name, len(hits), f"{hits.sum()} ({hits.mean():.1%})"] for name, hits in kinds.items())
    print_table("Charges: typed cases", ["Kind", "Cases", "Wholly right"], rows)


def _peer(training: Path, batch: Path, *tests: Path) -> dict[str, Any]:
    command = [sys.executable, "-m", "benchmarks.charge_peer", training, batch, *tests]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def _speed(folder: Path) -> None:
    """The peer works on one core, so its processor time is its time on a quiet machine."""
    batch, peer = _resampled(folder, BATCH), _peer(TRAINING, _resampled(folder, PEER_BATCH))

    def row(task: str, cost: Cost, seconds: float, ratio: str) -> list[object]:
        own = [f"{cost.seconds:.1f} s", f"{cost.cpu_seconds:.1f} s", f"{cost.megabytes:,.0f} MB"]
        return [task, *own, f"{seconds:.0f} s", ratio]

    def rows() -> Iterator[list[object]]:
        seconds = BATCH / peer["rate"]
        for form in ("jsonl", "csv"):
            cost = process(*MINGJIAN, "charge", "predict", batch, "-o", folder / f"out.{form}")
            yield row(f"Predict {BATCH:,} cases to .{form}", cost, seconds, f"{seconds / cost.seconds:.1f}x the rate")
        cost = _train(TRAINING, folder / "model")
        yield row("Train on 15,701 cases", cost, peer["seconds"], f"{cost.seconds / peer['seconds']:.2f}x the time")

    print_table("Charges: speed", ["Task", "Time", "Processor time", "Peak memory", "Peer", "Ratio"], rows())


def _methods(folder: Path) -> None:
    few = _resampled(folder, FEW, shuffled=False)

    def rows() -> Iterator[list[object]]:
        peer = _peer(few, _resampled(folder, 10), *CAIL_TESTS.values())
        yield ["jieba + TF-IDF + SVM", *(f"{score:.3f}" for score in peer["scores"]), f"{peer['seconds']:.0f} s"]
        for method in ("linear", "mlp", "attention"):
            cost = _train(few, folder / method, method)
            yield [method, *_scores(ChargeModel.load(folder / method)), f"{cost.cpu_seconds:.0f} s"]

    print_table(f"Charges: the methods, on {FEW:,} cases", ["Method", *CAIL_TESTS, "Processor time"], rows())


def _svm(_folder: Path) -> None:
    """The two solvers on the same vectors, scored by whether the top charge is a true one."""
    cases, features = _cases(TRAINING), shipped_model().scorer_.features
    folded = map(Letters.of, batches(cases.texts))
    vectors = features.vectors(sparse.vstack([features.count(features.columns(f), f.lengths) for f in folded], "csr"))
    held, targets = np.arange(len(cases)) % 4 == 0, multi_hot(cases.labels, list(cases.charge_counts()))
    x, y, weights = vectors[~held], targets[~held], np.ones((~held).sum())
    solvers = {
        "Ours": lambda: vectors[held] @ fit_svm(x, y, weights, 4, np.random.default_rng(0), unwatched),
        "LinearSVC": lambda: OneVsRestClassifier(LinearSVC(C=1.25, tol=0.1)).fit(x, y).decision_function(vectors[held]),
    }
    rows = []
    for name, solve in solvers.items():
        start = time.process_time()
        right = np.take_along_axis(targets[held], solve().argmax(axis=1)[:, None], axis=1).mean()
        rows.append([name, f"{right:.3f}", f"{time.process_time() - start:.1f} s"])
    print_table("Charges: SVM solvers", ["Solver", "Top charge true", "Processor time"], rows)


def _adding(_folder: Path) -> None:
    """A model of CAIL stands for the shipped one, and the later cases for an office's own."""
    cases, local = _cases(TRAINING), _cases(MORE)
    added, rest = map(local.take, np.split(np.random.default_rng(0).permutation(len(local)), [ADDED]))
    base = LinearModel().fit(cases.texts, cases.labels)
    models = {
        "Before": base,
        f"With {ADDED} added": base.with_cases(added.texts, added.labels),
        f"Trained on the {ADDED} alone": LinearModel().fit(added.texts, added.labels),
    }
    rows = ([name, f"{model.score(rest.texts, rest.labels):.3f}", *_scores(model)] for name, model in models.items())
    print_table("Charges: adding cases", ["Model", "The office's other cases", *CAIL_TESTS], rows)


def _scale(folder: Path) -> None:
    costs = ((count, _train(_resampled(folder, count), folder / "model")) for count in (15_000, 150_000))
    rows = ([f"{count:,}", f"{cost.seconds:.0f} s", f"{cost.megabytes:,.0f} MB"] for count, cost in costs)
    print_table("Charges: training at scale", ["Cases", "Time", "Peak memory"], rows)


def main(*parts: str) -> None:
    """Print the tables of some parts."""
    if not TRAINING.exists():
        print(f"\nThe charge benchmarks need {TRAINING}. Set MINGJIAN_DATA to the folder above charges/.")
        return
    with scratch() as folder:
        known = {part.__name__[1:]: part for part in (_shipped, _speed, _methods, _svm, _adding, _scale)}
        for name in parts or ("shipped", "speed"):
            known[name](Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
