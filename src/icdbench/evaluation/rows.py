"""The rows of results.csv and intervals.csv that follow from measured metrics."""

import numpy as np

from icdbench.evaluation.bootstrap import FEW_PATIENTS, Resampled, mean_over_folds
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


def estimates_by_label(
    name: str, folds: list[tuple[Sample, Measured]], labels: list[str], widens: bool = True
) -> dict[str, Resampled]:
    """One metric's mean over the folds, with its draws, for each label or for all together.

    Parameters
    ----------
    name : str
    folds : list of (Sample, Measured)
        The metric's value and draws on each fold, or on a single set.
    labels : list of str
        Every label, scored or not.
    widens : bool
        Whether intervals allow for folds with few positives.
    """
    metric, samples = METRICS[name], [sample for sample, _ in folds]
    values = [_for_every_label(metric, *fold, len(labels)) for fold in folds]
    estimates = mean_over_folds(metric, samples, values)
    if widens and len(folds) > 1 and metric.average in ("none", "macro"):
        scarce = scarce_labels(samples, len(labels))
        for row in np.flatnonzero(scarce if metric.per_label else [scarce.any()]):
            by_fold = np.array([fold[row, 0] for fold in values])
            estimates[row] = estimates[row]._replace(small_folds=by_fold)
    return dict(zip(labels if metric.per_label else [ALL], estimates, strict=True))


def interval_row(name: str, estimate: Resampled) -> tuple[float, float, float, int]:
    """The value, low and high of an `estimate` of the metric `name`, and its defined draws."""
    low, high = np.clip(estimate.interval(), *METRICS[name].bounds).tolist()
    return estimate.value, low, high, int(np.count_nonzero(~np.isnan(estimate.draws)))


def scarce_labels(samples: list[Sample], count: int) -> np.ndarray:
    """Which of `count` labels have a few patients, but not none, in any of the `samples`."""
    scarce = np.zeros(count, bool)
    for sample in samples:
        patients = sample.positive_groups
        scarce[sample.columns] |= (patients > 0) & (patients < FEW_PATIENTS)
    return scarce


def _for_every_label(metric: Metric, sample: Sample, measured: Measured, count: int) -> np.ndarray:
    if not metric.per_label or len(sample.columns) == count:
        return measured.values
    values = np.full((count, measured.values.shape[1]), np.nan)
    values[sample.columns] = measured.values
    return values
