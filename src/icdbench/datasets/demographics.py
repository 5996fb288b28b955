"""A cohort's demographics, in a form that is safe to share."""

from collections.abc import Mapping
from typing import Any, TypeVar

import pandas as pd

SMALLEST_COUNT = 11
AGE_BANDS = {
    0: "under 15",
    15: "15–29",
    **{start: f"{start}–{start + 9}" for start in range(30, 90, 10)},
    90: "over 89",
}

Key = TypeVar("Key")


def suppress(counts: Mapping[Key, int]) -> dict[Key, int | None]:
    """The counts, with None for each that is under 11."""
    return {key: int(n) if n >= SMALLEST_COUNT else None for key, n in counts.items()}


def describe(documents: pd.DataFrame) -> dict[str, Any]:
    """Count patients by age, sex and ethnicity, each as in their first document.

    Returns
    -------
    dict
        ``documents``, ``patients``, ``age_median`` (None when under 11 ages are known), and
        ``age``, ``sex`` and ``ethnicity``: patients per known value, None where suppressed.
    """
    patients = documents.drop_duplicates("patient_id")
    age = patients["age"].dropna()
    bands = pd.cut(age, [*AGE_BANDS, float("inf")], right=False, labels=list(AGE_BANDS.values()))
    return {
        "documents": len(documents),
        "patients": len(patients),
        "age": _shareable(bands.value_counts(sort=False), len(patients)),
        "age_median": float(age.median()) if len(age) >= SMALLEST_COUNT else None,
        "sex": _shareable(_pooled(patients["sex"]), len(patients)),
        "ethnicity": _shareable(_pooled(patients["ethnicity"]), len(patients)),
    }


def _pooled(values: pd.Series) -> pd.Series:
    """Patients per value. Rare values are pooled, since even their names say something."""
    known = values[values != ""]
    rare = known.map(known.value_counts()) < SMALLEST_COUNT
    return known.mask(rare, "Other").value_counts().sort_index()


def _shareable(counts: pd.Series, total: int) -> dict[str, int | None]:
    counts = counts[counts > 0]
    shared = suppress(counts.to_dict())
    hidden = counts < SMALLEST_COUNT
    # A lone hidden count could be worked out from the total, so the next smallest goes with it.
    if hidden.sum() == 1 and len(counts) > 1 and counts.sum() == total:
        shared[counts[~hidden].idxmin()] = None
    return shared
