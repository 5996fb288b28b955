"""Steps that turn a model's scores into metrics and intervals."""

from typing import Any

import numpy as np

from icdbench.evaluation.answer_key import AnswerKey, Outcome
from icdbench.evaluation.splits import Partition
from icdbench.methods.calling import Answers
from icdbench.pipeline.fitting import Refit
from icdbench.runs.records import Scores
from icdbench.tasks.task import Task

RESAMPLED_METRICS = ("auroc", "auprc", "auroc_macro", "auprc_macro")


def by_split(partition: Partition, answers: Answers) -> dict[str, Scores]:
    """The answers for all that a partition scores, cut into its splits."""
    splits, start = {}, 0
    for name, rows in partition.scored.items():
        part = slice(start, start + len(rows))
        splits[name] = Scores(rows, answers.scores[part], answers.predictions[part])
        start = part.stop
    return splits


def all_splits(partitions: list[Partition], answers: list[Answers]) -> dict[str, Scores]:
    """A model's answers on each partition, by split."""
    splits: dict[str, Scores] = {}
    for partition, given in zip(partitions, answers, strict=True):
        splits |= by_split(partition, given)
    return splits


def evaluate(
    task: Task,
    partitions: list[Partition],
    answers: list[Answers],
    empty_column: bool,
    draws: int,
    seed: int,
) -> Outcome:
    """The metrics and intervals of one model, from its answers on each partition."""
    return _answer_key(task, empty_column).outcome(all_splits(partitions, answers), draws, seed)


def evaluate_resamples(task: Task, test: np.ndarray, refits: list[Refit]) -> list[tuple[Any, ...]]:
    """The rows of results.csv for each training bootstrap."""
    key = _answer_key(task, empty_column=False)
    rows = []
    for number, refit in enumerate(refits, 1):
        scored = Scores(test, refit.answers.scores, refit.answers.predictions)
        for label, metric, value in key.metrics(scored, "test", list(RESAMPLED_METRICS)):
            if metric in RESAMPLED_METRICS:
                rows.append(("", str(number), "test", label, metric, value))
    return rows


def validation_score(
    task: Task, partition: Partition, answers: Answers, metric: str, empty_column: bool
) -> float:
    """A search candidate's score on the partition's first split, which is never a test set."""
    split, scored = next(iter(by_split(partition, answers).items()))
    return _answer_key(task, empty_column).value(scored, split, metric)


def _answer_key(task: Task, empty_column: bool) -> AnswerKey:
    return AnswerKey(task.truth, task.groups, task.labels, empty_column)
