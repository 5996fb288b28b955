"""The files of MIMIC-III or MIMIC-IV, in a folder that may hold both, in several releases."""

import re
from collections.abc import Sequence
from contextlib import suppress
from os.path import commonpath
from pathlib import Path

from icdbench.datasets.catalogue import SOURCES
from icdbench.datasets.columns import Columns
from icdbench.datasets.file_names import Files, format_of, only
from icdbench.datasets.folder_search import files_below
from icdbench.datasets.tables import read_batches
from icdbench.errors import InputError

NOTES = {"mimic3": "noteevents", "mimic4": "discharge"}
# For each table, a column that one MIMIC has and the other lacks.
_TELLING_COLUMNS = {
    "admissions": {"mimic3": "row_id", "mimic4": "admit_provider_id"},
    "patients": {"mimic3": "dob", "mimic4": "anchor_age"},
    "diagnoses_icd": {"mimic3": "icd9_code", "mimic4": "icd_version"},
}
TABLES = tuple(_TELLING_COLUMNS)
FILE_NAMES = rf"({'|'.join([*NOTES.values(), *TABLES])})\.\w+(\.gz)?"
_RELEASE = re.compile(r"(?:mimic\D*[-_])?v?(\d\.\d+)", re.IGNORECASE)
_MODULES = ("hosp", "core", "note")
_MISSING_NOTES = {
    "mimic3": "NOTEEVENTS.csv.gz from the full MIMIC-III",
    "mimic4": "note/discharge.csv.gz from MIMIC-IV-Note, which is a separate download",
}


class IncompleteError(InputError):
    """A folder has some of a source's files, but not all that are needed."""


def find_mimic(layout: str, path: Path, below: Sequence[Path]) -> Files:
    """The notes and tables of one MIMIC, from its newest release; nothing if it has none here.

    Parameters
    ----------
    layout : {"mimic3", "mimic4"}
        Which MIMIC. The other's tables have the same names, and are never taken.
    path : Path
        What the user gave.
    below : sequence of Path
        The files below it, of which those matching `FILE_NAMES` count.
    """
    tables = {name: _tables_of(layout, name, below) for name in TABLES}
    candidates = _named(NOTES[layout], below)
    if layout == "mimic4" and not candidates:
        candidates = _notes_beside(path)
    if not candidates:
        if any(_owner(table, "diagnoses_icd") == layout for table in tables["diagnoses_icd"]):
            raise no_notes(path, [layout])
        return {}

    missing = [name for name in TABLES if not tables[name]]
    if missing:
        others = " The one there is the other MIMIC's." if _named(missing[0], below) else ""
        raise IncompleteError(
            f"{path} has {candidates[0].name} but no {missing[0]}.csv.gz to go with it.{others} "
            f"Give a folder that also holds {SOURCES[layout].name}'s {', '.join(missing)}."
        )

    notes = candidates[0] if len(candidates) == 1 else _choose(candidates, path)
    diagnoses = _choose(_closest(tables["diagnoses_icd"], notes), path)
    files = {"notes": notes}
    for name, found in tables.items():
        files[name] = _choose(_closest(found, diagnoses), path)  # so all are of one release
    return files


def find_procedures(files: Files) -> Files:
    """The table of procedures that is beside the diagnoses among `files`, if there is one."""
    folder = files["diagnoses_icd"].parent
    found = _named("procedures_icd", sorted(folder.iterdir()))
    return {"procedures_icd": _choose(found, folder)} if found else {}


def no_notes(path: Path, layouts: Sequence[str]) -> IncompleteError:
    """The error for a folder `path` that has only the tables of one of `layouts`."""
    missing = ", or ".join(_MISSING_NOTES[layout] for layout in layouts)
    return IncompleteError(
        f"{path} has MIMIC's tables but no notes to go with them. The open demos ship without "
        f"any: add {missing}. That needs PhysioNet credentials."
    )


def release_of(file: Path) -> str:
    """The release that a file's folder is named after, as in mimiciv/3.1/hosp; or nothing."""
    found = _RELEASE.fullmatch(_release_folder(file.absolute()).name)
    return found[1] if found else ""


def _release_folder(file: Path) -> Path:
    return file.parents[1] if file.parent.name.lower() in _MODULES else file.parent


def _named(stem: str, files: Sequence[Path]) -> list[Path]:
    return [file for file in files if format_of(file) and file.name.lower().startswith(f"{stem}.")]


def _tables_of(layout: str, name: str, below: Sequence[Path]) -> list[Path]:
    return [table for table in _named(name, below) if _owner(table, name) in (layout, None)]


def _owner(table: Path, name: str) -> str | None:
    """Which MIMIC a table is from, by its header or else its folder; None if neither says."""
    telling = _TELLING_COLUMNS[name]
    columns = Columns.named(
        ["subject_id" if name == "patients" else "hadm_id"], list(telling.values())
    )
    with suppress(InputError):  # the reader says what is wrong with it, should it be chosen
        next(read_batches(table, columns, "utf-8"), None)
    owners = [layout for layout, column in telling.items() if column in columns.headers]
    if len(owners) == 1:
        return owners[0]
    return "mimic4" if table.parent.name.lower() in _MODULES else None


def _notes_beside(path: Path) -> list[Path]:
    """wget puts MIMIC-IV's notes beside its tables' folder, so no folder holds just the two."""
    path = path.resolve()
    tables = path if path.name == "mimiciv" else path.parent
    module = tables.parent / "mimic-iv-note"
    if not tables.match("physionet.org/files/mimiciv") or not module.is_dir():
        return []
    notes = _named(NOTES["mimic4"], sorted(files_below(module, re.compile(FILE_NAMES))))
    return [_choose(notes, module)] if notes else []


def _closest(files: list[Path], anchor: Path) -> list[Path]:
    """Those that share the longest path with `anchor`."""
    shared = {file: len(commonpath([file.absolute(), anchor.absolute()])) for file in files}
    return [file for file in files if shared[file] == max(shared.values())]


def _choose(files: list[Path], root: Path) -> Path:
    """One of several files of the same name. Where none is plainly meant, the user must say."""
    files = [file for file in files if _release_folder(file) == root] or files
    files = [file for file in files if "demo" not in str(file.relative_to(root)).lower()] or files
    releases = {file: release_of(file) for file in files}
    if all(releases.values()) and len({_release_folder(file).parent for file in files}) == 1:
        newest = max(releases.values(), key=lambda name: [int(part) for part in name.split(".")])
        files = [file for file in files if releases[file] == newest]
    # Beside an unpacked copy, prefer the archive: its checksum shows a cut.
    files = sorted(files, key=lambda file: (file.parent, file.suffix.lower() != ".gz", file))
    first_in_folder = {file.parent: file for file in reversed(files)}
    return only(sorted(first_in_folder.values()), root)
