"""Which models and labels a figure has room for, and the words that say so."""

import numpy as np

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.artefacts import Missing
from icdbench.report.label_choice import (
    MOST_DRAWN,
    drawable_labels,
    has_many_labels,
    most_frequent,
)
from icdbench.report.lookup import cohort_counts
from icdbench.runs.records import Cell
from icdbench.runs.run import Run

MOST_MODELS = 6


def in_suite_order(run: Run, cells: list[Cell]) -> list[Cell]:
    """`cells` in the order in which the suite lists their models."""
    return sorted(cells, key=run.cells.index)


def models_note(run: Run, shown: int, total: int) -> str:
    """Empty where all are shown."""
    metric = METRICS[run.suite.stats.metric].title
    return (
        f"Only the best {shown} of {total} models by {metric} are shown." if shown < total else ""
    )


def shown_labels(run: Run, among: list[str] | None = None) -> list[str]:
    """All labels, or those `among` them; or a spread where they are too many for a page."""
    allowed = set(among or run.labels)
    drawable = [label for label in drawable_labels(run.whole) if label in allowed]
    if not drawable:
        raise Missing("No label is frequent enough to be drawn.")
    chosen = spread(run, drawable, MOST_DRAWN)
    if has_many_labels(run):
        return most_frequent(run, chosen)
    return [label for label in run.labels if label in chosen]


def spread(run: Run, labels: list[str], count: int) -> list[str]:
    """`count` labels at even steps from the most frequent to the least.

    Labels that every cohort can score come before those that would give an empty panel.
    """
    scored = [cohort_counts(run, cohort, run.headline_split) for cohort in run.cohorts]
    frequent = most_frequent(run, labels)
    usable = [x for x in frequent if all(0 < c["labels"][x] < c["documents"] for c in scored)]
    if len(usable) <= count:
        return [*usable, *(label for label in frequent if label not in usable)][:count]
    return [usable[i] for i in np.linspace(0, len(usable) - 1, count).round().astype(int)]


def labels_note(run: Run, shown: int) -> str:
    """Empty where all are shown."""
    total = len(run.labels)
    note = f"Of {total:,} labels, {shown} are shown, spread by prevalence."
    return note if shown < total else ""
