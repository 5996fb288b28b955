"""Notes as a list of Arrow chunks, which is never copied whole."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from icdbench.datasets.formats.common import TEXT

MIN_BUCKET_BYTES = 2**22
MAX_BUCKETS = 64


def byte_lengths(chunks: list[pa.Array]) -> NDArray[np.int64]:
    return pc.binary_length(pa.chunked_array(chunks, TEXT)).to_numpy()


def has_words(chunks: list[pa.Array], count: int) -> NDArray[np.bool_]:
    """Which notes have at least `count` words between white space. Stops at the last it needs."""
    pattern = rf"^\s*(?:\S+\s+){{{count - 1}}}\S"
    return pc.match_substring_regex(pa.chunked_array(chunks, TEXT), pattern).to_numpy()


def repeats(chunks: list[pa.Array], rows: NDArray, keys: NDArray) -> NDArray[np.intp]:
    """Those of `rows` whose key and text are the same as an earlier one's, in the order given."""
    notes = pd.DataFrame({"key": keys[rows], "length": byte_lengths(chunks)[rows]}, index=rows)
    suspects = notes[notes.duplicated(keep=False)]  # few: only their text is looked at
    text = pa.chunked_array(chunks, TEXT)
    digests = [xxh3_128_digest(text[row].as_buffer()) for row in suspects.index.tolist()]
    return suspects.index[suspects.assign(digest=digests).duplicated()].to_numpy()


def move(chunks: list[pa.Array], rows: NDArray) -> pa.ChunkedArray:
    """The notes at `rows`, which are distinct, in that order. Empties `chunks` as it goes.

    ``take`` would hold the text three times over. Here each chunk is dealt into buckets of the
    result and freed, then each bucket is sorted and its pieces freed.
    """
    lengths = byte_lengths(chunks)
    destination = np.full(len(lengths), -1)
    destination[rows] = np.arange(len(rows))
    ends = np.cumsum(lengths[rows])
    bucket_of = ends // max(MIN_BUCKET_BYTES, int(lengths[rows].sum()) // MAX_BUCKETS)

    buckets: dict[int, list[tuple[NDArray, pa.Array]]] = {}
    start = 0
    chunks.reverse()
    while chunks:
        chunk = chunks.pop()
        places = destination[start : start + len(chunk)]
        start += len(chunk)
        kept = np.flatnonzero(places >= 0)
        dealt = bucket_of[places[kept]]
        for bucket in np.unique(dealt).tolist():
            members = kept[dealt == bucket]
            buckets.setdefault(bucket, []).append((places[members], chunk.take(members)))

    moved = []
    for bucket in sorted(buckets):
        order = np.argsort(np.concatenate([places for places, _ in buckets[bucket]]))
        moved.append(pa.concat_arrays([piece for _, piece in buckets.pop(bucket)]).take(order))
    return pa.chunked_array(moved, TEXT)
