"""Logistic regression on features scaled by naive Bayes. icdbench fits one for each label."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression


class NbLogreg(ClassifierMixin, BaseEstimator):
    def __init__(self, prior=0.001):
        self.prior = prior

    def fit(self, X, y):
        present, absent = (np.ravel(X[y == side].mean(axis=0)) + self.prior for side in (1, 0))
        self.ratio_, self.classes_ = np.log(present / absent), np.array([0, 1])
        self.model_ = LogisticRegression().fit(X.multiply(self.ratio_), y)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X.multiply(self.ratio_))
