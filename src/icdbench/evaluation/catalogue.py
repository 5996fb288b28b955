"""Every metric, by name. A new one is a formula under `formulas/` and a line in `METRICS`."""

from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Literal

import numpy as np

from icdbench.errors import unknown
from icdbench.evaluation.formulas import decisions, paper, ranking, retrieval

ALL = "all"  # the label under which results for all labels together are filed
MACRO_METRICS = ["auroc_macro", "auprc_macro", "f1_macro"]  # shown beside a suite's own metric


@dataclass(frozen=True, eq=False)
class Metric:
    """A formula, and how its values are averaged.

    Attributes
    ----------
    title : str
        The name shown in tables and sentences.
    formula : callable
        From a `Tally` to labels × draws; or, where `average` is "documents", from a
        `Sample` to one value per document.
    average : {"none", "macro", "micro", "documents"}
        One value per label; the mean of those; all labels pooled; the mean over documents.
    higher_is_better : bool
    bounds : tuple of float
        The range of possible values, which intervals stay within.
    finish : callable
        What is made of a macro mean, for a formula that gives several terms for each label.
    counts_absent_labels : bool
        Whether a macro mean takes 0 for a label with no positive, instead of leaving it out.
    """

    title: str
    formula: Callable[..., np.ndarray]
    average: Literal["none", "macro", "micro", "documents"]
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0, 1)
    finish: Callable[[np.ndarray], np.ndarray] = np.asarray
    counts_absent_labels: bool = False

    @property
    def per_label(self) -> bool:
        return self.average == "none"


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
    "f1_macro_caml": Metric(
        "CAML macro F1",
        decisions.precision_and_recall,
        "macro",
        finish=decisions.harmonic_mean,
        counts_absent_labels=True,
    ),
    "p_at_5": Metric("P@5", partial(retrieval.precision_at, k=5), "documents"),
    "p_at_8": Metric("P@8", partial(retrieval.precision_at, k=8), "documents"),
    "p_at_15": Metric("P@15", partial(retrieval.precision_at, k=15), "documents"),
    "r_precision": Metric("R-precision", retrieval.r_precision, "documents"),
    "map": Metric("MAP", retrieval.average_precision, "documents"),
    "exact_match": Metric("exact match", decisions.exact_match, "documents"),
}

# Listed in results.csv like per-label metrics, but with no intervals or tests.
COUNTS: dict[str, Metric] = {
    "positives": Metric("positives", lambda tally: tally.positives, "none"),
    "predicted": Metric("predicted", lambda tally: tally.predicted, "none"),
}
MEASURES = ChainMap(COUNTS, METRICS)  # the metrics, and then the counts


def find_metric(name: str) -> Metric:
    """The metric of this name, or an `InputError` that lists the choices."""
    if name not in METRICS:
        raise unknown("metric", name, METRICS)
    return METRICS[name]
