"""Writing a run folder. The manifest goes last, so a run cut short loses nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from icdbench.errors import InputError
from icdbench.files import PARTIAL, atomic, private_dir, read_json, write_json
from icdbench.registry import KINDS
from icdbench.runs.records import (
    INTERVAL_COLUMNS,
    RESULT_COLUMNS,
    CellRecord,
    Manifest,
    Scores,
)
from icdbench.runs.rows import write_rows
from icdbench.runs.run import read_manifest
from icdbench.suites.layers import flatten


@dataclass(frozen=True)
class CellResult:
    """A cell as it is stored. Rows leave out the columns that name the cell."""

    record: CellRecord
    scores: dict[str, Scores] = field(default_factory=dict)
    results: list[tuple[Any, ...]] = field(default_factory=list)
    intervals: list[tuple[Any, ...]] = field(default_factory=list)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One writer at a time. The lock dies with its process."""
    with FileLock(private_dir(folder / "private") / "lock"):
        yield


def claim(folder: Path, manifest: Manifest) -> None:
    """Make sure that `folder` is new, empty or this same run's, and mark it as this run's."""
    if folder.exists() and not (folder / "manifest.json").exists():
        if folder.is_file() or any(not _is_ours(path) for path in folder.iterdir()):
            raise InputError(f"{folder} holds other files and is not a run. Choose another --out.")
    elif folder.exists():
        _require_same_run(folder, manifest)
    with locked(folder):
        if (folder / "manifest.json").exists():
            _require_same_run(folder, manifest)
        else:
            _write_manifest(folder, manifest)


def _is_ours(path: Path) -> bool:
    """What a first run, killed at once or racing with this one, can have left."""
    if path.name == "private" and path.is_dir():
        return all(p.name.startswith((".gitignore", "lock", PARTIAL)) for p in path.iterdir())
    return path.name.startswith((PARTIAL, "manifest.json"))


def _require_same_run(folder: Path, manifest: Manifest) -> None:
    if (stored := read_manifest(folder)).identity != manifest.identity:
        old, new = (dict(flatten(each.question())) for each in (stored, manifest))
        changed = sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))
        raise InputError(
            f"{folder} holds a run that differs in {', '.join(changed[:5])}. "
            "Choose another --out, or delete that folder."
        )


def write_run(
    folder: Path,
    manifest: Manifest,
    entries: list[CellResult],
    documents: pd.DataFrame,
    truth: np.ndarray,
    summary: dict[str, Any],
    details: dict[str, Any],
) -> list[CellRecord]:
    """Store what a run computed, under `locked`. Returns the records of the cells it replaced."""
    _write_documents(folder, documents, truth)
    update_json(folder / "summary.json", summary, ("merging", "embeddings"))
    for name, value in details.items():
        if name == "topics":
            update_json(folder / "private" / "details" / "topics.json", value, ())
        else:
            write_detail(folder, name, value)
    return write_cells(folder, manifest, entries)


def _write_documents(folder: Path, documents: pd.DataFrame, truth: np.ndarray) -> None:
    with atomic(folder / "private" / "documents.parquet") as partial:
        documents.to_parquet(partial, index=False)
    with atomic(folder / "private" / "truth.npy") as partial:
        np.save(partial, truth)


def write_detail(folder: Path, name: str, value: Any) -> None:
    write_json(folder / "private" / "details" / f"{name}.json", value)


def update_json(path: Path, value: dict[str, Any], tables: tuple[str, ...]) -> None:
    """Write `value`, keeping the entries of `tables` that earlier cells left."""
    old = read_json(path) if path.exists() else {}
    write_json(path, old | value | {t: old.get(t, {}) | value.get(t, {}) for t in tables})


def write_cells(folder: Path, manifest: Manifest, entries: list[CellResult]) -> list[CellRecord]:
    """Add cells to the run, in place of any of the same name. Returns those that it replaced."""
    stored = read_manifest(folder)
    # A new run forgets earlier failures, which hold nothing and may be of models since removed.
    old = {r.cell: r for r in stored.cells if not r.error or r in manifest.cells}
    # A failure must not cost a result that an earlier run stored.
    entries = [e for e in entries if not (e.record.error and _finished(old.get(e.record.cell)))]
    records = old | {entry.record.cell: entry.record for entry in entries}

    for key, scores in {e.record.key: e.scores for e in entries if e.scores}.items():
        arrays: dict[str, Any] = {
            f"{split}.{name}": array
            for split, scored in scores.items()
            for name, array in scored._asdict().items()
        }
        with atomic(folder / "private" / "scores" / f"{key}.npz") as partial:
            np.savez(partial, **arrays)

    constant = {"dataset": manifest.dataset, "protocol": manifest.suite.protocol}
    for name, columns in (("results", RESULT_COLUMNS), ("intervals", INTERVAL_COLUMNS)):
        new = {entry.record.cell: getattr(entry, name) for entry in entries}
        write_rows(folder / f"{name}.csv", columns, constant, list(records), new)

    suite = _union(stored.suite, manifest.suite)
    _write_manifest(
        folder, manifest.model_copy(update={"suite": suite, "cells": [*records.values()]})
    )
    wanted = {f"{record.key}.npz" for record in records.values()}
    for path in [*folder.glob("private/scores/*"), *folder.rglob(f"{PARTIAL}*")]:
        if path.name not in wanted and path.is_file():
            path.unlink()
    return [r for cell, r in old.items() if _finished(r) and records[cell].key != r.key]


def _finished(record: CellRecord | None) -> bool:
    return record is not None and not record.error


def _union(old: Any, new: Any) -> Any:
    """The newer suite, with the models that only the older had."""
    lists = {
        f"{k}s": [*dict.fromkeys(getattr(old, f"{k}s") + getattr(new, f"{k}s"))] for k in KINDS
    }
    return new.model_copy(update=lists | {k: getattr(old, k) | getattr(new, k) for k in KINDS})


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    write_json(folder / "manifest.json", _without_paths(manifest.model_dump(mode="json")))


def _without_paths(value: Any) -> Any:
    """A model's parameter may be a path, which belongs under private/ alone."""
    if isinstance(value, dict):
        return {key: _without_paths(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_paths(item) for item in value]
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
