"""Steps that read the documents into phrases, once for all folds and models."""

from dataclasses import replace

import numpy as np

from icdbench.datasets.note_set import NoteSet
from icdbench.pipeline.features import Features, join_notes
from icdbench.pipeline.merging import Merged, kept_notes
from icdbench.text.cuts import CueRules, Cuts, find_cuts
from icdbench.text.phrases import ReadTexts


def cut(note_sets: list[NoteSet], merged: Merged | None, part: int, parts: int) -> Cuts:
    """The cuts of one of so many `parts` of the documents."""
    notes = kept_notes(note_sets, merged)
    rows = np.array_split(np.arange(notes.documents), parts)[part]
    return find_cuts(notes.joined(rows), CueRules())


def read(note_sets: list[NoteSet], merged: Merged | None, cuts: list[Cuts]) -> Features:
    """The documents as text, with their phrases."""
    joined = join_notes(note_sets, merged, None)
    return replace(joined, X=ReadTexts.of(joined.X, Cuts.joined(cuts)))
