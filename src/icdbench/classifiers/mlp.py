"""A perceptron with one hidden layer, trained step for step as scikit-learn's is."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from icdbench.classifiers.base import PlainClassifier, varying_labels
from icdbench.classifiers.network import Network
from icdbench.classifiers.products import select_rows
from icdbench.engine.step import Cost
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload

_BATCH = 200
_LEAST_GAIN = 1e-4
_PATIENCE = 10


class Mlp(PlainClassifier):
    """ReLU units and a sigmoid per label, trained by Adam in float32.

    The initial weights, batches, penalty and stopping rule are those of ``MLPClassifier`` with
    the same seed.

    Parameters
    ----------
    hidden : int
        Units in the hidden layer.
    epochs : int
        The most passes over the training rows.
    random_state : int
        Seeds the initial weights and the order of rows.

    Attributes
    ----------
    loss_curve_ : list of float
        Training loss in each epoch.
    """

    def __init__(self, hidden: int = 75, epochs: int = 200, random_state: int = 0) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.random_state = random_state

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(seed_name="mlp")

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        per_unit = workload.fitted * (workload.columns + 50) * 6e-11
        return workload.cost(self.epochs * self.hidden * per_unit)

    def _check_settings(self) -> None:
        self._require_positive("hidden", "epochs", whole=True)

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        X, targets, n = X.astype(np.float32, copy=False), Y.astype(np.float32), len(Y)
        random = check_random_state(self.random_state)
        network = Network(X.shape[1], self.hidden, Y.shape[1], random)
        self.loss_curve_: list[float] = []
        order, best, stalled = np.arange(n), np.inf, 0
        while len(self.loss_curve_) < self.epochs and stalled <= _PATIENCE:
            order = order[random.permutation(n)]
            batches = (order[start : start + _BATCH] for start in range(0, n, _BATCH))
            loss = sum(network.train(select_rows(X, rows), targets[rows]) for rows in batches) / n
            stalled = stalled + 1 if loss > best - _LEAST_GAIN else 0
            best = min(best, loss)
            self.loss_curve_.append(loss)
        self.layers_ = network.layers
        self.varying_, self.first_labels_ = varying_labels(Y), Y[0]

    def _probabilities(self, X: Any) -> np.ndarray:
        features = select_rows(X.astype(np.float64), np.arange(X.shape[0]))
        first, first_bias, second, second_bias = (a.astype(np.float64) for a in self.layers_)
        logits = np.maximum(features.times(first) + first_bias, 0) @ second + second_bias
        return np.where(self.varying_, expit(logits), self.first_labels_)
