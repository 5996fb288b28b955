"""Which words earned a document each of its labels, judged from the labels alone.

For each label of a document, the run of up to three words is chosen that best tells that label in
the other documents. Words of the label's titles need less proof.
"""

import math
from typing import Any

import numpy as np

from icdbench.compiling import kernel
from icdbench.wordings.reading import Reading, is_denied

_LONGEST = 3
_ALL_CASES = 100_000  # bounds the work: with many labels, each is judged by some of its cases
_FEWEST_CASES = 200
_PSEUDO_DOCUMENTS = 4.0
_TITLE_PRIOR = 0.5
_LEAST_PRECISION = 0.01
_LEAST_LIFT = 2.0
_MIX = np.uint64(0x9E3779B97F4A7C15)


def infer_spans(reading: Reading, rows: np.ndarray, Y: Any, titled: Any) -> np.ndarray:
    """Rows of label, first token and number of tokens.

    Parameters
    ----------
    reading : Reading
    rows : ndarray of int
        The documents to learn from.
    Y : CSC array of shape (rows, labels)
    titled : CSR array of shape (labels, roots)
        How much of one of the label's titles each root is, from 0 to 1.
    """
    runs = _LONGEST * int(reading.lengths[rows].sum())
    bits = int(np.clip(np.log2(runs + 1) + 2, 8, 25))
    most_cases = max(_ALL_CASES // Y.shape[1], _FEWEST_CASES)
    tokens = (*reading.tokens, reading.status)
    cases = (Y.indptr.astype(np.int64), rows[Y.indices].astype(np.int64))
    titles = (titled.indptr.astype(np.int64), titled.indices.astype(np.int64), titled.data)
    return _infer(tokens, rows.astype(np.int64), cases, titles, titled.shape[1], bits, most_cases)


@kernel(nogil=True)
def _runs(tokens: tuple, document: int, bits: int) -> np.ndarray:
    """Tokens × lengths: the slot of the run that starts there, or 0 if it leaves the sentence."""
    starts, root, sentence, status = tokens
    start, stop = starts[document], starts[document + 1]
    slots = np.zeros((stop - start, _LONGEST), np.int32)
    for first in range(start, stop):
        key = np.uint64(is_denied(status[first]) << 28)  # a denied run counts as another
        for last in range(first, min(first + _LONGEST, stop)):
            if sentence[last] != sentence[first]:
                break
            key = (key ^ key >> np.uint64(29)) + np.uint64(root[last] + 1)
            key *= _MIX
            slots[first - start, last - first] = max(key >> np.uint64(64 - bits), np.uint64(1))
    return slots


@kernel(inline="always")
def _chance(hits: float, expected: float) -> float:
    """Poisson's probability of so many `hits`, where so many are `expected`."""
    return math.exp(hits * math.log(expected + 1e-12) - expected - math.lgamma(hits + 1))


@kernel(nogil=True)
def _infer(
    tokens: tuple,
    rows: np.ndarray,
    cases: tuple,
    titles: tuple,
    n_roots: int,
    bits: int,
    most_cases: int,
) -> np.ndarray:
    starts, root, _, _ = tokens
    case_starts, case_rows = cases
    title_starts, title_roots, title_shares = titles
    # For each slot: its documents, those among the label's cases, and the last visit to count.
    table = np.zeros((1 << bits, 3), np.int32)
    visit = 0
    for document in rows:
        visit += 1
        for slot in _runs(tokens, document, bits).ravel():
            table[slot, 0] += table[slot, 2] != visit
            table[slot, 2] = visit

    spans, found = np.empty((len(case_rows), 3), np.int64), 0
    share = np.zeros(n_roots, np.float32)
    for label in range(len(case_starts) - 1):
        every = case_rows[case_starts[label] : case_starts[label + 1]]
        if len(every) == 0:
            continue
        own = every[:: (len(every) - 1) // most_cases + 1]
        scale, rate = len(every) / len(own), len(every) / len(rows)
        for entry in range(title_starts[label], title_starts[label + 1]):
            share[title_roots[entry]] = title_shares[entry]
        runs = [_runs(tokens, document, bits) for document in own]
        first_visit = visit + 1
        for slots in runs:
            visit += 1
            for slot in slots.ravel():
                if table[slot, 2] < first_visit:
                    table[slot, 1] = 0
                table[slot, 1] += table[slot, 2] != visit
                table[slot, 2] = visit

        for case in range(len(own)):
            slots, start = runs[case], starts[own[case]]
            best, best_first, best_length = 0.0, 0, 0
            for first in range(len(slots)):
                of_title, untitled = 0.0, 0
                for length in range(1, _LONGEST + 1):
                    slot = slots[first, length - 1]
                    if slot == 0:
                        break
                    of_title += share[root[start + first + length - 1]]
                    untitled += share[root[start + first + length - 1]] == 0
                    others = table[slot, 0] - 1
                    hits = min((table[slot, 1] - 1) * scale, others)
                    prior = rate + (1 - rate) * _TITLE_PRIOR * min(of_title, 1.0) / (1 + untitled)
                    precision = (hits + _PSEUDO_DOCUMENTS * prior) / (others + _PSEUDO_DOCUMENTS)
                    # A sample of the cases proves only as much as its own size.
                    proof = (hits / scale + 1) / (hits / scale + 2)
                    is_telling = precision * (1 - rate) > _LEAST_LIFT * rate * (1 - precision)
                    if not is_telling or precision < _LEAST_PRECISION or precision * proof <= best:
                        continue
                    # Among a document's many runs, some go with the label by chance alone.
                    by_chance = _chance(hits / scale, others * rate / scale) * slots.size
                    if untitled == 0 or by_chance < 1:
                        best, best_first, best_length = precision * proof, start + first, length
            if best_length:
                spans[found, 0], spans[found, 1], spans[found, 2] = label, best_first, best_length
                found += 1
        for entry in range(title_starts[label], title_starts[label + 1]):
            share[title_roots[entry]] = 0
    return spans[:found]
