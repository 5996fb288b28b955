import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.matutils import Sparse2Corpus
from gensim.models import CoherenceModel, HdpModel, LdaModel

from icdbench.embeddings import topics
from icdbench.embeddings.coherence import coherence
from icdbench.embeddings.topics import WEIGHTINGS, Hdp, Lda
from icdbench.errors import InputError
from icdbench.text.tokenise import tokenise


def gensim_input(weighting, texts):
    vectoriser = WEIGHTINGS[weighting](min_df=2)
    matrix = vectoriser.fit_transform(texts).astype(float)
    return list(Sparse2Corpus(matrix, documents_columns=False)), dict(enumerate(vectoriser.terms_))


def gensim_coherence(corpus, topic_terms):
    texts = list(corpus.term_lists())
    model = CoherenceModel(
        topics=topic_terms, texts=texts, dictionary=Dictionary(texts), processes=1
    )
    return model.get_coherence()


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_hdp_equals_gensim_with_every_column(weighting, texts):
    bags, terms = gensim_input(weighting, texts[:15])
    expected = HdpModel(bags, terms, random_state=5).inference(bags)
    shares = Hdp(weighting, min_df=2, random_state=5).fit_transform(texts[:15])
    assert shares.shape == (15, 150)
    np.testing.assert_allclose(shares, expected / expected.sum(axis=1, keepdims=True), atol=1e-6)


def test_lda_and_its_coherence_equal_gensim(texts):
    bags, terms = gensim_input("counts", texts)
    model = LdaModel(bags, 3, terms, passes=4, eval_every=None, random_state=5)
    ours = Lda(topics=3, passes=4, min_df=2, random_state=5).fit(texts)
    assert np.array_equal(ours.components_, model.get_topics())
    expected = [[share for _, share in model.get_document_topics(bag, 0)] for bag in bags]
    np.testing.assert_allclose(ours.transform(texts), expected, atol=0.01)
    best = [[term for term, _ in model.show_topic(topic, 20)] for topic in range(3)]
    assert ours.describe()["coherence"] == pytest.approx(gensim_coherence(tokenise(texts), best))


def test_coherence_equals_gensim_on_long_and_empty_documents(texts):
    corpus = tokenise([" ".join(texts[:8]), "", "aardvark", *texts[8:20]])
    rng = np.random.default_rng(0)
    chosen = np.array([rng.choice(len(corpus.terms), 20, replace=False) for _ in range(5)])
    expected = gensim_coherence(corpus, np.array(corpus.terms)[chosen].tolist())
    assert coherence(corpus, chosen) == pytest.approx(expected, abs=1e-9)


def test_pitfall_coherence_of_an_absent_word_is_none():
    corpus = tokenise(["renal colic", "renal cyst", "cardiac"]).take([0, 1])
    assert coherence(corpus, np.array([[0, 1, 2]])) is None


def test_pitfall_undefined_coherence_is_never_chosen(texts, monkeypatch):
    scores = {2: None, 3: 0.2, 4: 0.6, 5: 0.4, 6: None}
    monkeypatch.setattr(topics, "coherence", lambda corpus, top: scores[len(top)])
    lda = Lda("coherence", candidates=list(scores), passes=1, min_df=2).fit(texts)
    assert lda.describe() == {"topics": 4, "coherence": 0.6, "coherence_by_topics": scores}
    assert lda.transform(texts[:1]).shape == (1, 4)
    with pytest.raises(InputError, match="undefined"):
        Lda("coherence", candidates=[2, 6], passes=1, min_df=2).fit(texts)


def test_top_terms_are_those_of_the_commonest_topic(texts):
    lda = Lda(topics=2, min_df=2).fit(texts[::3] + texts[1:12:3])
    top = lda.top_terms(n_topics=1, n_terms=5)
    assert np.shape(top["weights"]) == (1, 5)
    assert set(top["terms"]) <= set(tokenise(texts[::3]).terms) - set(tokenise(texts[1::3]).terms)
    assert len(lda.top_terms()["topics"]) == 2


def test_unknown_weighting_gets_a_suggestion(texts):
    with pytest.raises(InputError, match="Did you mean 'counts'"):
        Hdp("count").fit(texts)
