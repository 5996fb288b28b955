"""Sparse embeddings with one column per term."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2
from sklearn.utils.validation import check_is_fitted

from icdbench.embeddings.base import Documents, Embedding
from icdbench.embeddings.vocabulary import count_terms, learn_terms, slices
from icdbench.methods.contract import Contract
from icdbench.text.tokenise import as_corpus


class BagOfWords(Embedding):
    """How often each term occurs in a document.

    Parameters
    ----------
    min_df : int
        Keep the terms that occur in at least this many training documents.

    Attributes
    ----------
    terms_ : list of str
        The columns, sorted.
    document_frequency_ : ndarray
        The number of training documents that hold each term.
    n_documents_ : int
        The number of training documents.
    """

    def __init__(self, min_df: int = 1) -> None:
        self.min_df = min_df

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(input="tokens", supervised=False)

    def fit(self, X: Documents, y: object = None) -> Self:
        """Learn the vocabulary and its document frequencies."""
        self._learn(X)
        return self

    def fit_transform(self, X: Documents, y: object = None) -> csr_matrix:
        """Fit and transform, counting only once."""
        return self._weigh(self._learn(X))

    def transform(self, X: Documents) -> csr_matrix:
        """A float32 matrix of documents × terms. Terms unseen in training are ignored."""
        check_is_fitted(self)
        return self._weigh(count_terms(as_corpus(X), self.terms_))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The term of each column."""
        check_is_fitted(self)
        return np.array(self.terms_, dtype=object)

    def save_state(self) -> dict[str, Any]:
        """What `transform` needs."""
        names = ("terms_", "document_frequency_", "n_documents_")
        return {name: getattr(self, name) for name in names}

    def _check_settings(self) -> None:
        self._require_positive("min_df", whole=True)

    def _learn(self, X: Documents) -> csr_matrix:
        self._check_settings()
        self.terms_, self.document_frequency_, counts = learn_terms(as_corpus(X), self.min_df)
        self.n_documents_ = counts.shape[0]
        return counts

    def _weigh(self, counts: csr_matrix) -> csr_matrix:
        return counts


class TfIdf(BagOfWords):
    """scikit-learn's default TF-IDF: tf · (1 + ln((1 + N) / (1 + df))), in rows of unit length.

    Parameters and attributes are those of `BagOfWords`.
    """

    def _weigh(self, counts: csr_matrix) -> csr_matrix:
        idf = 1 + np.log((1 + self.n_documents_) / (1 + self.document_frequency_))
        return _scale_and_normalise(counts, idf)


class SaturatedTfIdf(TfIdf):
    """`TfIdf` with tf / (tf + 1) for tf, so that repeats at most double the weight of a term.

    Parameters and attributes are those of `BagOfWords`.
    """

    def __init__(self, min_df: int = 2) -> None:
        self.min_df = min_df

    def _weigh(self, counts: csr_matrix) -> csr_matrix:
        for part in slices(counts.nnz):
            counts.data[part] /= counts.data[part] + 1
        return super()._weigh(counts)


class TermWeighting(BagOfWords):
    """The 2019 paper's weights: (1 + log2 tf) · log2(N / df), in rows of unit length.

    Parameters and attributes are those of `BagOfWords`.
    """

    def __init__(self, min_df: int = 10) -> None:
        self.min_df = min_df

    def _weigh(self, counts: csr_matrix) -> csr_matrix:
        np.log2(counts.data, out=counts.data)
        counts.data += 1
        return _scale_and_normalise(counts, np.log2(self.n_documents_ / self.document_frequency_))


def _scale_and_normalise(matrix: csr_matrix, idf: np.ndarray) -> csr_matrix:
    idf = idf.astype(np.float32)
    for part in slices(matrix.nnz):
        matrix.data[part] *= idf[matrix.indices[part]]
    matrix.eliminate_zeros()  # a term of every document can weigh nothing
    inplace_csr_row_normalize_l2(matrix)
    return matrix
