"""Steps' results on disk: written atomically, checked on reading, and mapped, not copied."""

import mmap
import pickle
import re
import shutil
from pathlib import Path
from typing import Any

from xxhash import xxh3_128, xxh3_128_digest

from icdbench.errors import InputError
from icdbench.files import atomic, private_dir

# An entry: the arrays' buffers and the pickle, each padded; their sizes and count; a checksum.
ALIGNMENT = 64
WORD = 8
CHECKSUM = 16

# Also what file managers and network file systems leave behind.
OURS = re.compile(
    r"steps|scratch|errors\.log|[0-9a-f]{32}|tmp-.*|\.(gitignore|DS_Store|nfs.*|partial-.*)"
)

_verified: set[tuple[Path, int, int]] = set()


class LostEntryError(Exception):
    """An entry was damaged or removed, and has to be computed again."""


class Cache:
    """A folder of results by key.

    Parameters
    ----------
    path : Path
        In a folder that has other uses, such as ~/.cache, the cache is its ``icdbench``.

    Attributes
    ----------
    scratch : Path
        For other files that are as private as the results, and as disposable.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.resolve() if _is_ours(path) else path.resolve() / "icdbench"
        if not _is_ours(self.path) or path.is_file():
            raise InputError(f"{self.path} holds other files. Give --cache a folder of its own.")
        self.entries = self.path / "steps"
        self.scratch = self.path / "scratch"

    def create(self) -> "Cache":
        private_dir(self.path)
        self.entries.mkdir(exist_ok=True)
        self.scratch.mkdir(exist_ok=True)
        return self

    def __contains__(self, key: str) -> bool:
        return (self.entries / key).exists()

    def store(self, key: str, value: Any) -> None:
        buffers: list[pickle.PickleBuffer] = []
        body = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        parts = [buffer.raw() for buffer in buffers] + [memoryview(body)]
        pieces: list[bytes | memoryview] = []
        for part in parts:
            pieces += [part, bytes(_padding(len(part)))]
        pieces += [len(part).to_bytes(WORD) for part in parts]
        pieces.append(len(parts).to_bytes(WORD))

        checksum = xxh3_128()
        with atomic(self.entries / key) as partial, partial.open("wb") as file:
            for piece in pieces:
                checksum.update(piece)
                file.write(piece)
            file.write(checksum.digest())

    def load(self, key: str) -> Any:
        content = self._checked(self.entries / key)
        count = int.from_bytes(content[-WORD:])
        sizes = content[-WORD * (count + 1) : -WORD]
        parts, start = [], 0
        for at in range(0, len(sizes), WORD):
            size = int.from_bytes(sizes[at : at + WORD])
            parts.append(content[start : start + size])
            start += size + _padding(size)
        return pickle.loads(parts[-1], buffers=parts[:-1])

    def _checked(self, path: Path) -> memoryview:
        try:
            with path.open("rb") as file:
                status = path.stat()
                # Copy on write: code that changes an array in place cannot harm the entry.
                content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        except (FileNotFoundError, ValueError):  # absent, or empty
            path.unlink(missing_ok=True)
            raise LostEntryError(path.name) from None
        version = (path, status.st_ctime_ns, status.st_size)
        if version not in _verified and xxh3_128_digest(content[:-CHECKSUM]) != content[-CHECKSUM:]:
            path.unlink(missing_ok=True)
            raise LostEntryError(path.name)
        _verified.add(version)
        return content[:-CHECKSUM]

    def discard(self, key: str) -> None:
        (self.entries / key).unlink(missing_ok=True)

    def size(self) -> tuple[int, int]:
        """The number of entries and scratch files, and their bytes."""
        files = [*self.entries.glob("*"), *self.scratch.rglob("*")]
        sizes = [path.stat().st_size for path in files if path.is_file()]
        return len(sizes), sum(sizes)

    def clear(self) -> None:
        for path in self.entries.glob("*"):
            path.unlink(missing_ok=True)
        (self.path / "errors.log").unlink(missing_ok=True)
        for folder in self.scratch.glob("*"):
            shutil.rmtree(folder)


def _padding(size: int) -> int:
    return -size % ALIGNMENT


def _is_ours(folder: Path) -> bool:
    """Whether it is safe to hide this folder from git and to clear it."""
    entries = list(folder.glob("steps/*")) or list(folder.glob("*"))
    return all(OURS.fullmatch(path.name) for path in [*entries, *folder.glob("scratch/*")])
