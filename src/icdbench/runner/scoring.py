"""Steps that turn a model's scores into metrics and intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from icdbench.classifiers.folds import FoldScores
from icdbench.evaluation.metrics import score_table
from icdbench.evaluation.splits import Partition
from icdbench.runner.study import Study
from icdbench.runs.records import CV, Scores, belongs
from icdbench.stats.intervals import interval_table

RESAMPLED_METRICS = ("auroc", "auprc", "auroc_macro", "auprc_macro")


@dataclass(frozen=True)
class Judge:
    """Everything that metrics need besides a model's scores."""

    truth: np.ndarray
    groups: np.ndarray
    labels: list[str]
    empty_column: bool

    def metrics(self, scored: Scores) -> list[tuple[str, str, float]]:
        truth = self.truth[scored.rows]
        return score_table(truth, scored.scores, scored.predictions, self.labels, self.empty_column)

    def outcome(self, splits: dict[str, Scores], draws: int, seed: int) -> "Outcome":
        rows = [("", "", name, *row) for name, s in splits.items() for row in self.metrics(s)]
        return Outcome(splits, rows, self._intervals(splits, draws, seed))

    def _intervals(self, splits: dict[str, Scores], draws: int, seed: int) -> list[tuple[Any, ...]]:
        parts = {
            split: [scored for name, scored in splits.items() if belongs(name, split)]
            for split in (CV, "test", "transfer")
        }
        return [
            (name, *row)
            for name, scored in parts.items()
            if scored
            for row in interval_table(
                self.truth, self.groups, scored, self.labels, self.empty_column, draws, seed
            )
        ]


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, Scores]
    results: list[tuple[Any, ...]]  # variant, resample, split, label, metric, value
    intervals: list[tuple[Any, ...]]  # split, label, metric, value, low, high, draws


def by_split(partition: Partition, fitted: FoldScores) -> dict[str, Scores]:
    edges = np.cumsum([len(rows) for rows in partition.scored.values()])[:-1]
    pieces = zip(np.split(fitted.scores, edges), np.split(fitted.predictions, edges), strict=True)
    return {
        name: Scores(rows, *piece)
        for (name, rows), piece in zip(partition.scored.items(), pieces, strict=True)
    }


def evaluate(
    study: Study,
    partitions: list[Partition],
    fits: list[FoldScores],
    empty_column: bool,
    draws: int,
    seed: int,
) -> Outcome:
    judge = Judge(study.truth, study.groups, study.labels, empty_column)
    splits: dict[str, Scores] = {}
    for partition, fitted in zip(partitions, fits, strict=True):
        splits |= by_split(partition, fitted)
    return judge.outcome(splits, draws, seed)


def evaluate_resamples(
    study: Study, partition: Partition, fits: list[FoldScores]
) -> list[tuple[Any, ...]]:
    judge = Judge(study.truth, study.groups, study.labels, False)
    return [
        ("", str(number), split, label, metric, value)
        for number, fitted in enumerate(fits, 1)
        for split, scored in by_split(partition, fitted).items()
        for label, metric, value in judge.metrics(scored)
        if metric in RESAMPLED_METRICS
    ]


def validation_score(
    study: Study, partition: Partition, fitted: FoldScores, metric: str, empty_column: bool
) -> float:
    """A search candidate's score on the partition's first split, which is never a test set."""
    scored = next(iter(by_split(partition, fitted).values()))
    rows = Judge(study.truth, study.groups, study.labels, empty_column).metrics(scored)
    return next(value for label, name, value in rows if (label, name) == ("all", metric))
