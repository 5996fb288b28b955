"""The steps that read a source: the user's files, or synthetic ones."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from icdbench.datasets.layouts import Layout, detect
from icdbench.datasets.note_set import NoteSet, load_cohort
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.errors import InputError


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
        tables = [path for path in sorted(Path(folder).iterdir()) if path.is_file()]
        return {path.name: path.read_bytes() for path in tables}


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


def read(files: UserFiles | GeneratedFiles, data: DataSettings, cohort: CohortSettings) -> NoteSet:
    """The source's notes that pass the filters, with their codes."""
    with on_disk(files) as layout:
        note_set = load_cohort(layout, data, cohort)
    # The key ignores the files' names, so the line must not hold them.
    line = note_set.reading
    for role, path in sorted(layout.files.items(), key=lambda item: -len(item[1].name)):
        if role != "texts":  # that folder's name is not in the line, but may be a word of it
            line = line.replace(path.name, _mark(role))
    return replace(note_set, reading=line)


def read_transfer(
    files: UserFiles | GeneratedFiles, data: DataSettings, cohort: CohortSettings
) -> NoteSet:
    """Like `read`, for a source that may keep its codes under the standard header."""
    try:
        return read(files, data, cohort)
    except InputError as error:
        if data.code_headers:
            others = {name: h for name, h in data.columns.items() if name not in ("code", "codes")}
            with suppress(InputError):
                return read(files, data.model_copy(update={"columns": others}), cohort)
        raise InputError(
            f"{error} This is the --transfer source: to change a setting for it alone, write "
            "transfer_data in place of data, as in --set transfer_data.encoding=cp1252."
        ) from None


def with_file_names(line: str, layout: Layout | None) -> str:
    """A reading line, with the names that the files have now. None means synthetic files."""
    if layout is None:
        return "Generated synthetic notes and codes. " + line[line.index("Kept ") :]
    for role, path in layout.files.items():
        line = line.replace(_mark(role), path.name)
    return line


def _mark(role: str) -> str:
    return f"\0{role.encode().hex()}\0"
