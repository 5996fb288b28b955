"""Joining a table of diagnoses to a table of notes."""

import pandas as pd

from icdbench.datasets import cells
from icdbench.datasets.diagnoses import read_codes
from icdbench.datasets.source import positions
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

KEYS = ["patient_id", "encounter_id", "note_id"]
JOINT = "\x1f"  # between the parts of a key


def join_codes(
    diagnoses: Sheet, sheet: Sheet, notes: pd.DataFrame, code_system: str, unit: str
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Each encounter's codes, and a count of those left out. `notes` was read from `sheet`."""
    if not len(diagnoses):
        raise InputError(f"{diagnoses.path.name} has a header but no rows.")
    keys = _shared_keys(diagnoses, sheet, unit)
    ours, theirs = notes[keys[0]], cells.ids(diagnoses, keys[0])
    for key in keys[1:]:
        ours = (ours + JOINT + notes[key]).where(notes[key] != "", "")
        theirs = theirs + JOINT + cells.ids(diagnoses, key)
    first = positions(ours, ours)
    sheet.refuse(
        (first >= 0) & (notes["patient_id"].array[first] != notes["patient_id"].array),
        keys[-1],
        f"another patient has this id too. Add patient_id to {diagnoses.path.name}.",
    )

    codes, _ = read_codes(diagnoses, "codes", code_system)
    codes["key"] = positions(theirs, ours)[codes.pop("row")]
    unmatched = int((codes["key"] < 0).sum())
    if len(notes) and unmatched == len(codes):
        raise InputError(
            f"No code in {diagnoses.path.name} matches a note on {' and '.join(keys)}. "
            "Check that both files spell the ids alike, leading zeros included."
        )
    links = pd.DataFrame({"key": first, "encounter": notes["encounter"]})[first >= 0]
    joined = codes.merge(links.drop_duplicates(), on="key").drop(columns="key")
    return joined, {"codes_without_notes": unmatched}


def _shared_keys(diagnoses: Sheet, sheet: Sheet, unit: str) -> list[str]:
    """The ids to join on: the patient's, with the encounter's or else the note's."""

    def lacking(where: Sheet, key: str) -> InputError:
        return InputError(
            f"{where.path.name} has no column '{key}' to join notes and diagnoses on. Add it, name "
            f"it with --set data.columns.{key}=HEADER, or join by patient with cohort.unit=patient."
        )

    shared = [key for key in KEYS if key in sheet and key in diagnoses]
    if not shared:
        raise lacking(diagnoses, "patient_id")
    if shared == ["patient_id"] and unit != "patient":
        # A misnamed column would otherwise give every note all of its patient's codes.
        for key in KEYS[1:]:
            if key in diagnoses:
                raise lacking(sheet, key)
        if "encounter_id" in sheet:
            raise lacking(diagnoses, "encounter_id")
    return [key for key in shared if key != "note_id" or "encounter_id" not in shared]
