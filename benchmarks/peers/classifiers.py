"""The 2019 paper's classifiers in plain scikit-learn. Each returns test rows × labels of scores."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC


def _positive(per_label):
    return np.column_stack([probabilities[:, -1] for probabilities in per_label])


def knn(X, Y, X_test):
    return _positive(KNeighborsClassifier(15, weights="distance").fit(X, Y).predict_proba(X_test))


def knn_ovr(X, Y, X_test):
    # One multi-label search gives the same votes as OneVsRestClassifier's search per label.
    return _positive(KNeighborsClassifier(10).fit(X, Y).predict_proba(X_test))


def logreg(X, Y, X_test):
    return OneVsRestClassifier(LogisticRegression(max_iter=1000)).fit(X, Y).predict_proba(X_test)


def svm(X, Y, X_test):
    model = SVC(C=2, gamma="auto", cache_size=1024)
    return np.column_stack([model.fit(X, y).decision_function(X_test) for y in Y.T])


def mlp(X, Y, X_test, epochs=200):
    return MLPClassifier((75,), max_iter=epochs, random_state=0).fit(X, Y).predict_proba(X_test)


def forest(X, Y, X_test, trees=100):
    model = RandomForestClassifier(trees, criterion="entropy", max_depth=2, random_state=0)
    return _positive(model.fit(X, Y).predict_proba(X_test))


def one_labels_share(X, Y, X_test, mlp_epochs):
    """At most 1 / labels of the work of one fold. Voting and stacking are not charged at all."""
    labels = Y.shape[1]
    some = X_test[: X_test.shape[0] // labels]
    mlp(X, Y, some, max(mlp_epochs // labels, 1))
    forest(X, Y, some, 100 // labels)
    return {
        "knn": knn(X, Y, some),
        "knn-ovr": knn_ovr(X, Y, some),
        "logreg": LogisticRegression(max_iter=1000).fit(X, Y[:, 0]).predict_proba(X_test)[:, 1:],
        "svm": svm(X, Y[:, :1], X_test),
    }
