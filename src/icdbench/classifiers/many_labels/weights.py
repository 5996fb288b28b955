"""Fits the weights of one panel of labels, and prunes them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from icdbench.classifiers.many_labels.descent import descend
from icdbench.classifiers.many_labels.features import Features
from icdbench.classifiers.many_labels.freedom import find_freedom
from icdbench.classifiers.many_labels.panels import WIDTH

_ALL_WEIGHTS = 16_000_000
_FEWEST_WEIGHTS = 1000
_NEGLIGIBLE = 0.01  # of the effect of a label's strongest feature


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
    naive_bayes: bool = True

    def fit_panel(self, features: Features, Y: Any) -> tuple[sparse.csr_array, np.ndarray]:
        """The coefficients (labels × features) and intercepts for a sparse Y of one panel."""
        labels = Y.shape[1]
        positive = np.zeros((Y.shape[0], WIDTH), bool)
        positive[Y.nonzero()] = True
        freedom = find_freedom(features, positive, self.naive_bayes)
        weights, intercepts = descend(features.view, positive, freedom, self.C, self.tol, self.seed)

        by_label = weights.T[:labels].copy()
        kept = self.kept if features.centre is None else len(weights)
        coefficients = _prune(by_label, features, kept)
        # The intercept takes over what the dropped weights added to the mean margin.
        mean = features.mean.astype(np.float32)
        lost = np.einsum("lf,f->l", by_label, mean) - coefficients @ mean
        return coefficients, intercepts[:labels] + lost


def _prune(weights: np.ndarray, features: Features, kept: int) -> sparse.csr_array:
    """Of labels × features, the weights that most change a margin when their feature is present."""
    present = np.maximum(features.frequency, 1) / len(features.rows)
    effects = np.abs(weights)
    effects *= np.sqrt(features.mean_square / present).astype(np.float32)
    keep = effects > _NEGLIGIBLE * effects.max(axis=1, keepdims=True)
    starts = np.zeros(len(weights) + 1, np.int32)
    columns, values = [], []
    for label, wanted in enumerate(keep):
        chosen = np.flatnonzero(wanted)
        if len(chosen) > kept:
            strengths = effects[label, chosen]
            chosen = chosen[strengths > np.partition(strengths, -kept - 1)[-kept - 1]]
        starts[label + 1] = starts[label] + len(chosen)
        columns.append(chosen.astype(np.int32))
        values.append(weights[label].take(chosen))
    arrays = (np.concatenate(values), np.concatenate(columns), starts)
    return sparse.csr_array(arrays, weights.shape)
