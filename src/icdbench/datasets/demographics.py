"""Patients' demographics, with no count of under 11 patients shown or to be worked out."""

from collections.abc import Mapping
from typing import Any, TypeVar

import pandas as pd

SMALLEST_COUNT = 11
ATTRIBUTES = ("age", "sex", "ethnicity")
UNKNOWN = "Unknown"
AGE_BANDS = {
    0: "under 15",
    15: "15–29",
    **{start: f"{start}–{start + 9}" for start in range(30, 90, 10)},
    90: "over 89",
}
# A hidden count must have at least this many values that fit what is shown.
_FEASIBLE_VALUES = 3

Key = TypeVar("Key")


def suppress(counts: Mapping[Key, int | None], total: int | None = None) -> dict[Key, int | None]:
    """Hide each count under 11, and the next smallest until none follows from the total.

    Parameters
    ----------
    counts : mapping
        Patients in groups that do not overlap. A count that is hidden already is None.
    total : int, optional
        The number of patients, which is taken to be known to all. By default, the counts' sum.

    Returns
    -------
    dict
        The counts, with None for each hidden one. It is empty where even the groups' names would
        give a count away.
    """
    known = {key: int(count) for key, count in counts.items() if count is not None}
    if total is None:
        total = sum(known.values())
    shown = {key: count for key, count in known.items() if not 0 < count < SMALLEST_COUNT}
    while len(shown) < len(counts):
        large = [key for key in shown if shown[key]]
        smallest = min(large, key=shown.__getitem__) if large else None
        hidden_sum = total - sum(shown.values())
        ceiling = hidden_sum if smallest is None else shown[smallest]
        if _leaves_doubt(len(counts) - len(shown), hidden_sum, ceiling):
            break
        if smallest is None:
            return {}
        del shown[smallest]
    return {key: shown.get(key) for key in counts}


def _leaves_doubt(hidden: int, hidden_sum: int, ceiling: int) -> bool:
    """Whether a reader is left with several values for each small count.

    The reader knows how many counts are `hidden`, their sum, and that none is above the `ceiling`
    of the smallest shown. From the groups' names, they may also tell which ones are small.
    """
    if hidden < 2 or hidden_sum < SMALLEST_COUNT or ceiling == SMALLEST_COUNT:
        return False
    most = SMALLEST_COUNT - 1
    for large in range(hidden):
        other_small = hidden - large - 1
        low = max(1, hidden_sum - other_small * most - large * ceiling)
        high = min(most, hidden_sum - other_small - large * SMALLEST_COUNT)
        if 1 <= high - low + 1 < _FEASIBLE_VALUES:
            return False
    return True


def age_band(age: float) -> str:
    """The name of the band that holds `age`."""
    return AGE_BANDS[max(start for start in AGE_BANDS if start <= max(age, 0))]


def describe(documents: pd.DataFrame) -> dict[str, Any]:
    """Count patients by age, sex and ethnicity, each as in their first document.

    Parameters
    ----------
    documents : pandas.DataFrame
        With ``patient_id``, ``age``, ``sex`` and ``ethnicity``.

    Returns
    -------
    dict
        ``documents``, ``patients``, ``age_median`` (None when under 11 ages are known), and
        ``age``, ``sex`` and ``ethnicity``: patients by value, as `suppress` leaves them.
    """
    patients = documents.drop_duplicates("patient_id")
    age = patients["age"].dropna()
    bands = pd.cut(age, [*AGE_BANDS, float("inf")], right=False, labels=list(AGE_BANDS.values()))
    return {
        "documents": len(documents),
        "patients": len(patients),
        "age": _suppressed(bands.value_counts(sort=False), len(patients)),
        "age_median": float(age.median()) if len(age) >= SMALLEST_COUNT else None,
        "sex": _suppressed(_pooled(patients["sex"]), len(patients)),
        "ethnicity": _suppressed(_pooled(patients["ethnicity"]), len(patients)),
    }


def _pooled(values: pd.Series) -> pd.Series:
    """Patients by value. Rare values are pooled, since even their names say something."""
    known = values[values != ""]
    rare = known.map(known.value_counts()) < SMALLEST_COUNT
    return known.mask(rare, "Other").value_counts().sort_index()


def _suppressed(by_value: pd.Series, patients: int) -> dict[str, int | None]:
    counts = by_value[by_value > 0].to_dict()
    # The patients with no value follow from the total, so they are a count like any other.
    unknown = patients - sum(counts.values())
    if counts and unknown:
        counts[UNKNOWN] = counts.get(UNKNOWN, 0) + unknown
    return suppress(counts)
