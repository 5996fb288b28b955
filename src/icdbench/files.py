"""Writing files so that a reader sees the old content or the new, never a part."""

import filecmp
import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

RUNS = Path("runs")  # where runs and the cache go by default
PARTIAL = ".partial-"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` when the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its ending, which some writers read the format from.
    partial = path.with_name(f"{PARTIAL}{uuid.uuid4().hex[:12]}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def setting_aside(path: Path, tell: Callable[[str], None]) -> Iterator[Path]:
    """Like `atomic`, but a file with other content, which a user may have edited, is kept too."""
    with atomic(path) as partial:
        yield partial
        if path.exists() and not filecmp.cmp(path, partial, shallow=False):
            kept = path.rename(next(name for name in numbered(path) if not name.exists()))
            tell(f"{path.name} had been changed, and is kept as {kept.name}.")


def numbered(path: Path) -> Iterator[Path]:
    """scores.csv, scores-2.csv, scores-3.csv..."""
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def private_dir(path: Path) -> Path:
    """Make a folder that only its owner can open and that git ignores."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
    if not (path / ".gitignore").exists():
        write_text(path / ".gitignore", "*\n")
    return path
