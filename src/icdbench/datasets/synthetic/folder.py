"""Write a synthetic data set into a folder, and mark it as synthetic."""

import json
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from icdbench.datasets.file_names import format_of
from icdbench.datasets.layouts import MARKER
from icdbench.datasets.synthetic.code_list import MAX_CODES
from icdbench.datasets.synthetic.mimic import write_mimic
from icdbench.datasets.synthetic.outpatient import write_outpatient
from icdbench.datasets.synthetic.request import Request
from icdbench.datasets.synthetic.split_files import SPLITS
from icdbench.datasets.synthetic.summaries import icd_versions, write_summaries
from icdbench.errors import InputError, unknown
from icdbench.files import write_json

# Notes per patient, and words per note.
DEFAULT_SIZES = {
    "nursing": (8, 110),
    "outpatient": (8, 130),
    "discharge": (1.45, 500),
    "summaries-mimic3": (1.45, 1500),
    "summaries-mimic4": (1.85, 1500),
}
DEFAULT_PATIENTS = 600
SUMMARY_KINDS = ("summaries-mimic3", "summaries-mimic4")
MAX_SUMMARIES = 2_000_000
MAX_NOTES, MIN_WORDS, MAX_WORDS = 20_000_000, 10, 20_000
MAX_NOTES_WITH_OTHERS = 500_000  # each brings up to 34 of the other categories


def write_synthetic(
    kind: str,
    folder: Path | str,
    patients: int | None = None,
    seed: int = 0,
    notes: int | None = None,
    words: int | None = None,
    min_positives: int = 0,
    other_notes: bool = False,
    codes: int | None = None,
    icd_version: int | None = None,
) -> None:
    """Write made-up notes and codes. The same arguments give the same bytes.

    Parameters
    ----------
    kind : {"nursing", "outpatient", "discharge", "summaries-mimic3", "summaries-mimic4"}
        Nursing and discharge notes are MIMIC-III folders with about a hundred ICD-9 codes.
        Outpatient notes are plain tables with ICD-10 codes. Summaries are long notes with
        thousands of diagnosis and procedure codes, and split files in ``splits/``.
    folder : path
        Created if absent. Earlier synthetic files are replaced; other tables are an error.
    patients : int, optional
        How many patients. The default is 600, or for summaries as many as suit `notes`.
    seed : int
        Seeds every draw.
    notes : int, optional
        How many notes of this kind in all; at least one per patient.
    words : int, optional
        The mean length of a note. Very short notes overshoot it, to hold their diagnoses.
    min_positives : int
        Make rare labels commoner, until about this many notes carry each of the eight
        cardiovascular codes (for nursing notes: this many patients each group; for
        summaries: at least this many admissions each code).
    other_notes : bool
        Add MIMIC-III's other categories of note, in their real proportions.
    codes : int, optional
        For summaries: how many distinct codes of each ICD version. The default grows with size.
    icd_version : {9, 10}, optional
        For "summaries-mimic4": code every admission in this version, not some in each.
    """
    if kind not in DEFAULT_SIZES:
        raise unknown("kind of synthetic data", kind, DEFAULT_SIZES)
    notes_each, usual_words = DEFAULT_SIZES[kind]
    if patients is None and kind in SUMMARY_KINDS and notes is not None:
        patients = max(1, round(notes / notes_each))
    patients = DEFAULT_PATIENTS if patients is None else patients
    notes = round(patients * notes_each) if notes is None else notes
    words = usual_words if words is None else words
    request = Request(kind, patients, notes, words, min_positives, other_notes, codes, icd_version)
    _check(request, seed)

    folder = Path(folder)
    earlier = _earlier_tables(folder, kind)
    generate = write_outpatient if kind == "outpatient" else write_mimic
    if kind in SUMMARY_KINDS:
        generate = write_summaries
    # Tables enter the folder only when all are whole, so an interrupted run leaves none.
    with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
        labels = generate(np.random.default_rng([seed, *kind.encode()]), Path(scratch), request)
        for path in earlier:
            path.unlink()
        _remove_empty_folders(folder / SPLITS)
        sizes = _move_files(Path(scratch), folder)
    asked = {name: value for name, value in asdict(request).items() if value is not None}
    write_json(folder / MARKER, {**asked, "seed": seed, "files": sizes, **asdict(labels)})


def _move_files(source: Path, target: Path) -> dict[str, int]:
    """The size of each file moved, by its path below `target`."""
    sizes = {}
    for path in sorted(path for path in source.rglob("*") if path.is_file()):
        name = _name(path, source)
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        sizes[name] = path.rename(target / name).stat().st_size
    return sizes


def _remove_empty_folders(root: Path) -> None:
    for path in [*root.glob("*"), root]:
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def _check(request: Request, seed: int) -> None:
    most = MAX_NOTES_WITH_OTHERS if request.other_notes else MAX_NOTES
    if request.kind in SUMMARY_KINDS:
        most = MAX_SUMMARIES
    limits = {
        "patients": (request.patients, 1, most),
        "notes": (request.notes, request.patients, most),
        "words": (request.words, MIN_WORDS, MAX_WORDS),
        "min_positives": (request.min_positives, 0, MAX_NOTES),
    }
    for name, (value, low, high) in limits.items():
        if not low <= value <= high:
            raise InputError(f"Set {name} between {low:,} and {high:,}, not {value:,}.")
    if seed < 0:
        raise InputError(f"Set the seed to 0 or more, not {seed}.")
    if request.other_notes and request.kind not in ("nursing", "discharge"):
        raise InputError("Only nursing and discharge data have other categories of note.")
    if request.codes is not None and request.kind not in SUMMARY_KINDS:
        raise InputError(f"Only the kinds {' and '.join(SUMMARY_KINDS)} take a number of codes.")
    if request.icd_version is not None and request.kind != "summaries-mimic4":
        raise InputError("Only the kind summaries-mimic4 has a choice of ICD version.")
    if request.icd_version not in (None, 9, 10):
        raise InputError(f"Set the ICD version to 9 or 10, not {request.icd_version}.")
    if request.codes is not None:
        most = min(MAX_CODES[version] for version in icd_versions(request))
        if not 1 <= request.codes <= most:
            raise InputError(f"Set codes between 1 and {most:,}, not {request.codes:,}.")


def _earlier_tables(folder: Path, kind: str) -> list[Path]:
    """The synthetic tables to replace. Real ones must be neither overwritten nor marked."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create the folder {folder}: {error.strerror}.") from error
    marker = folder / MARKER
    ours = json.loads(marker.read_text("utf-8"))["files"] if marker.exists() else {}
    tables = [path for path in sorted(folder.iterdir()) if format_of(path) and path != marker]
    for path in sorted((folder / SPLITS).rglob("*")):
        if path.is_file() and (kind in SUMMARY_KINDS or _name(path, folder) in ours):
            tables.append(path)
    for path in tables:
        if ours.get(_name(path, folder)) != path.stat().st_size:
            raise InputError(
                f"{folder} already holds {_name(path, folder)}, which is not synthetic. "
                "Choose a new or empty folder."
            )
    return tables


def _name(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()
