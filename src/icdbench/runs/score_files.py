"""The files under private/scores/, one for each distinct computation and seed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from icdbench.engine.fingerprints import fingerprint
from icdbench.errors import InputError, unknown
from icdbench.files import atomic
from icdbench.runs.packed_scores import read_packed, write_packed
from icdbench.runs.places import SCORES
from icdbench.runs.records import CV, CellRecord, Manifest, Scores, belongs


def file_names(model: Any, fits: dict[int, dict[str, Scores]]) -> dict[str, Any]:
    """The ``key`` and ``seeds`` of a record, from what tells its `model` apart and its `fits`."""
    names = {seed: fingerprint([model, splits]) for seed, splits in fits.items()}
    if len(names) == 1:
        return {"key": next(iter(names.values()))}
    return {"key": fingerprint(list(names.values())), "seeds": names}


def write_scores(folder: Path, key: str, splits: dict[str, Scores]) -> None:
    """Store a model's output on `splits` in the run `folder`, under its record's `key`."""
    first = next(iter(splits.values())).scores
    packed = first.dtype == np.float32  # as only a large task's are
    arrays: dict[str, Any] = {}
    for split, scored in splits.items():
        fields = {"rows": scored.rows, "labels": first.shape[1]} if packed else scored._asdict()
        for field, array in fields.items():
            arrays[f"{split}.{field}"] = array
    if packed:
        with atomic(folder / SCORES / f"{key}.parquet") as partial:
            write_packed(partial, splits.values())
    with atomic(folder / SCORES / f"{key}.npz") as partial:
        np.savez(partial, **arrays)


def read_scores(folder: Path, key: str, split: str | None = None) -> dict[str, Scores]:
    """What `write_scores` stored; with `split`, only that one, or for "cv" the folds."""
    with _opened(folder, key) as arrays:
        stored = _splits(arrays)
        found, skipped = {}, 0
        for name in stored:
            rows = arrays[f"{name}.rows"]
            wanted = split is None or belongs(name, split)
            if wanted and f"{name}.labels" in arrays:
                path, labels = folder / SCORES / f"{key}.parquet", int(arrays[f"{name}.labels"])
                found[name] = read_packed(path, skipped, rows, labels)
            elif wanted:
                found[name] = Scores._make(arrays[f"{name}.{part}"] for part in Scores._fields)
            skipped += len(rows)
    if split is not None and not found:
        has_folds = any(belongs(name, CV) for name in stored)
        raise unknown("split", split, [*stored, CV] if has_folds else stored)
    return found


def read_fits(folder: Path, record: CellRecord) -> Iterator[tuple[int, dict[str, Scores]]]:
    """Each seed of a `record` with its scores, one at a time. A single fit counts as seed 0."""
    for seed, name in (record.seeds or {0: record.key}).items():
        yield seed, read_scores(folder, name)


def read_scored_rows(folder: Path, key: str) -> dict[str, np.ndarray]:
    """The rows of each split that `write_scores` stored, without reading any score."""
    with _opened(folder, key) as arrays:
        return {name: arrays[f"{name}.rows"] for name in _splits(arrays)}


def _splits(arrays: Any) -> list[str]:
    return list(dict.fromkeys(name.partition(".")[0] for name in arrays))


@contextmanager
def _opened(folder: Path, key: str) -> Iterator[Any]:
    try:
        with np.load(folder / SCORES / f"{key}.npz") as arrays:
            yield arrays
    except FileNotFoundError:
        raise InputError(f"{folder} lacks {SCORES}/{key}.npz. Use the whole run folder.") from None
    except (BadZipFile, EOFError, ValueError, OSError):
        raise InputError(
            f"{folder / SCORES / key}.npz is damaged. Repeat the command that made this model."
        ) from None


def remove_other_scores(folder: Path, manifest: Manifest) -> None:
    """Delete the score files that are ours, going by their names, and not the `manifest`'s."""
    keys = {name for record in manifest.cells for name in record.score_files}
    for path in (folder / SCORES).glob("*"):
        if path.stem not in keys and re.fullmatch(r"[0-9a-f]{32}\.(npz|parquet)", path.name):
            path.unlink()
