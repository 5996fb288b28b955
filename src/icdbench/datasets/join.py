"""Joining a table of diagnoses to a table of notes."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from icdbench.datasets import cells, headers
from icdbench.datasets.columns import header_key
from icdbench.datasets.identifiers import (
    JOINT,
    TRUST_IDS,
    given_once,
    is_many,
    loosely,
    refuse_gaps,
)
from icdbench.datasets.settings import DataSettings
from icdbench.datasets.source import positions
from icdbench.datasets.table_columns import KEYS, unnamed_column, unused_headers
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

# Either file may cover more than the other. When each has this share to itself, ids have failed.
LARGE_SHARE = 0.25
LEAST_IDS = 3


def join_keys(
    diagnoses: Sheet, sheet: Sheet, notes: pd.DataFrame, data: DataSettings, unit: str
) -> list[str]:
    """The ids to join on: the patient's, with the encounter's or else the note's.

    Parameters
    ----------
    diagnoses, sheet
        The two tables.
    notes
        The ids of each row of `sheet`.
    data
        The settings, which may say that there are no encounters.
    unit
        What one document is.
    """
    shared = [key for key in KEYS if key in sheet and key in diagnoses]
    if not shared:
        given = [key for key in KEYS if key in diagnoses]
        raise _lacking(sheet, given[0]) if given else _lacking(diagnoses, "encounter_id")
    if shared == ["patient_id"] and unit != "patient":
        # A misnamed column would otherwise give every note all of its patient's codes.
        for key in KEYS[1:]:
            if key in diagnoses:
                raise _lacking(sheet, key, by_patient=True)
        if "encounter_id" in sheet:
            raise _lacking(diagnoses, "encounter_id", by_patient=True)
        if data.header("encounter_id"):
            _refuse_unnamed_key(diagnoses, sheet, notes)
    if "encounter_id" in shared and "note_id" in shared:
        shared.remove("note_id")
    return shared


def _lacking(where: Sheet, key: str, by_patient: bool = False) -> InputError:
    message = (
        f"{where.path.name} has no column '{key}' to join notes and diagnoses on. Add it, or name "
        f"it with --set data.columns.{key}=HEADER."
    )
    if by_patient:
        message += " To take each patient's notes and codes together, set cohort.unit=patient."
    return InputError(message)


def _refuse_unnamed_key(diagnoses: Sheet, sheet: Sheet, notes: pd.DataFrame) -> None:
    """Refuse to join on the patient alone while another column may be the finer key."""
    harm = "every note would get all of its patient's codes"
    unused = unused_headers(diagnoses)
    for header in unused:
        if headers.is_like_encounter_id(header):
            raise unnamed_column(diagnoses, header, "encounter_id", harm)
    if not notes["patient_id"].duplicated().any():
        return
    of_notes = unused_headers(sheet)
    if "time" in sheet:
        of_notes.append(sheet.headers["time"])
    in_both = {header_key(header) for header in unused}
    for header in of_notes:
        if header_key(header) in in_both and "(column " not in header:
            raise unnamed_column(sheet, header, "encounter_id", harm)


def join_codes(
    codes: pd.DataFrame,
    diagnoses: Sheet,
    sheet: Sheet,
    notes: pd.DataFrame,
    keys: list[str],
    exact: bool,
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Each encounter's codes, and counts of those that did not simply match.

    Parameters
    ----------
    codes, diagnoses
        The codes, by ``row`` of the table of diagnoses, and that table.
    sheet, notes
        The table of notes, and the ids and ``encounter`` of each of its rows.
    keys
        The ids to join on.
    exact
        Whether to trust the ids as they are written.
    """
    our_ids = notes[keys]
    their_ids = pd.DataFrame({key: cells.ids(diagnoses, key) for key in keys})
    ours, theirs = _key(our_ids), _key(their_ids)
    first = positions(ours, ours)
    sheet.refuse(
        (first >= 0) & (notes["patient_id"].array[first] != notes["patient_id"].array),
        keys[-1],
        f"another patient has this id too. Add patient_id to {diagnoses.path.name}.",
    )

    match = positions(theirs, ours)
    as_written = match >= 0
    if not exact and not as_written.all():
        _refuse_gaps(diagnoses, their_ids)
        match[~as_written] = _loose_matches(their_ids[~as_written], our_ids, first)
    row = codes["row"].to_numpy()
    if len(notes) and (match[row] < 0).all():
        raise InputError(
            f"No code in {diagnoses.path.name} matches a note on {' and '.join(keys)}. "
            "Check that both files use the same ids, and write them alike."
        )
    if not exact and len(notes):
        _refuse_failed_join(diagnoses, their_ids, our_ids, match, first)

    links = pd.DataFrame({"key": first, "encounter": notes["encounter"]})[first >= 0]
    joined = codes.drop(columns="row").assign(key=match[row]).merge(links.drop_duplicates())
    counts = {"codes_without_notes": int((match[row] < 0).sum())}
    respelt = int((~as_written & (match >= 0))[row].sum())
    if respelt:
        counts["codes_joined_despite_case_or_padding_of_ids"] = respelt
    return joined.drop(columns="key"), counts


def _key(ids: pd.DataFrame) -> pd.Series:
    """Each row's ids as one string, which is empty if any of them is."""
    key = ids.iloc[:, 0]
    for name in ids.columns[1:]:
        key = (key + JOINT + ids[name]).where((key != "") & (ids[name] != ""), "")
    return key


def _refuse_gaps(diagnoses: Sheet, ids: pd.DataFrame) -> None:
    for name in ids.columns:
        gaps = (ids[name] == "").to_numpy()
        # Encounters may be numbered within each patient.
        given = _key(ids.loc[:, :name]).mask(gaps, "") if name != ids.columns[0] else ids[name]
        if is_many(gaps) and given_once(given):
            refuse_gaps(diagnoses, name, gaps, "leaves their codes out")


def _loose_matches(theirs: pd.DataFrame, ours: pd.DataFrame, first: NDArray) -> NDArray[np.intp]:
    """The note whose ids differ from each row's only in case or padding, if there is just one."""
    distinct = np.flatnonzero(first == np.arange(len(first)))
    loose = _key(ours.take(distinct).apply(loosely))
    found = positions(_key(theirs.apply(loosely)), loose.mask(loose.duplicated(keep=False), ""))
    return np.append(distinct, -1)[found]


def _refuse_failed_join(
    diagnoses: Sheet, theirs: pd.DataFrame, ours: pd.DataFrame, match: NDArray, first: NDArray
) -> None:
    failed = match < 0
    if not failed.any():
        return
    strays = theirs[failed].drop_duplicates()
    distinct = np.flatnonzero(first == np.arange(len(first)))
    uncoded = ~np.isin(distinct, match)
    on_both_sides = len(strays) >= LEAST_IDS and min(failed.mean(), uncoded.mean()) >= LARGE_SHARE
    # MRN-123 beside 123. Ids of the same length, such as A123 and B123, are simply different.
    known = ours.take(distinct)
    alike = positions(_key(strays.apply(_digits)), _key(known.apply(_digits)))
    lengths = np.append(_key(known).str.len(), -1)[alike]
    respelt = (alike >= 0) & (lengths != _key(strays).str.len())
    if on_both_sides or respelt.mean() > 0.5:
        diagnoses.refuse(
            failed,
            theirs.columns[-1],
            f"no note has this {' and '.join(theirs.columns)}. That holds for {failed.mean():.0%} "
            f"of the rows, and {uncoded.mean():.0%} of the notes' ids have no diagnosis. Check "
            "that both files write the ids alike and cover the same period. If they do, "
            f"{TRUST_IDS} leaves these rows out.",
        )


def _digits(ids: pd.Series) -> pd.Series:
    return ids.str.replace(r"\D", "", regex=True).str.lstrip("0")
