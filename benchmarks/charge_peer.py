"""The peer for charges, as it is usually built: jieba words, TF-IDF and one linear SVM for each charge.

``python -m benchmarks.charge_peer TRAIN BATCH TEST...`` prints its times and scores as JSON.
"""

import gzip
import json
import logging
import sys
import tempfile
import time
from pathlib import Path

import jieba
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from pipelines.charges.evaluation import Evaluation


def read(path: Path) -> tuple[list[str], list[list[str]]]:
    """The facts and the charges in a CAIL file."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    return [record["fact"] for record in records], [record["meta"]["accusation"] for record in records]


def main(training: Path, batch: Path, *tests: Path) -> None:
    """Start-up, loading the dictionary and writing results are not timed, which favours the peer."""
    jieba.setLogLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as jieba.dt.tmp_dir:
        jieba.initialize()
    words = TfidfVectorizer(tokenizer=jieba.lcut, token_pattern=None, min_df=2, sublinear_tf=True)
    charges, machines = MultiLabelBinarizer(), OneVsRestClassifier(LinearSVC())

    def answer(texts: list[str]) -> np.ndarray:
        margins = machines.decision_function(words.transform(texts))
        return (margins > 0) | (margins == margins.max(axis=1, keepdims=True))

    start = time.perf_counter()
    texts, labels = read(training)
    machines.fit(words.fit_transform(texts), charges.fit_transform(labels))
    trained = time.perf_counter()
    rate = len(answer(read(batch)[0])) / (time.perf_counter() - trained)
    scores = []
    for texts, labels in map(read, tests):
        answers, truth = answer(texts), charges.transform(labels).astype(bool)
        scores.append(Evaluation(list(charges.classes_), truth, answers, answers * 1.0, 0).scores.score)
    print(json.dumps({"seconds": trained - start, "rate": rate, "scores": scores}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
