"""Every metric, by name. A new one is a formula under `formulas/` and a line in `METRICS`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Literal

import numpy as np

from icdbench.errors import unknown
from icdbench.evaluation.formulas import decisions, paper, ranking
from icdbench.evaluation.formulas.arithmetic import mean_of_defined

if TYPE_CHECKING:
    from icdbench.evaluation.tally import Tally

ALL = "all"  # the label under which results for all labels together are filed
MACRO_METRICS = ["auroc_macro", "auprc_macro", "f1_macro"]  # shown beside a suite's own metric


@dataclass(frozen=True)
class Metric:
    """A formula, and how its values are averaged.

    Attributes
    ----------
    title : str
        The name shown in tables and sentences.
    formula : callable
        From a `Tally` to labels × draws; or, where `average` is "documents", from a
        `Confusion` to one value per document.
    average : {"none", "macro", "micro", "documents"}
        One value per label; the mean of those; all labels pooled; the mean over documents.
    higher_is_better : bool
    bounds : tuple of float
        The range of possible values, which intervals stay within.
    """

    title: str
    formula: Callable[..., np.ndarray]
    average: Literal["none", "macro", "micro", "documents"]
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0, 1)

    @property
    def per_label(self) -> bool:
        return self.average == "none"

    def values(self, tally: Tally) -> np.ndarray:
        """A row for each label, or one for all together, with a column for each draw."""
        if self.average == "documents":
            return tally.mean(self.formula(tally.sample.confusion))
        if self.average == "micro":
            return tally.pooled.by_label(self.formula)
        values = tally.by_label(self.formula)
        return values if self.per_label else mean_of_defined(values)[np.newaxis]

    def undefined(self, tally: Tally) -> int | None:
        """How many labels or documents the first draw's mean leaves out; None if not a mean."""
        if self.average == "documents":
            return int(np.isnan(self.formula(tally.sample.confusion)).sum())
        if self.average == "macro":
            return int(np.isnan(tally.by_label(self.formula)[:, 0]).sum())
        return None


def _with_averages(name: str, title: str, formula: Callable[..., np.ndarray]) -> dict[str, Metric]:
    return {
        name: Metric(title, formula, "none"),
        f"{name}_macro": Metric(f"macro {title}", formula, "macro"),
        f"{name}_micro": Metric(f"micro {title}", formula, "micro"),
    }


METRICS: dict[str, Metric] = {
    **_with_averages("auroc", "AUROC", ranking.auroc),
    **_with_averages("auprc", "AUPRC", ranking.auprc),
    **_with_averages("f1", "F1", decisions.f1),
    **_with_averages("precision", "precision", decisions.precision),
    **_with_averages("recall", "recall", decisions.recall),
    "paper_acc": Metric("paper ACC", paper.accuracy, "documents"),
    "paper_auroc": Metric("paper AUROC", paper.auroc, "documents"),
    "paper_auprc": Metric("paper AUPRC", paper.auprc, "documents"),
    "paper_mcc": Metric("paper MCC", paper.mcc, "documents", bounds=(-1, 1)),
    "paper_f1": Metric("paper F1", paper.f1, "documents"),
    "paper_ce": Metric(
        "paper CE", paper.coverage_error, "documents", higher_is_better=False, bounds=(1, inf)
    ),
    "paper_lrl": Metric("paper LRL", paper.ranking_loss, "documents", higher_is_better=False),
}


def find_metric(name: str) -> Metric:
    """The metric of this name, or an `InputError` that lists the choices."""
    if name not in METRICS:
        raise unknown("metric", name, METRICS)
    return METRICS[name]
