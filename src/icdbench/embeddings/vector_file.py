"""Read the few vectors that a corpus needs from a word2vec file of any size."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Self

import numpy as np
from isal import igzip, isal_zlib

from icdbench.errors import InputError

BLOCK_BYTES = 1 << 22
MAX_LINE_BYTES = 1 << 20
_HEADER = re.compile(rb"\s*([1-9]\d*)[ \t]+([1-9]\d{0,3})\s*")


@dataclass(frozen=True, eq=False, repr=False)
class WordVectors:
    """Words, and a float32 row of `vectors` for each."""

    words: list[str]
    vectors: np.ndarray

    def __repr__(self) -> str:
        return f"<{len(self.words):,} word vectors of {self.vectors.shape[1]} dimensions>"

    def __sklearn_clone__(self) -> Self:
        return self  # never changed, so clones of an estimator can share it


class _Malformed(Exception):
    """Completes the sentence "The vector file PATH ..."."""


def read_vectors(path: Path | str, words: Iterable[str]) -> WordVectors:
    """Stream a word2vec file, and keep only the vectors of `words`.

    Parameters
    ----------
    path : path
        Binary or text, and gzipped if the name ends in ``.gz``.
    words : iterable of str
        Matched exactly. Those absent from the file are left out; of repeats, the first counts.
    """
    path = Path(path)
    wanted = {word.encode() for word in words}
    try:
        with (igzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            return _read(file, wanted)
    except _Malformed as error:
        raise InputError(f"The vector file {path} {error}") from None
    except (OSError, EOFError, isal_zlib.IsalError) as error:  # type: ignore[misc]
        reason = getattr(error, "strerror", None) or "it is cut short, or is not gzip"
        raise InputError(
            f"Cannot read the vector file {path}: {reason}. Check the path, or download it again."
        ) from error


def _read(file: IO[bytes], wanted: set[bytes]) -> WordVectors:
    header = _HEADER.fullmatch(file.readline(100))
    if not header:
        raise _Malformed(
            "is not in word2vec format, which begins with a line 'WORDS DIMENSIONS'. For fastText "
            "or BioWordVec, use the .vec or .vec.bin file; for GloVe, add that line."
        )
    count, size = map(int, header.groups())
    first = file.readline(MAX_LINE_BYTES)
    is_text = _parse_line(first, size) is not None
    entries = (_text_entries if is_text else _binary_entries)(file, first, size)
    words, values, seen = [], bytearray(), 0
    for word, entry in entries:
        seen += 1
        if word in wanted:
            wanted.remove(word)
            words.append(word.decode())
            values += _text_values(entry, size) if is_text else entry
    if seen != count:
        raise _Malformed(
            f"holds {seen:,} vectors of {size} dimensions where its first line says {count:,}. "
            "It is cut short or damaged: download it again."
        )
    vectors = np.frombuffer(values, "<f4").reshape(len(words), size)
    if not np.isfinite(vectors).all():
        raise _Malformed("holds values that are not finite. Use another file.")
    return WordVectors(words, vectors)


def _binary_entries(file: IO[bytes], block: bytes, size: int) -> Iterator[tuple[bytes, bytes]]:
    """Each entry is a word, a space and the floats. Some writers add a newline."""
    width = 4 * size
    while True:
        start = 0
        while 0 <= (space := block.find(b" ", start)) < len(block) - width:
            end = space + 1 + width
            yield block[start:space].lstrip(b"\n"), block[space + 1 : end]
            start = end
        rest, more = block[start:], file.read(BLOCK_BYTES)
        if not more and not rest.strip():
            return
        if not more or len(rest) > MAX_LINE_BYTES:
            raise _cut_short(size)
        block = rest + more


def _text_entries(file: IO[bytes], first: bytes, size: int) -> Iterator[tuple[bytes, bytes]]:
    """Each entry is a line. Numbers are parsed only where they are needed."""
    last = first
    for line in chain([first], iter(lambda: file.readline(MAX_LINE_BYTES), b"")):
        if not line.isspace():
            last = line
            yield line.split(maxsplit=1)[0], line
    _text_values(last, size)  # a cut within the last line leaves the count right


def _text_values(line: bytes, size: int) -> bytes:
    values = _parse_line(line, size)
    if values is None:
        raise _cut_short(size)
    return values


def _parse_line(line: bytes, size: int) -> bytes | None:
    """The floats of a text entry, or None if it is not one."""
    fields = line.split()[1:]
    try:
        return np.array(fields, "<f4").tobytes() if len(fields) == size else None
    except ValueError:
        return None


def _cut_short(size: int) -> _Malformed:
    return _Malformed(
        f"has an entry that is not a word and {size} numbers. "
        "It is cut short or damaged: download it again."
    )
