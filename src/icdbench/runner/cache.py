"""Steps' results on disk: written atomically, checked on reading, and mapped, not copied."""

import mmap
import pickle
import re
from itertools import accumulate
from pathlib import Path
from typing import Any

from xxhash import xxh3_128, xxh3_128_digest

from icdbench.errors import InputError
from icdbench.files import RUNS, atomic, private_dir

# An entry: the arrays' buffers and the pickle, each padded; their sizes and count; a checksum.
ALIGNMENT = 64
WORD = 8
CHECKSUM = 16

# Also what file managers and network file systems leave behind.
OURS = re.compile(r"steps|errors\.log|[0-9a-f]{32}|\.(gitignore|DS_Store|nfs.*|partial-.*)")

_verified: set[tuple[Path, int, int]] = set()


class LostEntryError(Exception):
    """An entry was damaged or removed, and has to be computed again."""


def default_cache(out: Path | None = None) -> Path:
    return (out.resolve().parent if out else RUNS) / ".cache"


class Cache:
    def __init__(self, path: Path) -> None:
        """In a folder that has other uses, such as ~/.cache, the cache is its `icdbench`."""
        self.path = path.resolve() if _is_ours(path) else path.resolve() / "icdbench"
        if not _is_ours(self.path) or path.is_file():
            raise InputError(f"{self.path} holds other files. Give --cache a folder of its own.")
        self.entries = self.path / "steps"

    def create(self) -> "Cache":
        private_dir(self.path)
        self.entries.mkdir(exist_ok=True)
        return self

    def __contains__(self, key: str) -> bool:
        return (self.entries / key).exists()

    def store(self, key: str, value: Any) -> None:
        buffers: list[pickle.PickleBuffer] = []
        body = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        parts = [*(buffer.raw() for buffer in buffers), memoryview(body)]
        pieces = [piece for part in parts for piece in (part, bytes(-len(part) % ALIGNMENT))]
        pieces += [size.to_bytes(WORD) for size in [*map(len, parts), len(parts)]]
        checksum = xxh3_128()
        with atomic(self.entries / key) as partial, partial.open("wb") as file:
            for piece in pieces:
                checksum.update(piece)
                file.write(piece)
            file.write(checksum.digest())

    def load(self, key: str) -> Any:
        content = self._checked(self.entries / key)
        count = int.from_bytes(content[-WORD:])
        table = content[-WORD * (count + 1) : -WORD]
        sizes = [int.from_bytes(table[at : at + WORD]) for at in range(0, len(table), WORD)]
        starts = accumulate((size + -size % ALIGNMENT for size in sizes), initial=0)
        *buffers, body = (content[at : at + size] for at, size in zip(starts, sizes, strict=False))
        return pickle.loads(body, buffers=buffers)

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
        """The number of entries, and their bytes."""
        sizes = [path.stat().st_size for path in self.entries.glob("*")]
        return len(sizes), sum(sizes)

    def clear(self) -> None:
        for path in [*self.entries.glob("*"), self.path / "errors.log"]:
            path.unlink(missing_ok=True)


def _is_ours(folder: Path) -> bool:
    """Whether it is safe to hide this folder from git and to clear it."""
    entries = [*folder.glob("steps/*")]
    return all(OURS.fullmatch(path.name) for path in entries or folder.glob("*"))
