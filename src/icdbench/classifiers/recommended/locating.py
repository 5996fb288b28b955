"""From tokens and terms back to the text's own characters."""

import re
from collections.abc import Sequence

import numpy as np

from icdbench.text.corpus import Corpus
from icdbench.text.terms import stop_words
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


def token_offsets(text: str, roots: Sequence[str]) -> np.ndarray:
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
    """Where a text first has a `piece` as whole words, or -1 and -1."""
    found = re.search(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", text)
    return found.span() if found else (-1, -1)
