"""Results on groups of labels: by how often they occur in training, and by ICD chapter."""

from collections.abc import Iterator
from math import nan
from typing import Any, Literal

import pandas as pd

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.errors import unknown
from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.frequency import BANDS, frequency_band
from icdbench.report.label_choice import descriptions
from icdbench.report.label_results import label_results, scored_patients, training_documents
from icdbench.report.lookup import ranked_or_missing, transfer_labels
from icdbench.report.numbers import count, number
from icdbench.report.wording import scored_rows, sentences
from icdbench.runs.records import CV
from icdbench.runs.run import Run

_GROUPINGS = {"frequency": "Training documents", "chapter": "Chapter"}
_WITHHELD = "Withheld labels"
_BEST_MODEL = {
    "auroc_macro": "Macro AUROC",
    "f1_macro": "Macro F1",
    "precision_micro": "Precision",
    "recall_micro": "Recall",
    "f1_micro": "Micro F1",
}
_MOST_RIVALS = 2


def build(run: Run, by: Literal["frequency", "chapter"] | None = None) -> Table:
    """`by` is "frequency" or "chapter"; by default the table has a block for each."""
    if by is not None and by not in _GROUPINGS:
        raise unknown("grouping of labels", by, _GROUPINGS)
    cells = ranked_or_missing(run)
    every_group = groups_of_labels(run, run.cohorts[-1], run.headline_split)
    groups = [group for group in every_group if by in (None, group[0])]
    if not groups:
        raise Missing("The labels are not ICD codes of several chapters.")

    records: list[dict[str, Any]] = []
    for cell in cells:
        results = label_results(run, cell)
        for grouping, name, labels in groups:
            about = cell._asdict() | {"split": run.headline_split, "by": grouping, "group": name}
            records.append(about | _summarise(results.loc[labels]))

    rivals = cells[1 : 1 + _MOST_RIVALS]
    rows: list[Row] = []
    for place, (grouping, name, _) in enumerate(groups):
        best, *others = records[place :: len(groups)][: 1 + len(rivals)]
        row: Row = [_GROUPINGS[grouping], name]
        row += [count(best[key]) for key in ("labels", "labels_present", "positives")]
        row += [number(best[metric]) for metric in _BEST_MODEL]
        rows.append(row + [number(other["f1_micro"]) for other in others])
    columns = [Column("Grouped by", wrap=10), Column("Group", wrap=50)]
    columns += [Column("All", "Labels"), Column("Present", "Labels"), Column("Positives")]
    columns += [Column(title, run.title(cells[0])) for title in _BEST_MODEL.values()]
    columns += [Column("Micro F1", run.title(cell)) for cell in rivals]

    caption = sentences(
        f"The model that ranks first, on {scored_rows(run)}"
        + (", and micro F1 for the next." if rivals else "."),
        "Macro values cover the labels that are present there, and the others pool all of a "
        "group's decisions. Positives are pairs of a document and a label. A dash is undefined.",
        "Training documents are counted in all folds." if run.headline_split == CV else "",
        "Withheld labels are in none of the other groups, and have a row of their own if at least "
        f"{SMALLEST_COUNT} scored patients have one."
        if run.manifest.labels_withheld
        else "",
        "The table's CSV file has every model." if len(cells) > 1 else "",
    )
    title = f"Results by {by or 'frequency and chapter'}"
    if all(grouping == "frequency" for grouping, _, _ in groups):
        title = "Results by frequency"
    return Table(title, caption, columns, rows, pd.DataFrame(records), blocks=True)


def groups_of_labels(run: Run, cohort: str, split: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each grouping, group and its labels, for the results on a `cohort`'s `split`.

    A group with a withheld label in it, less its other labels' results, would give that one's.
    """
    shown = transfer_labels(run) if split == "transfer" else list(run.label_columns)
    bands = training_documents(run, cohort, split)[shown].map(frequency_band)
    for band in BANDS:
        if (bands == band).any():
            yield "frequency", band, list(bands.index[bands == band])
    withheld = [label for label in run.whole.labels if label not in bands.index]
    if withheld and scored_patients(run, cohort, split, withheld) >= SMALLEST_COUNT:
        yield "frequency", _WITHHELD, withheld

    chapters = descriptions(run)["chapter"][shown]
    if chapters.nunique() > 1:
        for chapter, labels in chapters.groupby(chapters, observed=True):
            yield "chapter", str(chapter), list(labels.index)


def _summarise(results: pd.DataFrame) -> dict[str, float]:
    positives, predicted, hits = results[["positives", "predicted", "hits"]].sum()
    return {
        "labels": len(results),
        "labels_present": int((results["positives"] > 0).sum()),
        "positives": int(positives),
        "predicted": int(predicted),
        "auroc_macro": results["auroc"].mean(),
        "f1_macro": results["f1"].mean(),
        "precision_micro": hits / predicted if predicted and positives else nan,
        "recall_micro": hits / positives if positives else nan,
        "f1_micro": 2 * hits / (positives + predicted) if positives else nan,
    }
