import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from icdbench.classifiers import newton, products
from icdbench.classifiers.folds import Fold, score_fold, score_resamples
from icdbench.classifiers.linear import LogisticOvR
from icdbench.errors import InputError
from tests.classifiers.data import FORMS, make_fold, split


def exact(X, Y, C=1.0, class_weight=None, sample_weight=None):
    weight = {False: 1, True: 50} if class_weight == 50 else class_weight
    settings = {"C": C, "class_weight": weight, "solver": "newton-cholesky", "tol": 1e-10}
    return [LogisticRegression(**settings).fit(X, y, sample_weight) for y in Y.T]


def probabilities(models, X):
    return np.column_stack([model.predict_proba(X)[:, 1] for model in models])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("class_weight", [None, 50, "balanced"])
def test_reaches_the_optimum_of_scikit_learn(form, C, class_weight):
    fold = make_fold(form)
    X, Y, X_test = split(fold)
    expected = exact(X, Y, C, class_weight)
    result = score_fold(LogisticOvR(C, class_weight), fold)
    assert_allclose(result.scores, probabilities(expected, X_test), atol=2e-3)
    coef = np.vstack([model.coef_ for model in expected])
    assert np.linalg.norm(result.coef - coef) < 5e-3 * np.linalg.norm(coef)


def test_a_tighter_tolerance_gets_closer():
    X, Y, X_test = split(make_fold("counts"))
    scores = LogisticOvR(tol=1e-14).fit(X, Y).predict_proba(X_test)
    assert_allclose(scores, probabilities(exact(X, Y), X_test), atol=1e-6)


def test_more_labels_than_one_pass_serves():
    X, Y, X_test = split(make_fold(features=30, labels=40))
    scores = LogisticOvR().fit(X, Y).predict_proba(X_test)
    assert_allclose(scores, probabilities(exact(X, Y), X_test), atol=1e-3)


@pytest.mark.parametrize("class_weight", [50, "balanced"])
@pytest.mark.parametrize("form", ["weights", "dense"])
def test_a_resample_equals_a_refit_on_the_drawn_rows(form, class_weight):
    fold = make_fold(form)
    X, Y, X_test = split(fold)
    counts = np.random.default_rng(0).multinomial(len(Y), np.full(len(Y), 1 / len(Y)), size=2)
    results = score_resamples(LogisticOvR(1, class_weight), fold, counts, keep_coef=True)
    for drawn, result in zip(counts, results, strict=True):
        rows = np.arange(len(Y)).repeat(drawn)
        expected = exact(X[rows], Y[rows], 1, class_weight)
        assert_allclose(result.scores, probabilities(expected, X_test), atol=2e-3)
        assert_allclose(result.coef[0], expected[0].coef_[0], atol=2e-2)
    (alone,) = score_resamples(LogisticOvR(1, class_weight), fold, counts[1:])
    assert_array_equal(alone.scores, results[1].scores)
    assert alone.coef is None


def test_a_resample_that_misses_every_positive_scores_a_constant():
    fold = make_fold()
    counts = (~fold.y_train[:, 0]).astype(int)[None]
    (result,) = score_resamples(LogisticOvR(), fold, counts, keep_coef=True)
    assert np.ptp(result.scores[:, 0]) == 0
    assert 0 < result.scores[0, 0] < 0.5
    assert not result.coef[0].any()


def test_correlated_dense_features_take_few_passes(monkeypatch):
    passes = []
    sandwich = products.DenseRows.sandwich
    monkeypatch.setattr(products.DenseRows, "sandwich", lambda *a: passes.append(sandwich(*a)))
    score_fold(LogisticOvR(100, 50), make_fold("dense"))
    assert 0 < len(passes) < 150


def test_a_fold_of_sparse_features_is_not_copied():
    random = np.random.default_rng(0)
    X = sparse.csr_array(random.random((1000, 2000), np.float32) / 30)
    fold = Fold(X, random.random((1000, 3)) < 0.3, np.arange(900), np.arange(900, 1000))
    score_fold(LogisticOvR(), replace(fold, train=np.arange(20)))  # loads the kernels
    tracemalloc.start()
    score_fold(LogisticOvR(), fold)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.data.nbytes / 3


def test_warns_when_it_stops_short(monkeypatch):
    monkeypatch.setattr(newton, "MAX_STEPS", 1)
    with pytest.warns(ConvergenceWarning):
        score_fold(LogisticOvR(), make_fold())


@pytest.mark.parametrize("weight", [-1, np.nan, 0])
def test_refuses_unusable_sample_weights(weight):
    X, Y, _ = split(make_fold())
    with pytest.raises(InputError, match="weight"):
        LogisticOvR().fit(X, Y, np.full(len(Y), weight))
