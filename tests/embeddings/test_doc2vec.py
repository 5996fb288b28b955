import numpy as np
import pytest
from gensim.models import doc2vec

from icdbench.embeddings.doc2vec import Doc2Vec
from icdbench.embeddings.gensim_input import MAX_TOKENS
from icdbench.text.tokenise import tokenise


@pytest.fixture(scope="module")
def long_text():
    """Words so rare that gensim's down-sampling keeps them all, beyond its limit."""
    return " ".join(f"w{n % 4000}" for n in range(MAX_TOKENS + 2000))


def test_equals_gensim_on_short_documents(texts, monkeypatch):
    terms = tokenise(texts).term_lists()
    tagged = [doc2vec.TaggedDocument(words, [row]) for row, words in enumerate(terms)]
    model = doc2vec.Doc2Vec(tagged, vector_size=16, epochs=5, min_count=1, workers=1, seed=3)
    ours = Doc2Vec(size=16, epochs=5, min_df=1, random_state=3)
    assert np.array_equal(ours.fit_transform(texts), model.dv.vectors)

    monkeypatch.setattr(
        doc2vec, "pseudorandom_weak_vector", lambda size, **_: np.zeros(size, np.float32)
    )
    model.random.seed(3)
    np.testing.assert_allclose(ours.transform(texts[:1])[0], model.infer_vector(terms[0]), 1e-4)


def test_a_late_word_changes_the_trained_vector(long_text):
    def trained(last, other):
        # Swapping the two keeps every count, and the first document fixes the words' order.
        documents = ["renal cardiac", f"{long_text} {last}", other]
        return Doc2Vec(size=8, epochs=1, min_df=1).fit_transform(documents)[1]

    assert not np.array_equal(trained("renal", "cardiac"), trained("cardiac", "renal"))


def test_a_late_word_changes_the_inferred_vector(long_text):
    model = Doc2Vec(size=8, epochs=2, min_df=1).fit([long_text, "renal cardiac"])
    renal, cardiac = model.transform([f"{long_text} renal", f"{long_text} cardiac"])
    assert not np.array_equal(renal, cardiac)


def test_empty_training_documents_keep_their_rows(texts):
    vectors = Doc2Vec(size=8, epochs=1, min_df=2).fit_transform(["", *texts[:5], "aardvark"])
    assert vectors.any(axis=1).tolist() == [False, *[True] * 5, False]
