"""`Linear` as a user meets it."""

import tracemalloc

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import label_ranking_average_precision_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import estimator_checks_generator

import icdbench
from icdbench import InputError, Linear, Workload
from icdbench.predict.store import StoredModel, load_model, save_model
from icdbench.text.settings import TextSettings

TRAIN, TEST = slice(600), slice(600, None)


def make_notes(documents=1000, terms=800, labels=150):
    """Long-tailed labels. Most of a label's notes hold its own term, among many others."""
    random = np.random.default_rng(0)
    Y = random.random((documents, labels)) < 0.6 / np.arange(2, labels + 2)
    X = random.random((documents, terms)) < 0.03
    X[:, :labels] = np.where(Y, random.random(Y.shape) < 0.8, random.random(Y.shape) < 0.01)
    return sparse.csr_array(normalize(X.astype(np.float32))), Y


@pytest.fixture(scope="module")
def notes():
    return make_notes()


@pytest.fixture(scope="module")
def scores(notes):
    X, Y = notes
    return Linear().fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST])


def test_estimator_checks():
    for estimator, check in estimator_checks_generator(Linear()):
        if check.func.__name__ != "check_array_api_input" and "decision_f" not in str(check):
            check(estimator)


@pytest.mark.filterwarnings("ignore:Label not")
def test_it_ranks_better_than_logistic_regression(notes, scores):
    X, Y = notes
    plain = OneVsRestClassifier(LogisticRegression(C=100, solver="liblinear"))
    theirs = plain.fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST])
    quality = label_ranking_average_precision_score
    assert quality(Y[TEST], scores) > quality(Y[TEST], theirs) + 0.03


def test_probabilities_are_calibrated_for_common_and_for_rare_labels(notes, scores):
    truth = notes[1][TEST]
    assert scores.dtype == np.float32
    for part in (np.s_[:, :10], np.s_[:, 10:], scores > 0.3, scores < 0.05):
        assert scores[part].sum() == pytest.approx(truth[part].sum(), rel=0.2)


def test_copies_of_a_patients_note_do_not_inflate_probabilities():
    X, _ = make_notes(200)
    Y = np.random.default_rng(1).random((200, 20)) < 0.2  # nothing to learn
    patients = np.arange(200).repeat(3)
    honest = Linear().fit(X[patients], Y[patients], groups=patients).predict_proba(X)
    flattered = Linear().fit(X[patients], Y[patients]).predict_proba(X)
    assert honest[Y].mean() < 0.4 < 0.8 < flattered[Y].mean()


@pytest.mark.parametrize("form", ["sparse y", "rows", "dense X", "threads"])
def test_the_same_bytes_from(form, notes, scores):
    X, Y = notes
    if form == "sparse y":
        again = Linear().fit(X[TRAIN], sparse.csr_array(Y[TRAIN] * 1)).predict_proba(X[TEST])
    elif form == "rows":
        rows = np.arange(len(Y))
        again = Linear().fit(X, Y[TRAIN], rows=rows[TRAIN]).predict_proba(X, rows=rows[TEST])
    elif form == "dense X":
        again = Linear().fit(X[TRAIN].toarray(), Y[TRAIN]).predict_proba(X[TEST].toarray())
    else:
        with parallel_config(backend="threading", n_jobs=3):
            again = Linear().fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST])
    assert_array_equal(again, scores, strict=True)


def test_a_rows_score_does_not_depend_on_its_block(notes):
    X, Y = notes
    model = Linear().fit(X[TRAIN], Y[TRAIN])
    assert_array_equal(model.predict_proba(X)[[3, 999]], model.predict_proba(X[[3, 999]]))
    assert model.predict_proba(X, rows=np.arange(0)).shape == (0, Y.shape[1])


def test_the_scale_of_the_features_does_not_matter(notes, scores):
    X, Y = notes
    scaled = Linear().fit(1024 * X[TRAIN], Y[TRAIN]).predict_proba(1024 * X[TEST])
    assert_allclose(scaled, scores, atol=1e-3)


def test_dense_features_may_be_off_centre_unevenly_scaled_or_constant():
    random = np.random.default_rng(0)
    Z = random.normal(size=(1000, 12))
    Y = Z @ random.normal(size=(12, 3)) + random.normal(size=(1000, 3)) > 2
    X = np.column_stack([(Z + 30) * np.geomspace(1e-3, 1e3, 12), np.full(1000, 0.1)])
    ours = Linear().fit(X[TRAIN], Y[TRAIN]).predict_proba(X[TEST])
    theirs = OneVsRestClassifier(LogisticRegression()).fit(Z[TRAIN], Y[TRAIN])
    theirs = theirs.predict_proba(Z[TEST])
    assert roc_auc_score(Y[TEST], ours) > roc_auc_score(Y[TEST], theirs) - 0.01
    assert np.abs(ours - theirs).mean() < 0.04


@pytest.mark.parametrize("documents", [1, 2, 3, 40])
@pytest.mark.parametrize("blank", [False, True])
def test_tiny_data_and_constant_labels(documents, blank):
    X, Y = make_notes(40, 60, 5)
    X = sparse.csr_array(X.shape, dtype=X.dtype) if blank else X
    Y[:, 0], Y[:, 3], Y[:2, 1] = False, True, (True, False)
    model = Linear().fit(X[:documents], Y[:documents])
    scores = model.predict_proba(X)
    assert ((scores > 0) & (scores < 1)).all()
    assert not np.ptp(scores[:, [0, 3]], axis=0).any()
    assert (scores[:, [0]] <= scores).all()
    assert (model.predict(X)[:, [0, 3]] == [False, True]).all()


def test_a_stored_model_gives_the_same_scores(notes, scores, tmp_path):
    X, Y = notes
    states = {"classifier": Linear().fit(X[TRAIN], Y[TRAIN]).save_state()}
    save_model(StoredModel([], TextSettings(), states, ""), tmp_path / "model.npz")
    model = Linear()
    model.load_state(load_model(tmp_path / "model.npz").states["classifier"])
    assert_array_equal(model.predict_proba(X[TEST]), scores, strict=True)


def test_fitting_holds_neither_labels_nor_weights_dense():
    documents, terms, labels = 4000, 4000, 2000
    X = sparse.random_array((documents, terms), density=0.001, rng=0, dtype=np.float32).tocsr()
    Y = sparse.random_array((documents, labels), density=0.001, rng=1).tocsr() > 0
    Linear().fit(X[:50], Y[:50])  # compiling takes memory too
    tracemalloc.start()
    Linear().fit(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < documents * labels  # bytes


def test_the_forecast_grows_with_documents_and_labels_but_no_faster():
    def cost(documents, labels):
        return Linear().cost(Workload(documents, 0, 1150, 560, 560, labels))

    small = cost(9000, 3000)
    for large in (cost(90_000, 3000), cost(9000, 30_000)):
        assert 5 < large.seconds / small.seconds <= 10
        assert 1 < large.megabytes / small.megabytes <= 10


@pytest.mark.parametrize(
    ("model", "y", "groups", "message"),
    [
        (Linear(C=0), np.eye(4), None, "C must be"),
        (Linear(tol=-1), np.eye(4), None, "tol must be"),
        (Linear(), 2 * sparse.eye_array(4).tocsr(), None, "only 0 and 1"),
        (Linear(), np.eye(4), [1, 2], "one entry for each training row"),
    ],
)
def test_bad_input_is_refused(model, y, groups, message):
    with pytest.raises(InputError, match=message):
        model.fit(np.eye(4), y, groups=groups)


def test_it_keeps_the_contract_of_a_model():
    icdbench.check_model("linear")
