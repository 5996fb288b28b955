"""From an export's notes and codes, put in the plain table's terms, to a `Source`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from icdbench.datasets import cells, texts
from icdbench.datasets.columns import PART, ROW, with_part
from icdbench.datasets.dates import times
from icdbench.datasets.diagnoses import read_codes
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.join import join_codes
from icdbench.datasets.note_rows import Account, NoteTable, as_source, identify_notes
from icdbench.datasets.reading import counted, listed
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.datasets.source import Source, funnel_step, no_codes, positions
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

PROCEDURE = r"(?i)pcs|proc|cpt"  # in the name of a code system


class Filter(NamedTuple):
    """A step of the funnel: the notes that it `keeps`, and the `fix` if that is none."""

    step: str
    description: str
    keeps: ArrayLike
    fix: str


def select_notes(table: NoteTable, filters: Sequence[Filter], category: str) -> NoteTable:
    """The notes of a `table` that pass the `filters` and, if it has any, are of the `category`."""
    sheet, text, funnel = table
    if category and "category" in sheet:
        is_wanted = sheet["category"].str.lower() == category.strip().lower()
        fix = "Check cohort.category and the data set's name."
        filters = [*filters, Filter("category", f"Category '{category}'", is_wanted, fix)]
    patient, kept = cells.ids(sheet, "patient_id"), np.ones(len(sheet), dtype=bool)
    for step, description, keeps, fix in filters:
        before = int(kept.sum())
        kept = kept & np.asarray(keeps)
        if not kept.any():
            raise InputError(f'The step "{description}" leaves none of {before:,} notes. {fix}')
        if kept.sum() < before:
            patients = patient[kept & (patient != "")].nunique()
            funnel = [*funnel, funnel_step(step, description, int(kept.sum()), patients)]
    if kept.all():
        return table
    return NoteTable(sheet.only(kept), texts.move(text, np.flatnonzero(kept)).chunks, funnel)


def first_step(sheet: Sheet) -> list[dict]:
    """The funnel of a `sheet` that has a row for each note."""
    patient = cells.ids(sheet, "patient_id")
    count = patient[patient != ""].nunique() if "patient_id" in sheet else len(sheet)
    return [funnel_step("all", "All notes", len(sheet), count)]


def looked_up(keys: pd.Series, among: pd.Series, values: pd.Series) -> pd.Series:
    """For each of `keys`, the one of `values` at its first place `among`; empty if it has none."""
    found = values.array.take(positions(keys, among), allow_fill=True, fill_value="")
    return pd.Series(found, dtype="str")


def first_given(*columns: pd.Series) -> pd.Series:
    """Row by row, the first of the `columns` that is not empty."""
    found = cells.without_missing(columns[0])
    for column in columns[1:]:
        found = found.mask(found == "", cells.without_missing(column))
    return found


def with_people(sheet: Sheet, people: pd.DataFrame, date_order: str) -> Sheet:
    """A `sheet` of notes with the age and sex of `people`, who have an id, a birth and a sex.

    A birth is written like 1950-01-31, or is empty. The notes' times are in `date_order`.
    """
    patient = cells.ids(sheet, "patient_id")
    birth = looked_up(patient, people["id"], people["birth"])
    born = pd.to_datetime(birth, format="%Y-%m-%d", errors="coerce").dt
    written = times(sheet, "time", date_order).dt
    is_before_birthday = written.month * 100 + written.day < born.month * 100 + born.day
    age = written.year - born.year - is_before_birthday
    years = age.where(age.between(0, 999)).astype("Int64").astype("string").fillna("")
    return sheet.assign(age=years, sex=looked_up(patient, people["id"], people["sex"]))


def code_rows(sheet: Sheet, code: pd.Series, system: pd.Series | str) -> pa.Table:
    """The rows of a `sheet` that have a `code`, with its `system` as ``icd_version`` names it."""
    table = sheet.assign(
        patient_id=sheet["patient_id"],
        encounter_id=sheet["encounter_id"],
        codes=code,
        icd_version=pd.Series(system, code.index, dtype="str"),
    ).table
    if PART not in table.column_names:
        table = with_part(table, sheet.path.name)
    table = table.select(["patient_id", "encounter_id", "codes", "icd_version", ROW, PART])
    return table.filter((code != "").to_numpy())


class CodeRows(NamedTuple):
    """Results of `code_rows`, the ids to join them on, and the `fix` if none has a code."""

    tables: list[pa.Table]
    keys: list[str]
    fix: str


def export_source(
    table: NoteTable,
    rows: CodeRows | None,
    data: DataSettings,
    cohort: CohortSettings,
    account: Account,
) -> Source:
    """The source of an export whose ids are a database's keys, and so are taken as they are.

    Parameters
    ----------
    table
        The notes.
    rows
        The codes; None for notes that are only to be scored.
    data, cohort
        As a reader gets them.
    account
        What the reader has to tell.
    """
    data = data.model_copy(update={"ids": "exact", "columns": {}})
    notes = identify_notes(table.sheet, table.text, [], data, cohort, rows is not None)
    if rows is None:
        return as_source(table, notes, no_codes(), cohort, False, account)

    keep_procedures = cohort.codes != "diagnoses" and data.code_system != "none"
    sheet = _as_sheet(rows, keep_procedures)
    codes, counts = read_codes(sheet, "codes", data.code_system, keep_procedures=keep_procedures)
    keys = _keys(rows, notes, cohort.unit)
    codes, unjoined = join_codes(codes, sheet, table.sheet, notes, keys, exact=True)
    parts = listed(sheet.parts().unique().tolist())
    joined_on = listed([key.removesuffix("_id") for key in keys])
    reading = (
        f"{account.reading} and {counted(len(sheet), 'code')} of {parts}, joined by {joined_on}"
    )
    account = Account(account.counts | counts | unjoined, reading, account.remarks)
    return as_source(table, notes, codes, cohort, True, account)


def _as_sheet(rows: CodeRows, keep_procedures: bool) -> Sheet:
    table = (
        pa.concat_tables(rows.tables)
        if rows.tables
        else pa.table({"icd_version": pa.array([], TEXT)})
    )
    if not keep_procedures:
        table = table.filter(
            ~table["icd_version"].to_pandas().str.contains(PROCEDURE).to_numpy(bool)
        )
    if not len(table):
        raise InputError(f"The export has no ICD diagnoses. {rows.fix}")
    headers = {name: name for name in ("patient_id", "encounter_id", "icd_version")}
    return Sheet(Path(table[PART][0].as_py()), headers | {"codes": "code"}, table)


def _keys(rows: CodeRows, notes: pd.DataFrame, unit: str) -> list[str]:
    if (notes["encounter_id"] != "").any():
        return rows.keys
    if unit != "patient":
        raise InputError(
            "No note of the export names its encounter, so the codes cannot be joined to the "
            "notes. Export that link too; or, to take each patient's notes and codes together, "
            "use --set cohort.unit=patient."
        )
    return ["patient_id"]
