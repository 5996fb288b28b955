"""Files and folders that may lie inside a zip, and are read there, so that no copy is left.

A path such as ``export.zip/tables/notes.csv`` names a member.
"""

import io
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from icdbench.errors import InputError

ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError)


class _Contents(NamedTuple):
    files: dict[Path, ZipInfo]
    folders: dict[Path, set[Path]]  # and what each holds


def zip_of(path: Path) -> Path | None:
    """The zip that `path` is, or lies in."""
    if ".zip" not in str(path).lower():
        return None
    named = (each for each in (path, *path.parents) if each.suffix.lower() == ".zip")
    return next((each for each in named if each.is_file()), None)


def is_folder(path: Path) -> bool:
    """Whether `path` is a folder. A zip is one."""
    archive = zip_of(path)
    return path in _contents(archive).folders if archive else path.is_dir()


def is_subfolder(path: Path) -> bool:
    """Whether `path` is a folder and no zip. A zip beside other files is likely their copy."""
    return zip_of(path) != path and is_folder(path)


def is_file(path: Path) -> bool:
    """Whether `path` is a file other than a zip."""
    archive = zip_of(path)
    return path in _contents(archive).files if archive else path.is_file()


def entries(folder: Path) -> list[Path]:
    """What a `folder` holds, without what spreadsheets and macOS hide beside the real files."""
    archive = zip_of(folder)
    found = _contents(archive).folders[folder] if archive else folder.iterdir()
    shown = [path for path in found if not path.name.startswith((".", "~", "__MACOSX"))]
    return sorted(shown, key=lambda path: path.name)


def size_of(file: Path) -> int:
    """The bytes of a `file`, unpacked."""
    archive = zip_of(file)
    return _contents(archive).files[file].file_size if archive else file.stat().st_size


def open_bytes(file: Path) -> IO[bytes]:
    """Open a `file` to be read from start to end."""
    archive = zip_of(file)
    if archive is None:
        return file.open("rb")
    with ZipFile(archive) as packed:  # an open member outlives this
        return _open_member(packed, _contents(archive).files[file])


def seekable(file: Path) -> Path | io.BytesIO:
    """A `file` to be read in any order. In a zip, each step back would unpack it again."""
    if zip_of(file) is None:
        return file
    with open_bytes(file) as opened:
        return io.BytesIO(opened.read())


def read_starts(files: Sequence[Path], size: int) -> Iterator[bytes]:
    """At most `size` bytes of each of the `files`, which are all in one zip or in none."""
    archive = zip_of(files[0]) if files else None
    if archive is None:
        for file in files:
            with file.open("rb") as opened:
                yield opened.read(size)
        return
    members = _contents(archive).files
    try:
        with ZipFile(archive) as packed:
            for file in files:
                with _open_member(packed, members[file]) as opened:
                    yield opened.read(size)
    except ZIP_DAMAGE:
        raise _damaged(archive) from None


def _open_member(packed: ZipFile, member: ZipInfo) -> IO[bytes]:
    try:
        return packed.open(member)
    except RuntimeError:  # NotImplementedError is one
        raise InputError(
            f"{Path(packed.filename or '').name} has a password, or is packed in a way that Python "
            "cannot read, such as Deflate64. Unpack it, and give the folder."
        ) from None


def _contents(archive: Path) -> _Contents:
    status = archive.stat()
    return _listing(archive, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=2)
def _listing(archive: Path, version: tuple[int, ...]) -> _Contents:
    try:
        with ZipFile(archive) as packed:
            members = packed.infolist()
    except ZIP_DAMAGE:
        raise _damaged(archive) from None
    files: dict[Path, ZipInfo] = {}
    folders: dict[Path, set[Path]] = defaultdict(set, {archive: set()})
    for member in members:
        name = member.filename.replace("\\", "/")  # as older Windows tools write them
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        if name.endswith("/") or not parts:
            continue
        path = archive.joinpath(*parts)
        if path in files:
            raise InputError(f"{archive.name} holds two files of one name. Pack it again.")
        files[path] = member
        while path != archive and path not in folders[path.parent]:
            folders[path.parent].add(path)
            path = path.parent
    return _Contents(files, dict(folders))


def _damaged(archive: Path) -> InputError:
    return InputError(f"{archive.name} is damaged or cut short. Download or export it again.")
