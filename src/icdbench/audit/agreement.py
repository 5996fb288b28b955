"""A stored model's suggestions, scored against the final codes of later encounters."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.evaluation.operating_points import THRESHOLDS, USUAL_PRECISIONS, Counts
from icdbench.evaluation.suggestions import Pairs
from icdbench.stats.proportions import binomial_interval

DEFAULT = "default"


class Agreement:
    """Counts that are gathered a block of documents at a time.

    Parameters
    ----------
    conflicting : CSR array of bool
        Which labels do not go together.
    """

    def __init__(self, conflicting: sparse.csr_array) -> None:
        self._conflicting = conflicting
        self._counts = Counts.none()
        self._predicted = self._predicted_right = 0

    def add(self, scores: np.ndarray, predicted: Pairs, truth: sparse.csr_array) -> None:
        """Count some documents' `scores`, and what is `predicted` of them, against the `truth`."""
        self._counts += Counts.of(scores, truth, self._conflicting)
        self._predicted += len(predicted.rows)
        self._predicted_right += int(truth.toarray()[predicted.rows, predicted.labels].sum())

    def table(self, held_out: Counts | None, recorded: int | None) -> pd.DataFrame:
        """A row for the model's own decisions, and one for each usual precision that it reached.

        Parameters
        ----------
        held_out : Counts or None
            Those of the model's run, by which thresholds are chosen.
        recorded : int or None
            The codes to find, if those that the model has no label for count as well.
        """
        counts = self._counts if recorded is None else replace(self._counts, recorded=recorded)
        rows = [{"asked": DEFAULT} | _measures(self._predicted_right, self._predicted, counts)]
        for precision in USUAL_PRECISIONS if held_out else ():
            assert held_out is not None
            place = held_out.place_for(precision)
            if place is not None:
                rows.append(
                    {"asked": str(precision), "threshold": THRESHOLDS[place]}
                    | _measures(int(counts.right[place]), int(counts.suggested[place]), counts)
                    | {"recall_before": held_out.recall[place]}
                )
        columns = ["asked", "threshold", *_measures(0, 0, counts), "recall_before"]
        return pd.DataFrame(rows, columns=columns)


def _measures(right: int, suggested: int, counts: Counts) -> dict[str, float]:
    low, high = binomial_interval(right, suggested) if suggested else (np.nan, np.nan)
    return {
        "precision": right / (suggested or np.nan),
        "low": low,
        "high": high,
        "recall": right / (counts.recorded or np.nan),
        "f1": 2 * right / (suggested + counts.recorded or np.nan),
        "per_document": suggested / (counts.documents or np.nan),
    }
