"""Words in the form that the kernels read."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import jellyfish
import numpy as np

from icdbench.compiling import kernel

_FIRST_CLUSTER = 0x110000  # just past Unicode's last code point
_TRACKED_REPEATS = 4


class Lexicon(NamedTuple):
    """Word ``w`` is spelt ``symbols[offsets[w]:offsets[w + 1]]``, one symbol per grapheme.

    Each bit of a word's `signature` is a fact such as "has a second e", and `unlisted` counts the
    symbols that no bit stands for. So two words have at most
    ``popcount(signature_a & signature_b) + min(unlisted_a, unlisted_b)`` symbols in common.
    """

    symbols: np.ndarray
    offsets: np.ndarray
    signature: np.ndarray
    unlisted: np.ndarray
    n_symbols: int


def make_lexicon(words: Sequence[str]) -> Lexicon:
    """Spell and sign `words`, giving the 64 bits to the facts that hold most often."""
    codes, lengths = _grapheme_codes(words)
    is_used = np.bincount(codes) > 0
    n_symbols = int(is_used.sum())
    symbols = (np.cumsum(is_used) - 1).astype(np.uint32)[codes]
    offsets = np.concatenate([[0], np.cumsum(lengths)])

    facts = _facts(symbols, offsets, n_symbols)
    frequency = np.bincount(facts, minlength=1)
    commonest = 1 + np.argsort(-frequency[1:], kind="stable")[:64]
    bit_of = np.zeros(len(frequency), np.uint64)
    bit_of[commonest] = 1 << np.arange(len(commonest), dtype=np.uint64)
    signature = _signatures(facts, offsets, bit_of)
    return Lexicon(symbols, offsets, signature, lengths - np.bitwise_count(signature), n_symbols)


def _grapheme_codes(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A number for each grapheme of all the words in a row, and each word's length."""
    text = "".join(words)
    if text.isascii() and "\r\n" not in text:
        codes = np.frombuffer(text.encode(), np.uint8)
        return codes, np.fromiter(map(len, words), np.int64)
    clusters: dict[str, int] = {}  # graphemes of several code points, numbered as they appear
    spellings = [_graphemes(word) for word in words]
    numbers = (
        ord(unit) if len(unit) == 1 else clusters.setdefault(unit, _FIRST_CLUSTER + len(clusters))
        for unit in chain.from_iterable(spellings)
    )
    return np.fromiter(numbers, np.int32), np.fromiter(map(len, spellings), np.int64)


def _graphemes(word: str) -> Sequence[str]:
    """Split a word as jellyfish does: its distance from "" is its number of graphemes."""
    if (word.isascii() and "\r" not in word) or jellyfish.hamming_distance(word, "") == len(word):
        return word
    units = [word[0]]
    for character in word[1:]:
        if jellyfish.hamming_distance(units[-1] + character, "") == 1:
            units[-1] += character
        else:
            units.append(character)
    return units


@kernel()
def _facts(symbols: np.ndarray, offsets: np.ndarray, n_symbols: int) -> np.ndarray:
    """Number each symbol by what it is and how often its word has had it; 0 for too often."""
    facts = np.zeros(len(symbols), np.int32)
    seen = np.zeros(n_symbols, np.int64)
    for word in range(len(offsets) - 1):
        for position in range(offsets[word], offsets[word + 1]):
            symbol = symbols[position]
            seen[symbol] += 1
            if seen[symbol] <= _TRACKED_REPEATS:
                facts[position] = symbol * _TRACKED_REPEATS + seen[symbol]
        for position in range(offsets[word], offsets[word + 1]):
            seen[symbols[position]] = 0
    return facts


@kernel()
def _signatures(facts: np.ndarray, offsets: np.ndarray, bit_of: np.ndarray) -> np.ndarray:
    signature = np.zeros(len(offsets) - 1, np.uint64)
    for word in range(len(signature)):
        for position in range(offsets[word], offsets[word + 1]):
            signature[word] |= bit_of[facts[position]]
    return signature
