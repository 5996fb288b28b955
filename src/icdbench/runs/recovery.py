"""A run's contents where it has no originals: in format 1, or after those were damaged.

The scores are the authority. A file's rows are taken only where they agree with them.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from icdbench.errors import InputError
from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.listing import Listing
from icdbench.files import read_json
from icdbench.runs.answer_key import ScoringRules
from icdbench.runs.contents import ORIGINAL_SUMMARY, Contents
from icdbench.runs.edits import checksum
from icdbench.runs.places import DOCUMENTS, MANIFEST, SHAREABLE
from icdbench.runs.records import Cell, Manifest
from icdbench.runs.rescoring import is_format_1
from icdbench.runs.rows import (
    COLUMNS,
    NUMBERS,
    TOLERANCE,
    as_block,
    from_csv,
    has_file,
    join_blocks,
    split_blocks,
    to_csv,
    with_numbers,
)
from icdbench.runs.score_files import read_fits
from icdbench.runs.truth import read_truth

_KEYS = ["split", "label", "metric"]


@dataclass(frozen=True)
class Recovery:
    """The `contents`, the names of the files that were `damaged`, and what was `lost` with them."""

    contents: Contents
    damaged: list[str]
    lost: list[str]


def recover(folder: Path, manifest: Manifest, summary: dict[str, Any] | None = None) -> Recovery:
    """Check a run's files against its scores, and work out again what is wrong or missing.

    Parameters
    ----------
    folder : Path
    manifest : Manifest
    summary : dict, optional
        To use if the run's own is lost.

    Raises
    ------
    InputError
        If no file still has the labels' names.
    """
    documents, truth = pd.read_parquet(folder / DOCUMENTS), read_truth(folder)
    files = {table: _File(folder, table, manifest) for table in COLUMNS}
    damaged, lost = [], []
    stored_summary = _stored_summary(folder, manifest, truth)
    if stored_summary is None:
        damaged.append(SHAREABLE["summary"])
        if summary is None or len(summary["labels"]) != truth.shape[1]:
            summary = _summary(documents, truth, _labels(folder, files, truth.shape[1]))
            lost.append("the funnel, the demographics and the counts of notes and words")
    summary = stored_summary or summary or {}

    labels = list(summary["labels"])
    keys = {
        cohort: ScoringRules.of(manifest.suite, cohort).answer_key(documents, truth, labels)
        for cohort in {record.cell.cohort for record in manifest.cells if not record.error}
    }
    blocks, lost_rows = _blocks(folder, manifest, keys, files)
    rows = {table: join_blocks(table, blocks[table], manifest) for table in COLUMNS}
    tables = [table for table in COLUMNS if has_file(table, manifest)]
    damaged += [SHAREABLE[table] for table in tables if not files[table].holds(rows[table])]

    if manifest.format == 1:
        names = [MANIFEST, *(SHAREABLE[part] for part in [*tables, "summary"])]
        intact = [name for name in names if name not in damaged]
        checksums = {name: checksum((folder / name).read_bytes()) for name in intact}
        manifest = manifest.model_copy(update={"checksums": checksums})
    return Recovery(Contents(manifest, summary, rows), damaged, lost + lost_rows)


class _File:
    """What can still be read of the file of a table."""

    def __init__(self, folder: Path, table: str, manifest: Manifest) -> None:
        self.guard = manifest.format > 1
        path = _whole_file(folder, table, manifest)
        self.content = path.read_bytes() if path.is_file() else b""
        try:
            whole_lines = self.content[: self.content.rfind(b"\n") + 1]
            self.rows = from_csv(table, whole_lines, self.guard)
            with_numbers(self.rows)
        except ValueError:
            self.rows = join_blocks(table, {}, manifest)
        self.blocks = split_blocks(table, self.rows)

    def holds(self, rows: pd.DataFrame) -> bool:
        """Whether the file is just what we would write. The data set may since have a new name."""
        if "dataset" in rows and len(self.rows):
            rows = rows.assign(dataset=self.rows["dataset"].iloc[0])
        return to_csv(rows, self.guard) == self.content


def _whole_file(folder: Path, part: str, manifest: Manifest) -> Path:
    has_twin = manifest.format > 1 and manifest.restricted
    return (folder / "private" if has_twin else folder) / SHAREABLE[part]


def _blocks(
    folder: Path, manifest: Manifest, keys: dict[str, AnswerKey], files: dict[str, _File]
) -> tuple[dict[str, dict[Cell, pd.DataFrame]], list[str]]:
    """Each table's block for each cell, and what could not be had."""
    suite = manifest.suite
    blocks: dict[str, dict[Cell, pd.DataFrame]] = {table: {} for table in COLUMNS}
    lost = []
    for record in manifest.cells:
        if record.error:
            continue
        cell, key = record.cell, keys[record.cell.cohort]
        results = files["results"].blocks.get(cell, as_block("results", []))
        intervals = files["intervals"].blocks.get(cell, as_block("intervals", []))
        seeds = files["seeds"].blocks.get(cell, as_block("seeds", []))
        listing = _listing(manifest, results, intervals)
        try:
            # With no draws, this is quick.
            values = key.outcome_over_seeds(read_fits(folder, record), 0, suite.seed, listing)
        except InputError:
            if results.empty or intervals.empty:
                lost.append(f"the rows of {cell.name}")
        else:
            checked = _results(
                results, as_block("results", values.results), suite.evaluation.resamples
            )
            if checked is not results and (suite.search.grid or suite.evaluation.resamples):
                lost.append("rows of searches and training bootstraps")
            results = checked
            if not _agree(intervals, as_block("intervals", values.intervals)) or _rounded(
                intervals
            ):
                fits = read_fits(folder, record)
                drawn = key.outcome_over_seeds(fits, suite.stats.draws, suite.seed, listing)
                intervals = as_block("intervals", drawn.intervals)
            seeds = as_block("seeds", values.seeds)
        blocks["results"][cell], blocks["intervals"][cell] = results, intervals
        blocks["seeds"][cell] = seeds
    return blocks, list(dict.fromkeys(lost))


def _listing(manifest: Manifest, results: pd.DataFrame, intervals: pd.DataFrame) -> Listing | None:
    """A model of format 1 keeps its rows until another model joins its run."""
    metrics = set(results["metric"]) | set(intervals["metric"])
    return Listing.of_format_1() if manifest.format == 1 or is_format_1(metrics) else None


def _results(stored: pd.DataFrame, fresh: pd.DataFrame, resamples: int) -> pd.DataFrame:
    """No scores are kept of searches and training bootstraps, so their rows stand with the rest."""
    is_resample = stored["resample"] != ""
    if not _agree(stored[(stored["variant"] == "") & ~is_resample], fresh):
        return fresh
    sizes = stored["resample"][is_resample].value_counts()
    cut_short = len(sizes) > 0 and (len(sizes) < resamples or sizes.nunique() > 1)
    return stored[~is_resample] if cut_short else stored


def _agree(stored: pd.DataFrame, fresh: pd.DataFrame) -> bool:
    if not stored[_KEYS].reset_index(drop=True).equals(fresh[_KEYS]):
        return False
    was, now = with_numbers(stored)["value"], with_numbers(fresh)["value"]
    return bool(np.allclose(was, now, rtol=0, atol=TOLERANCE, equal_nan=True))


def _rounded(intervals: pd.DataFrame) -> bool:
    """Whether an end has lost digits that the values still have. Only a bootstrap could be sure."""
    value, low, high, _ = (intervals[name].str.len().max() for name in NUMBERS)
    return bool(min(low, high) < value - 4)


def _stored_summary(folder: Path, manifest: Manifest, truth: Any) -> dict[str, Any] | None:
    for path in (folder / ORIGINAL_SUMMARY, _whole_file(folder, "summary", manifest)):
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            summary = read_json(path)
            positives = truth[: summary["documents"]].sum(axis=0).tolist()
            is_whole = summary.keys() >= {"cohorts", "funnel", "facts", "notes", "patients"}
            if is_whole and list(summary["labels"].values()) == positives:
                return dict(summary)
    return None


def _labels(folder: Path, files: dict[str, _File], count: int) -> list[str]:
    """Each table begins with a row for each label. A spreadsheet would have turned 038 into 38."""
    for file in files.values():
        first = file.rows.head(count)
        as_we_wrote = file.content.startswith(to_csv(file.rows, file.guard))
        if as_we_wrote and first["label"].nunique() == count and first["metric"].nunique() == 1:
            return first["label"].tolist()
    raise InputError(
        f"summary.json, results.csv and intervals.csv in {folder} are all damaged, and no other "
        "file names the labels. Repeat the run's command with the same --out: it writes them "
        "again, and keeps added models and verdicts."
    )


def _summary(documents: pd.DataFrame, truth: Any, labels: list[str]) -> dict[str, Any]:
    """The counts that follow from the documents' ids, splits and labels."""

    def count(rows: pd.Series) -> dict[str, Any]:
        positives = truth[np.flatnonzero(rows)].sum(axis=0).tolist()
        return {
            "documents": int(rows.sum()),
            "patients": documents["patient_id"][rows].nunique(),
            "labels": dict(zip(labels, positives, strict=True)),
        }

    cohorts = {}
    columns = documents.filter(like="split_")
    for column in columns:
        split = columns[column]
        splits = {"train": count((split == "train") | split.str.startswith("fold-"))}
        scored = set(split.unique()) - {"", "train", "transfer"}
        for name in sorted(scored, key=lambda name: (name == "test", len(name), name)):
            splits[name] = count(split == name)
        cohort = column.removeprefix("split_")
        cohorts[cohort] = count(~split.isin(["", "transfer"])) | {"splits": splits}
    is_transfer = columns.eq("transfer").any(axis=1)
    if is_transfer.any():
        transfer = count(is_transfer)
        cohorts["transfer"] = transfer | {"splits": {"transfer": transfer}, "funnel": []}
    unknown: dict[str, Any] = {
        "notes": None,
        "funnel": [],
        "facts": {},
        "embeddings": {},
        "merging": {},
    }
    return count(~is_transfer) | unknown | {"cohorts": cohorts}
