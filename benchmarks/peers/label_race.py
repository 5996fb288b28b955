"""Runs `linear` and its peers on a task, and measures their rankings.

    python -m benchmarks.peers.label_race CODIESP [TASK]...

tunes the peers, on other rows than the benchmark scores, and prints what it tried.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from benchmarks.peers import label_rankers, label_tasks
from icdbench import Linear, SaturatedTfIdf

PYTHON_VARIABLE = "ICDBENCH_PEERS_PYTHON"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_FIRST_C = {"hinge": 1, "logistic": 10}


class Problem(NamedTuple):
    """The same features for everyone. `Y` has the labels that occur in training."""

    X: sparse.csr_matrix
    Y: sparse.csr_matrix
    X_test: sparse.csr_matrix
    Y_test: sparse.csr_matrix
    gold: np.ndarray  # each test row's labels, with those that training lacks

    def with_labels(self, labels):
        Y_test = self.Y_test[:, labels]
        return Problem(self.X, self.Y[:, labels], self.X_test, Y_test, Y_test.getnnz(axis=1))


class Result(NamedTuple):
    """CPU seconds, and three measures of each test row that has a label."""

    seconds: float
    p_at_5: np.ndarray
    p_at_8: np.ndarray
    average_precision: np.ndarray


def problem_of(task):
    """Weigh a task's counts as the embedding `tfidf-saturated` does."""
    embedding = SaturatedTfIdf()
    frequency = task.counts[: task.train].getnnz(axis=0)
    kept = frequency >= embedding.min_df
    embedding.document_frequency_, embedding.n_documents_ = frequency[kept], task.train
    X = embedding._weigh(task.counts[:, kept].astype(np.float32))
    X.sort_indices()
    Y = task.truth[:, task.truth[: task.train].getnnz(axis=0) > 0]
    train, test = slice(task.train), slice(task.train, None)
    return Problem(X[train], Y[train], X[test], Y[test], task.truth[test].getnnz(axis=1))


def judge(problem, seconds, ranked):
    """Measure each test row's `ranked` labels, where -1 is none."""
    hits = np.take_along_axis(problem.Y_test.toarray(), ranked, axis=1) & (ranked >= 0)
    hits, gold = hits[problem.gold > 0], problem.gold[problem.gold > 0]
    precision = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return Result(seconds, precision[:, 4], precision[:, 7], (precision * hits).sum(axis=1) / gold)


def run_linear(problem):
    """The CPU seconds of training and of scoring every label, and the scores."""
    start = time.process_time()
    scores = Linear().fit(problem.X, problem.Y).predict_proba(problem.X_test)
    return time.process_time() - start, scores


def run_peer(problem, peer, loss, C):
    """A peer's result, from a process of its own. None if it crashed."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("X", "Y", "X_test"):
            sparse.save_npz(Path(folder, name), getattr(problem, name), compressed=False)
        command = [os.environ[PYTHON_VARIABLE], "-I", label_rankers.__file__]
        command += [folder, peer, loss, str(C)]
        done = subprocess.run(command, env=os.environ | _ONE_THREAD, capture_output=True, text=True)
        if done.returncode:
            print(f"{peer} failed with status {done.returncode}: {done.stderr[-200:]}")
            return None
        with np.load(Path(folder, "answer.npz")) as answer:
            return judge(problem, float(answer["seconds"]), answer["labels"])


def tune(problem, peer):
    """MAP by (loss, C). For each loss, C moves by factors of 3 until MAP stops rising."""
    tried = {}

    def quality(loss, power):
        setting = (loss, float(f"{_FIRST_C[loss] * 3.0**power:.2g}"))
        if setting not in tried:
            result = run_peer(problem, peer, *setting)
            tried[setting] = round(float(result.average_precision.mean()), 4) if result else 0
        return tried[setting]

    for loss in _FIRST_C:
        power = 0
        step = 1 if quality(loss, 1) > quality(loss, 0) else -1
        while quality(loss, power + step) > quality(loss, power) * 1.002:
            power += step
    return tried


def _training_rows(task, share):
    """A task of the training rows alone, in another order."""
    rows = np.random.default_rng(1).permutation(task.train)
    return label_tasks.Task(task.counts[rows], task.truth[rows], int(task.train * share))


def main(codiesp, *names):
    codiesp = Path(codiesp)
    paths = sorted(codiesp.glob("*/background/text_files_en/*.txt"))
    hidden = label_tasks.hidden_words([path.read_text("utf-8") for path in paths])
    problems = {
        "CodiEsp-D": problem_of(_training_rows(label_tasks.codiesp_d(codiesp), 0.8)),
        "synthetic": problem_of(label_tasks.synthetic(2000, 600, 160, 30_000, 1150, seed=1)),
        "hidden words": problem_of(_training_rows(hidden, 0.6)).with_labels(slice(None, None, 8)),
    }
    for name in names or problems:
        for peer in label_rankers.PEERS:
            tried = tune(problems[name], peer)
            print(f"{name}, {peer}: best {max(tried, key=tried.get)} of {tried}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
