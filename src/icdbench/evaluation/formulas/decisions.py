"""How right a label's 0/1 predictions are. Shape: labels × draws.

F1, precision and recall are undefined for a label with no positive document, so that an absent
label neither rewards nor punishes a model.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from icdbench.evaluation.formulas.arithmetic import ratio

if TYPE_CHECKING:
    from icdbench.evaluation.sample import Sample
    from icdbench.evaluation.tally import Tally


def f1(tally: Tally) -> np.ndarray:
    return _if_present(tally, ratio(2 * tally.hits, tally.positives + tally.predicted))


def precision(tally: Tally) -> np.ndarray:
    return _if_present(tally, ratio(tally.hits, tally.predicted))


def recall(tally: Tally) -> np.ndarray:
    return ratio(tally.hits, tally.positives)


def precision_and_recall(tally: Tally) -> np.ndarray:
    """The terms of CAML's macro F1, in which an empty ratio is 0: 2 × labels × draws."""
    return tally.hits / np.maximum([tally.predicted, tally.positives], 1)


def harmonic_mean(means: np.ndarray) -> np.ndarray:
    """Of macro precision and macro recall; 0 where both are."""
    total = means[0] + means[1]
    return np.where(total == 0, 0, ratio(2 * means[0] * means[1], total))


def exact_match(sample: Sample) -> np.ndarray:
    """For each document, whether just its gold labels are predicted."""
    return (sample.confusion.fp + sample.confusion.fn == 0).astype(float)


def _if_present(tally: Tally, values: np.ndarray) -> np.ndarray:
    return np.where(tally.positives > 0, values, np.nan)
