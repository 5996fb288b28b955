"""Scores new notes with a stored model, through the same calls as a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from icdbench.datasets.note_set import NoteSet
from icdbench.methods.calling import Answers, FittedClassifier, Inputs
from icdbench.methods.loading import Method
from icdbench.methods.outputs import checked_matrix
from icdbench.pipeline.merging import choose_notes
from icdbench.pipeline.notes import Notes
from icdbench.predict.store import StoredModel
from icdbench.registry import Kind
from icdbench.text.tokenise import tokenise


def apply_model(model: StoredModel, methods: dict[Kind, Method], note_set: NoteSet) -> Answers:
    """Score every document of `note_set`. Nothing of it is written anywhere.

    Parameters
    ----------
    model : StoredModel
    methods : dict
        By kind, the methods that the model was fitted with.
    note_set : NoteSet
    """
    aggregation, classifier = methods["aggregation"], methods["classifier"]
    reader = methods.get("embedding", classifier)
    merges_tokens = aggregation.contract.input != "nothing"
    reads_tokens = reader.contract.input == "tokens"
    tokens = tokenise(note_set.text, model.text) if merges_tokens or reads_tokens else None

    with restored(aggregation, model) as estimator:
        keep = choose_notes(estimator, Notes([note_set], tokens=tokens if merges_tokens else None))
    X = Notes([note_set], keep, tokens if reads_tokens else None).joined()
    rows = np.arange(len(note_set.documents))
    if reader is not classifier:
        with restored(reader, model) as estimator:
            X = checked_matrix(estimator.transform(X), len(rows))
    with restored(classifier, model) as estimator:
        fitted = FittedClassifier.of(estimator, classifier.contract, len(model.labels))
        return fitted.score(Inputs(X, rows))


@contextmanager
def restored(method: Method, model: StoredModel) -> Iterator[Any]:
    """The method's estimator, in the state that the model has stored for it."""
    with method.recipe.built(labels=model.labels) as estimator:
        state = model.states[method.kind]
        if hasattr(estimator, "load_state"):
            estimator.load_state(state)
        else:
            vars(estimator).update(state)
        yield estimator
