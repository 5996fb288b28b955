"""Documents as means of word vectors."""

from itertools import chain
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from icdbench.compiling import kernel
from icdbench.embeddings.base import Documents, Embedding, integer_seed
from icdbench.embeddings.gensim_input import Pieces, Restartable, quiet_gensim
from icdbench.embeddings.vector_file import WordVectors
from icdbench.embeddings.vocabulary import positions
from icdbench.errors import InputError
from icdbench.methods.contract import Contract, VectorTraining
from icdbench.text.corpus import Corpus
from icdbench.text.tokenise import as_corpus

MIN_COUNT = 2  # of a word, for it to be given a trained vector


class MeanWordVectors(Embedding):
    """The mean vector of a document's unstemmed words, or of each of its equal parts.

    Words without a vector are skipped, and a part with no known word is all zeros.

    Parameters
    ----------
    parts : int
        Cut each document into this many parts, and join their means.
    vectors : WordVectors, optional
        From `read_vectors` or `train_vectors`. By default they are trained in `fit`.
    size, epochs : int
        The dimensions and passes of that training.
    random_state : int, RandomState or None
        Seeds that training.
    """

    def __init__(
        self,
        parts: int = 1,
        vectors: WordVectors | None = None,
        size: int = 200,
        epochs: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.parts = parts
        self.vectors = vectors
        self.size = size
        self.epochs = epochs
        self.random_state = random_state

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(
            input="tokens",
            supervised=False,
            columns=self.parts * self.size,
            word_vectors=VectorTraining(self.size, self.epochs),
        )

    def fit(self, X: Documents, y: object = None) -> Self:
        """Train vectors if none were given, and measure how much of the text they cover."""
        self._check_settings()
        corpus = as_corpus(X)
        seed = integer_seed(self.random_state)
        vectors = self.vectors or train_vectors(corpus, self.size, self.epochs, seed)
        counts = _word_counts(corpus.ids, corpus.starts, corpus.ends, len(corpus.words))
        covered = counts[positions(corpus.words, vectors.words) >= 0]
        if not covered.any():
            raise InputError(
                "No word of the training documents has a vector. Use vectors of lower-case, "
                "unstemmed words in the language of the notes."
            )
        self.vectors_ = vectors
        self.coverage_ = {
            "words": float(np.count_nonzero(covered) / np.count_nonzero(counts)),
            "tokens": float(covered.sum() / counts.sum()),
        }
        return self

    def transform(self, X: Documents) -> np.ndarray:
        """A float32 matrix with `parts` × dimensions columns."""
        check_is_fitted(self)
        corpus = as_corpus(X)
        row_of = positions(corpus.words, self.vectors_.words)
        vectors = self.vectors_.vectors
        return _part_means(corpus.ids, corpus.starts, corpus.ends, row_of, vectors, self.parts)

    def _check_settings(self) -> None:
        self._require_positive("parts", "size", "epochs", whole=True)
        if not isinstance(self.vectors, WordVectors | None):
            raise InputError("Give vectors as read_vectors(path, words) returns them.")

    def describe(self) -> dict[str, Any]:
        """The shares of the training documents' distinct words and tokens that have a vector."""
        check_is_fitted(self)
        return {"coverage": dict(self.coverage_)}


def train_vectors(corpus: Corpus, size: int = 200, epochs: int = 5, seed: int = 0) -> WordVectors:
    """Skip-gram vectors of the unstemmed words that occur at least twice in the corpus."""
    from gensim.models import Word2Vec

    kept = _word_counts(corpus.ids, corpus.starts, corpus.ends, len(corpus.words)) >= MIN_COUNT
    if not kept.any():
        raise InputError(
            f"The vocabulary is empty: no word occurs twice in the {len(corpus)} training "
            "documents. Use more documents, or give a file of vectors."
        )
    documents = Pieces(corpus, np.array(corpus.words, dtype=object), kept)
    with quiet_gensim():
        model = Word2Vec(
            Restartable(lambda: chain.from_iterable(documents)),
            sg=1,
            vector_size=size,
            epochs=epochs,
            min_count=1,
            workers=1,  # more than one is not repeatable
            seed=integer_seed(seed),
        )
    return WordVectors(model.wv.index_to_key, model.wv.vectors)


@kernel()
def _word_counts(ids: np.ndarray, starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    counts = np.zeros(size, np.int64)
    for row in range(len(starts)):
        for word in ids[starts[row] : ends[row]]:
            counts[word] += 1
    return counts


@kernel()
def _part_means(
    ids: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    row_of: np.ndarray,
    vectors: np.ndarray,
    parts: int,
) -> np.ndarray:
    size = vectors.shape[1]
    means = np.zeros((len(starts), parts * size), np.float32)
    total = np.empty(size, np.float64)
    for row in range(len(starts)):
        words = ids[starts[row] : ends[row]]
        for part in range(parts):
            total[:] = 0
            known = 0
            for word in words[len(words) * part // parts : len(words) * (part + 1) // parts]:
                if row_of[word] >= 0:
                    known += 1
                    vector = vectors[row_of[word]]
                    for column in range(size):
                        total[column] += vector[column]
            for column in range(size):
                means[row, part * size + column] = total[column] / max(known, 1)
    return means
