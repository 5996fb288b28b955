"""A run's manifest, summary and rows: their originals, and the files written from those."""

import json
import os
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd

from icdbench.files import atomic
from icdbench.runs import report_files
from icdbench.runs.edits import checksum, is_as_written, set_aside
from icdbench.runs.manifest import without_paths
from icdbench.runs.places import DOCUMENTS, MANIFEST, ORIGINALS, SHAREABLE
from icdbench.runs.records import FORMAT, Manifest
from icdbench.runs.rows import COLUMNS, has_file, join_blocks, to_csv
from icdbench.runs.shared_summary import shareable_summary
from icdbench.runs.truth import read_truth
from icdbench.runs.withholding import rare_labels, shareable_manifest, shareable_rows

ORIGINAL_SUMMARY = f"{ORIGINALS}/summary.json"
ORIGINAL_ROWS = {table: f"{ORIGINALS}/{table}.parquet" for table in COLUMNS}


@dataclass(frozen=True)
class Contents:
    """Everything that a run's shareable files are made from.

    Attributes
    ----------
    manifest : Manifest
        Its `checksums` are of the files that are known to be ours.
    summary : dict
    rows : dict of pandas.DataFrame
        "results", "intervals" and "seeds", as text.
    """

    manifest: Manifest
    summary: dict[str, Any]
    rows: dict[str, pd.DataFrame]


def read_originals(folder: Path, manifest: Manifest) -> Contents | None:
    """The contents that `save` stored in `folder`; None unless they are the `manifest`'s."""
    stored = {}
    tables = {table: name for table, name in ORIGINAL_ROWS.items() if has_file(table, manifest)}
    for name in (ORIGINAL_SUMMARY, *tables.values()):
        if not (folder / name).is_file():
            return None
        stored[name] = (folder / name).read_bytes()
        if checksum(stored[name]) != manifest.checksums.get(name):
            return None
    rows = {table: join_blocks(table, {}, manifest) for table in COLUMNS}
    rows |= {table: pd.read_parquet(BytesIO(stored[name])) for table, name in tables.items()}
    return Contents(manifest, json.loads(stored[ORIGINAL_SUMMARY]), rows)


def save(folder: Path, contents: Contents, results_changed: bool) -> None:
    """Write the originals, the shareable files and their whole twins. The caller holds the lock.

    Parameters
    ----------
    folder : Path
        It has the run's documents and truth already.
    contents : Contents
    results_changed : bool
        False for a repair or an upgrade, which must not make this the latest run.
    """
    manifest, summary = contents.manifest, contents.summary
    if manifest.format < FORMAT and manifest.restricted:
        report_files.withdraw(folder)
    documents, truth = pd.read_parquet(folder / DOCUMENTS), read_truth(folder)
    rare = rare_labels(manifest, list(summary["labels"]), documents, truth)

    files = {ORIGINAL_SUMMARY: _as_json(summary)}
    whole = {SHAREABLE["summary"]: files[ORIGINAL_SUMMARY]}
    files[SHAREABLE["summary"]] = _as_json(shareable_summary(summary, manifest, rare))
    for table, rows in contents.rows.items():
        if not has_file(table, manifest):
            continue
        name, shareable = SHAREABLE[table], shareable_rows(rows, rare)
        files[ORIGINAL_ROWS[table]] = rows.to_parquet(index=False)
        whole[name] = to_csv(rows)
        files[name] = whole[name] if shareable is rows else to_csv(shareable)
    if manifest.restricted:
        files |= {f"private/{name}": content for name, content in whole.items()}

    written = (folder / MANIFEST).stat().st_mtime if (folder / MANIFEST).exists() else None
    write_with_manifests(folder, files, manifest, shareable_manifest(manifest, rare))
    if results_changed:
        os.utime(folder / MANIFEST)
    elif written is not None:
        os.utime(folder / MANIFEST, (written, written))


def write_with_manifests(
    folder: Path, files: dict[str, bytes], whole: Manifest, shareable: Manifest
) -> None:
    """Write files, then the manifests that hold their checksums. A user's edits are set aside.

    Parameters
    ----------
    folder : Path
    files : dict
        The content of each file, by its path within `folder`.
    whole, shareable : Manifest
        The whole one's `checksums` are of the files as they were last written.
    """
    shared = {name: files[name] for name in SHAREABLE.values() if name in files}
    files = files | {MANIFEST: _with_checksums(shareable, shared)}
    last = {f"{ORIGINALS}/{MANIFEST}": _with_checksums(whole, files)}

    stale, edited = {}, []
    for name, content in (files | last).items():
        path = folder / name
        if is_as_written(path, checksum(content)):
            continue
        stale[name] = content
        has_content = path.is_file() and path.stat().st_size > 0
        is_ours = name.startswith(ORIGINALS) or is_as_written(path, whole.checksums.get(name))
        if has_content and not is_ours:
            edited.append(name)
    set_aside(folder, edited, "Files that icdbench did not write as they are had to make way.")
    for name, content in stale.items():
        with atomic(folder / name) as partial:
            partial.write_bytes(content)
    for name in (SHAREABLE["seeds"], f"private/{SHAREABLE['seeds']}", ORIGINAL_ROWS["seeds"]):
        if name not in files and is_as_written(folder / name, whole.checksums.get(name)):
            (folder / name).unlink()


def _with_checksums(manifest: Manifest, files: dict[str, bytes]) -> bytes:
    checksums = {name: checksum(content) for name, content in files.items()}
    content = without_paths(manifest.model_dump(mode="json"))
    return _as_json(content | {"format": FORMAT, "checksums": checksums})


def _as_json(value: Any) -> bytes:
    return f"{json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False)}\n".encode()
