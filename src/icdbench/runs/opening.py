"""Opening a run's contents, and restoring the files that were damaged since they were written."""

import json
import logging
from pathlib import Path
from typing import Any

from icdbench.errors import InputError
from icdbench.runs.contents import read_originals, save
from icdbench.runs.edits import checksum, is_as_written
from icdbench.runs.manifest import read_manifest
from icdbench.runs.places import ORIGINALS, SHAREABLE, locked
from icdbench.runs.records import FORMAT, Manifest
from icdbench.runs.recovery import Recovery, recover
from icdbench.runs.rows import from_csv, has_file, join_blocks, split_blocks, with_numbers

log = logging.getLogger(__name__)


def changed_files(folder: Path, manifest: Manifest) -> list[str]:
    """The files in `folder` that are not as the `manifest` records them. Format 1 records none."""
    recorded = manifest.checksums.items()
    return [name for name, digest in recorded if not is_as_written(folder / name, digest)]


def examine(folder: Path, summary: dict[str, Any] | None = None) -> Recovery:
    """A run's true contents, and which of its files do not show them. Nothing is written.

    Parameters
    ----------
    folder : Path
        A run with its private/.
    summary : dict, optional
        To use if the run's own is lost.
    """
    manifest = read_manifest(folder)
    changed = changed_files(folder, manifest)
    contents = read_originals(folder, manifest)
    if contents is not None:
        return Recovery(contents, changed, [])
    found = recover(folder, manifest, summary)
    damaged = found.damaged if manifest.format < FORMAT else changed or [ORIGINALS]
    return Recovery(found.contents, damaged, found.lost)


def open_contents(folder: Path) -> Recovery:
    """Like `examine`, but damaged files are written again, with a warning."""
    found = examine(folder)
    if not found.damaged:
        return found
    try:
        with locked(folder):
            found = examine(folder)  # a writer may have been halfway through
            if found.damaged:
                warn_of_damage(found)
                save(folder, found.contents, results_changed=False)
    except OSError as error:
        log.warning(
            "Changed or missing, and not restored: %s (%s). Reading private/ instead.",
            ", ".join(found.damaged),
            error.strerror,
        )
    return found


def upgrade(folder: Path) -> None:
    """Bring the run in `folder` to the current format, if it is in an older one."""
    with locked(folder):
        if read_manifest(folder).format < FORMAT:
            found = examine(folder)
            warn_of_damage(found)
            save(folder, found.contents, results_changed=False)


def warn_of_damage(found: Recovery) -> None:
    """Say which files were `found` damaged and are being written again, and what they will lack."""
    if found.damaged:
        names = ", ".join(found.damaged)
        log.warning("Changed or missing, and restored from private/: %s.", names)
    if found.lost:
        log.warning(
            "No copy was kept of %s. Repeat the run's command to get them back.",
            ", nor of ".join(found.lost),
        )


def read_shared(folder: Path, manifest: Manifest, part: str) -> Any:
    """The "summary", or a table's rows as text, of a copy without private/.

    Raises
    ------
    InputError
        If the file is not as it was written.
    """
    name = SHAREABLE[part]
    if not has_file(part, manifest):
        return join_blocks(part, {}, manifest)
    try:
        content = (folder / name).read_bytes()
        # Git may have changed the line ends of a shared copy.
        digests = {checksum(content), checksum(content.replace(b"\r\n", b"\n"))}
        if manifest.format == 1 or manifest.checksums.get(name) in digests:
            return json.loads(content) if part == "summary" else _rows(part, content, manifest)
    except (FileNotFoundError, ValueError):
        pass
    raise InputError(
        f"{folder / name} is missing, cut short or edited, and this copy of the run has no "
        "private/ to restore it from. Get the file again from the whole run folder."
    )


def _rows(table: str, content: bytes, manifest: Manifest) -> Any:
    """Format 1 has no checksums, but a file that lacks its last line or a model is plainly cut."""
    rows = from_csv(table, content, guard=manifest.format > 1)
    with_numbers(rows)
    records = [record for record in manifest.cells if record.seeds or table != "seeds"]
    finished = {record.cell for record in records if not record.error}
    if not content.endswith(b"\n") or not finished <= split_blocks(table, rows).keys():
        raise ValueError("cut short")
    return rows
