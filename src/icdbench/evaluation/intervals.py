"""95% intervals for every metric of one model."""

import numpy as np

from icdbench.evaluation.bootstrap import bootstrap
from icdbench.evaluation.catalogue import ALL, METRICS
from icdbench.evaluation.sample import Sample
from icdbench.evaluation.scores import Scores


def interval_table(
    truth: np.ndarray,
    groups: np.ndarray,
    parts: list[Scores],
    labels: list[str],
    empty_column: bool,
    draws: int,
    seed: int,
) -> list[tuple[str, str, float, float, float, int]]:
    """Bootstrap every metric over patients.

    Parameters
    ----------
    truth, groups : ndarray
        The labels and the patient of every document of the data set.
    parts : list of Scores
        The model's output on each fold, or on one held-out set.
    labels, empty_column
        As for `score_table`.
    draws, seed : int
        Models scored on the same rows with the same seed get the same draws.

    Returns
    -------
    list of (label, metric, value, low, high, draws used)
        The value is the mean over parts. Draws in which it is undefined are not used.
    """
    folds = (
        Sample.of(truth[part.rows], part.scores, part.predictions, groups[part.rows], empty_column)
        for part in parts
    )
    estimates = iter(bootstrap(folds, list(METRICS.values()), draws, seed))
    table = []
    for name, metric in METRICS.items():
        for label in labels if metric.per_label else [ALL]:
            estimate = next(estimates)
            low, high = np.clip(estimate.interval(), *metric.bounds).tolist()
            table.append((label, name, estimate.value, low, high, len(estimate.errors())))
    return table
