"""ROC and precision-recall curves by label and cohort (2021, Fig. 3 and its supplement)."""

from icdbench.errors import InputError
from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.choices import shown_labels, spread
from icdbench.report.figures.curve_panels import curve_figure
from icdbench.report.label_choice import MOST_DRAWN
from icdbench.report.wording import scored_rows, split_title
from icdbench.runs.records import CV
from icdbench.runs.run import Run


def build(run: Run, codes: int | None = None, cohort: str | None = None) -> Figure:
    """`codes` labels of differing prevalence, or as many as fit; on `cohort`, or on each."""
    if cohort is not None and cohort not in run.cohorts:
        raise Missing(f"The run has no cohort named {cohort}.")
    cohorts = run.cohorts if cohort is None else [cohort]
    most = MOST_DRAWN // len(cohorts)
    if codes is not None and (type(codes) is not int or not 1 <= codes <= most):
        raise InputError(
            f"A page of curves has room for 1 to {most} codes here, not {codes!r}. "
            "Change `codes` in the suite's artefacts."
        )
    labels = shown_labels(run)
    count = codes or most
    if count < len(labels):
        labels = spread(run, labels, count)

    split = run.headline_split
    title = "ROC and precision-recall curves"
    if len(cohorts) < len(run.cohorts):
        title += f", {split_title(run, cohorts[0], split)}"
    opening = "Under cross-validation." if split == CV else f"On {scored_rows(run)}."
    return curve_figure(run, title, opening, cohorts, split, labels)
