"""The sentence of a note that best supports a prediction, and the context that it stands in."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from icdbench.text.cues import KINDS, aligned_lower, find_scopes, sentences

WORD = re.compile(r"[^\W_]+")

_WIDTH = 300  # characters of a long sentence that are shown
_WORDS = 5
_MINOR = 0.25  # a word with less than this share of the top weight is not worth showing
_FLAGGED = 0.6  # so "no heart failure" yields to "heart failure", but not to "renal failure"


class Evidence(NamedTuple):
    """What a note says for one label.

    Attributes
    ----------
    sentence : str
        On one line, and cut to its strongest part if long. Empty if no word speaks for the label.
    highlights : list of (start, end)
        Where the driving words are in ``sentence``.
    words : list of str
        The driving words of the whole note, strongest first.
    flags : list of str
        The kinds of cue that govern the strongest word of the sentence.
    """

    sentence: str
    highlights: list[tuple[int, int]]
    words: list[str]
    flags: list[str]


class _Mention(NamedTuple):
    start: int
    end: int
    phrase: str
    weight: float


class Note:
    """A text whose sentences and cues are found once, and then asked about any label.

    Parameters
    ----------
    text : str
        The note, as it was written.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._lowered = aligned_lower(text)
        self._sentences = sentences(text)
        self._starts = [start for start, _ in self._sentences]
        self._governed = np.zeros((len(text), len(KINDS)), dtype=bool)
        for scope in find_scopes(text):
            self._governed[scope.start : scope.end, KINDS.index(scope.kind)] = True

    def evidence(self, weights: Iterable[tuple[str, float]]) -> Evidence:
        """Choose the evidence for one label.

        The sentence is the one with the strongest words. An affirmed mention is preferred to a
        flagged one of about the same strength.

        Parameters
        ----------
        weights : iterable of (str, float)
            Words or phrases as the text spells them, each with its weight for the label.
        """
        mentions = self._mentions(weights)
        if not mentions:
            return Evidence("", [], [], [])
        by_sentence = defaultdict(list)
        for mention in mentions:
            by_sentence[self._sentence_of(mention)].append(mention)
        best = max(by_sentence.values(), key=self._support)
        key = self._key(best)
        sentence, highlights = self._excerpt(key, best)
        words = list(dict.fromkeys(" ".join(mention.phrase.split()) for mention in mentions))
        return Evidence(sentence, highlights, words, self._flags(key))

    def _mentions(self, weights: Iterable[tuple[str, float]]) -> list[_Mention]:
        """Every occurrence of the few strongest phrases, strongest first."""
        mentions = []
        n_phrases = 0
        floor = 0.0
        for phrase, weight in sorted(_by_word(weights), key=lambda pair: (-pair[1], pair[0])):
            if weight <= floor or n_phrases == _WORDS:
                break
            spans = list(self._occurrences(phrase)) if phrase else []
            if spans:
                mentions += [_Mention(start, end, phrase, weight) for start, end in spans]
                n_phrases += 1
                floor = max(floor, _MINOR * weight)
        return mentions

    def _occurrences(self, phrase: str) -> Iterator[tuple[int, int]]:
        text = self._lowered
        start = text.find(phrase)
        while start >= 0:
            end = start + len(phrase)
            if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
                yield start, end
            start = text.find(phrase, end)

    def _key(self, mentions: list[_Mention]) -> _Mention:
        return max(mentions, key=lambda mention: (mention.weight, -len(self._flags(mention))))

    def _support(self, mentions: list[_Mention]) -> float:
        """Weights are squared, so that several weak words do not outvote a strong one."""
        squares = {mention.phrase: mention.weight**2 for mention in mentions}
        support = sum(squares.values())
        is_flagged = bool(self._flags(self._key(mentions)))
        return support * _FLAGGED if is_flagged else support

    def _sentence_of(self, mention: _Mention) -> int:
        return bisect_right(self._starts, mention.start) - 1

    def _flags(self, mention: _Mention) -> list[str]:
        governed = self._governed[mention.end - 1]
        return [kind for kind, applies in zip(KINDS, governed, strict=True) if applies]

    def _excerpt(
        self, key: _Mention, mentions: list[_Mention]
    ) -> tuple[str, list[tuple[int, int]]]:
        first, last = self._sentences[self._sentence_of(key)]
        start = max(first, min(key.start - _WIDTH // 2, last - _WIDTH))
        end = max(key.end, min(last, start + _WIDTH))
        if start > first:  # cut between words
            start = max(start, self._text.find(" ", start, key.start) + 1)
        gap = self._text.rfind(" ", key.end, end)
        if end < last and gap >= 0:
            end = gap
        marked = np.zeros(len(self._text), dtype=bool)
        for mention in mentions:
            marked[mention.start : mention.end] = True
        # Flatten the line breaks, keeping each character's mark beside it.
        shown = [
            at
            for at in range(start, end)
            if not (self._text[at].isspace() and self._text[at - 1].isspace())
        ]
        body = "".join(" " if self._text[at].isspace() else self._text[at] for at in shown)
        head = "…" if start > first else ""
        tail = "…" if end < last else ""
        edges = np.flatnonzero(np.diff(marked[shown], prepend=False, append=False)) + len(head)
        return head + body + tail, [(int(a), int(b)) for a, b in edges.reshape(-1, 2)]


def _by_word(weights: Iterable[tuple[str, float]]) -> Iterable[tuple[str, float]]:
    """Share each phrase's weight among those of its words that have a weight of their own."""
    given = {aligned_lower(phrase): weight for phrase, weight in weights if weight > 0}
    shared: dict[str, float] = defaultdict(float)
    for phrase, weight in given.items():
        own = {word: given[word] for word in WORD.findall(phrase) if word in given}
        if not own:
            own = {phrase: 1.0}
        total = sum(own.values())
        for word, share in own.items():
            shared[word] += weight * share / total
    return shared.items()
