"""Labels that are whole codes in their published spelling, procedures among them."""

import numpy as np
import pandas as pd

from icdbench.codes.spelling import OF_ICD9, dotted

# Mullenbach et al. counted these with repeats, so counting them afresh gives another list.
# fmt: off
MIMIC3_TOP_50 = (
    "038.9", "244.9", "250.00", "272.0", "272.4", "276.1", "276.2", "285.1", "285.9", "287.5",
    "305.1", "311", "401.9", "403.90", "410.71", "412", "414.01", "424.0", "427.31", "428.0",
    "486", "496", "507.0", "511.9", "518.81", "530.81", "584.9", "585.9", "599.0", "995.92",
    "V15.82", "V45.81", "V58.61",
    "33.24", "36.15", "37.22", "37.23", "38.91", "38.93", "39.61", "39.95", "45.13", "88.56",
    "88.72", "96.04", "96.6", "96.71", "96.72", "99.04", "99.15",
)
# fmt: on


def procedure_rows(codes: pd.DataFrame) -> np.ndarray:
    """Which rows of `codes` are procedures. A table of diagnoses alone has no column for that."""
    if "procedure" not in codes:
        return np.zeros(len(codes), dtype=bool)
    return codes["procedure"].to_numpy(dtype=bool)


def diagnoses_of(codes: pd.DataFrame) -> pd.DataFrame:
    """The rows of `codes` that are not procedures."""
    if "procedure" not in codes:
        return codes
    return codes[~procedure_rows(codes)].drop(columns="procedure")


def whole_names(codes: pd.DataFrame) -> pd.Categorical:
    """The label of each row of `codes`. No two codes share one, whatever their kind and version."""
    kind = codes.groupby([codes["code"], codes["version"], procedure_rows(codes)], sort=False)
    number = kind.ngroup().to_numpy()
    first = np.unique(number, return_index=True)[1]
    distinct = codes.take(first)
    versions = distinct["version"].tolist()
    names = list(map(dotted, distinct["code"].tolist(), versions, procedure_rows(distinct)))
    of_icd10 = {name for name, version in zip(names, versions, strict=True) if version == 10}
    for place, version in enumerate(versions):
        if version == 9 and names[place] in of_icd10:
            names[place] += OF_ICD9
    label, labels = pd.factorize(pd.Index(names, dtype="str"))
    return pd.Categorical.from_codes(label[number], labels)
