from unittest.mock import patch

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from icdbench.datasets import texts

CHUNKS = st.lists(st.lists(st.text("aé \n\t\xa0", max_size=8), max_size=6), max_size=4)


def as_arrow(chunks):
    return [pa.array(chunk, pa.large_string()) for chunk in chunks], [t for c in chunks for t in c]


@given(CHUNKS, st.integers(1, 4))
def test_words_are_counted_as_python_splits_them(chunks, count):
    arrow, notes = as_arrow(chunks)
    assert texts.has_words(arrow, count).tolist() == [len(n.split()) >= count for n in notes]


@given(CHUNKS)
def test_repeats_share_key_and_text(chunks):
    arrow, notes = as_arrow(chunks)
    rows = np.arange(len(notes))
    pairs = [(row % 2, note) for row, note in enumerate(notes)]
    expected = [row for row, pair in enumerate(pairs) if pair in pairs[:row]]
    assert texts.repeats(arrow, rows, rows % 2).tolist() == expected


@given(CHUNKS, st.randoms(), st.integers(1, 20))
def test_moving_text_reorders_it_and_frees_the_source(chunks, random, stretch_bytes):
    arrow, notes = as_arrow(chunks)
    rows = np.array(random.sample(range(len(notes)), len(notes) * 3 // 4), dtype=int)
    with patch.object(texts, "MIN_STRETCH_BYTES", stretch_bytes):
        moved = texts.move(arrow, rows)
    moved.validate(full=True)
    assert moved.to_pylist() == [notes[row] for row in rows]
    assert arrow == []


def test_the_largest_word_count_that_can_be_set():
    arrow, _ = as_arrow([["é " * 999, "é " * 1000]])
    assert texts.has_words(arrow, 1000).tolist() == [False, True]
