"""Steps that turn a model's scores into metrics and intervals."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from icdbench.evaluation.answer_key import AnswerKey, Outcome
from icdbench.evaluation.splits import Partition
from icdbench.evaluation.thresholds import apply_thresholds, tune_thresholds
from icdbench.methods.calling import Answers
from icdbench.pipeline.fitting import Refit
from icdbench.runs.answer_key import ScoringRules
from icdbench.runs.records import Scores
from icdbench.tasks.task import Task

RESAMPLED_METRICS = ["auroc", "auroc_macro", "auprc", "auprc_macro"]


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


def tune(task: Task, partitions: list[Partition], answers: list[Answers]) -> dict[str, float]:
    """A model's threshold for each split."""
    return tune_thresholds(task.truth, task.groups, all_splits(partitions, answers))


def decided_fits(
    task: Task,
    partitions: list[Partition],
    model_seeds: list[int],
    answers: list[list[Answers]],
    thresholds: list[dict[str, float]],
) -> Iterator[tuple[int, dict[str, Scores]]]:
    """Each seed, and its scores with its thresholds applied.

    Some estimators take a seed and never use it. If all fits agree, only the first is given.
    """
    if all(_agree(answers[0], other) for other in answers[1:]):
        model_seeds = model_seeds[:1]
    for number, seed in enumerate(model_seeds):
        splits = all_splits(partitions, answers[number])
        yield seed, apply_thresholds(splits, thresholds[number], task.groups)


def _agree(first: list[Answers], second: list[Answers]) -> bool:
    return all(
        np.array_equal(a.scores, b.scores) and np.array_equal(a.predictions, b.predictions)
        for a, b in zip(first, second, strict=True)
    )


def evaluate(
    task: Task,
    rules: ScoringRules,
    partitions: list[Partition],
    model_seeds: list[int],
    answers: list[list[Answers]],
    thresholds: list[dict[str, float]],
    draws: int,
    seed: int,
) -> Outcome:
    """The metrics and intervals of one model. `answers` and `thresholds` have an item per seed."""
    fits = decided_fits(task, partitions, model_seeds, answers, thresholds)
    return _answer_key(task, rules).outcome_over_seeds(fits, draws, seed)


def evaluate_resamples(
    task: Task, rules: ScoringRules, test: np.ndarray, refits: list[Refit]
) -> list[tuple[Any, ...]]:
    """The rows of results.csv for each training bootstrap."""
    key = _answer_key(task, rules)
    rows = []
    for number, refit in enumerate(refits, 1):
        scored = Scores(test, refit.answers.scores, refit.answers.predictions)
        for label, metric, value in key.metrics(scored, "test", RESAMPLED_METRICS):
            if metric in RESAMPLED_METRICS:
                rows.append(("", str(number), "test", label, metric, value))
    return rows


def validation_score(
    task: Task, rules: ScoringRules, partition: Partition, answers: Answers, metric: str, tune: bool
) -> float:
    """A search candidate's score on the partition's first split, which is never a test set."""
    name, scored = next(iter(by_split(partition, answers).items()))
    if tune:
        splits = {"validation": scored}
        thresholds = tune_thresholds(task.truth, task.groups, splits)
        scored = apply_thresholds(splits, thresholds, task.groups)["validation"]
    return _answer_key(task, rules).value(scored, name, metric)


def _answer_key(task: Task, rules: ScoringRules) -> AnswerKey:
    return rules.answer_key(task.documents, task.truth, task.labels)
