"""The floor: a classifier that does not read the note."""

from typing import Any

import numpy as np
from sklearn.utils import Tags

from icdbench.classifiers.base import ProbabilityClassifier
from icdbench.classifiers.records import Fold, FoldScores


class Majority(ProbabilityClassifier):
    """Scores each label by its training prevalence, and predicts it where that is over a half."""

    shares = "nothing"

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        self.prevalence_ = Y.mean(axis=0)

    def _scores(self, X: Any) -> np.ndarray:
        return np.tile(self.prevalence_, (X.shape[0], 1))

    def _score_fold(self, fold: Fold, in_sample: bool) -> FoldScores:
        self._fit(None, fold.y_train)
        return self._answers(self._scores, fold, in_sample)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
