"""Steps on the notes of both sides of a study: tokenising, and choosing which to keep."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from icdbench.datasets.cohort import Cohort
from icdbench.errors import InputError
from icdbench.runner.blueprint import Blueprint
from icdbench.text.corpus import Corpus
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise


@dataclass(frozen=True)
class Merged:
    keep: np.ndarray  # for each note
    threshold: float | None


class Notes:
    """The notes of all sides in one numbering. `document` is -1 for a note outside the cohort."""

    def __init__(self, cohorts: list[Cohort], merged: Merged | None = None) -> None:
        self.text = pa.chunked_array(
            [chunk.cast(pa.large_string()) for cohort in cohorts for chunk in cohort.text.chunks]
        )
        sizes = [len(cohort.documents) for cohort in cohorts]
        self.documents = sum(sizes)
        numbers = [cohort.notes["document"].to_numpy() for cohort in cohorts]
        firsts = np.cumsum([0, *sizes])
        self.document = np.concatenate(
            [np.where(n >= 0, n + first, -1) for n, first in zip(numbers, firsts, strict=False)]
        )
        if merged is not None:
            self.document[~merged.keep] = -1

    def tokens_of(self, tokens: Corpus, rows: np.ndarray) -> Corpus:
        """Some documents' tokens, with no copy where each is a single note."""
        kept = np.flatnonzero(self.document >= 0)
        if np.array_equal(self.document[kept], np.arange(self.documents)):
            return tokens.take(kept[rows])
        return tokens.join(self.document, self.documents).take(rows)

    def text_of(self, rows: np.ndarray) -> list[str]:
        """Some documents' text, a blank line between notes."""
        kept = np.flatnonzero(self.document >= 0)
        starts, ends = (
            np.searchsorted(self.document[kept], rows, side) for side in ("left", "right")
        )
        return ["\n\n".join(self.texts(kept[a:b])) for a, b in zip(starts, ends, strict=True)]

    def texts(self, notes: np.ndarray) -> list[str]:
        # One by one: Arrow's `take` would first copy every note into one array.
        return [self.text[note].as_py() for note in notes.tolist()]


def tokenise_notes(cohorts: list[Cohort], settings: TextSettings) -> Corpus:
    return tokenise(Notes(cohorts).text, settings)


def merge(
    blueprint: Blueprint, seed: int, cohorts: list[Cohort], tokens: Corpus, fit_rows: np.ndarray
) -> Merged:
    document = Notes(cohorts).document
    aggregation: Any = blueprint.build(seed)
    fitting = np.flatnonzero(np.isin(document, fit_rows))
    aggregation.fit(tokens.take(fitting), document[fitting])

    rows = np.flatnonzero(document >= 0)
    answer = np.asarray(aggregation.keep(tokens.take(rows), document[rows]))
    if answer.shape != rows.shape or answer.dtype != bool:
        raise InputError("An aggregation's keep() must return one True or False for each note.")
    keep = np.zeros(len(document), dtype=bool)
    keep[rows] = answer
    return Merged(keep, getattr(aggregation, "threshold_", None))
