"""The first stage: what the words of a note say about each label."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from icdbench.classifiers.recommended.mentions import Mentions, hashed, look_up
from icdbench.classifiers.recommended.phrases import Phrases
from icdbench.classifiers.recommended.ridge import fit_ridge

_MIN_FREQUENCY = 2
_MAX_FEATURES = 300_000


class KeyedWeights(NamedTuple):
    """Features × labels `weights` for the features with these sorted `keys`."""

    keys: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray


class View:
    """Documents × features, as the product of `present` and `features`."""

    def __init__(self, present: sparse.csr_matrix, features: sparse.csr_matrix, keys: np.ndarray):
        self.mentions = np.flatnonzero(features.getnnz(axis=1))  # most pairs have no feature
        self.present = present[:, self.mentions]
        self.features = features[self.mentions]
        self.keys = keys

    def fit(
        self, rows: np.ndarray, Y: np.ndarray, specificity: sparse.csc_matrix | None
    ) -> KeyedWeights:
        return KeyedWeights(
            self.keys, *fit_ridge(self.present[rows], self.features, Y[rows], specificity)
        )

    def scores(self, model: KeyedWeights, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.present[rows] @ (self.features @ model.weights) + model.intercepts

    def contributions(self, model: KeyedWeights, label: int) -> np.ndarray:
        """What each of `mentions` adds to the first document's score."""
        return self.present[0].toarray()[0] * (self.features @ model.weights[:, label])


def frequent_keys(mentions: Mentions) -> np.ndarray:
    keys, frequency = mentions.frequencies()
    commonest = np.argsort(-frequency, kind="stable")[:_MAX_FEATURES]
    return np.sort(keys[commonest[frequency[commonest] >= _MIN_FREQUENCY]])


def keyword_view(mentions: Mentions, keys: np.ndarray) -> View:
    """Whether each thing is mentioned, however long the note: one mention can earn a code."""
    return View(mentions.present, mentions.features(keys), keys)


def term_rarity(phrases: Phrases) -> tuple[np.ndarray, np.ndarray]:
    """The sorted keys of the terms that recur, and their inverse document frequencies."""
    documents = _counts(phrases).getnnz(axis=0)
    keys = hashed(phrases.corpus.terms)
    kept = np.flatnonzero(documents >= _MIN_FREQUENCY)
    kept = kept[np.argsort(keys[kept])]
    return keys[kept], (1 + np.log(phrases.n_documents / documents[kept])).astype(np.float32)


def topic_view(phrases: Phrases, keys: np.ndarray, rarity: np.ndarray) -> View:
    """Sublinear TF-IDF at unit length: what the note as a whole is about."""
    known, column = look_up(hashed(phrases.corpus.terms), keys)
    entries = (rarity[column], (np.flatnonzero(known), column))
    features = sparse.csr_matrix(entries, (len(known), len(keys)))
    weighted = _counts(phrases)
    weighted.data = 1 + np.log(weighted.data)
    length = np.sqrt(weighted.power(2) @ (features @ rarity))
    weighted.data /= np.repeat(np.maximum(length, 1), weighted.getnnz(axis=1))
    return View(weighted, features, keys)


def _counts(phrases: Phrases) -> sparse.csr_matrix:
    return phrases.corpus.join(phrases.document, phrases.n_documents).counts()
