"""Which made-up admissions carry which codes: a few very often, and most hardly ever."""

from dataclasses import dataclass

import numpy as np

from icdbench.datasets.synthetic.admissions import Admissions
from icdbench.datasets.synthetic.code_list import MAX_CODES, Code, ranked_codes

CODES_PER_ADMISSION = 15
CODES_PER_ROOT = 35  # by default: 8,000 distinct codes for 52,000 admissions
# Zipf's law, with a flatter head.
EXPONENT, OFFSET, MOST_SHARE = 1.25, 13, 0.4
# Patients lie on a circle. Each code favours one arc of it, so codes go together and recur.
LOCAL_SHARE, ARC = 0.6, 0.02


@dataclass(frozen=True)
class Coding:
    """One row per admission and code, by ascending admission. `code` is a place in `codes`."""

    codes: list[Code]
    stay: np.ndarray
    code: np.ndarray


def draw_coding(
    rng: np.random.Generator,
    admissions: Admissions,
    version: np.ndarray,
    distinct: int | None,
    least: int,
) -> Coding:
    """Give every admission at least one code.

    Parameters
    ----------
    rng : Generator
        The source of all draws.
    admissions : Admissions
        The admissions to code.
    version : ndarray of int
        The ICD version of each admission.
    distinct : int or None
        How many codes of each version to use. By default it grows with the admissions.
    least : int
        The fewest admissions that a code may have, where there are so many.
    """
    people = admissions.people
    place = rng.random(len(people.age))[admissions.patient]
    burden = np.exp(0.35 * people.frailty[admissions.patient] + rng.normal(0, 0.3, len(place)))
    codes: list[Code] = []
    carriers = []
    for number in np.unique(version).tolist():
        stays = np.flatnonzero(version == number)
        stays = stays[np.argsort(place[stays], kind="stable")]
        size = distinct or min(round(CODES_PER_ROOT * len(stays) ** 0.5), MAX_CODES[number])
        circle = np.cumsum(burden[stays]) / burden[stays].sum()
        drawn = [_carriers(rng, circle, count) for count in _counts(len(stays), size, least)]
        uncoded = np.setdiff1d(np.arange(len(stays)), np.concatenate(drawn))
        drawn[0] = np.append(drawn[0], uncoded)
        carriers += [stays[rows] for rows in drawn]
        codes += ranked_codes(number)[:size]
    stay = np.concatenate(carriers)
    code = np.repeat(np.arange(len(codes)), [len(rows) for rows in carriers])
    order = np.lexsort((rng.random(len(stay)), stay))
    return Coding(codes, stay[order], code[order])


def _counts(admissions: int, codes: int, least: int) -> np.ndarray:
    weights = (np.arange(codes) + OFFSET) ** -EXPONENT
    shares = np.minimum(CODES_PER_ADMISSION * weights / weights.sum(), MOST_SHARE)
    return np.clip(np.round(shares * admissions), max(least, 1), admissions).astype(int)


def _carriers(rng: np.random.Generator, circle: np.ndarray, count: int) -> np.ndarray:
    """`count` distinct admissions, each of which takes up a stretch of the `circle`."""
    centre = rng.random()
    chosen = np.empty(0, int)
    while len(chosen) < count:
        near = rng.normal(centre, ARC, 2 * count) % 1
        points = np.where(rng.random(len(near)) < LOCAL_SHARE, near, rng.random(len(near)))
        drawn = np.append(chosen, np.searchsorted(circle[:-1], points))
        _, first = np.unique(drawn, return_index=True)
        chosen = drawn[np.sort(first)]
    return chosen[:count]
