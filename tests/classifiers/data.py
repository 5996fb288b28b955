"""Small synthetic multi-label problems."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from icdbench.classifiers.base import as_matrix
from icdbench.classifiers.distances import SharedDistances, squared_distances
from icdbench.classifiers.folds import Fold

FORMS = ("weights", "counts", "dense")


def make_fold(form="weights", documents=300, features=120, labels=4):
    """The last quarter of the rows is for testing. Dense features are correlated and off-centre."""
    random = np.random.default_rng(1)
    Y = random.random((documents, labels)) < np.linspace(0.15, 0.55, labels)
    rates = random.gamma(1, 0.2, features) + Y @ random.gamma(0.2, 0.4, (labels, features))
    counts = random.poisson(rates).astype(float)
    X = sparse.csr_array(counts)
    if form == "weights":
        X = sparse.csr_array(TfidfTransformer().fit_transform(X))
    elif form == "dense":
        spectrum = np.geomspace(1, 0.01, 30)[:, None] * random.normal(size=(30, 30))
        X = counts @ random.normal(size=(features, 30)) @ spectrum / 30 + 0.5
    cut = documents * 3 // 4
    return Fold(X.astype(np.float32), Y, np.arange(cut), np.arange(cut, documents))


def with_distances(fold):
    return replace(fold, distances=SharedDistances(squared_distances(as_matrix(fold.X))))


def split(fold):
    """Training features, training labels and test features, in float64 for scikit-learn."""
    X = fold.X.astype(np.float64)
    return X[fold.train], fold.y[fold.train], X[fold.test]


def positive_columns(per_label):
    return np.column_stack([probabilities[:, 1] for probabilities in per_label])
