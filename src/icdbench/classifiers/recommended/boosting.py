"""Gradient-boosted trees, fitted by scikit-learn and kept as plain arrays."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from icdbench.compiling import kernel

_DEPTH = 5
_INNER = 2**_DEPTH - 1
SETTINGS = {
    "max_iter": 100,
    "learning_rate": 0.08,
    "max_depth": _DEPTH,
    "max_leaf_nodes": None,
    "min_samples_leaf": 30,
    "l2_regularization": 10.0,
    "max_features": 0.2,
    "max_bins": 63,
    "early_stopping": False,
    "random_state": 0,
}
_ROWS_AT_ONCE = 64


class Trees(NamedTuple):
    """Complete trees, in which node ``i`` has the children ``2i + 1`` and ``2i + 2``.

    Attributes
    ----------
    column, threshold : ndarray of shape (trees, inner nodes)
        A row goes to the second child if its value is above the threshold.
    value : ndarray of shape (trees, leaves)
        These add up to the log odds.
    """

    column: np.ndarray
    threshold: np.ndarray
    value: np.ndarray

    @classmethod
    def none(cls) -> "Trees":
        """No tree at all."""
        return cls._blank(0)

    @classmethod
    def of(cls, fitted: HistGradientBoostingClassifier) -> "Trees":
        """The trees of a classifier with `SETTINGS`. scikit-learn has no public view of them."""
        trees = cls._blank(len(fitted._predictors))
        for tree, (predictor,) in enumerate(fitted._predictors):
            trees._copy(tree, predictor.nodes, 0, 0)
        trees.value[0] += fitted._baseline_prediction.item()
        return trees

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        """For each row of a float32 matrix."""
        return _descend(np.ascontiguousarray(X), *self)

    @classmethod
    def _blank(cls, trees: int) -> "Trees":
        threshold = np.full((trees, _INNER), np.inf, np.float32)
        return cls(np.zeros((trees, _INNER), np.uint8), threshold, np.zeros((trees, _INNER + 1)))

    def _copy(self, tree: int, nodes: Any, node: int, place: int) -> None:
        own = nodes[node]
        if own["is_leaf"]:
            while place < _INNER:  # the blank nodes below send every row to their first child
                place = 2 * place + 1
            self.value[tree, place - _INNER] = own["value"]
            return
        threshold = np.float32(own["num_threshold"])
        if threshold > own["num_threshold"]:
            threshold = np.nextafter(threshold, np.float32(-np.inf))
        self.column[tree, place], self.threshold[tree, place] = own["feature_idx"], threshold
        self._copy(tree, nodes, own["left"], 2 * place + 1)
        self._copy(tree, nodes, own["right"], 2 * place + 2)


def fit_trees(X: np.ndarray, y: np.ndarray, weight: np.ndarray) -> Trees:
    """Trees for the log odds of `y`."""
    return Trees.of(HistGradientBoostingClassifier(**SETTINGS).fit(X, y, sample_weight=weight))


@kernel(nogil=True)
def _descend(
    X: np.ndarray, column: np.ndarray, threshold: np.ndarray, value: np.ndarray
) -> np.ndarray:
    """Many rows take each step together, so that no step waits for the one before."""
    total = np.zeros(len(X))
    place = np.empty(_ROWS_AT_ONCE, np.uint64)
    for start in range(0, len(X), _ROWS_AT_ONCE):
        rows, sums = X[start : start + _ROWS_AT_ONCE], total[start : start + _ROWS_AT_ONCE]
        for tree in range(len(value)):
            columns, thresholds, values = column[tree], threshold[tree], value[tree]
            place[:] = 0
            for _ in range(_DEPTH):
                for i in range(len(rows)):
                    at = place[i]
                    place[i] = (
                        at + at + np.uint64(1) + np.uint64(rows[i, columns[at]] > thresholds[at])
                    )
            for i in range(len(rows)):
                sums[i] += values[place[i] - np.uint64(_INNER)]
    return total
