"""The step in which an aggregation chooses the notes of each document."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from icdbench.datasets.note_set import NoteSet
from icdbench.methods.outputs import checked_choice
from icdbench.methods.recipe import Recipe
from icdbench.pipeline.notes import Notes
from icdbench.text.corpus import Corpus


@dataclass(frozen=True)
class Merged:
    """An aggregation's choice."""

    keep: np.ndarray  # for each note
    threshold: float | None
    state: dict[str, Any] | None  # where it was asked for


def merge(
    recipe: Recipe,
    seed: int,
    note_sets: list[NoteSet],
    tokens: Corpus | None,
    fit_rows: np.ndarray,
    save: bool,
) -> Merged:
    """Fit an aggregation on the documents `fit_rows`, and apply it to all."""
    notes = Notes(note_sets, tokens=tokens)
    fitting = np.flatnonzero(np.isin(notes.document, fit_rows))
    with recipe.built(seed) as aggregation:
        aggregation.fit(_as_input(notes, fitting), notes.document[fitting])
        return Merged(
            choose_notes(aggregation, notes),
            getattr(aggregation, "threshold_", None),
            aggregation.save_state() if save else None,
        )


def choose_notes(aggregation: Any, notes: Notes) -> np.ndarray:
    """Whether a fitted aggregation keeps each note."""
    rows = np.flatnonzero(notes.document >= 0)
    keep = np.zeros(len(notes.document), dtype=bool)
    answer = aggregation.keep(_as_input(notes, rows), notes.document[rows])
    keep[rows] = checked_choice(answer, len(rows))
    return keep


def kept_notes(
    note_sets: list[NoteSet], merged: Merged | None, tokens: Corpus | None = None
) -> Notes:
    """The notes that an aggregation kept; all, where there was nothing to merge."""
    return Notes(note_sets, merged.keep if merged else None, tokens)


def _as_input(notes: Notes, rows: np.ndarray) -> Any:
    """An aggregation reads tokens or nothing."""
    return np.empty((len(rows), 0)) if notes.tokens is None else notes.single(rows)
