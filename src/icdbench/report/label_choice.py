"""Which labels a table or figure names, where a run has too many to name them all."""

from functools import lru_cache
from textwrap import shorten

import numpy as np
import pandas as pd

from icdbench.codes.descriptions import describe_labels
from icdbench.report.frequency import MOST_LISTED, SHORT_LIST
from icdbench.report.lookup import cohort_counts
from icdbench.runs.run import Run

MOST_DRAWN = 8
RARE = 10  # scored positives, under which a label is measured only roughly
_LONGEST_TITLE = 100


def has_many_labels(run: Run) -> bool:
    """Whether the `run`'s labels are too many to list."""
    return len(run.whole.labels) > MOST_LISTED


def most_frequent(run: Run, labels: list[str]) -> list[str]:
    """The `labels`, from the most documents of the `run` to the fewest."""
    documents = run.summary["labels"]
    return sorted(labels, key=lambda label: -documents[label])


def listed_labels(run: Run, among: list[str] | None = None) -> list[str]:
    """The `run`'s labels, or those `among` them; of many, only the most frequent."""
    labels = run.labels if among is None else among
    return most_frequent(run, labels)[:SHORT_LIST] if has_many_labels(run) else labels


def listing_note(run: Run, shown: int) -> str:
    """Says that a table has only `shown` of the `run`'s labels; empty if it has all."""
    if not has_many_labels(run) or shown == len(run.labels):
        return ""
    return (
        f"Only the {shown} most frequent labels are listed; "
        f"the table's CSV file has all {len(run.labels):,}."
    )


@lru_cache(maxsize=1)
def drawable_labels(whole: Run) -> list[str]:
    """The labels that figures choose from: all of a `whole` run's, or a spread of its many.

    The spread is the same for the shareable report, so that one reading of the scores serves both.
    """
    if not has_many_labels(whole):
        return whole.labels
    withheld = whole.rare.everywhere | whole.rare.in_transfer
    frequent = most_frequent(whole, whole.labels)
    positives = cohort_counts(whole, whole.cohorts[-1], whole.headline_split)["labels"]
    usable = [label for label in frequent if label not in withheld and positives[label] >= RARE]
    if len(usable) <= MOST_DRAWN:
        return frequent[:MOST_DRAWN]
    # Most labels are rare, so even steps would pass over all the frequent ones but the first.
    steps = np.geomspace(1, len(usable) - MOST_DRAWN + 1, MOST_DRAWN).round().astype(int)
    return [usable[step + place - 1] for place, step in enumerate(steps)]


def descriptions(run: Run) -> pd.DataFrame:
    """The ``spelling``, ``title`` and ``chapter`` of each label of the whole `run`."""
    return _descriptions(run.whole)


@lru_cache(maxsize=1)
def _descriptions(whole: Run) -> pd.DataFrame:
    plain = whole.suite.data.code_system == "none"
    return describe_labels(whole.labels, plain)


def short_title(run: Run, label: str) -> str:
    """The official title of a `run`'s `label`, cut to two lines; empty if it has none."""
    return shorten(descriptions(run).at[label, "title"], _LONGEST_TITLE, placeholder="...")
