"""The files that an estimator's parameters name, such as a language model's folder."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from icdbench.engine.fingerprints import fingerprint_file
from icdbench.errors import InputError

MAX_FILES = 10_000
# A larger file is known by its size and time, since reading it would delay every command.
HASHED_BYTES = 50_000_000


def fingerprint_named_files(parameters: Mapping[str, Any]) -> dict[str, list[Any]]:
    """For each parameter that names existing files or folders, their names and content."""
    found = {}
    for name, value in parameters.items():
        files = [entry for path in _paths_in(value) for entry in _describe(path, name)]
        if files:
            found[name] = files
    return found


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _paths_in(item)
    elif isinstance(value, str | os.PathLike):
        path = os.path.expanduser(value)  # noqa: PTH111  (these two take any string)
        # "/", "." and "~" are separators or working folders, and never a model's own files.
        if os.path.exists(path) and not _encloses_work(Path(path).resolve()):  # noqa: PTH110
            yield Path(path)


def _encloses_work(folder: Path) -> bool:
    return Path.cwd().resolve().is_relative_to(folder) or Path.home().is_relative_to(folder)


def _describe(path: Path, parameter: str) -> list[Any]:
    files = [path] if path.is_file() else list(islice(_visible_files(path), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise InputError(
            f"Its parameter '{parameter}' names a folder of over {MAX_FILES:,} files, too many to "
            "watch for changes. Name the folder or file that the model reads."
        )
    return [[file.relative_to(path).as_posix(), _version(file)] for file in sorted(files)]


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        yield from filter(Path.is_file, (Path(parent, name) for name in names))


def _version(file: Path) -> Any:
    status = file.stat()
    if status.st_size < HASHED_BYTES and os.access(file, os.R_OK):
        return fingerprint_file(file)
    return [status.st_size, status.st_mtime_ns]
