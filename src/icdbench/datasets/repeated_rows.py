"""Rows that are no notes of their own, but give a further code of a note above."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from icdbench.datasets import headers, texts
from icdbench.datasets.cells import without_missing
from icdbench.datasets.columns import POSITION
from icdbench.datasets.identifiers import is_many, numbered
from icdbench.datasets.tables import Sheet

SAME_NOTE = ["patient_id", "encounter_id", "note_id", "time"]


def continued_rows(
    sheet: Sheet, text: list[pa.Array], rows: pd.DataFrame, code_columns: Sequence[str]
) -> NDArray[np.intp]:
    """For each row, the row that it continues, or else itself.

    A row continues the note above it if it has a code and no text, and each of its ids and its
    time is empty or the same.

    Parameters
    ----------
    sheet, text
        The table and its notes.
    rows
        Its columns `SAME_NOTE`.
    code_columns
        The columns of codes.
    """
    own = np.arange(len(rows))
    if not code_columns:
        return own
    has_text = texts.has_words(text, 1)
    if has_text.all():
        return own
    above = np.maximum.accumulate(np.where(has_text, own, -1))
    has_code = np.zeros(len(rows), dtype=bool)
    for name in code_columns:
        has_code |= (without_missing(sheet[name]) != "").to_numpy()

    position = sheet.table[POSITION].to_numpy()
    is_unbroken = position - position[above] == own - above  # no note between was filtered out
    agrees = ~has_text & has_code & (above >= 0) & is_unbroken
    # The patient alone does not tell a further code from the patient's next note, if it is empty.
    is_sure = (rows["patient_id"] == "").to_numpy(copy=True)
    columns = {name: rows[name] for name in SAME_NOTE} | _further_keys(sheet)
    for name, column in columns.items():
        empty = (column.isna() if name == "time" else column == "").to_numpy()
        which = pd.factorize(column)[0]
        agrees &= empty | (which == which[above])
        if name != "patient_id":
            is_sure |= ~empty
    # Nothing continues past a row that is something else.
    interrupted = np.maximum.accumulate(np.where(has_text | agrees, -1, own)) > above
    agrees &= ~interrupted

    unsure = agrees & ~is_sure
    if is_many(unsure):
        sheet.refuse(
            unsure,
            "text",
            "the note is empty, and the row has a code. If that is a further code of the note "
            "above, copy the note down or give both rows one note_id. If it belongs to no note "
            "here, give it a note_id of its own.",
        )
    return np.where(agrees & is_sure, above, own)


def repeated_rows(
    sheet: Sheet, text: list[pa.Array], rows: pd.DataFrame, code_columns: Sequence[str]
) -> NDArray[np.intp]:
    """For each row, the first row of the same note, as when a join gives a row for each code.

    Parameters
    ----------
    sheet, text
        The table and its notes.
    rows
        Its columns `SAME_NOTE`, and ``continues``: the result of `continued_rows`.
    code_columns
        The columns of codes.
    """
    first = rows["continues"].to_numpy()
    is_own = first == np.arange(len(rows))
    has_id = (rows["note_id"] != "").to_numpy()
    original = np.arange(len(rows))
    with_id, without_id = np.flatnonzero(is_own & has_id), np.flatnonzero(is_own & ~has_id)
    if len(with_id):
        original[with_id] = _by_id(sheet, text, rows, with_id)
    if len(without_id):
        original[without_id] = _by_text(sheet, text, rows, without_id, code_columns)
    if (original != np.arange(len(rows))).any():
        # A table that repeats its notes has no need to leave them out: this is an outer join.
        sheet.refuse(
            ~is_own & (sheet["patient_id"] == ""),
            "patient_id",
            "the row has a code and no note, while other notes are repeated for each of their "
            "codes. If the code belongs to the note above, copy its cells down. If it belongs to "
            "no note, remove the row.",
        )
    return original[first]


def _by_id(sheet: Sheet, text: list[pa.Array], rows: pd.DataFrame, among: NDArray) -> NDArray:
    again = rows["note_id"].take(among).duplicated().to_numpy()
    if not again.any():
        return among
    key = numbered(rows["note_id"], rows["patient_id"], rows["encounter_id"])
    original = texts.originals(text, among, key)
    problem = "an earlier row has this id with another text, patient or encounter. Give each note "
    problem += "its own id"
    if sheet.settable:
        problem += (
            "; or, to take such rows as separate notes, use --set data.columns.note_id= (nothing "
            "after the sign). If they are a note's lines, name the column that numbers them as "
            "data.columns.line"
        )
    clashes = among[again & (original == among)]
    sheet.refuse(np.isin(np.arange(len(rows)), clashes), "note_id", f"{problem}.")
    return original


def _by_text(
    sheet: Sheet, text: list[pa.Array], rows: pd.DataFrame, among: NDArray, codes: Sequence[str]
) -> NDArray:
    """Rows with the same text are one note if nothing else tells them apart.

    Rows that agree in their codes as well may be a note that was entered twice. They stay apart,
    unless other rows show that the table repeats its notes, or they are from overlapping parts.
    """
    parts = sheet.parts().cat.codes.to_numpy()
    if not codes and not parts.any():
        return among
    known = (rows["patient_id"] != "") | (rows["encounter_id"] != "")
    comparable = among[known.to_numpy()[among]]
    keys = [rows[name] for name in SAME_NOTE if name in sheet]
    if not keys:
        return among
    keys += _further_keys(sheet).values()
    if "category" in sheet:
        keys.append(sheet["category"])
    original = np.arange(len(rows))
    original[comparable] = texts.originals(text, comparable, numbered(*keys))
    again = among[original[among] != among]
    again = again[texts.byte_lengths(text)[again] > 0]

    differ = [sheet[name].array[again] != sheet[name].array[original[again]] for name in codes]
    if not np.any(differ):
        again = again[parts[again] != parts[original[again]]]
    return np.where(np.isin(among, again), original[among], among)


def _further_keys(sheet: Sheet) -> dict[str, pd.Series]:
    """Columns that seem to hold a time, an encounter or a note's id, though no setting says so."""
    names = [name for name in sheet.candidates if headers.tells_notes_apart(sheet.headers[name])]
    return {name: sheet[name] for name in names}
