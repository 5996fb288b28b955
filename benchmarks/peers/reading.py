"""The 2019 paper's nursing cohort, as a pandas user would read it."""

import pandas as pd

COLUMNS = ["ROW_ID", "SUBJECT_ID", "HADM_ID", "CHARTDATE", "CHARTTIME", "STORETIME"]


def nursing_notes(folder):
    """The cohort's notes by patient, oldest first."""
    notes = pd.read_csv(
        folder / "NOTEEVENTS.csv.gz",
        usecols=[*COLUMNS, "CATEGORY", "ISERROR", "TEXT"],
        dtype={"CHARTTIME": str, "STORETIME": str},
        keep_default_na=False,
        na_values=[""],
    )
    notes = notes[notes["CATEGORY"].str.strip() == "Nursing"].dropna(subset=["HADM_ID", "TEXT"])

    admissions = pd.read_csv(folder / "ADMISSIONS.csv.gz", parse_dates=["ADMITTIME"])
    patients = pd.read_csv(folder / "PATIENTS.csv.gz", parse_dates=["DOB"])
    diagnoses = pd.read_csv(folder / "DIAGNOSES_ICD.csv.gz", dtype={"ICD9_CODE": str})
    first = admissions.sort_values("ADMITTIME").drop_duplicates("SUBJECT_ID")
    first = first.merge(patients, on="SUBJECT_ID")
    adults = first[first["ADMITTIME"].dt.normalize() >= first["DOB"] + pd.DateOffset(years=15)]
    coded = set(adults["HADM_ID"]) & set(diagnoses.dropna(subset="ICD9_CODE")["HADM_ID"])

    notes = notes[notes["HADM_ID"].isin(coded) & (notes["ISERROR"] != 1)]
    notes["CHARTTIME"] = notes["CHARTTIME"].fillna(notes["CHARTDATE"] + " 00:00:00")
    notes = notes.sort_values(["SUBJECT_ID", "CHARTTIME", "STORETIME", "ROW_ID"])
    return notes.drop_duplicates(["HADM_ID", "TEXT"])
