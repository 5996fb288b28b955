"""Scores new notes with a stored model, through the same calls as a run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from icdbench.datasets.note_set import NoteSet
from icdbench.interpret.explaining import TermWeights, can_explain
from icdbench.methods.calling import Answers, FittedClassifier, Inputs
from icdbench.methods.loading import Method
from icdbench.methods.outputs import checked_matrix
from icdbench.pipeline.merging import choose_notes
from icdbench.pipeline.notes import Notes
from icdbench.predict.store import StoredModel
from icdbench.registry import Kind
from icdbench.text.tokenise import tokenise


class Scorer:
    """A stored model's estimators, ready for use. Nothing of what they read is written anywhere.

    Parameters
    ----------
    model : StoredModel
    methods : dict
        By kind, the methods that the model was fitted with.
    """

    def __init__(self, model: StoredModel, methods: dict[Kind, Method]) -> None:
        self._model, self._methods = model, methods
        self._estimators = {}
        for kind, method in methods.items():
            with restored(method, model) as estimator:
                self._estimators[kind] = estimator

    @property
    def gives_probabilities(self) -> bool:
        return self._methods["classifier"].contract.scores == "probabilities"

    def score(self, texts: list[str]) -> Answers:
        """The answers for some documents, each given as one text."""
        classifier = self._methods["classifier"]
        reader = self._methods.get("embedding", classifier)
        X: Any = tokenise(texts, self._model.text) if reader.contract.input == "tokens" else texts
        if reader is not classifier:
            with self._opened("embedding") as embedding:
                X = checked_matrix(embedding.transform(X), len(texts))
        with self._opened("classifier") as estimator:
            fitted = FittedClassifier.of(estimator, classifier.contract, len(self._model.labels))
            return fitted.score(Inputs(X, np.arange(len(texts))))

    def merged(self, note_set: NoteSet) -> Notes:
        """The notes of a `note_set` that the model's aggregation keeps."""
        reads_tokens = self._methods["aggregation"].contract.input != "nothing"
        tokens = tokenise(note_set.text, self._model.text) if reads_tokens else None
        with self._opened("aggregation") as aggregation:
            return Notes([note_set], choose_notes(aggregation, Notes([note_set], tokens=tokens)))

    @contextmanager
    def explainer(self) -> Iterator[Any]:
        """What `find_evidence` takes as its model. Use it inside the block."""
        with ExitStack() as stack:
            for kind in self._methods.keys() - {"aggregation"}:
                stack.enter_context(self._opened(kind))
            yield self._explainer

    @property
    def can_explain(self) -> bool:
        with self.explainer() as explainer:
            return explainer is not None

    @cached_property
    def _explainer(self) -> Any:
        classifier, embedding = self._estimators["classifier"], self._estimators.get("embedding")
        if self._methods["classifier"].contract.input == "text":
            return classifier if can_explain(classifier) else None
        has_terms = hasattr(embedding, "get_feature_names_out")
        if not has_terms or self._methods["embedding"].contract.input != "tokens":
            return None
        coefficients = getattr(classifier, "coef_", None)
        shape = len(self._model.labels), len(self._estimators["embedding"].get_feature_names_out())
        if getattr(coefficients, "shape", None) != shape:
            return None
        return TermWeights(embedding, coefficients, self._model.text)

    @contextmanager
    def _opened(self, kind: Kind) -> Iterator[Any]:
        with self._methods[kind].recipe.origin.active():
            yield self._estimators[kind]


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
