"""Jaro and Monge-Elkan, compiled.

These share a file because numba's cache does not notice a change to a callee in another one.

With m matches, t of them out of order, Jaro is (m/|a| + m/|b| + (m - t//2)/m) / 3. The signatures
bound m, and so bound the first two terms, the pair's *reach*. A word's search for its best match
computes Jaro only for the few candidates whose reach could beat the best so far.
"""

from typing import Any

import numpy as np
from numba import njit

from icdbench.compiling import kernel
from icdbench.similarity.bags import Bags
from icdbench.similarity.lexicon import Lexicon
from icdbench.similarity.workspace import Workspace
from icdbench.text.bits import popcount, trailing_zeros

_ZERO, _ONE = np.uint64(0), np.uint64(1)
_BITS = 64
_LOW_HALF = 2**32 - 1
_UNIT = 2**56  # reach is in fixed point, since an integer maximum vectorises
_TIE = 1e-13  # a candidate that can gain no more than this over the best is a tie
_MARGIN = 1e-9  # bounds closer than this to a threshold leave the decision to the exact score

# Nothing here allocates, and counting references to the arrays would cost more than Jaro does.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_kernel = kernel(**_OPTIONS)
_inlined = njit(forceinline=True, **_OPTIONS)


@_kernel
def fill_jaro(lexicon: Lexicon, work: Workspace, out: np.ndarray) -> None:
    """Jaro of the lexicon's first ``len(out)`` words against the others."""
    for a in range(out.shape[0]):
        _mark_places(lexicon, work, a, _ONE)
        for column in range(out.shape[1]):
            out[a, column] = _jaro(lexicon, work, a, out.shape[0] + column, 0.0)
        _mark_places(lexicon, work, a, _ZERO)


@_kernel
def fill_scores(
    lexicon: Lexicon, bags: Bags, work: Workspace, pairs: np.ndarray, out: np.ndarray
) -> None:
    """Monge-Elkan of each pair. Consecutive pairs with the same second note share their work."""
    for i in range(len(pairs)):
        if i == 0 or pairs[i, 1] != pairs[i - 1, 1]:
            _load(lexicon, bags, work, pairs[i, 1])
        out[i] = _monge_elkan(lexicon, bags, work, pairs[i, 0], pairs[i, 1], np.nan)


@_kernel
def purge(
    lexicon: Lexicon,
    bags: Bags,
    work: Workspace,
    oldest: np.ndarray,
    threshold: float,
    keep: np.ndarray,
) -> None:
    """Clear `keep` for a note ``i`` that reaches `threshold` in some ``j > i >= oldest[j]``."""
    for newer in range(len(keep)):
        _load(lexicon, bags, work, newer)
        for older in range(oldest[newer], newer):
            if keep[older]:
                keep[older] = _monge_elkan(lexicon, bags, work, older, newer, threshold) < threshold


@_kernel
def _load(lexicon: Lexicon, bags: Bags, work: Workspace, note: int) -> None:
    """Make `note` the one that is searched. Its own words need no search."""
    start = bags.offsets[note]
    for i in range(bags.offsets[note + 1] - start):
        word = bags.words[start + i]
        length = _spelling(lexicon, word)[1]
        work.signature[i], work.unlisted[i] = lexicon.signature[word], lexicon.unlisted[word]
        work.weight[i] = _weight(length)
        work.best[word] = 1.0 if length else 0.0
        work.best_in[word] = note


@_kernel
def _monge_elkan(
    lexicon: Lexicon, bags: Bags, work: Workspace, note: int, loaded: int, threshold: float
) -> float:
    """The score, or a bound on the same side of `threshold`. NaN asks for the score itself."""
    words = bags.words[bags.offsets[note] : bags.offsets[note + 1]]
    counts = bags.counts[bags.offsets[note] : bags.offsets[note + 1]]
    candidates = bags.words[bags.offsets[loaded] : bags.offsets[loaded + 1]]
    if len(words) == 0 or len(candidates) == 0:
        return 0.0

    total, n_tokens, n_open = 0.0, 0, 0
    for i in range(len(words)):
        # Multiplying by the test is quicker than a branch that cannot be predicted.
        known = counts[i] * (work.best_in[words[i]] == loaded)
        total += known * work.best[words[i]]
        n_tokens += counts[i]
        n_open += counts[i] - known
    enough = (threshold + _MARGIN) * n_tokens
    too_little = (threshold - _MARGIN) * n_tokens
    for i in range(len(words)):
        if total > enough:
            return total / n_tokens
        if total + n_open < too_little:
            return (total + n_open) / n_tokens
        if work.best_in[words[i]] != loaded:
            best = _best_match(lexicon, work, words[i], candidates)
            work.best[words[i]], work.best_in[words[i]] = best, loaded
            total += counts[i] * best
            n_open -= counts[i]

    total = 0.0  # again in one fixed order, so that rounding is the same whatever was known
    for i in range(len(words)):
        total += counts[i] * work.best[words[i]]
    return total / n_tokens


@_inlined
def _best_match(lexicon: Lexicon, work: Workspace, word: int, candidates: np.ndarray) -> float:
    signature, unlisted = lexicon.signature[word], lexicon.unlisted[word]
    weight = _weight(_spelling(lexicon, word)[1])
    top = 0
    for i in range(len(candidates)):
        shared = popcount(signature & work.signature[i]) + min(unlisted, work.unlisted[i])
        reach = shared * (weight + work.weight[i])
        work.reach[i] = reach
        top = max(top, reach & ~_LOW_HALF | i)  # the low half remembers which candidate it was

    _mark_places(lexicon, work, word, _ONE)
    best = _jaro(lexicon, work, word, candidates[top & _LOW_HALF], 0.0)
    work.reach[top & _LOW_HALF] = 0
    needed = _reach_to_beat(best)
    for start in range(0, len(candidates), _BITS):
        hopeful = _ZERO
        for i in range(min(_BITS, len(candidates) - start)):
            hopeful |= np.uint64(work.reach[np.uint64(start + i)] > needed) << np.uint64(i)
        while hopeful:
            at = np.uint64(start) + trailing_zeros(hopeful)
            hopeful &= hopeful - _ONE
            if work.reach[at] > needed:
                score = _jaro(lexicon, work, word, candidates[at], best)
                if score > best:
                    best, needed = score, _reach_to_beat(score)
    _mark_places(lexicon, work, word, _ZERO)
    return best


@_inlined
def _jaro(lexicon: Lexicon, work: Workspace, a: int, b: int, to_beat: float) -> float:
    """Bit-parallel Jaro, given `a`'s places. May return 0 for a score under `to_beat`."""
    start_a, len_a = _spelling(lexicon, a)
    start_b, len_b = _spelling(lexicon, b)
    radius = max(max(len_a, len_b) // 2 - 1, 0)
    if max(len_a, len_b) > _BITS:
        symbols = lexicon.symbols
        spelt_a, spelt_b = symbols[start_a : start_a + len_a], symbols[start_b : start_b + len_b]
        return _long_jaro(spelt_a, spelt_b, radius, work.matched)

    window = (_ONE << np.uint64(radius + 1)) - _ONE
    matched_a = matched_b = _ZERO
    for j in range(len_b):
        free = work.places[lexicon.symbols[np.uint64(start_b + j)]] & window & ~matched_a
        matched_a |= free & (_ZERO - free)
        matched_b |= np.uint64(free != _ZERO) << np.uint64(j)
        window = window << _ONE | np.uint64(j < radius)
    matches = popcount(matched_a)
    if matches == 0 or matches * (len_a + len_b) < (3 * to_beat - 1) * (len_a * len_b):
        return 0.0

    out_of_order = 0
    while matched_b:
        symbol = lexicon.symbols[np.uint64(start_b) + trailing_zeros(matched_b)]
        out_of_order += (work.places[symbol] & matched_a & (_ZERO - matched_a)) == _ZERO
        matched_a &= matched_a - _ONE
        matched_b &= matched_b - _ONE
    return _formula(matches, out_of_order, len_a, len_b)


@_kernel
def _long_jaro(a: np.ndarray, b: np.ndarray, radius: int, matched: np.ndarray) -> float:
    matched_a, matched_b = matched[: len(a)], matched[len(a) : len(a) + len(b)]
    matched[: len(a) + len(b)] = False
    matches = out_of_order = 0
    for j in range(len(b)):
        for i in range(max(0, j - radius), min(len(a), j + radius + 1)):
            if a[i] == b[j] and not matched_a[i]:
                matched_a[i] = matched_b[j] = True
                matches += 1
                break
    i = 0
    for j in range(len(b)):
        if matched_b[j]:
            while not matched_a[i]:
                i += 1
            out_of_order += a[i] != b[j]
            i += 1
    return _formula(matches, out_of_order, len(a), len(b)) if matches else 0.0


@_inlined
def _formula(matches: int, out_of_order: int, len_a: int, len_b: int) -> float:
    return (matches / len_a + matches / len_b + (matches - out_of_order // 2) / matches) / 3


@_inlined
def _mark_places(lexicon: Lexicon, work: Workspace, word: int, bit: np.uint64) -> None:
    """Set (`bit` 1) or clear (0) the places of the word's symbols."""
    start, length = _spelling(lexicon, word)
    for i in range(min(length, _BITS)):
        symbol = lexicon.symbols[np.uint64(start + i)]
        work.places[symbol] = (work.places[symbol] | _ONE << np.uint64(i)) * bit


@_inlined
def _spelling(lexicon: Lexicon, word: int) -> tuple[int, int]:
    start = lexicon.offsets[np.uint64(word)]
    return start, lexicon.offsets[np.uint64(word) + _ONE] - start


@_inlined
def _weight(length: int) -> int:
    return _UNIT // max(length, 1) + 1


@_inlined
def _reach_to_beat(score: float) -> int:
    return max(0, int((3 * score - 1 + _TIE) * _UNIT))
