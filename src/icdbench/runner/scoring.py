"""Steps that turn a model's scores into metrics and intervals."""

from typing import Any

import numpy as np

from icdbench.classifiers.folds import FoldScores
from icdbench.evaluation.answer_key import AnswerKey, Outcome
from icdbench.evaluation.splits import Partition
from icdbench.runner.study import Study
from icdbench.runs.records import Scores

RESAMPLED_METRICS = ("auroc", "auprc", "auroc_macro", "auprc_macro")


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
    judge = AnswerKey(study.truth, study.groups, study.labels, empty_column)
    splits: dict[str, Scores] = {}
    for partition, fitted in zip(partitions, fits, strict=True):
        splits |= by_split(partition, fitted)
    return judge.outcome(splits, draws, seed)


def evaluate_resamples(
    study: Study, partition: Partition, fits: list[FoldScores]
) -> list[tuple[Any, ...]]:
    judge = AnswerKey(study.truth, study.groups, study.labels, False)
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
    rows = AnswerKey(study.truth, study.groups, study.labels, empty_column).metrics(scored)
    return next(value for label, name, value in rows if (label, name) == ("all", metric))
