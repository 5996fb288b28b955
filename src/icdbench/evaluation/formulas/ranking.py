"""How well real scores rank a label's positive documents first. Shape: labels × draws."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from icdbench.evaluation.formulas.arithmetic import ratio

if TYPE_CHECKING:
    from icdbench.evaluation.tally import Tally


def auroc(tally: Tally) -> np.ndarray:
    """The chance that a positive outranks a negative of its own fold; a tie counts a half."""
    return 1 - ratio(tally.contests.misordered, tally.contests.pairs)


def auprc(tally: Tally) -> np.ndarray:
    """Average precision, with no interpolation. Like AUROC, it needs both classes."""
    curve = tally.curve
    return np.where(curve.negatives > 0, ratio(curve.precision_sum, curve.positives), np.nan)
