import pickle

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from icdbench.errors import InputError
from icdbench.text.tokenise import tokenise

NOTES = ["coughing coughs fever", "", "rash", "fever feet foot", "pain"]


@pytest.fixture
def corpus():
    return tokenise(NOTES)


def test_counts_equal_count_vectorizer():
    random = np.random.default_rng(0)
    notes = [" ".join(map(str, random.zipf(1.1, size))) for size in random.integers(0, 900, 80)]
    corpus = tokenise([*notes, *NOTES]).take(random.integers(85, size=120))
    assert len(corpus.terms) > 2 * 4096  # so both levels of the bit set are in play
    counts = corpus.counts()
    peer = CountVectorizer(analyzer=list, vocabulary=corpus.terms).transform(corpus.term_lists())
    for part in ("indptr", "indices", "data"):
        assert np.array_equal(getattr(counts, part), getattr(peer, part))
    assert (counts.dtype, counts.indices.dtype) == (np.float32, np.int32)


@pytest.mark.parametrize("notes", [[], [""], ["the", "..."]])
def test_nothing_to_count(notes):
    assert tokenise(notes).counts().shape == (len(notes), 0)


@pytest.mark.parametrize("rows", [[2, 3], slice(2, 4), np.array([0, 0, 1, 1, 0], bool)])
def test_take_shares_the_tokens(corpus, rows):
    taken = corpus.take(rows)
    assert list(taken.word_lists()) == [["rash"], ["fever", "feet", "foot"]]
    assert taken.ids is corpus.ids


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3), st.booleans())))
def test_join_equals_joining_the_texts(choices):
    choices.sort(key=lambda choice: choice[1])
    document = [number if kept else -1 for _, number, kept in choices]
    joined = tokenise(NOTES).take([row for row, _, _ in choices]).join(document, 5)
    texts = [
        " ".join(NOTES[row] for row, number, kept in choices if kept and number == wanted)
        for wanted in range(5)
    ]
    assert list(joined.word_lists()) == [text.split() for text in texts]


def test_joining_every_note_copies_no_tokens(corpus):
    assert np.shares_memory(corpus.join([0, 0, 1, 1, 1], 2).ids, corpus.ids)


@pytest.mark.parametrize(
    ("document", "message"),
    [([0, 1, 0, 1, 1], "out of order"), ([0, 0], "each of the 5"), ([0, 0, 0, 1, 2], "below")],
)
def test_join_refuses_bad_documents(corpus, document, message):
    with pytest.raises(InputError, match=message):
        corpus.join(document, 2)


def test_token_lists_restart(corpus):
    lists = corpus.term_lists()
    expected = [["cough", "cough", "fever"], [], ["rash"], ["fever", "foot", "foot"], ["pain"]]
    assert list(lists) == list(lists) == expected
    assert len(lists) == 5


def test_a_pickled_selection_leaves_other_tokens_behind():
    corpus = tokenise(["rash", "fever " * 10_000, "niño pain"])
    pickled = pickle.dumps(corpus.take([2, 0]))
    assert len(pickled) < 1000
    assert list(pickle.loads(pickled).word_lists()) == [["niño", "pain"], ["rash"]]


def test_works_memory_mapped(corpus, tmp_path):
    joblib.dump(corpus, tmp_path / "corpus")
    mapped = joblib.load(tmp_path / "corpus", mmap_mode="r")
    assert isinstance(mapped.ids, np.memmap)
    assert (mapped.words, mapped.terms) == (corpus.words, corpus.terms)
    assert (mapped.counts() != corpus.counts()).nnz == 0
    assert mapped.join([0, -1, -1, -1, 0], 1).lengths.tolist() == [4]
