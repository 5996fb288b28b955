"""A run as its shareable files show it, for the report that goes with them."""

from functools import cached_property
from typing import Any

import pandas as pd

from icdbench.runs.run import Run
from icdbench.runs.shared_summary import shareable_summary
from icdbench.runs.withholding import shareable_manifest, shareable_rows


class SharedRun(Run):
    """A run without its rare labels and small counts.

    `truth` and `scores` keep every column, as the means over labels do: see `label_columns`.

    Parameters
    ----------
    whole : Run
        A run with its private/.
    """

    def __init__(self, whole: Run) -> None:
        self._start(whole.path, shareable_manifest(whole.manifest, whole.rare))
        self.whole, self.rare = whole, whole.rare
        self.documents, self.sparse_truth = whole.documents, whole.sparse_truth

    @cached_property
    def results(self) -> pd.DataFrame:
        return shareable_rows(self.whole.results, self.rare)

    @cached_property
    def intervals(self) -> pd.DataFrame:
        return shareable_rows(self.whole.intervals, self.rare)

    @cached_property
    def seed_results(self) -> pd.DataFrame:
        return shareable_rows(self.whole.seed_results, self.rare)

    @cached_property
    def summary(self) -> dict[str, Any]:
        return shareable_summary(self.whole.summary, self.manifest, self.rare)

    def detail(self, name: str) -> Any:
        found = self.whole.detail(name)
        if found and name == "important_words":
            return {label: found[label] for label in self.labels}
        if found and name == "false_positives":
            return [case for case in found if case["label"] not in self.rare.everywhere]
        return found


def shareable(run: Run) -> Run:
    """What may be shared of `run`. That is the run itself where it has nothing to withhold."""
    shared = SharedRun(run)
    differs = run.rare.everywhere or run.rare.in_transfer
    return shared if differs or _counts(shared.summary) != _counts(run.summary) else run


def _counts(summary: dict[str, Any]) -> list[Any]:
    """The parts of a summary that a report shows and that can lose a count."""
    histograms = {name: table for name, table in summary["facts"].items() if name != "counts"}
    return [summary["funnel"], summary["cohorts"], histograms]
