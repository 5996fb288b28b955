"""A random forest of shallow trees, each of which predicts every label."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.utils import check_random_state

from icdbench.classifiers.base import PlainClassifier
from icdbench.classifiers.products import SparseRows
from icdbench.classifiers.trees import FeatureColumns, add_tree_scores, grow_tree
from icdbench.engine.step import Cost
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload


class Forest(PlainClassifier):
    """``RandomForestClassifier(criterion="entropy")``, without its cost per tree and per label.

    Each tree sees a bootstrap of the rows, and each node draws √features candidates.

    Parameters
    ----------
    trees : int
    depth : int
        The most splits from the root to a leaf.
    random_state : int
    """

    def __init__(self, trees: int = 100, depth: int = 2, random_state: int = 0) -> None:
        self.trees = trees
        self.depth = depth
        self.random_state = random_state

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(seed_name="random-forest")

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        per_tree = 2e-4 + workload.fitted * workload.columns**0.5 * 6e-8
        return workload.cost(self.trees * per_tree)

    def _check_settings(self) -> None:
        self._require_positive("trees", "depth", whole=True)

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        n, n_features = X.shape
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        by_column = sparse.csc_array(X.astype(np.float32, copy=False))
        columns = FeatureColumns(
            by_column.indptr.astype(np.int64),
            by_column.indices.astype(np.int32, copy=False),
            by_column.data,
            np.zeros(n_features, bool),
            np.arange(n_features),
        )
        labels = np.ascontiguousarray(Y, np.uint8)
        n_log_n = xlogy(np.arange(n + 1), np.arange(n + 1))
        self.trees_ = []
        for _ in range(self.trees):
            drawn = np.bincount(random.integers(n, size=n), minlength=n)
            self.trees_.append(grow_tree(columns, labels, drawn, self.depth, n_log_n, random))

    def _probabilities(self, X: Any) -> np.ndarray:
        rows = SparseRows(sparse.csr_array(X.astype(np.float32, copy=False)), np.arange(X.shape[0]))
        total = np.zeros((X.shape[0], self.trees_[0].shares.shape[1]))
        for tree in self.trees_:
            add_tree_scores(tree, rows.csr, total)
        return total / len(self.trees_)
