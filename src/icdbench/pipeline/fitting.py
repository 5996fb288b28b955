"""Steps that fit a classifier, and steps that use the fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from icdbench.methods.calling import (
    Answers,
    DistanceSource,
    FittedClassifier,
    Inputs,
    fit_classifier,
    fit_resamples,
)
from icdbench.methods.contract import Contract
from icdbench.methods.recipe import Fitted, Recipe
from icdbench.methods.wrapping import wrap_on_data
from icdbench.pipeline.features import Features
from icdbench.pipeline.spans import training_spans
from icdbench.tasks.task import Task

Fit = Fitted[FittedClassifier]


@dataclass(frozen=True)
class Votes:
    """A member's predictions for some documents."""

    rows: np.ndarray
    predictions: np.ndarray


@dataclass(frozen=True)
class Refit:
    """What a fit to one resample of the training rows gave."""

    answers: Answers
    coefficients: np.ndarray | None


def find_contract(
    recipe: Recipe, possible: list[Contract], task: Task, features: Features, rows: np.ndarray
) -> Contract:
    """How to call a plain estimator that could not be tried on made-up documents."""
    with recipe.built() as estimator:
        positions = features.positions(rows)
        return wrap_on_data(estimator, possible, features.X, positions, task.truth[rows])


def fit(
    recipe: Recipe,
    contract: Contract,
    seed: int,
    task: Task,
    features: Features | None,
    rows: np.ndarray,
    validation: np.ndarray | None = None,
    vectors: Any = None,
    metric: str | None = None,
    distances: DistanceSource | None = None,
    votes: list[list[Votes]] | None = None,
) -> Fit:
    """Fit on the documents `rows`. The classifier sees no other labels but those of `validation`.

    `votes` has each member's, in parts that together cover `rows`.
    """
    inputs = Inputs(
        features.X if features else None,
        _positions(features, rows),
        task.groups[rows],
        None if votes is None else [_in_order(parts) for parts in votes],
        distances,
        _validation(task, features, validation),
        training_spans(task, features, rows) if features else None,
        task.allowed,
    )
    with recipe.built(seed, task.labels, vectors, metric) as estimator:
        return Fitted(recipe.origin, fit_classifier(estimator, contract, inputs, task.truth[rows]))


def score(
    fit: Fit,
    features: Features | None,
    rows: np.ndarray,
    distances: DistanceSource | None = None,
    members: list[Answers] | None = None,
    large: bool = False,
) -> Answers:
    """Score the documents `rows`. An ensemble is given its `members`' answers for them."""
    votes = None if members is None else [member.predictions for member in members]
    X = features.X if features else None
    with fit.opened() as classifier:
        return classifier.score(
            Inputs(X, _positions(features, rows), None, votes, distances), large
        )


def vote(
    fit: Fit, features: Features | None, rows: np.ndarray, distances: DistanceSource | None = None
) -> Votes:
    """The predictions that an ensemble learns from."""
    return Votes(rows, score(fit, features, rows, distances).predictions)


def coefficients(fit: Fit, features: Features) -> np.ndarray | None:
    """Labels × terms, for a linear model of terms."""
    with fit.opened() as classifier:
        return None if features.terms is None else classifier.coefficients(len(features.terms))


def saved_state(fit: Fit) -> dict[str, Any]:
    """What the classifier needs to score again later."""
    with fit.opened() as classifier:
        return dict(classifier.estimators[0].save_state())


def refit_on_resamples(
    recipe: Recipe,
    contract: Contract,
    seed: int,
    task: Task,
    features: Features | None,
    rows: np.ndarray,
    test: np.ndarray,
    resamples: int,
    resampling_seed: int,
    validation: np.ndarray | None = None,
    vectors: Any = None,
    metric: str | None = None,
) -> list[Refit]:
    """Training bootstraps of `rows`, each scored on `test`. Every model gets the same ones."""
    size, random = len(rows), np.random.default_rng(resampling_seed)
    draws = (random.integers(size, size=size) for _ in range(resamples))
    counts = np.stack([np.bincount(drawn, minlength=size) for drawn in draws])
    inputs = Inputs(
        features.X if features else None,
        _positions(features, rows),
        task.groups[rows],
        validation=_validation(task, features, validation),
        spans=training_spans(task, features, rows) if features else None,
        allowed=task.allowed,
    )
    refits = []
    with recipe.built(seed, task.labels, vectors, metric) as estimator:
        for classifier in fit_resamples(estimator, contract, inputs, task.truth[rows], counts):
            refit = Fitted(recipe.origin, classifier)
            weights = coefficients(refit, features) if features else None
            refits.append(Refit(score(refit, features, test), weights))
    return refits


def _positions(features: Features | None, rows: np.ndarray) -> np.ndarray:
    return features.positions(rows) if features else rows


def _validation(
    task: Task, features: Features | None, rows: np.ndarray | None
) -> tuple[np.ndarray, Any] | None:
    return None if rows is None else (_positions(features, rows), task.truth[rows])


def _in_order(parts: list[Votes]) -> np.ndarray:
    order = np.argsort(np.concatenate([part.rows for part in parts]))
    return np.concatenate([part.predictions for part in parts])[order]
