"""Recognising a hospital's export, in a folder or a zip.

Every form counts as the layout ``table``. The roles of its files tell which reader it needs.
"""

from pathlib import Path

from icdbench.datasets import zips
from icdbench.datasets.columns import header_key
from icdbench.datasets.exports import fhir_files, text_folder
from icdbench.datasets.file_names import Files
from icdbench.datasets.headers import is_of_codes
from icdbench.datasets.own_names import UNNAMED
from icdbench.datasets.peeking import header_of
from icdbench.datasets.table_files import find_table, named_tables, tables_in

OMOP_TABLES = (
    "note",
    "condition_occurrence",
    "procedure_occurrence",
    "observation",
    "measurement",
    "concept",
    "person",
)
CLARITY_TABLES = (
    "hno_note_text",
    "hno_info",
    "pat_enc_dx",
    "hsp_acct_dx_list",
    "pat_enc_hsp",
    "edg_current_icd10",
    "clarity_edg",
    "diagnoses",
)
_READERS = {"note": "omop", "hno_info": "clarity", "fhir": "fhir", "texts": "text_files"}


def reader_of(files: Files) -> str:
    """The module of `icdbench.datasets.readers` for the `files` of the layout ``table``."""
    return next((reader for role, reader in _READERS.items() if role in files), "table")


def find_plain(path: Path) -> Files:
    """The table at `path`, or the notes.* and diagnoses.* in it; or FHIR under such a name."""
    return {} if zips.zip_of(path) == path else _find_table(path)  # a zip may be CodiEsp's


def find_export(path: Path) -> Files:
    """The files of any other export in the folder or zip at `path`; none if there is none."""
    if not zips.is_folder(path):
        return {}
    inside = zips.entries(path)
    if len(inside) == 1 and zips.is_folder(inside[0]):
        return find_export(inside[0])
    plain = _find_table(path)
    if plain:
        return plain

    omop = named_tables(path, OMOP_TABLES)
    if "note" in omop and any(role.partition(" ")[0] != "note" for role in omop):
        return omop
    clarity = named_tables(path, CLARITY_TABLES)
    if "hno_note_text" in clarity and "hno_info" in clarity:
        return clarity
    return fhir_files.find_fhir(path) or text_folder.find_text_files(path) or _own_names(path)


def _find_table(path: Path) -> Files:
    files = find_table(path)
    if files and fhir_files.first_type(files["notes"]):
        return fhir_files.find_fhir(path)
    if files and "diagnoses" not in files and zips.is_folder(path):
        omop = named_tables(path, OMOP_TABLES)
        if "condition_occurrence" in omop and "note" not in omop and _is_omops(files["notes"]):
            return omop | {role.replace("notes", "note"): file for role, file in files.items()}
    return files


def _is_omops(notes: Path) -> bool:
    header = header_of(notes, "utf-8")
    is_alike = {"personid", "notetext"} <= set(map(header_key, header))
    return is_alike and not any(map(is_of_codes, header))


def _own_names(folder: Path) -> Files:
    tables = [path for path in tables_in(folder) if not text_folder.is_about_the_data(path)]
    if len(tables) == 2:
        return {UNNAMED: tables[0], f"{UNNAMED} 2": tables[1]}
    return {"notes": tables[0]} if len(tables) == 1 else {}
