"""Which metrics a run's leading tables show."""

from icdbench.report.label_choice import has_many_labels
from icdbench.runs.run import Run

_RANKING = ("p_at_5", "p_at_8", "p_at_15", "r_precision", "map")


def is_full_code(run: Run) -> bool:
    """Whether the `run` is of the kind that papers on automatic coding report."""
    if run.main_results("map").empty:  # stored by release 0.1.0
        return False
    compares = run.suite.draws_on("published-fullcode")
    return compares or has_many_labels(run) or run.suite.stats.metric in _RANKING


def full_code_metrics(run: Run) -> list[str]:
    """What those papers report, in their order, and then the `run`'s own metric if it is not."""
    metrics = ["auroc_macro", "auroc_micro", "f1_macro", "f1_micro"]
    if run.suite.evaluation.scored_labels == "all":
        metrics.insert(3, "f1_macro_caml")
    metrics += ["p_at_8", "p_at_15"] if has_many_labels(run) else ["p_at_5"]
    metrics += ["r_precision", "map", "exact_match", run.suite.stats.metric]
    return list(dict.fromkeys(metrics))
