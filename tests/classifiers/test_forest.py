import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import xlogy
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from icdbench.classifiers.forest import Forest
from icdbench.classifiers.products import SparseRows
from icdbench.classifiers.trees import FeatureColumns, add_tree_scores, grow_tree
from tests.classifiers.data import make_fold, positive_columns, split


@pytest.mark.parametrize("seed", range(10))
def test_a_tree_with_no_choice_of_feature_equals_scikit_learns(seed):
    random = np.random.default_rng(seed)
    X = np.round(random.normal(size=(300, 1)), 1).astype(np.float32)  # ties and negative values
    X[random.random(300) < 0.3] = 0
    Y = random.normal(size=(300, 5)) < np.sin(X * np.arange(1, 6))
    drawn, counts = random.poisson(1, 300), np.arange(1000)
    csc = sparse.csc_array(X)
    columns = FeatureColumns(
        csc.indptr.astype(np.int64), csc.indices, csc.data, np.zeros(1, bool), np.arange(1)
    )
    tree = grow_tree(columns, Y.astype(np.uint8), drawn, 3, xlogy(counts, counts), random)
    scores = np.zeros(Y.shape)
    add_tree_scores(tree, SparseRows(sparse.csr_array(X), np.arange(300)).csr, scores)
    plain = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(X, Y, drawn)
    assert_allclose(scores, positive_columns(plain.predict_proba(X)))


@pytest.mark.parametrize("form", ["weights", "dense"])
def test_scores_within_scikit_learns_spread_across_seeds(form):
    fold = make_fold(form, documents=240)
    X, Y, X_test = split(fold)
    ours, plain = [], []
    for seed in range(5):
        forest = RandomForestClassifier(criterion="entropy", max_depth=2, random_state=seed)
        plain.append(positive_columns(forest.fit(X, Y).predict_proba(X_test)))
        ours.append(Forest(random_state=seed).fit(X, Y).predict_proba(X_test))
    aurocs = [[roc_auc_score(fold.y[fold.test], s) for s in side] for side in (ours, plain)]
    assert abs(np.mean(aurocs[0]) - np.mean(aurocs[1])) < np.ptp(aurocs[1])
    # Two sets of five differ from each other by less than one forest differs from its own set.
    gap = np.mean(ours, axis=0) - np.mean(plain, axis=0)
    assert np.sqrt(np.mean(gap**2)) < np.std(plain, axis=0, ddof=1).mean()


def test_sparse_and_dense_features_grow_the_same_trees():
    X, Y, X_test = split(make_fold())
    scores = Forest(10, depth=50).fit(X, Y).predict_proba(X_test)
    assert_array_equal(Forest(10, 50).fit(X.toarray(), Y).predict_proba(X_test.toarray()), scores)
