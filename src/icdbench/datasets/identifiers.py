"""Ids that a spreadsheet, a report or another system has damaged."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from icdbench.datasets.cells import substitute
from icdbench.datasets.tables import Sheet

JOINT = "\x1f"  # between the parts of a key
TRUST_IDS = "--set data.ids=exact"
# Ids are missing here and there in any export. Above these shares, the gaps have a cause.
FEW_GAPS, MANY_GAPS = 0.05, 0.2


def loosely(ids: pd.Series) -> pd.Series:
    """The `ids` without case, white space, leading zeros, or the marks that keep them as text."""
    bare = substitute(ids.str.lower(), r"""[\s\pZ\p{Cf}'"=,]""", "")
    return substitute(bare, r"^(\D*)0+(\d)", r"\1\2")


def refuse_respelt(sheet: Sheet, name: str, ids: pd.Series, within: pd.Series | None) -> None:
    """Refuse a column in which one id seems to be written in two ways.

    Parameters
    ----------
    sheet, name, ids
        The table, the column and its ids.
    within
        The patients, if two ids matter only where they have the same.
    """
    if _are_uniform(ids[ids != ""]):
        return
    which, distinct = pd.factorize(ids)
    alike, spellings = pd.factorize(loosely(pd.Series(distinct)))
    if len(spellings) == len(distinct):
        return
    groups = [alike[which]] if within is None else [alike[which], within]
    sheet.refuse(
        (pd.Series(which).groupby(groups).transform("first") != which) & (ids != ""),
        name,
        "this id differs from an earlier one only in case, spaces or leading zeros. If they are "
        "the same, write them alike: otherwise one patient's notes can end up on both sides of a "
        f"split. If they are different, say so with {TRUST_IDS}.",
    )


def _are_uniform(ids: pd.Series) -> bool:
    """Whether the ids are plain numbers, or have one length and case. Most columns end here."""
    if ids.str.len().nunique() > 1:
        return bool(ids.str.isdigit().all() and not ids.str.startswith("0").any())
    return bool((ids.str.upper() == ids).all() or (ids.str.lower() == ids).all())


def is_many(gaps: NDArray[np.bool_]) -> bool:
    """Whether there are more `gaps` than chance leaves."""
    return gaps.sum() > 1 and gaps.mean() > FEW_GAPS


def given_once(ids: pd.Series) -> bool:
    """Whether the `ids` look as in a report, which leaves out one that the row above has."""
    given = ids[ids != ""]
    if not len(given) or ids.iloc[0] == "":
        return False
    return not (given == given.shift()).any()


def refuse_gaps(sheet: Sheet, name: str, gaps: NDArray[np.bool_], otherwise: str) -> None:
    """Refuse rows with no id.

    Parameters
    ----------
    sheet, name
        The table and the column of ids.
    gaps
        Which rows have none.
    otherwise
        What happens to such rows if the ids are trusted.
    """
    sheet.refuse(
        gaps,
        name,
        "the id is empty. If it is given only on the first of several rows, as merged cells are "
        "saved, fill it down to every row. If these rows have none, "
        f"{TRUST_IDS} {otherwise}.",
    )


def check_note_ids(sheet: Sheet, rows: pd.DataFrame, unit: str, labelled: bool) -> None:
    """Refuse patient and encounter ids that are respelt, or given only on a first row.

    Parameters
    ----------
    sheet, rows
        A table of notes, and its ``patient_id`` and ``encounter_id``.
    unit
        What one document is.
    labelled
        Whether the notes are to learn from. Those to be scored can do without a patient.
    """
    patient, visit = rows["patient_id"], rows["encounter_id"]
    if not labelled and unit == "note":
        return
    if "patient_id" in sheet:
        refuse_respelt(sheet, "patient_id", patient, None)
        below_first = (patient != "").cummax()  # a row of units is no gap
        gaps = ((patient == "") & below_first).to_numpy()
        if given_once(patient[below_first]):
            is_damaged = is_many(gaps) or (labelled and gaps.mean() > MANY_GAPS)
        else:
            is_damaged = labelled and is_many(gaps) and gaps.mean() > MANY_GAPS
        if is_damaged:
            fate = "leaves them out" if labelled else "scores each alone"
            refuse_gaps(sheet, "patient_id", gaps, fate)
    if "encounter_id" in sheet and unit != "patient":
        refuse_respelt(sheet, "encounter_id", visit, patient)
        gaps = ((visit == "") & (patient != "")).to_numpy()
        continues_patient = (patient == patient.shift()).to_numpy()
        if is_many(gaps) and continues_patient[gaps].all():
            key = (patient + JOINT + visit).mask(visit == "", "")
            if given_once(key[(key != "").cummax()]):
                refuse_gaps(sheet, "encounter_id", gaps, "takes each as an encounter of its own")


def numbered(*keys: pd.Series | NDArray) -> NDArray[np.intp]:
    """A number for each row, which those share that agree in all of the `keys`."""
    number = np.zeros(len(keys[0]), dtype=np.intp)
    for key in keys:
        which, distinct = pd.factorize(key, use_na_sentinel=False)
        number = pd.factorize(number * len(distinct) + which)[0]
    return number
