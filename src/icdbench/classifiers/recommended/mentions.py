"""What each document mentions, and the features that a mention switches on.

A mention is a term, a term in an affirmed phrase, or two neighbouring terms. Documents × features
is the product of documents × mentions and mentions × features, and is never formed: character
n-grams are then made once per distinct term. A feature is known by a 64-bit hash, its key, so
that notes, titles and a stored model need no common vocabulary.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from xxhash import xxh3_64_intdigest

from icdbench.text.counting import count_matrix
from icdbench.text.cuts import AFFIRMED, HISTORY
from icdbench.text.phrases import Phrases

_GRAM = 5
_GRAM_VALUE = 0.5  # a term has several n-grams, which together should weigh about as much as a pair
_AFFIRMED_VALUE = 0.7  # an affirmed term is counted already as a term
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Mentions:
    """Mentions are numbered with the corpus's terms first.

    Attributes
    ----------
    present
        Documents × mentions, 0 or 1.
    terms
        2 × mentions: the first and the last term of each.
    mention, key, value
        Mentions × features, entry by entry.
    """

    present: sparse.csr_matrix
    terms: np.ndarray
    mention: np.ndarray
    key: np.ndarray
    value: np.ndarray

    def frequencies(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted keys, and how often the documents switch each on."""
        keys, feature = np.unique(self.key, return_inverse=True)
        return keys, np.bincount(feature, self.present.getnnz(axis=0)[self.mention], len(keys))

    def features(self, keys: np.ndarray) -> sparse.csr_matrix:
        """Mentions × the features that have these sorted keys."""
        known, column = look_up(self.key, keys)
        shape = (self.present.shape[1], len(keys))
        return sparse.csr_matrix((self.value[known], (self.mention[known], column)), shape)


def find_mentions(phrases: Phrases, *, characters: bool, pairs: bool, cues: bool) -> Mentions:
    corpus, n_documents = phrases.corpus, phrases.n_documents
    keys = hashed(corpus.terms)
    every = np.arange(len(keys))
    blocks = [corpus.join(phrases.document, n_documents).counts()]
    terms = [np.stack([every, every])]
    entries = [_entries(every, keys, _GRAM_VALUE if characters else 1)]
    if characters:
        grams = [_grams(term) for term in corpus.terms]
        owner = np.repeat(every, [len(found) for found in grams])
        entries.append(_entries(owner, hashed(g for found in grams for g in found), _GRAM_VALUE))
    if cues:
        affirmed = np.where(np.isin(phrases.status, (AFFIRMED, HISTORY)), phrases.document, -1)
        blocks.append(corpus.join(affirmed, n_documents).counts())
        terms.append(terms[0])
        entries.append(_entries(len(keys) + every, ~keys, _AFFIRMED_VALUE))
    if pairs:
        numbers = len(blocks) * len(keys)
        counts, (first, last) = _pairs(phrases)
        blocks.append(counts)
        terms.append(np.stack([first, last]))
        entries.append(
            _entries(numbers + np.arange(len(first)), keys[first] * _MIX + keys[last], 1)
        )
    present = sparse.hstack(blocks, format="csr")
    present.data[:] = 1
    return Mentions(present, np.hstack(terms), *map(np.concatenate, zip(*entries, strict=True)))


def hashed(strings: Iterable[str]) -> np.ndarray:
    return np.fromiter((xxh3_64_intdigest(string.encode()) for string in strings), np.uint64)


def look_up(wanted: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `wanted` are among the sorted `keys`, and where those are."""
    position = np.searchsorted(keys, wanted)
    known = position < len(keys)
    known[known] = keys[position[known]] == wanted[known]
    return known, position[known]


def _entries(mention: np.ndarray, key: np.ndarray, value: float) -> tuple[np.ndarray, ...]:
    return mention, key, np.full(len(key), value, np.float32)


def _grams(term: str) -> list[str]:
    """The n-grams of a word, marked so that none is taken for a term. Numbers have none."""
    padded = f"<{term}>"
    if len(padded) <= _GRAM or not term.isalpha():
        return []
    return list(dict.fromkeys(f"#{padded[i : i + _GRAM]}" for i in range(len(padded) - _GRAM + 1)))


def _pairs(phrases: Phrases) -> tuple[sparse.csr_matrix, tuple[np.ndarray, np.ndarray]]:
    """Documents × pairs of terms that are neighbours in a phrase, and each pair's terms."""
    corpus, n_terms = phrases.corpus, len(phrases.corpus.terms)
    term = corpus.term_of[corpus.join(phrases.document, phrases.n_documents).ids]
    has_next = np.ones(len(term), bool)
    has_next[np.cumsum(corpus.lengths)[corpus.lengths > 0] - 1] = False
    joined = term[has_next].astype(np.int64) * n_terms + term[1:][has_next[:-1]]
    pair, distinct = pd.factorize(joined)
    per_phrase = np.maximum(corpus.lengths - 1, 0)
    lengths = np.bincount(phrases.document, per_phrase, phrases.n_documents).astype(np.int64)
    ends = np.cumsum(lengths)
    numbers = np.arange(len(distinct), dtype=np.int32)
    counts = count_matrix(pair.astype(np.int32), ends - lengths, ends, numbers, len(distinct))
    return counts, np.divmod(distinct, max(n_terms, 1))
