"""Which disagreements between the model and the record are worth a coder's time."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
import pandas as pd

from icdbench.audit.worklist import UNSUPPORTED
from icdbench.errors import InputError
from icdbench.interpret.flags import furthest_from_record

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

    @property
    def shortlisted(self) -> int:
        """How many rows of each finding have their evidence found."""
        return self.top + max(_SPARE, self.top // 2)


def shortlist(pairs: pd.DataFrame, flag_weights: np.ndarray, cut: Cut) -> pd.DataFrame:
    """Those of the `pairs` that may make the sheet, whatever their flags turn out to be.

    Parameters
    ----------
    pairs : pandas.DataFrame
        ``row``, ``label``, ``probability``, ``finding`` and ``doubt``.
    flag_weights : ndarray
    cut : Cut
    """
    furthest = furthest_from_record(pairs["probability"].to_numpy(), _recorded(pairs), flag_weights)
    return best(pairs[_qualifies(pairs.assign(probability=furthest), cut)], cut.shortlisted)


def rank(pairs: pd.DataFrame, cut: Cut) -> pd.DataFrame:
    """The sheet's rows among the `pairs`, in order."""
    return best(pairs[_qualifies(pairs, cut)], cut.top)


def best(pairs: pd.DataFrame, count: int) -> pd.DataFrame:
    """Each finding's `count` best `pairs`, in order, with their ``score``."""
    order = {"finding": True, "score": False, "row": True, "label": True}
    pairs = pairs.assign(score=_scores(pairs))
    pairs = pairs.sort_values(list(order), ascending=list(order.values()))
    return pairs.groupby("finding").head(count).reset_index(drop=True)


def _qualifies(pairs: pd.DataFrame, cut: Cut) -> np.ndarray:
    scores = _scores(pairs)
    supported = _recorded(pairs) & (scores <= _SUPPORTED)
    return np.asarray((scores >= cut.min_score) & ~supported)


def _scores(pairs: pd.DataFrame) -> np.ndarray:
    """The model's probability for the opposite of what was recorded."""
    unsupported = (1 - pairs["probability"]) * (1 - pairs["doubt"])
    return np.where(_recorded(pairs), unsupported, pairs["probability"])


def _recorded(pairs: pd.DataFrame) -> np.ndarray:
    return (pairs["finding"] == UNSUPPORTED).to_numpy(bool)
