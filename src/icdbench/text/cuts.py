"""Where notes are cut into phrases: affirmed, negated, about a relative or about the past."""

import re
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from icdbench.text.cues import find_scopes, sentences
from icdbench.text.spanish import read_either_language

AFFIRMED, NEGATED, FAMILY, HISTORY = range(4)
RULES_VERSION = 3  # a stored model goes on reading notes as it did when it was fitted
_PAUSE = re.compile(r"[,;:]\s")
_STATUSES = {"history": HISTORY, "negated": NEGATED, "family": FAMILY}  # a later one prevails
_PRECEDENCE = {kind: place for place, kind in enumerate(_STATUSES)}


class CueRules(NamedTuple):
    """The rules of a `version`. Without `cues`, every phrase counts as affirmed."""

    version: int = RULES_VERSION
    cues: bool = True

    def read(self, text: str) -> tuple[Sequence[tuple[int, int]], Sequence[Any]]:
        """Where a text's sentences are, and which stretches stand under a cue."""
        if self.version == 1:
            from icdbench.text.format_1 import cues as first

            spans, scopes = first.sentences(text), first.find_scopes(text) if self.cues else []
            return spans, [scope for scope in scopes if scope.kind != "history"]
        if not self.cues:
            return sentences(text), []
        if self.version == 2:
            return sentences(text), [each for each in find_scopes(text) if each.kind != "history"]
        return read_either_language(text)


class Cuts(NamedTuple):
    """For each phrase of some texts, its `end`, its `status` and whether it `ends_sentence`.

    `counts` has the number of phrases of each text. A phrase starts where the one before ends.
    """

    end: np.ndarray
    status: np.ndarray
    ends_sentence: np.ndarray
    counts: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Cuts"]) -> "Cuts":
        """The cuts of several lists of texts, as those of one."""
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def find_cuts(texts: Iterable[str], rules: CueRules) -> Cuts:
    """Cut at sentence ends, at punctuation and wherever the status changes."""
    ends, statuses, sentence_flags, counts = array("i"), bytearray(), bytearray(), []
    for text in texts:
        spans, scopes = rules.read(text)
        sentence_ends = {len(text), *(end for _, end in spans)}
        cuts = {0, *sentence_ends, *(pause.end() for pause in _PAUSE.finditer(text))}
        status_at = bytearray(len(text))
        for scope in sorted(scopes, key=lambda scope: _PRECEDENCE[scope.kind]):
            status = bytes([_STATUSES[scope.kind]])
            status_at[scope.start : scope.end] = status * (scope.end - scope.start)
            cuts.update((scope.start, scope.end))
        edges = sorted(cuts)
        ends.extend(edges[1:])
        statuses.extend(map(status_at.__getitem__, edges[:-1]))
        sentence_flags.extend(map(sentence_ends.__contains__, edges[1:]))
        counts.append(len(edges) - 1)
    flags = np.array(sentence_flags, bool)
    return Cuts(
        np.array(ends, np.int32), np.array(statuses, np.uint8), flags, np.array(counts, np.int64)
    )
