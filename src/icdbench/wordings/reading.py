"""Phrases as tokens with roots, which is what wordings are matched with."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from icdbench.text.phrases import Phrases
from icdbench.wordings.matching import Tokens
from icdbench.wordings.roots import root_of

_TOKENS_AT_ONCE = 100_000
_PAIRS_AT_ONCE = 2**19


@dataclass(frozen=True, repr=False)
class Reading:
    """Some documents' `tokens`, numbered by `roots`, with the `status` and `phrase` of each.

    `word` has the number of each token among `words`, which are as the notes spell them.
    """

    tokens: Tokens
    roots: list[str]
    status: np.ndarray
    phrase: np.ndarray
    word: np.ndarray
    words: list[str]

    @classmethod
    def of(cls, phrases: Phrases) -> "Reading":
        """From phrases as they were read. Words that have no root are left out."""
        corpus = phrases.corpus
        spelt = np.array([root_of(word) or None for word in corpus.words], object)
        root_of_word, roots = pd.factorize(spelt)
        root = root_of_word.astype(np.int32)[corpus.ids]
        has_root = root >= 0
        kept_before = np.append(np.int32(0), np.cumsum(has_root, dtype=np.int32))
        lengths = kept_before[corpus.ends] - kept_before[corpus.starts]
        per_document = np.bincount(phrases.document, lengths, phrases.n_documents)
        starts = np.append(0, np.cumsum(per_document)).astype(np.int64)
        tokens = Tokens(starts, root[has_root], np.repeat(phrases.sentence, lengths))
        phrase = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        status = np.repeat(phrases.status, lengths)
        return cls(tokens, roots.tolist(), status, phrase, corpus.ids[has_root], corpus.words)

    @cached_property
    def lengths(self) -> np.ndarray:
        """The tokens of each document."""
        return np.diff(self.tokens.starts)

    def blocks(self, rows: np.ndarray, n_labels: int) -> list[slice]:
        """Positions in `rows`, few enough at a time for their matches and scores to stay small."""
        mean_length = int(self.lengths[rows].sum()) // max(len(rows), 1)
        size = max(min(_TOKENS_AT_ONCE // (mean_length + 1), _PAIRS_AT_ONCE // n_labels), 1)
        return [slice(start, start + size) for start in range(0, len(rows), size)]
