"""napkinXC, omikuji and LibMultiLabel on one thread. A script, run by their own Python.

    python label_rankers.py FOLDER PEER LOSS C

It reads X, Y and X_test from FOLDER, and writes `answer.npz`: each test row's best labels in
order, and the CPU seconds of training and scoring. Importing, and converting the data to
and from a peer's own format, are not timed.
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

DEPTH = 100


def best_of(scores):
    """The best labels of each row of a dense array, in order."""
    return np.argsort(-scores, axis=1, kind="stable")[:, :DEPTH]


def _from_pairs(rows):
    """The labels of each row's (label, score) pairs, padded with -1."""
    labels = np.full((len(rows), DEPTH), -1)
    for row, pairs in enumerate(rows):
        labels[row, : len(pairs)] = [label for label, _ in pairs]
    return labels


def _entries(matrix, row):
    part = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return list(zip(matrix.indices[part].tolist(), matrix.data[part].tolist(), strict=True))


def _napkinxc(kind, folder, X, Y, X_test, loss, C):
    from napkinxc import models

    model = getattr(models, kind)(
        str(folder / "model"),
        loss={"logistic": "log", "hinge": "l2"}[loss],
        liblinear_c=C,
        weights_threshold=0.01,  # its default of 0.1 drops useful weights at a low C
        threads=1,
        seed=0,
    )
    Y = Y.astype(np.float32)  # given lists of labels, its PLT can crash
    start = time.process_time()
    model.fit(X, Y)
    answer = model.predict_proba(X_test, top_k=min(DEPTH, Y.shape[1]))
    return time.process_time() - start, _from_pairs(answer)


def _omikuji(folder, X, Y, X_test, loss, C):
    import omikuji

    with (folder / "train.txt").open("w") as file:
        print(*X.shape, Y.shape[1], file=file)
        for row in range(X.shape[0]):
            labels = ",".join(str(label) for label, _ in _entries(Y, row))
            values = " ".join(f"{column}:{value:.6g}" for column, value in _entries(X, row))
            print(labels, values, file=file)
    settings = omikuji.Model.default_hyper_param()
    losses = {"logistic": omikuji.LossType.LOG, "hinge": omikuji.LossType.HINGE}
    settings.linear_loss_type = losses[loss].value
    settings.linear_c = C
    settings.linear_weight_threshold = 0.01
    queries = [_entries(X_test, row) for row in range(X_test.shape[0])]
    start = time.process_time()
    model = omikuji.Model.train_on_data(str(folder / "train.txt"), settings, n_threads=1)
    model.init_prediction_thread_pool(1)
    answer = [model.predict(query, top_k=DEPTH) for query in queries]
    return time.process_time() - start, _from_pairs(answer)


def _mend_kmeans():
    """sparsekmeans 0.3.1 can take centroids with gaps for dense ones, and crash. Check for gaps."""
    from sparsekmeans import sparse_kmeans

    original = sparse_kmeans.check_centroids_density

    def check(centroids):
        centroids, dense = original(centroids)
        return centroids, dense and centroids.nvals == centroids.nrows * centroids.ncols

    sparse_kmeans.check_centroids_density = check


def _libmultilabel(trainer, folder, X, Y, X_test, loss, C):
    from libmultilabel import linear

    _mend_kmeans()
    solver = {"logistic": 7, "hinge": 1}[loss]  # the dual solvers, which are its fastest here
    X, Y, X_test = (sparse.csr_matrix(matrix, dtype=float) for matrix in (X, Y, X_test))
    np.random.seed(0)  # noqa: NPY002 (its trees draw from the global generator)
    start = time.process_time()
    options = f"-s {solver} -c {C} -B 1 -m 1"
    model = getattr(linear, trainer)(Y, X, options=options, verbose=False)
    scores = np.asarray(model.predict_values(X_test))
    return time.process_time() - start, best_of(scores)


PEERS = {
    "napkinXC one-vs-rest": partial(_napkinxc, "BR"),
    "napkinXC PLT": partial(_napkinxc, "PLT"),
    "omikuji": _omikuji,
    "LibMultiLabel one-vs-rest": partial(_libmultilabel, "train_1vsrest"),
    "LibMultiLabel tree": partial(_libmultilabel, "train_tree"),
}


def main(folder, peer, loss, C):
    folder = Path(folder)
    X, Y, X_test = (sparse.load_npz(folder / f"{name}.npz") for name in ("X", "Y", "X_test"))
    seconds, labels = PEERS[peer](folder, X, Y, X_test, loss, float(C))
    np.savez(folder / "answer.npz", seconds=seconds, labels=labels)


if __name__ == "__main__":
    main(*sys.argv[1:])
