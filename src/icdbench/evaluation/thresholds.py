"""One threshold for all labels, which maximises micro F1 on rows that it is not applied to.

At a fixed 0.5, F1 mostly shows how a model's scores are scaled, and not how well they rank.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from icdbench.evaluation.scores import CV, Scores, belongs

# The split of training rows that a separate fit scores, only for thresholds to be tuned on.
TUNING = "tuning"
# Among the thresholds, the one for documents that the run has never seen.
NEW_NOTES = "new notes"

_VALUES_AT_ONCE = 2**22


def tune_thresholds(truth: Any, groups: np.ndarray, splits: dict[str, Scores]) -> dict[str, float]:
    """The threshold of each split, where there are other rows with a label to tune it on.

    A fold's is tuned on the other folds. That of a test or transfer set is tuned on all folds, or
    on the validation split. The validation split's own is tuned on `TUNING`; failing that, each
    half of its patients gets the one that suits the other half.

    Parameters
    ----------
    truth : CSR array of bool
    groups : ndarray
        The labels and the patient of every document.
    splits : dict of Scores
    """
    folds = {name: scored for name, scored in splits.items() if belongs(name, CV)}
    tuned_on: dict[str, list[Scores]] = {}
    for name in folds:
        tuned_on[name] = [scored for other, scored in folds.items() if other != name]
    if TUNING in splits:
        tuned_on["validation"] = [splits[TUNING]]
    elif "validation" in splits:
        for name, in_half in _halves(splits["validation"], groups).items():
            tuned_on[name] = [Scores._make(part[~in_half] for part in splits["validation"])]
    thresholds = {name: best_threshold(truth, parts) for name, parts in tuned_on.items()}

    overall = best_threshold(truth, list(folds.values()) or [splits["validation"]])
    thresholds |= {name: overall for name in ("test", "transfer") if name in splits}
    thresholds[NEW_NOTES] = overall
    return {name: value for name, value in thresholds.items() if value is not None}


def apply_thresholds(
    splits: dict[str, Scores], thresholds: dict[str, float], groups: np.ndarray
) -> dict[str, Scores]:
    """The `splits` but `TUNING`, with each label predicted above the split's threshold, if any."""
    decided = {}
    for name, scored in splits.items():
        if name in thresholds:
            scored = scored._replace(predictions=scored.scores > np.float64(thresholds[name]))
        elif name == "validation" and thresholds:
            predictions = scored.predictions.copy()
            for half, in_half in _halves(scored, groups).items():
                if half in thresholds:
                    predictions[in_half] = scored.scores[in_half] > np.float64(thresholds[half])
            scored = scored._replace(predictions=predictions)
        if name != TUNING:
            decided[name] = scored
    return decided


def best_threshold(truth: Any, parts: list[Scores]) -> float | None:
    """The score above which to predict, for the highest micro F1 on `parts`.

    Ties go to the highest. None if they have no label at all.
    """
    positives = np.sort(np.concatenate([p.scores[truth[p.rows].nonzero()] for p in parts]))
    if not len(positives):
        return None
    # F1 rises only where a true label comes in, so only those scores need trying.
    candidates = np.unique(positives)
    hits = len(positives) - np.searchsorted(positives, candidates)
    predicted, next_lower = np.zeros(len(candidates), np.int64), np.full(len(candidates), -np.inf)
    for block in _sorted_blocks(parts):
        below = np.searchsorted(block, candidates)
        predicted += len(block) - below
        next_lower = np.maximum(next_lower, np.where(below > 0, block[below - 1], -np.inf))
    f1 = 2 * hits / (predicted + len(positives))
    best = len(f1) - 1 - int(np.argmax(f1[::-1]))
    lowest_kept = float(candidates[best])
    just_below = float(np.nextafter(lowest_kept, -np.inf))
    midway = float(lowest_kept + next_lower[best]) / 2
    return min(midway, just_below) if np.isfinite(midway) else just_below


def _sorted_blocks(parts: list[Scores]) -> Iterator[np.ndarray]:
    for part in parts:
        values = part.scores.reshape(-1)
        for start in range(0, len(values), _VALUES_AT_ONCE):
            yield np.sort(values[start : start + _VALUES_AT_ONCE])


def _halves(validation: Scores, groups: np.ndarray) -> dict[str, np.ndarray]:
    is_odd = np.unique_inverse(groups[validation.rows]).inverse_indices % 2 == 1
    return {"validation, first half": ~is_odd, "validation, second half": is_odd}
