"""Margins for training rows from fits that did not see them, on a sample of the labels."""

from typing import Any

import numpy as np

from icdbench.classifiers.many_labels.calibration import Tally, tally
from icdbench.classifiers.many_labels.features import Features
from icdbench.classifiers.many_labels.margins import find_margins
from icdbench.classifiers.many_labels.panels import WIDTH, in_threads, panels
from icdbench.classifiers.many_labels.weights import Training
from icdbench.classifiers.products import SparseRows

_FOLDS = 5
_MOST_PANELS = 4  # in each fold


def trial_panels(labels: int) -> int:
    """How many panels `held_out_tallies` fits for so many labels."""
    return _FOLDS * min(len(panels(labels)), _MOST_PANELS)


def held_out_tallies(
    training: Training, features: Features, Y: Any, groups: np.ndarray
) -> list[Tally]:
    """Cross-validate some labels, with other ones in each fold.

    Parameters
    ----------
    training : Training
    features : Features
    Y : CSC matrix of bool, shape (rows, labels)
    groups : ndarray
        For each row. A group is held out whole: a patient's other notes would flatter the fit.
    """
    random = np.random.default_rng(training.seed)
    names, group = np.unique(groups, return_inverse=True)
    if len(names) < 2:
        return []
    fold_of = random.permutation(len(names))[group] % _FOLDS
    counts = np.diff(Y.indptr)

    trials = []
    for fold in np.unique(fold_of):
        train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        part = features.part(train)
        labels, shares = sample_labels(counts, random)
        for panel in panels(len(labels)):
            trials.append((part, train, test, labels[panel], shares[panel]))

    def run(trial: tuple[Any, ...]) -> Tally:
        part, train, test, labels, shares = trial
        truth = Y[:, labels].tocsr()
        coefficients, intercepts = training.fit_panel(part, truth[train])
        held_out = SparseRows(features.matrix, features.rows[test])
        margins = find_margins(held_out, coefficients.tocsc(), intercepts)
        rates = truth[train].sum(axis=0) / len(train)
        return tally(margins, truth[test].toarray(), rates, shares)

    return in_threads(run, trials)


def sample_labels(counts: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Labels of every frequency, the frequent more often, and how many each one stands for."""
    size = _MOST_PANELS * WIDTH
    if len(counts) <= size:
        return np.arange(len(counts)), np.ones(len(counts))
    chance = np.sqrt(counts)
    step = chance.sum() / size
    marks = (np.arange(size) + random.random()) * step
    drawn = np.searchsorted(np.cumsum(chance)[:-1], marks)
    labels, times = np.unique(drawn, return_counts=True)
    return labels, times * step / chance[labels]
