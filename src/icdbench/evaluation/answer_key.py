"""From a model's scores to its rows of results.csv and intervals.csv."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from icdbench.evaluation.catalogue import COUNTS, METRICS, find_metric
from icdbench.evaluation.draws import Draws
from icdbench.evaluation.measuring import Measured, measure
from icdbench.evaluation.rows import interval_rows, result_rows
from icdbench.evaluation.sample import NONE, Part, Sample, number_groups
from icdbench.evaluation.scores import CV, Scores, belongs

# Above this, a label has no intervals of its own, and has rows on the headline split and transfer.
MANY_LABELS = 200


@dataclass(frozen=True)
class Outcome:
    """The metrics and intervals that follow from a model's scores."""

    results: list[tuple[Any, ...]]  # variant, resample, split, label, metric, value
    intervals: list[tuple[Any, ...]]  # split, label, metric, value, low, high, draws


@dataclass(frozen=True)
class AnswerKey:
    """Everything that metrics need besides a model's scores.

    Attributes
    ----------
    truth : ndarray or CSR array of bool
        The labels of every document.
    groups : ndarray
        The group number of every document.
    labels : list of str
        The name of each column of `truth`.
    empty_column : bool
        Whether the labels are the 2019 paper's 19 groups, which keep its conventions: the
        ``paper_*`` metrics count a twentieth, empty label, and folds are never pooled.
    only_present : bool
        Whether each split is scored on just the labels that it has.
    missed : dict
        By split, the columns that count as neither ranked nor predicted, whatever their scores.
    """

    truth: Any
    groups: np.ndarray
    labels: list[str]
    empty_column: bool
    only_present: bool = False
    missed: dict[str, np.ndarray] = field(default_factory=dict)

    def metrics(
        self, scored: Scores, split: str, names: list[str] | None = None
    ) -> list[tuple[str, str, float]]:
        """The label, metric and value of metrics on one split.

        Parameters
        ----------
        scored : Scores
        split : str
            The name of the split, as in `missed`.
        names : list of str, optional
            By default, every metric, and each label's ``positives`` and ``predicted``.
        """
        sample = self.sample({split: scored})
        measured = _measure(sample, [*METRICS, *COUNTS] if names is None else names)
        return result_rows(sample, measured, self.labels)

    def value(self, scored: Scores, split: str, metric: str) -> float:
        """One metric for all labels together, with no work spent on any other.

        Parameters
        ----------
        scored, split
            As for `metrics`.
        metric : str
        """
        [measured] = measure(self.sample({split: scored}), [find_metric(metric)])
        return float(measured.values.item())

    def outcome(self, splits: dict[str, Scores], draws: int, seed: int) -> Outcome:
        """Every metric on every split, with intervals for all but a validation set beside a test.

        Parameters
        ----------
        splits : dict of Scores
        draws, seed : int
            Of the bootstrap. Models scored on the same rows with one seed get the same draws.
        """
        held_out = "test" if "test" in splits else "validation"
        folds = {name: scored for name, scored in splits.items() if belongs(name, CV)}
        headline = CV if folds else held_out
        is_few = len(self.labels) <= MANY_LABELS
        everything = METRICS | COUNTS
        overall = [name for name, metric in everything.items() if not metric.per_label]
        with_intervals = list(METRICS) if is_few else overall
        pooled = self.pooled_metrics([scored.rows for scored in folds.values()])

        results: list[tuple[Any, ...]] = []
        drawn: dict[tuple[str, str], list[tuple[Sample, Measured]]] = {}

        def score(name: str, split: str, sample: Sample, names: list[str], fold: int = 0) -> None:
            if not is_few and split not in (headline, "transfer"):
                names = [metric for metric in names if metric in overall]
            resampled = []
            if split in (CV, held_out, "transfer"):
                resampled = [metric for metric in names if metric in with_intervals]
            measured = _measure(sample, resampled, Draws(sample.n_groups, draws, seed, fold))
            for metric in resampled:
                drawn.setdefault((split, metric), []).append((sample, measured[metric]))
            measured |= _measure(sample, [metric for metric in names if metric not in measured])
            rows = result_rows(sample, {metric: measured[metric] for metric in names}, self.labels)
            results.extend(("", "", name, *row) for row in rows)

        for name, scored in splits.items():
            sample = self.sample({name: scored})
            if name in folds:
                by_fold = [metric for metric in everything if metric not in pooled]
                score(name, CV, sample, by_fold, list(folds).index(name))
            else:
                score(name, name, sample, list(everything))
        if pooled:
            score(CV, CV, self.sample(folds), pooled)

        intervals = []
        for split in (CV, held_out, "transfer"):
            for metric in with_intervals:
                if (split, metric) in drawn:
                    rows = interval_rows(metric, drawn[split, metric], self.labels)
                    intervals += [(split, *row) for row in rows]
        return Outcome(results, intervals)

    def pooled_metrics(self, folds: list[np.ndarray]) -> list[str]:
        """The metrics that are computed on all folds at once, so as to cover one set of labels.

        The answer does not depend on any model, so all are treated alike.

        Parameters
        ----------
        folds : list of ndarray
            The rows that each fold scores.
        """
        if self.empty_column or not folds:
            return []
        positives = np.array([self._positives(rows) for rows in folds])
        sizes = np.array([[len(rows)] for rows in folds])
        is_even = True
        for counts in (positives, sizes - positives):
            is_even &= np.array_equal(counts.any(axis=0), counts.all(axis=0))
        if is_even and len(self.labels) <= MANY_LABELS:
            return ["precision_macro"]  # it covers the labels that a model predicts
        return [name for name, m in (METRICS | COUNTS).items() if m.average in ("none", "macro")]

    def sample(
        self,
        splits: dict[str, Scores],
        kept: dict[str, np.ndarray] | None = None,
        column: int | None = None,
    ) -> Sample:
        """Some splits as one set of documents, under this key's rules.

        Parameters
        ----------
        splits : dict of Scores
        kept : dict, optional
            For each split, the positions of the rows that count. By default all do.
        column : int, optional
            The only label that counts.
        """
        parts, part_rows = [], []
        for name, scored in splits.items():
            positions = np.arange(len(scored.rows)) if kept is None else kept[name]
            missed = self.missed.get(name, NONE)
            parts.append(Part(scored.scores, scored.predictions, positions, missed))
            part_rows.append(scored.rows[positions])
        rows = np.concatenate(part_rows)
        truth, columns = self.truth[rows], np.arange(len(self.labels))
        if column is not None:
            columns = columns[[column]]
        elif self.only_present:
            columns = np.flatnonzero(self._positives(rows))
        if len(columns) < len(self.labels):
            truth = truth[:, columns]
        return Sample(truth, parts, columns, number_groups(self.groups[rows]), self.empty_column)

    def _positives(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.truth[rows].sum(axis=0)).ravel()


def _measure(sample: Sample, names: list[str], draws: Draws | None = None) -> dict[str, Measured]:
    metrics = [COUNTS.get(name) or find_metric(name) for name in names]
    return dict(zip(names, measure(sample, metrics, draws), strict=True))
