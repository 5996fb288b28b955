"""Notes as a list of Arrow chunks, which is never copied whole."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from icdbench.datasets.formats.common import TEXT

MIN_STRETCH_BYTES = 2**22
MAX_STRETCHES = 64
SPACE, NOT_SPACE = r"[\s\v\pZ]", r"[^\s\v\pZ]"


def release_memory() -> None:
    """Hand back what has been freed, which Arrow's allocator would otherwise keep."""
    pa.default_memory_pool().release_unused()


def byte_lengths(chunks: list[pa.Array]) -> NDArray[np.int64]:
    """The size of each note in `chunks`."""
    return pc.binary_length(pa.chunked_array(chunks, TEXT)).to_numpy()


def has_words(chunks: list[pa.Array], count: int) -> NDArray[np.bool_]:
    """Which notes have at least `count` words between white space. Stops at the last it needs."""
    pattern = rf"^{SPACE}*(?:{NOT_SPACE}+{SPACE}+){{{count - 1}}}{NOT_SPACE}"
    return pc.match_substring_regex(pa.chunked_array(chunks, TEXT), pattern).to_numpy()


def originals(chunks: list[pa.Array], rows: NDArray, keys: NDArray) -> NDArray[np.intp]:
    """For each of `rows`, the first of them that has the same key and text.

    Parameters
    ----------
    chunks
        The notes.
    rows
        The notes to compare, in the order that decides which is first.
    keys
        A number for every note in `chunks`.
    """
    notes = pd.DataFrame({"key": keys[rows], "length": byte_lengths(chunks)[rows]}, index=rows)
    suspect = notes.duplicated(keep=False).to_numpy()  # few: only their text is looked at
    suspects = notes[suspect]
    text = pa.chunked_array(chunks, TEXT)
    digests = [xxh3_128_digest(text[row].as_buffer()) for row in suspects.index.tolist()]
    alike = suspects.assign(digest=digests, row=suspects.index).groupby(["key", "digest"])
    first = np.array(rows, dtype=np.intp)
    first[suspect] = alike["row"].transform("first")
    return first


def repeats(chunks: list[pa.Array], rows: NDArray, keys: NDArray) -> NDArray[np.intp]:
    """Those of `rows` that are not their own `originals`, which explains `chunks` and `keys`."""
    return rows[originals(chunks, rows, keys) != rows]


def move(chunks: list[pa.Array], rows: NDArray, starts: NDArray | None = None) -> pa.ChunkedArray:
    """The notes at `rows`, which are distinct, in that order. Empties `chunks` as it goes.

    With the mask `starts`, each of `rows` that it does not mark is joined to the one before.

    ``take`` would hold the text three times over. Here each chunk is dealt into stretches of one
    buffer, whose pages cost nothing until written, and is freed; then each stretch is sorted.
    """
    lengths = byte_lengths(chunks)
    offsets = _offsets(lengths[rows])
    size = max(MIN_STRETCH_BYTES, offsets[-1] // MAX_STRETCHES)
    starts = np.ones(len(rows), dtype=bool) if starts is None else starts
    began = np.maximum.accumulate(np.where(starts, offsets[:-1], 0))
    _, firsts, stretch_of = np.unique(began // size, return_index=True, return_inverse=True)
    destination = np.full(len(lengths), -1)
    destination[rows] = stretch_of
    release_memory()
    buffer = np.empty(offsets[-1], dtype=np.uint8)
    _deal(chunks, lengths, destination, buffer, offsets[firsts])

    moved = []
    for first, last in pairwise(np.append(firsts, len(rows))):
        stretch, wanted = buffer[offsets[first] : offsets[last]], rows[first:last]
        arrived = np.sort(wanted)
        stretch[:] = _bytes(_view(stretch, lengths[arrived]).take(np.searchsorted(arrived, wanted)))
        whole = np.add.reduceat(lengths[wanted], np.flatnonzero(starts[first:last]))
        moved.append(_view(stretch, whole))
    return pa.chunked_array(moved, TEXT)


def _deal(
    chunks: list[pa.Array], lengths: NDArray, destination: NDArray, buffer: NDArray, ends: NDArray
) -> None:
    """Append each note to its stretch of `buffer`, which is filled up to `ends`."""
    start = 0
    while chunks:
        chunk = chunks.pop(0)
        stretches = destination[start : start + len(chunk)]
        kept = np.argsort(stretches, kind="stable")[np.count_nonzero(stretches < 0) :]
        sizes = np.bincount(stretches[kept], lengths[start + kept], len(ends)).astype(int)
        start += len(chunk)
        pieces = np.split(_bytes(chunk.take(kept)), np.cumsum(sizes))
        for stretch in np.flatnonzero(sizes):
            buffer[ends[stretch] : ends[stretch] + sizes[stretch]] = pieces[stretch]
        ends += sizes
        if len(chunks) % 8 == 0:
            release_memory()


def _offsets(lengths: NDArray) -> NDArray[np.int64]:
    return np.append(0, np.cumsum(lengths))


def _view(data: NDArray, lengths: NDArray) -> pa.Array:
    buffers = [None, pa.py_buffer(_offsets(lengths)), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(lengths), buffers)


def _bytes(notes: pa.Array) -> NDArray[np.uint8]:
    """The text of an array that is not a slice of another."""
    _, offsets, data = notes.buffers()
    return np.frombuffer(data, np.uint8, count=np.frombuffer(offsets, np.int64)[len(notes)])
