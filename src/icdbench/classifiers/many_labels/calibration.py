"""Turns margins into probabilities that can be compared across labels.

The same margin means more for a rare label than for a common one, and most labels have too few
rows to find out how much. So all share one curve, which changes smoothly with a label's rate. Its
log odds are piecewise linear in the margin and always rise, so each label's ranking is kept.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

_EDGES = (-np.inf, -1.0, -0.75, 0.0, np.inf)  # of the pieces; the offset is the value at -1
PARAMETERS = len(_EDGES)  # an offset, and a slope for each piece
_KNOTS = 4  # the rates at which a curve is fitted; between them it is interpolated
_LEAST_SLOPE = 0.25
_PENALTY = 0.1  # towards the default curve, which is what tiny data gets
_CELLS_PER_MARGIN = 64
_WIDEST_MARGIN = 4
_CERTAIN = 16.0  # the largest log odds that float32 tells from certainty
NEVER = -40.0
ALWAYS = _CERTAIN


class Tally(NamedTuple):
    """Held-out pairs of a row and a label, in cells of one label and nearly one margin."""

    rate: np.ndarray
    margin: np.ndarray
    positives: np.ndarray
    pairs: np.ndarray
    share: np.ndarray


def tally(margins: np.ndarray, truth: np.ndarray, rates: np.ndarray, shares: np.ndarray) -> Tally:
    """Count held-out pairs.

    Parameters
    ----------
    margins, truth : ndarray of shape (rows, labels)
    rates : ndarray
        The share of the training rows that had each label. Constant labels are left out.
    shares : ndarray
        The number of labels that each one stands for.
    """
    varying = (rates > 0) & (rates < 1)
    margins = margins[:, varying].clip(-_WIDEST_MARGIN, _WIDEST_MARGIN)
    steps = np.floor((margins + _WIDEST_MARGIN) * _CELLS_PER_MARGIN).astype(np.int64)
    cell = (steps * len(rates) + np.flatnonzero(varying)).ravel()
    pairs = np.bincount(cell)
    used = np.flatnonzero(pairs)
    margin = np.bincount(cell, margins.ravel())[used] / pairs[used]
    positives = np.bincount(cell, truth[:, varying].ravel())[used]
    label = used % len(rates)
    return Tally(rates[label], margin, positives, pairs[used], shares[label])


def fit_curves(tallies: list[Tally], rates: np.ndarray) -> np.ndarray:
    """The curve of each label, as labels × `PARAMETERS`, given the labels' training `rates`."""
    knots = np.linspace(np.log(rates.min()), np.log(rates.max()) + 1e-6, _KNOTS)
    at_knots = _default_curves(np.exp(knots - 1e-6))
    if any(cells.positives.any() for cells in tallies):
        cells = Tally(*map(np.concatenate, zip(*tallies, strict=True)))
        at_knots = _most_likely(cells, knots, at_knots)
    return np.einsum("lk,kp->lp", _nearness(rates, knots), at_knots).astype(np.float32)


def probabilities(margins: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """For rows × labels of margins, and those labels' curves."""
    return expit(log_odds(margins, curves))


def log_odds(margins: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """Those of `probabilities`."""
    offsets, *slopes = curves.T.copy()
    summed = np.tile(offsets, (len(margins), 1))
    for piece, slope in zip(_pieces(margins), slopes, strict=True):
        summed += slope * piece
    return summed.clip(2 * NEVER, _CERTAIN)


def _pieces(margins: np.ndarray) -> list[np.ndarray]:
    """How far each margin has gone through each piece, counted from -1."""
    return [margins.clip(low, high) - max(low, -1.0) for low, high in pairwise(_EDGES)]


def _nearness(rates: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Rates × knots: the weights of linear interpolation."""
    return np.column_stack([np.interp(np.log(rates), knots, peak) for peak in np.eye(_KNOTS)])


def _default_curves(rates: np.ndarray) -> np.ndarray:
    """Straight lines, from below the label's rate at a margin of -1 to even odds at 0."""
    offsets = np.minimum(logit(rates) - 0.5, -3)
    curves = np.tile(-offsets[:, None], PARAMETERS)
    curves[:, 0] = offsets
    return curves


def _most_likely(cells: Tally, knots: np.ndarray, default: np.ndarray) -> np.ndarray:
    """Logistic regression for the curves at the knots."""
    # Scaled so that the sample weighs against the penalty as the positives that it really has.
    weight = cells.share * cells.positives.sum() / (cells.share * cells.positives).sum()
    nearness = _nearness(cells.rate, knots).T.copy()
    basis = np.stack([np.ones(len(weight)), *_pieces(cells.margin)])
    # The search is quicker in units that give the parameters like curvatures.
    spread = weight * (cells.positives + 1e-3 * cells.pairs)
    unit = (np.einsum("kc,pc->kp", nearness**2 * spread, basis**2) + _PENALTY) ** -0.5

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        curves = flat.reshape(unit.shape) * unit
        log_odds = np.einsum("kc,kc->c", nearness, np.einsum("kp,pc->kc", curves, basis))
        loss = cells.pairs * np.logaddexp(0, log_odds) - cells.positives * log_odds
        residual = weight * (cells.pairs * expit(log_odds) - cells.positives)
        shift = curves - default
        gradient = np.einsum("kc,pc->kp", nearness * residual, basis) + _PENALTY * shift
        return (weight * loss).sum() + _PENALTY / 2 * (shift**2).sum(), (gradient * unit).ravel()

    lowest = np.full(unit.shape, _LEAST_SLOPE)
    lowest[:, 0] = -np.inf
    bounds = [(low, np.inf) for low in (lowest / unit).ravel()]
    start = (default / unit).ravel()
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6)
    return found.x.reshape(unit.shape) * unit
