"""Working out stored models' rows again, since format 1 lists fewer metrics and pools no folds."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from icdbench.errors import InputError
from icdbench.evaluation.listing import Listing
from icdbench.runs.answer_key import ScoringRules
from icdbench.runs.contents import Contents
from icdbench.runs.places import DOCUMENTS
from icdbench.runs.records import Cell
from icdbench.runs.rows import COLUMNS, as_block, join_blocks, split_blocks
from icdbench.runs.score_files import read_fits
from icdbench.runs.truth import read_truth


def is_format_1(metrics: Collection[str]) -> bool:
    """Whether a model with these `metrics` was scored in format 1, whatever its folder's is now."""
    return "paper_lrl" in metrics and "map" not in metrics


def format_1_cells(results: pd.DataFrame) -> list[Cell]:
    """The cells whose `results` were scored in format 1."""
    blocks = split_blocks("results", results)
    return [cell for cell, block in blocks.items() if is_format_1(set(block["metric"].unique()))]


def rescore(
    folder: Path, contents: Contents, cells: list[Cell], listing: Listing | None = None
) -> Contents:
    """The `contents` of `folder`, with the rows of `cells` worked out from their stored scores.

    Rows of searches and training bootstraps have no scores, and stay. So do those of a cell whose
    scores are lost.

    Parameters
    ----------
    folder : Path
    contents : Contents
    cells : list of Cell
    listing : Listing, optional
        By default, this release's.
    """
    if not cells:
        return contents
    manifest, labels = contents.manifest, list(contents.summary["labels"])
    documents, truth = pd.read_parquet(folder / DOCUMENTS), read_truth(folder)
    blocks = {table: split_blocks(table, contents.rows[table]) for table in COLUMNS}
    suite = manifest.suite
    for record in manifest.cells:
        cell = record.cell
        if cell not in cells:
            continue
        with suppress(InputError):
            fits = read_fits(folder, record)
            key = ScoringRules.of(suite, cell.cohort).answer_key(documents, truth, labels)
            outcome = key.outcome_over_seeds(fits, suite.stats.draws, suite.seed, listing)
            kept = blocks["results"][cell].query("variant != '' or resample != ''")
            blocks["results"][cell] = pd.concat([as_block("results", outcome.results), kept])
            blocks["intervals"][cell] = as_block("intervals", outcome.intervals)
            blocks["seeds"][cell] = as_block("seeds", outcome.seeds)
    rows = {table: join_blocks(table, blocks[table], manifest) for table in COLUMNS}
    return replace(contents, rows=rows)
