"""Weighted passes over documents, for many draws at once.

`weights` is groups × draws, of uint8. Every inner loop runs along one of its rows, so it compiles
to SIMD, and draws never mix: a draw's result is the same however many are computed beside it.
The loops are written out, since a view or a helper would take an atomic reference count per row.
"""

import numpy as np

from icdbench.compiling import kernel


@kernel()
def weighted_counts(
    group: np.ndarray, column: np.ndarray, columns: int, weights: np.ndarray
) -> np.ndarray:
    """The weight of the cases in each column: columns × draws."""
    totals = np.zeros((columns, weights.shape[1]), np.int32)
    for case in range(len(group)):
        row, target = group[case], column[case]
        for draw in range(weights.shape[1]):
            totals[target, draw] += weights[row, draw]
    return totals


@kernel()
def weighted_sum(values: np.ndarray, group: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each draw's sum of the values."""
    total = np.zeros(weights.shape[1])
    for document in range(len(values)):
        row, value = group[document], values[document]
        for draw in range(weights.shape[1]):
            total[draw] += value * weights[row, draw]
    return total


@kernel(error_model="numpy")
def weighted_mean(values: np.ndarray, group: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each draw's mean of the values that are not NaN."""
    total = np.zeros(weights.shape[1])
    count = np.zeros(weights.shape[1], np.int32)
    for document in range(len(values)):
        row, value = group[document], values[document]
        if not np.isnan(value):
            for draw in range(weights.shape[1]):
                total[draw] += value * weights[row, draw]
                count[draw] += weights[row, draw]
    return total / count


@kernel(error_model="numpy")
def walk_ranking(
    group: np.ndarray,
    positive: np.ndarray,
    ends_tie: np.ndarray,
    reaches_bottom: bool,
    cases: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Lower the threshold through a `Ranking`; the rows are the fields of `Curve`.

    `cases` is each draw's total weight, with that of the negatives that the ranking leaves out.
    """
    draws = weights.shape[1]
    positives, negatives = np.zeros(draws, np.int32), np.zeros(draws, np.int32)
    tied_positives, tied_negatives = np.zeros(draws, np.int32), np.zeros(draws, np.int32)
    misordered, precision_sum = np.zeros(draws), np.zeros(draws)
    start, tie_has_positive = 0, False
    for last in range(len(group)):
        tie_has_positive |= positive[last]
        if not ends_tie[last]:
            continue
        for rank in range(start, last + 1):
            row = group[rank]
            if positive[rank]:
                for draw in range(draws):
                    tied_positives[draw] += weights[row, draw]
            elif tie_has_positive:
                for draw in range(draws):
                    tied_negatives[draw] += weights[row, draw]
            else:
                for draw in range(draws):
                    negatives[draw] += weights[row, draw]
        if reaches_bottom and last == len(group) - 1:
            for draw in range(draws):
                passed = positives[draw] + negatives[draw] + tied_positives[draw]
                tied_negatives[draw] = cases[draw] - passed
        # Both areas grow only at a positive, so other thresholds cost one integer addition.
        if tie_has_positive:
            for draw in range(draws):
                gained, tied = float(tied_positives[draw]), float(tied_negatives[draw])
                misordered[draw] += gained * (negatives[draw] + tied / 2)
                positives[draw] += tied_positives[draw]
                negatives[draw] += tied_negatives[draw]
                found = float(positives[draw])
                precision_sum[draw] += gained * found / max(found + negatives[draw], 1.0)
                tied_positives[draw] = tied_negatives[draw] = 0
        start, tie_has_positive = last + 1, False
    curve = np.empty((4, draws))
    for draw in range(draws):
        curve[0, draw], curve[1, draw] = positives[draw], cases[draw] - positives[draw]
        curve[2, draw], curve[3, draw] = misordered[draw], precision_sum[draw]
    return curve
