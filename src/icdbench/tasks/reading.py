"""The steps that read a source: the user's files, or synthetic ones."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from icdbench.datasets.cohort import Cohort, load_cohort
from icdbench.datasets.layouts import Layout, detect
from icdbench.datasets.settings import CohortSettings, DataSettings


@dataclass(frozen=True)
class UserFiles:
    """A recognised source, which a cache key knows by its content alone."""

    layout: Layout
    key: str


GeneratedFiles = dict[str, bytes]


def generate(kind: Any, size: dict[str, Any]) -> GeneratedFiles:
    """Synthetic files, by name."""
    from icdbench.datasets.synthetic import write_synthetic

    with tempfile.TemporaryDirectory() as folder:
        write_synthetic(kind, Path(folder), **size)
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


@contextmanager
def on_disk(files: UserFiles | GeneratedFiles) -> Iterator[Layout]:
    """Synthetic files are written out, to go through the same readers as real ones."""
    if isinstance(files, UserFiles):
        yield files.layout
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        yield detect(folder)


def read(files: UserFiles | GeneratedFiles, data: DataSettings, cohort: CohortSettings) -> Cohort:
    """The source's notes that pass the filters, with their codes."""
    with on_disk(files) as layout:
        return load_cohort(layout, data, cohort)
