"""A plain table of notes and codes, or a folder with notes.* and diagnoses.*."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets import cells, headers, table_columns, texts
from icdbench.datasets.code_columns import (
    possible_code_columns,
    read_table_codes,
    read_table_of_procedures,
    unread_code_columns,
)
from icdbench.datasets.columns import POSITION, Columns
from icdbench.datasets.dates import times
from icdbench.datasets.file_names import Files
from icdbench.datasets.identifiers import check_note_ids, numbered
from icdbench.datasets.join import join_codes, join_keys
from icdbench.datasets.procedure_codes import with_procedures
from icdbench.datasets.reading import counted, listed
from icdbench.datasets.repeated_rows import continued_rows, repeated_rows
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import (
    NO_ID,
    Selection,
    Source,
    funnel_step,
    in_category,
    no_codes,
    ranks,
    stream_notes,
)
from icdbench.datasets.spreadsheet_limits import refuse_cut_notes, refuse_cut_table
from icdbench.datasets.table_columns import KEYS, unnamed_column, unused_headers
from icdbench.datasets.table_files import parts_of
from icdbench.datasets.tables import Sheet, read_sheet
from icdbench.errors import InputError


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    """Read a plain table.

    Parameters
    ----------
    files
        Its files, by role.
    data, cohort
        How to read it, and what to keep.
    labelled
        Whether the notes are to learn from, and so need patients and codes.
    """
    keep_procedures = labelled and cohort.codes != "diagnoses" and data.code_system != "none"
    diagnoses = None
    if labelled and "diagnoses" in files:
        diagnoses = _read_diagnoses(files, data, keep_procedures)
    columns = _columns(data, cohort, labelled, diagnoses is not None)
    if keep_procedures and diagnoses is None:
        columns = table_columns.with_procedure_columns(columns)
    selections = [_in_category(cohort.category)] if cohort.category else []
    sheet, text, funnel = stream_notes(
        parts_of("notes", files), columns, data.encoding, "patient_id", selections
    )
    if not funnel[0]["notes"]:
        raise InputError(f"{sheet.path.name} has a header but no rows.")
    if "category" not in sheet:
        del funnel[1:]
    sheets = [sheet] if diagnoses is None else [sheet, diagnoses]
    needed = [name for name in columns.spellings if name != "codes"]
    if labelled:
        needed.append("icd_version")
    table_columns.check_named(data, needed, sheets)
    table_columns.check_text_is_whole(sheet, data)
    refuse_cut_notes(sheet, text)
    refuse_cut_table(sheet)

    found = read_table_codes(sheets[-1], data, keep_procedures) if labelled else None
    code_columns = found.columns if found else possible_code_columns(sheet, data)
    notes = _notes(sheet, text, code_columns if diagnoses is None else [], data, cohort, labelled)
    is_first = (notes["first_row"] == np.arange(len(notes))).to_numpy()
    if diagnoses is None:
        _refuse_unnamed_ids(sheet, notes[is_first], data, cohort.unit)

    reading = f"Read {_rows_of(sheet, funnel[0]['notes'])}"
    codes, counts = (found.codes, dict(found.counts)) if found else (no_codes(), {})
    from_columns = listed([sheets[-1].headers[name] for name in code_columns])
    if diagnoses is not None:
        keys = join_keys(diagnoses, sheet, notes, data, cohort.unit)
        codes, unjoined = join_codes(codes, diagnoses, sheet, notes, keys, data.ids == "exact")
        counts |= unjoined
        reading += f" and {_rows_of(diagnoses, len(diagnoses))}, with codes from {from_columns}"
        reading += f", joined on {listed([sheet.headers[key] for key in keys])}"
        if "procedures" in files:
            procedures, unjoined = _joined_procedures(files, data, cohort.unit, sheet, notes, codes)
            codes = with_procedures(codes, procedures)
            counts["procedures_without_notes"] = unjoined["codes_without_notes"]
    elif labelled:
        codes["encounter"] = notes["encounter"].to_numpy()[codes.pop("row")]
        reading += f", with codes from {from_columns}"
    codes = codes[codes["encounter"] >= 0]

    encounters = _encounters(sheet, notes)
    if not is_first.all():
        text = texts.move(text, np.flatnonzero(is_first)).chunks
        notes = notes[is_first].reset_index(drop=True)
        funnel.append(
            funnel_step("repeated", "One row per note", len(notes), funnel[-1]["patients"])
        )
        reading += f", and merged {counted(int((~is_first).sum()), 'row')} into an earlier note"
    if not labelled:
        counts["empty_notes_kept"] = _count_empty(sheet, text)
    if "time" in sheet:
        counts["notes_without_time"] = int(notes["time"].isna().sum())
    reading += "." + _unread(sheets, data, code_columns, labelled) + _unfiltered(sheet, cohort)
    has_encounters = bool((notes["encounter_id"] != "").any())
    notes = notes.drop(columns=["time", "encounter_id", "first_row"])
    return Source(text, notes, encounters, codes, funnel, counts, has_encounters, reading)


def _in_category(category: str) -> Selection:
    """Like `in_category`, but a row that only gives a further code has none, and must stay."""
    selection = in_category(category)

    def keeps(batch: pa.Table) -> pa.ChunkedArray:
        if "category" not in batch.column_names:
            return selection.keeps(batch)
        is_bare = pc.and_(pc.equal(batch["category"], ""), pc.equal(batch["text"], ""))
        return pc.or_(selection.keeps(batch), is_bare)

    return selection._replace(keeps=keeps)


def _count_empty(sheet: Sheet, text: list[pa.Array]) -> int:
    """The empty notes among those to be scored, which keep their rows."""
    empty = int((~texts.has_words(text, 1)).sum())
    if empty > 1 and empty == sum(map(len, text)):
        raise InputError(
            f"Every note in the column '{sheet.headers['text']}' of {sheet.path.name} is empty. "
            "Name the column that holds the text with --set data.columns.text=HEADER."
        )
    return empty


def _joined_procedures(
    files: Files,
    data: DataSettings,
    unit: str,
    sheet: Sheet,
    notes: pd.DataFrame,
    diagnoses: pd.DataFrame,
) -> tuple[pd.DataFrame, dict[str, int]]:
    """A folder's table of procedures, joined to the notes as its diagnoses are."""
    columns = table_columns.of_procedures(data)
    table = read_sheet(parts_of("procedures", files), columns, data.encoding)
    refuse_cut_table(table)
    codes = read_table_of_procedures(table, data, diagnoses).codes
    keys = join_keys(table, sheet, notes, data, unit)
    return join_codes(codes, table, sheet, notes, keys, data.ids == "exact")


def _read_diagnoses(files: Files, data: DataSettings, keep_procedures: bool) -> Sheet:
    columns = table_columns.of_diagnoses(data)
    if keep_procedures:
        columns = table_columns.with_procedure_columns(columns)
    diagnoses = read_sheet(parts_of("diagnoses", files), columns, data.encoding)
    if not len(diagnoses):
        raise InputError(f"{diagnoses.path.name} has a header but no rows.")
    refuse_cut_table(diagnoses)
    return diagnoses


def _columns(
    data: DataSettings, cohort: CohortSettings, labelled: bool, has_diagnoses: bool
) -> Columns:
    if not labelled:
        return table_columns.of_unlabelled_notes(data, cohort)
    return table_columns.of_notes(data) if has_diagnoses else table_columns.of_coded_notes(data)


def _notes(
    sheet: Sheet,
    text: list[pa.Array],
    code_columns: Sequence[str],
    data: DataSettings,
    cohort: CohortSettings,
    labelled: bool,
) -> pd.DataFrame:
    """Each row's ids, encounter and order, and the first row of its note."""
    rows = pd.DataFrame({name: cells.ids(sheet, name) for name in KEYS})
    rows["time"] = times(sheet, "time", data.date_order)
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
            "time": rows["time"],
            "order": ranks(rows["time"]),
            "split": split,
            "error": False,
            "first_row": first_row,
        }
    )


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


def _refuse_unnamed_ids(sheet: Sheet, notes: pd.DataFrame, data: DataSettings, unit: str) -> None:
    """Refuse to make documents without a column that seems to be the id which they go by."""
    needs_patient = unit == "patient" or (unit == "encounter" and "encounter_id" in sheet)
    if needs_patient and "patient_id" not in sheet and data.header("patient_id"):
        for header in unused_headers(sheet):
            if headers.is_like_patient_id(header):
                harm = "the scores could not be given by patient"
                raise unnamed_column(sheet, header, "patient_id", harm)

    if unit != "encounter" or "encounter_id" in sheet or not data.header("encounter_id"):
        return
    patient = cells.ids(sheet, "patient_id")[notes.index]
    for name in sheet.candidates:
        if headers.is_like_encounter_id(sheet.headers[name]):
            visit = sheet[name][notes.index]
            is_id = visit.str.contains(r"\d").to_numpy()
            if pd.Series(numbered(patient, visit)[is_id]).duplicated().any():
                harm = "the notes of one encounter would be taken as separate encounters"
                raise unnamed_column(sheet, sheet.headers[name], "encounter_id", harm)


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


def _rows_of(sheet: Sheet, count: int) -> str:
    parts = [part.replace(", sheet", " sheet") for part in sheet.parts().cat.categories]
    return f"{counted(count, 'row')} of {listed(parts or [sheet.path.name])}"


def _unread(
    sheets: list[Sheet], data: DataSettings, code_columns: list[str], labelled: bool
) -> str:
    """A sentence on the worksheets, and the columns that seem to hold codes, that were not read."""
    unread: list[str] = []
    for sheet in sheets:
        unread += sheet.unread
        if labelled:
            read = code_columns if sheet is sheets[-1] else []
            for header in unread_code_columns(sheet, data, read):
                unread.append(f"column {header} of {sheet.path.name}")
    return f" Did not read {listed(unread)}." if unread else ""


def _unfiltered(sheet: Sheet, cohort: CohortSettings) -> str:
    asked = {"category": cohort.category, "age": cohort.min_age}
    skipped = [name for name in asked if asked[name] and name not in sheet]
    return f" Did not filter by {listed(skipped)}, for want of the column." if skipped else ""
