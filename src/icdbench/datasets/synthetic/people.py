"""Made-up patients, and how stays and notes are shared out among them."""

from dataclasses import dataclass

import numpy as np

ETHNICITIES = {
    "WHITE": 0.66,
    "BLACK/AFRICAN AMERICAN": 0.09,
    "UNKNOWN/NOT SPECIFIED": 0.09,
    "HISPANIC OR LATINO": 0.07,
    "ASIAN": 0.06,
    "OTHER": 0.03,
}
HOUR = 3600
DAY = 24 * HOUR
YEAR = 365.2425 * DAY


@dataclass(frozen=True)
class People:
    """One value per patient. Age is at the first stay; frailty drives comorbidity."""

    age: np.ndarray
    sex: np.ndarray
    ethnicity: np.ndarray
    frailty: np.ndarray


def draw_people(rng: np.random.Generator, patients: int) -> People:
    seniority = rng.standard_normal(patients)
    return People(
        age=np.clip(64 + 17 * seniority, 18.1, 99),
        sex=draw(rng, {"M": 0.55, "F": 0.45}, patients),
        ethnicity=draw(rng, ETHNICITIES, patients),
        frailty=0.4 * seniority + np.sqrt(1 - 0.4**2) * rng.standard_normal(patients),
    )


def draw(rng: np.random.Generator, shares: dict[str, float], size: int) -> np.ndarray:
    return rng.choice(np.array(list(shares), dtype=object), size, p=list(shares.values()))


def share_out(rng: np.random.Generator, total: int, least: np.ndarray, spread: float) -> np.ndarray:
    """The ascending owner of each of `total` things. Owners get `least`, plus a heavy tail."""
    weight = rng.lognormal(0, spread, len(least))
    counts = least + rng.multinomial(total - least.sum(), weight / weight.sum())
    return np.repeat(np.arange(len(least)), counts)


def is_first(owner: np.ndarray) -> np.ndarray:
    """Which rows open a run of equal owners."""
    return np.diff(owner, prepend=-1) != 0


def running_total(values: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """The sum of the earlier values of the same owner. Owners ascend."""
    before = np.cumsum(values) - values
    return before - before[np.searchsorted(owner, owner)]


def timestamps(start: str, seconds: np.ndarray) -> np.ndarray:
    """Times after `start`, in whole minutes."""
    return np.datetime64(start, "s") + (seconds // 60 * 60).astype("timedelta64[s]")
