"""A trial of each plug-in on made-up text, so that a broken contract shows before the long work."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from icdbench.classifiers.folds import Fold, score_fold
from icdbench.errors import InputError
from icdbench.runner.blueprint import Part
from icdbench.runner.features import checked_matrix
from icdbench.text.tokenise import tokenise

DOCUMENTS = 60
WORDS = ["cough", "fever", "pain", "rash", "oedema", "murmur", "stable", "resting", "improved"]


def reads_text(part: Part) -> bool:
    """Whether a classifier takes the documents themselves, as a text pipeline does."""
    first = part.estimator
    while isinstance(first, Pipeline):
        first = first[0]
    with suppress(AttributeError):
        tags = get_tags(first).input_tags
        if tags.string and not tags.two_d_array:
            return True
    return bool(part.trait("reads_text"))


def try_out(part: Part, on_text: bool = False) -> None:
    """Raise InputError for output of the wrong form.

    Any other error is left to the real run, since the made-up data may be its cause.
    """
    if part.blueprint.ours or part.kind == "aggregation":
        return
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(WORDS, 12)) for _ in range(DOCUMENTS)]
    y = np.array([[word in text[:20] for word in WORDS[:3]] for text in texts])
    estimator: Any = part.blueprint.build()
    try:
        with warnings.catch_warnings(action="ignore"):
            if part.kind == "embedding":
                documents = tokenise(texts) if part.trait("reads_tokens") else texts
                estimator.fit(documents, y.astype(int))
                checked_matrix(estimator.transform(documents), DOCUMENTS)
            else:
                matrix = texts if on_text else TfidfVectorizer().fit_transform(texts)
                train, test = np.split(np.arange(DOCUMENTS), [50])
                score_fold(estimator, Fold(matrix, y, train, test, np.arange(DOCUMENTS)))
    except InputError as error:
        raise InputError(f"The {part.kind} '{part.name}' breaks the contract. {error}") from None
    except (Exception, SystemExit):
        return
