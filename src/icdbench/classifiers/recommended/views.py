"""Two ways to see a note's words as features: its keywords, and its topic."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from icdbench.classifiers.recommended.mentions import Mentions, hashed, look_up
from icdbench.text.phrases import Phrases

_MIN_FREQUENCY = 2
_MAX_FEATURES = 300_000
_PAIRS_AT_ONCE = 1024


class View(NamedTuple):
    """Documents × features, as the product of `present` and `features`.

    Attributes
    ----------
    present, features
        Documents × mentions, and mentions × features.
    terms
        2 × mentions: the first and the last term of each.
    """

    present: sparse.csr_matrix
    features: sparse.csr_matrix
    terms: np.ndarray

    def matrix(self) -> sparse.csr_matrix:
        """The product."""
        return self.present @ self.features

    def term_effects(self, weights: np.ndarray) -> np.ndarray:
        """What each term adds to the first document's score. A pair's two terms get half each."""
        added = self.present[0].toarray()[0] * (self.features @ weights)
        return np.bincount(self.terms.ravel(), np.tile(added, 2)) / 2

    def strongest_terms(
        self, coefficients: Any, rows: np.ndarray, labels: np.ndarray
    ) -> np.ndarray:
        """For each pair, the term whose mention adds most by labels × features `coefficients`.

        It is -1 where no mention adds anything.
        """
        terms = np.full(len(rows), -1)
        asked, column = np.unique(labels, return_inverse=True)
        by_mention = (coefficients.tocsr()[asked] @ self.features.T).tocsr()
        for part in np.array_split(np.arange(len(rows)), len(rows) // _PAIRS_AT_ONCE + 1):
            added = sparse.csr_array(self.present[rows[part]].multiply(by_mention[column[part]]))
            if added.nnz:
                strongest = self.terms[0, added.argmax(axis=1)]
                terms[part] = np.where(added.max(axis=1).toarray() > 0, strongest, -1)
        return terms


def frequent_keys(mentions: Mentions) -> np.ndarray:
    """The sorted keys of the commonest features that recur."""
    keys, frequency = mentions.frequencies()
    commonest = np.argsort(-frequency, kind="stable")[:_MAX_FEATURES]
    return np.sort(keys[commonest[frequency[commonest] >= _MIN_FREQUENCY]])


def keyword_view(mentions: Mentions, keys: np.ndarray) -> View:
    """Whether each thing is mentioned, however long the note: one mention can earn a code."""
    return View(mentions.present, mentions.features(keys), mentions.terms)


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
    return View(weighted, features, np.tile(np.arange(len(known)), (2, 1)))


def _counts(phrases: Phrases) -> sparse.csr_matrix:
    return phrases.corpus.join(phrases.document, phrases.n_documents).counts()
