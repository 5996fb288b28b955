import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score

from icdbench.classifiers.recommended import blend, boosting, decisions
from icdbench.classifiers.recommended.held_out import Pairs
from icdbench.classifiers.recommended.mentions import find_mentions
from icdbench.codes.hierarchy import standing_conflicts
from icdbench.text.cuts import CueRules
from icdbench.text.phrases import read_phrases


def pairs_of(features, truth, weight):
    nothing = np.zeros(len(truth), int)
    return Pairs(nothing, nothing, features, truth, weight)


def test_the_blend_reaches_the_optimum_that_scipy_finds():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3)).astype(np.float32)
    y, weight = rng.random(300) < expit(X @ [0.0, 2, -1]), rng.integers(1, 4, 300)
    expected = np.array([0, 1, 0.5, 0])
    penalty = np.append(5 * (X.var(axis=0) + 0.1), 0.1)

    def loss(slopes):
        p = expit(X @ slopes[:3] + slopes[3])
        return -weight @ np.log(np.where(y, p, 1 - p)) + penalty @ (slopes - expected) ** 2 / 2

    found = blend.fit_blend(pairs_of(X, y, weight), expected)
    np.testing.assert_allclose(found, minimize(loss, np.zeros(4)).x, atol=2e-3)


def test_trees_as_arrays_give_scikit_learns_log_odds():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(1500, 4)), rng.integers(3, size=1500)]).astype("f4")
    y = rng.random(1500) < expit(X[:, 0] * X[:, 4] - X[:, 1] ** 2)
    fitted = HistGradientBoostingClassifier(**boosting.SETTINGS | {"max_iter": 20}).fit(X, y)
    found = boosting.Trees.of(fitted).log_odds(X)
    np.testing.assert_allclose(found, fitted.decision_function(X), atol=1e-9)


def test_threshold_is_as_good_as_a_search_with_the_answers():
    rng = np.random.default_rng(0)
    p = rng.beta(0.3, 3, 20_000)
    y = rng.random(len(p)) < p
    searched = max(f1_score(y, p >= threshold) for threshold in np.arange(0.05, 0.6, 0.02))
    pairs = pairs_of(None, y, np.ones(len(p)))
    threshold = decisions.f1_thresholds(pairs, p, np.array([y.sum()]), per_label=False)
    assert f1_score(y, p >= threshold) > searched - 0.005


CODES = ["E11.9", "E11.622", "C64.9", "C64.1", "F17.210", "Z87.891", "N18.9", "N28.9"]


def coherent(scores, training):
    scores = np.array([scores])
    conflicts = standing_conflicts(CODES, sparse.csr_array(np.array(training, bool)))
    kept = decisions.without_conflicts(scores > 0.5, scores, conflicts)[0]
    return [code for code, is_kept in zip(CODES, kept, strict=True) if is_kept]


def test_of_two_codes_that_do_not_go_together_one_is_predicted():
    scores = [0.6, 0.9, 0.7, 0.8, 0.6, 0.9, 0.9, 0]
    assert coherent(scores, np.eye(8)) == ["E11.622", "C64.1", "Z87.891", "N18.9"]


@pytest.mark.parametrize(("times", "expected"), [(1, ["N18.9"]), (9, ["N18.9", "N28.9"])])
def test_only_a_one_sided_excludes1_note_yields_to_coders_who_often_break_it(times, expected):
    training = [*np.eye(8), *[[0, 0, 0, 0, 1, 1, 1, 1]] * times]
    assert coherent([0, 0, 0, 0, 0.6, 0.9, 0.9, 0.6], training) == ["Z87.891", *expected]


def test_pairs_are_scikit_learns_bigrams_within_a_phrase():
    texts = ["red arm, red leg red arm", "", "leg", "arm red leg. Leg red"]
    phrases = read_phrases(texts, CueRules(cues=False))
    mentions = find_mentions(phrases, characters=False, pairs=True, cues=False)
    terms, bigrams = phrases.corpus.terms, CountVectorizer(ngram_range=(2, 2)).build_analyzer()
    for text, row in zip(texts, mentions.present, strict=True):
        pairs = mentions.terms[:, row.indices[row.indices >= len(terms)]].T
        expected = {pair for part in text.replace(".", ",").split(",") for pair in bigrams(part)}
        assert {f"{terms[first]} {terms[last]}" for first, last in pairs} == expected
