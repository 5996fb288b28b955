"""Files as arguments of steps."""

from dataclasses import dataclass
from pathlib import Path

from icdbench.engine.cache import Cache, LostEntryError
from icdbench.engine.fingerprints import fingerprint, fingerprint_file
from icdbench.errors import InputError

# Above this size, a file's fingerprint is remembered until the file is touched.
REMEMBER_BYTES = 50_000_000


@dataclass(frozen=True)
class InputFile:
    """A path, which a cache key knows by its content alone."""

    path: Path
    key: str


def input_file(path: Path, cache: Cache) -> InputFile:
    """The file at `path`, fingerprinted."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    status = path.stat()
    if status.st_size < REMEMBER_BYTES:
        return InputFile(path.resolve(), fingerprint_file(path))
    key = fingerprint([str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    try:
        content = cache.load(key)
    except LostEntryError:
        content = fingerprint_file(path)
        cache.store(key, content)
    return InputFile(path.resolve(), content)
