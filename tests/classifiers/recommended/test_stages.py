import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score

from icdbench.classifiers.recommended import blend, ridge
from icdbench.classifiers.recommended.mentions import find_mentions
from icdbench.wordings.phrases import (
    AFFIRMED,
    FAMILY,
    NEGATED,
    RULES_VERSION,
    CueRules,
    read_phrases,
)
from icdbench.classifiers.recommended.titles import title_index


@pytest.mark.parametrize("naive_bayes", [False, True])
def test_ridge_is_scikit_learns_on_scaled_features(monkeypatch, naive_bayes):
    monkeypatch.setattr(ridge, "_TOLERANCE", 1e-5)
    rng = np.random.default_rng(0)
    X, Y = rng.random((80, 30)) < 0.2, rng.random((80, 40)) < 0.3
    present, features = sparse.csr_matrix(X, dtype=np.float32), sparse.eye(30, dtype=np.float32)
    prior = sparse.csc_matrix((30, 40), dtype=np.float32) if naive_bayes else None
    weights, intercepts = ridge.fit_ridge(present, features.tocsr(), Y, prior)
    for label, y in enumerate(Y.T):
        rate = y.mean()
        odds = (X[y].sum(axis=0) + 4 * rate) / (X[~y].sum(axis=0) + 4 * (1 - rate))
        scaled = X * (np.log(odds * (1 - rate) / rate) if naive_bayes else 1.0)
        alpha = 1.5 * (scaled**2).sum(axis=1).mean()
        expected = Ridge(alpha).fit(scaled, (y - rate) / y.std()).predict(scaled)
        np.testing.assert_allclose(X @ weights[:, label] + intercepts[label], expected, atol=1e-3)


def test_newton_reaches_the_optimum_that_scipy_finds():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(4, 100, 3))
    y = rng.random((4, 100)) < expit(design @ [0.0, 2, -1])
    prior, penalty = np.array([0, 1, 0.5]), np.array([0.1, 10, 10])

    def loss(flat):
        shared, own = flat[:3], flat[3:].reshape(4, 3)
        p = expit(np.einsum("ldk,lk->ld", design, shared + own))
        penalties = (penalty * own**2).sum() + ((shared - prior) ** 2).sum()
        return -np.log(np.where(y, p, 1 - p)).sum() + penalties / 2

    best = minimize(loss, np.zeros(15)).x
    expected = best[:3] + best[3:].reshape(4, 3)
    np.testing.assert_allclose(blend._newton(design, y, prior, penalty), expected, atol=1e-3)


def test_threshold_is_as_good_as_a_search_with_the_answers():
    rng = np.random.default_rng(0)
    p = rng.beta(0.3, 3, 20_000)
    y = rng.random(len(p)) < p
    searched = max(f1_score(y, p >= threshold) for threshold in np.arange(0.05, 0.6, 0.02))
    assert f1_score(y, p >= blend.f1_thresholds(p[:, None])) > searched - 0.005


def test_pairs_are_scikit_learns_bigrams_within_a_phrase():
    texts = ["red arm, red leg red arm", "", "leg", "arm red leg. Leg red"]
    phrases = read_phrases(texts, CueRules.of(RULES_VERSION, cues=False))
    mentions = find_mentions(phrases, characters=False, pairs=True, cues=False)
    terms, bigrams = phrases.corpus.terms, CountVectorizer(ngram_range=(2, 2)).build_analyzer()
    for text, row in zip(texts, mentions.present, strict=True):
        pairs = mentions.terms[:, row.indices[row.indices >= len(terms)]].T
        expected = {pair for part in text.replace(".", ",").split(",") for pair in bigrams(part)}
        assert {f"{terms[first]} {terms[last]}" for first, last in pairs} == expected


def matches(*texts):
    return title_index(("I50",)).best_matches(
        read_phrases(texts, CueRules.of(RULES_VERSION, cues=True)), 1
    )[..., 0]


def test_a_title_matches_under_the_status_of_its_phrase():
    found = matches("Heart failure.", "No heart failure.", "Her father had heart failure.")
    assert found.argmax(axis=1).tolist() == [AFFIRMED, NEGATED, FAMILY]
    assert np.count_nonzero(found) == 3
    assert len(set(found.max(axis=1))) == 1


def test_words_of_a_title_add_up_only_when_they_are_near():
    together, reordered, late, repeated, other_phrase, distant = matches(
        "heart failure",
        "failure of the heart",
        "word " * 11 + "heart failure",
        "heart heart heart",
        "heart, failure",
        "heart " + "word " * 30 + "failure",
    )[:, AFFIRMED]
    assert together == pytest.approx(reordered) == pytest.approx(late)
    assert 0 < repeated <= other_phrase == distant < together < 1
