"""What MIMIC-III and MIMIC-IV have in common."""

from pathlib import Path

import pandas as pd

from icdbench.datasets import cells
from icdbench.datasets.columns import Columns
from icdbench.datasets.dates import times
from icdbench.datasets.diagnoses import read_codes
from icdbench.datasets.source import OLDEST, positions, ranks
from icdbench.datasets.tables import Sheet, read_sheet
from icdbench.errors import InputError

KEYS = ("subject_id", "hadm_id")


def read_admissions(path: Path, ethnicity: str) -> pd.DataFrame:
    """The admissions in the file at `path`, whose column `ethnicity` each MIMIC names otherwise."""
    sheet = read_sheet(path, Columns.named([*KEYS, "admittime"], [ethnicity]), encoding_option="")
    admissions = pd.DataFrame(
        {
            "encounter_id": cells.ids(sheet, "hadm_id"),
            "patient_id": cells.ids(sheet, "subject_id"),
            "time": times(sheet, "admittime"),
            "ethnicity": cells.ethnicities(sheet, ethnicity),
        }
    )
    return admissions.assign(order=ranks(admissions["time"], admissions["encounter_id"]))


def per_admission(admissions: pd.DataFrame, patients: Sheet, **columns: pd.Series) -> pd.DataFrame:
    """The sex and the other `columns` of each admission's patient; missing for an unknown one."""
    table = pd.DataFrame({"sex": cells.sexes(patients, "gender"), **columns})
    rows = positions(admissions["patient_id"], cells.ids(patients, "subject_id"))
    return table.reindex(rows).reset_index(drop=True).fillna({"sex": ""})


def as_encounters(admissions: pd.DataFrame, age: pd.Series, sex: pd.Series) -> pd.DataFrame:
    """The `admissions` as a `Source` holds them, with each one's `age` and `sex`."""
    return admissions.drop(columns="time").assign(age=age.astype(float).clip(0, OLDEST), sex=sex)


def read_diagnoses(
    path: Path, columns: list[str], code_system: str, admissions: pd.DataFrame, labelled: bool
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Each admission's codes, from the first of `columns`, and counts of what was left out."""
    sheet = read_sheet(path, Columns.named(["hadm_id", *columns]), encoding_option="")
    if labelled and not len(sheet):
        raise InputError(f"{path.name} has a header but no rows. Download it again.")
    codes, code_counts = read_codes(sheet, columns[0], code_system, skip_malformed=True)
    encounter = positions(cells.ids(sheet, "hadm_id"), admissions["encounter_id"])[codes.pop("row")]
    counts = {
        "diagnoses_without_code": int((sheet[columns[0]] == "").sum()),
        "malformed_codes": 0,
        "codes_without_encounter": int((encounter < 0).sum()),
    }
    return codes.assign(encounter=encounter)[encounter >= 0], counts | code_counts


def link_notes(sheet: Sheet, admissions: pd.DataFrame) -> pd.DataFrame:
    """Notes joined to admissions. One filed under another patient's admission stays unlinked."""
    patient = cells.ids(sheet, "subject_id")
    encounter = positions(cells.ids(sheet, "hadm_id"), admissions["encounter_id"])
    encounter[admissions["patient_id"].reindex(encounter).array != patient.array] = -1
    return pd.DataFrame(
        {"patient_id": patient, "group": patient, "encounter": encounter, "split": ""}
    )


def no_notes(path: Path) -> InputError:
    """The error for a file of notes, at `path`, that has no rows."""
    return InputError(
        f"{path.name} has a header but no notes. The open MIMIC demos ship without note text; "
        "the full data need PhysioNet credentials. To try icdbench without them, use CodiEsp, "
        "or leave out --data."
    )
