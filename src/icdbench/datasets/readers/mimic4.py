"""MIMIC-IV's hospital tables with MIMIC-IV-Note's discharge summaries."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets import cells
from icdbench.datasets.columns import Columns
from icdbench.datasets.dates import times
from icdbench.datasets.file_names import Files
from icdbench.datasets.listed_admissions import find_listed
from icdbench.datasets.readers import mimic
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import Selection, Source, ranks
from icdbench.datasets.tables import read_sheet
from icdbench.errors import InputError

CATEGORY = "Discharge summary"


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    """Read the discharge summaries. The layout is fixed, so `data` is not used."""
    if cohort.category.strip().lower() not in ("", CATEGORY.lower()):
        raise InputError(
            f"Of MIMIC-IV's notes, only discharge summaries are read, not '{cohort.category}'; it "
            "has no nursing notes. Use --dataset mimic4-groups."
        )
    encounters = _encounters(files)
    listed = find_listed(files, cohort.standard_splits, encounters)
    codes, counts = mimic.read_admission_codes(
        files, ["icd_code", "icd_version"], "auto", encounters, labelled
    )

    columns = Columns.named(["note_id", *mimic.KEYS, "text"], ["charttime", "storetime"])
    selections = []
    if cohort.require_codes == "icd10" and not listed:
        selections.append(_icd10_only(encounters, codes))
    sheet, text, funnel = mimic.read_notes(files, columns, selections, listed)

    note_id = sheet["note_id"]
    notes = mimic.link_notes(sheet, encounters).assign(
        note_id=note_id,
        order=ranks(times(sheet, "charttime"), times(sheet, "storetime"), note_id),
        error=False,
        type="Discharge summary",
    )
    source = Source(text, notes, encounters, codes, funnel, counts)
    return listed.applied_to(source) if listed else source


def _encounters(files: Files) -> pd.DataFrame:
    admissions = mimic.read_admissions(files["admissions"], "race")
    columns = Columns.named(["subject_id", "anchor_age", "anchor_year"], ["gender"])
    sheet = read_sheet(files["patients"], columns, encoding_option="")
    age, year = (
        cells.translate(sheet, name, lambda cell: float(cell or "nan"), "not a number.")
        for name in ("anchor_age", "anchor_year")
    )
    patients = mimic.per_admission(admissions, sheet, born=year - age)
    age = admissions["time"].dt.year - patients["born"]
    return mimic.as_encounters(admissions, age, patients["sex"])


def _icd10_only(encounters: pd.DataFrame, codes: pd.DataFrame) -> Selection:
    """Admissions of the ICD-9 years may be in MIMIC-III too, so no model may see their notes.

    An admission with no codes cannot be dated, and goes with them.
    """
    oldest_version = codes.groupby("encounter")["version"].min()
    wanted = set(encounters["encounter_id"].take(oldest_version.index[oldest_version == 10]))

    def keeps(batch: pa.Table) -> pa.Array:
        admissions = pc.replace_substring_regex(batch["hadm_id"], r"\.0$", "").to_pylist()
        return pa.array([admission in wanted for admission in admissions], pa.bool_())

    return Selection("icd10_admissions", "Admissions coded in ICD-10", keeps)
