import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from icdbench.datasets import texts

CHUNKS = st.lists(st.lists(st.text("aé \n\t", max_size=8), max_size=6), max_size=4)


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


def test_moving_text_reorders_it_without_a_second_copy():
    notes = [f"{n:05}" * 400 for n in range(30_000)]
    rows = np.random.default_rng(0).permutation(len(notes))[100:]
    usual, watched = pa.default_memory_pool(), pa.proxy_memory_pool(pa.default_memory_pool())
    pa.set_memory_pool(watched)
    try:
        chunks, _ = as_arrow([notes[start : start + 1000] for start in range(0, len(notes), 1000)])
        moved = texts.move(chunks, rows).to_pylist()
    finally:
        pa.set_memory_pool(usual)
    assert moved == [notes[row] for row in rows]
    assert 60e6 < watched.max_memory() < 1.25 * 60e6
