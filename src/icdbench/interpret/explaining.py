"""The evidence for many pairs of text and label, from whatever a model has to offer."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.errors import InputError
from icdbench.interpret.boilerplate import Boilerplate
from icdbench.interpret.evidence import Evidence, Note
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise

_STRONGEST_WORDS = 10

Weights = list[tuple[str, float]]


class Quote(NamedTuple):
    """The evidence for one pair, as a reviewer is shown it. `start` is -1 where there is none."""

    start: int
    end: int
    marks: list[tuple[int, int]]
    words: str
    flags: list[str]
    evidence: str


NO_QUOTE = Quote(-1, -1, [], "", [], "")


class TermWeights:
    """Explains a linear model of terms by what each word adds to a label's margin.

    Parameters
    ----------
    embedding : estimator
        A fitted one of tokens, whose columns are terms.
    coefficients : array or sparse matrix of shape (labels, terms)
    settings : TextSettings
    """

    def __init__(self, embedding: Any, coefficients: Any, settings: TextSettings) -> None:
        self._embedding, self._settings = embedding, settings
        self._columns = pd.Index(embedding.get_feature_names_out())
        self._coefficients = sparse.csr_array(coefficients)
        self._coefficients.sort_indices()

    def weights(self, texts: list[str], rows: np.ndarray, labels: np.ndarray) -> Iterator[Weights]:
        """The strongest words for each pair of one of the `rows` of `texts` and a label."""
        corpus = tokenise(texts, self._settings)
        features = sparse.csr_array(self._embedding.transform(corpus))
        features.sort_indices()
        column_of = self._columns.get_indexer(pd.Index(corpus.terms, dtype=object))[corpus.term_of]
        for row, label in zip(rows.tolist(), labels.tolist(), strict=True):
            words = np.unique(corpus.ids[corpus.starts[row] : corpus.ends[row]])
            added = _entries(features, row, column_of[words])
            added *= _entries(self._coefficients, label, column_of[words])
            strongest = np.argsort(-added, kind="stable")[:_STRONGEST_WORDS]
            yield [(corpus.words[words[at]], float(added[at])) for at in strongest]


def _entries(matrix: sparse.csr_array, row: int, columns: np.ndarray) -> np.ndarray:
    """``matrix[row, columns]``, without the checks that would take most of the time."""
    own = slice(matrix.indptr[row], matrix.indptr[row + 1])
    stored = matrix.indices[own]
    if not len(stored):
        return np.zeros(len(columns))
    places = np.minimum(np.searchsorted(stored, columns), len(stored) - 1)
    return np.where(stored[places] == columns, matrix.data[own][places], 0.0)


def can_explain(model: Any) -> bool:
    """Whether a `model` of text has a method from which evidence can be taken."""
    return hasattr(model, "evidence") or hasattr(model, "explain")


def find_evidence(
    model: Any, texts: Sequence[str], rows: np.ndarray, labels: np.ndarray, stock: Boilerplate
) -> Iterator[tuple[Note, Evidence | None]]:
    """For each pair of a text and a label, the text and the evidence, which is in no stock line.

    Parameters
    ----------
    model : estimator, TermWeights or None
        A fitted classifier of text, with ``evidence`` or ``explain``.
    texts : sequence of str
    rows, labels : ndarray of int
        The pairs, in ascending order of `rows`.
    stock : Boilerplate
    """
    used, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
    if not len(used):
        return
    texts = [texts[row] for row in used.tolist()]
    bodies = list(map(stock.blank, texts))
    spans = (
        _body_spans(model, texts, bodies, places, labels) if hasattr(model, "evidence") else None
    )
    weights = _weights(model, texts, places, labels)
    for place, (first, stop) in enumerate(pairwise([*firsts.tolist(), len(rows)])):
        note = Note(texts[place], bodies[place])
        for pair in range(first, stop):
            yield note, note.by_span(*spans[pair]) if spans else note.by_weights(next(weights))


def quote_evidence(
    model: Any, texts: Sequence[str], rows: np.ndarray, labels: np.ndarray, stock: Boilerplate
) -> list[Quote]:
    """Like `find_evidence`, with each sentence's flags, and its words ready to be shown."""
    quotes = []
    for note, found in find_evidence(model, texts, rows, labels, stock):
        if found is None:
            quotes.append(NO_QUOTE)
        else:
            words, flags, excerpt = ", ".join(found.words), note.flags(found), note.excerpt(found)
            quotes.append(Quote(found.start, found.end, found.marks, words, flags, excerpt))
    return quotes


def _body_spans(
    model: Any, texts: list[str], bodies: list[str], rows: np.ndarray, labels: np.ndarray
) -> list[list[int]]:
    """The model reads the headings too. It is asked again where it points to a stock line."""
    spans = _spans(model, texts, rows, labels)
    in_stock = [
        pair
        for pair, (row, (start, end)) in enumerate(zip(rows.tolist(), spans, strict=True))
        if texts[row][start:end] != bodies[row][start:end]
    ]
    if in_stock:
        used, places = np.unique(rows[in_stock], return_inverse=True)
        again = _spans(model, [bodies[row] for row in used], places, labels[in_stock])
        for pair, span in zip(in_stock, again, strict=True):
            spans[pair] = span
    return spans


def _spans(model: Any, texts: list[str], rows: np.ndarray, labels: np.ndarray) -> list[list[int]]:
    spans = np.asarray(model.evidence(texts, rows, labels))
    if spans.shape != (len(rows), 2) or spans.dtype.kind != "i":
        raise InputError("evidence() must return whole numbers: a start and an end for each pair.")
    return list(spans.tolist())


def _weights(
    model: Any, texts: list[str], rows: np.ndarray, labels: np.ndarray
) -> Iterator[Weights]:
    if isinstance(model, TermWeights):
        yield from model.weights(texts, rows, labels)
        return
    for row, label in zip(rows.tolist(), labels.tolist(), strict=True):
        yield model.explain(texts[row], label) if hasattr(model, "explain") else []
