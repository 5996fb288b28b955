"""Ensembles over other classifiers' 0/1 predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from icdbench.classifiers.base import ProbabilityClassifier
from icdbench.classifiers.linear import LogisticOvR
from icdbench.classifiers.mlp import Mlp
from icdbench.classifiers.records import FoldScores
from icdbench.classifiers.svm import RbfSvm

Votes = Sequence[np.ndarray]


class _Ensemble(ProbabilityClassifier):
    """``combine`` takes votes that members have already cast; ``fit`` trains the members too."""

    shares = "members"
    learns = False
    members: Sequence[Any] | None
    random_state: int

    def combine(
        self, test_votes: Votes, train_votes: Votes | None, y_train: np.ndarray
    ) -> FoldScores:
        """Score test rows from each member's predictions (rows × labels).

        ``train_votes`` and ``y_train`` are read only by an ensemble that ``learns``.
        """
        self._check_settings()
        combiner = self._fit_combiner(train_votes, y_train)
        scores = self._combined(combiner, test_votes)
        return FoldScores(scores, scores > self._threshold)

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        members = self.members or [Mlp(random_state=self.random_state), LogisticOvR(), RbfSvm()]
        self.members_ = [clone(member).fit(X, Y) for member in members]
        self.combiner_ = self._fit_combiner(self._votes(X) if self.learns else None, Y)

    def _scores(self, X: Any) -> np.ndarray:
        return self._combined(self.combiner_, self._votes(X))

    def _votes(self, X: Any) -> Votes:
        return [member.predict(X).reshape(X.shape[0], -1) for member in self.members_]

    def _fit_combiner(self, votes: Votes | None, Y: np.ndarray) -> Any:
        return None

    def _combined(self, combiner: Any, votes: Votes) -> np.ndarray:
        raise NotImplementedError


class Voting(_Ensemble):
    """Predicts a label when more than half of the members do; its score is their share.

    Parameters
    ----------
    members : list of multi-label classifiers or None
        What ``fit`` trains: by default `Mlp`, `LogisticOvR` and `RbfSvm`.
    random_state : int
        Seeds the default `Mlp`.
    """

    def __init__(self, members: Sequence[Any] | None = None, random_state: int = 0) -> None:
        self.members = members
        self.random_state = random_state

    def _combined(self, combiner: None, votes: Votes) -> np.ndarray:
        return np.sum(votes, axis=0) / len(votes)


class Stacking(_Ensemble):
    """An `Mlp` over all the members' predictions of all labels.

    ``fit`` trains it on in-sample predictions; ``combine`` on whichever it is given.

    Parameters
    ----------
    hidden, epochs, random_state : int
        Those of the `Mlp` on top.
    members : list of multi-label classifiers or None
        As for `Voting`.
    """

    learns = True

    def __init__(
        self,
        hidden: int = 75,
        epochs: int = 200,
        random_state: int = 0,
        members: Sequence[Any] | None = None,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.random_state = random_state
        self.members = members

    def _check_settings(self) -> None:
        self._require_positive("hidden", "epochs", whole=True)

    def _fit_combiner(self, votes: Votes | None, Y: np.ndarray) -> Mlp:
        if votes is None:
            raise ValueError("Stacking needs its members' predictions for the training rows.")
        return Mlp(self.hidden, self.epochs, self.random_state).fit(_features(votes), Y)

    def _combined(self, combiner: Mlp, votes: Votes) -> np.ndarray:
        return combiner.predict_proba(_features(votes))


def _features(votes: Votes) -> np.ndarray:
    return np.hstack(votes).astype(np.float32)
