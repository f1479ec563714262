"""The peer for charges, as it is usually built: jieba words, TF-IDF and one linear SVM for each charge.

``python -m benchmarks.charge_peer TRAIN BATCH TEST...`` prints its processor times and scores as JSON.
"""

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

from pipelines.charges.cases import read_cases
from pipelines.charges.files import open_cases
from pipelines.charges.metrics import measure, multi_hot


def read(path: Path) -> list[str]:
    """The facts in a CAIL file."""
    with path.open(encoding="utf-8") as file:
        return [json.loads(line)["fact"] for line in file]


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

    cases = read_cases(open_cases(training))
    start = time.process_time()
    machines.fit(words.fit_transform(cases.texts), charges.fit_transform(cases.labels))
    trained = time.process_time()
    rate = len(answer(read(batch))) / (time.process_time() - trained)
    scores = []
    for test in (read_cases(open_cases(path)) for path in tests):
        names = list(dict.fromkeys([*charges.classes_, *test.charge_counts()]))
        answers = np.pad(answer(test.texts), ((0, 0), (0, len(names) - len(charges.classes_))))
        metrics = measure(multi_hot(test.labels, names) > 0, answers)
        scores.append(metrics and metrics.score)
    print(json.dumps({"seconds": trained - start, "rate": rate, "scores": scores}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
