"""The estimator."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GroupKFold
from sklearn.utils.validation import check_is_fitted

from icdbench.classifiers.recommended.blend import f1_thresholds, fit_blend
from icdbench.classifiers.recommended.evidence import (
    KeyedWeights,
    View,
    frequent_keys,
    keyword_view,
    term_rarity,
    topic_view,
)
from icdbench.classifiers.recommended.explanation import title_phrases, word_weights
from icdbench.classifiers.recommended.matching import TitleIndex
from icdbench.classifiers.recommended.mentions import Mentions, find_mentions
from icdbench.classifiers.recommended.phrases import RULES_VERSION, CueRules, Phrases, read_phrases
from icdbench.classifiers.recommended.titles import title_index, title_specificity
from icdbench.engine.step import Cost
from icdbench.errors import InputError
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload
from icdbench.text.batches import Texts, text_batches

_INNER_FOLDS = 5
_ENOUGH_HELD_OUT = 20_000  # documents; the second stage has a handful of slopes to learn
# The kinds of evidence, with the slope that each starts from.
_EXPECTED_SLOPES = {
    "keywords": 1.0,
    "topic": 0.0,
    "affirmed title": 0.5,
    "negated title": 0.0,
    "family title": 0.0,
    "length": 0.0,
}
_SAVED_VALUES = ("rules_version_", "rarity_", "slopes_", "intercepts_", "thresholds_")
_SAVED_TUPLES: dict[str, Any] = {
    "keywords_": KeyedWeights,
    "topic_": KeyedWeights,
    "title_index_": TitleIndex,
}


class Recommended(ClassifierMixin, BaseEstimator):
    """Calibrated, explainable multi-label classification of English notes.

    Two ridge regressions score each label, one from keywords and one from the note's topic. Their
    out-of-fold scores, and the best match of any phrase with an official ICD title, go into a
    logistic regression whose slopes the labels share. Nothing is random.

    Parameters
    ----------
    labels
        The name of each column of ``Y``. A group ("1" to "19") or an ICD-9 or ICD-10 code or
        category has titles; any other label is learned from the notes alone.
    characters
        Add each term's character 5-grams to the keywords.
    pairs
        Add pairs of neighbouring terms to the keywords.
    naive_bayes
        Penalise a keyword less, the further it moves a label's odds.
    topic
        Add the ridge regression on TF-IDF.
    titles
        Match phrases with titles, and start the naive Bayes weights from the titles' words.
    cues
        Tell affirmed mentions from negated and family ones.
    sharing
        Pull each label's second-stage slopes toward those of all labels.
    thresholds
        Predict each label at the probability that maximises its expected F1, not at 0.5.

    Attributes
    ----------
    slopes_ : ndarray of shape (n_labels, 6)
        Log odds per unit of the keyword score, the topic score, the affirmed, negated and family
        title match, and the log of the note's length.
    thresholds_ : ndarray of shape (n_labels,)
        The probability from which `predict` gives each label.
    held_out_proba_ : ndarray of shape (n_texts, n_labels)
        The training texts' probabilities from the inner folds. Folds stop once they have held out
        20,000 texts, and any others are NaN.
    """

    def __init__(
        self,
        labels: Sequence[str] | None = None,
        *,
        characters: bool = True,
        pairs: bool = True,
        naive_bayes: bool = True,
        topic: bool = True,
        titles: bool = True,
        cues: bool = True,
        sharing: bool = True,
        thresholds: bool = True,
    ) -> None:
        self.labels = labels
        self.characters = characters
        self.pairs = pairs
        self.naive_bayes = naive_bayes
        self.topic = topic
        self.titles = titles
        self.cues = cues
        self.sharing = sharing
        self.thresholds = thresholds

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(input="text", label_names=True, groups=True, own_thresholds=self.thresholds)

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        tokens = workload.fitted * workload.tokens
        return Cost(1 + tokens * (2e-6 + workload.labels * 1.5e-7), 300 + tokens * 1e-4)

    def fit(self, X: Texts, Y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from one text per row of the 0/1 matrix `Y`; inner folds keep `groups` whole."""
        self.rules_version_ = RULES_VERSION
        phrases = read_phrases(X, self._rules)
        Y, groups = self._checked(phrases.n_documents, Y, groups)
        mentions = self._mentions(phrases)
        keywords = keyword_view(mentions, frequent_keys(mentions))
        topic_keys, rarity = term_rarity(phrases)
        kept = slice(None if self.topic else 0)
        self.rarity_ = rarity[kept]
        topic = topic_view(phrases, topic_keys[kept], self.rarity_)
        self.title_index_, specificity = self._title_knowledge(keywords.keys, Y.shape[1])
        learners = [(keywords, specificity if self.naive_bayes else None), (topic, None)]

        scores = np.zeros((len(learners), *Y.shape), np.float32)
        held_out = []
        for train, test in _inner_folds(groups):
            held_out.append(test)
            for out, (view, prior) in zip(scores, learners, strict=True):
                out[test] = view.scores(view.fit(train, Y, prior), test)
        every = np.arange(len(Y))
        self.keywords_, self.topic_ = (view.fit(every, Y, prior) for view, prior in learners)

        rows = np.sort(np.concatenate(held_out))
        evidence = self._evidence(phrases.of_documents(rows), *scores[:, rows])
        expected = np.array(list(_EXPECTED_SLOPES.values()))
        self.slopes_, self.intercepts_ = fit_blend(evidence, Y[rows], expected, self.sharing)
        self.held_out_proba_ = np.full(Y.shape, np.nan)
        self.held_out_proba_[rows] = self._probabilities(evidence)
        self.thresholds_ = np.full(Y.shape[1], 0.5)
        if self.thresholds:
            self.thresholds_ = f1_thresholds(self.held_out_proba_[rows])
        self.thresholds_[~Y.any(axis=0)] = np.inf
        self.thresholds_[Y.all(axis=0)] = 0
        return self

    def predict_proba(self, X: Texts) -> np.ndarray:
        """Texts × labels: the probability of each label."""
        check_is_fitted(self)
        parts = [np.empty((0, len(self.slopes_)))]
        for batch in text_batches(X):
            phrases = read_phrases(batch, self._rules)
            keywords, topic = self._views(phrases, self._mentions(phrases))
            scores = keywords.scores(self.keywords_), topic.scores(self.topic_)
            parts.append(self._probabilities(self._evidence(phrases, *scores)))
        return np.concatenate(parts)

    def predict(self, X: Texts) -> np.ndarray:
        """Texts × labels, 0 or 1."""
        return self.decide(self.predict_proba(X)).astype(np.int64)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Which of the texts × labels `scores` are predicted."""
        return scores >= self.thresholds_

    def save_state(self) -> dict[str, Any]:
        """What scoring needs. Nothing about a single training text is among it."""
        state = {name: getattr(self, name) for name in _SAVED_VALUES}
        for name in _SAVED_TUPLES:
            for field, array in getattr(self, name)._asdict().items():
                state[f"{name}.{field}"] = array
        return state

    def load_state(self, state: dict[str, Any]) -> None:
        """Take on a `state` that `save_state` returned."""
        for name in _SAVED_VALUES:
            setattr(self, name, state[name])
        for name, kind in _SAVED_TUPLES.items():
            setattr(self, name, kind._make(state[f"{name}.{field}"] for field in kind._fields))

    def explain(self, text: str, label_index: int) -> list[tuple[str, float]]:
        """The words and phrases of a text, with what each adds to a label's log odds.

        The largest weight comes first. With a constant and the effect of the text's length, the
        weights add up to the log odds. A phrase is listed where it best matches a title.
        """
        check_is_fitted(self)
        phrases = read_phrases([text], self._rules)
        mentions = self._mentions(phrases)
        slopes = self.slopes_[label_index]
        per_term = np.zeros(len(phrases.corpus.terms))
        views, models = self._views(phrases, mentions), (self.keywords_, self.topic_)
        for view, model, slope in zip(views, models, slopes, strict=False):
            added = slope * view.contributions(model, label_index)
            for term in mentions.terms[:, view.mentions]:  # a pair's two terms get half each
                np.add.at(per_term, term, added / 2)
        matched = title_phrases(text, self._rules, phrases, self.title_index_, label_index)
        weights = word_weights(text, phrases.corpus, per_term)
        for status, phrase, match in matched:
            weights[phrase] = weights.get(phrase, 0.0) + float(slopes[len(views) + status] * match)
        return sorted(weights.items(), key=lambda item: (-item[1], item[0]))

    @property
    def _rules(self) -> CueRules:
        return CueRules.of(self.rules_version_, self.cues)

    def _checked(
        self, n_texts: int, Y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray]:
        Y = Y.toarray() if sparse.issparse(Y) else np.asarray(Y)  # type: ignore[union-attr]
        if Y.ndim != 2 or len(Y) != n_texts or not Y.size or not np.isin(Y, (0, 1)).all():
            raise InputError(f"Y must be a matrix of 0 and 1 with a row per text ({n_texts}).")
        if self.labels is not None and len(self.labels) != Y.shape[1]:
            raise InputError(f"Give one name in `labels` for each of Y's {Y.shape[1]} columns.")
        groups = np.arange(n_texts) if groups is None else np.asarray(groups)
        if groups.shape != (n_texts,):
            raise InputError(f"Give one group for each of the {n_texts} texts.")
        return Y.astype(bool), pd.factorize(groups, use_na_sentinel=False)[0]

    def _title_knowledge(
        self, keys: np.ndarray, n_labels: int
    ) -> tuple[TitleIndex, sparse.csc_matrix]:
        if not self.titles or self.labels is None:
            return TitleIndex.empty(), sparse.csc_matrix((len(keys), n_labels), dtype=np.float32)
        labels = tuple(map(str, self.labels))
        return title_index(labels), title_specificity(labels, keys)

    def _mentions(self, phrases: Phrases) -> Mentions:
        return find_mentions(phrases, characters=self.characters, pairs=self.pairs, cues=self.cues)

    def _views(self, phrases: Phrases, mentions: Mentions) -> tuple[View, View]:
        keywords = keyword_view(mentions, self.keywords_.keys)
        return keywords, topic_view(phrases, self.topic_.keys, self.rarity_)

    def _evidence(self, phrases: Phrases, keywords: np.ndarray, topic: np.ndarray) -> np.ndarray:
        """Labels × documents × kinds of evidence."""
        matches = self.title_index_.best_matches(phrases, keywords.shape[1])
        tokens = np.bincount(phrases.document, phrases.corpus.lengths, phrases.n_documents)
        length = np.broadcast_to(np.log1p(tokens, dtype=np.float32)[:, None], keywords.shape)
        kinds = [keywords, topic, *matches.transpose(1, 0, 2), length]
        return np.stack([kind.T for kind in kinds], axis=-1)

    def _probabilities(self, evidence: np.ndarray) -> np.ndarray:
        return expit(np.einsum("ldk,lk->dl", evidence, self.slopes_) + self.intercepts_)


def _inner_folds(groups: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Folds that keep groups whole where there are two or more, until enough rows are held out."""
    rows = np.arange(len(groups))
    if len(rows) == 1:
        yield rows, rows
        return
    groups = groups if groups.any() else rows
    held_out = 0
    for train, test in GroupKFold(min(_INNER_FOLDS, groups.max() + 1)).split(rows, groups=groups):
        yield train, test
        held_out += len(test)
        if held_out >= _ENOUGH_HELD_OUT:
            return
