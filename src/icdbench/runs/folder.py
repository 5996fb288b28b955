"""Writing a run folder. The manifest goes last, so a run cut short loses nothing."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from icdbench.errors import InputError
from icdbench.evaluation.answer_key import Outcome
from icdbench.files import PARTIAL, RUNS, atomic, read_json, write_json
from icdbench.registry import KINDS
from icdbench.runs.contents import Contents, save, write_with_manifests
from icdbench.runs.edits import checksum
from icdbench.runs.manifest import differences, has_manifest, only_adds_artefacts, read_manifest
from icdbench.runs.opening import examine, warn_of_damage
from icdbench.runs.places import DOCUMENTS, MANIFEST, has_private
from icdbench.runs.places import locked as locked
from icdbench.runs.records import Cell, CellRecord, Manifest, Scores
from icdbench.runs.rescoring import format_1_cells, rescore
from icdbench.runs.rows import COLUMNS, as_block, join_blocks, split_blocks
from icdbench.runs.run import Run
from icdbench.runs.score_files import remove_other_scores, write_scores
from icdbench.runs.truth import read_truth, write_truth
from icdbench.runs.withholding import RareLabels, shareable_manifest
from icdbench.suites.schema import Suite

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CellResult:
    """A cell as it is stored.

    Attributes
    ----------
    record : CellRecord
    scores : dict of Scores
        By split, for the first seed.
    results, intervals, seeds : list of tuple
        Its rows of those files, without the columns that name the run and the cell.
    further_scores : list of dict
        Those of the other seeds.
    """

    record: CellRecord
    scores: dict[str, Scores] = field(default_factory=dict)
    results: list[tuple[Any, ...]] = field(default_factory=list)
    intervals: list[tuple[Any, ...]] = field(default_factory=list)
    seeds: list[tuple[Any, ...]] = field(default_factory=list)
    further_scores: list[dict[str, Scores]] = field(default_factory=list)

    @classmethod
    def of(
        cls, record: CellRecord, fits: dict[int, dict[str, Scores]], outcome: Outcome
    ) -> "CellResult":
        """From a cell's `record`, its `fits` by seed, and their `outcome`."""
        first, *further = fits.values()
        return cls(record, first, outcome.results, outcome.intervals, outcome.seeds, further)


def default_folder(manifest: Manifest) -> Path:
    """Where the run of `manifest` goes without --out.

    That is the folder in runs/ that asks the same question, even if an earlier release gave it
    another name, so that its added models and verdicts stay with the run. A suite of another name
    joins a run if it only adds artefacts to it.
    """
    folder = RUNS / f"{manifest.suite.name}-{manifest.dataset}-{manifest.identity[:8]}"
    if not folder.exists():
        for other in sorted(RUNS.glob(f"*-*-{'[0-9a-f]' * 8}")):
            with suppress(InputError, OSError):
                stored = read_manifest(other)
                joins = stored.suite.name == manifest.suite.name
                joins = joins or only_adds_artefacts(stored.suite, manifest.suite)
                if joins and not differences(stored, manifest):
                    return other
    return folder


def holds_other_task(
    folder: Path, documents: pd.DataFrame, truth: sparse.csr_array, labels: list[str]
) -> bool:
    """Whether `folder` holds results on other `documents`, `truth` or `labels` than these."""
    try:
        run = Run(folder)
        return has_private(folder) and not _same_task(folder, run.summary, documents, truth, labels)
    except InputError:  # nothing is stored there yet
        return False


def claim(folder: Path, manifest: Manifest) -> None:
    """Make sure that `folder` is new, empty or that of `manifest`'s run, and mark it as such.

    Raises
    ------
    InputError
        If it holds another run, or other files.
    """
    if has_manifest(folder):
        _require_same_run(folder, manifest)
    elif folder.exists() and (folder.is_file() or not all(map(_is_ours, folder.iterdir()))):
        raise InputError(f"{folder} holds other files and is not a run. Choose another --out.")
    with locked(folder):
        if has_manifest(folder):
            _require_same_run(folder, manifest)
        else:
            # Until the patients are stored, any label that the suite lists may be a rare one.
            listed = manifest.suite.labels.prefixes if manifest.data.restricted else ()
            shareable = shareable_manifest(manifest, RareLabels(frozenset(listed)))
            write_with_manifests(folder, {}, manifest, shareable)


def _is_ours(path: Path) -> bool:
    """What a first run, killed at once or racing with this one, can have left."""
    if path.name == "private" and path.is_dir():
        ours = (".gitignore", "lock", "originals", PARTIAL)
        return all(inner.name.startswith(ours) for inner in path.iterdir())
    return path.name.startswith((PARTIAL, MANIFEST))


def _require_same_run(folder: Path, manifest: Manifest) -> None:
    stored = read_manifest(folder)
    changed = differences(stored, manifest)
    thresholds = stored.suite.evaluation.thresholds
    options = {
        "evaluation.thresholds": f"--set evaluation.thresholds={thresholds}",
        "seeds": f"--seeds {stored.suite.seeds}",
    }
    if len(changed) == 1 and changed[0] in options:
        raise InputError(
            f"{folder} holds a run that differs in {changed[0]}. Choose another --out, or "
            f"join that run with {options[changed[0]]}."
        )
    if changed:
        raise InputError(
            f"{folder} holds a run that differs in {', '.join(changed[:5])}. Choose another --out."
        )


def write_run(
    folder: Path,
    manifest: Manifest,
    entries: list[CellResult],
    documents: pd.DataFrame,
    truth: sparse.csr_array,
    summary: dict[str, Any],
    details: dict[str, Any],
) -> list[CellRecord]:
    """Store what a run computed. The caller has claimed the folder, and holds its lock.

    Parameters
    ----------
    folder : Path
    manifest : Manifest
    entries : list of CellResult
    documents, truth
        The ids, splits and labels of the run's documents.
    summary : dict
        The whole summary. What may be shared of it is chosen here.
    details : dict
        What the report needs from the notes, by name.

    Returns
    -------
    list of CellRecord
        The records of the results that were replaced.

    Raises
    ------
    InputError
        If the folder has other models, which were scored on other documents, splits or labels.
    """
    earlier = _earlier_contents(folder, summary)
    if earlier.summary and not _same_task(
        folder, earlier.summary, documents, truth, list(summary["labels"])
    ):
        _require_all_replaced(folder, earlier.manifest, entries)
        earlier = replace(earlier, summary={})
    with atomic(folder / DOCUMENTS) as partial:
        documents.to_parquet(partial, index=False)
    write_truth(folder, truth)
    for name, value in details.items():
        if name == "topics":
            update_json(folder / "private" / "details" / "topics.json", value, ())
        else:
            write_detail(folder, name, value)
    # As it will be read back: keys that were numbers are text.
    summary = _merged(earlier.summary, json.loads(json.dumps(summary)), ("merging", "embeddings"))
    return _add_cells(folder, replace(earlier, summary=summary), manifest, entries)


def write_cells(folder: Path, manifest: Manifest, entries: list[CellResult]) -> list[CellRecord]:
    """Add cells to a stored run, in place of any of the same name. The caller holds the lock.

    Parameters
    ----------
    folder : Path
    manifest : Manifest
        Its package versions go into each new record that has none.
    entries : list of CellResult

    Returns
    -------
    list of CellRecord
        The records of the results that were replaced.
    """
    found = examine(folder)
    warn_of_damage(found)
    return _add_cells(folder, found.contents, manifest, entries)


def remove_cell(folder: Path, cell: Cell) -> None:
    """Delete a `cell`, with its rows and scores, from the run `folder`. The caller has the lock."""
    found = examine(folder)
    warn_of_damage(found)
    contents = found.contents
    kept = [record for record in contents.manifest.cells if record.cell != cell]
    manifest = contents.manifest.model_copy(update={"cells": kept})
    rows = {
        table: join_blocks(table, split_blocks(table, stored), manifest)
        for table, stored in contents.rows.items()
    }
    save(folder, Contents(manifest, contents.summary, rows), results_changed=True)
    remove_other_scores(folder, manifest)


def write_detail(folder: Path, name: str, value: Any) -> None:
    """Store `value` in the run `folder`, for `Run.detail` to find by `name`."""
    write_json(folder / "private" / "details" / f"{name}.json", value)


def update_json(path: Path, value: dict[str, Any], tables: tuple[str, ...]) -> None:
    """Write `value` to `path`, keeping the entries of `tables` that earlier cells left."""
    write_json(path, _merged(read_json(path) if path.exists() else {}, value, tables))


def _merged(old: dict[str, Any], new: dict[str, Any], tables: tuple[str, ...]) -> dict[str, Any]:
    return old | new | {name: old.get(name, {}) | new.get(name, {}) for name in tables}


def _earlier_contents(folder: Path, summary: dict[str, Any]) -> Contents:
    stored = read_manifest(folder)
    if stored.cells and has_private(folder):
        found = examine(folder, summary)
        warn_of_damage(found)
        return found.contents
    ours = {MANIFEST: checksum((folder / MANIFEST).read_bytes())} if not stored.cells else {}
    if stored.cells:
        log.warning("%s has lost private/, so only this command's models are kept.", folder)
    stored = stored.model_copy(update={"cells": [], "checksums": ours})
    return Contents(stored, {}, {table: join_blocks(table, {}, stored) for table in COLUMNS})


def _same_task(
    folder: Path,
    stored_summary: dict[str, Any],
    documents: pd.DataFrame,
    truth: sparse.csr_array,
    labels: list[str],
) -> bool:
    """Another release may read the same files, with the same settings, in another way."""
    stored, stored_truth = pd.read_parquet(folder / DOCUMENTS), read_truth(folder)
    columns = ["document_id", *stored.filter(like="split_")]
    return (
        list(stored_summary["labels"]) == labels
        and stored_truth.shape == truth.shape
        and (stored_truth != truth).nnz == 0
        and all(
            name in documents and stored[name].tolist() == documents[name].tolist()
            for name in columns
        )
    )


def _require_all_replaced(folder: Path, stored: Manifest, entries: list[CellResult]) -> None:
    replaced = {entry.record.cell for entry in entries if not entry.record.error}
    left = [r.cell.name for r in stored.cells if not r.error and r.cell not in replaced]
    if left:
        raise InputError(
            f"{folder} holds models, such as {left[0]}, that were scored on other documents, "
            "splits or labels than this release makes of the same data. Choose another --out: what "
            "was just computed is in the cache, and that folder stays as it is."
        )


def _add_cells(
    folder: Path, earlier: Contents, manifest: Manifest, entries: list[CellResult]
) -> list[CellRecord]:
    stored = earlier.manifest
    # A new run forgets earlier failures, which hold nothing and may be of models since removed.
    listed = {record.cell for record in manifest.cells}
    old = {
        record.cell: _with_packages(record, stored)
        for record in stored.cells
        if not record.error or record.cell in listed
    }
    entries = [
        entry for entry in entries if not _outlives(old.get(entry.record.cell), entry.record)
    ]
    records = old | {entry.record.cell: _with_packages(entry.record, manifest) for entry in entries}
    manifest = manifest.model_copy(
        update={
            "format": stored.format,
            "checksums": stored.checksums,
            "suite": _union(stored.suite, manifest.suite),
            "cells": list(records.values()),
        }
    )

    earlier = _scored_alike(folder, earlier, entries)
    scores: dict[str, dict[str, Scores]] = {}
    for entry in entries:
        if entry.scores:
            fits = [entry.scores, *entry.further_scores]
            scores.update(zip(entry.record.score_files, fits, strict=True))
    for key, splits in scores.items():
        write_scores(folder, key, splits)
    rows = {}
    for table in COLUMNS:
        blocks = split_blocks(table, earlier.rows[table])
        for entry in entries:
            blocks[entry.record.cell] = as_block(table, getattr(entry, table))
        rows[table] = join_blocks(table, blocks, manifest)
    save(folder, Contents(manifest, earlier.summary, rows), results_changed=True)

    remove_other_scores(folder, manifest)
    for path in folder.rglob(f"{PARTIAL}*"):
        if path.is_file():
            path.unlink()
    return [was for cell, was in old.items() if not was.error and records[cell].key != was.key]


def _scored_alike(folder: Path, earlier: Contents, entries: list[CellResult]) -> Contents:
    """One table must not set means over folds beside pooled values, or lack some models' MAP."""
    joining = {entry.record.cell for entry in entries if entry.results}
    cells = [cell for cell in format_1_cells(earlier.rows["results"]) if cell not in joining]
    if not joining or not cells:
        return earlier
    log.warning(
        "This run's earlier models are scored again from their stored scores, so that all have the "
        "same metrics. A macro value changes if its folds did not all have the same labels."
    )
    return rescore(folder, earlier, cells)


def _with_packages(record: CellRecord, manifest: Manifest) -> CellRecord:
    return record.model_copy(update={"packages": record.packages or manifest.packages})


def _outlives(old: CellRecord | None, new: CellRecord) -> bool:
    """A failure must not cost a stored result, unless that is known to be of another model."""
    if old is None or old.error or not new.error:
        return False
    return not old.definitions or not new.definitions or old.definitions == new.definitions


def _union(old: Suite, new: Suite) -> Suite:
    """The newer suite, with the models that only the older had."""
    models: dict[str, Any] = {}
    for kind in KINDS:
        names = getattr(old, f"{kind}s") + getattr(new, f"{kind}s")
        models[f"{kind}s"] = list(dict.fromkeys(names))
        models[kind] = getattr(old, kind) | getattr(new, kind)
    return new.model_copy(update=models)
