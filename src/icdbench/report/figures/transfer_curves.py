"""ROC and precision-recall curves on the transfer data (2021, Fig. 5)."""

from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.choices import shown_labels
from icdbench.report.figures.curve_panels import curve_figure
from icdbench.report.lookup import cohort_counts, transfer_labels
from icdbench.report.wording import data_name, plural
from icdbench.runs.run import Run


def build(run: Run) -> Figure:
    if run.manifest.transfer is None:
        raise Missing("The run has no transfer data. Give some with --transfer.")
    whole = run.cohorts[-1]
    documents = plural(cohort_counts(run, whole, "transfer")["documents"], "document")
    opening = (
        f"The fitted models, with no refit, on {documents}: {data_name(run.manifest.transfer)}."
    )
    labels = shown_labels(run, transfer_labels(run))
    title = "ROC and precision-recall curves on the transfer data"
    return curve_figure(run, title, opening, [whole], "transfer", labels)
