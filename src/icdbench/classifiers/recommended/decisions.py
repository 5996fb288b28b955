"""From probabilities to a set of labels that make sense together."""

import numpy as np

from icdbench.classifiers.recommended.held_out import Pairs
from icdbench.evaluation.suggestions import ranked_pairs, relation

_LOWEST_THRESHOLD = 0.05  # or F1 would have a label with no signal predicted for everyone
_FEWEST_CASES = 10  # for a label to have a threshold of its own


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


def without_conflicts(
    predicted: np.ndarray, scores: np.ndarray, conflicts: np.ndarray
) -> np.ndarray:
    """The `predicted` labels, less each that conflicts with a likelier one that stays."""
    if not len(conflicts):
        return predicted
    rivals = relation(np.vstack([conflicts, conflicts[:, ::-1]]), predicted.shape[1])
    most = int(predicted.sum(axis=1).max(initial=0))
    chosen = ranked_pairs(np.where(predicted, scores, 0), rivals, top=most)
    kept = np.zeros_like(predicted)
    kept[chosen.rows, chosen.labels] = True
    return kept
