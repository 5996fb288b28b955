"""The published results of the standard full-code tasks, and when a run may stand beside them."""

from dataclasses import dataclass

import pandas as pd

from icdbench.report.artefacts import Missing
from icdbench.report.published.values import published_results
from icdbench.runs.run import Run


@dataclass(frozen=True)
class Source:
    """A paper, with what a reader must know of its values."""

    name: str
    remark: str


# By key in references.bib.
SOURCES = {
    "mullenbach2018": Source(
        "Mullenbach et al. (2018)",
        "predict above a fixed threshold of 0.5. Their preparation drops the leading zeros of "
        "procedure codes, which merges a few codes.",
    ),
    "edin2023": Source(
        "Edin et al. (2023)",
        "trained each model themselves, and tune one threshold on the validation set.",
    ),
    "miranda2020": Source(
        "Miranda-Escalada et al. (2020)",
        "report the shared task. Each value is a team's best run for that metric, and is quoted "
        "second-hand, not checked against their paper.",
    ),
    "lopezgarcia2021": Source("López-García et al. (2021)", "report ensembles of transformers."),
}
_TEN_SEEDS = "Their values are means over 10 seeds. Both sides score only the test set's labels."
_OFFICIAL_MAP = (
    "The official MAP cuts each ranking at 1,000 codes and this run's does not, which can add "
    "about 0.001. On both sides, codes never seen in training count among the gold codes."
)
TASK_REMARKS = {
    "mimic3-50": "Both sides score every label.",
    "mimic3-full": "Both sides score every label, so Edin et al.'s micro AUROC, which covers only "
    "the test set's labels, is left out.",
    "mimic3-clean": _TEN_SEEDS,
    "mimic4-icd9": _TEN_SEEDS,
    "mimic4-icd10": _TEN_SEEDS,
    "codiesp-d": _OFFICIAL_MAP,
    "codiesp-p": f"{_OFFICIAL_MAP} This run's MAP is over the documents that have a procedure; "
    "the official script gives the same if codes are submitted for just those.",
}


def comparable_results(run: Run) -> pd.DataFrame:
    """The published results that a `run` may be set beside.

    Returns
    -------
    pandas.DataFrame
        ``task``, ``source`` (a key of `SOURCES`), ``model``, and a column for each metric.

    Raises
    ------
    Missing
        With the reason, unless the task, the split and the metrics' conventions are the same.
    """
    task = run.whole.summary.get("standard_task")
    if run.manifest.data.synthetic:
        raise Missing("Results on synthetic notes are never set beside published ones.")
    if task is None:  # its labels, splits and rules of scoring are checked when the run is made
        reasons = run.summary.get("why_not_standard") or ["It is not one of the standard tasks."]
        raise Missing(" ".join(["This run cannot be compared with published results.", *reasons]))
    if run.headline_split != "test":
        raise Missing(
            "The published results are on the task's test split, which this data lacks. "
            "Results on the validation set cannot be compared with them."
        )
    if task.startswith("codiesp") and run.suite.data.language != "es":
        raise Missing(
            "The published results are on the Spanish texts. To compare, run again without "
            "--set data.language=en."
        )
    results = published_results("full_code")
    return results[results["task"] == task].dropna(axis=1, how="all")


def cited_sources(run: Run) -> list[str]:
    """The keys of the papers whose results the `run`'s report shows."""
    if not run.suite.draws_on("published-fullcode"):
        return []
    try:
        return list(comparable_results(run)["source"].unique())
    except Missing:
        return []
