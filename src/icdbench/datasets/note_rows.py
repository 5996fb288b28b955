"""From a table of notes, of any export, to the notes and encounters of a `Source`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from icdbench.datasets import cells, headers, texts
from icdbench.datasets.columns import CANDIDATE, POSITION, Columns, header_key
from icdbench.datasets.dates import local_times, times
from icdbench.datasets.formats.common import NOT_TEXT
from icdbench.datasets.identifiers import check_note_ids, numbered
from icdbench.datasets.reading import counted, listed
from icdbench.datasets.repeated_rows import continued_rows, repeated_rows
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import NO_ID, Selection, Source, funnel_step, ranks, stream_notes
from icdbench.datasets.spreadsheet_limits import refuse_cut_notes, refuse_cut_table
from icdbench.datasets.table_columns import KEYS
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError


class NoteTable(NamedTuple):
    """A table of notes, as `stream_notes` gives it."""

    sheet: Sheet
    text: list[pa.Array]
    funnel: list[dict[str, Any]]


class Account(NamedTuple):
    """What a reader tells the user: `counts`, a sentence with no full stop, and any others."""

    counts: dict[str, int]
    reading: str
    remarks: str = ""


def read_note_table(
    paths: Sequence[Path], columns: Columns, encoding: str, selections: Sequence[Selection] = ()
) -> NoteTable:
    """A user's table of notes. `paths`, `columns`, `encoding`, `selections`: see `stream_notes`."""
    sheet, text, funnel = stream_notes(paths, columns, encoding, "patient_id", selections)
    if not funnel[0]["notes"]:
        raise InputError(f"{sheet.path.name} has a header but no rows.")
    refuse_cut_notes(sheet, text)
    refuse_cut_table(sheet)
    return NoteTable(sheet, text, funnel if "category" in sheet else funnel[:1])


def identify_notes(
    sheet: Sheet,
    text: list[pa.Array],
    code_columns: Sequence[str],
    data: DataSettings,
    cohort: CohortSettings,
    labelled: bool,
) -> pd.DataFrame:
    """Each row's ids, encounter, time and type, and the ``first_row`` of its note.

    Parameters
    ----------
    sheet, text
        A table of notes.
    code_columns
        Its own columns of codes.
    data, cohort, labelled
        As a reader gets them.
    """
    rows = pd.DataFrame({name: cells.ids(sheet, name) for name in KEYS})
    rows["time"] = times(sheet, "time", data.date_order)
    rows["local"] = local_times(sheet, "time", data.date_order, rows["time"])
    continues = continued_rows(sheet, text, rows, code_columns if labelled else [])
    is_own = continues == np.arange(len(rows))
    if data.ids == "checked":
        own_rows = sheet if is_own.all() else sheet.only(is_own)
        check_note_ids(own_rows, rows[is_own].reset_index(drop=True), cohort.unit, labelled)
    if not is_own.all():
        rows = rows.take(continues).reset_index(drop=True)
    first_row = repeated_rows(sheet, text, rows.assign(continues=continues), code_columns)

    note = _note_ids(sheet, rows["note_id"], labelled).take(first_row).reset_index(drop=True)
    patient, visit = rows["patient_id"], rows["encounter_id"]
    split = cells.splits(sheet, patient.where(is_own, ""))
    if not labelled:
        patient = _with_stand_ins(patient, visit, note)
    # Some exports number each patient's visits from 1. A note with no visit is its own.
    key = numbered(patient, visit, np.where(visit == "", first_row, -1))
    return pd.DataFrame(
        {
            "note_id": note,
            "patient_id": patient,
            "group": patient,
            "encounter_id": visit,
            "encounter": pd.factorize(np.where(patient == "", np.nan, key))[0],
            "time": rows["local"],
            "has_time": rows["time"].notna(),
            "type": _types(sheet, data),
            "order": ranks(rows["time"]),
            "split": split,
            "error": False,
            "first_row": first_row,
        }
    )


def as_source(
    table: NoteTable,
    notes: pd.DataFrame,
    codes: pd.DataFrame,
    cohort: CohortSettings,
    labelled: bool,
    account: Account,
) -> Source:
    """The source that has each note of a table once.

    Parameters
    ----------
    table, notes
        The table, and what `identify_notes` made of it.
    codes
        By ``encounter`` of `notes`.
    cohort, labelled
        As a reader gets them.
    account
        What the reader has to tell.
    """
    sheet, text, funnel = table
    counts, reading = dict(account.counts), account.reading
    encounters = _encounters(sheet, notes)
    is_first = (notes["first_row"] == np.arange(len(notes))).to_numpy()
    if not is_first.all():
        text = texts.move(text, np.flatnonzero(is_first)).chunks
        notes = notes[is_first].reset_index(drop=True)
        step = funnel_step("repeated", "One row per note", len(notes), funnel[-1]["patients"])
        funnel = [*funnel, step]
        reading += f", and merged {counted(int((~is_first).sum()), 'row')} into an earlier note"
    if not labelled:
        counts["empty_notes_kept"] = _count_empty(sheet, text)
    if "time" in sheet:
        counts["notes_without_time"] = int((~notes["has_time"]).sum())
    reading += "." + account.remarks + _unfiltered(sheet, cohort)
    has_encounters = bool((notes["encounter_id"] != "").any())
    notes = notes.drop(columns=["has_time", "encounter_id", "first_row"])
    codes = codes[codes["encounter"] >= 0]
    return Source(text, notes, encounters, codes, funnel, counts, has_encounters, reading)


def rows_of(sheet: Sheet, count: int) -> str:
    """Such as "3 rows of notes.csv", for a `count` of the rows of `sheet`."""
    parts = [part.replace(", sheet", " sheet") for part in sheet.parts().cat.categories]
    return f"{counted(count, 'row')} of {listed(parts or [sheet.path.name])}"


def _types(sheet: Sheet, data: DataSettings) -> pd.Series:
    """Each note's type. A column such as note_type is good enough to show, if not to filter by."""
    named = data.header("category")
    names = ["category", CANDIDATE + header_key(named)]
    names += [name for name in sheet.candidates if headers.is_like_note_type(sheet.headers[name])]
    name = next((name for name in names if named and name in sheet), "category")
    return cells.without_missing(sheet[name]).replace(NOT_TEXT, "")


def _note_ids(sheet: Sheet, given: pd.Series, labelled: bool) -> pd.Series:
    """Each note's id, or else its number. A score must lead back to its row, whatever was cut."""
    if (given != "").all():
        return given
    position = np.arange(len(sheet)) if labelled else sheet.table[POSITION].to_numpy()
    number = pd.Series(pa.array(position + 1).cast(pa.string()), dtype="str")
    return number if (given == "").all() else given.mask(given == "", "#" + number)


def _with_stand_ins(patient: pd.Series, visit: pd.Series, note: pd.Series) -> pd.Series:
    """A note to be scored that has no patient goes with its encounter, or else alone."""
    stand_in = visit.mask(visit == "", note)
    if (patient != "").any() or ((visit != "").any() and (visit == "").any()):
        stand_in = visit.mask(
            visit == "", "#" + note.str.removeprefix("#")
        )  # not to pass for an id
    return patient.mask(patient == "", NO_ID + stand_in)


def _encounters(sheet: Sheet, notes: pd.DataFrame) -> pd.DataFrame:
    """Each encounter as its oldest note describes it."""
    visit = notes["encounter_id"]
    described = notes[["patient_id", "order"]].assign(
        encounter_id=visit.mask(visit == "", NO_ID + notes["note_id"]),
        age=cells.ages(sheet, "age"),
        sex=cells.sexes(sheet, "sex"),
        ethnicity=cells.ethnicities(sheet, "ethnicity"),
    )
    oldest = notes["order"].groupby(notes["encounter"]).idxmin().drop(-1, errors="ignore")
    return described.take(oldest).reset_index(drop=True)


def _count_empty(sheet: Sheet, text: list[pa.Array]) -> int:
    """The empty notes among those to be scored, which keep their rows."""
    empty = int((~texts.has_words(text, 1)).sum())
    if empty > 1 and empty == sum(map(len, text)):
        if not sheet.settable:
            raise InputError("Every note is empty. Export the notes again, with their text.")
        raise InputError(
            f"Every note in the column '{sheet.headers['text']}' of {sheet.path.name} is empty. "
            "Name the column that holds the text with --set data.columns.text=HEADER."
        )
    return empty


def _unfiltered(sheet: Sheet, cohort: CohortSettings) -> str:
    asked = {"category": cohort.category, "age": cohort.min_age}
    skipped = [name for name in asked if asked[name] and name not in sheet]
    return f" Did not filter by {listed(skipped)}, for want of the column." if skipped else ""
