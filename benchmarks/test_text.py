"""Text to a count matrix."""

import re
from itertools import cycle
from string import ascii_lowercase

import numpy as np

from benchmarks.peers.text import count_vectorizer
from icdbench.text.porter import memoised_stem
from icdbench.text.tokenise import tokenise

# Repeated cases alone would have a tiny vocabulary. MIMIC's nursing notes have about one distinct
# word per hundred.
TYPO_RATE = 0.01


def notes_with_typos(cases, n_words):
    """CodiEsp's cases over and over, each with a de-identification marker and fresh typos."""
    random = np.random.default_rng(0)
    # The peer's \w would split a word at one of the few combining accents.
    for case in cycle(re.sub("[\u0300-\u036f]", "", case) for case in cases):
        words = case.split()
        for at in np.flatnonzero(random.random(len(words)) < TYPO_RATE):
            cut, letter = random.integers(len(words[at])), ascii_lowercase[random.integers(26)]
            words[at] = words[at][:cut] + letter + words[at][cut:]
        yield "Seen at [**Hospital1 18**]. " + " ".join(words)
        n_words -= len(words)
        if n_words <= 0:
            return


def test_text_to_count_matrix(versus, background_cases, short):
    """Both sides start from a list of strings, and with no stem remembered."""
    notes = list(notes_with_typos(background_cases, 500_000 if short else 20_000_000))

    def ours():
        memoised_stem.cache_clear()
        corpus = tokenise(notes)
        return corpus.counts(), corpus.terms

    versus(
        "Text to count matrix",
        ours=ours,
        peers={"CountVectorizer with a memoised NLTK stemmer": lambda: count_vectorizer(notes)},
        check=lambda ours, theirs: ours[1] == theirs[1] and (ours[0] != theirs[0]).nnz == 0,
    )
