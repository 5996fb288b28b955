"""Fits any classifier and scores with it, exactly as its contract says."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from icdbench.errors import InputError
from icdbench.methods.contract import Contract, covers
from icdbench.methods.outputs import checked_answer
from icdbench.methods.precision import compact

DENSE_BYTES = 2 * 2**30
ROWS_AT_ONCE = 16_384
_SCORES_AT_ONCE = 2**23
_MAX_DENSE_COEFFICIENTS = 2**26


class DistanceSource(Protocol):
    """Work on distances that several models share."""

    def between(self, X: Any, rows: np.ndarray, train: np.ndarray) -> Any:
        """The distances from ``X[rows]`` to ``X[train]``."""


@dataclass(frozen=True)
class Inputs:
    """Some documents, with everything about them that a contract can ask for.

    Attributes
    ----------
    X : matrix, Corpus, sequence of str or None
        These documents and perhaps others.
    rows : ndarray of int
        Which rows of `X` are meant.
    groups : ndarray, optional
        For each of `rows`.
    votes : list of ndarray, optional
        Each member's predictions for `rows`.
    distances : DistanceSource, optional
    validation : (ndarray, matrix), optional
        Other rows of `X`, and their labels.
    spans : ndarray of int, optional
        A row for each marked span: its row of `X`, label, start, end and mention.
    allowed : ndarray of bool, optional
        The labels that are scored even if none of these documents has them.
    """

    X: Any
    rows: np.ndarray
    groups: np.ndarray | None = None
    votes: list[np.ndarray] | None = None
    distances: DistanceSource | None = None
    validation: tuple[np.ndarray, Any] | None = None
    spans: np.ndarray | None = None
    allowed: np.ndarray | None = None

    def part(self, which: slice | np.ndarray) -> "Inputs":
        """Some of the documents, by their position in `rows`."""
        return replace(
            self,
            rows=self.rows[which],
            groups=None if self.groups is None else self.groups[which],
            votes=None if self.votes is None else [vote[which] for vote in self.votes],
        )


class Answers(NamedTuple):
    """Two arrays of documents × labels: the scores, and True where a label is predicted."""

    scores: np.ndarray
    predictions: np.ndarray


@dataclass(frozen=True)
class FittedClassifier:
    """A classifier that is ready to score.

    Attributes
    ----------
    contract : Contract
    estimators : list
        One for all the labels that were fitted, or one for each.
    fitted : ndarray of bool
        Which labels those are.
    constants : ndarray of bool
        For each other label, the value that it had throughout training.
    train : ndarray of int
        The rows that it was fitted on.
    """

    contract: Contract
    estimators: list[Any]
    fitted: np.ndarray
    constants: np.ndarray
    train: np.ndarray

    @classmethod
    def of(cls, estimator: Any, contract: Contract, labels: int) -> "FittedClassifier":
        """From an estimator that has been fitted to all of so many labels."""
        every = np.ones(labels, bool)
        return cls(contract, [estimator], every, ~every, np.arange(0))

    def score(self, inputs: Inputs, large: bool = False) -> Answers:
        """Score the documents, a block at a time. A `large` task's scores are compact."""
        predictions = np.tile(self.constants, (len(inputs.rows), 1))
        scores = predictions.astype(np.float32 if large else np.float64)
        if not self.estimators:
            return Answers(scores, predictions)
        columns = np.split(np.flatnonzero(self.fitted), len(self.estimators))
        size = min(ROWS_AT_ONCE, _SCORES_AT_ONCE // len(self.fitted))
        for start in range(0, len(inputs.rows), size):
            block = slice(start, start + size)
            part = inputs.part(block)
            X, keywords = _arguments(self.contract, part, self.train)
            for estimator, labels in zip(self.estimators, columns, strict=True):
                answers = self._ask(estimator, X, keywords, (len(part.rows), len(labels)))
                place = (block,) if len(labels) == len(self.fitted) else (block, labels)
                scores[place] = compact(answers.scores) if large else answers.scores
                predictions[place] = answers.predictions
        return Answers(scores, predictions)

    def _ask(
        self, estimator: Any, X: Any, keywords: dict[str, Any], shape: tuple[int, int]
    ) -> Answers:
        method = self.contract.scoring_method
        scores = checked_answer(getattr(estimator, method)(X, **keywords), method, shape)
        if method == "predict":
            decisions = scores
        elif covers(estimator, "decide", "predict"):
            return Answers(scores, np.asarray(estimator.decide(scores), bool).reshape(shape))
        elif hasattr(estimator, "predict"):
            decisions = estimator.predict(X, **keywords)
        else:
            decisions = scores > (0.5 if self.contract.scores == "probabilities" else 0)
        return Answers(scores, checked_answer(decisions, "predict", shape) == 1)

    def coefficients(self, features: int) -> np.ndarray | None:
        """Labels × `features` as float32, or None unless the model is linear in those."""
        parts: list[Any] = [getattr(estimator, "coef_", None) for estimator in self.estimators]
        if len(self.fitted) * features <= _MAX_DENSE_COEFFICIENTS:
            parts = [part.toarray() if sparse.issparse(part) else part for part in parts]
        if not parts or not all(isinstance(part, np.ndarray) for part in parts):
            return None
        stacked = np.vstack(parts)
        if stacked.shape != (self.fitted.sum(), features):
            return None
        coefficients = np.zeros((len(self.fitted), features), np.float32)
        coefficients[self.fitted] = stacked
        return coefficients


def fit_classifier(estimator: Any, contract: Contract, inputs: Inputs, Y: Any) -> FittedClassifier:
    """Fit an estimator, or a copy of it for each label.

    Parameters
    ----------
    estimator : object
    contract : Contract
    inputs : Inputs
        The training documents.
    Y : ndarray or CSR array of bool
        Their labels.
    """
    Y = sparse.csr_array(Y)
    positives = Y.sum(axis=0)
    always = positives == Y.shape[0]
    fitted = ((positives > 0) & ~always) | (contract.labels == "all")
    estimators = []
    if fitted.any():
        X, keywords = _training_arguments(contract, inputs)
        by_label, validation = Y.tocsc(), keywords.get("validation")
        for labels in np.flatnonzero(fitted) if contract.labels == "each" else [fitted]:
            own = clone(estimator, safe=False) if contract.labels == "each" else estimator
            if validation:
                keywords["validation"] = (validation[0], _target(contract, validation[1], labels))
            columns = np.atleast_1d(np.arange(len(fitted))[labels])
            keywords |= _label_keywords(contract, inputs, columns)
            own.fit(X, _target(contract, by_label, labels), **keywords)
            estimators.append(own)
    return FittedClassifier(contract, estimators, fitted, always, inputs.rows)


def _target(contract: Contract, Y: Any, labels: Any) -> Any:
    """``y`` for one label, or for a mask of labels."""
    Y = sparse.csc_array(Y)
    if contract.labels == "each":
        return Y[:, [labels]].toarray()[:, 0].astype(int)
    y = Y[:, labels].astype(int)
    return y.tocsr() if contract.sparse_labels else y.toarray(order="C")


def fit_resamples(
    estimator: Any, contract: Contract, inputs: Inputs, Y: Any, counts: np.ndarray
) -> Iterator[FittedClassifier]:
    """A fit for each resample of the training rows. Use each before asking for the next.

    Parameters
    ----------
    estimator, contract, inputs, Y
        As for `fit_classifier`.
    counts : ndarray of int, shape (resamples, training rows)
        How often each resample draws each row.
    """
    if contract.labels == "all" and covers(estimator, "fit_resamples", "fit"):
        X, keywords = _training_arguments(contract, inputs)
        y = _target(contract, Y, np.ones(Y.shape[1], bool))
        keywords |= _label_keywords(contract, inputs, np.arange(Y.shape[1]))
        for refitted in estimator.fit_resamples(X, y, counts, **keywords):
            yield replace(FittedClassifier.of(refitted, contract, Y.shape[1]), train=inputs.rows)
        return
    for drawn in counts:
        chosen = np.arange(Y.shape[0]).repeat(drawn)
        yield fit_classifier(clone(estimator, safe=False), contract, inputs.part(chosen), Y[chosen])


def _training_arguments(contract: Contract, inputs: Inputs) -> tuple[Any, dict[str, Any]]:
    X, keywords = _arguments(contract, inputs, inputs.rows)
    if contract.groups and inputs.groups is not None:
        keywords["groups"] = inputs.groups
    if contract.validation and inputs.validation:
        rows, Y = inputs.validation
        keywords["validation"] = (_features(contract, inputs.X, rows), Y)
    return X, keywords


def _label_keywords(contract: Contract, inputs: Inputs, columns: np.ndarray) -> dict[str, Any]:
    """The keywords that go by the columns of ``y``, which are the labels `columns`."""
    keywords = {}
    if contract.allowed and inputs.allowed is not None:
        keywords["allowed"] = inputs.allowed[columns]
    if contract.spans and inputs.spans is not None:
        spans = inputs.spans[np.isin(inputs.spans[:, 1], columns)]
        # A resample may have a row several times, or not at all.
        rows = pd.DataFrame({"row": inputs.rows}).reset_index(names="position")
        pairs = pd.DataFrame({"row": spans[:, 0]}).reset_index(names="span").merge(rows)
        spans = spans[pairs["span"]]
        spans[:, 0], spans[:, 1] = pairs["position"], np.searchsorted(columns, spans[:, 1])
        keywords["spans"] = spans
    return keywords


def _arguments(contract: Contract, inputs: Inputs, train: np.ndarray) -> tuple[Any, dict[str, Any]]:
    """``X``, and the keywords that fitting and scoring have in common."""
    if contract.members and inputs.votes is not None:
        return np.zeros((len(inputs.rows), 1)), {"votes": inputs.votes}
    keywords: dict[str, Any] = {}
    if "distances" in contract.keywords and inputs.distances is not None:
        keywords["distances"] = inputs.distances.between(inputs.X, inputs.rows, train)
    if contract.rows:
        return inputs.X, keywords | {"rows": inputs.rows}
    return _features(contract, inputs.X, inputs.rows), keywords


def _features(contract: Contract, X: Any, rows: np.ndarray) -> Any:
    if contract.input == "nothing":
        return np.zeros((len(rows), 1))
    if isinstance(X, np.ndarray):
        return X[rows]
    if not sparse.issparse(X):
        return X.take(rows) if hasattr(X, "take") else [X[row] for row in rows]
    part = X.tocsr()[rows]
    if contract.input == "dense":
        if part.shape[0] * part.shape[1] * part.dtype.itemsize > DENSE_BYTES:
            limit = f"{DENSE_BYTES / 2**30:g} GiB"
            raise InputError(
                f"The classifier needs dense features, which would take over {limit}. "
                "Use a dense embedding, or put TruncatedSVD before it."
            )
        return part.toarray()
    if max(part.nnz, *part.shape) < 2**31:  # libsvm, liblinear and trees refuse 64-bit indices
        part.indices, part.indptr = sparse.safely_cast_index_arrays(part)
    return part
