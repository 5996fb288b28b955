"""The 2019 paper's eight classifiers against plain scikit-learn, on synthetic features."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold

from benchmarks.peers import classifiers as plain
from benchmarks.peers.term_counts import synthetic_counts
from icdbench.classifiers.distances import SharedDistances, squared_distances
from icdbench.classifiers.ensembles import Stacking, Voting
from icdbench.classifiers.folds import Fold, FoldScores, score_fold
from icdbench.classifiers.forest import Forest
from icdbench.classifiers.linear import LogisticOvR
from icdbench.classifiers.mlp import Mlp
from icdbench.classifiers.neighbours import Knn
from icdbench.classifiers.svm import RbfSvm

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

LABELS, FOLDS = 19, 10
# The first label, from which the peer's SVM is scaled, has a middling prevalence.
PREVALENCES = np.roll(np.linspace(0.05, 0.6, LABELS), -LABELS // 2)
MODELS = {
    "knn": (Knn(15), plain.knn),
    "knn-ovr": (Knn(10, "uniform"), plain.knn_ovr),
    "logreg": (LogisticOvR(), plain.logreg),
    "svm": (RbfSvm(), plain.svm),
    "mlp": (Mlp(), plain.mlp),
    "random-forest": (Forest(), plain.forest),
}
MEMBERS = ("mlp", "logreg", "svm")


@cache
def make_folds(workload, short):
    """Term weights at the paper's size, or dense vectors at the size of the built-in cohort."""
    documents, terms, words = (6532, 14_650, 1200) if workload == "terms" else (610, 3000, 300)
    if short:
        documents, terms, words = 400, 1000, 200
    counts, Y = synthetic_counts(documents, terms, words, PREVALENCES)
    X = sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    X.sort_indices()
    if workload == "vectors":
        X = X @ np.random.default_rng(0).normal(0, 0.2, (terms, 100 if short else 500))
    X = X.astype(np.float32)
    return [Fold(X, Y, train, test) for train, test in KFold(FOLDS).split(Y)]


def plain_inputs(fold):
    return fold.X[fold.train], fold.y[fold.train], fold.X[fold.test]


def describe(folds):
    rows, columns = folds[0].X.shape
    return f"{rows:,} × {columns:,}, {LABELS} labels"


def assert_agree(name, ours, theirs, truth):
    """Compare the rows and labels that the peer scored."""
    part = np.s_[: theirs.shape[0], : theirs.shape[1]]
    ours, truth = ours[part], truth[part]
    if name == "svm":
        for a, b in zip(ours.T, theirs.T, strict=True):
            assert spearmanr(a, b).statistic > 0.99
    elif name in ("mlp", "random-forest"):
        aurocs = [roc_auc_score(truth, scores, average="micro") for scores in (ours, theirs)]
        assert aurocs[0] == pytest.approx(aurocs[1], abs=0.02)
    else:  # logreg at the peer's default tolerance; float32 can swap its k-th neighbour
        assert np.quantile(np.abs(ours - theirs), 0.99) < (0.02 if name == "logreg" else 1e-4)


def combine(ensemble, on_test, on_train, Y):
    scores = ensemble.fit(None, Y, votes=on_train).predict_proba(None, votes=on_test)
    return FoldScores(scores, ensemble.decide(scores))


def grid(folds):
    """Every classifier on every fold, sharing work as a run does. Returns the first fold's."""
    distances = squared_distances(folds[0].X)
    results = []
    for fold in folds:
        lists = SharedDistances(distances).between(fold.X, fold.test, fold.train).nearest(15)
        fold = replace(fold, distances=SharedDistances(distances, lists, fold.test))
        found = {name: score_fold(MODELS[name][0], fold, name in MEMBERS) for name in MODELS}
        on_test = [found[name].predictions for name in MEMBERS]
        on_train = [found[name].train_predictions for name in MEMBERS]
        for name, ensemble in ("voting", Voting()), ("stacking", Stacking()):
            found[name] = combine(ensemble, on_test, on_train, fold.y_train)
        results.append(found)
    return results[0]


def test_eight_classifiers(versus, short):
    folds = make_folds("terms", short)
    X, Y, X_test = plain_inputs(folds[0])
    epochs = len(Mlp().fit(X, Y).loss_curve_)
    calls = iter([folds[:1], folds])  # the untimed call needs only the fold that is checked

    def check(ours, theirs):
        for name, scores in theirs.items():
            assert_agree(name, ours[name].scores, scores, folds[0].y[folds[0].test])

    peer = "scikit-learn, scaled from one label's share of one fold"
    versus(
        f"eight classifiers, {describe(folds)}, {FOLDS} folds",
        ours=lambda: grid(next(calls)),
        peers={peer: lambda: plain.one_labels_share(X, Y, X_test, epochs)},
        check=check,
        rounds=1,
        scale={peer: LABELS * FOLDS},
    )


@pytest.mark.parametrize(
    ("name", "workload"),
    # On term weights the peer's SVM takes too long to time twice; it is in the test above.
    [(name, "terms") for name in MODELS if name != "svm"] + [(name, "vectors") for name in MODELS],
)
def test_one_classifier(versus, short, name, workload):
    """Alone, so a classifier that uses the distance matrix pays for all of it."""
    folds, (model, peer) = make_folds(workload, short), MODELS[name]
    title = name
    if name == "mlp":
        folds = folds[:1]
        if workload == "terms":
            model, peer, title = Mlp(epochs=10), partial(peer, epochs=10), "mlp, 10 epochs"

    def ours():
        shares = "distances" in model.contract().keywords
        distances = SharedDistances(squared_distances(folds[0].X) if shares else None)
        return [score_fold(model, replace(fold, distances=distances)).scores for fold in folds]

    versus(
        f"{title}, {describe(folds)}, {len(folds)} of {FOLDS} folds",
        ours=ours,
        peers={"scikit-learn": lambda: peer(*plain_inputs(folds[0]))},
        check=lambda a, b: assert_agree(name, a[0], b, folds[0].y[folds[0].test]),
        rounds=2,
        scale={"scikit-learn": len(folds)},
    )


def test_stacking(versus, short):
    """The layer on top alone, over votes that are right nine times in ten."""
    fold, random = make_folds("terms", short)[0], np.random.default_rng(0)
    votes = [fold.y ^ (random.random(fold.y.shape) < 0.1) for _ in MEMBERS]
    on_test, on_train = ([vote[rows] for vote in votes] for rows in (fold.test, fold.train))
    features = [np.hstack(side).astype(np.float32) for side in (on_train, on_test)]
    versus(
        f"stacking, {len(fold.train):,} rows of votes",
        ours=lambda: combine(Stacking(), on_test, on_train, fold.y_train).scores,
        peers={"scikit-learn": lambda: plain.mlp(features[0], fold.y_train, features[1])},
        check=lambda a, b: assert_agree("mlp", a, b, fold.y[fold.test]),
        rounds=2,
    )
