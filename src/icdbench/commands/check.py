"""Checks that a model keeps the contract, on a few made-up documents."""

import tempfile
import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy import sparse

from icdbench.classifiers.distances import SharedDistances
from icdbench.commands.arguments import as_settings
from icdbench.engine.performing import locate_error
from icdbench.engine.step import Cost
from icdbench.errors import InputError, unknown
from icdbench.methods import samples
from icdbench.methods.calling import FittedClassifier, Inputs, fit_classifier
from icdbench.methods.costs import Workload
from icdbench.methods.loading import OBJECT, Method, MethodLoader
from icdbench.methods.outputs import checked_choice, checked_matrix
from icdbench.pipeline.suite_methods import load_method
from icdbench.predict.applying import restored
from icdbench.predict.store import StoredModel, load_model, save_model
from icdbench.registry import KINDS
from icdbench.suites.resolve import validate
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise

TRAIN, VALIDATION, TEST = np.split(np.arange(samples.DOCUMENTS), [42, 48])
_TOLERANCE = 1e-5


@dataclass(frozen=True)
class CheckedModel:
    """What `check_model` found.

    Attributes
    ----------
    called : str
        How a run calls the model.
    passed : list of str
        The checks, all of which it passed.
    """

    called: str
    passed: list[str]


def check_model(
    model: Any,
    kind: Literal["classifier", "embedding", "aggregation"] = "classifier",
    *,
    parameters: Mapping[str, Any] | None = None,
) -> CheckedModel:
    """Try a model as a run would call it, and raise InputError at the first fault.

    Parameters
    ----------
    model : estimator, class or str
        As `run` takes it: an object, a registered name, "module:object" or "file.py:object".
    kind : {"classifier", "embedding", "aggregation"}
    parameters : dict, optional
        To build it with. The made-up documents are 60 texts of nine distinct words.
    """
    if kind not in KINDS:
        raise unknown("kind", str(kind), KINDS)
    name = model if isinstance(model, str) else "model"
    use = model if isinstance(model, str) else OBJECT + name
    lists = {"name": "check", "dataset": "", "embeddings": [name], "classifiers": [name]}
    suite = validate(lists | {kind: {name: as_settings(parameters) | {"use": use}}})
    objects = {} if isinstance(model, str) else {use: model}
    method = load_method(suite, MethodLoader([Path.cwd()], objects), kind, name)

    passed = ["is a scikit-learn estimator with the methods of its kind"]
    for claim, check in _CHECKS.items():
        try:
            with warnings.catch_warnings(action="ignore"), method.recipe.origin.active():
                if check(method) is not NotImplemented:
                    passed.append(claim)
        except Exception as error:  # the documents are made up, so the message quotes no note
            cause = error if isinstance(error, InputError) else f"{locate_error(error)}: {error}"
            raise InputError(
                f"The {kind} '{name}' fails the check that it {claim}. {cause}"
            ) from error
    reads = "token ids" if method.contract.input == "tokens" else method.contract.input
    called = method.contract.describe() if kind == "classifier" else f"fit on {reads}"
    return CheckedModel(called, passed)


def _documents(method: Method) -> Any:
    if method.contract.input == "tokens" or method.kind == "aggregation":
        return tokenise(samples.sample_texts())
    if method.contract.input == "text" or method.kind == "embedding":
        return samples.sample_texts()
    return checked_matrix(samples.sample_matrix(), samples.DOCUMENTS)


def _take(documents: Any, rows: np.ndarray) -> Any:
    return documents.take(rows) if hasattr(documents, "take") else [documents[r] for r in rows]


def _inputs(X: Any, rows: np.ndarray, Y: np.ndarray) -> Inputs:
    votes = [Y[rows], ~Y[rows], Y[rows]]
    return Inputs(X, rows, rows // 2, votes, SharedDistances(), (VALIDATION, Y[VALIDATION]))


def _fit(method: Method, X: Any, Y: np.ndarray) -> Any:
    """A FittedClassifier, or the fitted embedding or aggregation."""
    vectors = None
    if method.contract.word_vectors:
        from icdbench.embeddings.word2vec import train_vectors

        vectors = train_vectors(tokenise(samples.sample_texts()), method.contract.word_vectors.size)
    with method.recipe.built(1, samples.LABELS, vectors) as estimator:
        if method.kind == "classifier":
            return fit_classifier(estimator, method.contract, _inputs(X, TRAIN, Y), Y[TRAIN])
        second = Y[TRAIN].astype(int) if method.kind == "embedding" else TRAIN // 2
        estimator.fit(_take(X, TRAIN), second)
        return estimator


def _apply(method: Method, fitted: Any, X: Any, rows: np.ndarray = TEST) -> np.ndarray:
    if method.kind == "classifier":
        return np.asarray(fitted.score(_inputs(X, rows, samples.sample_labels())).scores)
    if method.kind == "aggregation":
        return checked_choice(fitted.keep(_take(X, rows), rows // 2), len(rows))
    matrix = checked_matrix(fitted.transform(_take(X, rows)), len(rows))
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def _output(method: Method, X: Any = None, Y: np.ndarray | None = None) -> np.ndarray:
    X = _documents(method) if X is None else X
    return _apply(method, _fit(method, X, samples.sample_labels() if Y is None else Y), X)


def _require_equal(first: np.ndarray, second: np.ndarray, advice: str) -> None:
    if first.shape != second.shape or not np.allclose(first, second, atol=_TOLERANCE):
        raise InputError(advice)


def _is_repeatable(method: Method) -> None:
    advice = "Draw every random number from a parameter random_state=None, which the run seeds."
    _require_equal(_output(method), _output(method), advice)


def _treats_documents_alone(method: Method) -> None:
    X = _documents(method)
    fitted = _fit(method, X, samples.sample_labels())
    _require_equal(
        _apply(method, fitted, X)[:4],
        _apply(method, fitted, X, TEST[:4]),
        "A run scores in blocks, so learn any scaling or vocabulary in fit().",
    )


def _leaves_input_alone(method: Method) -> Any:
    X = _documents(method)
    if not sparse.issparse(X) or not method.contract.rows:
        return NotImplemented  # it is given a copy
    before = deepcopy(X)
    _output(method, X)
    _require_equal(before.toarray(), X.toarray(), "With rows=True, X is shared. Copy it first.")
    return None


def _takes_constant_labels(method: Method) -> Any:
    if method.kind != "classifier":
        return NotImplemented
    Y = samples.sample_labels()
    Y[:, 0], Y[:, 1] = False, True
    _output(method, Y=Y)
    return None


def _survives_storing(method: Method) -> Any:
    if not method.can_be_saved:
        return NotImplemented
    X = _documents(method)
    fitted = _fit(method, X, samples.sample_labels())
    estimator = fitted.estimators[0] if isinstance(fitted, FittedClassifier) else fitted
    model = StoredModel(samples.LABELS, TextSettings(), {method.kind: estimator.save_state()}, "")
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, Path(folder, "model.npz"))
        model = load_model(Path(folder, "model.npz"))
    with restored(method, model) as again:
        if isinstance(fitted, FittedClassifier):
            again = replace(fitted, estimators=[again])
        advice = "Let save_state() return all that fit() learns."
        _require_equal(_apply(method, fitted, X), _apply(method, again, X), advice)
    return None


def _forecasts(method: Method) -> None:
    cost = method.cost(Workload(fitted=1000, applied=0, tokens=100, terms=70, columns=70, labels=3))
    if not isinstance(cost, Cost) or min(cost.seconds, cost.megabytes) < 0:
        raise InputError("Let cost() return an icdbench.Cost, with no negative figure.")


_CHECKS: dict[str, Callable[[Method], Any]] = {
    "fits, and answers in the right form": _output,
    "gives the same answers with the same seed": _is_repeatable,
    "answers for each document regardless of the others": _treats_documents_alone,
    "leaves the shared matrix unchanged": _leaves_input_alone,
    "copes with labels that are constant in training": _takes_constant_labels,
    "gives the same answers after it is stored": _survives_storing,
    "has a forecast of its cost": _forecasts,
}
