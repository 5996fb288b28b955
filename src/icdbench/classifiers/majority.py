"""The floor: a classifier that does not read the note."""

from typing import Any

import numpy as np
from sklearn.utils import Tags

from icdbench.classifiers.base import PlainClassifier
from icdbench.engine.step import Cost
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload


class Majority(PlainClassifier):
    """Scores each label by its training prevalence, and predicts it where that is over a half."""

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(input="nothing", sparse_labels=True)

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        return Cost(0.02 + workload.fitted * 1e-5, workload.fitted * workload.labels / 1e6)

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        self.prevalence_ = Y.mean(axis=0)

    def _probabilities(self, X: Any) -> np.ndarray:
        return np.tile(self.prevalence_, (X.shape[0], 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
