"""A plain table of notes and codes, or a folder with notes.* and diagnoses.*."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from icdbench.datasets import cells, texts
from icdbench.datasets.columns import Columns
from icdbench.datasets.dates import times
from icdbench.datasets.diagnoses import read_codes
from icdbench.datasets.file_names import Files
from icdbench.datasets.join import JOINT, KEYS, join_codes
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import (
    Source,
    funnel_step,
    in_category,
    no_codes,
    ranks,
    stream_notes,
)
from icdbench.datasets.tables import Sheet, read_sheet
from icdbench.errors import InputError

CODES = ["codes", "icd_version"]
OF_NOTES = ["text", "time", "split", "category", "age", "sex", "ethnicity"]


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    codes_within = labelled and "diagnoses" not in files
    required = ["patient_id", "text"] if labelled else ["text"]
    columns = _columns(
        KEYS + OF_NOTES + CODES * codes_within, required + ["codes"] * codes_within, data
    )
    diagnoses = None
    if labelled and not codes_within:
        wanted = _columns(KEYS + CODES, ["codes"], data)
        diagnoses = read_sheet(files["diagnoses"], wanted, data.encoding)
    selections = [in_category(cohort.category)] if cohort.category else []
    sheet, text, funnel = stream_notes(
        files["notes"], columns, data.encoding, "patient_id", selections
    )
    if not funnel[0]["notes"]:
        raise InputError(f"{sheet.path.name} has a header but no rows.")
    if "category" not in sheet:
        del funnel[1:]
    if labelled:
        _check_named(data, sheet.path, {*sheet.headers, *(diagnoses.headers if diagnoses else ())})

    notes = _notes(sheet, data)
    encounters = _encounters(sheet, notes)
    has_encounters = bool((notes["encounter_id"] != "").any())
    codes = no_codes()
    counts: dict[str, int] = {}
    if codes_within:
        codes, _ = read_codes(sheet, "codes", data.code_system)
        codes["encounter"] = notes["encounter"].to_numpy()[codes.pop("row")]
    elif diagnoses is not None:
        codes, counts = join_codes(diagnoses, sheet, notes, data.code_system, cohort.unit)
    if "time" in sheet:
        counts["notes_without_time"] = int(notes["time"].isna().sum())

    if len(repeated := _repeated_rows(sheet, text, notes)):
        rows = np.delete(np.arange(len(notes)), repeated)
        text, notes = texts.move(text, rows).chunks, notes.take(rows).reset_index(drop=True)
        funnel.append(
            funnel_step("repeated", "One row per note", len(rows), funnel[-1]["patients"])
        )
    notes = notes.drop(columns=["time", "encounter_id"])
    codes = codes[codes["encounter"] >= 0]
    return Source(text, notes, encounters, codes, funnel, counts, has_encounters)


def _columns(names: list[str], required: list[str], data: DataSettings) -> Columns:
    spellings: dict[str, tuple[str, ...]] = {name: (name,) for name in names}
    if "codes" in names:
        spellings["codes"] = ("codes", "code", "icd_code", "icd_codes")
    spellings |= {name: (header,) for name, header in _named(data).items() if name in names}
    return Columns(spellings, required, settable=True)


def _named(data: DataSettings) -> dict[str, str]:
    return {"codes" if name == "code" else name: header for name, header in data.columns.items()}


def _check_named(data: DataSettings, path: Path, found: set[str]) -> None:
    for name, header in _named(data).items():
        if name not in found:
            raise InputError(
                f"{path.name} has no column '{header}', which data.columns.{name} names. "
                "Check its spelling."
            )


def _notes(sheet: Sheet, data: DataSettings) -> pd.DataFrame:
    note = cells.ids(sheet, "note_id")
    if (note == "").any():
        number = pd.Series(pa.array(np.arange(1, len(sheet) + 1)).cast(pa.string()), dtype="str")
        note = number if (note == "").all() else note.mask(note == "", "#" + number)
    patient = cells.ids(sheet, "patient_id") if "patient_id" in sheet else note
    visit = cells.ids(sheet, "encounter_id")
    time = times(sheet, "time", data.date_order)
    # Some exports number each patient's visits from 1. A note with no visit is its own.
    key = patient + JOINT + visit.mask(visit == "", JOINT + note)
    return pd.DataFrame(
        {
            "note_id": note,
            "patient_id": patient,
            "group": patient,
            "encounter_id": visit,
            "encounter": pd.factorize(key.where(patient != ""))[0],
            "time": time,
            "order": ranks(time),
            "split": cells.splits(sheet, patient),
            "error": False,
        }
    )


def _encounters(sheet: Sheet, notes: pd.DataFrame) -> pd.DataFrame:
    """Each encounter as its oldest note describes it."""
    described = notes[["patient_id", "order"]].assign(
        encounter_id=notes["encounter_id"].mask(notes["encounter_id"] == "", notes["note_id"]),
        age=cells.ages(sheet, "age"),
        sex=cells.sexes(sheet, "sex"),
        ethnicity=cells.ethnicities(sheet, "ethnicity"),
    )
    oldest = notes["order"].groupby(notes["encounter"]).idxmin().drop(-1, errors="ignore")
    return described.take(oldest).reset_index(drop=True)


def _repeated_rows(sheet: Sheet, text: list[pa.Array], notes: pd.DataFrame) -> NDArray:
    """Rows that only repeat a note, as a join with one row per code does."""
    note = pd.factorize(notes["note_id"])[0]
    again = pd.Series(note).duplicated().to_numpy(copy=True)
    if not again.any():
        return np.flatnonzero(again)
    key = note * (len(notes) + 1) + notes["encounter"].to_numpy() + 1
    repeated = texts.repeats(text, np.arange(len(notes)), key)
    again[repeated] = False
    sheet.refuse(
        again,
        "note_id",
        "an earlier row has this id with another text, patient or encounter. "
        "Give each note its own id, or remove the column.",
    )
    return repeated
