"""The rows of results.csv and intervals.csv that follow from measured metrics."""

import numpy as np

from icdbench.evaluation.bootstrap import mean_over_folds
from icdbench.evaluation.catalogue import ALL, COUNTS, MEASURES, METRICS, Metric
from icdbench.evaluation.measuring import Measured
from icdbench.evaluation.sample import Sample


def result_rows(
    sample: Sample, measured: dict[str, Measured], labels: list[str], counts_labels: bool = True
) -> list[tuple[str, str, float]]:
    """The values on one sample.

    Parameters
    ----------
    sample : Sample
    measured : dict
        By the name of a metric or count.
    labels : list of str
        Every label, scored or not.
    counts_labels : bool
        Whether to list ``labels_<metric>``.

    Returns
    -------
    list of (label, metric, value)
        NaN where undefined. Each mean is followed by ``undefined_<metric>``, the labels or
        documents left out, and each macro value by ``labels_<metric>``, the labels it covers.
    """
    rows: list[tuple[str, str, float]] = []
    for name, (values, covered) in measured.items():
        if MEASURES[name].per_label:
            filled = np.full(len(labels), 0 if name in COUNTS else np.nan, dtype=float)
            filled[sample.columns] = values[:, 0]
            rows += zip(labels, [name] * len(labels), filled.tolist(), strict=True)
            continue
        rows.append((ALL, name, float(values[0, 0])))
        if covered is not None:
            is_macro = METRICS[name].average == "macro"
            possible = len(sample.columns) if is_macro else len(sample.group)
            rows.append((ALL, f"undefined_{name}", float(possible - covered)))
            if is_macro and counts_labels:
                rows.append((ALL, f"labels_{name}", float(covered)))
    return rows


def interval_rows(
    name: str, folds: list[tuple[Sample, Measured]], labels: list[str]
) -> list[tuple[str, str, float, float, float, int]]:
    """The 95% intervals of one metric.

    Parameters
    ----------
    name : str
    folds : list of (Sample, Measured)
        The metric's value and draws on each fold, or on a single set.
    labels : list of str
        Every label, scored or not.

    Returns
    -------
    list of (label, metric, value, low, high, draws used)
        The value is the mean over the folds. Draws in which it is undefined are not used.
    """
    metric = METRICS[name]
    values = [_for_every_label(metric, *fold, len(labels)) for fold in folds]
    estimates = mean_over_folds(metric, [sample for sample, _ in folds], values)
    rows = []
    for label, estimate in zip(labels if metric.per_label else [ALL], estimates, strict=True):
        low, high = np.clip(estimate.interval(), *metric.bounds).tolist()
        used = int(np.count_nonzero(~np.isnan(estimate.draws)))
        rows.append((label, name, estimate.value, low, high, used))
    return rows


def _for_every_label(metric: Metric, sample: Sample, measured: Measured, count: int) -> np.ndarray:
    if not metric.per_label or len(sample.columns) == count:
        return measured.values
    values = np.full((count, measured.values.shape[1]), np.nan)
    values[sample.columns] = measured.values
    return values
