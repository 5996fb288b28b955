"""Downloading the published data that needs no credentials."""

from pathlib import Path

from icdbench.commands.arguments import PathLike, as_path
from icdbench.datasets.fetching.codiesp import fetch_codiesp
from icdbench.datasets.fetching.splits import fetch_splits
from icdbench.datasets.reading import counted
from icdbench.datasets.split_files import DEFAULT_FOLDER
from icdbench.engine.progress import console
from icdbench.errors import InputError, unknown

_FETCHERS = {"codiesp": fetch_codiesp, "splits": fetch_splits}
_FOLDERS = {"codiesp": Path("data/codiesp"), "splits": DEFAULT_FOLDER}


def fetch(what: str, out: PathLike | None = None) -> Path:
    """Download CodiEsp, or the published splits of MIMIC, and check them by their hashes.

    What is there already is checked and not downloaded again. No file is ever replaced.

    Parameters
    ----------
    what : {"codiesp", "splits"}
    out : path, optional
        The folder. By default data/codiesp, or data/splits, where runs look for the splits.

    Returns
    -------
    Path
        The folder, to give as ``data`` or as the setting ``data.splits``.

    Raises
    ------
    InputError
        If a download fails or is not the published file, or the folder has another by its name.
    """
    if not isinstance(what, str) or what not in _FETCHERS:
        raise unknown("download", str(what), _FETCHERS)
    folder = _FOLDERS[what] if out is None else as_path(out, "out")
    try:
        count = _FETCHERS[what](folder)
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Choose another folder "
            "with --out."
        ) from None
    if count:
        console.print(f"Downloaded and checked {counted(count, 'file')}.")
    else:
        console.print("Everything is there already, and is as published.")
    return folder
