import pickle

import numpy as np
import pyarrow as pa
import pytest
from scipy.special import logit
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from icdbench.classifiers.recommended import held_out
from icdbench.classifiers.recommended.model import Recommended
from icdbench.codes.groups import GROUPS
from icdbench.codes.labels import label_matrix
from icdbench.codes.settings import LabelSettings
from icdbench.datasets.note_set import load_cohort
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.errors import InputError

LABELS = ["I50", "J45", "M10"]
CONDITIONS = ["heart failure", "asthma", "gout"]
FILLER = ["Slept well.", "Walks daily.", "Eats little.", "Seen in clinic.", "Works nights."]
# The others need spans, full codes or more text, and are tested with those.
SWITCHES = ["characters", "pairs", "naive_bayes", "topic", "titles", "inferred", "cues", "sharing"]


def invented(n, seed=0):
    """Notes in which a condition is coded only where it is affirmed."""
    rng = np.random.default_rng(seed)
    forms = ["Treated for {}.", "No {}.", "Her mother has {}.", ""]
    form = rng.choice(4, (n, 3), p=[0.3, 0.2, 0.2, 0.3])
    texts = []
    for row in form:
        said = [forms[f].format(name) for f, name in zip(row, CONDITIONS, strict=True)]
        texts.append(" ".join(rng.permutation([*said, *rng.choice(FILLER, 3)])))
    return texts, form == 0


@pytest.fixture(scope="module")
def fitted():
    return Recommended(LABELS).fit(*invented(200))


def test_beats_balanced_logistic_regression_on_codiesp_and_is_calibrated(codiesp):
    cohort = load_cohort(codiesp, DataSettings(), CohortSettings(unit="note"))
    texts = np.array(cohort.text.to_pylist(), object)
    Y = label_matrix(
        cohort.codes, len(texts), list(GROUPS), LabelSettings(scheme="groups")
    ).toarray()
    groups = cohort.documents["group"].to_numpy()
    train, test = next(GroupKFold(3).split(Y, groups=groups))
    ours = Recommended(list(GROUPS)).fit(texts[train], Y[train], groups[train])
    peer = make_pipeline(
        TfidfVectorizer(min_df=2, sublinear_tf=True),
        OneVsRestClassifier(LogisticRegression(C=10, class_weight="balanced", solver="liblinear")),
    ).fit(texts[train], Y[train])

    def marks(model):
        scores, predicted = model.predict_proba(texts[test]), model.predict(texts[test])
        ranking = roc_auc_score(Y[test], scores), average_precision_score(Y[test], scores)
        return np.array([*ranking, f1_score(Y[test], predicted, average="macro")])

    assert (marks(ours) - marks(peer) > [0.07, 0.12, 0.12]).all()
    scores, truth = ours.predict_proba(texts[test]).ravel(), Y[test].ravel()
    band = (scores * 5).astype(int)
    for number in range(5):
        assert scores[band == number].mean() == pytest.approx(truth[band == number].mean(), abs=0.1)


def test_negated_and_family_mentions_score_low_where_they_are_not_coded(fitted):
    notes = ["Has asthma.", "Denies asthma.", "Family history of asthma."]
    affirmed, negated, family = fitted.predict_proba(notes)[:, 1]
    assert affirmed > 0.5 > max(negated, family)


def test_pitfall_negation_over_a_list(fitted):
    assert not fitted.predict(["No gout, heart failure or asthma."]).any()
    assert fitted.predict(["Gout, heart failure and asthma."]).all()


def test_titles_find_a_label_that_no_training_note_spells_out():
    texts, Y = invented(200)
    Y = np.column_stack([Y, np.arange(200) < 3])
    notes = ["Treated for cholera.", "Treated for something."]

    def gain(**switches):
        scores = Recommended([*LABELS, "A00"], **switches).fit(texts, Y).predict_proba(notes)
        return logit(scores[0, 3]) - logit(scores[1, 3])

    assert gain() > 0.5
    assert gain(titles=False) == pytest.approx(0)


def test_labels_without_titles_are_learned_from_the_notes():
    texts, Y = invented(200)
    model = Recommended(["cardiac", "lungs", "joints"]).fit(texts, Y)
    new, truth = invented(100, seed=1)
    assert f1_score(truth, model.predict(new), average="macro") > 0.95
    assert np.array_equal(model.predict_proba(new), Recommended().fit(texts, Y).predict_proba(new))


def test_random_labels_are_not_learned_through_the_inner_folds():
    # Each patient has two copies of one note, so folds that split patients would look perfect.
    rng = np.random.default_rng(0)
    notes = [" ".join(f"w{word}" for word in rng.integers(2000, size=20)) for _ in range(150)]
    Y = (rng.random((150, 4)) < 0.3).repeat(2, axis=0)
    texts = np.repeat(notes, 2).tolist()
    grouped = Recommended().fit(texts, Y, np.arange(300) // 2)
    assert roc_auc_score(Y, grouped.held_out_proba_) < 0.62
    assert roc_auc_score(Y, Recommended().fit(texts, Y).held_out_proba_) > 0.9


@pytest.mark.parametrize("switch", [*SWITCHES, "thresholds"])
def test_each_switch_changes_the_model(fitted, switch):
    other = Recommended(LABELS, **{switch: False}).fit(*invented(200))
    new, _ = invented(20, seed=1)
    margins = [model.predict_proba(new) - model.thresholds_ for model in (fitted, other)]
    assert not np.array_equal(*margins)


def test_pitfall_hidden_state(fitted):
    texts, Y = invented(200)
    new, _ = invented(20, seed=1)
    scores = fitted.predict_proba(new)
    assert np.array_equal(clone(fitted).fit(pa.array(texts), Y).predict_proba(new), scores)
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(new), scores)
    assert np.array_equal(Y, invented(200)[1])
    np.testing.assert_allclose(fitted.predict_proba(new[5:6]), scores[5:6], rtol=1e-4)


def test_explanation_adds_up_to_the_log_odds(fitted):
    # Of equal length, so that the same constant is left out of both.
    notes = ["Treated for Heart Failure. Walks.", "No heart failure. Her mother has gout."]
    explained = [dict(fitted.explain(note, 0)) for note in notes]
    totals = [sum(weights.values()) for weights in explained]
    log_odds = logit(fitted.predict_proba(notes)[:, 0])
    assert np.diff(totals) == pytest.approx(np.diff(log_odds), abs=1e-2)
    assert all(piece in note for note, w in zip(notes, explained, strict=True) for piece in w)
    assert "Heart Failure" in next(iter(explained[0]))


@pytest.mark.parametrize("n", [1, 2, 3, 7])
def test_tiny_training_sets(n):
    scores = Recommended(LABELS).fit(*invented(n), ["one patient"] * n).predict_proba(["gout", ""])
    assert ((scores > 0) & (scores < 1)).all()


def test_pitfall_label_absent_from_a_fold():
    texts, Y = invented(60)
    Y = np.column_stack([Y[:, 0], np.zeros(60), np.ones(60), np.arange(60) == 0])
    model = Recommended([*LABELS, "A00"]).fit(texts, Y)
    assert np.isfinite(model.predict_proba(texts)).all()
    assert model.predict(texts).sum(axis=0)[1:3].tolist() == [0, 60]


def test_empty_texts_get_the_base_rate():
    model = Recommended(["I50"]).fit(["", None, "the", " "] * 10, np.arange(40)[:, None] < 10)
    assert model.predict_proba(["", "sprained ankle"]) == pytest.approx(0.25, abs=0.05)
    assert model.predict_proba([]).shape == (0, 1)
    assert model.explain("", 0) == []


def test_a_large_training_set_holds_out_only_what_the_second_stage_needs(monkeypatch):
    monkeypatch.setattr(held_out, "ENOUGH_DOCUMENTS", 50)
    model = Recommended(LABELS).fit(*invented(200))
    new, truth = invented(100, seed=1)
    assert np.isfinite(model.held_out_proba_[:, 0]).sum() == 80
    assert f1_score(truth, model.predict(new), average="macro") > 0.95


@pytest.mark.parametrize(
    ("labels", "Y", "groups", "message"),
    [
        (None, [0, 1], None, "matrix of 0 and 1"),
        (None, [[0], [2]], None, "matrix of 0 and 1"),
        (None, [[0]], None, "row per text"),
        (LABELS, [[0], [1]], None, "one name"),
        (None, [[0], [1]], [1], "one group"),
    ],
)
def test_bad_input(labels, Y, groups, message):
    with pytest.raises(InputError, match=message):
        Recommended(labels).fit(["a", "b"], Y, groups)
