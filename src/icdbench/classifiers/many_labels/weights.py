"""Fits the weights of one panel of labels, and prunes them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from icdbench.classifiers.many_labels.descent import descend
from icdbench.classifiers.many_labels.features import Features
from icdbench.classifiers.many_labels.freedom import find_freedom
from icdbench.classifiers.many_labels.panels import WIDTH
from icdbench.compiling import kernel

_ALL_WEIGHTS = 16_000_000
_FEWEST_WEIGHTS = 1000
_NEGLIGIBLE = 0.005  # of the effect of a label's strongest feature


def most_weights(labels: int) -> int:
    """The weights that each of so many labels may keep."""
    return max(_ALL_WEIGHTS // max(labels, 1), _FEWEST_WEIGHTS)


@dataclass(frozen=True)
class Training:
    """The settings of a fit. `kept` is the most weights for a label; see `descend` for the rest."""

    C: float
    tol: float
    seed: int
    kept: int

    def fit_panel(self, features: Features, Y: Any) -> tuple[sparse.csr_array, np.ndarray]:
        """The coefficients (labels × features) and intercepts for a sparse Y of one panel."""
        labels = Y.shape[1]
        positive = np.zeros((Y.shape[0], WIDTH), bool)
        positive[Y.nonzero()] = True
        freedom = find_freedom(features, positive)
        weights, intercepts = descend(features.view, positive, freedom, self.C, self.tol, self.seed)

        present = np.maximum(features.frequency, 1) / len(positive)
        typical = np.sqrt(features.mean_square / present).astype(np.float32)
        kept = self.kept if features.centre is None else len(typical)
        least = _least_effects(weights, typical, kept)
        arrays, lost = _prune(weights, typical, least[:labels], features.mean)
        coefficients = sparse.csr_array(arrays, (labels, len(typical)))
        return coefficients, (intercepts[:labels] + lost).astype(np.float32)


def _least_effects(weights: np.ndarray, typical: np.ndarray, kept: int) -> np.ndarray:
    """For each label, the effect on a margin that a weight must exceed to be kept."""
    effects = np.abs(weights) * typical[:, None]
    least = np.float32(_NEGLIGIBLE) * effects.max(axis=0)
    if kept < len(typical):
        by_label = np.ascontiguousarray(effects.T)
        by_label.partition(-kept - 1)
        least = np.maximum(least, by_label[:, -kept - 1])
    return least


@kernel(nogil=True)
def _prune(
    weights: np.ndarray, typical: np.ndarray, least: np.ndarray, mean: np.ndarray
) -> tuple[tuple[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
    """The CSR arrays of the kept weights, and what the others added to the mean margin."""
    labels = len(least)
    starts = np.zeros(labels + 1, np.int32)
    lost = np.zeros(labels)
    for feature in range(len(typical)):
        for label in range(labels):
            keep = abs(weights[feature, label]) * typical[feature] > least[label]
            starts[label + 1] += keep
            lost[label] += 0.0 if keep else weights[feature, label] * mean[feature]
    starts[:] = np.cumsum(starts)

    values = np.empty(starts[-1], np.float32)
    columns = np.empty(starts[-1], np.int32)
    ends = starts[:-1].copy()
    for feature in range(len(typical)):
        for label in range(labels):
            if abs(weights[feature, label]) * typical[feature] > least[label]:
                values[ends[label]] = weights[feature, label]
                columns[ends[label]] = feature
                ends[label] += 1
    return (values, columns, starts), lost
