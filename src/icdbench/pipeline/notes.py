"""The notes of the data and of the transfer set, in the form that a method asks for."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets.note_set import NoteSet
from icdbench.text.corpus import Corpus
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise

BETWEEN_NOTES = "\n\n"


class Notes:
    """All notes in one numbering.

    Parameters
    ----------
    note_sets : list of NoteSet
    keep : ndarray of bool, optional
        An aggregation's choice of notes.
    tokens : Corpus, optional
        Of each note. If given, notes and documents are handed out as tokens, or else as text.

    Attributes
    ----------
    document : ndarray of int
        Each note's document, or -1.
    """

    def __init__(
        self, note_sets: list[NoteSet], keep: np.ndarray | None = None, tokens: Corpus | None = None
    ) -> None:
        chunks, numbers = [], []
        self.documents, self.tokens = 0, tokens
        for note_set in note_sets:
            chunks += [chunk.cast(pa.large_string()) for chunk in note_set.text.chunks]
            own = note_set.notes["document"].to_numpy()
            numbers.append(np.where(own >= 0, own + self.documents, -1))
            self.documents += len(note_set.documents)
        self.text = pa.chunked_array(chunks)
        self.document = np.concatenate(numbers)
        if keep is not None:
            self.document[~keep] = -1

    def single(self, notes: np.ndarray) -> Any:
        """Some notes, each on its own."""
        return self._texts(notes) if self.tokens is None else self.tokens.take(notes)

    def joined(self, rows: np.ndarray | None = None) -> Any:
        """Some documents, by default all, each with its notes run together."""
        rows = np.arange(self.documents) if rows is None else rows
        kept = np.flatnonzero(self.document >= 0)
        if self.tokens is None:
            starts = np.searchsorted(self.document[kept], rows, "left")
            ends = np.searchsorted(self.document[kept], rows, "right")
            return [
                BETWEEN_NOTES.join(self._texts(kept[a:b]))
                for a, b in zip(starts, ends, strict=True)
            ]
        if np.array_equal(self.document[kept], np.arange(self.documents)):
            return self.tokens.take(kept[rows])  # one note each, so nothing is copied
        return self.tokens.join(self.document, self.documents).take(rows)

    def places(self) -> np.ndarray:
        """Notes × 2: each one's document or -1, and the character at which it starts there."""
        lengths = pd.Series(pc.utf8_length(self.text).to_numpy() + len(BETWEEN_NOTES))
        return np.column_stack([self.document, lengths.groupby(self.document).cumsum() - lengths])

    def _texts(self, notes: np.ndarray) -> list[str]:
        # One by one: Arrow's `take` would first copy every note into one array.
        return [self.text[note].as_py() for note in notes.tolist()]


def tokenise_notes(note_sets: list[NoteSet], settings: TextSettings) -> Corpus:
    """The tokens of every note."""
    return tokenise(Notes(note_sets).text, settings)
