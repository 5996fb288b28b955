"""Steps that turn documents into what a classifier reads."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.datasets.note_set import NoteSet
from icdbench.methods.outputs import checked_matrix
from icdbench.methods.recipe import Recipe
from icdbench.pipeline.merging import Merged, kept_notes
from icdbench.text.corpus import Corpus


@dataclass(frozen=True)
class Features:
    """Some documents as a classifier's ``X``."""

    rows: np.ndarray  # the documents, ascending, that X has a row for
    X: Any  # an array, a CSR matrix, a Corpus, or the texts themselves
    facts: dict[str, Any] = field(default_factory=dict)  # aggregates
    terms: Any = None  # the term of each column, where columns are terms
    topics: dict[str, Any] | None = None
    state: dict[str, Any] | None = None  # the embedding's, where it was asked for
    note_places: np.ndarray | None = None  # as `Notes.places`, for text that has marked spans

    def positions(self, rows: np.ndarray) -> np.ndarray:
        """The rows of X that hold these documents."""
        return np.searchsorted(self.rows, rows)


def join_notes(note_sets: list[NoteSet], merged: Merged | None, tokens: Corpus | None) -> Features:
    """The documents themselves: as tokens if those are given, or else as text."""
    notes = kept_notes(note_sets, merged, tokens)
    places = notes.places() if tokens is None and note_sets[0].spans is not None else None
    return Features(np.arange(notes.documents), notes.joined(), note_places=places)


def embed(
    recipe: Recipe,
    seed: int,
    note_sets: list[NoteSet],
    tokens: Corpus | None,
    merged: Merged | None,
    fit_rows: np.ndarray,
    rows: np.ndarray,
    save: bool,
    labels: np.ndarray | None = None,
    vectors: Any = None,
    unlabelled: np.ndarray | None = None,
    remarks: tuple[str, ...] = (),
) -> Features:
    """Fit on the documents `fit_rows` and the notes `unlabelled`, and embed `rows`."""
    notes = kept_notes(note_sets, merged, tokens)
    labels = None if labels is None else labels.astype(int)
    with recipe.built(seed, vectors=vectors) as embedding:
        if unlabelled is not None:
            training = np.flatnonzero(np.isin(notes.document, fit_rows))
            embedding.fit(notes.single(np.union1d(unlabelled, training)))
            output = embedding.transform(notes.joined(rows))
        elif np.array_equal(fit_rows, rows) and hasattr(embedding, "fit_transform"):
            output = embedding.fit_transform(notes.joined(rows), labels)
        else:
            embedding.fit(notes.joined(fit_rows), labels)
            output = embedding.transform(notes.joined(rows))
        matrix = checked_matrix(output, len(rows))

        facts = {"shape": list(matrix.shape), "remarks": list(remarks)}
        # The facts are shared, so another library's method of this name must not supply them.
        if hasattr(embedding, "contract") and hasattr(embedding, "describe"):
            facts |= embedding.describe()
        terms = None
        if tokens and sparse.issparse(matrix) and hasattr(embedding, "get_feature_names_out"):
            terms = pd.array(embedding.get_feature_names_out(), dtype="str")
        topics = embedding.top_terms() if hasattr(embedding, "top_terms") else None
        return Features(
            rows, matrix, facts, terms, topics, embedding.save_state() if save else None
        )
