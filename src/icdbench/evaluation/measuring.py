"""Metrics of one sample under any draws, a block of labels at a time."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from icdbench.evaluation.catalogue import Metric
from icdbench.evaluation.formulas.arithmetic import ratio
from icdbench.evaluation.kernels import weighted_mean
from icdbench.evaluation.pooling import MicroTally, Pairs
from icdbench.evaluation.sample import Sample
from icdbench.evaluation.tally import LabelTally


class Measured(NamedTuple):
    """A metric on one sample.

    Attributes
    ----------
    values : ndarray
        A row for each label, or one for all together, with a column for each draw.
    covered : int or None
        How many labels or documents the first draw's mean covers; None if it is not a mean.
    """

    values: np.ndarray
    covered: int | None = None


def measure(
    sample: Sample, metrics: Sequence[Metric], draws: Iterable[np.ndarray] | None = None
) -> list[Measured]:
    """Compute metrics.

    Parameters
    ----------
    sample : Sample
    metrics : sequence of Metric
    draws : iterable of ndarray, optional
        Blocks of weights, groups × draws of uint8, which can be gone through more than once. By
        default there is one draw that holds every group once, which gives the ordinary value.
    """
    if draws is None:
        draws = [np.ones((sample.n_groups, 1), np.uint8)]
    found: dict[Metric, Measured] = {}
    for averages, compute in [
        (("none", "macro"), _over_labels),
        (("micro",), _over_pairs),
        (("documents",), _over_documents),
    ]:
        chosen = [metric for metric in metrics if metric.average in averages]
        if chosen:
            found |= compute(sample, chosen, draws)
    return [found[metric] for metric in metrics]


def _over_labels(
    sample: Sample, metrics: list[Metric], draws: Iterable[np.ndarray]
) -> dict[Metric, Measured]:
    by_block: dict[Metric, list[np.ndarray]] = {metric: [] for metric in metrics}
    for block in sample.label_blocks():
        columns: dict[Metric, list[np.ndarray]] = {metric: [] for metric in metrics}
        for weights in draws:
            tally = LabelTally(block, weights)
            for metric in metrics:
                values = tally.apply(metric.formula)
                columns[metric].append(values if metric.per_label else _sum_and_count(values))
        for metric in metrics:
            by_block[metric].append(np.concatenate(columns[metric], axis=-1))

    found = {}
    for metric, blocks in by_block.items():
        if metric.per_label:
            found[metric] = Measured(np.vstack(blocks) if len(blocks) > 1 else blocks[0])
        else:
            total, count = np.sum(blocks, axis=0)
            mean = metric.finish(ratio(total, count))
            found[metric] = Measured(mean[np.newaxis], int(count.flat[0]))
    return found


def _sum_and_count(values: np.ndarray) -> np.ndarray:
    """Over the labels whose values are defined."""
    undefined = np.isnan(values)
    count = values.shape[-2] - undefined.sum(axis=-2, dtype=np.int16)
    return np.array([np.where(undefined, 0, values).sum(axis=-2), count])


def _over_pairs(
    sample: Sample, metrics: list[Metric], draws: Iterable[np.ndarray]
) -> dict[Metric, Measured]:
    pairs = Pairs(sample)
    columns: dict[Metric, list[np.ndarray]] = {metric: [] for metric in metrics}
    for weights in draws:
        tally = MicroTally(pairs, weights)
        for metric in metrics:
            columns[metric].append(metric.formula(tally))
    return {metric: Measured(np.hstack(columns[metric])) for metric in metrics}


def _over_documents(
    sample: Sample, metrics: list[Metric], draws: Iterable[np.ndarray]
) -> dict[Metric, Measured]:
    values = {metric: metric.formula(sample) for metric in metrics}
    columns: dict[Metric, list[np.ndarray]] = {metric: [] for metric in metrics}
    for weights in draws:
        for metric in metrics:
            columns[metric].append(weighted_mean(values[metric], sample.group, weights))
    found = {}
    for metric in metrics:
        covered = int(np.count_nonzero(~np.isnan(values[metric])))
        found[metric] = Measured(np.concatenate(columns[metric])[np.newaxis], covered)
    return found
