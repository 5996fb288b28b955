from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from icdbench.classifiers import distances
from icdbench.classifiers.distances import Distances, SharedDistances, squared_distances
from icdbench.classifiers.folds import score_fold
from icdbench.classifiers.neighbours import Knn, MlKnn
from tests.classifiers.data import FORMS, make_fold, positive_columns, split, with_distances


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


@pytest.mark.parametrize("form", FORMS)
def test_distances_equal_scipys(form):
    X = make_fold(form).X
    assert_allclose(squared_distances(X), cdist(dense(X), dense(X), "sqeuclidean"), rtol=1e-11)


@pytest.mark.parametrize("form", ["weights", "dense"])
def test_a_distance_depends_on_its_two_rows_alone(form):
    X, rows = make_fold(form).X, np.arange(299, 0, -7)
    assert_array_equal(squared_distances(X[rows]), squared_distances(X)[np.ix_(rows, rows)])


def test_a_matrix_over_the_budget_is_not_built():
    assert squared_distances(sparse.csr_array((16_385, 5))) is None


def test_ties_go_to_the_earlier_training_row():
    references = np.array([[3.0], [1.0], [-1.0], [1.0], [0.0], [-1.0]])
    assert Distances.between(np.zeros((1, 1)), references).nearest(4).positions.tolist() == [
        [4, 1, 2, 3]
    ]


@pytest.mark.parametrize("form", ["weights", "dense"])
@pytest.mark.parametrize(("k", "weights"), [(15, "distance"), (10, "uniform")])
def test_knn_equals_scikit_learn(form, k, weights):
    fold = make_fold(form)
    X, Y, X_test = split(fold)
    plain = KNeighborsClassifier(k, weights=weights).fit(X, Y)
    result = score_fold(Knn(k, weights), fold, in_sample=True)
    assert_allclose(result.scores, positive_columns(plain.predict_proba(X_test)), atol=1e-9)
    assert_array_equal(result.predictions, plain.predict(X_test))
    assert_array_equal(result.train_predictions, plain.predict(X))


def test_neighbours_at_distance_zero_vote_alone():
    X, y = np.array([[0.3], [0.3], [0.3], [0.31], [0.32]]), np.array([1, 0, 0, 1, 1])
    plain = KNeighborsClassifier(5, weights="distance").fit(X, y)
    assert_allclose(Knn(5).fit(X, y).predict_proba([[0.3]]), plain.predict_proba([[0.3]]))


def zhang_and_zhou(X, Y, X_test, k, s):
    among_train = cdist(X, X, "sqeuclidean")
    np.fill_diagonal(among_train, np.inf)
    of_train = np.argsort(among_train, kind="stable")[:, :k]
    of_test = np.argsort(cdist(X_test, X, "sqeuclidean"), kind="stable")[:, :k]
    scores = np.zeros((len(X_test), Y.shape[1]))
    for label, y in enumerate(Y.T):
        prior = (s + y.sum()) / (2 * s + len(y))
        with_label, without = np.zeros(k + 1), np.zeros(k + 1)
        for has, near in zip(y, of_train, strict=True):
            (with_label if has else without)[y[near].sum()] += 1
        for row, near in enumerate(of_test):
            count = y[near].sum()
            yes = prior * (s + with_label[count]) / (s * (k + 1) + with_label.sum())
            no = (1 - prior) * (s + without[count]) / (s * (k + 1) + without.sum())
            scores[row, label] = yes / (yes + no)
    return scores


@pytest.mark.parametrize(("k", "smoothing"), [(15, 1), (3, 0.5)])
def test_mlknn_follows_its_definition(k, smoothing):
    fold = make_fold("counts")  # whole numbers, so many distances tie
    fold = replace(fold, X=fold.X[np.r_[np.zeros(8, int), 8:300]])  # more duplicates than k = 3
    X, Y, X_test = split(fold)
    expected = zhang_and_zhou(dense(X), Y, dense(X_test), k, smoothing)
    assert_allclose(score_fold(MlKnn(k, smoothing), fold).scores, expected)


def with_neighbours(fold, k):
    lists = SharedDistances().between(fold.X, fold.test, fold.train).nearest(k)
    return replace(fold, distances=SharedDistances(neighbours=lists, listed=fold.test))


@pytest.mark.parametrize("model", [Knn(7), MlKnn(7)])
def test_shared_work_changes_no_bit(model):
    fold = make_fold()
    for shared in (with_distances(fold), with_neighbours(fold, 3), with_neighbours(fold, 20)):
        assert_array_equal(score_fold(model, shared).scores, score_fold(model, fold).scores)


def test_shared_work_is_not_repeated(monkeypatch):
    matrix, lists = with_distances(make_fold()), with_neighbours(make_fold(), 15)
    monkeypatch.setattr(distances, "distance_blocks", lambda *_: pytest.fail("distances again"))
    score_fold(MlKnn(), matrix)
    monkeypatch.setattr(distances, "_select", lambda *_: pytest.fail("searched again"))
    score_fold(Knn(10), lists)
