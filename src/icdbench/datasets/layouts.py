"""Recognise a source by the names of its files, without reading any note."""

import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from icdbench.datasets.file_names import Files, only, tables_named
from icdbench.datasets.table_files import find_table
from icdbench.errors import InputError

CODIESP_SPLITS = ("train", "dev", "test")
MARKER = "SYNTHETIC.json"
MIMIC_TABLES = ("admissions", "patients", "diagnoses_icd")
MIMIC_DEPTH = 3  # as wget leaves it: mimiciv/3.1/hosp beside mimic-iv-note/2.2/note


@dataclass(frozen=True)
class Layout:
    """A recognised source. `files` holds every file that its reader may open, by role."""

    name: str
    files: Files
    public: bool
    synthetic: bool
    raised: list[str]  # synthetic labels that were made more frequent


def _find_codiesp(path: Path) -> Files:
    if not path.is_dir():
        return {"zip": path} if path.suffix.lower() == ".zip" and _is_codiesp_zip(path) else {}
    marks = list(path.glob("train/trainD.tsv")) or sorted(path.glob("*/train/trainD.tsv"))
    if not marks:
        return {}
    root = only(marks, path).parents[1]
    return {
        file.relative_to(root).as_posix(): file
        for split in CODIESP_SPLITS
        for pattern in (f"{split}/{split}D.tsv", f"{split}/text_files*/*.txt")
        for file in sorted(root.glob(pattern))
    }


def _is_codiesp_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith("train/trainD.tsv") for name in archive.namelist())
    except zipfile.BadZipFile:
        raise InputError(f"{path.name} is damaged or cut short. Download it again.") from None


def _nearest(stem: str, root: Path) -> Path | None:
    """The least deeply nested table of this name."""
    for depth in range(MIMIC_DEPTH + 1):
        folders = sorted(root.glob("*/" * depth)) if depth else [root]
        found = [
            # Beside an unpacked copy, prefer the archive: its checksum shows a cut.
            max(tables, key=lambda table: table.suffix.lower() == ".gz")
            for folder in folders
            if (tables := tables_named(stem, folder))
        ]
        if found:
            return only(found, root)
    return None


def _find_mimic(path: Path, notes_name: str) -> Files:
    notes = _nearest(notes_name, path) if path.is_dir() else None
    if notes is None:
        return {}
    files = {"notes": notes}
    for name in MIMIC_TABLES:
        table = _nearest(name, path)
        if table is None:
            raise InputError(
                f"{path} has {notes.name} but no {name}.csv.gz. "
                f"Give a folder that also holds MIMIC's tables {', '.join(MIMIC_TABLES)}."
            )
        files[name] = table
    return files


# Each name is a module of icdbench.datasets.readers. The first layout found wins.
FINDERS: dict[str, Callable[[Path], Files]] = {
    "table": find_table,
    "codiesp": _find_codiesp,
    "mimic3": lambda path: _find_mimic(path, "noteevents"),
    "mimic4": lambda path: _find_mimic(path, "discharge"),
}
PUBLIC = {"codiesp"}


def _marker(files: Files) -> dict[str, Any] | None:
    """The generator's record, unless other notes have since taken the place of its own."""
    notes = files.get("notes")
    if notes is None or not (marker := notes.with_name(MARKER)).is_file():
        return None
    try:
        record = dict(json.loads(marker.read_bytes()))
        return record if record["files"].get(notes.name) == notes.stat().st_size else None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{marker} is damaged. Run `icdbench synth` again.") from None


def _unrecognised(path: Path) -> InputError:
    if path.is_dir() and _nearest("diagnoses_icd", path):
        return InputError(
            f"{path} has MIMIC's tables but no notes. The open demos ship without any: add "
            "NOTEEVENTS.csv.gz from the full MIMIC-III, or note/discharge.csv.gz from "
            "MIMIC-IV-Note, which is a separate download. Both need PhysioNet credentials."
        )
    return InputError(
        f"{path} is not in a known layout. Give a MIMIC-III or MIMIC-IV folder, CodiEsp's folder "
        "or zip, a folder with notes.* and diagnoses.*, or one table "
        "(.csv, .tsv or .jsonl, each also as .gz; .parquet; .xlsx)."
    )


def detect(path: Path | str, dataset: str | None = None) -> Layout:
    """Recognise the source at `path`, or raise an `InputError` that says what is missing."""
    path = Path(path)
    try:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path of the data.")
        for name, find in FINDERS.items():
            if files := find(path):
                marker = _marker(files)
                raised = marker.get("raised", []) if marker else []
                return Layout(name, files, name in PUBLIC, marker is not None, raised)
        raise _unrecognised(path)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
