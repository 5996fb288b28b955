"""Where scores are written. No file that holds anything else is ever replaced unasked."""

import filecmp
import shutil
from pathlib import Path

import pandas as pd

from icdbench.engine.scratch import scratch_folder
from icdbench.errors import InputError
from icdbench.files import atomic, numbered
from icdbench.report.spreadsheet import write_csv
from icdbench.runs.run import Run

LEADING = ["document_id", "patient_id", "encounter_id", "predicted"]


def check_destination(out: Path, run: Run) -> None:
    """Refuse an --out that is wrong whatever the scores turn out to be."""
    place = out.resolve()
    if place.is_relative_to(run.path.resolve()) and not place.is_relative_to(run.private.resolve()):
        raise InputError(
            "Scores name patients, and this part of the run folder is for sharing. "
            "Choose an --out under private/ or outside the run."
        )
    if out.is_dir() or out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, and {out} is not one.")
    if out.exists():
        header = ",".join(LEADING).encode()
        with out.open("rb") as file:
            if file.read(len(header)) not in (header, b""):
                raise InputError(f"{out} exists and is not a file of scores. Choose another --out.")


def write_scores(
    scores: pd.DataFrame, run: Run, name: str, out: Path | None, replace: bool
) -> Path:
    """Write `scores`, and return the file.

    Parameters
    ----------
    scores : pandas.DataFrame
    run : Run
    name : str
        Without `out`, the file is private/predictions/<name>.csv, numbered if that holds others.
    out : Path or None
    replace : bool
        Whether `out` may hold other scores.
    """
    with scratch_folder(run.private) as scratch:
        written = scratch / "scores.csv"
        write_csv(scores, written)

        def is_free(path: Path) -> bool:
            if not path.exists() or not path.stat().st_size:
                return True
            return filecmp.cmp(path, written, shallow=False)

        if out is None:
            out = next(filter(is_free, numbered(run.private / "predictions" / f"{name}.csv")))
        elif not (replace or is_free(out)):
            raise InputError(
                f"{out} holds other scores, or has been edited. Choose another --out, or pass "
                "--replace if it can go."
            )
        with atomic(out) as partial:
            partial.touch(mode=0o600)
            shutil.copyfile(written, partial)
    return out
