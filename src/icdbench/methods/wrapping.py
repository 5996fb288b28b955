"""The contract of a plain scikit-learn estimator, which declares none.

Its tags settle it where its author wrote them. Otherwise the open ways of calling it are tried
once, on a few documents. The real fits are then called in that one way.
"""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from icdbench.engine.performing import locate_error
from icdbench.errors import InputError
from icdbench.methods.calling import Inputs, fit_classifier
from icdbench.methods.contract import SCORING_METHODS, Contract, covers, names_parameter
from icdbench.methods.outputs import checked_matrix
from icdbench.methods.samples import DOCUMENTS, sample_labels, sample_matrix, sample_texts

_WRONG_KIND_OF_INPUT = (ValueError, TypeError, LookupError, AttributeError, AssertionError)
_TRIAL_ROWS = 2000


def wrap_transformer(estimator: Any) -> Contract:
    """The contract of an embedding or aggregation."""
    return Contract(input="text", learns=getattr(estimator, "learns", True) is not False)


def try_embedding(estimator: Any) -> None:
    """Raise InputError for output of the wrong form, or for a typo.

    Any other error is left to the real run, since the made-up texts may be its cause.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(sample_texts(), sample_labels().astype(int))
            output = estimator.transform(sample_texts())
    except (Exception, SystemExit) as error:
        _refuse_typo(error)
    else:
        checked_matrix(output, DOCUMENTS)


def possible_contracts(estimator: Any, on_text: bool = False) -> list[Contract]:
    """The ways of calling a classifier that its tags and methods leave open, likeliest first.

    Parameters
    ----------
    estimator : object
    on_text : bool
        It is known to take text. This is also recognised in a pipeline's first step.
    """
    kinds: list[Any] = [kind for kind, name in SCORING_METHODS.items() if hasattr(estimator, name)]
    if not hasattr(estimator, "fit") or not kinds:
        raise InputError(f"It needs fit(X, y) and one of {', '.join(SCORING_METHODS.values())}.")
    known = Contract(scores=kinds[0], groups=names_parameter(estimator.fit, "groups"))
    inputs: list[Any] = ["text"] if on_text or _takes_text(estimator) else ["matrix", "dense"]
    return [
        replace(known, input=form, labels=labels)
        for form in inputs
        for labels in _possible_labels(estimator)
    ]


def _takes_text(estimator: Any) -> bool:
    while isinstance(estimator, Pipeline):
        estimator = estimator[0]
    with suppress(AttributeError):  # not derived from BaseEstimator
        tags = get_tags(estimator).input_tags
        return bool(tags.string and not tags.two_d_array)
    return False


def _possible_labels(estimator: Any) -> list[Literal["all", "varying", "each"]]:
    if hasattr(estimator, "labels"):
        return ["all"]
    # A pipeline or a search takes its tags from one part, which the others may not live up to.
    wraps = any(hasattr(estimator, name) for name in ("steps", "cv"))
    tags = get_tags(estimator) if hasattr(estimator, "__sklearn_tags__") and not wraps else None
    if tags and tags.classifier_tags:
        if tags.classifier_tags.multi_label:
            return ["varying"]
        if covers(estimator, "__sklearn_tags__", "fit") and not tags.target_tags.multi_output:
            return ["each"]
    return ["varying", "each"]


def wrap_on_samples(estimator: Any, contracts: list[Contract]) -> Contract | None:
    """The first of `contracts` that works on made-up documents.

    None if none does and the documents may be to blame, as they have just nine words.
    """
    X = sample_texts() if contracts[0].input == "text" else sample_matrix()
    try:
        return wrap_on_data(estimator, contracts, X, np.arange(DOCUMENTS), sample_labels())
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        _refuse_typo(error)
        return None


def wrap_on_data(
    estimator: Any, contracts: list[Contract], X: Any, rows: np.ndarray, Y: Any
) -> Contract:
    """The first of `contracts` under which the estimator fits ``X[rows]`` to `Y`, and answers."""
    every = max(1, len(rows) // _TRIAL_ROWS)
    rows, Y = rows[::every], Y[::every]
    inputs = Inputs(X, rows, groups=np.arange(len(rows)))
    errors: list[Exception] = []
    for contract in contracts:
        try:
            with warnings.catch_warnings(action="ignore"):
                model = fit_classifier(clone(estimator, safe=False), contract, inputs, Y)
                model.score(inputs.part(slice(len(rows) // 6 + 1)))
            return contract
        except _WRONG_KIND_OF_INPUT as error:
            if _is_typo(error):
                raise
            errors.append(error)
    # A complaint about its answers means that it did fit, so that way was the one it expects.
    telling = next((error for error in errors if isinstance(error, InputError)), errors[-1])
    for message in dict.fromkeys(repr(error) for error in errors):
        if message != repr(telling):
            telling.add_note(f"Called another way, it raised {message}")
    raise telling


def _is_typo(error: BaseException) -> bool:
    """Whether a name was missing that no other form of the input would have supplied."""
    if isinstance(error, AttributeError) and error.name:
        return not any(
            hasattr(form, error.name) for form in (np.ndarray, sparse.csr_matrix((1, 1)))
        )
    return isinstance(error, NameError)


def _refuse_typo(error: BaseException) -> None:
    if _is_typo(error):  # the documents were made up, so the message quotes no note
        raise InputError(f"{locate_error(error)}: {error}") from None
