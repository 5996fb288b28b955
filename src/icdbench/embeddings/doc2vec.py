"""Paragraph vectors (PV-DM), trained by gensim."""

from copy import copy
from typing import Self

import numpy as np
from gensim.models import doc2vec
from gensim.models.doc2vec_inner import train_document_dm
from sklearn.utils.validation import check_is_fitted

from icdbench.embeddings.base import Documents, Embedding, integer_seed
from icdbench.embeddings.gensim_input import Pieces, Restartable, quiet_gensim
from icdbench.embeddings.vocabulary import learn_terms, positions
from icdbench.engine.step import Cost
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload
from icdbench.text.corpus import Corpus
from icdbench.text.tokenise import as_corpus

_SIZE_IN_2021_PAPER = 200


class Doc2Vec(Embedding):
    """PV-DM vectors of documents of any length.

    `fit_transform` returns the vectors learned in training, and `transform` infers vectors with
    the model frozen. An inferred vector depends only on the model and that document.
    A document with no known term is all zeros.

    Parameters
    ----------
    size : int
        The number of dimensions.
    epochs : int
        Passes over the documents, in training and in inference.
    min_df : int
        Keep the terms that occur in at least this many training documents.
    random_state : int, RandomState or None
        Seeds training and inference.
    """

    def __init__(
        self, size: int = 500, epochs: int = 25, min_df: int = 10, random_state: int | None = 0
    ) -> None:
        self.size = size
        self.epochs = epochs
        self.min_df = min_df
        self.random_state = random_state

    def contract(self) -> Contract:
        """What it needs from a run."""
        seed_name = "doc2vec" if self.size == _SIZE_IN_2021_PAPER else f"doc2vec-{self.size}"
        return Contract(input="tokens", supervised=False, columns=self.size, seed_name=seed_name)

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        tokens = workload.documents * workload.tokens
        return workload.cost(tokens * self.epochs * (0.35 + self.size / 700) * 1e-6)

    def fit(self, X: Documents, y: object = None) -> Self:
        """Train the model."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Documents, y: object = None) -> np.ndarray:
        """Train the model, and return the training documents' own vectors."""
        self._check_settings()
        corpus = as_corpus(X)
        self.terms_, _, counts = learn_terms(corpus, self.min_df)
        has_terms = np.diff(counts.indptr) > 0
        del counts
        documents = self._pieces(corpus)
        # The pieces of a long document share its tag, so they all train one vector.
        tagged = Restartable(
            lambda: (
                doc2vec.TaggedDocument(piece, [row])
                for row, pieces in enumerate(documents)
                for piece in pieces or [[]]
            )
        )
        with quiet_gensim():
            model = doc2vec.Doc2Vec(
                tagged,
                dm=1,
                vector_size=self.size,
                epochs=self.epochs,
                min_count=1,
                workers=1,  # more than one is not repeatable
                seed=integer_seed(self.random_state),
            )
        vectors = model.dv.vectors
        vectors[~has_terms] = 0
        # Keep neither the documents' vectors nor the clock, so that equal fits are equal.
        model.dv = type(model.dv)(self.size)
        model.lifecycle_events, model.total_train_time = None, 0
        self.model_ = model
        return vectors

    def transform(self, X: Documents) -> np.ndarray:
        """Infer a float32 vector for each document."""
        check_is_fitted(self)
        corpus = as_corpus(X)
        # gensim's infer_vector starts from Python's salted hash, advances the model's generator
        # and stops at 10,000 tokens. This is its loop from a zero start, over every piece.
        model = copy(self.model_)
        model.random = np.random.RandomState(model.seed)
        rates = np.linspace(model.alpha, model.min_alpha, model.epochs).tolist()
        vectors = np.zeros((len(corpus), model.vector_size), np.float32)
        work, hidden = np.zeros((2, model.vector_size), np.float32)
        unlocked = np.ones(1, np.float32)
        for row, pieces in enumerate(self._pieces(corpus)):
            model.random.seed(model.seed)
            vector = np.zeros((1, model.vector_size), np.float32)
            for rate in rates:
                for piece in pieces:
                    train_document_dm(
                        model,
                        piece,
                        [0],
                        rate,
                        work,
                        hidden,
                        learn_words=False,
                        learn_hidden=False,
                        doctag_vectors=vector,
                        doctags_lockf=unlocked,
                    )
            vectors[row] = vector
        return vectors

    def _check_settings(self) -> None:
        self._require_positive("size", "epochs", "min_df", whole=True)

    def _pieces(self, corpus: Corpus) -> Pieces:
        spellings = np.array(corpus.terms, dtype=object)[corpus.term_of]
        known = positions(corpus.terms, self.terms_) >= 0
        return Pieces(corpus, spellings, known[corpus.term_of])
