"""Notes as tokenised phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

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
        document = np.repeat(np.arange(len(texts), dtype=np.int32), cuts.counts)
        return cls(tokenise(pieces(texts, cuts)), cuts.status, sentence, document, len(texts))

    def take(self, rows: np.ndarray) -> "Phrases":
        """Those of some documents, just as if they had been read alone."""
        edges = np.searchsorted(self.document, np.arange(self.n_documents + 1, dtype=np.int32))
        counts = np.diff(edges)[rows]
        document = np.repeat(np.arange(len(rows), dtype=np.int32), counts)
        kept = np.repeat(edges[rows] - np.cumsum(counts) + counts, counts)
        kept += np.arange(len(kept))
        sentence = self.sentence[kept]
        is_new = (sentence[1:] != sentence[:-1]) | (document[1:] != document[:-1])
        sentence[:1] = 0
        np.cumsum(is_new, out=sentence[1:])
        return Phrases(
            self.corpus.take(kept).alone(), self.status[kept], sentence, document, len(rows)
        )


@dataclass(frozen=True, repr=False)  # the default repr would print notes
class ReadTexts(Sequence[str]):
    """Texts that come with their `phrases`, so that no fold has to read them again."""

    # All that were read, and which of them these are: nothing is copied until it is asked for.
    all_texts: pa.ChunkedArray
    all_phrases: Phrases
    rows: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str], cuts: Cuts) -> "ReadTexts":
        """From some `texts`, and their `cuts` by the present rules."""
        packed = pa.chunked_array(text_batches(texts), pa.large_string())
        return cls(packed, Phrases.of(texts, cuts), np.arange(len(texts)))

    @property
    def phrases(self) -> Phrases:
        """The texts' tokens, phrase by phrase."""
        return self.all_phrases.take(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return self.take(row)
        return self.all_texts[int(self.rows[row])].as_py()

    def take(self, rows: np.ndarray | slice) -> "ReadTexts":
        """Some of the texts."""
        return replace(self, rows=self.rows[rows])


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
