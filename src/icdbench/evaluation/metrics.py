"""Every metric of one model on one set of documents."""

import numpy as np

from icdbench.evaluation.catalogue import ALL, METRICS
from icdbench.evaluation.sample import Sample
from icdbench.evaluation.tally import Tally


def score_table(
    truth: np.ndarray,
    scores: np.ndarray,
    predictions: np.ndarray,
    labels: list[str],
    empty_column: bool,
) -> list[tuple[str, str, float]]:
    """Score one model's output.

    Parameters
    ----------
    truth, scores, predictions : ndarray of shape (documents, labels)
        The true labels, the model's real-valued scores and its 0/1 decisions.
    labels : list of str
        The columns' names.
    empty_column : bool
        Whether the ``paper_*`` metrics see one more label, never true and never predicted.

    Returns
    -------
    list of (label, metric, value)
        Every entry of `METRICS`, NaN where undefined; each label's ``positives`` and
        ``predicted``; and for each mean, ``undefined_<metric>``: the labels or documents left out.
    """
    tally = Tally(Sample.of(truth, scores, predictions, empty_column=empty_column))
    table = []

    def add(names: list[str], metric: str, values: np.ndarray) -> None:
        for label, value in zip(names, values[:, 0].tolist(), strict=True):
            table.append((label, metric, value))

    for name, metric in METRICS.items():
        add(labels if metric.per_label else [ALL], name, metric.values(tally))
        left_out = metric.undefined(tally)
        if left_out is not None:
            table.append((ALL, f"undefined_{name}", float(left_out)))
    add(labels, "positives", tally.positives)
    add(labels, "predicted", tally.predicted)
    return table
