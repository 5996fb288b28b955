"""What MIMIC-III and MIMIC-IV have in common."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from icdbench.datasets import cells
from icdbench.datasets.columns import Columns
from icdbench.datasets.dates import times
from icdbench.datasets.diagnoses import read_codes, read_procedures
from icdbench.datasets.file_names import Files
from icdbench.datasets.listed_admissions import ListedAdmissions
from icdbench.datasets.procedure_codes import with_procedures
from icdbench.datasets.source import OLDEST, Selection, positions, ranks, stream_notes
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


def read_admission_codes(
    files: Files, columns: list[str], code_system: str, admissions: pd.DataFrame, labelled: bool
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Each admission's codes, and counts of what was left out.

    Parameters
    ----------
    files
        The table of diagnoses and, if it is to be read, that of procedures.
    columns, code_system
        The column of the codes, then any that gives their version; and the version otherwise.
    admissions
        What the codes are joined to.
    labelled
        Whether an empty table is an error.
    """

    def read_table(path: Path) -> Sheet:
        sheet = read_sheet(path, Columns.named(["hadm_id", *columns]), encoding_option="")
        if labelled and not len(sheet):
            raise InputError(f"{path.name} has a header but no rows. Download it again.")
        return sheet

    def joined(sheet: Sheet, codes: pd.DataFrame) -> pd.DataFrame:
        encounter = positions(cells.ids(sheet, "hadm_id"), admissions["encounter_id"])
        return codes.drop(columns="row").assign(encounter=encounter[codes["row"]])

    sheet = read_table(files["diagnoses_icd"])
    codes, code_counts = read_codes(sheet, columns[0], code_system, skip_malformed=True)
    codes = joined(sheet, codes)
    counts = {"diagnoses_without_code": int((sheet[columns[0]] == "").sum()), "malformed_codes": 0}
    if "procedures_icd" in files:
        sheet = read_table(files["procedures_icd"])
        procedures = read_procedures(sheet, columns[0], code_system, published=True)
        counts["procedures_without_code"] = int((sheet[columns[0]] == "").sum())
        counts["malformed_procedures"] = int((procedures["version"] == 0).sum())
        codes = with_procedures(codes, joined(sheet, procedures[procedures["version"] > 0]))
    counts["codes_without_encounter"] = int((codes["encounter"] < 0).sum())
    return codes[codes["encounter"] >= 0], counts | code_counts


def read_notes(
    files: Files, columns: Columns, selections: list[Selection], listed: ListedAdmissions | None
) -> tuple[Sheet, list[pa.Array], list[dict[str, Any]]]:
    """`stream_notes` on the notes among `files`, keeping only `listed` admissions if given."""
    selections = [*selections, listed.selection] if listed else selections
    sheet, text, funnel = stream_notes(files["notes"], columns, "utf-8", "subject_id", selections)
    if not funnel[0]["notes"]:
        raise _no_notes(files["notes"])
    return sheet, text, funnel


def link_notes(sheet: Sheet, admissions: pd.DataFrame) -> pd.DataFrame:
    """Notes joined to admissions. One filed under another patient's admission stays unlinked."""
    patient = cells.ids(sheet, "subject_id")
    encounter = positions(cells.ids(sheet, "hadm_id"), admissions["encounter_id"])
    encounter[admissions["patient_id"].reindex(encounter).array != patient.array] = -1
    return pd.DataFrame(
        {"patient_id": patient, "group": patient, "encounter": encounter, "split": ""}
    )


def _no_notes(path: Path) -> InputError:
    return InputError(
        f"{path.name} has a header but no notes. The open MIMIC demos ship without note text; "
        "the full data need PhysioNet credentials. To try icdbench without them, use CodiEsp, "
        "or leave out --data."
    )
