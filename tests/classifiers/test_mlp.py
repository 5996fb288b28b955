import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from icdbench.classifiers.folds import score_fold
from icdbench.classifiers.mlp import Mlp
from icdbench.classifiers.network import Network
from icdbench.classifiers.products import select_rows
from tests.classifiers.data import make_fold, split

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("form", ["weights", "dense"])
def test_follows_scikit_learn_step_for_step(form):
    fold = make_fold(form)  # 225 training rows: a full batch and a short one
    X, Y, X_test = split(fold)
    plain = MLPClassifier((75,), max_iter=15, random_state=3).fit(X, Y)
    ours = Mlp(epochs=15, random_state=3).fit(X, Y)
    assert_allclose(ours.loss_curve_, plain.loss_curve_, rtol=1e-5)
    assert_allclose(ours.predict_proba(X_test), plain.predict_proba(X_test), atol=1e-4)


def test_a_whole_fit_scores_as_scikit_learns():
    fold = make_fold()
    X, Y, X_test = split(fold)
    plain = MLPClassifier((75,), random_state=0).fit(X, Y).predict_proba(X_test)
    ours, truth = score_fold(Mlp(), fold).scores, fold.y[fold.test]
    assert roc_auc_score(truth, ours) == pytest.approx(roc_auc_score(truth, plain), abs=5e-3)


def test_stops_in_the_same_epoch():
    X, Y = np.ones((40, 2)), np.random.default_rng(0).random((40, 3)) < 0.3
    plain = MLPClassifier((75,), random_state=0).fit(X, Y)
    assert len(Mlp().fit(X, Y).loss_curve_) == plain.n_iter_ < 200


def test_the_weights_of_unused_inputs_never_become_denormal():
    X = sparse.csr_array(np.eye(2, 20, dtype=np.float32))
    network = Network(20, 8, 2, np.random.RandomState(0))
    batch, targets = select_rows(X, np.arange(2)), np.eye(2, dtype=np.float32)
    for _ in range(3000):
        network.train(batch, targets)
    assert np.abs(network.layers[0][2:]).max() < 1e-6
    state = np.abs(np.concatenate([a.ravel() for arrays in network._state for a in arrays]))
    assert state[state > 0].min() >= np.finfo(np.float32).tiny
