"""From a place in a document, whose notes were run together, back to its note."""

import numpy as np
import pyarrow.compute as pc

from icdbench.datasets.note_set import NoteSet

_BETWEEN_NOTES = len("\n\n")  # as `Notes.joined` joins them


class NotePlaces:
    """Where each note begins in the text of its document.

    Parameters
    ----------
    note_set : NoteSet
    """

    def __init__(self, note_set: NoteSet) -> None:
        document = note_set.notes["document"].to_numpy()
        document = document[document >= 0]
        lengths = pc.utf8_length(note_set.text).to_numpy()[: len(document)].astype(np.int64)
        self._starts = np.cumsum(lengths + _BETWEEN_NOTES) - lengths - _BETWEEN_NOTES
        self._first_notes = np.searchsorted(document, np.arange(len(note_set.documents)))

    def find(self, documents: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The note at each of the `offsets` of the `documents`, and the offset of its start.

        An offset of -1 gives the note -1, and the start 0.
        """
        origins = self._starts[self._first_notes[documents]]
        notes = np.searchsorted(self._starts, origins + offsets, "right") - 1
        is_found = offsets >= 0
        return np.where(is_found, notes, -1), np.where(is_found, self._starts[notes] - origins, 0)
