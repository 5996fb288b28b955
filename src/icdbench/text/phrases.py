"""Notes as tokenised phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from icdbench.text.batches import Texts, text_batches
from icdbench.text.corpus import Corpus
from icdbench.text.cuts import CueRules, Cuts, find_cuts
from icdbench.text.tokenise import tokenise


@dataclass(frozen=True)
class Phrases:
    """One row of `corpus` per phrase, with its `status`, `sentence` and `document` (ascending)."""

    corpus: Corpus
    status: np.ndarray
    sentence: np.ndarray
    document: np.ndarray
    n_documents: int

    @classmethod
    def of(cls, texts: Sequence[str], cuts: Cuts) -> "Phrases":
        """Tokenise some `texts` between their `cuts`."""
        sentence = np.cumsum(cuts.ends_sentence, dtype=np.int32) - cuts.ends_sentence
        document = np.repeat(np.arange(len(texts)), cuts.counts)
        return cls(tokenise(pieces(texts, cuts)), cuts.status, sentence, document, len(texts))

    def take(self, rows: np.ndarray) -> "Phrases":
        """Those of some documents, just as if they had been read alone."""
        edges = np.searchsorted(self.document, np.arange(self.n_documents + 1))
        counts = np.diff(edges)[rows]
        document = np.repeat(np.arange(len(rows)), counts)
        kept = np.arange(len(document)) + (edges[rows] - np.cumsum(counts) + counts)[document]
        is_new = np.diff(self.sentence[kept], prepend=-1).astype(bool)
        is_new |= np.diff(document, prepend=-1).astype(bool)
        sentence = np.cumsum(is_new, dtype=np.int32) - 1
        return Phrases(
            self.corpus.take(kept).alone(), self.status[kept], sentence, document, len(rows)
        )


@dataclass(frozen=True, repr=False)  # the default repr would print notes
class ReadTexts(Sequence[str]):
    """Texts that come with their `phrases`, so that no fold has to read them again."""

    texts: list[str]
    phrases: Phrases

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, row: Any) -> Any:
        return self.texts[row]

    def take(self, rows: np.ndarray) -> "ReadTexts":
        """Some of the texts."""
        return ReadTexts([self.texts[row] for row in rows], self.phrases.take(rows))


def read_phrases(texts: Texts, rules: CueRules) -> Phrases:
    """Tokenise texts phrase by phrase."""
    if isinstance(texts, ReadTexts) and rules == CueRules():
        return texts.phrases
    listed = [text for batch in text_batches(texts) for text in batch.to_pylist()]
    return Phrases.of(listed, find_cuts(listed, rules))


def pieces(texts: Sequence[str], cuts: Cuts) -> Iterator[str]:
    """The text of each phrase."""
    stops = np.cumsum(cuts.counts)
    for text, first, stop in zip(texts, stops - cuts.counts, stops, strict=True):
        for start, end in pairwise([0, *cuts.end[first:stop].tolist()]):
            yield text[start:end]
