"""Ensembles over other classifiers' 0/1 predictions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from icdbench.classifiers.base import MultilabelClassifier
from icdbench.classifiers.linear import LogisticOvR
from icdbench.classifiers.mlp import Mlp
from icdbench.classifiers.svm import RbfSvm
from icdbench.engine.step import Cost
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload
from icdbench.registry import USUAL_MEMBERS

Votes = Sequence[np.ndarray]


class _Ensemble(MultilabelClassifier):
    """Takes the votes that a run's members have cast, or else trains its own members."""

    members: Sequence[Any] | None
    random_state: int

    def fit(self, X: Any, y: Any, votes: Votes | None = None) -> Self:
        """Learn from the training documents.

        Parameters
        ----------
        X : array or sparse matrix of shape (documents, features)
        y : array of shape (documents, labels)
        votes : list of arrays like y, optional
            The members' predictions, in place of X. Scoring must then be given votes too.
        """
        if votes is None:
            X, _, Y = self._training_data(X, y)
            members = self.members or [Mlp(random_state=self.random_state), LogisticOvR(), RbfSvm()]
            self.members_ = [clone(member).fit(X, Y) for member in members]
            votes = self._votes(X) if self.contract().learns else []
        else:
            self._check_settings()
            Y = self._label_matrix(y)
        self._fit(votes, Y)
        return self

    def predict_proba(self, X: Any, votes: Votes | None = None) -> np.ndarray:
        """A column per label, or per class after a 1-D target. Parameters are as in `fit`."""
        return self._as_probabilities(self._combine(votes or self._votes(X)))

    def predict(self, X: Any, votes: Votes | None = None) -> np.ndarray:
        """The predicted labels, in the form that `fit` was given. Parameters are as there."""
        return self._as_predictions(self._combine(votes or self._votes(X)))

    decide = MultilabelClassifier.decide  # which speaks for this `predict`

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(members=() if self.members else USUAL_MEMBERS)

    def _votes(self, X: Any) -> Votes:
        X, _ = self._query_data(X)
        return [member.predict(X).reshape(X.shape[0], -1) for member in self.members_]

    def _fit(self, votes: Votes, Y: np.ndarray) -> None:
        """Learn nothing, unless overridden."""

    def _combine(self, votes: Votes) -> np.ndarray:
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

    def contract(self) -> Contract:
        """What it needs from a run."""
        return replace(super().contract(), learns=False)

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        return Cost(0.02 + workload.fitted * 1e-5)

    def _combine(self, votes: Votes) -> np.ndarray:
        return np.sum(votes, axis=0) / len(votes)


class Stacking(_Ensemble):
    """An `Mlp` over all the members' predictions of all labels.

    With members of its own, it learns from their in-sample predictions.

    Parameters
    ----------
    hidden, epochs, random_state : int
        Those of the `Mlp` on top.
    members : list of multi-label classifiers or None
        As for `Voting`.
    """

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

    def contract(self) -> Contract:
        """What it needs from a run."""
        return replace(super().contract(), seed_name="stacking")

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        per_unit = workload.fitted * workload.labels * 3e-10
        return Cost(0.02 + self.epochs * self.hidden * per_unit)

    def _check_settings(self) -> None:
        self._require_positive("hidden", "epochs", whole=True)

    def _fit(self, votes: Votes, Y: np.ndarray) -> None:
        self.combiner_ = Mlp(self.hidden, self.epochs, self.random_state).fit(_features(votes), Y)

    def _combine(self, votes: Votes) -> np.ndarray:
        return self.combiner_.predict_proba(_features(votes))


def _features(votes: Votes) -> np.ndarray:
    return np.hstack(votes).astype(np.float32)
