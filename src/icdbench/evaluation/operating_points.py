"""Precision, recall and the number of suggestions, at every threshold."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from icdbench.evaluation.suggestions import ranked_pairs

# Finer near 1, where a model with class weights puts most of what it predicts.
THRESHOLDS = np.concatenate([np.arange(10, 990) / 1e3, np.arange(9900, 10_000) / 1e4])
USUAL_PRECISIONS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Counts:
    """How suggestions fared against the recorded codes. Those of several blocks add up.

    Attributes
    ----------
    suggested, right : ndarray of int
        At each of `THRESHOLDS`: the suggestions, and those of them that are recorded.
    recorded, documents : int
    """

    suggested: np.ndarray
    right: np.ndarray
    recorded: int
    documents: int

    @classmethod
    def none(cls) -> "Counts":
        """Those of no documents."""
        return cls(np.zeros(len(THRESHOLDS), np.int64), np.zeros(len(THRESHOLDS), np.int64), 0, 0)

    @classmethod
    def of(
        cls, scores: np.ndarray, truth: sparse.csr_array, conflicting: sparse.csr_array
    ) -> "Counts":
        """Those of documents × labels `scores`, whose suggestions are as `ranked_pairs` gives."""
        pairs = ranked_pairs(scores, conflicting, THRESHOLDS[0])
        is_right = truth.toarray()[pairs.rows, pairs.labels].astype(bool)
        suggested, right = _reaching(pairs.scores), _reaching(pairs.scores[is_right])
        return cls(suggested, right, int(truth.sum()), len(scores))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.suggested + other.suggested,
            self.right + other.right,
            self.recorded + other.recorded,
            self.documents + other.documents,
        )

    @property
    def precision(self) -> np.ndarray:
        """NaN where nothing is suggested."""
        return np.asarray(self.right / np.where(self.suggested > 0, self.suggested, np.nan))

    @property
    def recall(self) -> np.ndarray:
        """NaN if nothing is recorded."""
        return self.right / (self.recorded or np.nan)

    @property
    def per_document(self) -> np.ndarray:
        return self.suggested / (self.documents or np.nan)

    @property
    def cautious_precision(self) -> np.ndarray:
        """As if one more suggestion were wrong, so that a lucky few do not count as perfect."""
        return np.asarray(self.right / (self.suggested + 1))

    def place_for(self, precision: float) -> int | None:
        """Where in `THRESHOLDS` this `precision` is reached with the most recall; None if nowhere.

        Of thresholds that find as many recorded codes, the highest adds the fewest wrong ones. It
        touches a right suggestion's score, so the middle of those that suggest the same is taken.
        """
        reaching = np.flatnonzero(self.cautious_precision >= precision)
        if not len(reaching):
            return None
        highest = np.flatnonzero(self.right == self.right[reaching[0]])[-1]
        alike = np.flatnonzero(self.suggested == self.suggested[highest])
        return int(alike[len(alike) // 2])


def _reaching(scores: np.ndarray) -> np.ndarray:
    return len(scores) - np.searchsorted(np.sort(scores), THRESHOLDS)
