import numpy as np
import pytest
from gensim.models import Word2Vec
from sklearn.base import clone

from icdbench.embeddings.vector_file import WordVectors
from icdbench.embeddings.word2vec import MeanWordVectors, train_vectors
from icdbench.errors import InputError
from icdbench.text.tokenise import tokenise

VECTORS = WordVectors(["coronary", "stents", "unused"], np.float32([[4, 0], [0, 2], [9, 9]]))


def test_means_are_of_unstemmed_known_words():
    texts = ["Coronary stents, the stent.", "coronary"]
    embedding = MeanWordVectors(vectors=VECTORS).fit(texts)
    assert embedding.transform(texts).tolist() == [[2, 1], [4, 0]]
    assert embedding.describe() == {"coverage": {"words": 2 / 3, "tokens": 3 / 4}}


def test_parts_are_joined_in_order():
    texts = ["coronary stents xx yy stents stents", "coronary"]
    vectors = MeanWordVectors(3, VECTORS).fit_transform(texts)
    assert vectors.tolist() == [[2, 1, 0, 0, 0, 2], [0, 0, 0, 0, 4, 0]]


def test_clones_share_the_vectors():
    assert clone(MeanWordVectors(vectors=VECTORS)).vectors is VECTORS


def test_vectors_that_cover_nothing_are_refused():
    with pytest.raises(InputError, match="No word"):
        MeanWordVectors(vectors=VECTORS).fit(["dolor torácico"])


def test_trained_vectors_equal_gensims(texts):
    corpus = tokenise([*texts, "aardvark"])
    expected = Word2Vec(
        list(corpus.word_lists())[:-1], vector_size=8, sg=1, min_count=2, workers=1, seed=4
    ).wv
    trained = train_vectors(corpus, size=8, seed=4)
    assert trained.words == expected.index_to_key
    assert np.array_equal(trained.vectors, expected.vectors)
