"""The 2019 paper's metrics, as inferred from its tables. Shape: documents.

Each is a scikit-learn metric applied to one document's row of 0/1 predictions. With only two
score levels, it depends on nothing but that row's four confusion counts.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from icdbench.evaluation.formulas.arithmetic import ratio

if TYPE_CHECKING:
    from icdbench.evaluation.sample import Sample


def accuracy(sample: Sample) -> np.ndarray:
    row = sample.confusion
    return ratio(row.tp + row.tn, row.positives + row.negatives)


def auroc(sample: Sample) -> np.ndarray:
    row = sample.confusion
    return (ratio(row.tp, row.positives) + ratio(row.tn, row.negatives)) / 2


def auprc(sample: Sample) -> np.ndarray:
    row = sample.confusion
    # Hits are recalled at the predicted labels' precision, misses at the whole row's.
    hits = row.tp * row.tp / np.maximum(row.tp + row.fp, 1)
    misses = row.fn * row.positives / max(row.columns, 1)
    return ratio(hits + misses, row.positives)


def mcc(sample: Sample) -> np.ndarray:
    row = sample.confusion
    margins = row.positives * row.negatives * (row.tp + row.fp) * (row.tn + row.fn)
    # An empty margin makes the numerator 0, which is scikit-learn's answer too.
    return (row.tp * row.tn - row.fp * row.fn) / np.sqrt(np.maximum(margins, 1))


def f1(sample: Sample) -> np.ndarray:
    row = sample.confusion
    return ratio(2 * row.tp, 2 * row.tp + row.fp + row.fn)


def coverage_error(sample: Sample) -> np.ndarray:
    row = sample.confusion
    # A missed label ties with every other 0, so covering it takes the whole row.
    depth = np.where(row.fn > 0, row.columns, row.tp + row.fp)
    return np.where(row.positives > 0, depth, np.nan)


def ranking_loss(sample: Sample) -> np.ndarray:
    row = sample.confusion
    # Ties count as errors: only a hit paired with a true negative is in order.
    return 1 - ratio(row.tp * row.tn, row.positives * row.negatives)
