"""The files under private/scores/, one for each distinct computation."""

import re
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from icdbench.errors import InputError, unknown
from icdbench.files import atomic
from icdbench.runs.packed_scores import read_packed, write_packed
from icdbench.runs.places import SCORES
from icdbench.runs.records import CV, Scores, belongs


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
    try:
        with np.load(folder / SCORES / f"{key}.npz") as arrays:
            stored = list(dict.fromkeys(name.partition(".")[0] for name in arrays))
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
    except FileNotFoundError:
        raise InputError(f"{folder} lacks {SCORES}/{key}.npz. Use the whole run folder.") from None
    except (BadZipFile, EOFError, ValueError, OSError):
        raise InputError(
            f"{folder / SCORES / key}.npz is damaged. Repeat the command that made this model."
        ) from None
    if split is not None and not found:
        has_folds = any(belongs(name, CV) for name in stored)
        raise unknown("split", split, [*stored, CV] if has_folds else stored)
    return found


def remove_other_scores(folder: Path, keys: set[str]) -> None:
    """Delete the score files that are ours, going by their names, and not among `keys`."""
    for path in (folder / SCORES).glob("*"):
        if path.stem not in keys and re.fullmatch(r"[0-9a-f]{32}\.(npz|parquet)", path.name):
            path.unlink()
