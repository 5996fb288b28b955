"""What our wrappers cost over gensim called directly. A ratio above 0.91 is under 10% overhead."""

import numpy as np
import pytest

from benchmarks.peers import gensim_models
from icdbench.embeddings.coherence import TOP_TERMS, coherence
from icdbench.embeddings.doc2vec import Doc2Vec
from icdbench.embeddings.topics import Hdp, Lda
from icdbench.text.tokenise import tokenise

MIN_DF, SEED = 10, 1


@pytest.fixture(scope="module")
def corpus(background_cases, short):
    return tokenise(background_cases[: 60 if short else 400])


@pytest.fixture(scope="module")
def documents(corpus):
    return list(corpus.term_lists())


def cosines(first, second):
    norms = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return (first * second).sum(axis=1) / norms


def test_doc2vec(versus, corpus, documents):
    versus(
        "Doc2Vec 500, training",
        ours=lambda: Doc2Vec(500, 25, MIN_DF, SEED).fit_transform(corpus),
        peers={"gensim": lambda: gensim_models.doc2vec(documents, 500, 25, MIN_DF, SEED)},
        check=lambda ours, model: np.array_equal(ours, model.dv.vectors),
    )


def test_doc2vec_inference(versus, corpus, documents):
    embedding = Doc2Vec(200, 40, MIN_DF, SEED).fit(corpus)
    model = gensim_models.doc2vec(documents, 200, 40, MIN_DF, SEED)
    versus(
        "Doc2Vec 200, inference",
        ours=lambda: embedding.transform(corpus),
        peers={"gensim": lambda: gensim_models.doc2vec_inference(model, documents)},
        # gensim's own inference differs from call to call.
        check=lambda ours, theirs: np.median(cosines(ours, theirs)) > 0.9,
    )


def test_lda(versus, corpus, documents):
    """Our side also measures coherence; gensim's does not."""

    def ours():
        lda = Lda(100, passes=10, min_df=MIN_DF, random_state=SEED)
        shares = lda.fit_transform(corpus)
        return lda.components_, shares

    def agree(ours, theirs):
        np.testing.assert_array_equal(ours[0], theirs[0])
        assert np.median(cosines(ours[1], theirs[1])) > 0.99

    peer = {"gensim": lambda: gensim_models.lda(documents, 100, 10, MIN_DF, SEED)}
    versus("LDA, 100 topics", ours=ours, peers=peer, check=agree)


def test_hdp(versus, corpus, documents):
    versus(
        "HDP",
        ours=lambda: Hdp(min_df=MIN_DF, random_state=SEED).fit_transform(corpus),
        peers={"gensim": lambda: gensim_models.hdp(documents, MIN_DF, SEED)},
        check=lambda ours, theirs: np.allclose(ours, theirs, atol=1e-6),
    )


def test_coherence(versus, corpus, documents):
    lda = Lda(100, passes=1, min_df=MIN_DF, random_state=SEED).fit(corpus)
    topics = np.array(lda.vectoriser_.terms_)[np.argsort(-lda.components_)[:, :TOP_TERMS]]
    versus(
        "C_v coherence, 100 topics",
        ours=lambda: coherence(corpus, np.searchsorted(corpus.terms, topics)),
        peers={"gensim": lambda: gensim_models.coherence(documents, topics.tolist())},
        check=lambda ours, theirs: abs(ours - theirs) < 1e-9,
    )
