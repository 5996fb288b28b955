"""What holds for every embedding that reads tokens."""

import logging
import os
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pytest
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from icdbench.embeddings.counts import BagOfWords, SaturatedTfIdf, TermWeighting, TfIdf
from icdbench.embeddings.doc2vec import Doc2Vec
from icdbench.embeddings.topics import Hdp, Lda
from icdbench.embeddings.word2vec import MeanWordVectors
from icdbench.errors import InputError
from icdbench.text.tokenise import tokenise

EMBEDDINGS = [
    BagOfWords(),
    TfIdf(),
    SaturatedTfIdf(),
    TermWeighting(min_df=2),
    Doc2Vec(size=16, epochs=40, min_df=2),
    Hdp(truncation=8, min_df=2),
    Hdp("term-weighting", truncation=8, min_df=2),
    Lda(topics=4, passes=3, min_df=2),
    MeanWordVectors(parts=3, size=16, epochs=20),
]
every_embedding = pytest.mark.parametrize("embedding", EMBEDDINGS, ids=repr)


def dense(matrix):
    return matrix.toarray() if issparse(matrix) else matrix


@pytest.fixture(scope="module", params=EMBEDDINGS, ids=repr)
def fitted(request, texts):
    return clone(request.param).fit(texts)


# One online pass over 30 documents barely moves HDP from its random start.
@pytest.mark.parametrize("embedding", [e for e in EMBEDDINGS if not isinstance(e, Hdp)], ids=repr)
def test_separates_themes_in_a_pipeline(embedding, texts, themes):
    pipeline = clone(make_pipeline(embedding, KNeighborsClassifier(3, metric="cosine")))
    assert pipeline.fit(texts[:30], themes[:30]).score(texts[30:], themes[30:]) > 0.85


def test_pitfall_hidden_state(fitted, texts):
    before, global_state = joblib.hash(fitted), joblib.hash(np.random.get_state())  # noqa: NPY002
    batch = dense(fitted.transform(texts[:6]))
    assert batch.dtype == np.float32
    assert batch.any(axis=1).all()
    assert np.array_equal(dense(fitted.transform(texts[:6])), batch)
    assert np.array_equal(dense(fitted.transform(["new words", texts[4]]))[1], batch[4])
    assert joblib.hash(fitted) == before
    assert joblib.hash(np.random.get_state()) == global_state  # noqa: NPY002


def test_fit_ignores_other_rows_of_the_corpus(fitted, texts):
    corpus = tokenise(["aardvark zebra breath renal cardiac"] * 3 + texts)
    ids = corpus.ids.copy()
    other = clone(fitted).fit(corpus.take(slice(3, None)))
    assert joblib.hash(other) == joblib.hash(fitted)
    assert np.array_equal(corpus.ids, ids)


def test_documents_without_known_words_are_zero(fitted):
    assert not dense(fitted.transform(["", "the and of", "aardvark zebra"])).any()
    assert fitted.transform([]).shape == (0, fitted.transform([""]).shape[1])


def test_survives_pickling_and_memory_mapping(fitted, texts, tmp_path):
    joblib.dump((fitted, tokenise(texts[:3])), tmp_path / "model")
    loaded, corpus = joblib.load(tmp_path / "model", mmap_mode="r")
    assert np.array_equal(dense(loaded.transform(corpus)), dense(fitted.transform(texts[:3])))


@every_embedding
@pytest.mark.parametrize("empty", [[], ["", "the of and"]])
def test_empty_vocabulary_is_explained(embedding, empty):
    with pytest.raises(InputError, match="vocabulary is empty"):
        clone(embedding).fit(empty)


@every_embedding
def test_transform_needs_fit(embedding):
    with pytest.raises(NotFittedError):
        embedding.transform(["renal"])


@every_embedding
def test_logs_nothing(embedding, texts, caplog):
    with caplog.at_level(logging.DEBUG, logger="gensim"):
        clone(embedding).fit_transform([*texts[:10], ""])
        assert logging.getLogger("gensim").level == logging.DEBUG
    assert not caplog.records


@pytest.mark.parametrize(
    "embedding",
    [
        TfIdf(min_df=0.5),
        Doc2Vec(size=0),
        Hdp(truncation=0),
        Lda(topics="best"),
        Lda(topics="coherence", candidates=[0]),
        MeanWordVectors(parts=-1),
    ],
    ids=repr,
)
def test_bad_settings_are_refused(embedding, texts):
    with pytest.raises(InputError, match="whole number"):
        embedding.fit(texts)


def test_same_bytes_whatever_the_hash_seed(texts):
    script = (
        "import joblib, pickle, sys; embeddings, texts = pickle.load(sys.stdin.buffer);"
        "print([joblib.hash((e.fit_transform(texts), e.transform(texts))) for e in embeddings])"
    )
    outputs = {
        subprocess.run(
            [sys.executable, "-c", script],
            input=pickle.dumps((EMBEDDINGS, texts[:12])),
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
