"""The stages of `Linear`, each against an independent computation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from icdbench.classifiers.many_labels import calibration, descent
from icdbench.classifiers.many_labels.features import Features
from icdbench.classifiers.many_labels.freedom import find_freedom
from icdbench.classifiers.many_labels.held_out import sample_labels
from icdbench.classifiers.many_labels.margins import find_margins
from icdbench.classifiers.many_labels.panels import WIDTH
from icdbench.classifiers.many_labels.weights import Training


@pytest.fixture(scope="module")
def problem():
    """Terms, and labels that each follow the term of their own number."""
    random = np.random.default_rng(0)
    X = sparse.random_array((300, 150), density=0.1, rng=random, dtype=np.float32).tocsr()
    positive = (X[:, :WIDTH].toarray() > 0.3) ^ (random.random((300, WIDTH)) < 0.03)
    return Features.of(X, np.arange(300)), positive


def objective(X, y, freedom, C, weights, intercept):
    hinge = np.maximum(0, 1 - np.where(y, 1, -1) * (X @ weights + intercept))
    penalty = (weights**2 / freedom).sum() + (intercept + 1) ** 2 / descent.INTERCEPT_FREEDOM
    return penalty / 2 + C * (hinge**2).sum()


def optimum(X, y, freedom, C):
    """By a general method, on the primal problem."""

    def value(flat):
        weights, intercept = flat[:-1], flat[-1]
        sign = np.where(y, 1, -1)
        pull = -2 * C * sign * np.maximum(0, 1 - sign * (X @ weights + intercept))
        slope = pull.sum() + (intercept + 1) / descent.INTERCEPT_FREEDOM
        gradient = np.append(weights / freedom + X.T @ pull, slope)
        return objective(X, y, freedom, C, weights, intercept), gradient

    return minimize(value, np.zeros(X.shape[1] + 1), jac=True, method="L-BFGS-B", tol=1e-13)


@pytest.mark.parametrize(("tol", "excess"), [(1e-6, 1e-5), (0.04, 0.03)])
def test_descent_reaches_the_optimum_that_scipy_finds(problem, tol, excess):
    features, positive = problem
    freedom = find_freedom(features, positive)
    weights, intercepts = descent.descend(features.view, positive, freedom, 0.15, tol, 0)
    for label in (0, 13, WIDTH - 1):
        given = (features.matrix.astype(float), positive[:, label], freedom[:, label], 0.15)
        reached = objective(*given, weights[:, label].astype(float), intercepts[label])
        assert reached == pytest.approx(optimum(*given).fun, rel=excess)


def test_descent_says_when_it_has_not_converged(problem, monkeypatch):
    features, positive = problem
    monkeypatch.setattr(descent, "MAX_PASSES", 2)
    with pytest.warns(ConvergenceWarning, match="Lower C"):
        descent.descend(features.view, positive, find_freedom(features, positive), 9.0, 1e-6, 0)


def test_freedom_is_a_squared_log_odds_ratio_and_gives_rows_of_length_one(problem):
    features, positive = problem
    X = features.matrix.toarray().astype(float)
    rows = (X != 0).sum(axis=0)[:, None]
    seen, expected = (X != 0).T @ positive.astype(float), rows * positive.mean(axis=0)
    seen = np.where(seen > expected, np.maximum(seen - 0.5, expected), seen)
    ratio = (seen + 2) / (rows - seen + 2) / ((expected + 2) / (rows - expected + 2))
    wanted = 0.08 + np.log(ratio) ** 2
    wanted /= (X**2 @ wanted).mean(axis=0)
    freedom = find_freedom(features, positive)
    assert_allclose(freedom, wanted, rtol=1e-4)
    assert_array_equal(freedom.argmax(axis=0), np.arange(WIDTH))


def test_pruning_keeps_the_strongest_weights_and_the_mean_margin(problem):
    features, positive = problem
    X, Y = features.matrix, sparse.csc_array(positive[:, :5])
    whole, intercepts = Training(0.15, 0.04, 0, kept=150).fit_panel(features, Y)
    pruned, moved = Training(0.15, 0.04, 0, kept=10).fit_panel(features, Y)
    typical = np.sqrt(X.power(2).sum(axis=0) / (X != 0).sum(axis=0))
    for label in range(5):
        strongest = np.argsort(-np.abs(whole.toarray()[label]) * typical)[:10]
        assert_array_equal(pruned[[label]].indices, np.sort(strongest))
    means = X.mean(axis=0)
    assert_allclose(pruned @ means + moved, whole @ means + intercepts, atol=1e-6)


def test_margins_equal_scipys_product(problem):
    features, _ = problem
    weights = sparse.random_array((70, 150), density=0.3, rng=1, dtype=np.float32).tocsc()
    intercepts, rows = np.linspace(-1, 1, 70, dtype=np.float32), np.array([7, 2, 2, 299])
    wanted = (features.matrix[rows] @ weights.T).toarray() + intercepts
    assert_allclose(find_margins(features.part(rows).view, weights, intercepts), wanted, atol=1e-5)


def test_calibration_recovers_curves_that_differ_by_rate():
    random = np.random.default_rng(0)
    rates = np.geomspace(0.002, 0.2, 20)
    margins = random.normal(-0.9, 0.3, (20_000, 20)).astype(np.float32)
    chances = expit(np.log(rates) - 1.5 * np.log(rates) * (margins + 1))
    truth = random.random(margins.shape) < chances
    curves = calibration.fit_curves([calibration.tally(margins, truth, rates, np.ones(20))], rates)
    assert np.abs(calibration.probabilities(margins, curves) - chances).mean() < 0.003


def test_curves_rise_even_where_held_out_margins_point_the_wrong_way():
    margins = np.linspace(-2, 1, 500, dtype=np.float32)[:, None]
    rates = np.array([0.3])
    cells = calibration.tally(margins, margins < -1, rates, np.ones(1))
    scores = calibration.probabilities(margins, calibration.fit_curves([cells], rates))
    assert (np.diff(scores[:, 0]) > 0).all()


def test_sampled_labels_stand_for_all_labels():
    counts = 1 + 5000 // np.arange(1, 3001)
    labels, shares = sample_labels(counts, np.random.default_rng(0))
    assert len(labels) <= 128
    assert shares.sum() == pytest.approx(len(counts), rel=0.05)
    assert shares @ counts[labels] == pytest.approx(counts.sum(), rel=0.2)
