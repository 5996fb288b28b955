"""The numbers that numbers.tex offers to a paper's prose."""

from urllib.parse import quote

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.lookup import estimate
from icdbench.report.numbers import count, decimal
from icdbench.report.wording import data_name
from icdbench.runs.run import Run


def named_values(run: Run) -> dict[str, str]:
    """Macro name, less its prefix → text."""
    metric = run.suite.stats.metric
    values = {
        name.title(): count(run.summary[name]).text for name in ("documents", "notes", "patients")
    }
    values |= {
        "Labels": count(len(run.whole.labels)).text,
        "LabelsWithheld": count(run.manifest.labels_withheld).text,
        "Models": count(len(run.models)).text,
        "Data": data_name(run.manifest.data),
        "Protocol": run.suite.protocol,
        "Metric": METRICS[metric].title,
    }
    if run.models:
        best = run.ranked()[0]
        score, low, high = map(decimal, estimate(run, best, metric))
        values |= {
            "BestModel": run.title(best),
            "BestScore": score,
            "BestLow": low,
            "BestHigh": high,
        }
    return values


def result_values(run: Run) -> dict[str, str]:
    """`cohort/aggregation/embedding/classifier/metric` → headline value, with keys safe in TeX."""
    measured = set(run.intervals["metric"].unique())  # an earlier release had fewer
    return {
        f"{_key(cell.name)}/{name}": decimal(estimate(run, cell, name).value)
        for cell in run.cells
        for name, metric in METRICS.items()
        if name in measured and not metric.per_label
    }


def _key(name: str) -> str:
    return quote(name, safe="/:").replace("~", "%7E").replace("%", "+")
