"""From a place in a document, whose notes were run together, back to its note."""

import numpy as np
import pyarrow.compute as pc

from icdbench.pipeline.notes import BETWEEN_NOTES, Notes


def find_notes(
    notes: Notes, documents: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which of the `notes` is at each of the `offsets` of the `documents`, and where it starts.

    An offset of -1 gives the note -1, and the start 0.
    """
    kept = np.flatnonzero(notes.document >= 0)
    lengths = pc.utf8_length(notes.text).to_numpy()[kept] + len(BETWEEN_NOTES)
    starts = np.append(0, np.cumsum(lengths))
    origins = starts[np.searchsorted(notes.document[kept], documents)]
    places = np.searchsorted(starts, origins + offsets, "right") - 1
    is_found = offsets >= 0
    return np.where(is_found, kept[places], -1), np.where(is_found, starts[places] - origins, 0)
