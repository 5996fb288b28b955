"""What all the words of a note say about each label: a linear classifier on each view."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from icdbench.classifiers.many_labels.features import Features
from icdbench.classifiers.many_labels.margins import find_margins
from icdbench.classifiers.many_labels.panels import in_threads, panels
from icdbench.classifiers.many_labels.weights import Training, most_weights
from icdbench.classifiers.products import SparseRows
from icdbench.classifiers.recommended.mentions import find_mentions
from icdbench.classifiers.recommended.settings import Switches
from icdbench.classifiers.recommended.views import (
    View,
    frequent_keys,
    keyword_view,
    term_rarity,
    topic_view,
)
from icdbench.text.phrases import Phrases

FEWEST_CASES = 3  # rarer labels are left to their wordings
# Pairs and character n-grams make up for a lack of text, and take six times the work of terms.
MOST_KEYWORD_TOKENS = 3_000_000
_C = 0.15
_TOLERANCE = 0.04


class Vocabulary(NamedTuple):
    """The keys of each view's features. A view with none is not used."""

    keywords: np.ndarray
    topic: np.ndarray
    rarity: np.ndarray

    @classmethod
    def of(cls, phrases: Phrases, switches: Switches) -> "Vocabulary":
        """That of the training documents."""
        keywords = topic = np.empty(0, np.uint64)
        rarity = np.empty(0, np.float32)
        is_large = len(phrases.corpus.ids) > MOST_KEYWORD_TOKENS
        if not is_large:
            keywords = frequent_keys(_mentions(phrases, switches))
        if is_large or switches.topic:
            topic, rarity = term_rarity(phrases)
        return cls(keywords, topic, rarity)

    def views(self, phrases: Phrases, switches: Switches) -> list[View]:
        """The views that are used."""
        views = []
        if len(self.keywords):
            views.append(keyword_view(_mentions(phrases, switches), self.keywords))
        if len(self.topic):
            views.append(topic_view(phrases, self.topic, self.rarity))
        return views


class WordWeights(NamedTuple):
    """The classifiers of one view: `coefficients` is a CSC array of fitted labels × features."""

    coefficients: Any
    intercepts: np.ndarray

    def margins(self, X: Any, rows: np.ndarray) -> np.ndarray:
        """``X[rows]`` × fitted labels."""
        return find_margins(SparseRows(X, rows), self.coefficients, self.intercepts)


def fitted_labels(counts: np.ndarray, n_documents: int) -> np.ndarray:
    """The labels that get classifiers, the commonest first, so that like ones share a panel."""
    order = np.argsort(-counts, kind="stable")
    return order[(counts[order] >= FEWEST_CASES) & (counts[order] < n_documents)]


def fit_word_weights(X: Any, rows: np.ndarray, Y: Any, naive_bayes: bool) -> WordWeights:
    """Fit ``X[rows]`` to each column of the CSC array `Y`."""
    if not Y.shape[1]:
        return WordWeights(sparse.csc_array((0, X.shape[1]), dtype=np.float32), np.empty(0, "f4"))
    features = Features.of_terms(X, rows)
    training = Training(_C, _TOLERANCE, 0, most_weights(Y.shape[1]), naive_bayes)
    parts = in_threads(lambda at: training.fit_panel(features, Y[:, at]), panels(Y.shape[1]))
    coefficients = sparse.vstack([part[0] for part in parts], format="csr").tocsc()
    return WordWeights(coefficients, np.concatenate([part[1] for part in parts]))


def _mentions(phrases: Phrases, switches: Switches) -> Any:
    return find_mentions(
        phrases, characters=switches.characters, pairs=switches.pairs, cues=switches.cues
    )
