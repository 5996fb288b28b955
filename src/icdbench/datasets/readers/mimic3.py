"""MIMIC-III, as PhysioNet ships it."""

import numpy as np
import pandas as pd

from icdbench.datasets import cells
from icdbench.datasets.columns import Columns
from icdbench.datasets.dates import times
from icdbench.datasets.file_names import Files
from icdbench.datasets.listed_admissions import find_listed
from icdbench.datasets.readers import mimic
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import Source, in_category, ranks
from icdbench.datasets.tables import read_sheet


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    """Read the notes of ``cohort.category``. The layout is fixed, so `data` is not used."""
    # The small tables come first, so that a fault in one shows before the long read.
    encounters = _encounters(files)
    listed = find_listed(files, cohort.standard_splits, encounters)
    codes, counts = mimic.read_admission_codes(files, ["icd9_code"], "icd9", encounters, labelled)

    columns = Columns.named(
        ["row_id", *mimic.KEYS, "chartdate", "category", "text"],
        ["charttime", "storetime", "iserror"],
    )
    selections = [in_category(cohort.category)] if cohort.category else []
    sheet, text, funnel = mimic.read_notes(files, columns, selections, listed)

    note_id = cells.ids(sheet, "row_id")
    charted = times(sheet, "charttime").fillna(times(sheet, "chartdate"))
    order = ranks(charted, times(sheet, "storetime"), note_id.str.len(), note_id)
    if cohort.standard_splits != "none":  # the published tasks join addenda in the file's order
        order = np.arange(len(sheet))
    notes = mimic.link_notes(sheet, encounters).assign(
        note_id=note_id,
        order=order,
        type=sheet["category"],
        error=sheet["iserror"].isin(["1", "1.0"]),
    )
    source = Source(text, notes, encounters, codes, funnel, counts)
    return listed.applied_to(source) if listed else source


def _encounters(files: Files) -> pd.DataFrame:
    admissions = mimic.read_admissions(files["admissions"], "ethnicity")
    sheet = read_sheet(
        files["patients"], Columns.named(["subject_id", "dob"], ["gender"]), encoding_option=""
    )
    patients = mimic.per_admission(admissions, sheet, born=times(sheet, "dob"))
    # By the calendar: birth dates of those over 89 are moved back 300 years.
    admitted, born = admissions["time"].dt, patients["born"].dt
    before_birthday = admitted.month * 100 + admitted.day < born.month * 100 + born.day
    age = admitted.year - born.year - before_birthday
    return mimic.as_encounters(admissions, age, patients["sex"])
