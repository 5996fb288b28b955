"""What the 2019 paper's Fig. 2 shows of a cohort's admissions."""

import pandas as pd

from icdbench.codes.labels import grouped
from icdbench.datasets.filters import earliest
from icdbench.datasets.source import Source, positions


def admission_facts(source: Source, patients: pd.Series) -> dict[str, dict[int, int]]:
    """Patients by their number of admissions, and by the groups that only later ones bring.

    A patient admitted once has no mismatch.

    Parameters
    ----------
    source
        Has every admission, whether or not the cohort keeps it.
    patients
        The cohort's patients.
    """
    encounters = source.encounters
    patient = pd.Series(positions(encounters["patient_id"], patients))
    admissions = patient[patient >= 0].value_counts()
    facts = {"admissions_per_patient": _histogram(admissions)}

    of_code = source.codes["encounter"].to_numpy()
    codes = source.codes.drop(columns="encounter").assign(
        patient=patient.to_numpy()[of_code], first=earliest(encounters)[of_code]
    )
    groups = grouped(codes[codes["patient"] >= 0])
    if len(groups):
        only_later = ~groups.groupby(["patient", "name"])["first"].any()
        mismatches = only_later.groupby("patient").sum().reindex(admissions.index, fill_value=0)
        facts["group_mismatches"] = _histogram(mismatches)
    return facts


def _histogram(values: pd.Series) -> dict[int, int]:
    return values.value_counts().sort_index().to_dict()
