import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from icdbench.tasks.traits import count_words


@given(st.lists(st.text("aé心. \n\t\r", max_size=8), max_size=6), st.integers(0, 2))
def test_words_are_counted_as_split_finds_them(notes, skipped):
    array = pa.array(["x"] * skipped + notes, pa.large_string()).slice(skipped)
    assert count_words(array).tolist() == [len(note.split()) for note in notes]
