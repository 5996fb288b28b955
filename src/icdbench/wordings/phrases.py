"""Notes cut into phrases, each of them affirmed, negated, about a relative or about the past."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from icdbench.text.batches import Texts, text_batches
from icdbench.text.corpus import Corpus
from icdbench.text.cues import find_scopes, sentences
from icdbench.text.spanish import find_scopes_in_either_language
from icdbench.text.tokenise import tokenise

AFFIRMED, NEGATED, FAMILY, HISTORY = range(4)
RULES_VERSION = 3  # a stored model goes on reading notes as it did when it was fitted
_PAUSE = re.compile(r"[,;:]\s")


class CueRules(NamedTuple):
    """Where sentences end, and which stretches stand under a cue. A later status prevails."""

    sentences: Callable[[str], Sequence[tuple[int, int]]]
    find_scopes: Callable[[str], Sequence[Any]]
    statuses: dict[str, int]

    @classmethod
    def of(cls, version: int, cues: bool) -> "CueRules":
        """Those of a `version`. Without `cues`, every phrase counts as affirmed."""
        statuses = {"negated": NEGATED, "family": FAMILY}
        if version == 1:
            from icdbench.text.format_1 import cues as first

            rules = cls(first.sentences, first.find_scopes, statuses)
        elif version == 2:
            rules = cls(sentences, find_scopes, statuses)
        else:
            rules = cls(sentences, find_scopes_in_either_language, {"history": HISTORY} | statuses)
        return rules if cues else rules._replace(find_scopes=lambda text: [])


@dataclass(frozen=True)
class Phrases:
    """One row of `corpus` per phrase, with its `status`, `sentence` and `document` (ascending)."""

    corpus: Corpus
    status: np.ndarray
    sentence: np.ndarray
    document: np.ndarray
    n_documents: int


def read_phrases(texts: Texts, rules: CueRules) -> Phrases:
    """Tokenise texts phrase by phrase."""
    chunks, statuses, sentence_ends, counts = [], bytearray(), bytearray(), []
    for batch in text_batches(texts):
        pieces: list[str] = []
        for text in batch.to_pylist():
            before = len(pieces)
            for start, end, status, ends_sentence in split_phrases(text, rules):
                pieces.append(text[start:end])
                statuses.append(status)
                sentence_ends.append(ends_sentence)
            counts.append(len(pieces) - before)
        chunks.append(pa.array(pieces, pa.large_string()))
    corpus = tokenise(pa.chunked_array(chunks, pa.large_string()))
    is_last = np.array(sentence_ends, np.uint8)
    sentence = np.cumsum(is_last, dtype=np.int32) - is_last
    document = np.repeat(np.arange(len(counts)), counts)
    return Phrases(corpus, np.array(statuses, np.uint8), sentence, document, len(counts))


def split_phrases(text: str, rules: CueRules) -> Iterator[tuple[int, int, int, bool]]:
    """Cut at sentence ends, at punctuation and wherever the status changes.

    Yields each phrase's start, end and status, and whether it ends a sentence.
    """
    sentence_ends = {len(text), *(end for _, end in rules.sentences(text))}
    cuts = {0, *sentence_ends, *(pause.end() for pause in _PAUSE.finditer(text))}
    status_at = bytearray(len(text))
    scopes = rules.find_scopes(text)
    for kind, status in rules.statuses.items():
        for start, end in ((scope.start, scope.end) for scope in scopes if scope.kind == kind):
            status_at[start:end] = bytes([status]) * (end - start)
            cuts.update((start, end))
    for start, end in pairwise(sorted(cuts)):
        yield start, end, status_at[start], end in sentence_ends
