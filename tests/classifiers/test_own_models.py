"""`score_fold` on estimators that users bring."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

from icdbench.classifiers.folds import Fold, score_fold, score_resamples
from icdbench.classifiers.linear import LogisticOvR
from icdbench.errors import InputError
from icdbench.methods import calling
from tests.classifiers.data import make_fold, positive_columns, split


def by_hand(model, X, Y, X_test):
    fits = [clone(model).fit(X, y) for y in Y.T]
    if hasattr(model, "predict_proba"):
        return positive_columns(fit.predict_proba(X_test) for fit in fits)
    return np.column_stack([fit.decision_function(X_test) for fit in fits])


@pytest.mark.filterwarnings("ignore:A column-vector y")
@pytest.mark.parametrize("labels", [1, 2, 4])
@pytest.mark.parametrize(
    "model",
    [
        MultinomialNB(),
        LinearSVC(random_state=0),
        GaussianNB(),  # dense only
        make_pipeline(Normalizer("l1"), MultinomialNB()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_single_label_estimator_is_applied_per_label(model, labels):
    fold = make_fold(documents=100)
    fold = replace(fold, X=fold.X.astype(float), y=fold.y[:, :labels])
    X, Y, X_test = split(fold)
    result = score_fold(model, fold, in_sample=True)
    assert_allclose(result.scores, by_hand(model, X.toarray(), Y, X_test.toarray()), atol=1e-6)
    assert result.train_predictions.shape == Y.shape


def test_a_list_of_probabilities_is_read_and_the_labels_are_fitted_together():
    fold, model = make_fold(), ExtraTreesClassifier(5, random_state=0)
    X, Y, X_test = split(fold)
    expected = positive_columns(clone(model).fit(X, Y).predict_proba(X_test))
    fold.X.indices, fold.X.indptr = fold.X.indices.astype(np.int64), fold.X.indptr.astype(np.int64)
    assert_array_equal(score_fold(model, fold).scores, expected)


@pytest.mark.parametrize(
    "model",
    [LogisticRegression(), MultiOutputClassifier(LogisticRegression()), RidgeClassifier()],
    ids=repr,
)
@pytest.mark.parametrize("constant", [2, 3, 4])
def test_pitfall_constant_labels_never_reach_the_estimator(model, constant):
    fold = make_fold(documents=100)
    values = np.arange(constant) % 2 == 1
    fold.y[fold.train, :constant] = values
    result = score_fold(model, fold, in_sample=True)
    assert (result.scores[:, :constant] == values).all()
    assert (result.train_predictions[:, :constant] == values).all()
    assert np.ptp(result.scores[:, constant:], axis=0).all()


class Centroids:
    """No base class, no predict, one label, dense arrays only."""

    def fit(self, X, y):
        X = np.asarray(X)
        self.coef_ = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)

    def decision_function(self, X):
        return X @ self.coef_


def test_a_plain_class_runs_and_keeps_its_coefficients():
    fold = make_fold()
    X, Y, X_test = split(fold)
    coef = np.array([X[y].mean(axis=0) - X[~y].mean(axis=0) for y in Y.T])
    (result,) = score_resamples(Centroids(), fold, np.ones((1, len(Y)), int), keep_coef=True)
    assert_allclose(result.coef, coef, atol=1e-6)
    assert_allclose(result.scores, X_test @ coef.T, atol=1e-6)
    assert_array_equal(result.predictions, result.scores > 0)


def test_text_goes_to_a_pipeline_as_a_list():
    texts = ["chest pain", "dry cough", "pain on exertion", "cough and fever", "pain", "cough"]
    y = np.array([["pain" in text, "cough" in text, "fever" in text] for text in texts])
    model = make_pipeline(CountVectorizer(), LogisticOvR(C=100))
    result = score_fold(model, Fold(texts, y, np.arange(4), np.arange(4, 6)))
    assert_array_equal(result.predictions[:, :2], y[4:, :2])


class CountsGroups(BaseEstimator):
    def fit(self, X, Y, groups=None):
        self.answer_ = np.full(Y.shape[1], sum(groups))

    def decision_function(self, X):
        return np.tile(self.answer_, (X.shape[0], 1))


def test_the_training_rows_groups_go_to_a_fit_that_takes_them():
    fold = replace(make_fold(), groups=np.arange(300))
    assert (score_fold(CountsGroups(), fold).scores == fold.train.sum()).all()


class Inverted(LogisticOvR):
    def fit(self, X, y):
        return super().fit(X, 1 - y)


def test_a_subclass_of_a_built_in_keeps_its_overrides():
    fold = make_fold()
    expected = 1 - score_fold(LogisticOvR(), fold).scores
    assert_allclose(score_fold(Inverted(), fold).scores, expected, atol=1e-4)


def answering(method, answer):
    methods = {"fit": lambda self, X, y: self, method: lambda self, X: answer(X.shape[0])}
    return type("Mine", (), methods)()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Normalizer(), "needs fit"),
        (answering("predict_proba", lambda n: np.zeros((n, 7))), r"\(11, 7\) where \(11, 3\)"),
        (answering("predict_proba", lambda n: np.full((n, 3), 2)), "outside 0 to 1"),
        (answering("decision_function", lambda n: np.full((n, 3), np.nan)), "NaN"),
        (answering("predict", lambda n: np.full((n, 3), 0.3)), "other than 0 and 1"),
        (answering("predict", lambda n: ["a note"] * n), "predict.. returned no array"),
        (answering("predict", lambda n: None), r"shape \(\)"),
    ],
)
def test_a_broken_contract_is_explained(model, message):
    with pytest.raises(InputError, match=message):
        score_fold(model, make_fold())


def test_an_estimators_own_error_is_not_hidden():
    with pytest.raises(ValueError, match="'C' parameter"):
        score_fold(LogisticRegression(C=-1), make_fold())


def test_features_too_large_to_make_dense_are_refused(monkeypatch):
    monkeypatch.setattr(calling, "DENSE_BYTES", 1000)
    with pytest.raises(InputError, match="needs dense features"):
        score_fold(LinearDiscriminantAnalysis(), make_fold())
