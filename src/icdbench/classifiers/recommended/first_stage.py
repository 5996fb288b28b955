"""The first stage: what a note's words and wordings say about each label, before weighing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from icdbench.classifiers.many_labels import calibration
from icdbench.classifiers.recommended.dictionary import Dictionary, Meanings, learn_dictionary
from icdbench.classifiers.recommended.groundwork import Groundwork
from icdbench.classifiers.recommended.pooling import Pooled, pool
from icdbench.classifiers.recommended.settings import Switches
from icdbench.classifiers.recommended.word_scores import (
    WordWeights,
    fit_word_weights,
    fitted_labels,
)
from icdbench.wordings.matching import find_matches
from icdbench.wordings.reading import Reading

_PSEUDO_CASES = 0.2


class Documents(NamedTuple):
    """Notes that have been read: their `reading`, and their matrix in each view."""

    reading: Reading
    matrices: list[Any]


class Evidence(NamedTuple):
    """What the first stage has on a block of documents.

    Attributes
    ----------
    stage : FirstStage
    word_scores : ndarray of shape (views, documents, fitted labels)
        Log odds, less those of the label's rate.
    length : ndarray
        The log of each document's tokens.
    matches : ndarray of MATCH
    pooled : Pooled
    """

    stage: "FirstStage"
    word_scores: np.ndarray
    length: np.ndarray
    matches: np.ndarray
    pooled: Pooled

    def features(self, document: np.ndarray, label: np.ndarray) -> np.ndarray:
        """A row for each of some pairs: its wordings, its label, its length and its word scores."""
        pooled, stage = self.pooled, self.stage
        of_wordings = np.zeros((len(label), *pooled.features.shape[1:]), np.float32)
        row = pooled.rows_of(document, label)
        of_wordings[row >= 0] = pooled.features[row[row >= 0]]
        of_words = np.zeros((len(label), len(self.word_scores)), np.float32)
        column = stage.columns[label]
        of_words[column >= 0] = self.word_scores[:, document[column >= 0], column[column >= 0]].T
        flat = of_wordings.reshape(len(label), int(np.prod(of_wordings.shape[1:])))
        return np.column_stack([flat, stage.label_features[label], self.length[document], of_words])


@dataclass(frozen=True, repr=False)
class FirstStage:
    """What was learned from some training documents.

    Attributes
    ----------
    dictionary : Dictionary
    word_weights : list of WordWeights
        For each view.
    counts : ndarray of int
        The documents of each label, out of `n_documents`.
    label_features : ndarray of shape (labels, features)
        The first is the log odds of the label's rate.
    """

    dictionary: Dictionary
    word_weights: list[WordWeights]
    counts: np.ndarray
    n_documents: int
    label_features: np.ndarray

    @classmethod
    def fit(
        cls,
        documents: Documents,
        rows: np.ndarray,
        Y: Any,
        groundwork: Groundwork,
        switches: Switches,
    ) -> "FirstStage":
        """Learn from the documents `rows`. `Y` is a CSR array of every document's labels."""
        Y = Y[rows]
        counts = Y.sum(axis=0)
        of_fitted = Y.tocsc()[:, fitted_labels(counts, len(rows))]
        weights = [
            fit_word_weights(X, rows, of_fitted, switches.naive_bayes) for X in documents.matrices
        ]
        rate = logit((counts + _PSEUDO_CASES) / (len(rows) + 2 * _PSEUDO_CASES))
        relatives = np.bincount(groundwork.family, counts)[groundwork.family] - counts
        features = [rate, np.log1p(counts), counts == 0, np.log1p(relatives), groundwork.traits]
        dictionary = learn_dictionary(documents.reading, rows, Y, groundwork, switches)
        return cls(dictionary, weights, counts, len(rows), np.column_stack(features).astype("f4"))

    @cached_property
    def fitted(self) -> np.ndarray:
        """The labels that have word scores."""
        return fitted_labels(self.counts, self.n_documents)

    @cached_property
    def columns(self) -> np.ndarray:
        """Each label's position among the `fitted` ones, or -1."""
        columns = np.full(len(self.counts), -1)
        columns[self.fitted] = np.arange(len(self.fitted))
        return columns

    def evidence(
        self, documents: Documents, rows: np.ndarray, meanings: Meanings, curves: np.ndarray
    ) -> Evidence:
        """That on the documents `rows`.

        `meanings` are the dictionary's for the documents' roots. `curves`, of shape (views,
        labels, parameters), turn margins into log odds.
        """
        scores = np.empty((len(curves), len(rows), len(self.fitted)), np.float32)
        for view, weights in enumerate(self.word_weights):
            margins = weights.margins(documents.matrices[view], rows)
            scores[view] = calibration.log_odds(margins, curves[view, self.fitted])
        scores -= self.label_features[self.fitted, 0]
        matches, pooled = self.matched(documents.reading, rows, meanings)
        length = np.log1p(documents.reading.lengths[rows], dtype=np.float32)
        return Evidence(self, scores, length, matches, pooled)

    def matched(
        self, reading: Reading, rows: np.ndarray, meanings: Meanings
    ) -> tuple[np.ndarray, Pooled]:
        """The matches in the documents `rows`, and what they say about each label."""
        matches = find_matches(self.dictionary.lexicon, meanings.senses, reading.tokens, rows)
        return matches, pool(self.dictionary, meanings, self.counts, reading, rows, matches)
