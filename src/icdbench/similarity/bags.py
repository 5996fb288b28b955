"""Notes as their distinct words, which is all that Monge-Elkan reads."""

from typing import NamedTuple

import numpy as np

from icdbench.compiling import kernel
from icdbench.similarity.lexicon import Lexicon

_LENGTH_CLASSES = 24


class Bags(NamedTuple):
    """Note ``i`` has the `words` and `counts` from ``offsets[i]`` to ``offsets[i + 1]``.

    Shorter words come first, so that the processor can predict the length of Jaro's loop. Ties
    keep the note's order, so a score never depends on how the words were numbered.
    """

    words: np.ndarray
    counts: np.ndarray
    offsets: np.ndarray


def make_bags(ids: np.ndarray, starts: np.ndarray, ends: np.ndarray, lexicon: Lexicon) -> Bags:
    """Count the distinct words of each note.

    Parameters
    ----------
    ids, starts, ends
        Note ``i`` is the word ids ``ids[starts[i]:ends[i]]``.
    lexicon
        The words that the ids stand for.
    """
    words, counts, offsets = _distinct_words(ids, starts, ends, lexicon.offsets)
    return Bags(words, counts, offsets)


@kernel()
def _distinct_words(
    ids: np.ndarray, starts: np.ndarray, ends: np.ndarray, spelling_offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n_tokens = (ends - starts).sum()
    words, counts = np.empty(n_tokens, np.uint32), np.empty(n_tokens, np.int32)
    offsets = np.zeros(len(starts) + 1, np.int64)
    tally = np.zeros(len(spelling_offsets), np.int32)
    distinct = np.empty(len(spelling_offsets), np.int32)
    length_class = np.empty(len(spelling_offsets), np.uint8)
    place = np.empty(_LENGTH_CLASSES + 1, np.int64)
    for note in range(len(starts)):
        n_distinct = 0
        for word in ids[starts[note] : ends[note]]:
            distinct[n_distinct] = word
            n_distinct += tally[word] == 0
            tally[word] += 1

        # A counting sort by length.
        place[:] = 0
        for i in range(n_distinct):
            length = spelling_offsets[distinct[i] + 1] - spelling_offsets[distinct[i]]
            length_class[i] = min(length, _LENGTH_CLASSES - 1)
            place[length_class[i] + 1] += 1
        place[0] = offsets[note]
        for k in range(_LENGTH_CLASSES):
            place[k + 1] += place[k]
        for i in range(n_distinct):
            word, slot = distinct[i], place[length_class[i]]
            words[slot], counts[slot] = word, tally[word]
            place[length_class[i]] += 1
            tally[word] = 0
        offsets[note + 1] = offsets[note] + n_distinct
    return words[: offsets[-1]], counts[: offsets[-1]], offsets
