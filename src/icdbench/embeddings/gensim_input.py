"""Hand documents to gensim without losing tokens or logging words."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from icdbench.text.corpus import Corpus

# gensim silently ignores whatever follows this many tokens of a text.
MAX_TOKENS = 10_000


class Pieces:
    """Each document's tokens, cut into near-equal pieces that gensim reads to the end.

    `spellings` has one string for each of the corpus's words; words not `kept` are dropped.
    """

    def __init__(self, corpus: Corpus, spellings: np.ndarray, kept: np.ndarray) -> None:
        self.corpus, self.spellings, self.kept = corpus, spellings, kept

    def __iter__(self) -> Iterator[list[list[str]]]:
        for start, end in zip(self.corpus.starts, self.corpus.ends, strict=True):
            ids = self.corpus.ids[start:end]
            tokens = self.spellings[ids[self.kept[ids]]].tolist()
            n = -(-len(tokens) // MAX_TOKENS)
            yield [tokens[len(tokens) * i // n : len(tokens) * (i + 1) // n] for i in range(n)]


class TermBags:
    """The rows of a matrix as gensim's lists of (term, weight), made on demand."""

    def __init__(self, matrix: csr_matrix) -> None:
        self.matrix = matrix

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def __iter__(self) -> Iterator[list[tuple[int, float]]]:
        terms, weights = self.matrix.indices, self.matrix.data
        for start, end in pairwise(self.matrix.indptr):
            yield list(zip(terms[start:end].tolist(), weights[start:end].tolist(), strict=True))


class Restartable:
    """A generator function as an iterable, for gensim to read once per epoch."""

    def __init__(self, generate: Callable[[], Iterator[Any]]) -> None:
        self.generate = generate

    def __iter__(self) -> Iterator[Any]:
        return self.generate()


@contextmanager
def quiet_gensim() -> Iterator[None]:
    """gensim logs words from the notes, and HDP warns on nearly every weighted document."""
    logger = logging.getLogger("gensim")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
