from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from icdbench.classifiers import distances
from icdbench.classifiers.folds import score_fold
from icdbench.classifiers.svm import RbfSvm
from tests.classifiers.data import make_fold, split, with_distances


def plain_margins(fold, gamma):
    X, Y, X_test = split(fold)
    models = [SVC(C=2, gamma=gamma).fit(X, y) for y in Y.T]
    return np.column_stack([model.decision_function(X_test) for model in models])


@pytest.mark.parametrize("form", ["weights", "dense"])
@pytest.mark.parametrize("gamma", ["auto", "scale", 0.5])
@pytest.mark.parametrize("budget", [distances.MATRIX_BYTES, 0])
def test_equals_svc_with_and_without_the_matrix(form, gamma, budget, monkeypatch):
    monkeypatch.setattr(distances, "MATRIX_BYTES", budget)
    fold = make_fold(form, documents=160)
    fold = with_distances(fold)
    assert (fold.distances.squared is None) == (budget == 0)
    result = score_fold(RbfSvm(gamma=gamma), fold)
    assert_allclose(result.scores, plain_margins(fold, gamma), atol=2e-3)
    assert_array_equal(result.predictions, result.scores > 0)


def test_ranks_as_svc_does_under_the_papers_nearly_flat_kernel():
    fold = make_fold()
    X = sparse.csr_array((fold.X.data, fold.X.indices, fold.X.indptr), (300, 14_650))
    fold = with_distances(replace(fold, X=X))
    ours, plain = score_fold(RbfSvm(), fold).scores, plain_margins(fold, "auto")
    assert np.ptp(plain, axis=0).max() < 0.01
    for a, b, truth in zip(ours.T, plain.T, fold.y[fold.test].T, strict=True):
        assert spearmanr(a, b).statistic > 0.999
        assert roc_auc_score(truth, a) == pytest.approx(roc_auc_score(truth, b), abs=2e-3)
