import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.peers.similarity import jellyfish_matrix, jellyfish_pairs, jellyfish_score
from icdbench.errors import InputError
from icdbench.similarity import jaro, jaro_matrix, monge_elkan, monge_elkan_pairs
from icdbench.text.tokenise import tokenise

# Combining marks, CRLF, a joined emoji, flags, Hangul jamo and a Devanagari conjunct.
CLUSTERING = "ae\u0301\u0308é\r\n👩\u200d🔬🇪🇸\u1100\u1161क\u094d"
tokens = st.one_of(
    st.text("abcd", max_size=9),
    st.text("abc", min_size=60, max_size=70),
    st.text("abcdefgh", min_size=120, max_size=140),
    st.text("ab\r\n", max_size=5),
    st.text(CLUSTERING, max_size=8),
    st.text(max_size=12),
)
notes = st.lists(tokens, max_size=8)


def assert_same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("martha", "marhta", 0.944444),
        ("dixon", "dicksonx", 0.766667),
        ("dwayne", "duane", 0.822222),
        ("ab", "ba", 0),
        ("abcxyz", "bcaxyz", 0.944444),
        ("cafe\u0301", "cafe", 0.833333),
        ("", "", 0),
    ],
)
def test_known_values(a, b, expected):
    scores = [jaro(a, b), jaro_matrix([a], [b])[0, 0], monge_elkan([a], [b])]
    assert scores == pytest.approx([expected] * 3, abs=1e-6)


@settings(max_examples=200)
@given(notes, notes)
def test_kernels_equal_jellyfish(a, b):
    assert_same(jaro_matrix(a, b), jellyfish_matrix(a, b).reshape(len(a), len(b)))
    assert_same(monge_elkan(a, b), jellyfish_score(a, b))


@pytest.mark.parametrize("alphabet", ["ab", "abcdef", "".join(map(chr, range(0x4E00, 0x4E90)))])
def test_many_near_ties_and_more_symbols_than_signature_bits(alphabet):
    random = np.random.default_rng(0)
    documents = [
        ["".join(random.choice(list(alphabet), size)) for size in random.integers(0, 30, n)]
        for n in (0, 1, 63, 64, 65, 150)
    ]
    pairs = random.permutation([(a, b) for a in range(6) for b in range(6)])
    assert_same(monge_elkan_pairs(documents, pairs), jellyfish_pairs(documents, pairs))


@pytest.mark.parametrize("folder", ["text_files", "text_files_en"])
def test_real_cases(codiesp, folder):
    paths = sorted(codiesp.glob(f"*/dev/{folder}/*.txt"))[:8]
    documents = [re.findall(r"\S+", path.read_text("utf-8")) for path in paths]
    pairs = np.random.default_rng(0).integers(8, size=(12, 2))
    assert_same(monge_elkan_pairs(documents, pairs), jellyfish_pairs(documents, pairs))


def test_a_corpus_is_scored_on_unstemmed_words():
    corpus = tokenise(["unused", "Coughing at night", "coughs nightly"]).take([1, 2])
    expected = jellyfish_score(["coughing", "night"], ["coughs", "nightly"])
    assert_same(monge_elkan_pairs(corpus, [[0, 1]]), [expected])


def test_pairs_are_positions_even_in_a_pandas_column():
    column = pd.Series([["pain"], ["pain", "xyz"]], index=[1, 0])
    assert monge_elkan_pairs(column, [[0, 1], [1, 0]]).tolist() == [1, 0.5]


def test_no_pairs():
    assert monge_elkan_pairs([], []).shape == (0,)


@pytest.mark.parametrize("pairs", [[[0, 2]], [[-1, 0]], [0, 1], [[0, 1, 1]], [[0.0, 1.0]]])
def test_bad_pairs_are_refused(pairs):
    with pytest.raises(InputError, match="pairs must"):
        monge_elkan_pairs([["a"], ["b"]], pairs)


@pytest.mark.parametrize("bad", ["chest pain", [1], [["a"]], None], ids=repr)
def test_what_is_not_tokens_is_refused(bad):
    with pytest.raises(InputError, match="list of tokens"):
        monge_elkan(bad, ["pain"])
