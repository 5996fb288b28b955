"""A model's metrics on groups of documents or of labels, with their intervals."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import ndtri, stdtrit

from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.bootstrap import LEVEL, Resampled, bootstrap, over_seeds
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.sample import Sample
from icdbench.report.lookup import Estimate
from icdbench.report.own.groups import Group
from icdbench.report.own.small_groups import Scope
from icdbench.runs.records import Cell, Scores
from icdbench.runs.run import Run

FEWEST_PATIENTS = 3  # for an interval

Estimates = dict[str, Estimate]  # by metric

# The shareable report and the full one have most groups in common.
_measured: WeakKeyDictionary[Run, dict[tuple[object, ...], Estimates]] = WeakKeyDictionary()


def measure_groups(
    scope: Scope, cell: Cell, groups: Sequence[Group], metrics: list[str]
) -> list[Estimates]:
    """The `metrics` of the model `cell` on each of the `groups`. Folds are pooled.

    A group of labels lacks the metrics that rank or compare all of a document's labels.
    """
    known = _measured.setdefault(scope.run.whole, {})
    question = cell, scope.split, scope.column, tuple(metrics)
    keys = [(question, _bytes(group.rows), _bytes(group.columns)) for group in groups]
    new = {key: group for key, group in zip(keys, groups, strict=True) if key not in known}
    if new:
        known.update(zip(new, _measure(scope, cell, list(new.values()), metrics), strict=True))
    return [known[key] for key in keys]


def _bytes(indices: np.ndarray | None) -> bytes | None:
    return None if indices is None else indices.tobytes()


def _measure(scope: Scope, cell: Cell, groups: list[Group], metrics: list[str]) -> list[Estimates]:
    run = scope.run.whole
    key = run.answer_key(cell.cohort)
    columns = np.arange(len(run.labels)) if scope.column is None else np.array([scope.column])
    if key.only_present and scope.column is None:
        # Those of the whole split: a label that one group lacks can still be a false alarm there.
        columns = np.flatnonzero(run.sparse_truth[scope.rows].sum(axis=0))
    key = replace(key, only_present=False)

    drawn: list[dict[str, list[Resampled]]] = [{} for _ in groups]
    for seed in run.seeds(cell):
        scores = run.scores(cell, scope.split, seed)
        for group, by_metric in zip(groups, drawn, strict=True):
            sample = _sample(key, scores, group, columns)
            names = [
                m for m in metrics if group.columns is None or METRICS[m].average != "documents"
            ]
            if names and len(sample.columns):
                chosen = [METRICS[name] for name in names]
                found = bootstrap([sample], chosen, run.suite.stats.draws, run.suite.seed)
                for name, resampled in zip(names, found, strict=True):
                    by_metric.setdefault(name, []).append(resampled)
        del scores, sample  # a gigabyte, which the next seed's would come on top of
    sizes = [_patients(scope, group) for group in groups]
    return [
        {name: small_sample_estimate(name, by_metric.get(name, []), size) for name in metrics}
        for by_metric, size in zip(drawn, sizes, strict=True)
    ]


def _sample(key: AnswerKey, scores: dict[str, Scores], group: Group, columns: np.ndarray) -> Sample:
    kept = None
    if group.rows is not None:
        kept = {name: np.flatnonzero(np.isin(s.rows, group.rows)) for name, s in scores.items()}
    sample = key.sample(scores, kept)
    if group.columns is not None:
        columns = np.intersect1d(columns, group.columns)
    if len(columns) == len(sample.columns):
        return sample
    return replace(sample, truth=sample.truth[:, columns], columns=columns)


def _patients(scope: Scope, group: Group) -> int:
    """How many independent patients a group's values rest on: for labels, those who have one."""
    rows = scope.rows if group.rows is None else group.rows
    columns = group.columns if scope.column is None else [scope.column]
    if columns is not None:
        rows = rows[scope.run.sparse_truth[rows][:, columns].sum(axis=1) > 0]
    return len(np.unique(scope.run.groups[rows]))


def small_sample_estimate(metric: str, by_seed: list[Resampled], patients: int) -> Estimate:
    """A `metric`'s mean over the seeds, with an interval that allows for having few `patients`.

    The bootstrap takes the sample's spread for the population's, and so covers 84% with 5
    patients. The interval is widened as Student's is beside the normal one.
    """
    if not by_seed:
        return Estimate()
    resampled = over_seeds(by_seed)
    value, (low, high) = resampled.value, resampled.interval()
    if patients < FEWEST_PATIENTS or low == high:  # a group with no hit at all is no certainty
        return Estimate(value)
    tail = (1 + LEVEL) / 2
    factor = stdtrit(patients - 1, tail) / ndtri(tail) * sqrt(patients / (patients - 1))
    widened = value + factor * (np.array([low, high]) - value)
    return Estimate(value, *np.clip(widened, *METRICS[metric].bounds).tolist())
