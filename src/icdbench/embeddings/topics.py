"""Topic proportions from gensim's HDP and LDA."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import pairwise
from typing import Any, Self

import numpy as np
from gensim.models import HdpModel, LdaModel
from gensim.models.hdpmodel import lda_e_step
from gensim.utils import FakeDict
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted

from icdbench.embeddings.base import Documents, Embedding, integer_seed
from icdbench.embeddings.coherence import TOP_TERMS, coherence
from icdbench.embeddings.counts import BagOfWords, TermWeighting
from icdbench.embeddings.gensim_input import TermBags, quiet_gensim
from icdbench.embeddings.vocabulary import positions
from icdbench.engine.step import Cost
from icdbench.errors import InputError, unknown
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload
from icdbench.parameters import require_positive
from icdbench.text.tokenise import as_corpus

WEIGHTINGS = {"counts": BagOfWords, "term-weighting": TermWeighting}


class TopicModel(Embedding):
    """A document as its share of every topic. One with no known term is all zeros.

    Attributes
    ----------
    components_ : ndarray of shape (topics, terms)
        Each topic's distribution over `vectoriser_.terms_`.
    prevalence_ : ndarray
        The weight of training text in each topic.
    """

    vectoriser_: BagOfWords
    components_: np.ndarray
    prevalence_: np.ndarray

    def transform(self, X: Documents) -> np.ndarray:
        """Float32 topic shares. A row depends only on the model and that document."""
        check_is_fitted(self)
        matrix = self.vectoriser_.transform(X)
        rows = np.flatnonzero(np.diff(matrix.indptr))
        shares = np.zeros((matrix.shape[0], len(self.components_)), np.float32)
        for row, weights in zip(rows, self._infer(matrix[rows]), strict=True):
            shares[row] = weights / weights.sum()
        return shares

    def top_terms(self, n_topics: int = 5, n_terms: int = 10) -> dict[str, list[Any]]:
        """The most prevalent topics, their likeliest terms, and each term's weight in each."""
        check_is_fitted(self)
        topics = _largest(self.prevalence_, n_topics)
        terms = _largest(self.components_[topics].sum(axis=0), n_terms)
        return {
            "terms": [self.vectoriser_.terms_[term] for term in terms],
            "topics": topics.tolist(),
            "weights": self.components_[np.ix_(topics, terms)].tolist(),
        }

    def _infer(self, matrix: csr_matrix) -> Iterator[np.ndarray]:
        raise NotImplementedError


class Hdp(TopicModel):
    """A hierarchical Dirichlet process, fitted in one online pass.

    Parameters
    ----------
    weighting : {"counts", "term-weighting"}
        What the model reads: `BagOfWords` or `TermWeighting`.
    truncation : int
        The most topics there can be, and the number of columns.
    min_df : int
        Keep the terms that occur in at least this many training documents.
    random_state : int, RandomState or None
        Seeds the topics' starting values.
    """

    def __init__(
        self,
        weighting: str = "counts",
        truncation: int = 150,
        min_df: int = 10,
        random_state: int | None = 0,
    ) -> None:
        self.weighting = weighting
        self.truncation = truncation
        self.min_df = min_df
        self.random_state = random_state

    def contract(self) -> Contract:
        """What it needs from a run."""
        name = "hdp-bow" if self.weighting == "counts" else f"hdp-{self.weighting}"
        return Contract(input="tokens", supervised=False, columns=self.truncation, seed_name=name)

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        return workload.cost(workload.documents * (workload.terms * 6e-6 + 1e-3))

    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the topics."""
        self._check_settings()
        self.vectoriser_ = WEIGHTINGS[self.weighting](min_df=self.min_df)
        matrix = self.vectoriser_.fit_transform(X)
        with quiet_gensim():
            model = _UnloggedHdp(
                TermBags(matrix),
                FakeDict(matrix.shape[1]),
                T=self.truncation,
                random_state=integer_seed(self.random_state),
            )
        self.prior_, self.components_ = model.lda_alpha, model.lda_beta
        self.prevalence_ = model.m_lambda_sum
        return self

    def _check_settings(self) -> None:
        self._require_positive("truncation", whole=True)
        if self.weighting not in WEIGHTINGS:
            raise unknown("weighting", str(self.weighting), WEIGHTINGS)

    def _infer(self, matrix: csr_matrix) -> Iterator[np.ndarray]:
        for start, end in pairwise(matrix.indptr):
            terms, weights = matrix.indices[start:end], matrix.data[start:end]
            yield lda_e_step(terms, weights, self.prior_, self.components_)[1]


class Lda(TopicModel):
    """Latent Dirichlet allocation on term counts.

    Parameters
    ----------
    topics : int or "coherence"
        The number of topics, or "coherence" for the candidate with the highest C_v.
    candidates : sequence of int
        The numbers of topics that "coherence" tries.
    passes : int
        Passes over the training documents.
    min_df : int
        Keep the terms that occur in at least this many training documents.
    random_state : int, RandomState or None
        Seeds training and inference.

    Attributes
    ----------
    coherence_by_topics_ : dict
        C_v on the training documents for each number of topics tried; None where undefined.
    """

    def __init__(
        self,
        topics: int | str = 100,
        candidates: Sequence[int] = (2, 100, 200, 300, 400, 500),
        passes: int = 10,
        min_df: int = 10,
        random_state: int | None = 0,
    ) -> None:
        self.topics = topics
        self.candidates = candidates
        self.passes = passes
        self.min_df = min_df
        self.random_state = random_state

    def contract(self) -> Contract:
        """What it needs from a run."""
        columns = max(self._sizes())
        return Contract(input="tokens", supervised=False, columns=columns, seed_name="lda")

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        fits = 14 if self.topics == "coherence" else 1  # in units of a fit of 100 topics
        one_pass = workload.documents * workload.terms * 1.2e-6 + workload.fitted * 2e-4
        return workload.cost(fits * (self.passes + 1) * one_pass)

    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the topics, and measure their coherence."""
        self._check_settings()
        sizes = self._sizes()
        corpus = as_corpus(X)
        self.vectoriser_ = BagOfWords(min_df=self.min_df)
        matrix = self.vectoriser_.fit_transform(corpus)
        term_of_column = positions(self.vectoriser_.terms_, corpus.terms)
        self.seed_ = integer_seed(self.random_state)
        self.coherence_by_topics_: dict[int, float | None] = {}
        best, highest = None, -np.inf
        for size in sizes:
            model = self._train(matrix, size)
            score = coherence(corpus, term_of_column[_largest(model.get_topics(), TOP_TERMS)])
            self.coherence_by_topics_[size] = score
            if score is not None and score > highest:
                best, highest = model, score
            elif len(sizes) == 1:
                best = model
        if best is None:
            raise InputError("Coherence is undefined for every candidate. Set topics to a number.")
        self.model_, self.coherence_ = best, self.coherence_by_topics_[best.num_topics]
        self.components_ = self.model_.get_topics()
        self.prevalence_ = self.model_.state.sstats.sum(axis=1)
        return self

    def describe(self) -> dict[str, Any]:
        """The number of topics, their C_v, and the C_v of each number tried."""
        check_is_fitted(self)
        return {
            "topics": len(self.components_),
            "coherence": self.coherence_,
            "coherence_by_topics": dict(self.coherence_by_topics_),
        }

    def _check_settings(self) -> None:
        self._require_positive("passes", whole=True)
        self._sizes()

    def _sizes(self) -> list[int]:
        sizes: list[Any] = list(self.candidates) if self.topics == "coherence" else [self.topics]
        if not sizes:
            raise InputError("Lda's candidates are empty. List the numbers of topics to try.")
        for size in sizes:
            require_positive("Lda's number of topics, unless it is 'coherence',", size, whole=True)
        return sorted(set(map(int, sizes)))

    def _train(self, matrix: csr_matrix, size: int) -> LdaModel:
        with quiet_gensim():
            model = LdaModel(
                TermBags(matrix),
                num_topics=size,
                id2word=FakeDict(matrix.shape[1]),
                passes=self.passes,
                eval_every=None,  # perplexity would only be logged
                random_state=self.seed_,
            )
        model.lifecycle_events = None  # they hold the clock
        return model

    def _infer(self, matrix: csr_matrix) -> Iterator[np.ndarray]:
        # Inference starts from a random draw: give every document the same one.
        model = copy(self.model_)
        model.random_state = np.random.RandomState(self.seed_)
        for bag in TermBags(matrix):
            model.random_state.seed(self.seed_)
            yield model.inference([bag])[0][0]


class _UnloggedHdp(HdpModel):
    def print_topics(self, *args: object) -> None:
        """Skip sorting the whole vocabulary, in Python, for a log message."""


def _largest(values: np.ndarray, n: int) -> np.ndarray:
    return np.argsort(-values, kind="stable")[..., :n]
