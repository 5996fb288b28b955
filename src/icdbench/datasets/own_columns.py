"""A column of the user's, such as the ward, read from any table and joined to documents."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from icdbench.datasets import cells
from icdbench.datasets.columns import Columns, header_key
from icdbench.datasets.identifiers import JOINT, loosely
from icdbench.datasets.layouts import Layout
from icdbench.datasets.settings import DataSettings
from icdbench.datasets.table_files import parts_of
from icdbench.datasets.tables import Sheet, read_batches, read_sheet
from icdbench.errors import InputError, unknown

SEVERAL = "Several values"  # of a document whose rows disagree
MOST_GROUPS = 20

_VALUE = "value"
_MIMIC_IDS = {"patient_id": "subject_id", "encounter_id": "hadm_id", "note_id": "note_id"}
# In the order in which they are searched.
_TABLES = ("notes", "admissions", "patients", "diagnoses", "discharge", "noteevents")
_ENCODING_OPTION = "--encoding "


class _WithAnyId(Columns):
    """The columns of a table whose header is known by any one of the ids."""

    def not_found(self, path: Path, rows: Iterable[Sequence[str]]) -> InputError:
        if not any(cell.strip() for row in rows for cell in row):
            return super().not_found(path, [])
        ids = ", ".join(dict.fromkeys(headers[0] for headers in self.spellings.values()))
        return InputError(f"{path.name} needs a column of ids, under one of these headers: {ids}.")


def headers_of(files: Sequence[Path], data: DataSettings) -> list[str]:
    """The headers of the table in `files`, which needs a column of ids."""
    columns = _columns(data)
    next(read_batches(files, columns, data.encoding, _ENCODING_OPTION), None)
    return columns.all_headers


def has_column(headers: Sequence[str], name: str) -> bool:
    """Whether `name` is among the `headers`, whatever its case and spacing."""
    return header_key(name) in map(header_key, headers)


def table_with(layout: Layout, name: str, data: DataSettings) -> list[Path]:
    """The files of the source's first table that has the column `name`."""
    seen: list[str] = []
    for files in filter(None, (parts_of(table, layout.files) for table in _TABLES)):
        headers = headers_of(files, data)
        if has_column(headers, name):
            return files
        seen += headers
    raise no_such_column(name, seen, "the data")


def no_such_column(name: str, headers: Sequence[str], where: str) -> InputError:
    """The error for a `name` that is neither built in nor among the `headers` of `where`."""
    built_in = ["frequency", "chapter", "length", "sex", "age", "ethnicity"]
    return unknown(f"grouping, or column of {where},", name, {*built_in, *headers})


def read_column(
    files: Sequence[Path], name: str, documents: pd.DataFrame, data: DataSettings, unit: str
) -> pd.Series:
    """Each document's value in the column `name` of a table.

    Parameters
    ----------
    files : sequence of Path
    name : str
    documents : pandas.DataFrame
        With ``document_id``, ``patient_id`` and ``encounter_id``. Each is joined by the finest id
        that it shares with the table.
    data : DataSettings
        Gives the encoding, and the headers of the ids.
    unit : str
        What one document is.

    Returns
    -------
    pandas.Series
        Empty where the cell is, `SEVERAL` where a document's rows differ, and missing for a
        document that has no row.
    """
    columns = _columns(data)
    # As a candidate, it may also be one of the ids.
    columns.is_candidate = lambda header: header_key(header) == header_key(name)
    sheet = read_sheet(files, columns, data.encoding, encoding_option=_ENCODING_OPTION)
    if not sheet.candidates:
        raise InputError(f"'{name}' is a column of ids. Group by a column that describes them.")
    if len(sheet.candidates) > 1:
        raise InputError(f"{files[0].name} has two columns named '{name}'. Rename one.")
    values = _values(sheet, sheet.candidates[0])

    found = pd.Series(None, documents.index, dtype="str")
    is_open = np.ones(len(documents), bool)
    for applies, ours, theirs in _keys(sheet, documents, unit):
        given = pd.DataFrame({"key": theirs, _VALUE: values}).drop_duplicates()
        # A row that only continues a note, with one more code, leaves its other cells empty.
        given = given[(given[_VALUE] != "") | ~given["key"].duplicated(keep=False)]
        given.loc[given["key"].duplicated(keep=False), _VALUE] = SEVERAL
        by_key = given.drop_duplicates("key").set_index("key")[_VALUE]
        found = found.mask(is_open & applies, ours.map(by_key))
        is_open &= ~applies
    if found.isna().all():
        ids = ", ".join(sheet.headers[id_] for id_ in sheet.headers if id_ not in sheet.candidates)
        raise InputError(
            f"No row of {files[0].name} belongs to a document of the run, going by {ids}. Give it "
            "the patient_id, encounter_id or document_id that private/documents.parquet has."
        )
    return found


def _columns(data: DataSettings) -> Columns:
    spellings: dict[str, tuple[str, ...]] = {"document_id": ("document_id",)}
    for name, in_mimic in _MIMIC_IDS.items():
        spellings[name] = data.header(name) or name, name, in_mimic
    ids = {header_key(header) for headers in spellings.values() for header in headers}
    stand_ins: dict[str, Callable[[str], bool]] = {"patient_id": lambda h: header_key(h) in ids}
    return _WithAnyId(spellings, ["patient_id"], stand_ins=stand_ins)


def _values(sheet: Sheet, name: str) -> pd.Series:
    """The cells, with one spelling for those that differ in case, spacing or decimal mark."""
    written = cells.substitute(sheet[name].str.normalize("NFKC"), r"[\s\p{Cc}]+", " ").str.strip()
    # "None" is an answer, as for insurance, more often than it is a gap.
    written = written.mask(written.str.lower().isin(cells.UNKNOWN - {"none", "u"}), "")
    is_date = written.str.fullmatch(r"\d+\.\d\d?\.\d+")
    is_number = written.str.fullmatch(r"[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d\d?)?") & ~is_date
    is_text = ~is_number & (written != "")
    if not is_text.any():
        return _numbers(sheet, name, written)
    if written[is_number].nunique() > MOST_GROUPS and is_text.sum() < is_number.sum() / 10:
        problem = "the column holds numbers, and this is none. Correct it, or leave it empty."
        sheet.refuse(is_text, name, problem)
    spellings = written.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = {text.casefold(): text for text in reversed(spellings.index)}
    return written.map({text: usual[text.casefold()] for text in spellings.index})


def _numbers(sheet: Sheet, name: str, written: pd.Series) -> pd.Series:
    """Plain decimals. Whole numbers stay as they are, since they may be codes such as 007."""
    with_comma = written.str.contains(",")
    could_be_thousands = written.str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
    has_two_marks = written.str.count(r"[.,]") > 1
    if has_two_marks.any() or (with_comma.any() and could_be_thousands[with_comma].all()):
        problem = "this number may have a thousands separator. Save the column without one."
        sheet.refuse(has_two_marks | with_comma, name, problem)
    plain = {text: text for text in written.unique()}
    for text in written[written.str.contains("[.,eE]")].unique():
        plain[text] = np.format_float_positional(float(text.replace(",", ".")), trim="-")
    return written.map(plain)


def _keys(
    sheet: Sheet, documents: pd.DataFrame, unit: str
) -> Iterator[tuple[np.ndarray, pd.Series, pd.Series]]:
    """From the finest id to the coarsest: the documents that have it, their keys, and the rows'."""

    def keyed(ours: pd.Series, theirs: pd.Series) -> tuple[pd.Series, pd.Series]:
        """Ids are compared loosely, unless that would make two of the run's the same."""
        if loosely(ours).nunique() < ours.nunique():
            return ours, theirs
        return loosely(ours), loosely(theirs)

    def within_patient(ours: pd.Series, theirs: pd.Series) -> tuple[pd.Series, pd.Series]:
        ours, theirs = keyed(ours, theirs)
        if "patient_id" not in sheet:
            return ours, theirs
        our_patients, their_patients = keyed(patient, cells.ids(sheet, "patient_id"))
        return our_patients + JOINT + ours, their_patients + JOINT + theirs

    patient, encounter = documents["patient_id"], documents["encounter_id"]
    name, everyone = documents["document_id"], np.ones(len(documents), bool)
    if "document_id" in sheet:
        yield everyone, *keyed(name, cells.ids(sheet, "document_id"))

    # A note with no encounter is its own, and is named as the note is.
    is_note = everyone if unit == "note" else (encounter == "").to_numpy() & (unit != "patient")
    notes = pd.Series([n.removeprefix(f"{p}/") for n, p in zip(name, patient, strict=True)])
    notes = notes.astype("str").set_axis(documents.index)
    if "note_id" in sheet:
        yield is_note, *within_patient(notes, cells.ids(sheet, "note_id"))
    elif "patient_id" in sheet and is_note.any():
        # Notes with no ids are named by their places in the source. Is this that very table?
        places = pd.Series(np.arange(1, len(sheet) + 1)).astype("str")
        ours, theirs = within_patient(notes, places)
        if ours[is_note].isin(theirs).all():
            yield is_note, ours, theirs

    if "encounter_id" in sheet:
        if (
            "patient_id" not in sheet
            and patient.groupby(encounter).nunique().drop("", errors="ignore").gt(1).any()
        ):
            raise InputError(
                f"Several patients of the run have the same encounter_id, so {sheet.path.name} "
                "needs a patient_id as well."
            )
        visits = within_patient(encounter, cells.ids(sheet, "encounter_id"))
        yield (encounter != "").to_numpy(), *visits
    if "patient_id" in sheet:
        yield everyone, *keyed(patient, cells.ids(sheet, "patient_id"))
