"""Replacing the reports' files, and no others: users keep files of their own beside them."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from icdbench.files import read_json, write_json
from icdbench.runs.edits import checksum, is_as_written, set_aside
from icdbench.runs.manifest import read_manifest
from icdbench.runs.places import ORIGINALS

SHARED, FULL = "report", "private/report"
DOCUMENTS = ("index.html", "report.tex", "methods.tex", "numbers.tex", "references.bib")

_RECORD = f"{ORIGINALS}/reports.json"  # the checksum of each file that was written
_ENDINGS = {"tables": ("tex", "md", "csv"), "figures": ("tex", "pdf", "png")}


def replace(folder: Path, drafts: dict[str, Path]) -> None:
    """Put new reports in place of the earlier ones. The caller holds the lock.

    Parameters
    ----------
    folder : Path
        The run folder.
    drafts : dict
        For `SHARED`, and perhaps `FULL`, the folder whose files are to be moved there.
    """
    new = {}
    for report, draft in drafts.items():
        for path in sorted(draft.rglob("*")):
            if path.is_file():
                new[f"{report}/{path.relative_to(draft).as_posix()}"] = path
    checksums = {name: checksum(path.read_bytes()) for name, path in new.items()}
    _clear(folder, _written(folder, SHARED) | _written(folder, FULL), checksums)
    write_json(folder / _RECORD, checksums)
    for name, path in new.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, folder / name)


def withdraw(folder: Path) -> None:
    """Take release 0.1.0's report of restricted data out of `folder`'s shareable part."""
    if (folder / _RECORD).exists():
        return
    names = [name for name in _written(folder, SHARED) if (folder / name).is_file()]
    reason = "The old report may name rare labels; `icdbench report` writes one that does not."
    set_aside(folder, names, reason)
    _remove_if_empty(folder / SHARED)


def _clear(folder: Path, old: dict[str, str | None], new: dict[str, str]) -> None:
    """Delete what is as we wrote it. Set aside what was edited, or is in the way."""
    edited = []
    for name in old | new:
        path = folder / name
        if is_as_written(path, old.get(name)) or is_as_written(path, new.get(name)):
            path.unlink()
        elif path.exists():
            edited.append(name)
    set_aside(folder, edited, "Files of the earlier report may have been edited, so they are kept.")
    _remove_if_empty(folder / FULL)


def _remove_if_empty(report: Path) -> None:
    for path in (report / "tables", report / "figures", report):
        with suppress(OSError):
            path.rmdir()


def _written(folder: Path, report: str) -> dict[str, str | None]:
    """The files that we wrote into a report, with their checksums where those are on record."""
    with suppress(FileNotFoundError, ValueError):
        recorded = read_json(folder / _RECORD)
        return {name: recorded[name] for name in recorded if name.startswith(f"{report}/")}

    # Release 0.1.0 kept no record, but its names follow from its suite and its report.tex.
    stems = {"leaderboard", "deviations", *read_manifest(folder).suite.artefacts}
    with suppress(FileNotFoundError):
        latex = (folder / report / "report.tex").read_text("utf-8", errors="replace")
        stems.update(re.findall(r"\\showfile\{\w+/([\w-]+)\}", latex))
    names = [*DOCUMENTS, "report.pdf"]
    for kind, endings in _ENDINGS.items():
        for stem in sorted(stems):
            names += [f"{kind}/{stem}.{ending}" for ending in endings]
    return {f"{report}/{name}": None for name in names}
