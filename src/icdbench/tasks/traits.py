"""What an error analysis groups documents by. It is kept under private/."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from icdbench.datasets.note_set import NoteSet

_NOTES_AT_ONCE = 512


def describe_documents(note_sets: list[NoteSet]) -> dict[str, list[Any]]:
    """Each document's ``length`` in words, ``age``, ``sex`` and ``ethnicity``, in task order."""
    documents = pd.concat([each.documents for each in note_sets], ignore_index=True)
    lengths = np.concatenate([_document_lengths(each) for each in note_sets])
    return {
        "length": lengths.tolist(),
        "age": [None if pd.isna(age) else age for age in documents["age"].tolist()],
        "sex": documents["sex"].fillna("").tolist(),
        "ethnicity": documents["ethnicity"].fillna("").tolist(),
    }


def _document_lengths(data: NoteSet) -> np.ndarray:
    words = [
        count_words(chunk.slice(start, _NOTES_AT_ONCE))
        for chunk in data.text.chunks
        for start in range(0, len(chunk), _NOTES_AT_ONCE)
    ]
    document = data.notes["document"].to_numpy()
    labelled = document >= 0
    totals = np.bincount(document[labelled], np.concatenate(words)[labelled], len(data.documents))
    return totals.astype(int)


def count_words(notes: pa.Array) -> np.ndarray:
    """How many runs of characters between ASCII spaces and control characters each of `notes` has.

    It works on the bytes, which is many times as fast as a regular expression.
    """
    _, offset_bytes, text_bytes = notes.cast(pa.large_string()).buffers()
    offsets = np.frombuffer(offset_bytes, np.int64)[notes.offset : notes.offset + len(notes) + 1]
    in_word = np.frombuffer(text_bytes or b"", np.uint8)[offsets[0] : offsets[-1]] > ord(" ")
    offsets = offsets - offsets[0]
    begins = in_word.copy()
    begins[1:] &= ~in_word[:-1]
    firsts = offsets[offsets < len(in_word)]
    begins[firsts] = in_word[firsts]  # whatever the note before ended with
    return np.diff(np.searchsorted(np.flatnonzero(begins), offsets))
