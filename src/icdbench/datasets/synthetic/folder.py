"""Write a synthetic data set into a folder, and mark it as synthetic."""

import json
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from icdbench.datasets.file_names import format_of
from icdbench.datasets.layouts import MARKER
from icdbench.datasets.synthetic.mimic import write_mimic
from icdbench.datasets.synthetic.outpatient import write_outpatient
from icdbench.datasets.synthetic.request import Request
from icdbench.errors import InputError, unknown
from icdbench.files import write_json

# Notes per patient, and words per note.
DEFAULT_SIZES = {"nursing": (8, 110), "outpatient": (8, 130), "discharge": (1.45, 500)}
MAX_NOTES, MIN_WORDS, MAX_WORDS = 20_000_000, 10, 20_000
MAX_NOTES_WITH_OTHERS = 500_000  # each brings up to 34 of the other categories


def write_synthetic(
    kind: str,
    folder: Path | str,
    patients: int,
    seed: int = 0,
    notes: int | None = None,
    words: int | None = None,
    min_positives: int = 0,
    other_notes: bool = False,
) -> None:
    """Write made-up notes and codes. The same arguments give the same bytes.

    Parameters
    ----------
    kind : {"nursing", "outpatient", "discharge"}
        Nursing notes and discharge summaries are MIMIC-III folders with ICD-9 codes.
        Outpatient notes are plain tables with ICD-10 codes.
    folder : path
        Created if absent. Earlier synthetic files are replaced; other tables are an error.
    patients : int
        How many patients.
    seed : int
        Seeds every draw.
    notes : int, optional
        How many notes of this kind in all; at least one per patient.
    words : int, optional
        The mean length of a note. Very short notes overshoot it, to hold their diagnoses.
    min_positives : int
        Make rare labels commoner, until about this many notes carry each of the eight
        cardiovascular codes (for nursing notes: this many patients each group).
    other_notes : bool
        Add MIMIC-III's other categories of note, in their real proportions.
    """
    if kind not in DEFAULT_SIZES:
        raise unknown("kind of synthetic data", kind, DEFAULT_SIZES)
    notes_each, usual_words = DEFAULT_SIZES[kind]
    notes = round(patients * notes_each) if notes is None else notes
    words = usual_words if words is None else words
    request = Request(kind, patients, notes, words, min_positives, other_notes)
    _check(request, seed)

    folder = Path(folder)
    earlier = _earlier_tables(folder)
    generate = write_outpatient if kind == "outpatient" else write_mimic
    # Tables enter the folder only when all are whole, so an interrupted run leaves none.
    with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
        labels = generate(np.random.default_rng([seed, *kind.encode()]), Path(scratch), request)
        for path in earlier:
            path.unlink()
        paths = [path.rename(folder / path.name) for path in sorted(Path(scratch).iterdir())]
    sizes = {path.name: path.stat().st_size for path in paths}
    write_json(folder / MARKER, {**asdict(request), "seed": seed, "files": sizes, **asdict(labels)})


def _check(request: Request, seed: int) -> None:
    most = MAX_NOTES_WITH_OTHERS if request.other_notes else MAX_NOTES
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
    if request.other_notes and request.kind == "outpatient":
        raise InputError("Only nursing and discharge data have other categories of note.")


def _earlier_tables(folder: Path) -> list[Path]:
    """The synthetic tables to replace. Real ones must be neither overwritten nor marked."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create the folder {folder}: {error.strerror}.") from error
    marker = folder / MARKER
    ours = json.loads(marker.read_text("utf-8"))["files"] if marker.exists() else {}
    tables = [path for path in sorted(folder.iterdir()) if format_of(path) and path != marker]
    for path in tables:
        if ours.get(path.name) != path.stat().st_size:
            raise InputError(
                f"{folder} already holds {path.name}, which is not synthetic. "
                "Choose a new or empty folder."
            )
    return tables
