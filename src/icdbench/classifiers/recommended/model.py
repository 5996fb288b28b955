"""The estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from icdbench.classifiers.recommended import decisions, held_out
from icdbench.classifiers.recommended.blend import blend_pairs
from icdbench.classifiers.recommended.first_stage import FirstStage
from icdbench.classifiers.recommended.forecast import forecast
from icdbench.classifiers.recommended.format_1.blend import FirstBlend
from icdbench.classifiers.recommended.groundwork import Groundwork
from icdbench.classifiers.recommended.ranker import Ranker
from icdbench.classifiers.recommended.scorer import Scorer, prepare
from icdbench.classifiers.recommended.settings import Switches
from icdbench.classifiers.recommended.spans import marked_wordings
from icdbench.classifiers.recommended.storing import scorer_of, state_of
from icdbench.classifiers.recommended.word_scores import Vocabulary
from icdbench.codes.hierarchy import standing_conflicts
from icdbench.engine.step import Cost
from icdbench.errors import InputError
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload
from icdbench.text.batches import Texts, text_batches
from icdbench.text.cuts import RULES_VERSION, CueRules
from icdbench.text.phrases import ReadTexts, read_phrases

_NO_CONFLICTS = np.empty((0, 2), np.int64)
_MOST_HELD_OUT_SCORES = 2**24


class Recommended(ClassifierMixin, BaseEstimator):
    """Calibrated, explainable multi-label classification of English and Spanish notes.

    It looks for each label's wordings: its official titles, the spans that coders marked, and
    runs of words that go with it in training. Linear classifiers score all the words as well. One
    ranker, which all labels share, learns from inner folds what this evidence is worth. The same
    data always gives the same model.

    Parameters
    ----------
    labels
        The name of each column of ``Y``. A group ("1" to "19") or an ICD-9 or ICD-10 code or
        category has titles; any other label is learned from the notes alone.
    metric
        What the thresholds are for. A name that ends in "_macro", or None, gives each label with
        ten cases or more its own. Any other gives all the one that suits micro F1.
    characters, pairs
        Add each term's character 5-grams, and pairs of neighbouring terms, to the keywords.
    naive_bayes
        Penalise a word less, the further it moves a label's odds.
    topic
        Add linear classifiers on TF-IDF to those on the keywords.
    titles
        Take wordings from the official titles and inclusion terms.
    marked
        Take wordings from the ``spans`` that `fit` is given.
    inferred
        Infer wordings from the labels alone.
    variants
        Match synonyms, abbreviations, Spanish words and near spellings too.
    cues
        Tell affirmed mentions from negated, historical and family ones.
    sharing
        Use the ranker. Without it, the probabilities are the linear classifiers'.
    trees
        Refine the ranker's logistic regression with boosted trees.
    thresholds
        Predict a label from the probability that maximises expected F1, not from 0.5.
    coherent
        Of two codes that do not go together, predict only the likelier.

    Attributes
    ----------
    thresholds_ : ndarray of shape (n_labels,)
        The probability from which `predict` gives each label.
    conflicts_ : ndarray of shape (n_pairs, 2)
        The labels that it never gives together.
    held_out_proba_ : ndarray or CSR array of shape (n_texts, n_labels)
        The training texts' probabilities from the inner folds, before the ranker's trees.
        Folds stop once they have held out about 8,000 texts, and any others are NaN. Most pairs
        for which nothing speaks are 0. Above 16 million pairs it is sparse, with 0 for NaN.
    """

    def __init__(
        self,
        labels: Sequence[str] | None = None,
        *,
        metric: str | None = None,
        characters: bool = True,
        pairs: bool = True,
        naive_bayes: bool = True,
        topic: bool = True,
        titles: bool = True,
        marked: bool = True,
        inferred: bool = True,
        variants: bool = True,
        cues: bool = True,
        sharing: bool = True,
        trees: bool = True,
        thresholds: bool = True,
        coherent: bool = True,
    ) -> None:
        self.labels = labels
        self.metric = metric
        self.characters = characters
        self.pairs = pairs
        self.naive_bayes = naive_bayes
        self.topic = topic
        self.titles = titles
        self.marked = marked
        self.inferred = inferred
        self.variants = variants
        self.cues = cues
        self.sharing = sharing
        self.trees = trees
        self.thresholds = thresholds
        self.coherent = coherent

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(
            input="text",
            phrases=self.cues,
            sparse_labels=True,
            label_names=True,
            metric=True,
            groups=True,
            spans=self.marked,
            allowed=True,
            own_thresholds=self.thresholds,
        )

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        return forecast(workload)

    def fit(
        self,
        X: Texts,
        Y: ArrayLike,
        groups: ArrayLike | None = None,
        spans: ArrayLike | None = None,
        allowed: ArrayLike | None = None,
    ) -> Self:
        """Learn from some texts.

        Parameters
        ----------
        X : sequence of str
        Y : array or sparse matrix of shape (n_texts, n_labels)
            0 or 1.
        groups : array, optional
            Each text's patient. Inner folds keep a patient's texts together.
        spans : array of int, optional
            A row for each stretch of text that earned a label: the text's number, the label's,
            and the start and end in characters. Rows with the same number in a fifth column are
            parts of one mention.
        allowed : array of bool, optional
            The labels that may be predicted from their titles alone. By default, all.
        """
        if spans is not None and not isinstance(X, list | ReadTexts):
            X = [text for batch in text_batches(X) for text in batch.to_pylist()]
        switches = self._switches
        phrases = read_phrases(X, CueRules(RULES_VERSION, self.cues))
        truth, patients, labels = self._checked(phrases.n_documents, Y, groups)
        vocabulary = Vocabulary.of(phrases, switches)
        documents = prepare(phrases, vocabulary, switches)
        del phrases
        counts = truth.sum(axis=0)
        titled = (counts > 0) | (True if allowed is None else np.asarray(allowed, bool))
        marked = marked_wordings(X, spans, len(labels)) if self.marked and spans is not None else []
        groundwork = Groundwork.of(documents.reading, labels, titled, marked, switches)

        folds = held_out.fit_folds(documents, truth, patients, groundwork, switches)
        curves = held_out.fit_curves(documents, truth, folds)
        pairs = held_out.sample_pairs(documents, truth, folds, curves, switches)
        del folds
        ranker = Ranker.fit(pairs, len(curves), switches)
        stage = FirstStage.fit(documents, np.arange(len(patients)), truth, groundwork, switches)
        self.scorer_: Scorer | FirstBlend = Scorer(
            switches, RULES_VERSION, vocabulary, stage, curves, ranker
        )

        # Without the trees, which have learned these pairs by heart.
        probabilities = expit(blend_pairs(pairs.features, ranker.slopes))
        self.held_out_proba_ = _as_matrix(pairs, probabilities, truth.shape)
        self.thresholds_ = np.full(len(labels), 0.5)
        if self.thresholds:
            per_label = self.metric is None or self.metric.endswith("_macro")
            self.thresholds_ = decisions.f1_thresholds(pairs, probabilities, counts, per_label)
        self.thresholds_[counts == len(patients)] = 0
        self.conflicts_ = _NO_CONFLICTS
        if self.coherent:
            self.conflicts_ = standing_conflicts(labels, truth)
        return self

    def predict_proba(self, X: Texts) -> np.ndarray:
        """Texts × labels: the probability of each label."""
        check_is_fitted(self)
        batches = [X] if isinstance(X, ReadTexts) else text_batches(X)
        parts = [self.scorer_.probabilities(batch) for batch in batches]
        if len(parts) == 1:
            return parts[0]
        return np.concatenate(parts or [np.empty((0, self.scorer_.n_labels), np.float32)])

    def predict(self, X: Texts) -> np.ndarray:
        """Texts × labels, 0 or 1."""
        return self.decide(self.predict_proba(X)).astype(np.int64)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Which of the texts × labels `scores` are predicted."""
        return decisions.without_conflicts(scores >= self.thresholds_, scores, self.conflicts_)

    def evidence(self, X: Sequence[str], rows: ArrayLike, labels: ArrayLike) -> np.ndarray:
        """The span of a text that best supports a label, for each pair of `rows` and `labels`.

        Returns
        -------
        ndarray of shape (n_pairs, 2)
            The start and end, in characters, of the best match of a wording, or else of the word
            that adds most. Both are -1 where nothing in the text speaks for the label.
        """
        check_is_fitted(self)
        asked, rows = np.unique(np.asarray(rows, np.int64), return_inverse=True)
        texts, labels = [X[row] or "" for row in asked.tolist()], np.asarray(labels, np.int64)
        return self.scorer_.spans(texts, rows, labels) if texts else np.empty((0, 2), np.int64)

    def explain(self, text: str, label_index: int) -> list[tuple[str, float]]:
        """The words of a text, and its best wording, with what each adds to a label's log odds.

        The largest weight comes first. With a constant and the effect of the text's length, the
        weights add up to the log odds.
        """
        check_is_fitted(self)
        weights = self.scorer_.explain(text, label_index)
        return sorted(weights.items(), key=lambda item: (-item[1], item[0]))

    def save_state(self) -> dict[str, Any]:
        """What scoring needs. It has words of the training texts, and so is as private as they."""
        scorer = self.scorer_
        state = state_of(scorer) if isinstance(scorer, Scorer) else scorer.state
        return state | {"thresholds_": self.thresholds_, "conflicts_": self.conflicts_}

    def load_state(self, state: dict[str, Any]) -> None:
        """Take on a `state` that `save_state` returned, in this release or an earlier one."""
        load = FirstBlend if "slopes_" in state else scorer_of
        self.scorer_ = load(state, self._switches)
        self.thresholds_ = state["thresholds_"]
        self.conflicts_ = state.get("conflicts_", _NO_CONFLICTS)

    @property
    def _switches(self) -> Switches:
        return Switches._make(bool(getattr(self, name)) for name in Switches._fields)

    def _checked(self, n_texts: int, Y: Any, groups: Any) -> tuple[Any, np.ndarray, list[str]]:
        """The labels as a CSR array, the groups as numbers, and the labels' names."""
        Y = sparse.csr_array(Y) if sparse.issparse(Y) else np.asarray(Y)
        is_shaped = Y.ndim == 2 and Y.shape[0] == n_texts and all(Y.shape)
        if not is_shaped or not np.isin(Y.data if sparse.issparse(Y) else Y, (0, 1)).all():
            raise InputError(f"Y must be a matrix of 0 and 1 with a row per text ({n_texts}).")
        labels = [""] * Y.shape[1] if self.labels is None else list(map(str, self.labels))
        if len(labels) != Y.shape[1]:
            raise InputError(f"Give one name in `labels` for each of Y's {Y.shape[1]} columns.")
        groups = np.arange(n_texts) if groups is None else np.asarray(groups)
        if groups.shape != (n_texts,):
            raise InputError(f"Give one group for each of the {n_texts} texts.")
        return sparse.csr_array(Y != 0), pd.factorize(groups, use_na_sentinel=False)[0], labels


def _as_matrix(pairs: held_out.Pairs, probabilities: np.ndarray, shape: tuple[int, int]) -> Any:
    matrix = sparse.csr_array((probabilities, (pairs.document, pairs.label)), shape)
    if shape[0] * shape[1] > _MOST_HELD_OUT_SCORES:
        return matrix
    scored = np.unique(pairs.document)
    dense = np.full(shape, np.nan)
    dense[scored] = matrix[scored].toarray()
    return dense
