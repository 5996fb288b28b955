"""Listing the files below a folder, where sources are likeliest first, and only so far."""

import heapq
import os
import re
from collections.abc import Iterator
from pathlib import Path

MAX_FOLDERS = 2_000
# The folders that PhysioNet, wget and CodiEsp make. Passing through them costs no depth.
_EXPECTED = re.compile(
    r"physionet\.org|files|.*(mimic|codiesp).*|v?\d+(\.\d+)+|hosp|core|note|final_dataset.*|train",
    re.IGNORECASE,
)
_NEVER = re.compile(r"\..*|__\w+|node_modules|site-packages|text_files.*")


def files_below(root: Path, wanted: re.Pattern[str]) -> Iterator[Path]:
    """The files whose names match `wanted`, in `root` and at most `MAX_FOLDERS` below it.

    Parameters
    ----------
    root : Path
        A folder. Hidden folders below it, and those that cannot be read, are passed over.
    wanted : re.Pattern
        Matches a file's whole name.
    """
    waiting = [(0, 0, str(root))]  # by unexpected names on the way, then depth, then path
    seen: set[tuple[int, int]] = set()  # links may lead in a circle
    while waiting and len(seen) < MAX_FOLDERS:
        distance, depth, folder = heapq.heappop(waiting)
        try:
            status = Path(folder).stat()
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as listing:
                entries = [(entry.name, entry.path, entry.is_dir()) for entry in listing]
        except OSError:
            if depth == 0:
                raise
            continue
        for name, path, is_folder in entries:
            if not is_folder:
                if wanted.fullmatch(name):
                    yield Path(path)
            elif not _NEVER.fullmatch(name):
                step = 0 if _EXPECTED.fullmatch(name) else 1
                heapq.heappush(waiting, (distance + step, depth + 1, path))
