"""What the cue rules read, and what they return."""

import re
from bisect import bisect_right
from typing import NamedTuple

from icdbench.text.line_breaks import restore_line_breaks
from icdbench.text.sentence_spans import Span, split_sentences

KINDS = ("negated", "history", "family")

_APOSTROPHES = "’‘ʼ´`"
_CONTRACTED_NOT = re.compile(r"\wn't\b")
_MINUS_VE = re.compile(r"-ve\b")


class Scope(NamedTuple):
    """A stretch of text that a cue governs.

    Attributes
    ----------
    start, end : int
        The stretch is ``text[start:end]``.
    kind : str
        "negated", "history" or "family".
    cue : str
        The phrase, heading or mark that governs it, in lower case.
    """

    start: int
    end: int
    kind: str
    cue: str


class Page:
    """A note made ready for the rules. Every form of it has the offsets of the original.

    Attributes
    ----------
    text : str
        The note with its line breaks restored.
    words : str
        The same in lower case, and with one spelling for "n't" and for "-ve".
    sentences : list of (start, end)
    """

    def __init__(self, text: str) -> None:
        self.text = restore_line_breaks(text)
        self.words = _respelt(aligned_lower(self.text))
        self.sentences = split_sentences(text, self.text)
        self._starts = [start for start, _ in self.sentences]

    def sentence_at(self, offset: int) -> Span:
        """The last sentence that starts at or before an offset."""
        return self.sentences[max(0, bisect_right(self._starts, offset) - 1)]


def aligned_lower(text: str) -> str:
    """Lower-case a text so that every offset stays valid."""
    return text.replace("İ", "i").lower()  # the one letter whose lower case is longer


def _respelt(lowered: str) -> str:
    for apostrophe in _APOSTROPHES:
        lowered = lowered.replace(apostrophe, "'")
    lowered = lowered.replace("–ve", "-ve")
    if "n't" in lowered:
        # "didn't" becomes "di not", which is as long, so that every cue with "not" covers it.
        lowered = _CONTRACTED_NOT.sub(" not", lowered)
    return _MINUS_VE.sub("−ve", lowered)  # a minus sign, since cues read a hyphen as a space
