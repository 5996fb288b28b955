"""Tables under the user's own file names, told apart by their headers."""

from pathlib import Path

from icdbench.datasets import headers, table_columns
from icdbench.datasets.columns import header_key
from icdbench.datasets.file_names import Files
from icdbench.datasets.known_headers import with_known_headers
from icdbench.datasets.peeking import header_of
from icdbench.datasets.settings import DataSettings
from icdbench.datasets.table_files import parts_of, tables_in
from icdbench.errors import InputError

UNNAMED = "unnamed"  # the role of a table until the settings show what it holds


def with_roles(files: Files, data: DataSettings) -> Files:
    """The `files`, where of two unnamed ones the one that has `data`'s text column is the notes."""
    unnamed = parts_of(UNNAMED, files)
    if not unnamed:
        return files
    with_text = [path for path in unnamed if _has_text(path, data)]
    if not with_text:
        raise InputError(
            f"Neither {unnamed[0].name} nor {unnamed[1].name} has a column "
            f"'{data.header('text')}'. Name yours with --set data.columns.text=HEADER. "
            f"If they are not {data.encoding} text, say so, as in --set data.encoding=utf-16."
        )
    if len(with_text) > 1:
        raise InputError(
            f"Both {unnamed[0].name} and {unnamed[1].name} have a column of notes. Give one of "
            "them; or rename them notes_1 and notes_2 if they are parts of a table, or notes and "
            "diagnoses if the second has the codes."
        )
    unnamed.remove(with_text[0])
    if _has_codes(with_text[0], data) and not _has_codes(unnamed[0], data):
        return {"notes": with_text[0]}
    return {"notes": with_text[0], "diagnoses": unnamed[0]}


def find_diagnoses(files: Files, data: DataSettings, folder: Path | None) -> Files:
    """The table of codes that goes with notes that have none.

    Parameters
    ----------
    files
        Those of a plain table.
    data
        May name it.
    folder
        The folder that the user gave, if any. Its one table with codes is taken.
    """
    if "diagnoses" in files:
        return {}
    notes = files["notes"]
    if data.codes_file:
        named = [path for path in tables_in(notes.parent) if path.name == data.codes_file]
        if not named and not data.inherited:
            raise InputError(
                f"There is no table {data.codes_file} beside {notes.name}. Give its name with "
                "--set data.codes_file=NAME, and leave NAME empty if the notes have the codes."
            )
        return {"diagnoses": named[0]} if named else {}
    others = [path for path in tables_in(folder) if path not in files.values()] if folder else []
    if not others or _has_codes(notes, data):
        return {}
    coded = [path for path in others if _has_codes(path, data) and not _has_text(path, data)]
    if len(coded) > 1:
        raise InputError(
            f"Both {coded[0].name} and {coded[1].name} may hold the codes of {notes.name}. "
            f"Choose one, as in --set 'data.codes_file={coded[0].name}'."
        )
    return {"diagnoses": coded[0]} if coded else {}


def _has_text(path: Path, data: DataSettings) -> bool:
    known = with_known_headers(data, path)
    spellings = {header_key(known.header("text")), "text"}
    return not spellings.isdisjoint(map(header_key, header_of(path, data.encoding, spellings)))


def _has_codes(path: Path, data: DataSettings) -> bool:
    named = [*data.code_headers, *data.headers("patient_id")]
    header = header_of(path, data.encoding, named)
    may_hold_codes = table_columns.of_coded_notes(data).stand_ins["codes"]
    return any(may_hold_codes(cell) and not headers.is_of_procedures(cell) for cell in header)
