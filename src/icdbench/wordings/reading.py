"""Phrases as tokens with roots, which is what wordings are matched with."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from icdbench.compiling import kernel
from icdbench.text.cuts import AFFIRMED, HISTORY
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
        root_of_word = root_of_word.astype(np.int32)
        word, lengths = _with_roots(corpus.ids, corpus.starts, corpus.ends, root_of_word)
        per_document = np.bincount(phrases.document, lengths, phrases.n_documents)
        starts = np.append(0, np.cumsum(per_document)).astype(np.int64)
        # These numbers only tell neighbours apart, so they may wrap around.
        sentence = np.repeat(phrases.sentence.astype(np.uint16), lengths)
        phrase = np.repeat(np.arange(len(lengths)).astype(np.uint16), lengths)
        tokens = Tokens(starts, root_of_word[word], sentence)
        status = np.repeat(phrases.status, lengths)
        return cls(tokens, roots.tolist(), status, phrase, word, corpus.words)

    @cached_property
    def lengths(self) -> np.ndarray:
        """The tokens of each document."""
        return np.diff(self.tokens.starts)

    def blocks(self, rows: np.ndarray, n_labels: int) -> list[slice]:
        """Positions in `rows`, few enough at a time for their matches and scores to stay small."""
        mean_length = int(self.lengths[rows].sum()) // max(len(rows), 1)
        size = max(min(_TOKENS_AT_ONCE // (mean_length + 1), _PAIRS_AT_ONCE // n_labels), 1)
        return [slice(start, start + size) for start in range(0, len(rows), size)]


@kernel(inline="always")
def is_denied(status: int) -> int:
    """1 for a mention that is negated, or about a relative."""
    return 0 if status in (AFFIRMED, HISTORY) else 1


@kernel()
def _with_roots(
    ids: np.ndarray, starts: np.ndarray, ends: np.ndarray, root_of_word: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The words that have a root, and how many of them each phrase has."""
    words, lengths, found = np.empty(len(ids), np.int32), np.zeros(len(starts), np.int64), 0
    for phrase in range(len(starts)):
        for word in ids[starts[phrase] : ends[phrase]]:
            if root_of_word[word] >= 0:
                words[found] = word
                found += 1
                lengths[phrase] += 1
    return words[:found], lengths
