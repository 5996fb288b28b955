"""A fitted model, from notes to scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from icdbench.classifiers.linear import LogisticOvR
from icdbench.classifiers.recommended.model import Recommended
from icdbench.datasets.cohort import Cohort
from icdbench.embeddings.counts import BagOfWords
from icdbench.runner.notes import Merged, Notes
from icdbench.similarity.aggregation import FuzzyAggregation, NaiveAggregation
from icdbench.text.settings import TextSettings
from icdbench.text.tokenise import tokenise


@dataclass(frozen=True)
class Model:
    """`embedding` is None where the classifier reads the text itself."""

    labels: list[str]
    text: TextSettings
    aggregation: FuzzyAggregation | NaiveAggregation
    embedding: BagOfWords | None
    classifier: LogisticOvR | Recommended

    def fit(self, cohort: Cohort, truth: np.ndarray) -> None:
        documents = self._documents(cohort, fitting=True)
        if self.embedding is None:
            self.classifier.fit(documents, truth, cohort.documents["group"].to_numpy())
        else:
            self.classifier.fit(self.embedding.fit_transform(documents), truth)

    def score(self, cohort: Cohort) -> np.ndarray:
        """Documents × labels: probabilities."""
        documents = self._documents(cohort, fitting=False)
        if self.embedding is not None:
            documents = self.embedding.transform(documents)
        return self.classifier.predict_proba(documents)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        return scores >= getattr(self.classifier, "thresholds_", 0.5)

    def _documents(self, cohort: Cohort, fitting: bool) -> Any:
        notes, rows = Notes([cohort]), np.arange(len(cohort.documents))
        if self.embedding is None and isinstance(self.aggregation, NaiveAggregation):
            return notes.text_of(rows)
        tokens = tokenise(notes.text, self.text)
        if fitting:
            self.aggregation.fit(tokens, notes.document)
        notes = Notes([cohort], Merged(self.aggregation.keep(tokens, notes.document), None))
        return notes.text_of(rows) if self.embedding is None else notes.tokens_of(tokens, rows)
