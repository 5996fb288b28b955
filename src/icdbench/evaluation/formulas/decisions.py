"""How right a label's 0/1 predictions are. Shape: labels × draws.

All three are undefined for a label with no positive document, so that an absent label neither
rewards nor punishes a model.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from icdbench.evaluation.formulas.arithmetic import ratio

if TYPE_CHECKING:
    from icdbench.evaluation.tally import Tally


def f1(tally: Tally) -> np.ndarray:
    return _if_present(tally, ratio(2 * tally.hits, tally.positives + tally.predicted))


def precision(tally: Tally) -> np.ndarray:
    return _if_present(tally, ratio(tally.hits, tally.predicted))


def recall(tally: Tally) -> np.ndarray:
    return ratio(tally.hits, tally.positives)


def _if_present(tally: Tally, values: np.ndarray) -> np.ndarray:
    return np.where(tally.positives > 0, values, np.nan)
