"""Recognise a source by its files' names and headers."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from os.path import commonpath
from pathlib import Path
from typing import Any

from icdbench.datasets import codiesp_files, mimic_files, zips
from icdbench.datasets.catalogue import DATASETS, SOURCES
from icdbench.datasets.exports.finding import find_export, find_plain, reader_of
from icdbench.datasets.file_names import Files
from icdbench.datasets.folder_search import MAX_FOLDERS, files_below
from icdbench.datasets.mimic_files import IncompleteError
from icdbench.errors import InputError, unknown

MARKER = "SYNTHETIC.json"

# A finder gets the user's path, and the files below it that match _FILE_NAMES. Other exports than
# the plain table are looked for only where none of these finds anything.
FINDERS: dict[str, Callable[[Path, Sequence[Path]], Files]] = {
    "table": lambda path, below: find_plain(path),
    "codiesp": codiesp_files.find_codiesp,
    "mimic3": partial(mimic_files.find_mimic, "mimic3"),
    "mimic4": partial(mimic_files.find_mimic, "mimic4"),
}
_FILE_NAMES = re.compile(f"{codiesp_files.FILE_NAMES}|{mimic_files.FILE_NAMES}", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """A recognised source.

    Attributes
    ----------
    name
        One of `FINDERS`.
    files
        Every file that its reader may open, by role.
    synthetic
        Whether ``icdbench synth`` wrote all of them.
    raised
        The synthetic labels that were made more frequent.
    further
        The files that the cohort at hand reads as well, by role; None until they are looked for.
    is_folder
        Whether the user gave a folder or a zip, and not one table.
    """

    name: str
    files: Files
    synthetic: bool
    raised: list[str]
    further: Files | None = None
    is_folder: bool = False

    @property
    def reader(self) -> str:
        """The module of `icdbench.datasets.readers` that reads it."""
        return reader_of(self.files) if self.name == "table" else self.name

    @property
    def all_files(self) -> Files:
        """`files` and `further`."""
        return self.files | (self.further or {})

    @cached_property
    def public(self) -> bool:
        """Whether the notes are a published corpus, and may be quoted. This reads them."""
        return self.name == "codiesp" and codiesp_files.is_published(self.files)

    @property
    def release(self) -> str:
        """MIMIC's release, where the folder of its tables is named after it."""
        table = self.files.get("diagnoses_icd")
        return mimic_files.release_of(table) if table else ""


def detect(
    path: Path | str, dataset: str | None = None, dataset_for: Mapping[str, str] | None = None
) -> Layout:
    """Recognise a source, or raise an `InputError` that says what is missing or unclear.

    Parameters
    ----------
    path : path
        A file, or a folder at any level above the source.
    dataset : str, optional
        The data set that the user named. Of several sources in a folder, its own is taken.
    dataset_for : dict, optional
        The suite's data set for each layout, to suggest if there are several sources.
    """
    path = Path(path)
    if dataset is not None and dataset not in DATASETS:
        raise unknown("data set", dataset, DATASETS)
    try:
        if not (path.exists() or zips.is_file(path) or zips.is_folder(path)):
            raise InputError(f"{path} does not exist. Check the path of the data.")
        name, files = _choose(
            path, DATASETS[dataset].layout if dataset else None, dataset_for or {}
        )
        marker = _marker(files)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    raised = marker.get("raised", []) if marker else []
    return Layout(name, files, marker is not None, raised, is_folder=zips.is_folder(path))


def _choose(path: Path, wanted: str | None, dataset_for: Mapping[str, str]) -> tuple[str, Files]:
    below = sorted(files_below(path, _FILE_NAMES)) if path.is_dir() else []
    found: dict[str, Files] = {}
    errors: dict[str, InputError] = {}
    for name in sorted(FINDERS, key=lambda name: name != wanted):
        try:
            files = FINDERS[name](path, below)
        except InputError as error:
            if name == wanted:
                raise
            errors[name] = error
            continue
        if files and name == wanted:
            return name, files
        if files:
            found[name] = files

    unclear = [name for name, error in errors.items() if not isinstance(error, IncompleteError)]
    if len(found) + len(unclear) > 1:
        raise _several(path, found, unclear, dataset_for)
    if found:
        return found.popitem()
    if errors:
        raise errors[unclear[0] if unclear else next(iter(errors))]
    if any(file.name.lower().startswith("diagnoses_icd.") for file in below):
        raise mimic_files.no_notes(path, list(mimic_files.NOTES))
    files = find_export(path)
    if files:
        return "table", files
    raise InputError(
        f"{path} is not in a known layout. Give a MIMIC-III or MIMIC-IV folder; one table (.csv, "
        ".tsv or .jsonl, each also as .gz; .parquet; .xlsx); or a folder or zip with CodiEsp, "
        "notes.* and diagnoses.*, just two tables, .txt notes, or an export of OMOP, FHIR or "
        "Clarity. Among more tables, give that of the notes, and name that of the codes with "
        f"--set data.codes_file=NAME. Only the nearest {MAX_FOLDERS:,} folders are searched."
    )


def _several(
    path: Path, found: dict[str, Files], unclear: list[str], dataset_for: Mapping[str, str]
) -> InputError:
    homes = {name: _home(name, files) for name, files in found.items()}
    ways = []
    for name in [*found, *unclear]:
        dataset = next(dataset for dataset, info in DATASETS.items() if info.layout == name)
        dataset = dataset_for.get(name, dataset)
        way = f"for {SOURCES[name].name}, name one of its data sets, such as --dataset {dataset}"
        if name in homes and homes[name] != path.absolute():
            sharing = [home for home in homes.values() if home.is_relative_to(homes[name])]
            way += f", or give {homes[name]}" if len(sharing) == 1 else ""
        ways.append(way)
    return InputError(
        f"{path} holds more than one source. Say which to read: {'; '.join(ways)}. "
        "For --transfer, name the data set with --set transfer_dataset=NAME."
    )


def _home(name: str, files: Files) -> Path:
    """The nearest path that holds all of a source."""
    paths = [file.absolute() for file in files.values()]
    home = Path(commonpath(paths))
    if name == "mimic4" and home.match("physionet.org/files"):  # the notes are found from there
        return home / files["diagnoses_icd"].absolute().relative_to(home).parts[0]
    return home


def _marker(files: Files) -> dict[str, Any] | None:
    """The generator's record, unless any of the files is not as the generator wrote it."""
    if "notes" not in files:
        return None
    marker = files["notes"].with_name(MARKER)
    if not zips.is_file(marker):
        return None
    try:
        with zips.open_bytes(marker) as opened:
            record = dict(json.load(opened))
        for file in files.values():
            if file.parent != marker.parent or record["files"].get(file.name) != zips.size_of(file):
                return None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{marker} is damaged. Run `icdbench synth` again.") from None
    return record
