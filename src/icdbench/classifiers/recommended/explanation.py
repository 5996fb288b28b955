"""From weights back to the text's own words."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from icdbench.classifiers.recommended.matching import TitleIndex
from icdbench.classifiers.recommended.phrases import STATUSES, CueRules, Phrases, split_phrases
from icdbench.text.corpus import Corpus

_WORD = re.compile(r"[^\W_]+")
_TRIMMED = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)


def word_weights(text: str, corpus: Corpus, per_term: np.ndarray) -> dict[str, float]:
    """Each term's weight, under the first spelling that the text gives it."""
    spelling = {word.casefold(): word for word in reversed(_WORD.findall(text))}
    words = corpus.ids[np.unique(corpus.term_of[corpus.ids], return_index=True)[1]]
    return {
        spelling.get(corpus.words[word], corpus.words[word]): float(weight)
        for word, weight in zip(words, per_term[corpus.term_of[words]], strict=True)
        if weight
    }


def title_phrases(
    text: str, rules: CueRules, phrases: Phrases, index: TitleIndex, label: int
) -> Iterator[tuple[int, str, float]]:
    """For each status, the phrase of the text that best matches one of a label's titles."""
    count = len(phrases.status)
    apart = replace(phrases, document=np.arange(count), n_documents=count)
    index = index._replace(label=(index.label == label).astype(np.int64))
    matches = index.best_matches(apart, 2)[:, :, 1]
    pieces = [piece for piece, _ in split_phrases(text, rules)]
    for status in STATUSES:
        if matches[:, status].any():
            best = matches[:, status].argmax()
            yield status, _TRIMMED.findall(pieces[best])[0], matches[best, status]
