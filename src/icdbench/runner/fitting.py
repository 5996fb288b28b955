"""Steps that fit a classifier on one partition, and the work that classifiers share."""

from typing import Any

import numpy as np

from icdbench.classifiers.distances import find_neighbours, squared_distances
from icdbench.classifiers.folds import Fold, FoldScores, score_fold, score_resamples
from icdbench.evaluation.splits import Partition
from icdbench.runner.blueprint import Blueprint
from icdbench.runner.features import Features
from icdbench.runner.study import Study
from icdbench.seeds import seed_for


def as_fold(study: Study, partition: Partition, features: Features | None, **shared: Any) -> Fold:
    features = features or Features(np.arange(len(study.truth)), None)
    train, test = features.positions(partition.train), features.positions(partition.test)
    # No classifier can learn from a label that it is never shown.
    y = np.zeros((len(features.rows), len(study.labels)), dtype=bool)
    y[train] = study.truth[partition.train]
    groups = study.groups[features.rows]
    return Fold(X=features.matrix, y=y, train=train, test=test, groups=groups, **shared)


def distances(features: Features) -> np.ndarray | None:
    return squared_distances(features.matrix)


def neighbours(
    study: Study, partition: Partition, features: Features, distances: np.ndarray | None, k: int
) -> Any:
    return find_neighbours(as_fold(study, partition, features, distances=distances), k)


def fit(
    blueprint: Blueprint,
    seed: int,
    study: Study,
    partition: Partition,
    features: Features | None,
    in_sample: bool,
    **shared: Any,
) -> FoldScores:
    estimator = blueprint.build(seed, labels=study.labels)
    return score_fold(estimator, as_fold(study, partition, features, **shared), in_sample)


def combine(
    blueprint: Blueprint,
    seed: int,
    study: Study,
    partition: Partition,
    members: list[FoldScores],
    inner: list[Partition],
    inner_fits: list[list[FoldScores]],
) -> FoldScores:
    """An ensemble of fitted members. It learns from their out-of-fold votes if given those."""
    train_votes: list[Any] = [member.train_predictions for member in members]
    if inner:
        order = np.argsort(np.concatenate([part.test for part in inner]))
        train_votes = [np.concatenate([f.predictions for f in fits])[order] for fits in inner_fits]
    test_votes = [member.predictions for member in members]
    combined: FoldScores = blueprint.build(seed).combine(
        test_votes, train_votes, study.truth[partition.train]
    )
    return combined


def refit_on_resamples(
    blueprint: Blueprint,
    seed: int,
    study: Study,
    partition: Partition,
    features: Features | None,
    resamples: int,
    suite_seed: int,
) -> list[FoldScores]:
    """Training bootstraps. Every model gets the same ones."""
    size = len(partition.train)
    random = np.random.default_rng(seed_for(suite_seed, "resamples"))
    counts = np.stack(
        [np.bincount(random.integers(size, size=size), minlength=size) for _ in range(resamples)]
    )
    estimator = blueprint.build(seed, labels=study.labels)
    has_terms = features is not None and features.terms is not None
    return score_resamples(estimator, as_fold(study, partition, features), counts, has_terms)
