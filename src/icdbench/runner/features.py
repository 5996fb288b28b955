"""Steps that turn documents into rows of a matrix."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.datasets.cohort import Cohort
from icdbench.errors import InputError
from icdbench.runner.blueprint import Blueprint
from icdbench.runner.notes import Merged, Notes
from icdbench.runner.sources import Input
from icdbench.text.corpus import Corpus

# With fewer dropped notes than this, an embedding fitted on them also gets the training notes.
ENOUGH_UNLABELLED = 1000


@dataclass(frozen=True)
class Features:
    rows: np.ndarray  # the documents, ascending, that `matrix` has a row for
    matrix: Any  # an array, a CSR matrix, or the texts themselves
    facts: dict[str, Any] = field(default_factory=dict)  # aggregates
    terms: Any = None  # a linear model's columns by name
    topics: dict[str, Any] | None = None

    def positions(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.rows, rows)


def plain_text(cohorts: list[Cohort], merged: Merged | None) -> Features:
    notes = Notes(cohorts, merged)
    rows = np.arange(notes.documents)
    return Features(rows, notes.text_of(rows))


def embed(
    blueprint: Blueprint,
    seed: int,
    cohorts: list[Cohort],
    tokens: Corpus | None,
    merged: Merged | None,
    fit_rows: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray | None = None,
    vectors: Any = None,
    unlabelled: np.ndarray | None = None,
    remarks: tuple[str, ...] = (),
) -> Features:
    """Fit on the documents `fit_rows` and the dropped notes `unlabelled`, and embed `rows`."""
    notes = Notes(cohorts, merged)
    embedding = blueprint.build(seed, vectors=vectors)

    def documents(which: np.ndarray) -> Any:
        return notes.text_of(which) if tokens is None else notes.tokens_of(tokens, which)

    if (
        unlabelled is None
        and np.array_equal(fit_rows, rows)
        and hasattr(embedding, "fit_transform")
    ):
        matrix = embedding.fit_transform(documents(rows), labels)
    else:
        if unlabelled is None:
            embedding.fit(documents(fit_rows), labels)
        else:
            chosen = np.union1d(unlabelled, np.flatnonzero(np.isin(notes.document, fit_rows)))
            embedding.fit(notes.texts(chosen) if tokens is None else tokens.take(chosen))
        matrix = embedding.transform(documents(rows))

    matrix = checked_matrix(matrix, len(rows))
    facts = embedding.describe() if blueprint.ours and hasattr(embedding, "describe") else {}
    named = blueprint.ours and sparse.issparse(matrix)
    return Features(
        rows,
        matrix,
        {"shape": list(matrix.shape), "remarks": list(remarks), **facts},
        pd.array(embedding.get_feature_names_out(), dtype="str") if named else None,
        embedding.top_terms() if hasattr(embedding, "top_terms") else None,
    )


def checked_matrix(output: Any, documents: int) -> Any:
    """A transformer's output as a finite float matrix with a row for each document."""
    matrix = sparse.csr_matrix(output) if sparse.issparse(output) else np.asarray(output)
    if matrix.ndim != 2 or matrix.shape[0] != documents or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"An embedding's transform() must return numbers, one row for each of the {documents} "
            f"documents, and it returned shape {matrix.shape} of {matrix.dtype}."
        )
    if matrix.dtype.kind != "f":
        matrix = matrix.astype(np.float64)
    if not np.isfinite(matrix.sum(dtype=np.float64) if matrix.size else 0):
        raise InputError("An embedding's transform() returned NaN or infinite values.")
    return matrix


def vectors_from_file(file: Input, tokens: Corpus) -> Any:
    from icdbench.embeddings.vector_file import read_vectors

    return read_vectors(file.path, tokens.words)


def vectors_from_notes(
    size: int,
    epochs: int,
    seed: int,
    cohorts: list[Cohort],
    tokens: Corpus,
    merged: Merged | None,
    fit_rows: np.ndarray,
) -> Any:
    from icdbench.embeddings.word2vec import train_vectors

    training = Notes(cohorts, merged).tokens_of(tokens, fit_rows)
    return train_vectors(training, size, epochs, seed)
