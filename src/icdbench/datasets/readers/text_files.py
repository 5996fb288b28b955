"""A folder with a .txt file for each note, and a table that lists their codes."""

from dataclasses import replace
from os.path import commonpath
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from icdbench.datasets import cells, headers, table_columns, zips
from icdbench.datasets.code_columns import read_table_codes
from icdbench.datasets.columns import POSITION, ROW
from icdbench.datasets.exports.assembly import Filter, first_step, select_notes
from icdbench.datasets.exports.text_folder import note_files
from icdbench.datasets.file_names import Files
from icdbench.datasets.formats.common import BATCH_ROWS, TEXT
from icdbench.datasets.identifiers import loosely
from icdbench.datasets.note_rows import Account, NoteTable, as_source, identify_notes, rows_of
from icdbench.datasets.reading import counted, did_not_read, listed
from icdbench.datasets.settings import MAX_NOTE_BYTES, CohortSettings, DataSettings
from icdbench.datasets.source import Source, no_codes, positions
from icdbench.datasets.tables import Sheet, read_sheet
from icdbench.errors import InputError


def read(files: Files, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Source:
    """Read text files. `files`, `data`, `cohort` and `labelled` are as for a plain table."""
    folder = files["texts"]
    if labelled and "diagnoses" not in files:
        raise InputError(
            f"{folder} holds .txt notes, and no list of their codes. Put a codes.csv there, with "
            "the columns file, patient_id and codes; or give the folder that holds both."
        )
    paths = note_files(folder)
    names = _names(paths)
    bare = pa.table({ROW: np.zeros(len(paths), dtype=int)})
    sheet, counts = Sheet(folder, {}, bare), {}
    reading, remarks = f"Read {counted(len(paths), '.txt file')}", ""
    codes, is_listed = no_codes(), np.ones(len(paths), dtype=bool)
    if "diagnoses" in files:
        rows = _read_list(files["diagnoses"], data, cohort, labelled)
        file_of_row, key = _files_of_rows(rows, names)
        sheet, is_listed = _describing_rows(rows, file_of_row, len(paths))
        reading += f" and {rows_of(rows, len(rows))}, joined on {rows.headers[key]}"
        remarks = did_not_read(rows.unread)
        counts["listed_rows_with_no_file"] = int((file_of_row < 0).sum())
    if labelled:
        keep_procedures = cohort.codes != "diagnoses" and data.code_system != "none"
        found = read_table_codes(rows, data, keep_procedures)
        codes, counts = found.codes, counts | found.counts
        reading += f", with codes from {listed([rows.headers[name] for name in found.columns])}"

    sheet = replace(sheet, settable=False)
    sheet = sheet.assign(note_id=names).with_positions()
    if labelled and "patient_id" not in sheet:
        unit = "encounter" if "encounter_id" in sheet else "file"
        remarks += f" With no patient_id, took each {unit} for a patient of its own."
        visit = cells.ids(sheet, "encounter_id")
        sheet = sheet.assign(patient_id=visit.mask(visit == "", names))
        is_listed[:] = True
    in_list = Filter("in_list", "In the list of codes", is_listed | (not labelled), "")
    table = NoteTable(sheet, _read_texts(paths, data.encoding), first_step(sheet))
    table = select_notes(table, [in_list], cohort.category)

    if not labelled and not is_listed.all():  # the gaps in the ids have a known cause
        data = data.model_copy(update={"ids": "exact"})
    notes = identify_notes(table.sheet, table.text, [], data, cohort, labelled)
    if labelled:
        encounter_of_file = np.full(len(paths) + 1, -1)
        encounter_of_file[table.sheet.table[POSITION].to_numpy()] = notes["encounter"]
        codes["encounter"] = encounter_of_file[file_of_row[codes.pop("row")]]
    return as_source(table, notes, codes, cohort, labelled, Account(counts, reading, remarks))


def _names(paths: list[Path]) -> pd.Series:
    """Each note's id: its file's name or, if names recur, its path from the folder of them all."""
    names = pd.Series([path.stem for path in paths], dtype="str")
    if names.is_unique:
        return names
    root = commonpath(paths)
    return pd.Series([path.relative_to(root).as_posix()[:-4] for path in paths], dtype="str")


def _read_list(path: Path, data: DataSettings, cohort: CohortSettings, labelled: bool) -> Sheet:
    columns = table_columns.of_file_list(data, cohort, labelled)
    if labelled and cohort.codes != "diagnoses":
        columns = table_columns.with_procedure_columns(columns)
    rows = read_sheet(path, columns, data.encoding)
    if labelled:
        table_columns.check_named(data, list(columns.spellings), [rows])
    if labelled and "patient_id" not in rows and data.header("patient_id"):
        for header in filter(headers.is_like_patient_id, table_columns.unused_headers(rows)):
            harm = "one patient's notes could be on both sides of a split"
            raise table_columns.unnamed_column(rows, header, "patient_id", harm)
    return rows


def _files_of_rows(rows: Sheet, names: pd.Series) -> tuple[NDArray, str]:
    """The file that each row names, or -1; and the column that names it."""
    loose = loosely(names)
    loose = loose.mask(loose.duplicated(keep=False), "")
    for key in ("note_id", "encounter_id", "patient_id"):
        written = cells.substitute(cells.ids(rows, key).str.replace("\\", "/"), r"(?i)\.txt$", "")
        found = np.full(len(rows), -1)
        while (written != "").any():  # a path may begin with any folders
            found = np.where(found < 0, positions(written, names), found)
            found = np.where(found < 0, positions(loosely(written), loose), found)
            written = cells.substitute(written.where(found < 0, ""), r"^[^/]*/?", "")
        if (found >= 0).any():
            return found, key
    raise InputError(
        f"No row of {rows.path.name} names one of the {len(names):,} .txt files. Name the column "
        "that holds the files' names with --set data.columns.note_id=HEADER."
    )


def _describing_rows(rows: Sheet, file_of_row: NDArray, files: int) -> tuple[Sheet, NDArray]:
    """The first row that names each file, and whether there is one."""
    named, first = np.unique(file_of_row, return_index=True)
    row_of_file = np.full(files + 1, -1)
    row_of_file[named] = first
    for name in ("patient_id", "encounter_id"):
        ids = cells.ids(rows, name)
        differs = (ids != "") & (ids.array != ids.array[row_of_file[file_of_row]])
        problem = "an earlier row for the same file has another id here. Give each file one."
        rows.refuse(differs & (file_of_row >= 0), name, problem)
    return rows.take(row_of_file[:-1]), row_of_file[:-1] >= 0


def _read_texts(paths: list[Path], encoding: str) -> list[pa.Array]:
    chunks, notes = [], []
    # Errors give a file's number, since its name may be a patient's.
    for number, content in enumerate(zips.read_starts(paths, MAX_NOTE_BYTES + 1), start=1):
        which = f"The .txt file that is number {number:,} in order of name"
        if len(content) > MAX_NOTE_BYTES:
            raise InputError(f"{which} is over the limit of {MAX_NOTE_BYTES:,} bytes. Split it.")
        try:
            notes.append(content.decode(encoding).removeprefix("\ufeff"))
        except UnicodeError:
            raise InputError(
                f"{which} is not {encoding} text. Save the files as UTF-8, or name their "
                "encoding, as in --set data.encoding=cp1252 (or utf-16)."
            ) from None
        if len(notes) == BATCH_ROWS or number == len(paths):
            chunks.append(pa.array(notes, TEXT))
            notes = []
    return chunks
