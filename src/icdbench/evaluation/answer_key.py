"""From a model's scores to its rows of results.csv and intervals.csv."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from icdbench.evaluation.bootstrap import Resampled, over_seeds, resample
from icdbench.evaluation.catalogue import MEASURES, METRICS, find_metric
from icdbench.evaluation.formulas.arithmetic import defined_mean
from icdbench.evaluation.listing import MANY_LABELS, Listing
from icdbench.evaluation.measuring import Measured, measure
from icdbench.evaluation.rows import estimates_by_label, interval_row, result_rows
from icdbench.evaluation.sample import NONE, Part, Sample, number_groups
from icdbench.evaluation.scores import CV, Scores, belongs


@dataclass(frozen=True)
class Outcome:
    """The metrics and intervals that follow from a model's scores."""

    results: list[tuple[Any, ...]]  # variant, resample, split, label, metric, value
    intervals: list[tuple[Any, ...]]  # split, label, metric, value, low, high, draws
    seeds: list[tuple[Any, ...]]  # seed, split, label, metric, value; none for a single fit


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
        measured = _measure(sample, list(MEASURES) if names is None else names)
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

    def outcome(
        self, splits: dict[str, Scores], draws: int, seed: int, listing: Listing | None = None
    ) -> Outcome:
        """A model's metrics on every split, and their intervals.

        Parameters
        ----------
        splits : dict of Scores
        draws, seed : int
            Of the bootstrap. Models scored on the same rows with one seed get the same draws.
        listing : Listing, optional
            Only to check a run that was stored in an earlier one.
        """
        return self.outcome_over_seeds([(0, splits)], draws, seed, listing)

    def outcome_over_seeds(
        self,
        fits: Iterable[tuple[int, dict[str, Scores]]],
        draws: int,
        seed: int,
        listing: Listing | None = None,
    ) -> Outcome:
        """The `outcome` of a model that was fitted once or more: means over its seeds.

        Parameters
        ----------
        fits : iterable of (int, dict of Scores)
            Each seed of the model, with that fit's output.
        draws, seed, listing
            As for `outcome`.
        """
        values, estimates = [], {}
        for model_seed, splits in fits:
            rows, estimates[model_seed] = self._of_one_fit(splits, draws, seed, listing)
            values.append([row[-1] for row in rows])
        means = defined_mean(np.array(values)).tolist()
        results = [(*row[:-1], mean) for row, mean in zip(rows, means, strict=True)]

        intervals = []
        for split, label, metric in estimates[model_seed]:
            mean = over_seeds([of_fit[split, label, metric] for of_fit in estimates.values()])
            intervals.append((split, label, metric, *interval_row(metric, mean)))
        seeds = []
        if len(estimates) > 1:
            for model_seed, of_fit in estimates.items():
                seeds += [(str(model_seed), *key, found.value) for key, found in of_fit.items()]
        return Outcome(results, intervals, seeds)

    def _of_one_fit(
        self, splits: dict[str, Scores], draws: int, seed: int, listing: Listing | None
    ) -> tuple[list[tuple[Any, ...]], dict[tuple[str, str, str], Resampled]]:
        """Its rows of results.csv, and its draws by split, label and metric."""
        folds = {name: scored for name, scored in splits.items() if belongs(name, CV)}
        if listing is None:
            pooled = self.pooled_metrics([scored.rows for scored in folds.values()])
            listing = Listing.of(splits, len(self.labels), pooled)
        samples = {name: self.sample({name: scored}) for name, scored in splits.items()}
        if listing.pooled:
            samples[CV] = self.sample(folds)

        results = []
        drawn = defaultdict(list)
        for name, sample in samples.items():
            split, fold = (CV, list(folds).index(name)) if name in folds else (name, 0)
            listed = listing.results(name)
            resampled = [metric for metric in listing.intervals(split) if metric in listed]
            found = resample(sample, [METRICS[metric] for metric in resampled], draws, seed, fold)
            measured = dict(zip(resampled, found, strict=True))
            measured |= _measure(sample, [metric for metric in listed if metric not in resampled])
            for metric in resampled:
                drawn[split, metric].append((sample, measured[metric]))
            measured = {metric: measured[metric] for metric in listed}
            for row in result_rows(sample, measured, self.labels, listing.counts_labels):
                results.append(("", "", name, *row))

        estimates = {}
        for split in listing.resampled:
            for metric in listing.intervals(split):
                if (split, metric) in drawn:
                    by_fold = drawn[split, metric]
                    by_label = estimates_by_label(metric, by_fold, self.labels, listing.widens)
                    for label, estimate in by_label.items():
                        estimates[split, label, metric] = estimate
        return results, estimates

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
        return [name for name in MEASURES if MEASURES[name].average in ("none", "macro")]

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


def _measure(sample: Sample, names: list[str]) -> dict[str, Measured]:
    metrics = [MEASURES.get(name) or find_metric(name) for name in names]
    return dict(zip(names, measure(sample, metrics), strict=True))
