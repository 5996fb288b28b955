"""From probabilities to a set of labels that make sense together."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from icdbench.classifiers.recommended.held_out import Pairs
from icdbench.codes.hierarchy import excluded_pairs, specific_pairs

_LOWEST_THRESHOLD = 0.05  # or F1 would have a label with no signal predicted for everyone
_FEWEST_CASES = 10  # for a label to have a threshold of its own
_FEWEST_EXCEPTIONS = 5  # before coders are taken not to follow one-sided Excludes1 notes


def f1_thresholds(
    pairs: Pairs, probabilities: np.ndarray, counts: np.ndarray, per_label: bool
) -> np.ndarray:
    """Each label's threshold: that for micro F1 or, if `per_label`, that for its own F1."""
    thresholds = np.full(len(counts), _threshold(probabilities, pairs.weight))
    if per_label:
        order = np.argsort(pairs.label, kind="stable")
        edges = np.searchsorted(pairs.label[order], np.arange(len(counts) + 1))
        for label in np.flatnonzero(counts >= _FEWEST_CASES):
            own = order[edges[label] : edges[label + 1]]
            thresholds[label] = _threshold(probabilities[own], pairs.weight[own])
    return thresholds


def _threshold(probabilities: np.ndarray, weight: np.ndarray) -> float:
    """For calibrated probabilities, F1 peaks at a threshold of half its own peak value.

    The peak is worked out from the probabilities, which is steadier than counting a few positives.
    """
    if not len(probabilities):
        return 0.5
    order = np.argsort(-probabilities, kind="stable")
    hits = np.cumsum(probabilities[order] * weight[order], dtype=np.float64)
    expected_f1 = 2 * hits / (np.cumsum(weight[order], dtype=np.float64) + hits[-1])
    return max(float(expected_f1.max()) / 2, _LOWEST_THRESHOLD)


def standing_conflicts(labels: Sequence[str], Y: Any) -> np.ndarray:
    """Pairs × 2 labels that are not to be predicted together.

    The hierarchy always holds, and so do Excludes1 notes by which two codes exclude each other.
    The one-sided notes hold unless the training labels `Y` break them at least half as often as
    chance would. CMS allows that for conditions that are unrelated, and the coders know best.
    """
    excluded, n_labels = excluded_pairs(labels), len(labels)
    is_mutual = np.isin(excluded @ [n_labels, 1], excluded @ [1, n_labels])
    first, second = excluded[~is_mutual].T
    excludes = sparse.csr_array((np.ones(len(first), np.int32), (first, second)), (n_labels,) * 2)
    broken = ((Y.astype(np.int32) @ excludes) * Y).sum()
    counts = Y.sum(axis=0)
    if broken >= max(counts[first] @ counts[second] / Y.shape[0] / 2, _FEWEST_EXCEPTIONS):
        excluded = excluded[is_mutual]
    return np.unique(np.sort(np.vstack([specific_pairs(labels), excluded]), axis=1), axis=0)


def without_conflicts(
    predicted: np.ndarray, scores: np.ndarray, conflicts: np.ndarray
) -> np.ndarray:
    """The `predicted` labels, less each that conflicts with a likelier one that stays."""
    if not len(conflicts):
        return predicted
    both_ways = np.vstack([conflicts, conflicts[:, ::-1]])
    shape = (predicted.shape[1], predicted.shape[1])
    rivals = sparse.csr_array((np.ones(len(both_ways), bool), tuple(both_ways.T)), shape)
    chosen = sparse.csr_array(predicted)
    contested = (chosen @ rivals) * chosen
    kept = predicted.copy()
    for row in np.flatnonzero(np.diff(contested.indptr)):
        labels = np.sort(contested.indices[contested.indptr[row] : contested.indptr[row + 1]])
        for label in labels[np.argsort(-scores[row, labels], kind="stable")]:
            if kept[row, label]:
                kept[row, rivals.indices[rivals.indptr[label] : rivals.indptr[label + 1]]] = False
    return kept
