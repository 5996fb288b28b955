"""What holds for every built-in classifier."""

import pickle
from dataclasses import replace

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils.estimator_checks import estimator_checks_generator

from icdbench.classifiers.ensembles import Stacking, Voting
from icdbench.classifiers.folds import Fold, score_fold, score_resamples
from icdbench.classifiers.forest import Forest
from icdbench.classifiers.linear import LogisticOvR
from icdbench.classifiers.majority import Majority
from icdbench.classifiers.mlp import Mlp
from icdbench.classifiers.neighbours import Knn, MlKnn
from icdbench.classifiers.svm import RbfSvm
from icdbench.errors import InputError
from tests.classifiers.data import make_fold, positive_columns, split, with_distances

MODELS = [
    LogisticOvR(tol=1e-15),  # the checks compare weighted and repeated rows to seven digits
    Knn(),
    MlKnn(),
    RbfSvm(),
    Mlp(epochs=60),
    Forest(trees=10),
    Majority(),
    Voting([Knn(), Forest(trees=3), MlKnn()]),
    Stacking(epochs=60, members=[Knn(), MlKnn()]),
]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def applies(name, model):
    if name == "check_classifiers_multilabel_output_format_decision_function":
        return hasattr(model, "decision_function")
    if name == "check_classifiers_multilabel_output_format_predict_proba":
        # It refuses exactly 0 and 1, which are what a unanimous vote gives.
        return hasattr(model, "predict_proba") and not isinstance(model, Knn | Voting)
    return name != "check_array_api_input"


@every_model
def test_estimator_checks(model):
    for estimator, check in estimator_checks_generator(model):
        if applies(check.func.__name__, model):
            check(estimator)


@every_model
@pytest.mark.parametrize("shared", [False, True])
def test_scoring_a_fold_equals_fit_and_predict(model, shared):
    fold = make_fold(documents=80)
    fold = with_distances(fold) if shared else fold
    result = score_fold(model, fold, in_sample=True)
    fitted = clone(model).fit(fold.X[fold.train], fold.y_train)
    score = getattr(fitted, "predict_proba", None) or fitted.decision_function
    assert result.scores.dtype == np.float64
    assert_allclose(result.scores, score(fold.X[fold.test]), atol=1e-12)
    assert_array_equal(result.predictions, fitted.predict(fold.X[fold.test]), strict=True)
    assert_array_equal(result.train_predictions, fitted.predict(fold.X[fold.train]), strict=True)


@every_model
def test_pitfall_a_label_constant_in_training_gets_a_finite_constant_score(model):
    fold = make_fold(documents=80)
    fold.y[fold.train, :2] = False, True
    result = score_fold(model, fold)
    assert np.isfinite(result.scores).all()
    assert not np.ptp(result.scores[:, :2], axis=0).any()
    assert (result.predictions[:, :2] == [False, True]).all()


@every_model
@pytest.mark.parametrize("form", ["weights", "dense"])
def test_pitfall_no_hidden_state(model, form):
    fold = make_fold(form, documents=80)
    fold = with_distances(fold)

    def state():
        return pickle.dumps((fold, model, np.random.get_state()))  # noqa: NPY002

    first = score_fold(model, replace(fold, X=fold.X.copy()))
    if sparse.issparse(fold.X):
        assert fold.X.has_canonical_format  # scipy notes this on the matrix when first asked
    before = state()
    assert_array_equal(score_fold(model, fold).scores, first.scores)
    assert state() == before


@every_model
@pytest.mark.parametrize("form", ["weights", "dense"])
def test_memory_mapped_inputs(model, form, tmp_path):
    fold = make_fold(form, documents=80)
    fold = with_distances(fold)
    joblib.dump(fold, tmp_path / "fold")
    mapped = joblib.load(tmp_path / "fold", mmap_mode="r")
    assert_array_equal(score_fold(model, mapped).scores, score_fold(model, fold).scores)


@every_model
def test_other_test_rows_and_their_labels_change_nothing(model):
    fold = make_fold("dense", documents=80)
    X, y = fold.X.copy(), fold.y.copy()
    X[fold.test[1:]] *= -3
    y[fold.test] ^= True
    results = [
        score_fold(model, with_distances(f), in_sample=True)
        for f in (fold, replace(fold, X=X, y=y))
    ]
    assert_array_equal(results[0].scores[0], results[1].scores[0])
    assert_array_equal(results[0].train_predictions, results[1].train_predictions)


@every_model
def test_unsorted_and_repeated_sparse_entries(model):
    fold = make_fold("counts", documents=80)
    X = fold.X
    rows = np.arange(80).repeat(np.diff(X.indptr))
    order = np.lexsort((-X.indices, rows)).repeat(2)
    messy = sparse.csr_array((X.data[order] / 2, X.indices[order], X.indptr * 2), X.shape)
    result = score_fold(model, replace(fold, X=messy))
    assert_array_equal(result.scores, score_fold(model, fold).scores)
    assert messy.nnz == 2 * X.nnz


@every_model
@pytest.mark.parametrize("rows", [1, 2, 6])
def test_tiny_folds_of_empty_documents(model, rows):
    y = (np.arange(8) % 2 == 0)[:, None]
    fold = Fold(sparse.csr_array((8, 3), dtype=np.float32), y, np.arange(rows), np.arange(6, 8))
    scores = score_fold(model, fold, in_sample=True).scores
    assert scores.shape == (2, 1)
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("model", [Knn(), RbfSvm(), Forest(trees=5), Majority()], ids=repr)
def test_a_resample_is_a_refit_on_the_drawn_rows(model):
    fold = make_fold(documents=80)
    counts = np.random.default_rng(0).poisson(1, (1, len(fold.train)))
    (result,) = score_resamples(model, with_distances(fold), counts)
    refit = score_fold(model, replace(fold, train=fold.train.repeat(counts[0])))
    assert_allclose(result.scores, refit.scores, atol=1e-12)


def test_majority_equals_scikit_learns_prior_and_needs_no_features():
    fold = make_fold()
    X, Y, X_test = split(fold)
    plain = DummyClassifier(strategy="prior").fit(X, Y)
    result = score_fold(Majority(), replace(fold, X=None))
    assert_allclose(result.scores, positive_columns(plain.predict_proba(X_test)))
    assert_array_equal(result.predictions, plain.predict(X_test))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LogisticOvR(C=0), "C must be a number above 0"),
        (LogisticOvR(class_weight="balance"), "class_weight must be 'balanced'"),
        (LogisticOvR(class_weight=-2), "class_weight must"),
        (LogisticOvR(class_weight={2: 1}), "class_weight must"),
        (Knn(k=2.5), "k must be a whole number"),
        (Knn(weights="distanse"), "Did you mean 'distance'"),
        (MlKnn(smoothing=0), "smoothing"),
        (RbfSvm(gamma="scal"), "Did you mean 'scale'"),
        (RbfSvm(C=float("nan")), "C must"),
        (Mlp(hidden="75"), "hidden"),
        (Forest(depth=None), "depth"),
        (Stacking(epochs=0), "epochs"),
    ],
    ids=str,
)
def test_a_bad_setting_is_named(model, message):
    with pytest.raises(InputError, match=message):
        score_fold(model, make_fold(documents=40))


@pytest.mark.parametrize("rows", [np.arange(0), np.array([300]), np.array([-1]), np.ones(9, bool)])
def test_a_fold_with_impossible_rows_is_refused(rows):
    with pytest.raises(InputError, match="A fold"):
        replace(make_fold(), test=rows)
