"""Split UTF-8 into numbered words, without a Python string per token.

A compiled scan cuts the bytes into *pieces* at ASCII spaces and punctuation. Only a batch's
distinct pieces reach Python, which applies Unicode's rules to the few that need them.
"""

import unicodedata
from collections.abc import Iterable
from itertools import chain

import numpy as np
import pyarrow as pa

from icdbench.compiling import kernel

# Longer runs of letters and digits (base64, a stuck key) are not words, and are dropped.
MAX_WORD_LENGTH = 100

_DROPPED = -1
_SPACE = ord(" ")
_KEY_BYTES = 16
_MAX_SLOT_BITS = 18
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def _fold(byte: int) -> int:
    """A byte as it is spelt in a piece, or 0 for a byte that separates pieces."""
    character = chr(byte)
    if not character.isascii():
        return byte
    return ord(character.lower()) if character.isalnum() else 0


_FOLDED = np.array([_fold(byte) for byte in range(256)], np.uint8)


class Vocabulary(dict[str, int]):
    """Numbers words in order of first appearance, and lists them in `words`.

    Parameters
    ----------
    stop_words
        Words that get no number, and are dropped.
    """

    def __init__(self, stop_words: Iterable[str] = ()) -> None:
        super().__init__(dict.fromkeys(stop_words, _DROPPED))
        self.words: list[str] = []

    def __missing__(self, word: str) -> int:
        if len(word) > MAX_WORD_LENGTH:
            return _DROPPED
        number = len(self.words)
        self[word] = number
        self.words.append(word)
        return number

    def encode(self, batch: pa.LargeStringArray) -> tuple[np.ndarray, np.ndarray]:
        """Turn texts into word ids, numbering any new words.

        Parameters
        ----------
        batch
            Texts, none of them missing.

        Returns
        -------
        ids, lengths : numpy.ndarray
            The ids of all the texts in a row, and how many each text has.
        """
        _, offset_buffer, byte_buffer = batch.buffers()
        offsets = np.frombuffer(offset_buffer, np.int64, len(batch) + 1, 8 * batch.offset)
        tokens, ends, spellings = _cut(np.frombuffer(byte_buffer, np.uint8), offsets)
        pieces = spellings.tobytes().decode().split(" ")[:-1]
        words = [(piece,) if piece.isascii() else _unicode_words(piece) for piece in pieces]
        word_ids = np.fromiter(map(self.__getitem__, chain.from_iterable(words)), np.int32)
        first_word = np.cumsum(np.fromiter(chain([0], map(len, words)), np.int64))
        return _pieces_to_words(tokens, ends, first_word, word_ids)


def _unicode_words(piece: str) -> tuple[str, ...]:
    """Case-folded runs of letters and digits, each with its combining marks, composed."""
    kept = [" "]
    for character in piece.casefold():
        kind = unicodedata.category(character)[0]
        is_in_word = kind in "LN" or (kind == "M" and kept[-1] != " ")
        kept.append(character if is_in_word else " ")
    runs = "".join(kept).split()
    # Composing is quadratic in a run of marks, so the limit comes first.
    return tuple(unicodedata.normalize("NFC", run) for run in runs if len(run) <= MAX_WORD_LENGTH)


@kernel()
def _cut(data: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's piece number, each text's last token, and the pieces with a space after each.

    A table remembers the last piece that hashed to each slot. A piece that it has forgotten just
    gets a second number, so the table never grows and no input can make it slow.
    """
    room = offsets[-1] - offsets[0] + len(offsets)
    tokens = np.empty(room // 2 + 1, np.int32)
    ends = np.empty(len(offsets) - 1, np.int64)
    spellings = np.empty(room, np.uint8)
    slot_bits = min(_MAX_SLOT_BITS, int(np.log2(room)) + 1)
    table = np.zeros((1 << slot_bits, 3), np.uint64)
    n_tokens = n_pieces = n_bytes = 0
    for row in range(len(ends)):
        position, stop = offsets[row], offsets[row + 1]
        while position < stop:
            start = position
            high = low = np.uint64(0)  # together, the piece's last 16 bytes
            while position < stop:
                byte = _FOLDED[data[np.uint64(position)]]
                if not byte:
                    break
                high = high << np.uint64(8) | low >> np.uint64(56)
                low = low << np.uint64(8) | np.uint64(byte)
                position += 1
            if position > start:
                slot = (high * _GOLDEN_RATIO + low) * _GOLDEN_RATIO >> np.uint64(64 - slot_bits)
                fits = position - start <= _KEY_BYTES
                if fits and table[slot, 0] == high and table[slot, 1] == low:
                    tokens[n_tokens] = table[slot, 2]
                else:
                    if fits:
                        table[slot, 0], table[slot, 1], table[slot, 2] = high, low, n_pieces
                    tokens[n_tokens] = n_pieces
                    n_pieces += 1
                    for source in range(start, position):
                        spellings[n_bytes] = _FOLDED[data[source]]
                        n_bytes += 1
                    spellings[n_bytes] = _SPACE
                    n_bytes += 1
                n_tokens += 1
            position += 1
        ends[row] = n_tokens
    return tokens[:n_tokens], ends, spellings[:n_bytes]


@kernel()
def _pieces_to_words(
    tokens: np.ndarray, ends: np.ndarray, first_word: np.ndarray, word_ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    room = 0
    for piece in tokens:
        room += first_word[piece + 1] - first_word[piece]
    ids = np.empty(room, np.int32)
    lengths = np.empty(len(ends), np.int64)
    n_ids = start = 0
    for row in range(len(ends)):
        before = n_ids
        for piece in tokens[start : ends[row]]:
            word = first_word[piece]
            while word < first_word[piece + 1]:
                # Write always and advance on a kept word: a branch on stop words mispredicts.
                ids[n_ids] = word_ids[word]
                n_ids += word_ids[word] != _DROPPED
                word += 1
        lengths[row] = n_ids - before
        start = ends[row]
    return ids[:n_ids], lengths
