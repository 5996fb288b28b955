"""The sentence of a note that best supports a prediction, and the context that it stands in."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from icdbench.text.cues import KINDS, aligned_lower, find_scopes, sentences
from icdbench.text.sentence_spans import Span

WORD = re.compile(r"[^\W_]+")

_WIDTH = 300  # characters of a long sentence that are shown
_BULLETS = "-•* \t"
_WORDS = 5
_MINOR = 0.25  # a word with less than this share of the top weight is not worth showing
_FLAGGED = 0.6  # so "no heart failure" yields to "heart failure", but not to "renal failure"


class Evidence(NamedTuple):
    """What a note says for one label.

    Attributes
    ----------
    start, end : int
        Where the sentence is in the note. A long one is cut to its strongest part.
    marks : list of (start, end)
        Where that sentence's driving words are in the note, strongest first.
    words : list of str
        The driving words of the whole note, strongest first.
    """

    start: int
    end: int
    marks: list[Span]
    words: list[str]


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
    body : str, optional
        The same, with white space in place of what is never to be quoted. Cues are found in
        `text` all the same, since a stock heading such as "Family history:" governs what follows.
    """

    def __init__(self, text: str, body: str | None = None) -> None:
        self._written, self.text = text, text if body is None else body
        self._sentences = sentences(self.text)
        self._starts = [start for start, _ in self._sentences]

    def by_weights(self, weights: Iterable[tuple[str, float]]) -> Evidence | None:
        """The sentence with the strongest words, or None if no word speaks for the label.

        An affirmed mention is preferred to a flagged one of about the same strength.

        Parameters
        ----------
        weights : iterable of (str, float)
            Words or phrases as the text spells them, each with its weight for the label.
        """
        mentions = self._mentions(weights)
        if not mentions:
            return None
        by_sentence = defaultdict(list)
        for mention in mentions:
            by_sentence[self._sentence_at(mention.start)].append(mention)
        best = max(by_sentence.values(), key=self._support)
        key = self._key(best)
        start, end = self._around(key.start, key.end)
        others = [m for m in best if m is not key and start <= m.start and m.end <= end]
        words = list(dict.fromkeys(_on_one_line(mention.phrase) for mention in mentions))
        return Evidence(start, end, [(m.start, m.end) for m in [key, *others]], words)

    def by_span(self, start: int, end: int) -> Evidence | None:
        """The sentence around a span that a model points to, or None if the span is empty."""
        phrase = self.text[max(start, 0) : max(end, 0)]
        if not phrase.strip():
            return None
        start += len(phrase) - len(phrase.lstrip())
        end = start + len(phrase.strip())
        return Evidence(*self._around(start, end), [(start, end)], [_on_one_line(phrase.lower())])

    def flags(self, evidence: Evidence) -> list[str]:
        """The kinds of cue that govern the strongest word of the `evidence`."""
        return self._flags_before(evidence.marks[0][1])

    def excerpt(self, evidence: Evidence) -> str:
        """The sentence of the `evidence` on one line, with an ellipsis where it was cut."""
        first, last = self._sentences[self._sentence_at(evidence.marks[0][0])]
        head = "…" if self.text[first : evidence.start].strip(_BULLETS) else ""
        tail = "…" if evidence.end < last else ""
        return head + _on_one_line(self.text[evidence.start : evidence.end]) + tail

    @cached_property
    def _lowered(self) -> str:
        return aligned_lower(self.text)

    @cached_property
    def _governed(self) -> np.ndarray:
        governed = np.zeros((len(self.text), len(KINDS)), dtype=bool)
        for scope in find_scopes(self._written):
            governed[scope.start : scope.end, KINDS.index(scope.kind)] = True
        return governed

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
        return max(mentions, key=lambda each: (each.weight, -len(self._flags_before(each.end))))

    def _support(self, mentions: list[_Mention]) -> float:
        """Weights are squared, so that several weak words do not outvote a strong one."""
        squares = {mention.phrase: mention.weight**2 for mention in mentions}
        support = sum(squares.values())
        is_flagged = bool(self._flags_before(self._key(mentions).end))
        return support * _FLAGGED if is_flagged else support

    def _sentence_at(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def _flags_before(self, end: int) -> list[str]:
        governed = self._governed[end - 1]
        return [kind for kind, applies in zip(KINDS, governed, strict=True) if applies]

    def _around(self, key_start: int, key_end: int) -> Span:
        """The sentence that holds a span, or as much of it as is shown."""
        first, last = self._sentences[self._sentence_at(key_start)]
        start = max(first, min(key_start - _WIDTH // 2, last - _WIDTH))
        end = max(key_end, min(last, start + _WIDTH))
        if start > first:  # cut between words
            start = max(start, self.text.find(" ", start, key_start) + 1)
        gap = self.text.rfind(" ", key_end, end)
        if end < last and gap >= 0:
            end = gap
        return key_start - len(self.text[start:key_start].lstrip(_BULLETS)), end


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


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
