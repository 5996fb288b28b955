"""Telling our files from a user's edits of them, and keeping the edits."""

import logging
import shutil
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from icdbench.files import private_dir
from icdbench.runs.places import EDITED

log = logging.getLogger(__name__)

_MOST_NAMED = 3


def checksum(content: bytes) -> str:
    """A short digest of `content`."""
    return str(xxh3_64_hexdigest(content))


def is_as_written(path: Path, recorded: str | None) -> bool:
    """Whether `path` is a file whose checksum is the `recorded` one."""
    return path.is_file() and checksum(path.read_bytes()) == recorded


def set_aside(folder: Path, names: list[str], reason: str) -> None:
    """Move files into a new folder under private/edited/, and say so.

    Parameters
    ----------
    folder : Path
        The run folder.
    names : list of str
        The files, relative to it.
    reason : str
        Why they have to make way, as a sentence.
    """
    if not names:
        return
    private_dir(folder / "private")
    number = 1
    while (folder / EDITED / str(number)).exists():
        number += 1
    kept = folder / EDITED / str(number)
    for name in names:
        (kept / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder / name, kept / name)
    which = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} files"
    log.warning("%s Moved %s to %s.", reason, which, kept)
