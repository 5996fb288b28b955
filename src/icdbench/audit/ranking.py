"""Which disagreements between the model and the record are worth a coder's time."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
import pandas as pd

from icdbench.errors import InputError

MISSING, UNSUPPORTED = "missing", "unsupported"
DEFAULT_TOP = 100
MAX_TOP = 10_000

_SPARE = 200  # rows explained beyond the cut, since flags reorder them
_SUPPORTED = 0.5


@dataclass(frozen=True)
class Cut:
    """At most `top` rows of each finding, none scoring under `min_score`."""

    top: int
    min_score: float

    @classmethod
    def of(cls, top: int | None, min_score: float | None) -> "Cut":
        if top is not None and not (isinstance(top, Integral) and 1 <= top <= MAX_TOP):
            raise InputError(f"--top must be from 1 to {MAX_TOP:,}.")
        if min_score is not None and not (isinstance(min_score, Real) and 0 <= min_score <= 1):
            raise InputError("--min-score is a probability: give a number from 0 to 1.")
        return cls(top or (DEFAULT_TOP if min_score is None else MAX_TOP), min_score or 0.0)


def shortlist(
    probabilities: np.ndarray, furthest: np.ndarray, recorded: np.ndarray, cut: Cut
) -> np.ndarray:
    """The (row, label) pairs that may make the sheet, and so need their evidence found.

    `furthest` is the most that flags could make of each of the `probabilities`.
    """
    scores = _scores(probabilities, recorded).ravel()
    possible = _qualifies(furthest, recorded, cut)
    count = cut.top + max(_SPARE, cut.top // 2)
    chosen = []
    for finding in (~recorded, recorded):
        cells = np.flatnonzero(finding & possible)
        if len(cells) > count:
            cells = cells[scores[cells] >= np.partition(scores[cells], -count)[-count]]
        chosen.append(cells[np.argsort(-scores[cells], kind="stable")[:count]])
    return np.column_stack(np.divmod(np.sort(np.concatenate(chosen)), recorded.shape[1]))


def rank(explained: pd.DataFrame, cut: Cut) -> pd.DataFrame:
    """Add `finding` and `score` to rows of `probability` and `recorded`; order them and cut."""
    probabilities = explained["probability"].to_numpy(float)
    recorded = explained["recorded"].to_numpy(bool)
    rows = explained.assign(
        finding=np.where(recorded, UNSUPPORTED, MISSING), score=_scores(probabilities, recorded)
    )[_qualifies(probabilities, recorded, cut)]
    order = {"finding": True, "score": False, "row": True, "code": True}
    rows = rows.sort_values(list(order), ascending=list(order.values()))
    return rows.groupby("finding").head(cut.top).reset_index(drop=True)


def _qualifies(probabilities: np.ndarray, recorded: np.ndarray, cut: Cut) -> np.ndarray:
    supported = recorded & (probabilities >= _SUPPORTED)
    return np.asarray((_scores(probabilities, recorded) >= cut.min_score) & ~supported)


def _scores(probabilities: np.ndarray, recorded: np.ndarray) -> np.ndarray:
    """The model's probability for the opposite of what was recorded."""
    return np.where(recorded, 1 - probabilities, probabilities)
