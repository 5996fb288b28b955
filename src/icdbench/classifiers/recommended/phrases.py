"""Notes cut into phrases, each of them affirmed, negated or about a relative."""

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
from icdbench.text.tokenise import tokenise

AFFIRMED, NEGATED, FAMILY = STATUSES = range(3)
# A past illness counts as affirmed: chronic conditions and "history of" codes are read from it.
_STATUS_OF_SCOPE = {"negated": NEGATED, "family": FAMILY}
RULES_VERSION = 2  # a stored model goes on reading notes as it did when it was fitted
_PAUSE = re.compile(r"[,;:]\s")


class CueRules(NamedTuple):
    """Where sentences end, and which stretches stand under a cue."""

    sentences: Callable[[str], Sequence[tuple[int, int]]]
    find_scopes: Callable[[str], Sequence[Any]]

    @classmethod
    def of(cls, version: int, cues: bool) -> "CueRules":
        """Those of a `version`. Without `cues`, every phrase counts as affirmed."""
        rules = cls(sentences, find_scopes)
        if version == 1:
            from icdbench.text.format_1 import cues as first

            rules = cls(first.sentences, first.find_scopes)
        return rules if cues else rules._replace(find_scopes=lambda text: [])


@dataclass(frozen=True)
class Phrases:
    """One row of `corpus` per phrase, with its `status` and its `document` (ascending)."""

    corpus: Corpus
    status: np.ndarray
    document: np.ndarray
    n_documents: int

    def of_documents(self, rows: np.ndarray) -> "Phrases":
        """The phrases of some documents, given in ascending order."""
        kept = np.isin(self.document, rows)
        renumbered = np.searchsorted(rows, self.document[kept])
        return Phrases(self.corpus.take(kept), self.status[kept], renumbered, len(rows))


def read_phrases(texts: Texts, rules: CueRules) -> Phrases:
    """Tokenise texts phrase by phrase."""
    chunks, statuses, counts = [], bytearray(), []
    for batch in text_batches(texts):
        pieces: list[str] = []
        for text in batch.to_pylist():
            before = len(pieces)
            for piece, status in split_phrases(text, rules):
                pieces.append(piece)
                statuses.append(status)
            counts.append(len(pieces) - before)
        chunks.append(pa.array(pieces, pa.large_string()))
    corpus = tokenise(pa.chunked_array(chunks, pa.large_string()))
    document = np.repeat(np.arange(len(counts)), counts)
    return Phrases(corpus, np.array(statuses, np.uint8), document, len(counts))


def split_phrases(text: str, rules: CueRules) -> Iterator[tuple[str, int]]:
    """Cut at sentence ends, at punctuation and wherever the status changes."""
    cuts = {0, len(text), *(end for _, end in rules.sentences(text))}
    cuts.update(pause.end() for pause in _PAUSE.finditer(text))
    status_at = bytearray(len(text))
    scopes = rules.find_scopes(text)
    for kind, status in _STATUS_OF_SCOPE.items():
        for start, end in ((scope.start, scope.end) for scope in scopes if scope.kind == kind):
            status_at[start:end] = bytes([status]) * (end - start)
            cuts.update((start, end))
    for start, end in pairwise(sorted(cuts)):
        yield text[start:end], status_at[start]
