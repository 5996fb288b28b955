"""From tokens and terms back to the text's own characters."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from icdbench.text.corpus import Corpus
from icdbench.text.cues import aligned_lower
from icdbench.text.phrases import Phrases
from icdbench.text.terms import stop_words
from icdbench.wordings.reading import Reading
from icdbench.wordings.roots import root_of

_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*")
_MOST_SKIPPED = 40  # words, as of a URL, which the tokeniser leaves out


def word_weights(text: str, corpus: Corpus, per_term: np.ndarray) -> dict[str, float]:
    """Each term's weight, under the first spelling that the text gives it."""
    spelling = {word.casefold(): word for word in reversed(_WORD.findall(text))}
    words = corpus.ids[np.unique(corpus.term_of[corpus.ids], return_index=True)[1]]
    return {
        spelling.get(corpus.words[word], corpus.words[word]): float(weight)
        for word, weight in zip(words, per_term[corpus.term_of[words]], strict=True)
        if weight
    }


def match_offsets(
    texts: Sequence[str], reading: Reading, rows: np.ndarray, matches: np.ndarray
) -> np.ndarray:
    """Matches × 2: where each is in the text of its document among `rows`, or -1."""
    spans, tokens = np.full((len(rows), 2), -1, np.int64), reading.tokens
    for row, pairs in pd.Series(rows).groupby(rows).indices.items():
        start, stop = tokens.starts[row], matches["last"][pairs].max() + 1
        roots = [reading.roots[root] for root in tokens.root[start:stop].tolist()]
        offsets = _token_offsets(texts[row], roots)
        spans[pairs, 0] = offsets[matches["first"][pairs] - start, 0]
        spans[pairs, 1] = offsets[matches["last"][pairs] - start, 1]
    spans[(spans < 0).any(axis=1)] = -1
    return spans


def term_offsets(
    texts: Sequence[str], phrases: Phrases, rows: np.ndarray, terms: np.ndarray
) -> np.ndarray:
    """Pairs × 2: where the texts `rows` first have these `terms`; -1 for the term -1."""
    corpus = phrases.corpus.join(phrases.document, phrases.n_documents)
    spans = np.full((len(rows), 2), -1, np.int64)
    for pair in np.flatnonzero(terms >= 0):
        words = corpus.ids[corpus.starts[rows[pair]] : corpus.ends[rows[pair]]]
        word = words[np.argmax(corpus.term_of[words] == terms[pair])]
        spans[pair] = place_of(texts[rows[pair]], corpus.words[word])
    return spans


def _token_offsets(text: str, roots: Sequence[str]) -> np.ndarray:
    """Tokens × 2: where in the text each token is, given their `roots`; -1 if it is not found."""
    dropped, found, places = stop_words("nltk"), [], []
    for word in _WORD.finditer(text):
        spelt = word[0].casefold()
        if spelt not in dropped:
            found.append(root_of(spelt))
            places.append(word.span())
    offsets, position = [], 0
    for root in roots:
        try:
            position = found.index(root, position, position + _MOST_SKIPPED) + 1
            offsets.append(places[position - 1])
        except ValueError:
            offsets.append((-1, -1))
    return np.array(offsets, np.int64).reshape(-1, 2)


def place_of(text: str, piece: str) -> tuple[int, int]:
    """Where a text first has a `piece` as whole words, in any case; or -1 and -1."""
    lower, piece = aligned_lower(text), aligned_lower(piece)
    start = lower.find(piece)
    while start >= 0:
        end = start + len(piece)
        if not (lower[start - 1 : start].isalnum() or lower[end : end + 1].isalnum()):
            return start, end
        start = lower.find(piece, start + 1)
    return -1, -1
