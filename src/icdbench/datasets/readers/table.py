"""A plain table of notes and codes, or a folder with notes.* and diagnoses.*."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets import cells, headers, table_columns
from icdbench.datasets.code_columns import (
    possible_code_columns,
    read_table_codes,
    read_table_of_procedures,
    unread_code_columns,
)
from icdbench.datasets.columns import Columns
from icdbench.datasets.file_names import Files
from icdbench.datasets.identifiers import numbered
from icdbench.datasets.join import join_codes, join_keys
from icdbench.datasets.known_headers import with_known_headers
from icdbench.datasets.note_lines import join_lines
from icdbench.datasets.note_rows import Account, as_source, identify_notes, read_note_table, rows_of
from icdbench.datasets.own_names import with_roles
from icdbench.datasets.procedure_codes import with_procedures
from icdbench.datasets.reading import did_not_read, listed
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import (
    Selection,
    Source,
    in_category,
    no_codes,
)
from icdbench.datasets.spreadsheet_limits import refuse_cut_table
from icdbench.datasets.table_columns import unnamed_column, unused_headers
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
    files = with_roles(files, data)
    data = with_known_headers(data, files["notes"])
    keep_procedures = labelled and cohort.codes != "diagnoses" and data.code_system != "none"
    diagnoses = None
    if labelled and "diagnoses" in files:
        diagnoses = _read_diagnoses(files, data, keep_procedures)
    columns = _columns(data, cohort, labelled, diagnoses is not None)
    if keep_procedures and diagnoses is None:
        columns = table_columns.with_procedure_columns(columns)
    selections = [_in_category(cohort.category)] if cohort.category else []
    rows = read_note_table(parts_of("notes", files), columns, data.encoding, selections)
    sheets = [rows.sheet] if diagnoses is None else [rows.sheet, diagnoses]
    needed = [name for name in columns.spellings if name != "codes"]
    if labelled:
        needed.append("icd_version")
    table_columns.check_named(data, needed, sheets)
    table_columns.check_text_is_whole(rows.sheet, data)
    lines = join_lines(rows, data)
    sheet, text, funnel = lines.table

    found = read_table_codes(sheets[-1], data, keep_procedures) if labelled else None
    code_columns = found.columns if found else possible_code_columns(sheet, data)
    notes = identify_notes(
        sheet, text, code_columns if diagnoses is None else [], data, cohort, labelled
    )
    is_first = (notes["first_row"] == np.arange(len(notes))).to_numpy()
    if diagnoses is None:
        _refuse_unnamed_ids(sheet, notes[is_first], data, cohort.unit)

    reading = f"Read {rows_of(sheet, funnel[0]['notes'])}"
    codes, counts = (found.codes, dict(found.counts)) if found else (no_codes(), {})
    from_columns = listed([sheets[-1].headers[name] for name in code_columns])
    if diagnoses is not None:
        keys = join_keys(diagnoses, sheet, notes, data, cohort.unit)
        codes, unjoined = join_codes(codes, diagnoses, sheet, notes, keys, data.ids == "exact")
        counts |= unjoined
        reading += f" and {rows_of(diagnoses, len(diagnoses))}, with codes from {from_columns}"
        reading += f", joined on {listed([sheet.headers[key] for key in keys])}"
        if "procedures" in files:
            procedures, unjoined = _joined_procedures(files, data, cohort.unit, sheet, notes, codes)
            codes = with_procedures(codes, procedures)
            counts["procedures_without_notes"] = unjoined["codes_without_notes"]
    elif labelled:
        codes["encounter"] = notes["encounter"].to_numpy()[lines.note_of_row[codes.pop("row")]]
        reading += f", with codes from {from_columns}"
    remarks = lines.remark + _unread(sheets, data, code_columns, labelled)
    account = Account(counts | lines.counts, reading, remarks)
    return as_source(lines.table, notes, codes, cohort, labelled, account)


def _in_category(category: str) -> Selection:
    """Like `in_category`, but a row that only gives a further code has none, and must stay."""
    selection = in_category(category)

    def keeps(batch: pa.Table) -> pa.ChunkedArray:
        if "category" not in batch.column_names:
            return selection.keeps(batch)
        is_bare = pc.and_(pc.equal(batch["category"], ""), pc.equal(batch["text"], ""))
        return pc.or_(selection.keeps(batch), is_bare)

    return selection._replace(keeps=keeps)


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
    return did_not_read(unread)
